// Local arrays and variables where JavaScript would change their shape, and defaults that depend on the run.
const { typed } = require('../lib/data');

const lines = (...text) => `${text.join('\n')}\n`;
/** A kernel whose third line must fail for some of its four threads. */
const fails = (name, before, line, says, more = {}) => ({
  name, size: [4], error: { line: 3, says },
  source: lines('module.exports = function (a) {', `  const x = this.thread.x; ${before}`, `  ${line}`, '};'),
  args: { a: [1.5, NaN, 3.5] }, ...more,
});
const agrees = (name, before, line) => fails(name, before, line, null, { error: undefined });
const grows = (name, before, line, more) => fails(name, before, line, /outside an array of \d+[^]*long enough/, more);
const underBounds = (mode) => [
  grows(`write-past-the-end-under-bounds-${mode}`, 'const v = [1, 2, 3];', 'v[x] = 5; return v[0];', { flags: ['--bounds', mode] }),
  fails(`write-past-a-list-of-other-arrays-under-bounds-${mode}`, 'const p = [1, 2], q = [3, 4], v = [p, q];', 'v[x][0] = 5; return p[0];', /outside/, { flags: ['--bounds', mode] }),
];

module.exports = [
  // Writes outside a plain array.
  ...['nan', 'zero', 'clamp', 'error'].flatMap(underBounds),
  grows('write-past-a-filled-array-that-only-its-length-shows', 'const v = new Array(3).fill(0);', 'v[x] = 1; return v.length;'),
  grows('write-past-a-copy', 'const v = [...new Float32Array(3)];', 'v[x]++; return v[0];'),
  grows('write-at-a-negative-index', 'const v = [1, 2, 3];', 'v[x - 1] = 5; return v[x - 1];'),
  grows('write-at-nan', 'const v = [1, 2, 3, 4];', 'v[a[x % 2]] = 5; return v[1];'),
  grows('write-past-a-row', 'const m = [[1, 2], [3, 4]];', 'm[0][x] = 5; return m[1][0];'),
  grows('write-of-a-new-row', 'const m = [[1, 2], [3, 4]];', 'm[x] = [5, 6]; return m[1][0];'),
  grows('write-to-a-field-past-the-last-object', 'const v = [{ n: 1 }, { n: 2 }];', 'v[x].n = 5; return v[0].n;'),
  grows('write-past-the-last-typed-row', 'const m = [new Int32Array(4), new Int32Array(4)];', 'm[x][0] = 5; return m[0][0];'),
  grows('write-past-the-shorter-of-two', 'const v = x > 2 ? [1, 2] : [1, 2, 3];', 'v[2] = 5; return v[0];'),
  grows('write-past-the-end-by-destructuring', 'const v = [1, 2, 3];', '[v[x], v[0]] = [v[0], 7]; return v[1];'),
  grows('write-past-the-end-in-a-helper', '', 'const f = (i) => { const v = [1, 2]; v[i] = 3; return v[0]; }; return f(x);'),
  fails('write-to-an-element-of-undefined', 'let v; if (x > 1) v = [1, 2];', 'v[0] = 5; return 1;', /of undefined/),
  {
    name: 'writes-outside-on-paths-not-taken', size: [4], tolerance: 0,
    kernel: function () {
      const x = this.thread.x;
      const setAlpha = (v) => { if (v.length < 4) return; v[3] = 9; };
      const last = (i) => { const w = [1, 2]; w[i] = 3; return w[1]; };
      const v = [1, 2, 3];
      setAlpha(v);
      if (x < v.length) v[x] = 7;
      return [v[0], v[1], v[2], x * x < 2 ? last(x) : 0];
    },
  },

  // One name for several shapes in turn.
  {
    name: 'one-name-for-a-number-an-array-and-an-object-in-turn', size: [3], tolerance: 0,
    kernel: function () {
      let t = this.thread.x;
      let s = t;
      t = [t, 2];
      for (let i = 0; i < 3; i++) { s += t[0]; t = [t[1], s]; }
      t = { sum: s + t[1] };
      if (s > 5) t = { sum: 1 };
      t = [t.sum, s, 3];
      return t;
    },
  },
  {
    name: 'one-var-for-two-lengths-in-the-arms-of-an-if', size: [2], tolerance: 0,
    kernel: function () {
      var s = 0;
      if (this.thread.x) { var v = [1, 2]; for (const e of v) s += e; } else { var v = [4, 5, 6]; v[2]++; for (const e of [...v]) s += e; }
      return s;
    },
  },
  fails('two-lengths-that-meet-after-a-branch', 'let v = [1, 2];', 'if (x) { v = [4, 5, 6]; } return v.length;', /array of 2 on one path and of 3/),
  fails('two-lengths-that-meet-in-a-loop', 'let v = [1, 2], s = 0;', 'for (let i = 0; i < x; i++) { s += v.length; v = [4, 5, 6]; } return s;', /array of 2 on one path and of 3/),
  fails('two-lengths-that-a-closure-sees', 'let v = [1, 2]; const n = () => v.length;', 'if (x) { v = [4, 5, 6]; } return n();', /array of 2 on one path and of 3/),

  // Defaults.
  {
    name: 'default-replaces-an-element-from-outside-and-not-nan', size: [5], tolerance: 0, args: { a: [1.5, NaN, 3.5], b: typed('u8', [7, 8]) },
    kernel: function (a, b) {
      const or9 = (v = 9) => v;
      const passOn = (v) => or9(v);
      const x = this.thread.x, named = a[x - 1], local = [4, 5];
      const [first = -1] = [a[x]];
      return [or9(a[x]), passOn(named), or9(b[x]), or9(local[x]), or9(a[x] * 2), first];
    },
  },
  {
    name: 'default-for-an-element-from-outside-runs-only-then', size: [4], tolerance: 0, args: { a: [1, 2] },
    kernel: function (a) {
      let calls = 0;
      const f = (v = ++calls * 100) => v;
      let sum = 0;
      for (let i = 0; i <= this.thread.x; i++) sum += f(a[i]);
      return [sum, calls];
    },
  },
  agrees('default-for-a-variable-that-may-be-unassigned', 'let v; if (x > 1) v = 2;', 'const f = (n = 1) => n; return f(v);'),
  agrees('default-for-a-variable-that-a-later-turn-leaves-undefined', 'let v = 1, s = 0;', 'const f = (n = 1) => n; for (let i = 0; i < x; i++) { s += f(v); v = a[i + 2]; } return s;'),
  {
    name: 'default-leaves-a-computed-nan-in-a-loop', size: [3], tolerance: 0, args: { a: [1.5, NaN, 3.5] },
    kernel: function (a) { const f = (n = 1) => n; let v = 0; for (let i = 0; i <= this.thread.x; i++) v = f(v) + a[i]; return v; },
  },
  agrees('default-for-a-row-from-outside', 'const m = [[1, 2], [3, 4]];', 'const f = (row = [0, 0]) => row[0]; return f(m[x]);'),
];
