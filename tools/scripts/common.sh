# shellcheck shell=bash
# What the scripts here and .ci/run share. Source it from the root of the checkout.

build_dir=${BUILD_DIR:-build}
build_packages=(gcc libc6-dev meson ninja-build pkgconf libyaml-dev libjansson-dev zlib1g-dev
    liblzma-dev libzstd-dev)
# The tests compress their inputs with the real tools.
test_packages=(check g++ gzip xz-utils zstd)

as_root() {
    if [ "$(id -u)" -eq 0 ]; then
        "$@"
    elif command -v sudo >/dev/null; then
        sudo "$@"
    else
        echo "There is no sudo here. Run this as root, then try again: $*" >&2
        return 1
    fi
}

# Installs those of the named Debian packages that are missing.
install_packages() {
    if ! command -v apt-get >/dev/null; then
        echo "There is no apt-get here; assuming the equivalents of: $*" >&2
        return 0
    fi
    local package missing=()
    for package in "$@"; do
        if ! dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null |
            grep -qx installed; then
            missing+=("$package")
        fi
    done
    [ ${#missing[@]} -gt 0 ] || return 0
    echo "Installing ${missing[*]}" >&2
    # One unreachable source fails the update, though the others may have all that we need.
    as_root apt-get -qq update >&2 || true
    as_root env DEBIAN_FRONTEND=noninteractive \
        apt-get -qq install --no-install-recommends "${missing[@]}" >&2
}

# Shows a command's output only if it fails.
quietly() {
    local output
    output=$("$@" 2>&1) || {
        echo "$output" >&2
        return 1
    }
}

# Sets up the build folder with the given options. One that exists looks again for its libraries.
configure() {
    if [ -f "$build_dir/build.ninja" ]; then
        set -- --reconfigure "$@"
    fi
    quietly meson setup "$@" "$build_dir"
}

install_for_building() {
    install_packages "${build_packages[@]}"
}

install_for_testing() {
    install_packages "${build_packages[@]}" "${test_packages[@]}" "$@"
}
