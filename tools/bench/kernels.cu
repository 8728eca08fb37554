// The benchmark's loops in CUDA: one thread a cell, and the same expressions. Each has its case's name in cases.py.
// Each takes its output and the grid's three sizes, then the kernel's arguments; an array is followed by its lengths.
#include <cuda_fp16.h>

#define KERNEL_OF(Cell, name, ...) \
  extern "C" __global__ void name(Cell* __restrict__ out, int width, int height, int depth, __VA_ARGS__)
#define KERNEL(name, ...) KERNEL_OF(float, name, __VA_ARGS__)
#define THREAD                                         \
  const int x = blockIdx.x * blockDim.x + threadIdx.x; \
  const int y = blockIdx.y * blockDim.y + threadIdx.y; \
  const int z = blockIdx.z;                            \
  if (x >= width || y >= height) return;               \
  const int cell = (z * height + y) * width + x

template <class Element>
using InOf = const Element* __restrict__;
using In = InOf<float>;

#define INFINITE __int_as_float(0x7f800000)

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

template <class Cell, class Element>
__device__ void multiply(Cell* __restrict__ out, int width, int height, InOf<Element> a, InOf<Element> b, int n) {
  THREAD;
  Cell sum = 0;
  for (int k = 0; k < n; k++) sum += Cell(a[y * n + k]) * Cell(b[k * width + x]);
  out[cell] = sum;
}

KERNEL(matmul, In a, int, int, In b, int n, int) { multiply(out, width, height, a, b, n); }

KERNEL(matmulOdd, In a, int, int, In b, int n, int) { multiply(out, width, height, a, b, n); }

KERNEL(matmulF16, InOf<half> a, int, int, InOf<half> b, int n, int) { multiply(out, width, height, a, b, n); }

KERNEL_OF(double, matmulF64, InOf<double> a, int, int, InOf<double> b, int n, int) {
  multiply(out, width, height, a, b, n);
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
  float best = INFINITE;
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

KERNEL(matvec, In matrix, int, int, In vector, int n) {
  THREAD;
  float sum = 0;
  for (int k = 0; k < n; k++) sum += matrix[x * n + k] * vector[k];
  out[cell] = sum;
}

KERNEL(columnMeans, In table, int rows, int) {
  THREAD;
  float sum = 0;
  for (int row = 0; row < rows; row++) sum += table[row * width + x];
  out[cell] = sum / rows;
}

KERNEL(softmax, In scores, int, int n) {
  THREAD;
  const float* row = scores + y * n;
  float largest = -INFINITE;
  for (int i = 0; i < n; i++) largest = fmaxf(largest, row[i]);
  float sum = 0;
  for (int i = 0; i < n; i++) sum += expf(row[i] - largest);
  out[cell] = expf(row[x] - largest) / sum;
}

KERNEL(layerNorm, In values, int, int n, In gain, int, In bias, int) {
  THREAD;
  float mean = 0;
  for (int i = 0; i < n; i++) mean += values[y * n + i];
  mean /= n;
  float variance = 0;
  for (int i = 0; i < n; i++) {
    const float difference = values[y * n + i] - mean;
    variance += difference * difference;
  }
  out[cell] = (values[cell] - mean) / sqrtf(variance / n + 1e-5f) * gain[x] + bias[x];
}

KERNEL(median, In image, int, int) {
  THREAD;
  float near[25];
  for (int dy = 0; dy < 5; dy++) {
    for (int dx = 0; dx < 5; dx++)
      near[dy * 5 + dx] = image[clamp_index(y + dy - 2, height) * width + clamp_index(x + dx - 2, width)];
  }
  for (int i = 0; i <= 12; i++) {
    for (int j = i + 1; j < 25; j++) {
      const float low = fminf(near[i], near[j]);
      near[j] = fmaxf(near[i], near[j]);
      near[i] = low;
    }
  }
  out[cell] = near[12];
}

KERNEL(sparseRows, InOf<int> starts, int, InOf<int> columns, int, In values, int, In vector, int) {
  THREAD;
  float sum = 0;
  for (int i = starts[x]; i < starts[x + 1]; i++) sum += values[i] * vector[columns[i]];
  out[cell] = sum;
}

KERNEL(nearestCentre, In points, int, int, In centres, int count, int) {
  THREAD;
  constexpr int n = 32;  // As a variable, it would keep the point out of registers.
  const float* point = points + x * n;
  int nearest = 0;
  float least = INFINITE;
  for (int c = 0; c < count; c++) {
    float distance = 0;
    for (int i = 0; i < n; i++) {
      const float difference = point[i] - centres[c * n + i];
      distance += difference * difference;
    }
    if (distance < least) {
      least = distance;
      nearest = c;
    }
  }
  out[cell] = nearest;
}

// Nobody who writes a ray marcher in CUDA guards against overflow, as Math.hypot and norm3df do.
__device__ float length_of(float x, float y, float z) { return sqrtf(x * x + y * y + z * z); }

__device__ float scene(float x, float y, float z) {
  const float ball = length_of(x - floorf(x + 0.5f), y - 0.3f, z - floorf(z + 0.5f)) - 0.3f;
  return fminf(ball, y);
}

KERNEL(rayMarch, int steps) {
  THREAD;
  const float u = (x - width / 2.0f) / height;
  const float v = (y - height / 2.0f) / height - 0.4f;
  const float length = length_of(u, v, 1);
  const float dx = u / length;
  const float dy = v / length;
  const float dz = 1 / length;
  float travelled = 0;
  for (int step = 0; step < steps; step++) {
    const float distance = scene(0.4f + dx * travelled, 1.5f + dy * travelled, dz * travelled);
    if (distance < 0.001f || travelled > 40) break;
    travelled += distance;
  }
  out[cell] = expf(-0.1f * travelled);
}

// The pipeline's four kernels as one.
KERNEL(chain, In a, int, In b, int, float offset) {
  THREAD;
  const float rectified = fmaxf(0.75f * a[x] + 0.25f * b[x] - offset, 0);
  out[cell] = rectified * rectified;
}

KERNEL(transpose, In matrix, int, int columns) {
  THREAD;
  out[cell] = matrix[x * columns + y];
}

KERNEL(convLayer, In input, int channels, int rows, int columns, In weights, int, int, int, int, In bias, int) {
  THREAD;
  float sum = bias[z];
  for (int channel = 0; channel < channels; channel++) {
    for (int j = 0; j < 3; j++) {
      for (int i = 0; i < 3; i++)
        sum += input[(channel * rows + y + j) * columns + x + i] * weights[((z * channels + channel) * 3 + j) * 3 + i];
    }
  }
  out[cell] = sum;
}

KERNEL(sines, In waves, int n, int) {
  THREAD;
  const float u = x * 0.02f;
  const float v = y * 0.02f;
  float sum = 0;
  for (int i = 0; i < n; i++) {
    const float* wave = waves + 4 * i;
    sum += sinf(wave[0] * u + wave[1] * v) * cosf(wave[2] * u - wave[3] * v);
  }
  out[cell] = sum;
}
