#!/usr/bin/env python3
"""Runs the kernels of the .cu files here on a GPU, and records what they wrote and what it counted.

    record.py FOLDER

FOLDER gets in.npy, the kernels' input; silicon.csv, with a checksum of each kernel's output and
Nsight Compute's counts; and outputs.npz, the whole outputs, to find out where a checksum differs.
It needs nvcc, ncu and CuPy.
"""
import csv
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
SECTORS = 'l1tex__t_sectors_pipe_lsu_mem_'
WAVEFRONTS = 'l1tex__data_pipe_lsu_wavefronts_mem_shared_'
# Each of the model's counters, and the metrics whose sum it stands for.
COUNTERS = {
    'sm.instructions': ['smsp__inst_executed'],
    'l1.load_sectors': [SECTORS + 'global_op_ld'],
    'l1.store_sectors': [SECTORS + 'global_op_st'],
    'l1.atomic_sectors': [SECTORS + 'global_op_red', SECTORS + 'global_op_atom'],
    'local.load_sectors': [SECTORS + 'local_op_ld'],
    'local.store_sectors': [SECTORS + 'local_op_st'],
    'shared.load_wavefronts': [WAVEFRONTS + 'op_ld'],
    'shared.store_wavefronts': [WAVEFRONTS + 'op_st'],
}


def make_input():
    """Any bits, floats of everyday size, and the values at which instructions have edge cases."""
    random = numpy.random.default_rng(1)
    count = 3 * THREADS
    bits = random.integers(0, 1 << 32, count, numpy.uint32)
    floats = random.normal(0, 50, count).astype(numpy.float32).view(numpy.uint32)
    edges = random.choice(numpy.array(EDGES, numpy.uint32), count)
    return numpy.choose(random.choice(3, count, p=[0.45, 0.35, 0.2]), [bits, floats, edges])


def run_kernels():
    for source in sorted(HERE.glob('*.cu')):
        with tempfile.NamedTemporaryFile(suffix='.cubin') as cubin:
            subprocess.run(['nvcc', '-w', '-arch=native', '-cubin', '-o', cubin.name, source],
                           check=True)
            module = cupy.RawModule(path=cubin.name)
            for name in re.findall(r'^(?:KERNEL\(|extern .*\) )(\w+)', source.read_text(), re.M):
                out = cupy.zeros(OUTPUT_WORDS, numpy.uint32)
                arguments = cupy.asarray(make_input()), out, numpy.int32(THREADS)
                module.get_function(name)((THREADS // 128,), (128,), arguments)
                yield source.stem, name, out.get()


def count_kernels():
    """Runs this script again, under the profiler."""
    metrics = ','.join(f'{name}.sum' for names in COUNTERS.values() for name in names)
    log = subprocess.run(['ncu', '--clock-control=none', '--csv', '--page=raw', '--metrics',
                          metrics, sys.executable, __file__],
                         check=True, capture_output=True, text=True).stdout
    rows = csv.DictReader(line for line in log.splitlines() if line.startswith('"'))
    return {row['Kernel Name']: [sum(int(row[f'{name}.sum'].replace(',', '')) for name in names)
                                 for names in COUNTERS.values()]
            for row in rows if row['Kernel Name']}


def main():
    results = list(run_kernels())
    if len(sys.argv) == 1:
        return
    folder = Path(sys.argv[1])
    counts = count_kernels()
    weights = 2 * numpy.arange(OUTPUT_WORDS, dtype=numpy.uint64) + 1
    with open(folder / 'silicon.csv', 'w') as table:
        print('source,kernel,checksum', *COUNTERS, sep=',', file=table)
        for source, name, out in results:
            print(source, name, f'{(out * weights).sum():#x}', *counts[name], sep=',', file=table)
    numpy.save(folder / 'in.npy', make_input())
    numpy.savez_compressed(folder / 'outputs.npz', **{name: out for _, name, out in results})


if __name__ == '__main__':
    main()
