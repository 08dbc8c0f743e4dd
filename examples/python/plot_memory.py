#!/usr/bin/env python3
"""Plots a stride sweep and a latency curve: plot_memory.py OUTPUT.png [PRESET]

It needs the package (pip install . in the checkout), NumPy and Matplotlib.
"""

import sys

import matplotlib.pyplot as plt  # type: ignore[import]
import numpy as np

import adamem

LANES, WORD_BYTES, LINE_BYTES = 32, 4, 128


def useful_gb_per_s(gpu: adamem.Gpu, stride_words: int, sms: int, warps: int = 8192) -> float:
    """Thread i loads word i * stride from cold caches. Each row of addresses is one warp's."""
    gpu.reset()
    addresses = np.arange(warps * LANES).reshape(warps, LANES) * stride_words * WORD_BYTES
    responses = gpu.send_many(addresses, WORD_BYTES, sm=np.arange(warps) % sms)
    return float(1000 * addresses.size * WORD_BYTES / responses.time_ps.max())


def latency_ns(gpu: adamem.Gpu, footprint_bytes: int, hops: int = 1000) -> float:
    """One thread chases pointers around a random cycle of lines, after an untimed lap."""
    gpu.reset()
    lap = np.random.default_rng(1).permutation(footprint_bytes // LINE_BYTES) * LINE_BYTES
    gpu.touch_many(lap, LINE_BYTES)
    responses = gpu.send_many(np.resize(lap, hops), in_flight=1)
    return float(np.mean(responses.time_ps - responses.sent_ps) / 1000)


def main(output: str, preset: str = "rtx4090") -> None:
    strides = [1, 2, 3, 4, 6, 8, 16, 32]
    footprints = [kib << 10 for kib in (16, 32, 64, 96, 192, 256, 1024, 4096, 16384, 32768, 65536,
                                        98304, 131072)]
    with adamem.Gpu(preset) as gpu:
        sms = 1 + max(sm for sm in range(1024) if gpu.free_places(queue=sm))
        bandwidths = [useful_gb_per_s(gpu, stride, sms) for stride in strides]
        latencies = [latency_ns(gpu, footprint) for footprint in footprints]

    figure, (left, right) = plt.subplots(1, 2, figsize=(10, 4), layout="constrained")
    left.plot(strides, bandwidths, marker="o")
    left.set(title="Strided loads from DRAM", xlabel="Stride (words)", ylabel="Useful GB/s")
    right.plot([footprint >> 10 for footprint in footprints], latencies, marker="o")
    right.set(title="Pointer chase", xlabel="Footprint (KiB)", ylabel="Latency (ns)")
    for axes in left, right:
        axes.set_xscale("log", base=2)
        axes.xaxis.set_major_formatter("{x:.0f}")
        axes.set_ylim(bottom=0)
        axes.grid(alpha=0.3)
    figure.suptitle(preset)
    figure.savefig(output)


if __name__ == "__main__":
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    main(*sys.argv[1:])
