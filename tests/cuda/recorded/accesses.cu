// Kernels with one kind of access each, in patterns that decide sectors and wavefronts. They are
// launched as those of idioms.cu are.
#include <cuda_fp16.h>
#include <cuda_pipeline.h>

#define KERNEL(name) extern "C" __global__ void name(const unsigned *in, unsigned *out, int n)
#define ID (blockIdx.x * blockDim.x + threadIdx.x)
#define T threadIdx.x
#define RANDOM ((in[ID] + ID) * 0x9e3779b9u >> 16)

template <class V> __device__ unsigned fold(V v)
{
    unsigned words[(sizeof v + 3) / 4] = {}, sum = 0;
    memcpy(words, &v, sizeof v);
    for (unsigned word : words) sum += word;
    return sum;
}

template <class V> __device__ void load(const unsigned *in, unsigned *out, unsigned at) { out[ID] = fold(((const V *)in)[at]); }
KERNEL(load_8_random) { load<uint2>(in, out, RANDOM % 64); }
KERNEL(load_16_random) { load<uint4>(in, out, RANDOM % 64); }
KERNEL(load_16_same) { load<uint4>(in, out, T / 32 * n / 512); }
KERNEL(load_16_columns) { load<uint4>(in, out, T % 8); }
KERNEL(load_16_rows) { load<uint4>(in, out, T / 16 * 9); }
KERNEL(load_8_columns) { load<uint2>(in, out, T % 16); }
KERNEL(store_4_same) { out[RANDOM % 16] = 1; }
KERNEL(store_16_same) { ((uint4 *)out)[RANDOM % 16] = make_uint4(1, 2, 3, n); }

KERNEL(reduce_4_few) { atomicAdd(&out[RANDOM % 8], ID); }
KERNEL(reduce_4_many) { atomicAdd(&out[RANDOM % 200], ID); }
KERNEL(reduce_float_one) { atomicAdd((float *)out, T); }
KERNEL(reduce_float_pairs) { atomicAdd((float *)&out[T / 2], 1.0f); }
KERNEL(reduce_8_few) { atomicAdd((unsigned long long *)out + RANDOM % 24, ID); }
KERNEL(atomic_4_few) { out[n + ID] = atomicAdd(&out[RANDOM % 20], 1) > n; }
KERNEL(swap_4_few) { out[n + ID] = atomicCAS(&out[RANDOM % 20], 1, 2); }
KERNEL(swap_4_rising) { out[n + ID] = atomicCAS(&out[ID], 1, 2); }

// One vector for each thread is stored at `to`, and one is loaded from `from`.
template <class V> __device__ void exchange(unsigned *out, int n, unsigned to, unsigned from, bool is_active = true)
{
    __shared__ uint4 room[512];
    V *tile = (V *)room, value;
    for (int k = 0; k < 4; k++) room[128 * k + T] = make_uint4(0, 0, 0, n >> 11);
    memset(&value, n >> 10, sizeof value);
    __syncthreads();
    if (is_active) tile[to] = value;
    __syncthreads();
    if (is_active) out[ID] = fold(tile[from]);
}
KERNEL(shared_1_random) { exchange<char>(out, n, RANDOM % 512, RANDOM / 4 % 512); }
KERNEL(shared_2_strided) { exchange<short>(out, n, T * 4, T * 17); }
KERNEL(shared_4_random) { exchange<unsigned>(out, n, RANDOM % 99, RANDOM / 4 % 200); }
KERNEL(shared_8_random) { exchange<uint2>(out, n, RANDOM % 50, RANDOM / 4 % 40); }
KERNEL(shared_8_pairs) { exchange<uint2>(out, n, T / 2, T / 2 * 3); }
KERNEL(shared_8_columns) { exchange<uint2>(out, n, T % 16, T % 4); }
KERNEL(shared_8_half) { exchange<uint2>(out, n, T, T, T % 32 < 16); }
KERNEL(shared_8_sparse) { exchange<uint2>(out, n, T, T / 2, T % 4 == 1); }
KERNEL(shared_16_random) { exchange<uint4>(out, n, RANDOM % 30, RANDOM / 4 % 12); }
KERNEL(shared_16_same) { exchange<uint4>(out, n, T / 32, T / 32); }
KERNEL(shared_16_columns) { exchange<uint4>(out, n, T % 8, T % 8); }
KERNEL(shared_16_rows) { exchange<uint4>(out, n, T / 8 * 2, T / 8 * 2); }
KERNEL(shared_16_pairs) { exchange<uint4>(out, n, T % 2 * 8, T % 2 * 8 + T / 16); }
KERNEL(shared_16_one) { exchange<uint4>(out, n, T, T, T % 32 == 0); }
KERNEL(shared_16_sparse) { exchange<uint4>(out, n, T, T, RANDOM % 6 == 0); }

template <class V> __device__ void copy(const unsigned *in, unsigned *out, unsigned to, unsigned from)
{
    __shared__ V tile[512];
    __pipeline_memcpy_async(&tile[to], (const V *)in + from, sizeof(V));
    __pipeline_commit();
    __pipeline_wait_prior(0);
    out[ID] = fold(tile[to]);
}
KERNEL(copy_4_strided) { copy<unsigned>(in, out, 4 * T, RANDOM % 256); }
KERNEL(copy_8_strided) { copy<uint2>(in, out, 2 * T, T / 2); }
KERNEL(copy_16_strided) { copy<uint4>(in, out, 3 * T, T / 4 * 9 + T % 4); }
KERNEL(copy_16_same) { copy<uint4>(in, out, T, T % 8); }

KERNEL(matrix_conflicts)
{
    __shared__ uint4 tile[512];
    for (int k = 0; k < 4; k++) tile[128 * k + T] = make_uint4(T, k, n, 0);
    __syncthreads();
    unsigned at = __cvta_generic_to_shared(&tile[RANDOM % 40]), r[6];
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0,%1,%2,%3}, [%4];" : "=r"(r[0]), "=r"(r[1]), "=r"(r[2]), "=r"(r[3]) : "r"(at));
    asm volatile("ldmatrix.sync.aligned.m8n8.x2.trans.shared.b16 {%0,%1}, [%2];" : "=r"(r[4]), "=r"(r[5]) : "r"(at));
    out[ID] = r[0] + r[3] + r[5];
}

KERNEL(matrix_same_row)
{
    __shared__ uint4 tile[128];
    tile[T] = make_uint4(T, 1, n, 0);
    __syncthreads();
    unsigned at = __cvta_generic_to_shared(&tile[T / 2]), r[4];
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0,%1,%2,%3}, [%4];" : "=r"(r[0]), "=r"(r[1]), "=r"(r[2]), "=r"(r[3]) : "r"(at));
    out[ID] = r[0] + r[3];
}

template <class V> __device__ void table(const unsigned *in, unsigned *out, int n)
{
    V mine[24];
#pragma unroll 1
    for (int k = 0; k < n / 42; k++) memset(&mine[k], k, sizeof(V));
    out[ID] = fold(mine[RANDOM % 24]);
}
KERNEL(local_1) { table<char>(in, out, n); }
KERNEL(local_8) { table<unsigned long long>(in, out, n); }
KERNEL(local_16) { table<uint4>(in, out, n); }

KERNEL(copy_16_shifted) { copy<uint4>(in, out, T + 1, T); }
KERNEL(copy_16_from_shifted) { copy<uint4>(in, out, T, T + 1); }
KERNEL(copy_16_padded) { copy<uint4>(in, out, T / 8 * 9 + T % 8, T / 8 * 16 + T % 8); }
KERNEL(copy_16_short_padded) { copy<uint4>(in, out, T / 4 * 5 + T % 4, T / 4 * 16 + T % 4); }
KERNEL(copy_16_pairs_padded) { copy<uint4>(in, out, T / 2 * 3 + T % 2, T / 2 * 8 + T % 2); }
KERNEL(copy_16_swizzled) { copy<uint4>(in, out, T ^ T / 8 % 8, T / 8 * 16 + T % 8); }
KERNEL(copy_16_short_swizzled) { copy<uint4>(in, out, T ^ T / 8 % 4, T / 4 * 16 + T % 4); }
KERNEL(copy_16_spread) { copy<uint4>(in, out, 2 * T, T); }
KERNEL(copy_16_far_lanes) { copy<uint4>(in, out, T / 32 * 32 + T % 16 * 2 + T / 16 % 2, T / 32 * 32 + T % 16 * 2 + T / 16 % 2); }
KERNEL(copy_16_transposed) { copy<uint4>(in, out, T % 8 * 16 + T / 8, T); }
