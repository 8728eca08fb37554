// Few cells with long loops, and work that a row's cells share. With `--tune always`, teams of lanes run these.
const { grid, integers, random, typed } = require('../lib/data');

const small = (shape, seed) => typed('f32', integers(shape, seed, -4, 5));

function product(matrix, vector) {
  let sum = 0;
  for (let k = 0; k < vector.length; k++) sum += matrix[this.thread.x][k] * vector[k];
  return sum;
}

function softmax(scores) {
  const row = scores[this.thread.y];
  let largest = -Infinity;
  for (let i = 0; i < row.length; i++) largest = Math.max(largest, row[i]);
  let sum = 0;
  for (let i = 0; i < row.length; i++) sum += Math.exp(row[i] - largest);
  return Math.exp(row[this.thread.x] - largest) / sum;
}

module.exports = [
  { name: 'a-matrix-times-a-vector', size: [37], args: { matrix: small([37, 512], 1), vector: small([512], 2) }, kernel: product },
  { name: 'rows-of-an-odd-length', size: [5], args: { matrix: small([5, 333], 3), vector: small([333], 4) }, kernel: product },
  { name: 'softmax', size: [128, 9], args: { scores: random([9, 128], 5, -3, 3) }, kernel: softmax },
  { name: 'softmax-of-short-rows', size: [10, 70], args: { scores: random([70, 10], 6, -3, 3) }, kernel: softmax },
  {
    // Any other order loses other ones against the large terms.
    name: 'a-sum-keeps-its-order', size: [3],
    args: { a: typed('f32', grid([400, 3], (k, x) => (k % (7 + x) === 0 ? 2 ** 24 * (k % 2 ? -1 : 1) : 1))) },
    kernel: function (a) {
      let sum = 0;
      for (let k = 0; k < a.length; k++) sum = Math.fround(sum + a[k][this.thread.x]);
      return sum;
    },
  },
  {
    name: 'searches-keep-the-first-or-the-last-of-equals', size: [6],
    args: { a: typed('f32', integers([6, 301], 7, 0, 5).map((row, y) => row.map((v, k) => (k % 50 === y ? NaN : v)))) },
    kernel: function (a) {
      const row = a[this.thread.x];
      let most = -1, first = -1, least = 9, last = -1, count = 0;
      for (let k = 0; k < row.length; k++) {
        if (row[k] > most) { most = row[k]; first = k; }
        if (least >= row[k]) { least = row[k]; last = k; }
        if (row[k] === 2) count++;
      }
      return [first, last, count];
    },
  },
  {
    name: 'a-term-is-read-only-where-its-condition-holds', size: [4],
    args: { a: small([4, 200], 8), index: typed('i32', integers([200], 9, -50, 300)) },
    kernel: function (a, index) {
      let sum = 0;
      for (let k = 0; k < index.length; k++) {
        const i = index[k];
        if (i >= 0 && i < 200) sum = sum * -1 + a[this.thread.x][i];
      }
      return sum;
    },
  },
  {
    name: 'an-inner-loop-is-divided-on-each-turn-of-the-outer', size: [3], args: { image: small([3, 40, 70], 10) },
    kernel: function (image) {
      let sum = 0;
      for (let y = 0; y < 40; y++) for (let x = 0; x < 70; x++) sum += image[this.thread.x][y][x];
      return sum;
    },
  },
  {
    name: 'work-that-a-column-shares', size: [12, 90], args: { a: small([90, 12], 11) },
    kernel: function (a) {
      let sum = 0;
      for (let k = 0; k < a.length; k++) sum += a[k][this.thread.x];
      sum = a[this.thread.y][this.thread.x] - sum;
      return sum;
    },
  },
  {
    name: 'work-that-all-cells-share', size: [700], args: { a: small([700], 12) },
    kernel: function (a) {
      let largest = 0;
      for (let k = 0; k < a.length; k++) largest = Math.max(largest, Math.abs(a[k]));
      return a[this.thread.x] / largest;
    },
  },
  {
    name: 'shared-work-behind-an-early-return', size: [48, 48], args: { a: small([48, 48], 13) },
    kernel: function (a) {
      const { x, y } = this.thread;
      if (x > y) return 0;
      let sum = 0;
      for (let k = 0; k <= y; k++) sum += a[y][k];
      return a[y][x] * sum;
    },
  },
  {
    name: 'a-loop-behind-a-guard', size: [9], args: { a: small([7, 130], 15), n: 7 },
    kernel: function (a, n) {
      let sum = -1;
      if (this.thread.x < n && a[this.thread.x][0] !== 0) {
        for (let k = 0; k < 130; k++) sum += a[this.thread.x][k];
        sum *= 2;
      }
      return sum;
    },
  },
  {
    name: 'rows-of-a-flat-grid', size: [240], args: { a: small([240], 16) },
    kernel: function (a) {
      const start = Math.floor(this.thread.x / 48) * 48;
      let sum = 0;
      for (let k = 0; k < 48; k++) sum += a[start + k];
      return a[this.thread.x] - sum;
    },
  },
  {
    name: 'nan-times-a-zero-in-a-last-odd-turn', size: [2], args: { a: typed('f32', grid([2, 33], (x, k) => (k === 32 && x === 0 ? NaN : 1))) },
    kernel: function (a) {
      let sum = 0;
      for (let k = 0; k < 33; k++) sum += (k - 32) * a[this.thread.x][k];
      return sum;
    },
  },
  {
    name: 'a-loop-that-is-partly-shared', size: [64, 5], args: { a: small([5, 64], 14) },
    kernel: function (a) {
      const { x, y } = this.thread;
      let total = a[y][0];
      let before = total * x;
      for (let k = 0; k < 64; k++) {
        total += a[y][k];
        if (k < x) before += total;
      }
      for (let k = 0; k < 64; k++) total -= a[y][k] * 2;
      return [before, total];
    },
  },
  {
    name: 'a-maximum-of-both-zeros-in-any-order', size: [5], backends: ['fragment', 'compute'],
    args: { a: typed('f32', grid([5, 64], (x, k) => (k === 3 + 11 * x ? 0 : k === 60 - 13 * x ? 1 : -1))) },
    kernel: function (a) {
      let best = -Infinity;
      for (let k = 0; k < 64; k++) {
        const v = a[this.thread.x][k];
        best = Math.max(best, v > 0 ? -(v - 1) : v);
      }
      return 1 / best;
    },
  },
  {
    name: 'a-loop-behind-the-test-of-its-row', size: [13], args: { a: small([10, 64], 16), ids: typed('i32', [0, 9, 10, -1, 2000000000, -2000000000, 3, 4, 30000000, 5, 6, 7, 8]) },
    kernel: function (a, ids) {
      const id = ids[this.thread.x];
      if (id < 0 || id >= 10) return 0;
      let sum = 0;
      for (let k = 0; k < 64; k++) sum += a[id][k];
      return sum;
    },
  },
];
