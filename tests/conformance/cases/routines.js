// The rare cases that a routine keeps out of its common path, and those that a chain of min and max tests only once.
const { typed } = require('../lib/data');

const ROWS = [
  [3, 1, 4, 1.5, 9], [NaN, 1, 2, 3, 4], [1, 2, NaN, 3, 4], [4, 3, 2, 1, NaN], [Infinity, -Infinity, 0, Infinity, -Infinity],
  [3e38, -3e38, 3e38, 2e38, -1e38], [0, 0, 0, 0, 0],
];
const halves = (tiny) => [0.5, 1.5, 2.5, 7.5, 8.5].flatMap((v) => [v, v * (1 - tiny), v * (1 + tiny)]).flatMap((v) => [v, -v]);

module.exports = [
  {
    name: 'a-sorting-network-gives-nan-only-where-one-reaches', size: [ROWS.length], tolerance: 0, args: { rows: ROWS },
    kernel: function (rows) {
      const row = rows[this.thread.x];
      let a = row[0], b = row[1], c = row[2], d = row[3];
      let low = Math.min(a, b); b = Math.max(a, b); a = low;
      low = Math.min(c, d); d = Math.max(c, d); c = low;
      const early = Math.min(a, b, 2);
      low = Math.min(a, c); c = Math.max(a, c); a = low;
      low = Math.min(b, d); d = Math.max(b, d); b = low;
      return [early, Math.min(b, c), Math.max(a, row[4]), d];
    },
  },
  {
    name: 'a-running-maximum-is-read-reset-and-left-in-mid-loop', size: [ROWS.length], tolerance: 0, args: { rows: ROWS },
    kernel: function (rows) {
      let all = -Infinity, mended = 0, first = Infinity, nans = 0;
      for (const v of rows[this.thread.x]) {
        all = Math.max(all, v);
        if (!(all >= -Infinity)) nans++;
        mended = Math.max(mended, v);
        mended = isNaN(mended) ? 0.5 : mended;
      }
      for (let i = 0; i < 5 && Math.min(first, 8, 9) > 2; i++) {
        if (i === 1) continue;
        first = Math.min(first, rows[this.thread.x][i]);
      }
      return [all, mended, first, nans];
    },
  },
  {
    name: 'a-running-minimum-starts-at-nan-or-is-changed-by-a-helper', size: [ROWS.length], tolerance: 0, args: { rows: ROWS },
    kernel: function (rows) {
      const row = rows[this.thread.x], table = [1, NaN, 3];
      let unset, shared = 5, listed = row[0];
      const lower = (v) => { shared = Math.min(shared, v); };
      for (let i = 0; i < 3; i++) {
        unset = Math.min(unset, row[i]);
        listed = Math.min(listed, table[i]);
        shared = Math.max(shared, -1);
        lower(row[i]);
      }
      return [unset, shared, listed, row[1] > 1 ? Math.min(Math.max(row[2], 0), 1) : Math.max(row[0], NaN, 1)];
    },
  },
  {
    name: 'round-beside-each-half', size: [34], tolerance: 0,
    args: { a: [...halves(2 ** -24 * 1.01).map(Math.fround), 4194304.5, -4194304.5, 8388607.5, 4194303.25] },
    kernel: function (a) { return Math.round(a[this.thread.x]); },
  },
  {
    name: 'hypot-of-three-sides-at-every-scale', size: [9], relative: true,
    args: { a: [1, 0, 1e-37, 1e-20, 1e-16, 1e15, 1e20, 2e37, 1e38] },
    kernel: function (a) {
      const v = a[this.thread.x];
      return [Math.hypot(v, -2 * v, 2 * v), Math.hypot(0, v, 0), Math.hypot(v, 1e-30, 1)];
    },
  },
  {
    name: 'roots-are-exact-where-they-are-whole-and-keep-the-special-values', size: [8], tolerance: 0,
    args: { a: [0, 1, 7, 41, 1365, Infinity, -Infinity, NaN] },
    kernel: function (a) {
      const v = a[this.thread.x];
      return [Math.sqrt(v * v), Math.sqrt(-v * v * v), Math.hypot(v, 2 * v, 2 * v), Math.hypot(NaN, 1, v)];
    },
  },
  {
    name: 'remainders-are-exact-for-short-and-long-quotients', size: [64, 12], tolerance: 0,
    args: {
      a: Array.from({ length: 64 }, (_, i) => Math.fround((i % 2 ? -1 : 1) * 1.31 ** (i - 6))),
      b: [1, 0.1, -6.2831855, 2 - 2 ** -23, 1 + 2 ** -23, 3, 1.31, 1e-31, 1e31, 0, Infinity, NaN].map(Math.fround),
    },
    kernel: function (a, b) {
      const p = a[this.thread.x], q = b[this.thread.y];
      return [p % q, Math.fround(q * (this.thread.x * 8191)) % q, p % 1, q % 4];
    },
  },
  {
    name: 'arcs-at-the-ends-of-the-range', size: [9, 9], args: { a: [0, 1e-37, -3e-33, 0.5, -1, 1.0000001, 3e38, -Infinity, NaN] },
    kernel: function (a) {
      const p = a[this.thread.x], q = a[this.thread.y];
      return [Math.atan2(p, q), Math.asin(p), Math.acos(p), q > 0 ? Math.atan2(NaN, p) : Math.atan(p)];
    },
  },
  {
    name: 'a-routine-of-one-axis-is-shared-along-the-other', size: [37, 19],
    kernel: function () {
      const { x, y } = this.thread;
      let sum = 0;
      for (let k = 1; k <= 40; k++) sum += Math.sin(x * k / 64) * Math.cos((y * k + x) / 64) / k;
      return sum;
    },
  },
  {
    name: 'min-and-max-order-the-two-zeros', size: [4], backends: ['fragment', 'compute'], args: { a: typed('f32', [0, 0, 0, 0]), signs: [1, -1, 1, 1] },
    kernel: function (a, signs) {
      const x = this.thread.x, mine = a[x] * signs[x], next = a[x] * signs[(x + 1) % 4];
      return [1 / Math.max(mine, next), 1 / Math.max(mine, 0), 1 / Math.max(0, mine), 1 / Math.min(mine, next)];
    },
  },
  {
    name: 'abs-and-max-of-a-value-that-is-never-below-zero', size: [2], backends: ['fragment', 'compute'], args: { a: typed('f32', [0, -2]) },
    kernel: function (a) {
      const v = -a[this.thread.x];
      return v >= 0 ? [1 / Math.abs(v), 1 / Math.max(v, 0)] : [7, 7];
    },
  },
];
