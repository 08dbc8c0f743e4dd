// transpose_tiled.kernel in CUDA. compiled/transpose_tiled.kernel launches it.
__global__ void transpose_tiled(const float *__restrict__ in, float *__restrict__ out, int n)
{
    __shared__ float tile[32][33];
    int tx = threadIdx.x, ty = threadIdx.y;
    tile[ty][tx] = in[(32 * blockIdx.y + ty) * n + 32 * blockIdx.x + tx];
    __syncthreads();
    out[(32 * blockIdx.x + ty) * n + 32 * blockIdx.y + tx] = tile[tx][ty];
}
