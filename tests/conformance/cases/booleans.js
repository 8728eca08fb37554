// Arrays of booleans. They are stored as 0 and 1, which must not show where JavaScript tells true from 1.
const { grid } = require('../lib/data');

const lines = (...text) => `${text.join('\n')}\n`;
const board = grid([9, 9], (y, x) => (3 * y + x) % 4 === 0);
const table = [[2.5, true], [1, false], [0, true]];
const tellsWhich = { line: 2, says: /'rows' holds both numbers and booleans[^]*--arg-type rows=f32/ };

module.exports = [
  {
    name: 'an-argument-of-booleans', size: [9, 9], tolerance: 0, args: { cells: board },
    kernel: function (cells) {
      const row = cells[this.thread.y], cell = row[this.thread.x];
      let matched = 0;
      switch (cell) {
        case 1: matched = 1; break;
        case true: matched = 2; break;
        case false: matched = 3;
      }
      const copy = [row[0], row[1]];
      return [cell === true, cell !== false, cell === 1, cell == 1, cell + 1, matched, copy[1] === false, Number.isInteger(cell)];
    },
  },
  {
    name: 'booleans-beside-an-argument-of-numbers', size: [4], tolerance: 0, args: { flags: [true, false, true, false], ones: [1, 0, 1, 0] },
    kernel: function (flags, ones) {
      const x = this.thread.x, either = x < 2 ? flags : ones;
      return [flags[x] === ones[x], flags[x] == ones[x], either[x] === true, either[x] === 0];
    },
  },
  {
    name: 'constants-of-booleans', size: [9], tolerance: 0, constants: { long: board, short: board[0], mixed: [1, true, 0] },
    kernel: function () {
      const { long, short, mixed } = this.constants, x = this.thread.x;
      return [long[x][x % 2] === true, short[x] === false, mixed[x % 3] === true, mixed[x % 3] === 1];
    },
  },
  {
    name: 'a-pipeline-passes-booleans-on', entry: 'both', args: { given: [true, false] }, tolerance: 0, expected: [[1, 0], [0, 1]],
    source: lines(
      'const isOn = gpu.createKernel(function (a) { return a[this.thread.x] === true; }).setOutput([2]);',
      'const stack = gpu.createKernel(function (a, b) { return (this.thread.y ? b : a)[this.thread.x]; }).setOutput([2, 2]);',
      'const both = gpu.createPipeline(function (given) { return stack(isOn(given), isOn([false, true])); });'),
  },
  {
    name: 'a-boolean-from-outside-its-array-is-not-false', size: [3], tolerance: 0, args: { flags: [true, false] },
    kernel: function (flags) {
      const own = [false, true], at = (i) => flags[i];
      let given = false, local = true;
      if (this.thread.x > 0) [given, local] = [flags[this.thread.x], own[this.thread.x]];
      const passed = given;
      return [given === false, local === false, passed + 1, at(this.thread.x) === false, at(this.thread.x) + 1, !given];
    },
  },
  {
    name: 'an-index-that-is-at-times-a-boolean', size: [4], tolerance: 0, args: { a: [10, 20, 30, 40] },
    kernel: function (a) {
      const x = this.thread.x, own = [1, 2, 3, 4];
      let i = x;
      if (x === 2) i = x > 0;
      return [a[x > 1 && x], a[i], own[i]];
    },
  },
  {
    name: 'a-table-with-a-column-of-booleans', size: [3], tolerance: 0, args: { rows: table },
    kernel: function (rows) {
      const [weight, isOn] = rows[this.thread.x], pick = (row) => row[1];
      let last = 0;
      for (const row of rows) last = pick(row);
      return [isOn ? weight : -1, isOn == true, +isOn === 1, last + 1, Number.isNaN(isOn)];
    },
  },
  ...Object.entries({
    'compared-strictly': 'return rows[0][1] === true;',
    'compared-through-a-variable': 'let v = 0; for (const row of rows) v = row[1]; return v !== 1;',
    'switched-on': 'switch (rows[0][1]) { case true: return 1; default: return 2; }',
    'used-as-an-index': 'return rows[rows[0][1]][0];',
    'tested-as-a-number': 'return Number.isFinite(rows[0][1]);',
  }).map(([name, body]) => ({
    name: `numbers-and-booleans-${name}`, size: [1], args: { rows: table }, error: tellsWhich,
    source: lines('function f(rows) {', `  ${body}`, '}'),
  })),
  {
    name: 'an-element-type-makes-them-numbers', size: [3], tolerance: 0, expected: [1, 0, 1],
    args: { rows: table }, flags: ['--arg-type', 'rows=f32'],
    kernel: function (rows) { return rows[this.thread.x][1] === 1; },
  },
  { name: 'a-boolean-or-a-negation-is-among-three-in-a-minimum', size: [3, 2], tolerance: 0, kernel: function () { const { x, y } = this.thread, held = +(x > 0); return [Math.min(x, -y, 5 - x), Math.min(x, x <= 5, 0), Math.min(Math.min(x, held), 2 - x)]; } },
];
