// copy.kernel in CUDA. compiled/copy.kernel launches it.
__global__ void copy(const float *__restrict__ a, float *__restrict__ b, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) {
        b[i] = a[i];
    }
}
