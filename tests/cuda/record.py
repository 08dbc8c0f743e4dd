#!/usr/bin/env python3
"""Runs the kernels of arithmetic.cu and idioms.cu on a GPU, and records what they wrote.

    record.py FOLDER

FOLDER gets in.npy, the kernels' input; silicon.csv, a checksum of each kernel's output, which the
tests compare with; and outputs.npz, the whole outputs, to find out where a checksum differs.
It needs nvcc and CuPy.
"""
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import cupy
import numpy

HERE = Path(__file__).parent
THREADS = 1024
OUTPUT_WORDS = 128 * THREADS
EDGES = [0, 1, 2, 31, 32, 33, 255, 0x3c003c00, 0x7c00fc00, 0x007fffff, 0x00800000, 0x3f000000,
         0x3f800000, 0x40200000, 0x4f000000, 0x7f7fffff, 0x7f800000, 0x7fc00000, 0x7ff00000,
         0x7fffffff, 0x80000000, 0x80000001, 0xbf800000, 0xcf000000, 0xff800000, 0xffffffff]


def make_input():
    """Any bits, floats of everyday size, and the values at which instructions have edge cases."""
    random = numpy.random.default_rng(1)
    count = 3 * THREADS
    bits = random.integers(0, 1 << 32, count, numpy.uint32)
    floats = random.normal(0, 50, count).astype(numpy.float32).view(numpy.uint32)
    edges = random.choice(numpy.array(EDGES, numpy.uint32), count)
    return numpy.choose(random.choice(3, count, p=[0.45, 0.35, 0.2]), [bits, floats, edges])


def run_kernels(source, words):
    with tempfile.NamedTemporaryFile(suffix='.cubin') as cubin:
        subprocess.run(['nvcc', '-O3', '-w', '-arch=native', '-cubin', '-o', cubin.name, source],
                       check=True)
        module = cupy.RawModule(path=cubin.name)
        for name in re.findall(r'^(?:KERNEL\(|extern .*\) )(\w+)', source.read_text(), re.M):
            out = cupy.zeros(OUTPUT_WORDS, numpy.uint32)
            arguments = cupy.asarray(words), out, numpy.int32(THREADS)
            module.get_function(name)((THREADS // 128,), (128,), arguments)
            yield name, out.get()


def main():
    folder = Path(sys.argv[1])
    words = make_input()
    numpy.save(folder / 'in.npy', words)
    weights = 2 * numpy.arange(OUTPUT_WORDS, dtype=numpy.uint64) + 1
    outputs = {}
    with open(folder / 'silicon.csv', 'w') as table:
        print('source,kernel,checksum', file=table)
        for source in 'arithmetic', 'idioms':
            for name, out in run_kernels(HERE / f'{source}.cu', words):
                outputs[name] = out
                print(f'{source},{name},{(out * weights).sum():#x}', file=table)
    numpy.savez_compressed(folder / 'outputs.npz', **outputs)


if __name__ == '__main__':
    main()
