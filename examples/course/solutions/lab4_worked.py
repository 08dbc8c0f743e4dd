"""Lab 4, worked: start from lines that surely evict the target, and drop them in groups."""

from mystery import Cache


class Prober:
    def __init__(self, cache: Cache) -> None:
        self.cache = cache
        # The cache starts cold, so the first load misses and the second hits.
        miss, hit = cache.load([0, 0])
        self.threshold = (miss + hit) / 2

    def evicts(self, lines: list[int], target: int) -> bool:
        """Under LRU the target is gone once `ways` other lines of its set were used after it."""
        return self.cache.load([target, *lines, target])[-1] > self.threshold

    def eviction_set(self, target: int) -> list[int]:
        cache = self.cache
        # Each aligned block has one line in every set, so `ways` other blocks are enough.
        block_bytes = cache.sets * cache.line_bytes
        lines = [target ^ offset for offset in
                 range(block_bytes, (cache.ways + 1) * block_bytes, cache.line_bytes)]
        while len(lines) > cache.ways:
            # Only `ways` lines matter, so among ways + 1 groups one holds none of them.
            groups = cache.ways + 1
            rests = ([line for i, line in enumerate(lines) if i % groups != group]
                     for group in range(groups))
            lines = next(rest for rest in rests if self.evicts(rest, target))
        return lines


def main() -> None:
    cache = Cache()
    cache.answer(Prober(cache).eviction_set(cache.target))


if __name__ == "__main__":
    main()
