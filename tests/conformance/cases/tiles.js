// Kernels whose blocks have layers, whose shared tiles hold several reads, or whose grids pack two axes into one.
// Run them with `--tune always`, on both machines. Their numbers are small and whole, so every sum is exact.
const { integers, typed } = require('../lib/data');

const floats = (shape, seed) => typed('f32', integers(shape, seed, -4, 5));

function layer(image, weights) {
  const { x, y, z } = this.thread;
  let sum = z;
  for (let c = 0; c < image.length; c++) {
    for (let j = 0; j < weights[0][0].length; j++) {
      for (let i = 0; i < weights[0][0][0].length; i++) sum += image[c][y + j][x + i] * weights[z][c][j][i];
    }
  }
  return sum;
}

function batch(images, weights) {
  const { x, y, z } = this.thread;
  const image = images[Math.floor(z / weights.length)];
  let sum = 0;
  for (let c = 0; c < image.length; c++) sum += (image[c][y][x] - image[c][y + 1][x]) * weights[z % weights.length][c];
  return sum;
}

module.exports = [
  {
    name: 'a-layer-whose-tiles-overlap-on-every-axis', size: [7, 9, 11],
    args: { image: floats([9, 10, 8], 1), weights: floats([11, 9, 2, 2], 2) }, kernel: layer,
  },
  {
    name: 'a-layer-whose-filter-is-too-large-to-unroll', size: [4, 8, 8],
    args: { image: floats([8, 14, 7], 3), weights: floats([8, 8, 7, 4], 4) }, kernel: layer,
  },
  {
    name: 'a-padded-layer', size: [6, 10, 8], args: { image: floats([8, 10, 6], 5), weights: floats([8, 8, 3], 6) },
    kernel: function (image, weights) {
      const { x, y, z } = this.thread;
      let sum = 0;
      for (let c = 0; c < image.length; c++) {
        for (let i = -1; i <= 1; i++) {
          if (x + i >= 0 && x + i < this.output.x) sum += image[c][y][x + i] * weights[z][c][1 - i];
        }
      }
      return sum;
    },
  },
  {
    name: 'a-batch-whose-tiles-each-have-one-image', size: [4, 8, 24],
    args: { images: floats([3, 8, 9, 4], 7), weights: floats([8, 8], 8) }, kernel: batch,
  },
  {
    name: 'a-batch-whose-tiles-cross-images', size: [4, 8, 18],
    args: { images: floats([3, 8, 9, 4], 7), weights: floats([6, 8], 8) }, kernel: batch,
  },
  {
    name: 'a-product-on-a-line', size: [36 * 20], args: { a: floats([20 * 25], 9), b: floats([25 * 36], 10), n: 36 },
    kernel: function (a, b, n) {
      const row = Math.floor(this.thread.x / n);
      const column = this.thread.x - row * 36;
      let sum = this.thread.x % 7;
      for (let k = 0; k < 25; k++) sum += a[row * 25 + k] * b[k * 36 + column];
      return sum;
    },
  },
  {
    name: 'a-stencil-on-a-line-of-three-axes', size: [32 * 8 * 3], args: { u: floats([32 * 8 * 3], 11) },
    kernel: function (u) {
      const i = this.thread.x;
      const x = i & 31;
      const y = (i >> 5) % 8;
      if (x === 0 || i < 32) return i % 256;
      return u[i - 1] + 2 * u[i - 32] + y + 100 * (i >> 8);
    },
  },
  {
    name: 'a-product-of-integers', size: [16, 16], flags: ['--bounds', 'zero'],
    args: { a: typed('i32', integers([16, 19], 12, -9, 9)), b: typed('u8', integers([19, 16], 13, 0, 255)) },
    kernel: function (a, b) {
      let sum = 0;
      for (let k = 0; k < b.length; k++) sum = (sum + Math.imul(a[this.thread.y][k], b[k][this.thread.x])) | 0;
      return sum;
    },
  },
  {
    name: 'a-stencil-whose-tiles-take-in-the-edge-columns', size: [4096, 6], args: { u: floats([6, 4096], 15) },
    kernel: function (u) {
      const { x, y } = this.thread;
      return x < 2 || x === 4095 || y === 0 ? x : u[y][x - 2] + 2 * u[y][x + 1] + 3 * u[y - 1][x];
    },
  },
  {
    name: 'a-product-of-doubles', size: [16, 16], flags: ['--precision', 'double'], backends: ['compute'], result: 'f64',
    args: { a: typed('f64', integers([16, 19], 16, -1e9, 1e9)), b: typed('f64', integers([19, 16], 17, -9, 9)) },
    kernel: function (a, b) {
      let sum = 0;
      for (let k = 0; k < b.length; k++) sum += a[this.thread.y][k] * b[k][this.thread.x];
      return sum;
    },
  },
  {
    name: 'reads-at-uneven-steps', size: [130], args: { a: floats([140, 5], 14) },
    kernel: function (a) {
      let sum = 0;
      for (let j = a.length - 1; j >= 0; j--) sum += (a[j][0] + this.thread.x) * a[j][1] - a[j][4] * a[j][0];
      return sum;
    },
  },
].map((c) => ({ tolerance: 0, ...c }));
