#!/usr/bin/env python3
"""A Triton kernel, and how to get its machine code for an Ada card without one.

    softmax.py softmax.cubin
"""
import sys

import triton  # type: ignore[import]
import triton.language as tl  # type: ignore[import]
from triton.backends.compiler import GPUTarget  # type: ignore[import]


@triton.jit  # type: ignore[misc]
def softmax(x: tl.tensor, y: tl.tensor, width: tl.tensor, BLOCK: tl.constexpr) -> None:
    columns = tl.arange(0, BLOCK)
    at = tl.program_id(0) * width + columns
    row = tl.load(x + at, mask=columns < width, other=-float('inf'))
    powers = tl.exp(row - tl.max(row, axis=0))
    tl.store(y + at, powers / tl.sum(powers, axis=0), mask=columns < width)


source = triton.compiler.ASTSource(
    softmax, {'x': '*fp32', 'y': '*fp32', 'width': 'i32', 'BLOCK': 'constexpr'}, {'BLOCK': 1024},
    attrs={(argument,): [['tt.divisibility', 16]] for argument in range(3)})
kernel = triton.compile(source, target=GPUTarget('cuda', 89, 32))
with open(sys.argv[1], 'wb') as file:
    file.write(kernel.asm['cubin'])
print(f'block({32 * kernel.metadata.num_warps}) shared_bytes({kernel.metadata.shared})')
