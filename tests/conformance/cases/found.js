// One case for each kind of fault that has been found in the passes, most of them by the fuzzer in tests/fuzz.
const { grid, integers, typed } = require('../lib/data');

module.exports = [
  {
    name: 'table-of-wide-numbers-keeps-their-digits', size: [3], tolerance: 0,
    kernel: function () { return [-1, 2654435761, 2 ** 40 + 3][this.thread.x] % 1021; },
  },
  {
    name: 'double-is-clamped-to-the-unit-interval', size: [3], tolerance: 0, backends: ['fragment', 'compute'],
    flags: ['--precision', 'double'], result: 'f64',
    kernel: function () { return Math.min(Math.max(this.thread.x * 0.75 - 0.25, 0), 1); },
  },
  {
    name: 'double-precision-is-refused-where-there-is-none', size: [1], backends: ['webgpu'], flags: ['--precision', 'double'],
    error: { line: 1, says: /64-bit/ }, source: '() => 1\n',
  },
  {
    name: 'loop-with-a-return-ends-by-its-break', size: [2], tolerance: 0, args: { n: -5 },
    kernel: function (n) {
      const before = n--;
      let turns = 0;
      do {
        if (before >= 0) return [n & 1023, 0];
      } while (++turns < 4);
      return [0, n & 1023];
    },
  },
  {
    name: 'loop-with-a-return-holds-a-loop-that-continues', size: [3, 2], tolerance: 0, args: { stops: false },
    kernel: function (stops) {
      const x = this.thread.x;
      for (let i = 0; i <= 1; i++) {
        let j = 0;
        while (j++ < 3) {
          if (!(1 % j)) continue;
        }
        if (stops) return [0, 0, 0, 0, 0, 0, 0, x];
      }
      return [0, 0, 0, 0, 0, 0, x, 0];
    },
  },
  {
    name: 'long-double-literal-keeps-its-last-bit', size: [2], tolerance: 0, backends: ['fragment', 'compute'],
    kernel: function () {
      let big = 1103515245 * 4294967297;
      big += this.thread.x;
      return big % 1021;
    },
  },
  {
    name: 'doubles-are-neither-regrouped-nor-fused', size: [3], tolerance: 0, backends: ['fragment', 'compute'],
    flags: ['--precision', 'double'], result: 'f64', args: { a: [1, 3, 0.5] },
    kernel: function (a) {
      const v = a[this.thread.x], third = v / 3;
      return [(v + 1e17) - 1e17, (v + 1e17) - v, third * 3 - v, -(this.thread.x | 0) * 0.1];
    },
  },
  {
    name: 'a-compared-sum-is-not-cancelled', size: [2], tolerance: 0, args: { a: [1, 1e-20] },
    kernel: function (a) {
      const x = a[0], y = a[1], sum = x + y;
      const same = (p, q) => p === q;
      let turns = 0;
      for (let term = y; x + term !== x; term /= 2) turns++;
      return [sum === x, x < x + y, x - y >= x, same(x + y, x), 1 + y > 1, x + y === x + 2 * y, turns];
    },
  },
  {
    name: 'nan-minus-itself', size: [2], tolerance: 0,
    kernel: function () {
      let v;
      v -= v;
      return [v, this.thread.x];
    },
  },
  // What a driver folds.
  {
    name: 'whole-quotient-by-a-literal-zero', size: [3], tolerance: 0,
    kernel: function () { return [Math.trunc(this.thread.x / 0), Math.floor(-this.thread.x / 0), 1 >>> Math.trunc(-8 / this.thread.y)]; },
  },
  {
    name: 'zero-that-only-algebra-shows', size: [3], tolerance: 0, args: { a: [Infinity, NaN, 1] },
    kernel: function (a) {
      const x = this.thread.x, v = a[x];
      return [(x - x) / 0, (x !== x) / 0, (x ^ x) * a[x], 0 / x, Math.floor(0 / x), 1 / (v > v)];
    },
  },
  {
    name: 'whole-quotient-by-a-zero-from-a-loop', size: [3], tolerance: 0, args: { n: 5 },
    kernel: function (n) {
      for (let i = 0; i < 1; i++) n *= 0;
      return Math.floor(this.thread.x / n);
    },
  },
  {
    name: 'zero-that-a-branch-shows', size: [3], tolerance: 0,
    kernel: function () {
      if (this.output.x ? this.thread.x : 1) return 1;
      return (this.output.x % this.thread.x) * this.thread.x;
    },
  },
  {
    name: 'infinity-minus-itself', size: [3], tolerance: 0, args: { a: [Infinity, NaN, 1] },
    kernel: function (a) { const v = a[this.thread.x]; return v - v; },
  },
  {
    name: 'negative-literal-left-by-a-decided-branch', size: [2], tolerance: 0, result: 'u32', expected: [4294967291, 4294967291],
    kernel: function () { let n = 0; n++; return -(n ? 5 : 0); },
  },
  {
    name: 'large-whole-numbers-read-past-a-local-array', size: [4], tolerance: 0,
    kernel: function () {
      const words = [-2000000001, 16777217, this.thread.x * 1000000001 | 0];
      return words[this.thread.x] % 1021;
    },
  },
  {
    name: 'helper-that-ends-in-an-endless-loop', size: [3], tolerance: 0,
    helpers: [function firstPowerAbove(n) { for (let p = 1; ; p *= 2) if (p > n) return p; }],
    kernel: function () { return firstPowerAbove(this.thread.x * 5); },
  },
  {
    name: 'write-at-a-constant-index-outside', size: [3], tolerance: 0,
    kernel: function () {
      const a = new Float32Array(3);
      a[this.thread.x] = 1;
      a[7] = 2;
      a[-1] = 3;
      return a[2 - this.thread.x];
    },
  },
  // What only a tuned shader does.
  {
    name: 'local-array-of-sizes', size: [64, 16], tolerance: 0, args: { a: integers([16, 64], 1, 0, 9) },
    kernel: function (a) {
      const weights = [a.length, 2, this.output.x];
      return weights[this.thread.x % 3] * a[this.thread.y][this.thread.x];
    },
  },
  {
    name: 'read-that-only-its-branch-keeps-inside', size: [300], tolerance: 0, flags: ['--bounds', 'error'],
    args: { signal: integers([300], 1, 0, 9), taps: integers([200], 2, 0, 9) },
    kernel: function (signal, taps) {
      let sum = 0;
      for (let k = 0; k < 200; k++) {
        const j = this.thread.x - k;
        if (j >= 0) sum += signal[j] * taps[k];
      }
      return sum;
    },
  },
  {
    name: 'loop-bound-that-wraps', size: [64], tolerance: 0, args: { starts: typed('i32', grid([64], (x) => 2147483647 - x)) },
    kernel: function (starts) {
      const start = starts[this.thread.x], end = (start + 10) | 0;
      let turns = 0;
      for (let i = start; i < end; i++) turns++;
      return turns;
    },
  },
  {
    name: 'index-that-wraps-back-inside', size: [64], tolerance: 0,
    args: { keys: typed('i32', grid([64], (x) => 2 ** 30 + (x % 5))), a: integers([16], 1, 1, 99) },
    kernel: function (keys, a) {
      const key = keys[this.thread.x], j = (key * 4) | 0;
      if (j >= 0 && j < 15) return a[j] + a[j + 1];
      return -1;
    },
  },
  {
    name: 'loop-counter-that-wraps', size: [64], tolerance: 0,
    kernel: function () {
      let turns = this.thread.x;
      for (let i = 0; i < 2000000000; i = (i + 1500000000) | 0) turns++;
      return turns;
    },
  },
  {
    name: 'f64-input-between-two-floats-rounds-to-even', size: [6], tolerance: 0,
    args: { a: typed('f64', [16777217, 16777219, -16777217, 16777217.000001, 33554431, 1 + 2 ** -24]) },
    kernel: function (a) { return a[this.thread.x]; },
  },
  {
    name: 'square-of-a-negative-number-s-root', size: [3], tolerance: 0, args: { a: [4, -1, -9] },
    kernel: function (a) { const root = Math.sqrt(a[this.thread.x]); return root * root; },
  },
  {
    name: 'wide-nan-times-a-zero-that-the-driver-sees', size: [5], tolerance: 0, expected: [NaN, NaN, NaN, NaN, NaN],
    constants: { table: typed('i8', [[-128, 0], [77, 9], [127, 0]]) },
    kernel: function () {
      let bits = 0, product = 0;
      product %= 0;
      for (let i = 2; i >= -1; i -= 2) {
        if (this.thread.x === 3) product *= this.constants.table[0xffffffff][1] * (bits >>> 0);
        if (this.thread.x !== 0) bits |= 1;
      }
      return product;
    },
  },
  {
    name: 'loop-counter-that-starts-at-run-time-and-wraps', size: [8], tolerance: 0,
    kernel: function () {
      const x = this.thread.x;
      const turns = [0, 0, 0, 0];
      for (let i = x - 1000000000; i < 2000000000; i = (i + 700000000) | 0) turns[0]++;
      for (let i = x + 5; i > -2000000000; i = (i - 1500000000) | 0) turns[1]++;
      const next = (i) => (i - 2147483647) >>> 0;
      for (let i = 4294967280 + x; i >= 2147483640; i = next(i)) turns[2]++;
      let j = 2147483640 + x;
      do {
        turns[3]++;
        j = (j + 1000000000) | 0;
      } while (j < 0);
      return turns;
    },
  },
  {
    name: 'loop-counter-that-crosses-more-than-half-a-word', size: [8], tolerance: 0,
    kernel: function () {
      const turns = [0, 0];
      for (let i = -2147483648; i < 1; i += 2147483647) turns[0]++;
      for (let i = this.thread.x - 2147483648; i < this.thread.x; i += 300000000) turns[1]++;
      return turns;
    },
  },
  {
    name: 'nan-times-a-zero-that-integer-algebra-finds', size: [3], tolerance: 0, args: { a: [NaN, Infinity] },
    kernel: function (a) {
      const x = this.thread.x;
      const mask = x > 1 ? 1 : 0;
      return [((x * 2) & 1) * a[0], a[1] * (x + 1 - x - 1) + x, mask === 0 ? mask * a[0] : 1];
    },
  },
  {
    name: 'nan-times-a-float-that-comes-from-such-a-zero', size: [3], tolerance: 0, args: { a: [NaN, Infinity, 2] },
    kernel: function (a) {
      const x = this.thread.x;
      const zero = x + 1 - x - 1;
      const half = (v) => v * 0.5;
      const weights = [0, 0.5, 0.25];
      return [zero * 0.5 * a[1], half(zero) * a[0], (zero ? a[2] : 0) * a[1], weights[zero] * a[0], Math.sin(zero) * a[1]];
    },
  },
  {
    name: 'nan-times-a-zero-in-the-first-turn-of-a-loop', size: [2], tolerance: 0, args: { a: [NaN, 2] },
    kernel: function (a) {
      const sums = [0, 0, 0];
      let weight = 0;
      let level = 1.5;
      for (let i = 0; i < 2; i++) {
        sums[0] += weight * a[i];
        sums[1] += weight / a[i];
        sums[2] += (level - 1.5) * a[i];
        weight = a[1] * 0.5;
        level = a[1] * 0.25;
      }
      return sums;
    },
  },
  {
    name: 'zero-divided-by-itself-under-another-name', size: [2], tolerance: 0, args: { a: [0, Infinity] },
    kernel: function (a) {
      const named = a[this.thread.x];
      let bits = 0;
      for (let i = 1; i < 16; i *= 2) bits |= Math.floor(bits / bits);
      return [named / a[this.thread.x], (named * 3) / (3 * named), bits];
    },
  },
  {
    name: 'function-of-a-zero-that-a-driver-can-see-keeps-its-sign', size: [2], tolerance: 0, args: { a: typed('u16', [0, 41888]) },
    kernel: function (a) {
      const zero = a[0] >> 20;
      return [1 / Math.round(Math.tan(zero) * 8), 1 / Math.sin(zero), 1 / Math.atan(zero), 1 / Math.sinh(zero)];
    },
  },
  {
    name: 'function-of-a-constant-that-ranges-choose-is-not-finite', size: [2], tolerance: 0,
    kernel: function () {
      const x = this.thread.x;
      return [Math.sqrt(x >= 0 ? -4 : x), 1 / Math.sqrt(x >= 0 ? 0 : x), Math.log(x >= 0 ? -1 : x), Math.exp(x >= 0 ? 1e4 : x),
        (x >= 0 ? -8 : x) ** 0.5, (x >= 0 ? 0.5 : x) / 0, (x >= 0 ? 0.5 : x) % 0, Math.acos(x >= 0 ? 2 : x)];
    },
  },
  {
    name: 'a-test-of-a-sum-with-nan-tells-nothing-of-its-operand', size: [2], tolerance: 0,
    kernel: function () {
      let v = 0;
      if (this.thread.x > 0) v *= 0 % 0;
      return v - NaN || (v += 1) ? 5 : 7;
    },
  },
  {
    name: 'nor-does-a-test-of-a-sum-with-infinity', size: [3], tolerance: 0,
    kernel: function () {
      const v = this.thread.x > 1 ? NaN : this.thread.x;
      return v + Infinity !== Infinity ? 3 : v ? 5 : 7;
    },
  },
];
