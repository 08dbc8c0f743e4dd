// Kernels that exercise what instructions compute. Each thread takes three words of `in` and writes
// its results to consecutive rows of `out`.
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>

typedef unsigned long long u64;
typedef long long s64;

struct Results {
    unsigned *next;
    int n;
    template <class T> __device__ void operator()(T value)
    {
        unsigned words[(sizeof value + 3) / 4] = {};
        memcpy(words, &value, sizeof value);
        for (unsigned word : words) *next = word, next += n;
    }
    // Which NaN comes out is of no account.
    __device__ void operator()(double value) { (*this)(isnan(value) ? -1 : __double_as_longlong(value)); }
};

#define KERNEL(name)                                                                              \
    __device__ __forceinline__ void name##_body(unsigned, unsigned, unsigned, Results);           \
    extern "C" __global__ void name(const unsigned *in, unsigned *out, int n)                     \
    {                                                                                             \
        int i = blockIdx.x * blockDim.x + threadIdx.x;                                            \
        name##_body(in[i], in[n + i], in[2 * n + i], Results{out + i, n});                        \
    }                                                                                             \
    __device__ __forceinline__ void name##_body(unsigned a, unsigned b, unsigned c, Results put)

#define PTX(text, ...) ({ unsigned r; asm(text : "=r"(r) : __VA_ARGS__); r; })
#define PTX2(name) PTX(name " %0, %1, %2;", "r"(a), "r"(b))
#define PTX3(name) PTX(name " %0, %1, %2, %3;", "r"(a), "r"(b), "r"(c))

__device__ __forceinline__ void integer_results(unsigned a, unsigned b, unsigned c, Results &put)
{
    int x = a, y = b, z = c;
    put(a + b - c), put(a * b + c), put(c - a * b), put(__umulhi(a, b)), put(__mulhi(x, y) + z);
    put(a / (b | 1)), put(x / (y >> 9 | 1)), put(x % (y >> 20 | 1)), put(a / 7), put(x / 12), put(x % 1000);
    put(a << (b & 31)), put(a >> (b & 31)), put(x >> (b & 31)), put(a * 16 + b), put((x >> 3) + y);
    put(min(a, b)), put(max(x, y)), put(min(min(x, y), z)), put(max(x + y, z)), put(abs(x));
    put(a & b | ~c), put(a < b ? c : 5), put(x >= y && b != c), put((x > 0) + (y <= z) + c);
    put((a < b) != (y < z) || a == c), put(__popc(a)), put(__clz(a >> (b & 31))), put(__ffs(a)), put(__brev(a));
    put((int)(short)a), put((int)(signed char)(b >> 8)), put(x << 20 >> 20), put((a & 12) ? b : c);
    put(__byte_perm(a, b, c)), put(__funnelshift_l(a, b, c)), put(__funnelshift_rc(a, b, c & 63));
    put(__mul24(x, y)), put((1u << (b & 31)) - 1);
    u64 p = (u64)a << 32 | b, q = (u64)b << 32 | c;
    put(p + q), put(p - q), put(p + q + ((u64)c << 7)), put(p * q), put((s64)x * y + (s64)q), put((u64)a * b - q);
    put(p << (c & 63)), put(p >> (c & 63)), put((s64)p >> (c & 63)), put(p + 8 * (s64)z), put(q + (p << 4));
    put(p < q), put((s64)p >= (s64)q), put(p == q), put(max((s64)p, (s64)q)), put(__umul64hi(p, q));
    put(q - 4 * p), put((s64)p / 1000);
}

KERNEL(integers) { integer_results(a, b, c, put); }

// The same on the uniform datapath, and on values that rise evenly across a warp.
KERNEL(uniform_integers) { integer_results(blockIdx.x * 0x9e3779b9u, put.n * 77777u - (blockIdx.x << 29), blockIdx.x * 11 - 20, put); }
KERNEL(steady_integers)
{
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x, from = __shfl_sync(~0u, a, 0), step = __shfl_sync(~0u, b, 0);
    integer_results(from + i * (step >> i / 32 % 32), blockIdx.x % 2 ? step : 40 - i % 128, blockIdx.x & 2 ? from : 0x7fffffb0 + i % 128, put);
}

KERNEL(rare_integers)
{
    u64 p = (u64)a << 32 | b, q = ((u64)b << 32 | c) >> (a & 63) | 1;
    put(p / q), put((s64)p % (s64)q), put(__mul64hi(p, q)), put(__sad(a, b, c)), put(__usad(a, b, c)), put(__hadd((int)a, (int)b));
    put(__dp4a((int)a, (int)b, (int)c)), put(__dp4a(a, b, c)), put(__dp2a_lo((int)a, (int)b, (int)c)), put(__dp2a_hi(a, b, c));
    put(PTX3("dp4a.u32.s32")), put(PTX3("bfe.u32")), put(PTX("bfe.s32 %0, %1, %2, %3;", "r"(a), "r"(b & 31), "r"(c & 15)));
    put(PTX("bfi.b32 %0, %1, %2, %3, 7;", "r"(a), "r"(b), "r"(c & 31))), put(PTX("bfind.s32 %0, %1;", "r"(a)));
    put(PTX("bfind.shiftamt.u32 %0, %1;", "r"(a))), put(PTX2("bmsk.wrap.b32")), put(PTX2("szext.wrap.s32")), put(PTX2("szext.clamp.u32"));
    put(PTX3("prmt.b32")), put(PTX3("prmt.b32.f4e")), put(PTX3("prmt.b32.b4e")), put(PTX3("prmt.b32.rc8")), put(PTX3("prmt.b32.ecl"));
    put(PTX3("prmt.b32.ecr")), put(PTX3("prmt.b32.rc16")), put(PTX2("shl.b32")), put(PTX2("shr.s32")), put(PTX2("add.sat.s32"));
    put(PTX3("cvt.pack.sat.s8.s32.b32")), put(PTX2("cvt.pack.sat.u16.s32")), put(PTX("cvt.sat.u8.s32 %0, %1;", "r"(a)));
    put(PTX("cvt.sat.s16.s32 %0, %1;", "r"(a))), put(__vsubss4(a, b)), put(__vcmpeq4(a, b)), put(__vabsdiffu4(a, b));
    put(__vsadu4(a, b)), put(__vabsdiffs4(a, b)), put(__vadd2(a, b)), put(__vmaxs2(a, b)), put(__vminu2(a, b)), put(__fns(a, b & 31, 2));
    put(__vimax3_s32(a, b, c)), put(__viaddmin_s32_relu(a, b, c)), put(__vimax_s32_relu(a, b)), put(__viaddmax_s16x2(a, b, c));
    bool first;
    put(__vibmax_s32(a, b, &first)), put(first);
    for (int bit = 0; bit < 7; bit++)
        if (a >> bit & 1) b = b * 3 + c;
    put(b);
}

KERNEL(floats)
{
    float x = __uint_as_float(a), y = __uint_as_float(b), z = __uint_as_float(c);
    put(x + y), put(fabsf(x) - y), put(x * y), put(x * y * 4), put(fmaf(x, -y, z)), put(x * 0.3f + 1e-20f), put(__saturatef(x + y));
    put(__fadd_rd(x, y)), put(__fmul_ru(x, y)), put(__fmaf_rz(x, y, z)), put(__fmaf_rd(x, y, z)), put(x / y), put(sqrtf(x)), put(1 / x);
    put(fminf(x, y)), put(fmaxf(x, -z)), put(x < y), put(!(x >= z)), put(x != y && y > 0), put(isnan(x)), put(isinf(y)), put(x > y ? z : 1.5f);
    put((float)(x <= y)), put(floorf(x)), put(ceilf(x)), put(truncf(x)), put(rintf(x)), put(roundf(x)), put(copysignf(x, y));
    put((int)x), put((unsigned)x), put((s64)x), put((u64)x), put(__float2int_rd(x)), put(__float2int_ru(x)), put(__float2int_rn(x));
    put((float)(int)a), put((float)a), put(__int2float_rz(a)), put(__uint2float_ru(a)), put((float)(short)(a >> 16)), put((float)(unsigned char)(a >> 8));
    put((float)((s64)a << 32 | b)), put(__ull2float_ru((u64)a << 32 | b)), put(fmodf(x, 3.5f));
    put(PTX("{ .reg .f32 t; mul.ftz.f32 t, %1, %2; mov.b32 %0, t; }", "f"(x), "f"(y)));
    put(PTX("{ .reg .f32 t; max.NaN.f32 t, %1, %2; mov.b32 %0, t; }", "f"(x), "f"(y)));
    put(PTX("cvt.rna.tf32.f32 %0, %1;", "f"(isnan(x) ? 0 : x))), put(PTX("cvt.rzi.u8.f32 %0, %1;", "f"(x)) & 255);
}

// Silicon approximates these, so the results are rounded to a few bits.
KERNEL(functions)
{
    float x = (a >> 12) / 65536.0f + 0.01f, y = (b >> 12) / 262144.0f - 2;
    for (float value : {__expf(y), expf(y), __log2f(x), logf(x), rsqrtf(x), __sinf(y), __cosf(y), sinf(x * 1e5f), tanhf(y), __fdividef(y, x),
                        powf(x, y), erff(y), (float)exp((double)y), (float)rsqrt((double)x), __half2float(hexp2(half(y))),
                        __uint_as_float(PTX("tanh.approx.f32 %0, %1;", "f"(y / 16)))})
        put(__float2int_rn(value * 2));
}

KERNEL(doubles)
{
    double x = __hiloint2double(a, c), y = __hiloint2double(b, a), z = __uint_as_float(c);
    put(x + y), put(x * -y), put(fma(x, y, z)), put(fabs(x) + 0.1), put(x * 1.5), put(x / y), put(sqrt(x)), put(__dadd_rz(x, y)), put(__dmul_ru(x, z));
    put(fmin(x, y)), put(fmax(x, z)), put(x < y), put(!(x > z)), put(floor(x)), put(rint(z)), put((int)x), put((s64)z), put((u64)x);
    put(__double2uint_ru(z)), put((double)(int)a), put((double)((u64)a << 32 | b)), put(isnan(x) ? 0 : (float)x), put(isnan(x) ? 0 : __double2float_rd(x));
}

template <class One, class Two> __device__ __forceinline__ void pair_results(unsigned a, unsigned b, unsigned c, Results put)
{
    Two x = *(Two *)&a, y = *(Two *)&b, z = *(Two *)&c;
    float f = __uint_as_float(a), g = __uint_as_float(b);
    put(x + y), put(x * -y), put(__hfma2(x, y, z)), put(__habs2(x) - z), put(x.x * y.y), put(x.y + One(1.5f)), put(__hfma2_relu(x, y, z));
    put(__hmul2_sat(x, y)), put(__hmax2(x, y)), put(__hmin2_nan(x, z)), put(__hlt2(x, y)), put(__hge2_mask(x, z)), put(x.x > y.y), put(__hbleu2(x, y));
    put(x * Two(0.25f, -3.0f)), put((float)x.x), put((float)x.y), put(Two(f, g)), put(One(f)), put((int)x.y), put(One((int)a >> 14)), put(hfloor(x.x));
}

KERNEL(halves)
{
    pair_results<half, half2>(a, b, c, put);
    put.next += 22 * put.n;
    float f = __uint_as_float(a), g = __uint_as_float(b);
    put(__floats2half2_rn(f, g)), put(__float2half_rz(f)), put(__float2half_ru(g));
    put(__nv_fp8x2_e4m3(make_float2(f, g))), put(__nv_fp8_e5m2(f));
    put(half2(__nv_cvt_fp8x2_to_halfraw2(a, __NV_E4M3))), put(half2(__nv_cvt_fp8x2_to_halfraw2(b, __NV_E5M2)));
}

KERNEL(bfloats) { pair_results<nv_bfloat16, nv_bfloat162>(a, b, c, put); }

KERNEL(across_lanes)
{
    put(__shfl_sync(~0u, a, b)), put(__shfl_sync(~0u, a, 3, 8)), put(__shfl_up_sync(~0u, a, 3, 16)), put(__shfl_down_sync(~0u, a, b & 7));
    put(__shfl_xor_sync(~0u, a, 20, 16)), put(__shfl_xor_sync(~0u, (u64)a * b, 5)), put(__ballot_sync(~0u, a & 4));
    put(__any_sync(~0u, a % 40 == 0)), put(__all_sync(~0u, b % 40)), put(__uni_sync(~0u, c % 64 == 0)), put(__match_any_sync(~0u, a % 5));
    int same;
    put(__match_any_sync(~0u, (u64)(a & 1) << 32 | b & 1)), put(__match_all_sync(~0u, a % 64 == 0, &same)), put(same);
    put(__reduce_add_sync(~0u, a)), put(__reduce_min_sync(~0u, (int)a)), put(__reduce_max_sync(~0u, b)), put(__reduce_xor_sync(~0u, c));
    put(__reduce_and_sync(~0u, a | 0xff00ff)), put(__reduce_or_sync(~0u, a & b & c & 0xf0f0));
    put(PTX("{ .reg .pred p; shfl.sync.up.b32 %0|p, %1, 2, 0, -1; @p add.u32 %0, %0, %1; }", "r"(a)));
    put(PTX("mov.u32 %0, %%lanemask_lt;", "n"(0))), put(PTX("mov.u32 %0, %%lanemask_ge;", "n"(0))), put(PTX("mov.u32 %0, %%laneid;", "n"(0)));
    put(PTX("movmatrix.sync.aligned.m8n8.trans.b16 %0, %1;", "r"(a)));
    put(__syncthreads_count(a & 1)), put(__syncthreads_or(a % 200 == 0)), put(__syncthreads_and(b % 200));
}
