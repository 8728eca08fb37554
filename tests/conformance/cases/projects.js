// Kernels as projects keep them: over several files, in TypeScript, in pages, and deep in other code.
const lines = (...text) => `${text.join('\n')}\n`;
const a = [1.5, -2, 4.25, 8];

module.exports = [
  // Imports.
  {
    name: 'imports-of-every-form-through-a-cycle', size: [4], tolerance: 0, args: { a },
    files: {
      'main.js': lines(
        "import twice, { OFFSETS as offsets } from './lib/scale.js';",
        "import * as lib from './lib';",
        'export const GAIN = 2;',
        'export default function (a) { return lib.lift(twice(a[this.thread.x])) + offsets[this.thread.x % 2]; }'),
      'lib/scale.js': lines(
        "import { GAIN } from '../main.js';",
        'export const OFFSETS = [10, 20];',
        'export default (v) => v * GAIN;'),
      'lib/index.js': lines("export * from './lift';"),
      'lib/lift.js': lines('const GAIN = 0.5;', 'export function lift(v) { return v + GAIN; }'),
    },
    kernel: function (a) { return a[this.thread.x] * 2 + 0.5 + [10, 20][this.thread.x % 2]; },
  },
  {
    name: 'required-kernel-helpers-and-json-settings', entry: 'scale', tolerance: 0, args: { a },
    files: {
      'main.js': lines(
        "const { GPU } = require('gpu.js');",
        "const { body, helpers } = require('./kernel');",
        "const scale = new GPU().createKernel(body, require('./settings.json')).setFunctions(helpers);"),
      'kernel.js': lines(
        'exports.helpers = [function square(v) { return v * v; }];',
        'exports.body = function (a) { return square(a[this.thread.x]) * this.constants.gain; };'),
      'settings.json': '{ "output": [4], "constants": { "gain": 3 } }',
    },
    expected: a.map((v) => v * v * 3),
  },
  {
    name: 'files-given-together-share-a-scope', size: [4], given: ['util.js', 'main.js'], tolerance: 0, args: { a },
    files: {
      'util.js': lines('var STEP = 4;', 'function stepped(v) { return v + STEP; }'),
      'main.js': lines('function shift(a) { return stepped(a[this.thread.x]) * STEP; }'),
    },
    expected: a.map((v) => (v + 4) * 4),
  },
  {
    name: 'error-in-an-imported-helper-is-placed-in-its-file', size: [4], args: { a }, error: { file: 'lib/f.js', line: 2, says: /gian/ },
    files: {
      'main.js': lines("import { f } from './lib/f.js';", 'export default (a) => f(a[this.thread.x]);'),
      'lib/f.js': lines('export function f(v) {', '  return v * gian;', '}'),
    },
  },
  {
    name: 'helper-from-a-missing-file', size: [4], error: { line: 2, says: /gone\.js/ },
    source: lines("import { f } from './gone.js';", 'export default function () { return f(this.thread.x); }'),
  },

  // TypeScript.
  {
    name: 'typescript-types-are-skipped', tolerance: 0, args: { a },
    files: {
      'main.ts': lines(
        "import { GPU, type IKernelFunctionThis } from 'gpu.js';",
        "import { Mode, apply } from './modes';",
        'interface Constants { mode: Mode }',
        'function body(this: IKernelFunctionThis<Constants>, a: number[], gain: number = 2): [number, number] {',
        '  const v = a[this.thread.x]! as number;',
        '  return [apply(this.constants.mode, v) * gain, Mode.Negate];',
        '}',
        'export class Filter {',
        '  private readonly kernel = new GPU().createKernel<typeof body>(body)',
        '    .setConstants<Constants>({ mode: Mode.Square }).setOutput([4] as const);',
        '}'),
      'modes.ts': lines(
        'export enum Mode { Keep, Square, Negate }',
        'export const apply = (mode: Mode, v: number): number => (mode === Mode.Square ? v * v : v);'),
    },
    expected: a.map((v) => [v * v * 2, 2]),
  },
  {
    name: 'typescript-non-null-marks-keep-precedence', size: [4], tolerance: 0, args: { a },
    files: {
      'main.ts': lines('export default function (this: any, a: number[]) { return 1 + a[this.thread.x]! * a[3]! - a[1]! / 2; }'),
    },
    expected: a.map((v) => 1 + v * a[3] - a[1] / 2),
  },
  {
    name: 'typescript-setter-behind-an-optional-chain', tolerance: 0,
    files: {
      'main.ts': lines(
        'class Gain {',
        '  private kernel?: IKernelRunShortcut;',
        '  init(gpu: GPU) {',
        '    this.kernel = gpu.createKernel(function () { return this.constants.gain; }, { output: [1], constants: { gain: 1 } });',
        '    this.kernel?.setConstants({ gain: 2 });',
        '  }',
        '}'),
    },
    expected: [2],
  },

  // Pages.
  {
    name: 'page-with-inline-and-relative-scripts', tolerance: 0, args: { a },
    files: {
      'site/index.html': lines(
        '<!DOCTYPE html>',
        '<p>1 < 2<br><script src="https://example.com/gpu-browser.min.js"></script>',
        '<script type="x-shader/x-fragment">void main() {}</script>',
        '<script src="js/clamp.js"></script>',
        '<script>const LIMIT = 3;</script>',
        '<script>',
        '  window.onload = () => new GPU().createKernel(function (a) { return clamp(a[this.thread.x]); }).setOutput([4])(data);',
        '</script>'),
      'site/js/clamp.js': lines('function clamp(v) { return v < LIMIT ? v : LIMIT; }'),
    },
    expected: [1.5, -2, 3, 3],
  },
  {
    name: 'error-in-a-page-is-at-the-line-of-the-page', error: { file: 'index.html', line: 5, says: /raduis/ },
    files: {
      'index.html': lines(
        '<html>',
        '<body>',
        '<script>',
        '  const k = new GPU().createKernel(function () {',
        '    return raduis;',
        '  }, { output: [4] });',
        '</script>'),
    },
  },

  // What stands around a kernel.
  {
    name: 'minified-bundle', entry: ':1', tolerance: 0, args: { t: a },
    source: '!function(){"use strict";var e={n:2};const{abs:r}=Math;function n(t){return r(t)}(new o.GPU).addFunction(n)'
      + '.createKernel((function(t){return(0,n)(t[this.thread.x])*this.constants.n}),{output:[4],constants:e,graphical:!1})([1])}();',
    expected: a.map((v) => Math.abs(v) * 2),
  },
  {
    name: 'kernel-given-as-a-string', tolerance: 0, args: { a },
    source: lines('const gain = 3;', 'gpu.createKernel(`function (a) { return a[this.thread.x] * ${gain}; }`, { output: [4] });'),
    expected: a.map((v) => v * 3),
  },
  {
    name: 'table-built-by-a-function', size: [4], tolerance: 0,
    helpers: [lines(
      'function pascal(n) { const row = [1]; for (let k = 0; k < n; k++) row.push(row[k] * (n - k) / (k + 1)); return row; }',
      'const WEIGHTS = pascal(3).map((w) => w / 8);')],
    kernel: function () { return WEIGHTS[this.thread.x]; },
  },
  {
    name: 'table-that-the-script-changes-through-an-alias', size: [2], error: { line: 3, says: /TABLE/ },
    source: lines(
      'const TABLE = [1, 2];',
      'const clear = (values) => values.fill(0);',
      'module.exports = function () { return TABLE[this.thread.x]; };',
      'clear(TABLE);'),
  },
  {
    name: 'table-that-escapes-names-the-flag', size: [2], error: { line: 3, says: /line 2[^]*--const TABLE=/ },
    source: lines('const TABLE = [1, 2];', 'chart.draw(TABLE);', 'module.exports = function () { return TABLE[this.thread.x]; };'),
  },
  {
    name: 'table-that-escapes-comes-from-the-flag', size: [2], constants: { TABLE: [5, 6] }, expected: [5, 6],
    source: lines('const TABLE = [1, 2];', 'chart.draw(TABLE);', 'module.exports = function () { return TABLE[this.thread.x]; };'),
  },
  {
    name: 'kernel-that-escapes-names-the-flag', error: { line: 2, says: /may change it[^]*--size/ },
    source: lines('const k = gpu.createKernel(function () { return 1; }, { output: [2] });', 'panel.fit(k);'),
  },
  {
    name: 'kernel-map-of-two-aliases-of-one-function', tolerance: 0, args: { a },
    source: lines(
      'function half(v) { return v / 2; }',
      "gpu.createKernelMap({ one: alias('first', half), two: alias('second', half) },",
      '  function (a) { return second(first(a[this.thread.x])) + 1; }, { output: [4] });'),
    expected: { result: a.map((v) => v / 4 + 1), one: a.map((v) => v / 2), two: a.map((v) => v / 4) },
  },
  {
    name: 'size-set-at-run-time-names-the-flag', error: { line: 2, says: /--size/ },
    source: lines('const k = gpu.createKernel(function () { return 1; });', 'k.setOutput([canvas.width]);'),
  },
  {
    name: 'size-of-zero-is-refused-at-its-line', error: { line: 2, says: /at least 1[^]*--size/ },
    source: lines('const k = gpu.createKernel(function () { return 1; },', '  { output: [0] });'),
  },
  {
    name: 'constant-set-at-run-time-names-the-flag', error: { says: /--const/ },
    source: lines('gpu.createKernel(function () { return this.constants.t; }, { output: [1], constants: { t: Date.now() } });'),
  },
  {
    name: 'kernel-map-in-array-form', tolerance: 0, args: { a },
    source: lines(
      'gpu.createKernelMap([function half(v) { return v / 2; }, function next(v) { return v + 1; }],',
      '  function (a) { return next(half(a[this.thread.x])) * 2; }, { output: [4] });'),
    expected: { result: a.map((v) => v + 2), 0: a.map((v) => v / 2), 1: a.map((v) => v / 2 + 1) },
  },
  {
    name: 'native-function', backends: ['fragment', 'compute'], tolerance: 0, args: { a },
    source: lines(
      "gpu.addNativeFunction('spread', `vec2 spread(float v, int by) {",
      '  return vec2(v - float(by), v + float(by));',
      '}`);',
      'gpu.createKernel(function (a) { return spread(a[this.thread.x], this.thread.x); }).setOutput([4]);'),
    expected: a.map((v, x) => [v - x, v + x]),
  },
  {
    name: 'native-function-with-no-parameters', backends: ['fragment', 'compute'], tolerance: 0,
    source: lines(
      "gpu.addNativeFunction('third', 'int third() { return 3; }');",
      'gpu.createKernel(function () { return third() * this.thread.x; }).setOutput([2]);'),
    expected: [0, 3],
  },
  {
    name: 'native-functions-share-injected-code', backends: ['fragment', 'compute'], tolerance: 0,
    source: lines(
      "gpu.injectNative('float twice(float v) { return 2.0 * v; }');",
      "gpu.addNativeFunction('up', 'float up(float v) { return twice(v) + 1.0; }');",
      "gpu.addNativeFunction('down', 'float down(float v) { return twice(v) - 1.0; }');",
      'gpu.createKernel(function () { return [up(this.thread.x), down(this.thread.x)]; }).setOutput([2]);'),
    expected: [[1, -1], [3, 1]],
  },
  {
    name: 'kernel-map-by-its-setting', tolerance: 0,
    source: lines(
      "const subKernels = [{ name: 'half', property: 'halves', source: function half(v) { return v / 2; } }];",
      'gpu.createKernel(function () { return half(this.thread.x) + 1; }, { output: [2], subKernels });'),
    expected: { result: [1, 1.5], halves: [0, 0.5] },
  },
  {
    name: 'error-in-a-native-function-is-at-its-line', backends: ['fragment', 'compute'], error: { line: 3, says: /gian/ },
    source: lines(
      "gpu.addNativeFunction('scaled', `",
      '  float scaled(float v) {',
      '    return v * gian;',
      '  }`);',
      'gpu.createKernel(function () { return scaled(this.thread.x); }).setOutput([4]);'),
  },
];
