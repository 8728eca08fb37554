// The loops of kernels.js and general.js in CUDA: one thread a cell, and the same expressions.
// Each takes its output and the grid's three sizes, then the kernel's arguments; an array is followed by its lengths.

#define KERNEL(name, ...) \
  extern "C" __global__ void name(float* __restrict__ out, int width, int height, int depth, __VA_ARGS__)
#define THREAD                                         \
  const int x = blockIdx.x * blockDim.x + threadIdx.x; \
  const int y = blockIdx.y * blockDim.y + threadIdx.y; \
  const int z = blockIdx.z;                            \
  if (x >= width || y >= height) return;               \
  const int cell = (z * height + y) * width + x

using In = const float* __restrict__;

KERNEL(saxpy, float alpha, In a, int, int, In b, int, int) {
  THREAD;
  out[cell] = alpha * a[cell] + b[cell];
}

KERNEL(jacobi, In u, int, int, In f, int, int) {
  THREAD;
  if (x == 0 || y == 0 || x == width - 1 || y == height - 1) {
    out[cell] = u[cell];
    return;
  }
  out[cell] = 0.25f * (u[cell - 1] + u[cell + 1] + u[cell - width] + u[cell + width] + f[cell]);
}

KERNEL(convolve, In image, int, int columns, In weights, int, int) {
  THREAD;
  float sum = 0;
  for (int j = 0; j < 9; j++) {
    for (int i = 0; i < 9; i++) sum += image[(y + j) * columns + x + i] * weights[j * 9 + i];
  }
  out[cell] = sum;
}

KERNEL(mandelbrot, int limit) {
  THREAD;
  const float re = x * (3.0f / width) - 2;
  const float im = y * (3.0f / height) - 1.5f;
  float u = 0;
  float v = 0;
  int i = 0;
  for (; i < limit; i++) {
    if (u * u + v * v > 4) break;
    const float next = u * u - v * v + re;
    v = 2 * u * v + im;
    u = next;
  }
  out[cell] = i;
}

KERNEL(nbody, In bodies, int, int n) {
  THREAD;
  float pull = 0;
  for (int j = 0; j < n; j++) {
    const float dx = bodies[j] - bodies[x];
    const float dy = bodies[n + j] - bodies[n + x];
    const float dz = bodies[2 * n + j] - bodies[2 * n + x];
    const float inverse = rsqrtf(dx * dx + dy * dy + dz * dz + 0.01f);
    pull += dx * bodies[3 * n + j] * inverse * inverse * inverse;
  }
  out[cell] = pull;
}

KERNEL(matmul, In a, int, int, In b, int n, int) {
  THREAD;
  float sum = 0;
  for (int k = 0; k < n; k++) sum += a[y * n + k] * b[k * width + x];
  out[cell] = sum;
}

__device__ float element(In matrices, int index, int rows, int columns, int row, int column) {
  return matrices[(index * rows + row) * columns + column];
}

KERNEL(batched, In a, int, In b, int, int n) {
  THREAD;
  float sum = 0;
  for (int k = 0; k < n; k++) sum += element(a, z, height, n, y, k) * element(b, z, n, width, k, x);
  out[cell] = sum;
}

KERNEL(minplus, In a, int, int, In b, int n, int) {
  THREAD;
  float best = __int_as_float(0x7f800000);
  int k = 0;
  while (k < n) {
    best = fminf(best, a[y * n + k] + b[k * width + x]);
    k++;
  }
  out[cell] = best;
}

KERNEL(distances, In points, int, int n, In centres, int, int) {
  THREAD;
  float sum = 0;
  for (int i = 0; i < n; i++) {
    const float difference = points[y * n + i] - centres[x * n + i];
    sum += difference * difference;
  }
  out[cell] = sqrtf(sum);
}

__device__ int clamp_index(int index, int length) { return min(max(index, 0), length - 1); }

KERNEL(blur, In image, int, int) {
  THREAD;
  float sum = 0;
  for (int dy = -3; dy <= 3; dy++) {
    for (int dx = -3; dx <= 3; dx++) sum += image[clamp_index(y + dy, height) * width + clamp_index(x + dx, width)];
  }
  out[cell] = sum / 49;
}

KERNEL(life, In board, int, int) {
  THREAD;
  int count = 0;
  for (int dy = -1; dy <= 1; dy++) {
    for (int dx = -1; dx <= 1; dx++) {
      count += board[(y + dy + height) % height * width + (x + dx + width) % width] > 0.5f ? 1 : 0;
    }
  }
  out[cell] = count == 3 || (count == 4 && board[cell] > 0.5f) ? 1 : 0;
}

KERNEL(forces, In bodies, int n, int) {
  THREAD;
  const float* body = bodies + 4 * x;
  float fx = 0;
  float fy = 0;
  float fz = 0;
  if (!(body[3] < 0.0625f)) {
    for (int j = 0; j < n; j++) {
      const float dx = bodies[4 * j] - body[0];
      const float dy = bodies[4 * j + 1] - body[1];
      const float dz = bodies[4 * j + 2] - body[2];
      const float inverse = rsqrtf(dx * dx + dy * dy + dz * dz + 0.01f);
      const float pull = bodies[4 * j + 3] * inverse * inverse * inverse;
      fx += dx * pull;
      fy += dy * pull;
      fz += dz * pull;
    }
  }
  out[3 * cell] = fx;
  out[3 * cell + 1] = fy;
  out[3 * cell + 2] = fz;
}
