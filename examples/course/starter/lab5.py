"""Lab 5: recover the masks. Your lab4.py is at hand: import what you need from it."""

from mystery import Cache


def main() -> None:
    cache = Cache()
    index_bits = cache.sets.bit_length() - 1
    # These masks are a plain bit field. Find out which higher bits belong in each.
    masks = [cache.line_bytes << bit for bit in range(index_bits)]
    cache.answer(masks)


if __name__ == "__main__":
    main()
