// Kernels in the idioms that decide which instructions run and where they go. All are launched
// with 8 blocks of 128 threads, 3072 words in `in`, and n = 1024.
#include <assert.h>
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cuda/barrier>
#include <cuda_pipeline.h>
#include <mma.h>
#include <stdio.h>

namespace cg = cooperative_groups;

#define KERNEL(name) extern "C" __global__ void name(const unsigned *in, unsigned *out, int n)
#define ID (blockIdx.x * blockDim.x + threadIdx.x)
#define T threadIdx.x

KERNEL(nested_loops)
{
    unsigned sum = 0;
    for (unsigned k = 0; k < in[ID] % 7; k++) {
        unsigned v = in[(ID + 33 * k) % n];
        if (v % 5 == 0) continue;
        if (v % 11 == 0) break;
        if (v % 31 == 0) return;
        for (unsigned j = v % 4; j > 0; j--) {
            if (in[n + j * T] % 9 == 0) goto done;
            sum += in[v % n + j];
        }
    }
    sum++;
done:
    out[ID] = sum;
}

KERNEL(binary_search)
{
    int low = 0, high = n;
    while (low < high) {
        int middle = (low + high) / 2;
        if (in[middle] < in[ID]) low = middle + 1;
        else high = middle;
    }
    out[ID] = low;
}

KERNEL(jump_table)
{
    unsigned v = in[ID];
#pragma unroll 1
    for (int k = 0; k < 4; k++) {
        switch (k % 2 ? v % 11 : (blockIdx.x + k) % 11) {
        case 0: v += in[T]; break;
        case 1: v ^= in[2 * T]; break;
        case 2: v = v * 7 + in[3 * T];
        case 3: v -= in[4 * T] / 3; break;
        case 4: out[n + ID] = v; break;
        case 5: v = __brev(v) + in[5]; break;
        case 6: v = v / (in[6 * T] | 1); break;
        case 7: v >>= in[7 * T] & 3; break;
        case 8: v *= in[8 * T] | 1; break;
        case 9: v = ~v + in[9 * T]; break;
        }
    }
    out[ID] = v;
}

__device__ __noinline__ unsigned walk(const unsigned *in, unsigned at, int depth)
{
    if (depth == 0 || in[at] % 5 == 0) return at;
    return walk(in, in[at] % 1024, depth - 1) * 3 + walk(in, (at + 1) % 1024, depth / 2);
}
KERNEL(recursion) { out[ID] = in[walk(in, ID, 4) % n]; }

__device__ __noinline__ unsigned twice(unsigned v) { return 2 * v; }
__device__ __noinline__ unsigned square(unsigned v) { return v * v; }
__device__ unsigned (*functions[2])(unsigned) = {twice, square};
struct Shape { virtual __device__ unsigned area(unsigned v) const { return v + 1; } };
struct Cube : Shape { __device__ unsigned area(unsigned v) const override { return 6 * v * v; } };
__device__ __noinline__ unsigned area_of(const Shape *shape, unsigned v) { return shape->area(v); }
KERNEL(function_pointers)
{
    Shape shape;
    Cube cube;
    out[ID] = in[functions[in[ID] % 2](T) % n] + in[area_of(T % 3 ? &shape : &cube, T) % n];
}

__device__ __noinline__ unsigned exchange(unsigned *p, unsigned v) { unsigned old = *p; *p = v; return old; }
KERNEL(generic_addresses)
{
    __shared__ unsigned tile[128];
    unsigned mine[4] = {T, 2 * T, 3 * T, 4 * T};
    tile[T] = 5 * T;
    unsigned *p = T % 3 == 0 ? &tile[T] : T % 3 == 1 ? &mine[in[ID] % 4] : &out[n + ID];
    unsigned old = exchange(p, in[T]) + exchange(&tile[T], 7);
    if (!__isLocal(p)) old += atomicAdd(p, 3);
    out[ID] = in[(old + mine[T % 4] + __isShared(p) + 2 * __isGlobal(p)) % n];
}

__constant__ int offsets[8] = {3, 99, 40, 7, 512, 300, 65, 1};
__device__ unsigned steps[4] = {1, 32, 5, 64};
__device__ unsigned scratch[1024];
__device__ unsigned *into_steps = &steps[2];
KERNEL(variables)
{
    scratch[ID] = T * steps[blockIdx.x % 4] + *into_steps;
    __syncthreads();
    out[ID] = in[(scratch[ID ^ 1] + offsets[T % 8] + offsets[blockIdx.x] + offsets[2]) % n];
}

KERNEL(printing)
{
    assert(n == 1024);
    if (ID == 5 && in[0] == 12345) printf("thread %d\n", T);
    out[ID] = in[ID];
}

KERNEL(bitonic_sort)
{
    __shared__ unsigned key[128];
    key[T] = in[ID];
    __syncthreads();
    for (unsigned k = 2; k <= blockDim.x; k *= 2)
        for (unsigned j = k / 2; j > 0; j /= 2) {
            unsigned other = T ^ j;
            if (other > T && (key[T] > key[other]) == ((T & k) == 0)) {
                unsigned kept = key[T];
                key[T] = key[other], key[other] = kept;
            }
            __syncthreads();
        }
    out[ID] = key[T];
}

KERNEL(compaction)
{
    if (in[ID] % 3 == 0) out[1 + atomicAdd(&out[0], 1)] = 1;
    if (in[ID] % 4 == 1) {
        auto group = cg::coalesced_threads();
        unsigned start = group.thread_rank() ? 0 : atomicAdd(&out[2 * n], group.size());
        out[2 * n + 1 + group.shfl(start, 0) + group.thread_rank()] = 2;
    }
}

KERNEL(work_queue)
{
    __shared__ unsigned item;
    for (;;) {
        if (T == 0) item = atomicAdd(&out[0], 1);
        __syncthreads();
        unsigned mine = item;
        __syncthreads();
        if (mine >= 24) return;
        out[128 + 128 * mine + T] = in[128 * mine + T];
    }
}

KERNEL(last_block)
{
    __shared__ bool is_last;
    if (T == 0) {
        out[1 + blockIdx.x] = in[blockIdx.x] % 100;
        __threadfence();
        is_last = atomicInc(&out[0], gridDim.x - 1) == gridDim.x - 1;
    }
    __syncthreads();
    if (is_last && T < gridDim.x) out[n + ((volatile unsigned *)out)[1 + T]] = 1;
}

KERNEL(chained_scan)
{
    volatile unsigned *sums = out;
    __shared__ unsigned before;
    if (T == 0) {
        unsigned sum = 1;
        if (blockIdx.x > 0)
            while ((sum = sums[blockIdx.x - 1]) == 0) {}
        sums[blockIdx.x] = sum + in[blockIdx.x] % 128;
        before = sum;
    }
    __syncthreads();
    out[n + ID] = in[before + T];
}

KERNEL(grid_barrier)
{
    out[n + ID] = in[ID] % n;
    __threadfence();
    __syncthreads();
    if (T == 0) {
        atomicAdd(&out[0], 1);
        while (atomicAdd(&out[0], 0) < gridDim.x) __nanosleep(20);
    }
    __syncthreads();
    out[2 * n + ID] = in[__ldcg(&out[2 * n - 1 - ID])];
}

KERNEL(spin_lock)
{
    if (T % 16 == 0) {
        while (atomicCAS(&out[0], 0, 1) != 0) {}
        __threadfence();
        ((volatile unsigned *)out)[32] += in[ID] % 10;
        __threadfence();
        atomicExch(&out[0], 0);
    }
}

KERNEL(hash_table)
{
    unsigned key = in[ID] | 1;
    for (unsigned slot = key % 4093;; slot = (slot + 1) % 4093) {
        unsigned old = atomicCAS(&out[slot], 0, key);
        if (old == 0 || old == key) break;
    }
}

KERNEL(every_atomic)
{
    __shared__ unsigned s[8][32];
    __shared__ unsigned long long wide[32];
    unsigned v = in[ID], at = v % 32;
    if (T < 32) {
        for (int k = 0; k < 8; k++) s[k][T] = k == 3 ? ~0u : 0;
        wide[T] = 0;
    }
    __syncthreads();
    atomicAdd(&s[0][at], v), atomicMin((int *)&s[1][at], v), atomicMax(&s[2][at], v), atomicAnd(&s[3][at], v | v << 1);
    atomicOr(&s[4][at], v & 0x1111), atomicXor(&s[5][at], v), atomicInc(&s[6][at], 2), atomicDec(&s[7][at], 5);
    atomicMax(&wide[at], (unsigned long long)v << 9);
    __syncthreads();
    if (T < 32)
        for (int k = 0; k < 8; k++) out[n + 256 * blockIdx.x + 32 * k + T] = s[k][T] + wide[T];
    atomicAdd(&out[at], v), atomicMin((int *)&out[32 + at], v), atomicAdd((float *)&out[64 + at], v % 8);
    atomicAdd((double *)&out[128 + 2 * at], v % 8), atomicAdd((unsigned long long *)&out[192 + 2 * at], v);
    atomicAdd((half2 *)&out[256 + at], half2(1.0f, v % 2)), atomicMax((long long *)&out[320 + 2 * at], (int)v);
}

// An addition of floats in shared memory is a loop round a compare-and-store.
KERNEL(shared_float_sums)
{
    __shared__ float sums[4][256];
    for (int k = T % 32; k < 256; k += 32) sums[T / 32][k] = 0;
    __syncwarp();
    atomicAdd(&sums[T / 32][in[ID] % 256], 1.0f);
    __syncwarp();
    out[ID] = sums[T / 32][T];
}

KERNEL(named_barriers)
{
    __shared__ unsigned index[2][64];
    for (int k = 0; k < 6; k++) {
        if (T < 64) {
            if (k >= 2) asm volatile("bar.sync %0, 128;" ::"r"(3 + k % 2));
            index[k % 2][T] = in[64 * k + T] % n;
            asm volatile("bar.arrive %0, 128;" ::"r"(1 + k % 2) : "memory");
        } else {
            asm volatile("bar.sync %0, %1;" ::"r"(1 + k % 2), "r"(blockDim.x) : "memory");
            out[k * n + ID] = in[index[k % 2][127 - T]];
            if (k < 4) asm volatile("bar.arrive %0, 128;" ::"r"(3 + k % 2) : "memory");
        }
    }
}

KERNEL(async_indices)
{
    __shared__ uint4 tile[128], partly[128];
    __shared__ unsigned word[128];
    __pipeline_memcpy_async(&tile[T], &in[4 * T], 16, T % 3 ? 0 : 16);
    asm volatile("cp.async.ca.shared.global [%0], [%1], 4, %2;" ::"r"((unsigned)__cvta_generic_to_shared(&word[T])), "l"(&in[ID]), "r"(T % 5 ? 4 : 0));
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"((unsigned)__cvta_generic_to_shared(&partly[T])), "l"(&in[4 * T]), "r"(T % 5 * 4));
    __pipeline_commit();
    __pipeline_wait_prior(0);
    __syncthreads();
    out[ID] = in[(tile[127 - T].y + partly[T ^ 1].y + word[T ^ 7]) % n];
}

KERNEL(arrive_and_wait)
{
    __shared__ unsigned tile[128];
#pragma nv_diag_suppress static_var_with_dynamic_init
    __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
    auto block = cg::this_thread_block();
    if (T == 0) init(&barrier, block.size());
    block.sync();
    for (int k = 0; k < 3; k++) {
        cuda::memcpy_async(&tile[T], &in[k * n + ID], cuda::aligned_size_t<4>(4), barrier);
        barrier.arrive_and_wait();
        out[k * n + ID] = in[tile[127 - T] % n];
        barrier.arrive_and_wait();
    }
}

KERNEL(matrix_loads)
{
    __shared__ __align__(16) unsigned tile[4][32][4];
    for (int k = 0; k < 4; k++) tile[T / 32][T % 32][k] = in[4 * T + k];
    __syncwarp();
    unsigned at = __cvta_generic_to_shared(tile[T / 32][T % 32]), r[7];
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0,%1,%2,%3}, [%4];" : "=r"(r[0]), "=r"(r[1]), "=r"(r[2]), "=r"(r[3]) : "r"(at));
    asm volatile("ldmatrix.sync.aligned.m8n8.x2.trans.shared.b16 {%0,%1}, [%2];" : "=r"(r[4]), "=r"(r[5]) : "r"(at));
    asm volatile("ldmatrix.sync.aligned.m8n8.x1.shared.b16 {%0}, [%1];" : "=r"(r[6]) : "r"(at));
    for (int k = 0; k < 7; k++) out[k * n + ID] = in[r[k] % n];
}

KERNEL(tensor_product)
{
    using namespace nvcuda::wmma;
    fragment<matrix_a, 16, 16, 16, half, row_major> a;
    fragment<matrix_b, 16, 16, 16, half, col_major> b;
    fragment<accumulator, 16, 16, 16, float> c;
    fill_fragment(c, 0);
    for (int k = 0; k < n / 256; k++) {
        load_matrix_sync(a, (const half *)in + 16 * k, 64);
        load_matrix_sync(b, (const half *)in + 1024 + 16 * k, 64);
        mma_sync(c, a, b, c);
    }
    store_matrix_sync((float *)out + 256 * (ID / 32), c, 16, mem_row_major);
}

KERNEL(tiles_of_a_block)
{
    auto block = cg::this_thread_block();
    auto eight = cg::tiled_partition<8>(block);
    unsigned v = in[ID];
    if (eight.meta_group_rank() % 3) v = cg::reduce(eight, v, cg::plus<unsigned>()) + eight.shfl_up(v, 1);
    if (T % 32 < 20) {
        if (v % 2) v += in[v % n], __syncwarp(0xfffff);
        else v *= in[T], __syncwarp(0xfffff);
        v = __shfl_sync(0xfffff, v, 19);
    }
    out[ID] = in[cg::reduce(cg::tiled_partition<64>(block), v, cg::greater<unsigned>()) % n];
}

extern "C" __global__ void __launch_bounds__(1024, 2) spills(const unsigned *in, unsigned *out, int n)
{
    unsigned v[40];
#pragma unroll
    for (int k = 0; k < 40; k++) v[k] = in[T + 32 * k];
#pragma unroll 1
    for (int round = 0; round < n / 512; round++)
#pragma unroll
        for (int k = 0; k < 40; k++) v[k] = v[k] * v[(k + 7) % 40] + k;
    out[ID] = in[(v[0] + v[13] + v[39]) % n];
}

KERNEL(narrow_accesses)
{
    __shared__ short halves[128];
    const signed char *bytes = (const signed char *)in;
    halves[T] = ((const short *)in)[ID] + bytes[ID];
    __syncthreads();
    ((char *)out)[ID] = bytes[1000 + halves[127 - T] % 1000];
    ((unsigned short *)out)[n + ID] = __ldcs((const unsigned short *)in + 200 + bytes[T]);
    asm volatile("prefetch.global.L2 [%0];" ::"l"(in + n + ID));
}

KERNEL(in_place)
{
    out[ID] = in[ID] % 128;
    __syncthreads();
    for (int k = 0; k < 3; k++) {
        unsigned next = out[blockIdx.x * 128 + out[ID]];
        __syncthreads();
        out[ID] = next;
        __syncthreads();
    }
}

KERNEL(branch_table)
{
    unsigned v = in[ID];
    asm("{ targets: .branchtargets first, second, third; brx.idx %1, targets;\n"
        "first: ld.global.u32 %0, [%2]; bra done; second: mul.lo.u32 %0, %0, %0; bra done;\n"
        "third: ld.global.u32 %0, [%2+128]; done: }" : "+r"(v) : "r"(v % 3), "l"(in + T));
    asm("{ targets: .branchtargets first, second; brx.idx.uni %1, targets;\n"
        "first: ld.global.u32 %0, [%2]; second: }" : "+r"(v) : "r"(blockIdx.x % 2), "l"(in + 2 * T));
    out[ID] = in[v % n];
}
