// console, throw and --trap-nan.
const logs = (name, kernel, prints, more) => ({ name, size: [3], kernel, prints, backends: ['compute', 'webgpu'], ...more });
const fails = (name, source, line, says, more) => ({ name, size: [3], args: { v: [4, -9, 1] }, source, error: { line, says }, ...more });
const trap = { flags: ['--trap-nan'] };

module.exports = [
  logs('lines-come-in-thread-order', function () { const { x, y } = this.thread; console.log(x, y); console.log('again'); return x; }, /^0 0\nagain\n1 0\nagain\n2 0\nagain\n0 1\nagain\n1 1\nagain\n2 1\nagain\n$/m, { size: [3, 2] }),
  logs('the-first-thousand-are-kept', function () { console.log(`n=${this.thread.x}`); return 0; }, /^n=0\nn=1\n(n=\d+\n){997}n=999\n\.\.\. 69000 more lines were dropped/m, { size: [70000] }),
  logs('one-thread-may-fill-the-log', function () { if (this.thread.x === 2) for (let i = 0; i < 1500; i++) console.log(i); return 0; }, /^998\n999\n\.\.\. 500 more/m),
  logs('values-look-as-in-node', function () { const x = this.thread.x; if (x === 1) console.log(x > 0, x / 10, 2 ** 40 + x, -x / 0, x ? null : 1, { a: [x, 'b'], c: {} }, [], 1e-7 * x, x ? 'yes' : 'no'); return 0; },
    /^true 0\.1 1099511627777 -Infinity null \{ a: \[ 1, 'b' \], c: \{\} \} \[\] 1e-7 yes$/m),
  logs('objects-that-vary', 'function () { class P { constructor(v) { this.v = v; } } const x = this.thread.x, list = []; for (let i = 0; i < x; i++) list.push(i); console.log(x ? new P(x) : null, list); return 0; }', /^null \[\]\nP \{ v: 1 \} \[ 0 \]\nP \{ v: 2 \} \[ 0, 1 \]$/m),
  logs('a-long-row-is-cut', function (row) { if (this.thread.x === 0) console.log(row); return 0; }, /^\[ 0, 1, (\d+, ){14}\.\.\. 4 more items \]$/m, { args: { row: [...Array(20).keys()] } }),
  logs('formats-and-concatenation', function () { const x = this.thread.x; if (x === 2) console.log('%s is %d%% or %i', 'it', x * 1.25, x * 1.25, 'at ' + x + ': ' + (x / 3).toFixed(2), `${[x, 1]}`); return 0; }, /^it is 2\.5% or 2 at 2: 0\.67 2,1$/m),
  logs('text-stays-text', function () { if (this.thread.x === 0) console.log('*/ } {} {0} %d \\ " é\n#error'); return 0; }, /^\*\/ \} \{\} \{0\} %d \\ " é\n#error$/m),
  logs('a-helper-whose-value-is-unused-still-logs', function () { const f = (v) => { console.log('in', v); return v; }; f(this.thread.x); [7].map(f); return 0; }, /^in 0\nin 7\nin 1\nin 7\nin 2\nin 7$/m),
  logs('a-map-logs-once', function (row) { const twice = row.map((v) => { if (v === 19 && this.thread.x === 0) console.log('last'); return 2 * v; }); return twice[1] + twice[2]; }, /(?<!last\n)^last\n(?!last)/m, { args: { row: [...Array(20).keys()] } }),
  logs('a-bare-assertion', function () { console.assert(this.thread.x !== 1); return 0; }, /^Assertion failed$/m),
  logs('each-step-logs', function (a, n) { if (this.thread.x === 0) console.log('step', n); return a[this.thread.x]; }, /^step 0\nstep 1$/m, { args: { a: [0, 0, 0], n: 0 }, flags: ['--steps', '2', '--counter', 'n', '--feed', 'a'], expected: [0, 0, 0] }),
  { name: 'a-fragment-shader-cannot-log', size: [1], backends: ['fragment'], kernel: function () { console.log(1); return 0; }, error: { line: 1, says: /nowhere to log/ } },

  fails('a-throw-ends-its-thread', 'function check(m) {\n  if (m < 0) throw new TypeError("{} is " + m);\n  return m;\n}\nfunction k(v) {\n  let m = check(v[this.thread.x]);\n  while (m < 0 || m > 0) m--;\n  return m;\n}\n', 2, /TypeError: \{\} is -9.*thread (x = )?1/),
  fails('a-helper-throws-its-argument', 'function need(ok, why) {\n  if (!ok) throw new Error(why);\n}\nfunction k(v) {\n  need(v[this.thread.x] > 0, `${v[this.thread.x]} at ${this.thread.x} of ${2 ** 40 + this.thread.x}`);\n  return 1;\n}\n', 2, /Error: -9 at 1 of 1099511627777/, { backends: ['compute', 'webgpu'] }),
  fails('an-error-of-ones-own', 'class Negative extends RangeError {\n  constructor(m) { super(`got ${m}`); }\n}\nfunction k(v) {\n  if (v[this.thread.x] < 0) throw new Negative(v[this.thread.x]);\n  return 1;\n}\n', 5, /got -9/),
  fails('a-string-is-thrown-in-a-callback', 'function k(v) {\n  const roots = v.map((m) => {\n    if (m < 0) throw "negative";\n    return Math.sqrt(m);\n  });\n  return roots[0];\n}\n', 3, /negative/),
  fails('try-is-refused', 'function k(v) {\n  try { return v[0]; } catch { return 0; }\n}\n', 2, /try is not supported/),
  { name: 'a-throw-keeps-a-result-whole', size: [3], exact: true, tolerance: 0, kernel: function () { if (this.thread.x > this.output.x * 2) throw new Error(); return Math.imul(this.thread.x, 0x7fffffff); } },

  fails('a-nan-is-traced-into-a-helper', 'function ratio(a, b) {\n  return a / b;\n}\nfunction k(v) {\n  const m = v[this.thread.x] - 1;\n  return Math.exp(ratio(m, m)) + 1;\n}\n', 2, /makes the first NaN.*thread (x = )?2/, trap),
  fails('a-nan-is-traced-to-a-read', 'function k(v) {\n  const next = v[this.thread.x + 1];\n  return next * 2;\n}\n', 2, /outside its array.*thread (x = )?2/, trap),
  fails('a-nan-is-traced-to-an-argument', 'function k(v) {\n  const m = v[this.thread.x];\n  return m * 2;\n}\n', 3, /first to compute with a NaN.*thread (x = )?1/, { ...trap, args: { v: [1, NaN, 2] } }),
  { name: 'a-nan-that-is-avoided-is-not-trapped', size: [3], args: { v: [4, -9, 1] }, ...trap, kernel: function (v) { const m = v[this.thread.x]; return (m > 0 ? Math.sqrt(m) : 0) + (v[this.thread.x + 1] || 0); } },
];
