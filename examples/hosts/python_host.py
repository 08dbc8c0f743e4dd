"""Uses adamem.py as a notebook would, and prints the log that replay.c checks."""

import sys

import adamem

ACCESSES = 1500
LINE_BYTES = 128


def same_slice_lines(gpu: adamem.Gpu, count: int) -> list[int]:
    lines = range(0, 100 * count * LINE_BYTES, LINE_BYTES)
    return [address for address in lines if gpu.decode(address).slice == 5][:count]


def main() -> int:
    sends = []
    responses = []
    with adamem.Gpu() as gpu:
        for tag, address in enumerate(same_slice_lines(gpu, ACCESSES)):
            op = adamem.Op.STORE if tag % 5 == 4 else adamem.Op.LOAD
            while not gpu.send(address, 4, op, tag=tag, sm=tag % 2, mask=2**32 - 1, stride=4):
                responses += gpu.advance(gpu.now_ps + 1000)
            sends.append((gpu.now_ps, f"{adamem.Entry.SM:d} {op:d} {tag % 2} {address}"))
        responses += gpu.drain()
        counters = gpu.counters()
    answered_ps = {response.tag: response.time_ps for response in responses}
    for tag, (sent_ps, fields) in enumerate(sends):
        print(1, sent_ps, answered_ps[tag], fields, 4, 2**32 - 1, 4)
    return counters["l2.read_requests"] + counters["l2.write_requests"] != ACCESSES


if __name__ == "__main__":
    sys.exit(int(main()))
