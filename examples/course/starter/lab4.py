"""Lab 4: find a minimal eviction set for cache.target."""

from mystery import Cache, log


def main() -> None:
    cache = Cache()
    log("a first and a second load take", cache.load([cache.target, cache.target]), "cycles")
    # This would be right if the index were a plain bit field. Replace it with a search.
    step = cache.sets * cache.line_bytes
    cache.answer(cache.target ^ way * step for way in range(1, cache.ways + 1))


if __name__ == "__main__":
    main()
