// Kernels for the tests of arguments, variables and mistakes.

// Shows each word as the address of a store.
extern "C" __global__ void reveal(const unsigned *words, char *sink)
{
    sink[words[blockIdx.x * blockDim.x + threadIdx.x]] = 0;
}

struct View {
    char tag;
    const unsigned *data;
    short step;
    float scale;
    double offset;
};

__global__ void by_value(View view, unsigned *out)
{
    out[threadIdx.x] = view.data[threadIdx.x * view.step] * view.scale + view.offset + view.tag;
}

__global__ void every_size(unsigned *out, char a, short b, long c, float d, double e, bool f)
{
    out[0] = a, out[1] = b, out[2] = c >> 16, out[3] = d * 4, out[4] = e * 4, out[5] = f;
}

__constant__ unsigned weights[4] = {1, 2, 3, 4};
__constant__ View window;
__device__ unsigned total = 7;

__global__ void use_variables(unsigned *out)
{
    out[threadIdx.x] = weights[threadIdx.x % 4] + window.step + total;
    __syncthreads();
    if (threadIdx.x == 0) total += 100;
}

namespace tiles {
template <class T, int step> __global__ void fill(T *out) { out[threadIdx.x] = threadIdx.x * step; }
template __global__ void fill<unsigned, 2>(unsigned *);
template __global__ void fill<unsigned, 3>(unsigned *);
}

__global__ void increment(unsigned *words) { words[threadIdx.x]++; }

__global__ void through_pointers(unsigned **rows, unsigned *out)
{
    out[threadIdx.x] = *rows[threadIdx.x % 2];
}

__global__ void __launch_bounds__(64) stage(unsigned *out, int at)
{
    extern __shared__ unsigned tile[];
    tile[at + threadIdx.x] = 1;
    __syncthreads();
    out[threadIdx.x] = tile[0];
}

__global__ void wait_for(volatile unsigned *flag)
{
    while (*flag == 0) {}
}

__global__ void lonely_barrier()
{
    if (threadIdx.x < 32) asm volatile("bar.sync 1, 64;");
    else asm volatile("bar.sync 2, 64;");
}

// The sum that recorded/record.py takes of a kernel's output.
__global__ void checksum(const unsigned *words, int count, unsigned long long *total)
{
    unsigned long long sum = 0;
#pragma unroll 1
    for (int i = threadIdx.x; i < count; i += blockDim.x) sum += words[i] * (2ull * i + 1);
    asm volatile("red.add.u64 [%0], %1;" ::"l"(total), "l"(sum));
}

// Nothing but the copy uses its shared address.
__global__ void copy_in(const unsigned *words, int step)
{
    asm volatile("cp.async.ca.shared.global [%0], [%1], 4;" ::"r"(4 * step * threadIdx.x), "l"(words));
}
