// Kernels that are large enough for each of the optimiser's schedules. Run them with `--tune always`, on both machines.
// Their numbers are small and whole, so every order of adding gives the same sum.
const { grid, integers, typed } = require('../lib/data');

const withAtomics = ['compute', 'webgpu'];
const floats = (shape, seed) => typed('f32', integers(shape, seed, -4, 5));
const levels = integers([20011], 1, 0, 300);

function product(a, b) {
  let sum = 0;
  for (let k = 0; k < b.length; k++) sum += a[this.thread.y][k] * b[k][this.thread.x];
  return sum;
}

const productOf = (name, width, height, depth) => (
  { name, size: [width, height], args: { a: floats([height, depth], 2), b: floats([depth, width], 3) }, kernel: product });

module.exports = [
  productOf('a-product-whose-tiles-overlap-and-whose-last-turns-fill-no-chunk', 70, 67, 37),
  productOf('a-product-whose-workgroup-is-no-whole-vector', 40, 32, 35),
  productOf('a-product-that-is-fetched-ahead', 64, 64, 15),
  {
    name: 'a-product-of-transposed-operands', size: [64, 32], args: { a: floats([48, 32], 4), b: floats([64, 48], 5) },
    kernel: function (a, b) {
      let sum = 0;
      for (let k = 0; k < a.length; k++) sum += a[k][this.thread.y] * b[this.thread.x][k];
      return sum;
    },
  },
  {
    name: 'all-pairs-but-its-own', size: [300], args: { a: floats([1100], 6) },
    kernel: function (a) {
      let sum = 0;
      for (let j = 0; j < a.length; j++) if (j !== this.thread.x) sum += Math.abs(a[j] - a[this.thread.x]) * (j & 3);
      return sum;
    },
  },
  {
    name: 'a-shared-loop-that-only-some-threads-reach', size: [700], args: { a: floats([1030], 7) },
    kernel: function (a) {
      if (this.thread.x > 100 && this.thread.x % 3 > 0) return -1;
      let sum = 0;
      for (let j = 0; j < a.length; j++) sum += a[j] * ((this.thread.x + j) & 7);
      return sum;
    },
  },
  {
    name: 'a-stencil-with-a-clamped-halo', size: [67, 41], args: { u: floats([41, 67], 8) },
    kernel: function (u) {
      const { x, y } = this.thread;
      return u[y][Math.max(x - 1, 0)] + 2 * u[y][Math.min(x + 1, 66)] + 3 * u[Math.max(y - 1, 0)][x] + 4 * u[Math.min(y + 1, 40)][x];
    },
  },
  {
    name: 'a-few-long-sums', size: [7], args: { a: floats([7, 2051], 9), v: floats([2051], 10) },
    kernel: function (a, v) {
      let sum = 0;
      for (let k = 0; k < v.length; k++) sum += a[this.thread.x][k] * v[k];
      return sum;
    },
  },
  {
    name: 'a-maximum-that-a-row-shares', size: [261, 9], args: { a: typed('f32', integers([9, 261], 11, -9000, 9000)) },
    kernel: function (a) {
      const row = a[this.thread.y];
      let most = -Infinity;
      for (let k = 0; k < row.length; k++) most = Math.max(most, row[k]);
      return most - row[this.thread.x];
    },
  },
  {
    name: 'a-transpose', size: [70, 67], args: { a: typed('f32', grid([70, 67], (y, x) => 100 * y + x)) },
    kernel: function (a) { return a[this.thread.x][this.thread.y]; },
  },
  {
    name: 'sparse-rows', size: [300],
    args: {
      starts: typed('i32', grid([301], (row) => 20 * row + row % 7)), columns: typed('i32', integers([6010], 12, 0, 60)),
      values: floats([6010], 13), v: floats([60], 14),
    },
    kernel: function (starts, columns, values, v) {
      let sum = 0;
      for (let k = starts[this.thread.x]; k < starts[this.thread.x + 1]; k++) sum += values[k] * v[columns[k]];
      return sum;
    },
  },
  {
    name: 'counts-from-several-workgroups', size: [levels.length], backends: withAtomics,
    args: { levels: typed('u16', levels), bins: typed('i32', grid([300], (bin) => bin)) },
    kernel: function (levels, bins) { Atomics.add(bins, levels[this.thread.x], 1); },
    expected: { bins: grid([300], (bin) => bin + levels.filter((level) => level === bin).length) },
  },
  // The loop leaves an invocation one cell, so these grids have more partial results than one workgroup can fold.
  {
    name: 'a-maximum-that-is-found-in-three-dispatches', size: [1500, 1500], flags: ['--reduce', 'argmax'], expected: [1234, 1456],
    kernel: function () {
      let distance = 0;
      for (let axis = 0; axis < 2; axis++) distance += Math.abs(axis === 0 ? this.thread.x - 1234 : this.thread.y - 1456);
      return -distance;
    },
  },
  {
    name: 'a-count-whose-partial-sums-outgrow-floats', size: [1500, 1500], flags: ['--reduce', 'sum'], exact: true,
    expected: 1500 * 750 * (101 + 103),
    kernel: function () {
      let value = 0;
      for (let i = 0; i < 2; i++) value = 100 + i + 2 * (this.thread.x & 1);
      return value;
    },
  },
].map((c) => ({ tolerance: 0, ...c }));
