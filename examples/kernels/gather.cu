// gather.kernel in CUDA. compiled/gather.kernel launches it.
__global__ void gather(const int *__restrict__ index, const float *__restrict__ table,
                       float *__restrict__ out, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) {
        out[i] = table[index[i]];
    }
}
