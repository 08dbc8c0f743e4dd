// matmul.kernel in CUDA. compiled/matmul.kernel launches it.
constexpr int tile = 16;

__global__ void matmul(const float *a, const float *b, float *c, int n)
{
    __shared__ float a_tile[tile][tile], b_tile[tile][tile];
    int tx = threadIdx.x, ty = threadIdx.y;
    int row = blockIdx.y * tile + ty, column = blockIdx.x * tile + tx;
    float sum = 0;
    for (int start = 0; start < n; start += tile) {
        a_tile[ty][tx] = a[row * n + start + tx];
        b_tile[ty][tx] = b[(start + ty) * n + column];
        __syncthreads();
        for (int k = 0; k < tile; k++) {
            sum += a_tile[ty][k] * b_tile[k][tx];
        }
        __syncthreads();
    }
    c[row * n + column] = sum;
}
