"""What a user gets from an installation, a wrap and the release archive, away from the checkout."""

import json
import lzma
import shutil
import sys
import tempfile
import unittest
from pathlib import Path

from support import SOURCE, attempt, run

ANSWER = "tag 42 from DRAM\n"
TOOLS = ["adamem_run", "adamem_hash", "adamem_probe"]
# Unoptimised builds are several times quicker.
QUICK = ["-Dbuildtype=debug", "-Dlibdir=lib", "-Dwerror=true"]
NO_COMPRESSION = ["-Dzlib=disabled", "-Dlzma=disabled", "-Dzstd=disabled"]


def setUpModule():
    """Makes a repository of the working tree as it is, committed or not."""
    global WORK, REPOSITORY
    folder = tempfile.TemporaryDirectory()
    unittest.addModuleCleanup(folder.cleanup)
    WORK = Path(folder.name)
    REPOSITORY = WORK / "repository"
    run("git", "init", "-q", REPOSITORY)
    git = ["git", f"--git-dir={REPOSITORY}/.git", "-c", "user.name=Test", "-c", "user.email=test",
           "-c", "commit.gpgsign=false"]
    run(*git, f"--work-tree={SOURCE}", "add", "--all", cwd=SOURCE)
    run(*git, "commit", "-qm", "Snapshot", cwd=REPOSITORY)
    run(*git, "reset", "-q", "--hard", cwd=REPOSITORY)


def install(source, prefix, *options):
    """Builds and installs, then removes the source and the build."""
    build = source / "build"
    run("meson", "setup", build, source, f"--prefix={prefix}", *QUICK, "-Dtests=disabled",
        "-Dexamples=false", *options)
    run("meson", "install", "-C", build)
    shutil.rmtree(source)


def clone(name):
    run("git", "clone", "-q", REPOSITORY, WORK / name)
    return WORK / name


def consumer(name):
    return shutil.copytree(SOURCE / "tests" / "packaging" / "consumer", WORK / name)


def build_with_pkg_config(folder, prefix, static=False):
    flags = run("pkg-config", "--cflags", "--libs", *["--static"] * static, "adamem",
                PKG_CONFIG_PATH=str(prefix / "lib" / "pkgconfig")).split()
    flags = ["-l:libadamem.a" if static and flag == "-ladamem" else flag for flag in flags]
    run("cc", "-std=c11", "consumer.c", "-o", "consumer", *flags, cwd=folder)
    return folder / "consumer"


class Installed(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.prefix = WORK / "installed"
        install(clone("checkout"), cls.prefix, "-Dtools=enabled", "-Dman=enabled")

    def test_everything_is_there(self):
        expected = ["lib/libadamem.so", "lib/libadamem.so.0", "lib/libadamem.a"]
        expected += [f"include/adamem/{path.name}" for path in SOURCE.glob("include/adamem/*.h")]
        expected += [f"share/adamem/configs/{path.name}" for path in SOURCE.glob("configs/*.yaml")]
        expected += [f"bin/{tool}" for tool in TOOLS]
        expected += [f"share/man/man1/{tool}.1" for tool in TOOLS]
        self.assertEqual([name for name in expected if not (self.prefix / name).is_file()], [])
        self.assertIn("[libadamem.so.0]", run("readelf", "-d", self.prefix / expected[0]))

    def test_the_abi_is_compatible_with_its_record(self):
        run(sys.executable, SOURCE / "tools" / "scripts" / "abi.py", "check",
            "--library", self.prefix / "lib" / "libadamem.so")

    def test_pkg_config_shared(self):
        program = build_with_pkg_config(consumer("shared"), self.prefix)
        self.assertEqual(run(program, LD_LIBRARY_PATH=str(self.prefix / "lib")), ANSWER)

    def test_pkg_config_static(self):
        self.assertEqual(run(build_with_pkg_config(consumer("static"), self.prefix, True)), ANSWER)

    def test_cmake_finds_a_moved_installation(self):
        folder = consumer("cmake")
        moved = self.prefix.rename(WORK / "moved")
        self.addCleanup(moved.rename, self.prefix)
        run("cmake", "-GNinja", "-Bbuild", f"-DCMAKE_PREFIX_PATH={moved}", cwd=folder)
        run("cmake", "--build", "build", cwd=folder)
        self.assertEqual(run(folder / "build" / "consumer"), ANSWER)
        self.assertEqual(run(folder / "build" / "consumer_static"), ANSWER)

    def test_the_example_hosts_get_the_times_of_the_c_interface(self):
        run(SOURCE / "examples" / "hosts" / "check.sh", self.prefix)

    def test_the_tool_runs_from_any_folder(self):
        for config in ["l40", self.prefix / "share" / "adamem" / "configs" / "l40s.yaml"]:
            report = run(self.prefix / "bin" / "adamem_run", "--json", "--config", config,
                         "--format", "addresses", "-", stdin="R 0x1000\n", cwd="/")
            self.assertEqual(json.loads(report)["total"]["counters"]["dram.read_bytes"], 32)


class Elsewhere(unittest.TestCase):
    def test_a_meson_wrap_from_git_needs_only_libyaml(self):
        folder = consumer("wrap")
        (folder / "subprojects").mkdir()
        (folder / "subprojects" / "libadamem.wrap").write_text(
            f"[wrap-git]\nurl = {REPOSITORY.as_uri()}\nrevision = HEAD\n\n"
            "[provide]\ndependency_names = adamem\n")
        # pkg-config sees libyaml and nothing else.
        (folder / "modules").mkdir()
        shutil.copy(run("pkg-config", "--path", "yaml-0.1").strip(), folder / "modules")
        run("meson", "setup", "build", cwd=folder, CMAKE="false",
            PKG_CONFIG_LIBDIR=str(folder / "modules"), PKG_CONFIG_PATH="")
        run("ninja", "-C", "build", cwd=folder)
        self.assertEqual(run(folder / "build" / "consumer"), ANSWER)
        library = next(folder.glob("build/subprojects/libadamem/lib/libadamem.so.0"))
        self.assertNotRegex(run("readelf", "-d", library), "lzma|zstd|jansson")

    def test_the_release_archive_builds_without_compression(self):
        checkout = clone("release")
        run("meson", "setup", "build", "-Dtests=disabled", "-Dexamples=false", cwd=checkout)
        run("meson", "dist", "-C", "build", "--no-tests", "--formats=gztar", cwd=checkout)
        shutil.unpack_archive(next(checkout.glob("build/meson-dist/*.tar.gz")), WORK / "unpacked")
        shutil.rmtree(checkout)
        prefix = WORK / "released"
        install(next((WORK / "unpacked").iterdir()), prefix, *NO_COMPRESSION)
        self.assertEqual(run(build_with_pkg_config(consumer("archive"), prefix, True)), ANSWER)

        (WORK / "list.xz").write_bytes(lzma.compress(b"R 0x1000\n"))
        refusal = attempt(prefix / "bin" / "adamem_run", WORK / "list.xz")
        self.assertEqual(refusal.returncode, 1)
        self.assertRegex(refusal.stderr, r"list\.xz.*(xz|lzma)")


if __name__ == "__main__":
    unittest.main()
