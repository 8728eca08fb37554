// Functions as values, and recursion.
const { random } = require('../lib/data');

const make = (name, kernel, more) => ({ name, size: [4], kernel, ...more });

module.exports = [
  make('counters-keep-their-own-state', function () { const counter = (n) => () => ++n; const a = counter(this.thread.x), b = counter(10); a(); return [a(), b(), a()]; }),
  make('closures-share-a-variable', function () { function account() { let sum = 0; return { add(v) { sum += v; }, get: () => sum }; } const { add, get } = account(); for (let i = 0; i < this.thread.x; i++) add(i); return get(); }),
  make('a-closure-sees-a-later-value', function () { let k = 1; const f = (v) => v * k; k = this.thread.x; return f(3); }),
  make('functions-are-composed', function () { const pipe = (...steps) => (x) => steps.reduce((v, step) => step(v), x); return pipe(Math.sqrt, (v) => v + 1, Math.exp, (v) => v / 2)(this.thread.x); }),
  make('a-table-of-functions', function () { return [Math.sin, (v) => v * v, Math.cos, function (v) { return -v; }][this.thread.x](0.5); }),
  make('a-variable-is-given-functions', function () { let f = Math.abs, s = 0; for (let i = 0; i < 4; i++) { s += f(-2); if (i === this.thread.x) f = (v) => v * 10; } return s; }),
  make('a-field-is-given-a-function', function () { const o = { f: (v) => v }; if (this.thread.x > 1) o.f = (v) => -v; return o.f(3); }),
  make('a-function-may-be-missing', function () { const run = (v, hook) => hook?.(v) ?? v; const f = this.thread.x % 2 ? (v) => v + 1 : null; return run(1) + run(5, f) + (f ? f(2) : 0); }),
  make('a-chosen-function-has-effects', function () { let s = 0; const f = this.thread.x < 2 ? (v) => { s += v; } : (v) => { s -= v; }; f(s++ + 3); return s; }),
  make('a-chosen-function-returns-an-object', function () { const f = this.thread.x < 2 ? (v) => ({ x: v, y: 1 }) : (v) => ({ x: 2, y: v }); const p = f(7); return [p.x, p.y]; }),
  make('called-at-once-and-by-call', function () { const add = function (a, b) { return this.k + a + b; }; return (() => this.thread.x)() + add.call({ k: 1 }, 2, 3) + add.apply({ k: 10 }, [1, 1]); }),
  make('closures-are-made-for-each-element', function () { const adders = [1, 2, 3, 4].map((k) => (v) => v + k); return adders[this.thread.x](10); }),
  make('a-closure-is-used-in-its-own-turn', function () { let s = 0; for (let i = 0; i < 3; i++) { const times = (v) => v * i; s += [1, this.thread.x].map(times)[1]; } return s; }),
  make('a-closure-cannot-outlive-its-turn', function () { let f = () => 0; for (let i = 0; i < 3; i++) if (i === this.thread.x) f = () => i; return f(); }, { error: { line: 1, says: /turn of the loop/ } }),
  make('closures-cannot-be-pushed-in-a-loop', function () { const fs = []; for (let i = 0; i < 4; i++) fs.push(() => i); return fs[this.thread.x](); }, { error: { line: 1, says: /turn of the loop/ } }),
  make('a-scene-of-closures-around-the-kernel', function () { return scene([this.thread.x, 1]); }, {
    helpers: ['const disc = (c, r) => (p) => Math.hypot(p[0] - c[0], p[1] - c[1]) - r;', 'const union = (...all) => (p) => Math.min(...all.map((f) => f(p)));', 'const scene = union(disc([0, 0], 1), disc([3, 1], 0.5));'],
  }),
  make('a-constant-table-of-functions', function () { return EASINGS[this.thread.x % 2](0.3) + BY_NAME[this.thread.x < 2 ? 'up' : 'down'](1); }, { helpers: ['const EASINGS = [(t) => t * t, (t) => 1 - t];', 'const BY_NAME = { up: (v) => v + 1, down: (v) => v - 1 };'] }),
  make('state-around-the-kernel-is-refused', function () { return next(); }, { helpers: ['const next = ((n) => () => n++)(0);'], error: { says: /outside the kernel|not a constant/ } }),
  { name: 'a-callback-is-no-kernel', size: [2], source: 'const square = (v) => v * v;\nfunction k() { return [1, this.thread.x].map(square); }\n', expected: [[1, 0], [1, 1]] },

  make('a-long-tail-call', function () { const sum = (n, total) => { if (n === 0) return total; return sum(n - 1, total + n); }; return sum(1000 + this.thread.x, 0); }),
  make('tail-calls-between-two', function () { return isEven(this.thread.x * 33); }, { helpers: [function isEven(n) { return n === 0 || isOdd(n - 1); }, function isOdd(n) { return n !== 0 && isEven(n - 1); }] }),
  make('a-tail-call-searches-an-input', function (sorted) { return search(sorted, this.thread.x * 2.5, 0, sorted.length); }, {
    args: { sorted: [0, 1, 2, 3, 5, 8, 13] }, helpers: [function search(a, v, low, high) { if (low >= high) return low; const mid = (low + high) >> 1; return a[mid] < v ? search(a, v, mid + 1, high) : search(a, v, low, mid); }],
  }),
  make('a-tail-call-passes-a-function-and-an-object', function () { const step = (f, p, n = 0) => (p.x > 50 ? { n, p } : step(f, { x: f(p.x) }, n + 1)); const { n, p } = step((v) => v * 2 + 1, { x: this.thread.x }); return [n, p.x]; }),
  make('a-tail-call-swaps-its-arguments', function () { const fib = function go(n, a, b) { return n === 0 ? a : go(n - 1, b, a + b); }; return fib(10 + this.thread.x, 0, 1); }),
  make('a-tree-of-calls', function () { const fib = (n, x) => (n < 2 ? x + n : fib(n - 1, x) + fib(n - 2, x)); return fib(7, this.thread.x); }),
  make('a-depth-that-counts-up', function (a) { return fold(a, 0, 0); }, { args: { a: random([8], 1) }, helpers: ['const DEPTH = 3;', function fold(a, at, depth) { return depth >= DEPTH ? a[at] * this.thread.x : fold(a, 2 * at, depth + 1) - 0.5 * fold(a, 2 * at + 1, depth + 1); }] }),
  make('tail-and-other-calls-together', function () { const walk = (v, depth) => { if (!depth) return [v, 0]; if (v > 2) return walk(v - 2, depth - 1); const [a, b] = walk(v + 1.5, depth - 1); return [a, b + 1]; }; return walk(this.thread.x, 4); }),
  make('a-constant-tree-is-walked', function () { const sum = (node) => (node ? node.v * this.thread.x + sum(node.left) + sum(node.right) : 0); return sum(TREE); }, { helpers: ['const TREE = { v: 1, left: { v: 2, left: null, right: null }, right: { v: 3, left: { v: 4, left: null, right: null }, right: null } };'] }),
  make('a-depth-from-the-thread-is-refused', function () { const fib = (n) => { if (n < 2) return n; const a = fib(n - 1); const b = fib(n - 2); return a + b; }; return fib(this.thread.x); }, { error: { line: 1, says: /calls itself[^]*stack/ } }),
];
