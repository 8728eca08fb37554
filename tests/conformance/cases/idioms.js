// Everyday JavaScript that is hard on a compiler.
const { integers, typed } = require('../lib/data');

const rows = integers([4, 3], 401, 1, 30);

module.exports = [
  {
    name: 'million-turns-run-to-their-end', size: [4], tolerance: 0, args: { n: 1000000 },
    kernel: function (n) {
      let s = this.thread.x;
      for (let i = 0; i < n; i++) s = (s * 5 + i) & 0xffff;
      return s;
    },
  },
  {
    name: 'million-turns-in-two-loops', size: [4], tolerance: 0, args: { n: 1000 },
    kernel: function (n) {
      let s = this.thread.x;
      for (let j = 0; j < n; j++) for (let i = 0; i < n; i++) s = (s * 5 + i + j) & 0xffff;
      return s;
    },
  },
  {
    name: 'rows-of-a-nested-array-are-swapped', size: [4], tolerance: 0,
    kernel: function () {
      const m = [[1, 2], [3, 4], [5, 6]];
      const i = this.thread.x % 3;
      const t = m[0];
      m[0] = m[i];
      m[i] = t;
      return [m[0][0], m[1][1], m[2][0]];
    },
  },
  {
    name: 'closure-gives-a-variable-a-new-array', size: [4], tolerance: 0,
    kernel: function () {
      let v = [1, 2];
      const step = () => { v = [v[1], v[0] + v[1]]; };
      const first = v;
      for (let i = 0; i < this.thread.x; i++) step();
      return [v[0], v[1], first[1]];
    },
  },
  {
    name: 'array-of-objects-from-a-helper', size: [4], tolerance: 0,
    kernel: function () {
      const vec = (a, b) => ({ a, b });
      const list = [vec(1, 2), vec(3, this.thread.x), vec(5, 6)];
      list[this.thread.x % 3].a += 10;
      let s = 0;
      for (const { a, b } of list) s = s * 100 + a + b;
      return s;
    },
  },
  {
    name: 'ragged-array', size: [4], tolerance: 0,
    kernel: function () {
      const t = [[1], [2, 3], [4, 5, 6]];
      const r = t[this.thread.x % 3];
      return r[r.length - 1] + r.length * 10;
    },
  },
  {
    name: 'fill-puts-one-array-in-every-place', size: [4], tolerance: 0,
    kernel: function () {
      const m = new Array(2).fill([0, 0]);
      m[0][1] = this.thread.x;
      return m[1];
    },
  },
  {
    name: 'while-counts-a-length-down', size: [4], tolerance: 0, args: { a: rows },
    kernel: function (a) {
      let n = a.length, s = 0;
      while (n--) s += a[n][this.thread.x % 3];
      return s;
    },
  },
  {
    name: 'gcd-of-signed-words', size: [4], tolerance: 0, args: { a: typed('i32', [462, 65537 * 21, 0, -2147483647]) }, result: 'i32',
    kernel: function (a) {
      let p = a[this.thread.x], q = 1071 * 65537;
      while (q) [p, q] = [q, p % q];
      return p;
    },
  },
  {
    name: 'helper-changes-and-returns-its-argument', size: [4], tolerance: 0,
    kernel: function () {
      const add = (v, k) => { v[0] += k; return v; };
      let p = [1, 2];
      for (let i = 0; i < 3; i++) p = add(p, this.thread.x);
      p[1] = 9;
      return p;
    },
  },
  {
    name: 'helper-returns-an-object-or-nothing', size: [4], tolerance: 0,
    kernel: function () {
      const hit = (x) => { if (x > 1) return { t: x * 2 }; };
      const h = hit(this.thread.x);
      return h ? h.t : -1;
    },
  },
  {
    name: 'binary-search', size: [4], tolerance: 0, args: { a: [1, 2, 4, 5, 8, 10, 11] },
    kernel: function (a) {
      let lo = 0, hi = a.length - 1;
      const v = this.thread.x * 3 + 1;
      while (lo <= hi) { const mid = Math.floor((lo + hi) / 2); if (a[mid] === v) return mid; if (a[mid] < v) lo = mid + 1; else hi = mid - 1; }
      return -lo - 1;
    },
  },
  {
    name: 'generator-passes-32-bits-on-every-back-end', size: [4], tolerance: 0, result: 'u32',
    kernel: function () {
      let s = this.thread.x + 1;
      for (let i = 0; i < 20; i++) s = s * 48271 % 2147483647;
      return [s, Math.floor(s * 1000 / 2147483647)];
    },
  },
  {
    name: 'ragged-table-of-hundreds-of-rows', size: [7], args: { at: [-1, 0, 299, 300, 301, 599, 600] }, tolerance: 0,
    helpers: [`const table = ${JSON.stringify(Array.from({ length: 600 }, (_, i) => (i % 2 ? [i + 1] : [i + 1, 0])))};`],
    kernel: function (at) {
      const row = table[at[this.thread.x]];
      return row ? row[0] : -1;
    },
  },
];
