// transpose_naive.kernel in CUDA. compiled/transpose_naive.kernel launches it.
__global__ void transpose_naive(const float *__restrict__ in, float *__restrict__ out, int pitch)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    out[x * pitch + y] = in[y * pitch + x];
}
