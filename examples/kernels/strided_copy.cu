// strided_copy.kernel in CUDA. compiled/strided_copy.kernel launches it.
__global__ void strided_copy(const float *__restrict__ a, float *__restrict__ b, unsigned n,
                             unsigned stride)
{
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) {
        b[i] = a[i * stride % n];
    }
}
