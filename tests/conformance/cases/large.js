// Kernels that are rewritten because they are large: in their helpers, their loops or their local arrays.
const lines = (...text) => `${text.join('\n')}\n`;

module.exports = [
  // Calls of a large helper, which become the turns of a loop.
  {
    name: 'large-helper-called-again-and-again', size: [3], tolerance: 1e-4,
    source: lines(
      `function field(p, scale) { let d = 0; ${Array.from({ length: 450 }, (_, i) => `d = d * 0.5 + p[${i % 2}] * scale - p[1] * ${i % 7}.25;`).join(' ')} return d; }`,
      'module.exports = function () {',
      '  const x = this.thread.x / 3, p = [x, x + 0.5];',
      '  const first = field([x + 1, x], x);',
      '  p[0] += first / 64;',
      '  const second = field(p, x * 2) - field([p[1], first / 8], first / 16);',
      '  return [first, second, field(p, x), p[0]];',
      '};'),
    kernel: function () {
      const field = (p, scale) => { let d = 0; for (let i = 0; i < 450; i++) d = d * 0.5 + p[i % 2] * scale - p[1] * (i % 7 + 0.25); return d; };
      const x = this.thread.x / 3, p = [x, x + 0.5];
      const first = field([x + 1, x], x);
      p[0] += first / 64;
      const second = field(p, x * 2) - field([p[1], first / 8], first / 16);
      return [first, second, field(p, x), p[0]];
    },
  },

  // Loops that pass Mesa 22's budget only together.
  {
    name: 'a-short-loop-in-a-long-one', size: [2], tolerance: 0, args: { n: 5000, m: 50 },
    kernel: function (n, m) { let h = this.thread.x; for (let i = 0; i < n; i++) for (let j = 0; j < m; j++) h = (h * 31 + i + j) & 0xffff; return h; },
  },
  {
    name: 'a-million-turns-in-three-loops', size: [2], tolerance: 0,
    kernel: function () { let h = this.thread.x; for (let i = 0; i < 100; i++) for (let j = 0; j < 100; j++) for (let k = 0; k < 100; k++) h = (h * 31 + i + k) & 0xffff; return h; },
  },
  {
    name: 'five-loops-of-twelve-turns', size: [2], tolerance: 0, args: { n: 12 },
    kernel: function (n) {
      let h = this.thread.x;
      for (let a = 0; a < n; a++) for (let b = 0; b < n; b++) for (let c = 0; c < n; c++) for (let d = 0; d < n; d++) for (let e = 0; e < n; e++) h = (h * 31 + a + e) & 0xffff;
      return h;
    },
  },
  {
    name: 'twenty-loops-in-a-row', size: [3], tolerance: 0, args: { a: [1, 2, 3, 4] }, expected: [1900, 1900, -1],
    source: lines(
      'module.exports = function (a) { let s = 0;',
      ...Array.from({ length: 20 }, (_, n) => `  for (let i = 0; i < a.length; i++) { s += a[i] * ${n}; if (this.thread.x === 2 && s > 170) return -1; }`),
      '  return s; };'),
  },

  // Long arrays, which a software renderer keeps in a buffer.
  {
    name: 'long-arrays-of-each-type-stay-apart-between-threads', size: [40, 9, 2], tolerance: 0,
    kernel: function () {
      const n = this.thread.x + 40 * this.thread.y + 360 * this.thread.z;
      const whole = new Int32Array(600), halves = new Float32Array(700), flags = new Array(600).fill(0), large = new Array(520).fill(0);
      for (let i = 0; i < 500; i++) { whole[i] = n - i; halves[i + 200] = n + i / 2; flags[i] = (n + i) % 3 === 0; large[i] = n * 5000000000 + i; }
      const at = n % 520;
      return [whole[at], halves[at + 100], flags[at] === true, large[at] % 1009];
    },
  },
  {
    name: 'long-array-in-more-threads-than-run-at-once', size: [70, 50], tolerance: 0,
    kernel: function () {
      const t = new Int32Array(16000);
      const n = this.thread.x + 70 * this.thread.y;
      for (let i = 0; i < 16000; i += 100) t[i] = n + i;
      return t[(n % 160) * 100] + t[n];
    },
  },
];
