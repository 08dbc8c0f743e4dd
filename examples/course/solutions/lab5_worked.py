"""Lab 5, worked: an XOR hash is linear, so it is known once each single address bit is."""

from lab4_worked import Prober
from mystery import Cache


def main() -> None:
    cache = Cache()
    prober = Prober(cache)
    index_bits = cache.sets.bit_length() - 1
    first_high_bit = (cache.sets * cache.line_bytes).bit_length() - 1

    # The names of the sets are ours to choose: let line s of the first block be in set s.
    masks = [cache.line_bytes << bit for bit in range(index_bits)]
    rivals = prober.eviction_set(0)

    def is_in_set_zero(address: int) -> bool:
        return address in rivals or prober.evicts(rivals, address)

    for bit in range(first_high_bit, cache.address_bits):
        # If this bit moves an address to set s, then adding line s moves it back to set 0.
        moved_to = next(s for s in range(cache.sets)
                        if is_in_set_zero(1 << bit | s * cache.line_bytes))
        for index_bit in range(index_bits):
            masks[index_bit] |= (moved_to >> index_bit & 1) << bit
    cache.answer(masks)


if __name__ == "__main__":
    main()
