// Kernels that each keep one pipe of an SM busy, and time themselves. With one warp, NAME_1 shows an
// instruction's latency; with many, NAME_4 shows the pipe's rate. time_pipes.py runs them on a GPU.
#include <cuda_fp16.h>

__constant__ unsigned table[64];

// STEP works on `v`, one of CHAINS values that do not depend on each other, and may use `w` too.
#define CHAINED(name, CHAINS, Type, ...)                                                           \
    extern "C" __global__ void __launch_bounds__(1024)                                             \
        name##_##CHAINS(unsigned *cycles, unsigned *data, unsigned k, int rounds)                  \
    {                                                                                              \
        __shared__ uint4 tile[1024];                                                               \
        [[maybe_unused]] unsigned t = threadIdx.x;                                                 \
        Type vs[CHAINS];                                                                           \
        unsigned ws[CHAINS];                                                                       \
        for (int i = 0; i < CHAINS; i++) vs[i] = data[t + 32 * i], ws[i] = data[t + 32 * i + 1];   \
        tile[t] = make_uint4(vs[0], ws[0], 0, 0);                                                  \
        __syncthreads();                                                                           \
        unsigned start = clock();                                                                  \
        _Pragma("unroll 1") for (int r = 0; r < rounds; r++)                                       \
        {                                                                                          \
            _Pragma("unroll") for (int i = 0; i < 32; i++)                                         \
            {                                                                                      \
                [[maybe_unused]] Type &v = vs[i % CHAINS];                                         \
                [[maybe_unused]] unsigned &w = ws[i % CHAINS];                                     \
                __VA_ARGS__;                                                                       \
            }                                                                                      \
        }                                                                                          \
        __syncthreads();                                                                           \
        *cycles = clock() - start;                                                                 \
        for (int i = 0; i < CHAINS; i++) cycles[1 + i] = (unsigned)vs[i] + ws[i] + tile[k].x;      \
    }
#define PIPE(name, ...) CHAINED(name, 1, __VA_ARGS__) CHAINED(name, 4, __VA_ARGS__)

__device__ void multiply_matrices(float &v, unsigned &w, unsigned k)
{
    asm volatile("{ .reg .f32 c, d; mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0,%1,c,d},"
                 " {%2,%2,%2,%2}, {%2,%2}, {%0,%1,c,d}; }"
                 : "+f"(v), "+f"((float &)w)
                 : "r"(k));
}

PIPE(imad, unsigned, v = v * v + k)
PIPE(imad_wide, unsigned long long, v += (unsigned long long)(unsigned)v * k)
PIPE(imad_high, unsigned, v = __umulhi(v, k))
PIPE(imad_and_ffma, float, v = v * v + 1.0f, w = w * w + k)
PIPE(imad_and_logic, unsigned, v = v * v + k, w = __funnelshift_l(w, w, k))
PIPE(add_and_logic, unsigned, v = __funnelshift_l(v + 77, v, k))
PIPE(half_fma, unsigned, (half2 &)v = __hfma2((half2 &)v, (half2 &)v, (half2 &)w))
PIPE(double_fma, double, v = v * v + 1.0)
PIPE(sine, float, v = __sinf(v))
PIPE(population, unsigned, v = __popc(v))
PIPE(tensor, float, multiply_matrices(v, w, k))
PIPE(shuffle, unsigned, v = __shfl_xor_sync(~0u, v, k))
PIPE(warp_sum, unsigned, v = __reduce_add_sync(~0u, v) + t)
PIPE(constant, unsigned, v = *(unsigned *)((char *)table + v))
PIPE(shared_load, unsigned, v = *(volatile unsigned *)((char *)tile + v))
PIPE(shared_load_16, unsigned, uint4 q = tile[t + v]; v = q.x ^ q.y ^ q.z, w ^= q.w)
PIPE(shared_store, unsigned, ((volatile unsigned *)tile)[t + 32 * i] = v)
PIPE(shared_store_16, unsigned,
     asm volatile("st.volatile.shared.v4.u32 [%0], {%1,%1,%1,%1};" ::"r"(
                      (unsigned)__cvta_generic_to_shared(&tile[t])), "r"(v)))
PIPE(shared_atomic, unsigned, v = atomicAdd((unsigned *)tile + t, v))
PIPE(global_load, unsigned, v = data[v + t])
PIPE(global_load_16, unsigned, uint4 q = ((uint4 *)data)[v + t]; v = q.x ^ q.y ^ q.z, w ^= q.w)
PIPE(barrier, unsigned, __syncthreads())
PIPE(store_and_barrier, unsigned, ((volatile unsigned *)tile)[t] = v; __syncthreads())
