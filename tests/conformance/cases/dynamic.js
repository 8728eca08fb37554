// Whole files, each with one construct that a shader has no word for.
const lines = (...text) => `${text.join('\n')}\n`;
const a = [1.5, -2, 4.25, 8];

module.exports = [
  {
    name: 'recursion-through-two-helpers', size: [4],
    source: lines(
      'module.exports = function () { return even(this.thread.x); };',
      'function even(n) { return n === 0 ? 1 : odd(n - 1); } function odd(n) { return n === 0 ? 0 : even(n - 1); }'),
  },
  {
    name: 'null', size: [4], args: { a },
    source: lines(
      'module.exports = function (a) {',
      '  let best = null;',
      '  if (a[this.thread.x] > 0) best = a[this.thread.x];',
      '  return best;',
      '};'),
  },
  {
    name: 'typeof', size: [4], args: { a, k: 2 },
    source: lines(
      'module.exports = function (a, k) {',
      '  const v = a[this.thread.x];',
      '  return typeof v === typeof k ? v : k;',
      '};'),
  },
  {
    name: 'comparing-a-read-with-undefined', size: [4], args: { a },
    source: lines(
      'module.exports = function (a) {',
      '  const next = a[this.thread.x + 1];',
      '  if (next === undefined) return 0;',
      '  return next;',
      '};'),
  },
  {
    name: 'class-in-a-kernel', size: [4],
    source: lines(
      'module.exports = function () {',
      '  class Units { static inch(v) { return v * 2.54; } }',
      '  return Units.inch(this.thread.x);',
      '};'),
  },
  {
    name: 'array-grown-by-push', size: [4], args: { a },
    source: lines(
      'module.exports = function (a) {',
      '  const kept = [0];',
      '  if (a[this.thread.x] > 0) kept.push(a[this.thread.x]);',
      '  return kept[kept.length - 1];',
      '};'),
  },
  {
    name: 'function-chosen-at-run-time', size: [4], args: { a },
    source: lines(
      'function raise(v) { return v + 1; }',
      'function lower(v) { return v - 1; }',
      'module.exports = function (a) {',
      '  const change = a[this.thread.x] > 0 ? raise : lower;',
      '  return change(a[this.thread.x]);',
      '};'),
  },
  {
    name: 'throw-on-a-path-that-no-thread-takes', size: [4], args: { a },
    source: lines(
      'module.exports = function (a) {',
      '  const v = a[this.thread.x];',
      '  if (v > 1000) throw v;',
      '  return v;',
      '};'),
  },
  {
    name: 'this-of-a-method-that-its-object-has', size: [4],
    source: lines(
      'const shapes = { box: { output: { x: 77 }, width() {',
      '  const own = () => {',
      '    const { output } = this;',
      '    return output.x; };',
      '  return own(); } } };',
      'module.exports = function () { return shapes.box.width(); };'),
  },
  {
    name: 'case-undefined', size: [4], args: { a },
    source: lines(
      'module.exports = function (a) {',
      '  switch (a[this.thread.x + 1]) {',
      '    case undefined: return 0;',
      '    default: return 1;',
      '  }',
      '};'),
  },
  {
    name: 'empty-array-grown-by-index', size: [4], args: { a },
    source: lines(
      'module.exports = function (a) {',
      '  const copy = [];',
      '  for (let i = 0; i < 4; i++) copy[i] = a[i];',
      '  return copy[this.thread.x];',
      '};'),
  },
];
