"""A connection to the mystery cache of labs 4 and 5.

Standard input and output belong to the cache, so print your own notes with log().
"""

import sys
from typing import Iterable

PROTOCOL_VERSION = "1"
MAX_BATCH = 4096


def log(*things: object) -> None:
    """The checker shows the end of this when a cache fails."""
    print(*things, file=sys.stderr)


class Cache:
    def __init__(self) -> None:
        if sys.stdin.isatty():
            sys.exit("This needs a cache to talk to. Run it as in: python3 practice.py lab4.py")
        greeting = sys.stdin.readline().split()
        if greeting[:2] != ["adamem-lab", PROTOCOL_VERSION]:
            sys.exit(f"expected the greeting 'adamem-lab {PROTOCOL_VERSION}', not {greeting[:2]}")
        facts = dict(word.split("=") for word in greeting[2:])
        self.address_bits = int(facts["address_bits"])
        self.line_bytes = int(facts["line_bytes"])
        self.ways = int(facts["ways"])
        self.sets = int(facts["sets"])
        self.loads_left = int(facts["loads"])
        self.target = int(facts["target"], 16)

    def load(self, addresses: Iterable[int]) -> list[int]:
        """Loads each address in turn, and returns the latencies in cycles."""
        waiting = list(addresses)
        self.loads_left -= len(waiting)
        latencies: list[int] = []
        for start in range(0, len(waiting), MAX_BATCH):
            print("load", *waiting[start:start + MAX_BATCH], flush=True)
            reply = sys.stdin.readline()
            if not reply[:1].isdigit():
                sys.exit(1)  # the cache has ended the trial, and the checker says why
            latencies += map(int, reply.split())
        return latencies

    def answer(self, numbers: Iterable[int]) -> None:
        """Hands in the eviction set or the masks, which ends the trial."""
        print("answer", *numbers, flush=True)
