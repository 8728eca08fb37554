// Whole numbers keep JavaScript's value on the way to a float, and in a result.
const { grid, typed } = require('../lib/data');

const lines = (...text) => `${text.join('\n')}\n`;
const stamps = typed('i32', [1700000000, 1700000001, 1700000060]);
const withDoubles = ['fragment', 'compute'];
// With no `result`, answers are compared as floats. These are compared in full.
const exact = (c) => ({ tolerance: 0, exact: true, ...c });

module.exports = [
  // On the way to a float.
  {
    name: 'a-difference-of-stamps-is-scaled', size: [3], args: { t: stamps },
    kernel: function (t) { return (t[this.thread.x] - t[0]) * 0.5; },
  },
  {
    name: 'products-cancel', size: [3], args: { t: stamps },
    kernel: function (t) { const s = t[this.thread.x]; return Math.sqrt(s * 1000 - t[0] * 1000 + 1); },
  },
  {
    name: 'a-sum-goes-through-a-helper-and-a-copy', size: [1], args: { v: typed('u16', grid([3000], () => 65533)) },
    helpers: [function plus(a, b) { return a + b; }],
    kernel: function (v) { let sum = 0; for (let i = 0; i < v.length; i++) { const before = sum; sum = plus(before, v[i] * 1001); } return sum / v.length; },
    tolerance: 2e-7,
  },
  {
    name: 'sums-are-kept-in-an-array', size: [1], tolerance: 2e-7, args: { v: typed('u16', grid([3000], () => 65533)) },
    kernel: function (v) { const sums = new Array(40).fill(0); for (let i = 0; i < v.length; i++) sums[v[i] & 1] += v[i]; return sums[1] / 3; },
  },
  {
    name: 'an-array-of-sums-becomes-an-array-of-means', size: [1], tolerance: 2e-7, args: { v: typed('u16', grid([1000, 3], () => 65533)) },
    kernel: function (v) {
      const s = [0, 0, 0];
      for (const pixel of v) for (let c = 0; c < 3; c++) s[c] += pixel[c];
      for (let c = 0; c < 3; c++) s[c] *= 0.001;
      return s;
    },
  },
  {
    name: 'stamps-in-the-script-are-not-merged', size: [2], error: { line: 2, says: /cannot tell its 1700000000.25/ },
    source: lines('const T = [1700000000.25, 1700000001.5];', 'function k() { return T[this.thread.x] - T[0]; }'),
  },
  {
    name: 'floored-floats-cancel', size: [2], args: { p: [40000.5, 40001.25] },
    kernel: function (p) { return (Math.floor(p[this.thread.x]) * 100003 - Math.floor(p[0]) * 100002) * 0.5; },
  },
  {
    name: 'a-factorial-feeds-a-float', size: [30], relative: true,
    kernel: function () { let f = 1; for (let i = 2; i <= this.thread.x; i++) f *= i; return 1 / f; },
  },
  {
    name: 'a-sum-of-factorials-feeds-a-float', size: [30], relative: true,
    kernel: function () { let f = 1, sum = 0; for (let i = 1; i <= this.thread.x; i++) { f *= i; sum += f; } return Math.sqrt(sum); },
  },
  {
    name: 'a-whole-angle-is-not-rounded', size: [3], args: { t: stamps },
    kernel: function (t) { const s = t[this.thread.x]; return [Math.sin(s), Math.cos(s * -1000003), Math.sin(s - t[0]), Math.cos(t[this.thread.x + 1])]; },
  },

  // Powers and quotients.
  exact({ name: 'a-cube-keeps-its-low-bits', size: [3], kernel: function () { return (this.thread.x - 20001) ** 3 % 1009; } }),
  exact({ name: 'a-power-of-an-argument', size: [3], args: { n: 30 }, kernel: function (n) { return 3 ** (n + this.thread.x); } }),
  exact({
    name: 'an-exponent-counts-down-to-zero', size: [1], args: { d: typed('u8', [1, 2, 3, 4, 5, 6, 7, 8, 9]), n: 9 },
    kernel: function (d, n) {
      let a = 0, b = 0;
      for (let i = 0; i < d.length; i++) a += d[i] * 10 ** (d.length - 1 - i);
      for (let i = 0; i < n; i++) b += 7 * 10 ** (n - i - 1);
      return [a, b];
    },
  }),
  {
    name: 'a-negative-power-is-a-fraction', size: [3], args: { n: -2 },
    kernel: function (n) { return 2 ** (n + this.thread.x); },
  },
  exact({
    name: 'a-triangular-number-keeps-its-low-bits', size: [3], args: { n: 100001 }, backends: withDoubles,
    kernel: function (n) { const k = n + this.thread.x; return k * (k + 1) / 2 % 1009; },
  }),
  {
    name: 'a-large-quotient-fails-without-doubles', size: [1], args: { n: 100001 }, backends: ['webgpu'], error: { line: 2, says: /Math\.floor/ },
    source: lines('function k(n) {', '  return n * (n + 1) / 2 % 1009;', '}'),
  },
  exact({
    name: 'halving-by-a-product-keeps-low-bits', size: [3], args: { t: stamps }, orRefused: true,
    kernel: function (t) { return t[this.thread.x] * 0.5 % 7; },
  }),
  exact({
    name: 'a-quotient-is-floored-later', size: [3], args: { t: stamps }, orRefused: true,
    kernel: function (t) { const minutes = t[this.thread.x] / 60; return Math.floor(minutes); },
  }),
  exact({
    name: 'a-small-quotient-of-a-large-number', size: [1], args: { t: typed('i32', [1700006399]) }, orRefused: true,
    kernel: function (t) { return Math.floor(t[0] / 60 / 60 / 24); },
  }),
  exact({
    name: 'a-quotient-is-rounded', size: [4], args: { t: typed('i32', [1700000499, 1700000500, -1700000500, -1700000501]) },
    kernel: function (t) { return [Math.round(t[this.thread.x] / 1000), Math.round(t[this.thread.x] / -1000)]; },
  }),
  {
    name: 'a-hash-picks-one-of-a-few', size: [8], tolerance: 0,
    kernel: function () { return Math.floor((Math.imul(this.thread.x + 1, 2654435761) >>> 0) / 4294967296 * 6); },
  },
  {
    name: 'an-orbit-is-floored-after-it-escapes', size: [8], tolerance: 0,
    kernel: function () { let v = this.thread.x / 2 + 1; for (let i = 0; i < 5; i++) v = v * v + this.thread.x / 8; return Math.min(255, Math.floor(v)); },
  },

  // Results.
  exact({ name: 'a-hash-is-stored-whole', size: [4], kernel: function () { return Math.imul(this.thread.x + 1, 2654435761) >>> 0; } }),
  exact({ name: 'an-id-is-stored-whole', size: [4], args: { ids: stamps }, kernel: function (ids) { return ids[this.thread.x]; } }),
  exact({
    name: 'results-pass-32-bits', size: [6], args: { t: stamps },
    kernel: function (t) { return (t[this.thread.x % 3] * 1000 + 7) * (this.thread.x < 3 ? 1 : -4001); },
  }),
  exact({
    name: 'a-result-is-infinite-or-missing', size: [4], args: { t: stamps }, expected: [1700000000001, Infinity, -Infinity, NaN],
    kernel: function (t) { const x = this.thread.x; if (x < 3) return x === 0 ? t[0] * 1000 + 1 : x === 1 ? Infinity : -Infinity; },
  }),
  exact({
    name: 'an-id-stands-beside-a-fraction', size: [3], args: { ids: stamps, d: [0.5, -1.25, 0] },
    kernel: function (ids, d) { return [ids[this.thread.x], d[this.thread.x]]; },
  }),
  {
    name: 'half-an-id-beside-an-id-is-a-float', size: [3], args: { ids: stamps },
    kernel: function (ids) { return [ids[this.thread.x], ids[this.thread.x] * 0.5]; },
  },
  exact({
    name: 'each-field-has-its-own-type', size: [2], args: { ids: stamps }, expected: { id: [1700000001, 1700000002], half: [0, 0.5] },
    kernel: function (ids) { return { id: ids[this.thread.x] + 1, half: this.thread.x / 2 }; },
  }),
  exact({
    name: 'a-factorial-is-exact-while-it-can-be', size: [19],
    kernel: function () { let f = 1; for (let i = 2; i <= this.thread.x; i++) f *= i; return f; },
  }),
  {
    name: 'a-factorial-passes-53-bits', size: [31], relative: true,
    kernel: function () { let f = 1; for (let i = 2; i <= this.thread.x; i++) f *= i; return f; },
  },
  {
    name: 'floats-can-be-asked-for', size: [1], tolerance: 0, result: 'f32', args: { ids: stamps }, expected: [1700000000],
    kernel: function (ids) { return ids[1]; },
  },

  // From one run to the next.
  exact({
    name: 'a-generator-is-fed-back', args: { s: typed('i32', [1]) }, flags: ['--steps', '5', '--feed', 's'], expected: [1144108930],
    kernel: function (s) { return s[this.thread.x] * 16807 % 2147483647; },
  }),
  exact({
    name: 'a-result-that-fits-a-float-stays-whole', args: { s: typed('i32', [1]) }, flags: ['--steps', '9', '--feed', 's'],
    expected: [Number(40001n ** 9n % 65537n)], kernel: function (s) { return s[this.thread.x] * 40001 % 65537; },
  }),
  exact({
    name: 'large-results-are-fed-back', args: { s: typed('i32', [1, -1]) }, flags: ['--steps', '5', '--feed', 's'], expected: [1001 ** 5, -(1001 ** 5)],
    kernel: function (s) { return s[this.thread.x] * 1001; },
  }),
  {
    name: 'an-id-among-fractions-is-not-rounded-by-the-next-kernel', entry: 'p', args: { ids: stamps }, error: { line: 3, says: /would round.* x = 1/ },
    script: lines('const gpu = new GPU();', 'const pair = gpu.createKernel(function (ids) { return [ids[this.thread.x], 0.1]; }).setOutput([2]);',
      'const first = gpu.createKernel(function (pairs) { return pairs[this.thread.x][0]; }).setOutput([2]);',
      'const p = gpu.createPipeline(function (ids) { return first(pair(ids)); });'),
  },
  {
    name: 'a-small-id-among-fractions-reaches-the-next-kernel', entry: 'p', args: { ids: typed('i32', [7, -9]) },
    script: lines('const gpu = new GPU();', 'const pair = gpu.createKernel(function (ids) { return [ids[this.thread.x], 0.1]; }).setOutput([2]);',
      'const sum = gpu.createKernel(function (pairs) { return pairs[this.thread.x][0] + pairs[this.thread.x][1]; }).setOutput([2]);',
      'const p = gpu.createPipeline(function (ids) { return sum(pair(ids)); });'),
  },
  {
    name: 'a-huge-bound-goes-from-kernel-to-kernel', entry: 'p', args: { a: [0, 1, 0, 0] },
    script: lines('const gpu = new GPU();', 'const start = gpu.createKernel(function (a) { return a[this.thread.x] > 0 ? 0 : 1e25; }).setOutput([4]);',
      'const nearest = gpu.createKernel(function (f) {',
      '  let best = 1e25, at = -1;',
      '  for (let q = 0; q < 4; q++) { const d = f[q] + (q - this.thread.x) ** 2; if (d < best && q !== this.thread.x) { best = d; at = q; } }',
      '  return at;', '}).setOutput([4]);',
      'const p = gpu.createPipeline(function (a) { return nearest(start(a)); });'), expected: [1, -1, 1, 1],
  },
  exact({
    name: 'a-sum-of-ids-and-fractions-keeps-the-fractions', entry: 'p', args: { ids: typed('i32', [7, 9]) }, flags: ['--reduce', 'sum'],
    expected: 16.5,
    script: lines('const gpu = new GPU();', 'const pair = gpu.createKernel(function (ids) { return [ids[this.thread.x], 0.25]; }).setOutput([2]);',
      'const p = gpu.createPipeline(function (ids) { return pair(ids); });'),
  }),
  exact({
    name: 'a-count-of-cells-is-exact', size: [3000], flags: ['--reduce', 'sum'], expected: 255 * 3000,
    kernel: function () { return 255; },
  }),
  exact({
    name: 'a-sum-of-words-does-not-wrap', result: 'i32', args: { v: typed('i32', [2e9, 2e9]) }, flags: ['--reduce', 'sum'], expected: 4e9,
    kernel: function (v) { return v[this.thread.x]; },
  }),
  exact({
    name: 'a-sum-of-small-numbers-passes-24-bits', size: [30001], flags: ['--reduce', 'sum'], expected: 30001 * 15000,
    kernel: function () { return this.thread.x; },
  }),
  exact({
    name: 'the-greatest-of-large-numbers', size: [700], flags: ['--reduce', 'max'], expected: 1e12 + 699,
    kernel: function () { return 1e12 + this.thread.x; },
  }),
  exact({
    name: 'where-the-least-of-large-numbers-is', size: [700], flags: ['--reduce', 'argmin'], expected: [400],
    kernel: function () { return 1e12 + Math.abs(this.thread.x - 400); },
  }),

  // Outside an array of integers.
  exact({
    name: 'a-hash-of-undefined-starts-again', size: [2], args: { v: typed('i32', [123456789, -987654321]), n: 2 },
    kernel: function (v, n) { let h = 7; for (let i = 0; i < n + this.thread.x; i++) h = (h * 31 + v[i]) | 0; return h; },
  }),
  exact({
    name: 'undefined-is-no-index', size: [3], args: { at: typed('i32', [1, 0]), a: [5, 6] },
    kernel: function (at, a) { return a[at[this.thread.x]]; },
  }),
  {
    name: 'bounds-zero-gives-zero-outside-integers', size: [2], args: { v: typed('u8', [9]) }, flags: ['--bounds', 'zero'], expected: [9, 0],
    kernel: function (v) { return v[this.thread.x]; },
  },

  // A tuned shader runs many cells at once, and still names the one that failed.
  {
    name: 'one-cell-of-many-fails', size: [96, 64], flags: ['--bounds', 'error'], error: { line: 3, says: /index 7 .* 45, (y = )?22/ },
    args: { at: typed('i32', grid([64, 96], (y, x) => (x === 45 && y === 22 ? 7 : 1))), a: [5, 6] },
    source: lines('function k(at, a) {', '  const i = at[this.thread.y][this.thread.x];', '  return a[i];', '}'),
  },
];
