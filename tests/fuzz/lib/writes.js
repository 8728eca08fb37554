// Kernels that write to their arguments: to cells of a thread's own, to shared ones, and now and then in a race.
// The oracle runs the threads in turn and notes who touches each cell. So it knows which kernels must be refused.
'use strict';
const { grid, typed, Typed } = require('../../conformance/lib/data');
const { Builder } = require('./builder');
const { node, print, statement, statements } = require('./tree');

const RACE = 'a race';
const CLASSES = { u8: Uint8Array, i8: Int8Array, u16: Uint16Array, i16: Int16Array, u32: Uint32Array, i32: Int32Array, f32: Float32Array, f64: Float64Array };
const OPERATIONS = { '+': (a, b) => a + b, '-': (a, b) => a - b, '|': (a, b) => a | b, '&': (a, b) => a & b, '^': (a, b) => a ^ b, min: Math.min, max: Math.max };

/** An argument of the oracle's. Each cell has a list of who touched it, and how. */
class WatchedArray {
  constructor({ type, values }, context) {
    this.shape = Array.isArray(values[0]) ? [values.length, values[0].length] : [values.length];
    this.cells = CLASSES[type].from(values.flat());
    this.touches = Array.from(this.cells, () => []);
    this.context = context;
  }

  /** The cell's position, or nothing outside the array. */
  touch(at, how, value) {
    if (at.some((i, axis) => !(i >= 0 && i < this.shape[axis]))) return undefined;
    const position = at.reduce((sum, i, axis) => sum * this.shape[axis] + i, 0);
    const others = this.touches[position].filter((other) => other.thread !== this.context.thread);
    if (others.some((other) => other.how !== how)) this.context.hasRace = true;
    if (how === 'store' && others.some((other) => other.value !== value)) this.context.isUnsettled = true;
    // Two threads for each way of touching a cell are enough to find any race.
    if (how === 'store' || this.touches[position].filter((other) => other.how === how && other.thread !== this.context.thread).length < 2) {
      this.touches[position].push({ thread: this.context.thread, how, value });
    }
    return position;
  }

  read(at) { return this.cells[this.touch(at, 'read')] ?? NaN; }

  store(at, value) { this.put(this.touch(at, 'store', value), value); }

  update(at, operation, value) {
    const position = this.touch(at, operation === '-' ? '+' : operation);
    if (Number.isNaN(value)) this.context.isUnsettled = true;
    this.put(position, OPERATIONS[operation](this.cells[position], value));
  }

  put(position, value) {
    if (position === undefined) return;
    if (Math.abs(value) > 2 ** 18) this.context.isUnsettled = true;
    this.cells[position] = value;
  }

  get values() { return grid(this.shape, (i, j) => this.cells[j === undefined ? i : i * this.shape[1] + j]); }
}

/** RACE, the written arrays, or null where the answer is not fixed or not exact. */
function oracle(c) {
  const context = {};
  const module = {};
  const code = print(c.tree, 'checked');
  // Shrinking may have taken a statement out of its loop.
  if (code.split(/^for [^]*?^}/m).some((outside) => /\bk\b/.test(outside))) return null;
  new Function('R', 'module', code)({ note: (value) => value }, module);
  const args = Object.entries(c.args).map(([key, value]) => (c.written.includes(key) ? new WatchedArray(value, context) : value instanceof Typed ? value.values : value));
  const [width, height = 1] = c.size;
  grid([height, width], (y, x) => {
    context.thread = y * width + x;
    module.exports.apply({ thread: { x, y, z: 0 }, output: { x: width, y: height }, constants: c.constants }, args);
  });
  const changed = c.written.filter((key) => new RegExp(`${key}\\.(store|update)`).test(code));
  if (context.hasRace) return RACE;
  if (context.isUnsettled || changed.length === 0) return null;
  return Object.fromEntries(changed.map((key) => [key, args[Object.keys(c.args).indexOf(key)].values]));
}

class WritingKernel extends Builder {
  constructor(random, traits) {
    super(random, traits);
    this.width = random.pick([4, 8, 12, 24, 64, 300, 1200, 4800]);
    this.height = random.chance(0.3) && this.width < 1000 ? random.pick([2, 3, 9]) : 0;
    this.threads = this.width * (this.height || 1);
    this.args.v = typed('i32', grid([this.threads], () => random.int(0, 9)));
  }

  /** Mostly the number that a pattern needs. One that is a little off may make a race. */
  nearly(value) { return this.count(this.random.chance(0.08) ? Math.max(1, value + this.random.pick([-1, 1])) : value); }

  /** A layout gives an array's shape, a cell's indices, and any loop that goes around its accesses. */
  ownCells() {
    const { random, threads } = this;
    const n = random.pick([2, 3, 4]);
    const half = random.pick([1, 2, 4]);
    const id = this.height ? random.pick([`(y * ${this.nearly(this.width)} + x)`, `(y + ${this.nearly(this.height)} * x)`]) : 'x';
    const [stride, limit] = [this.nearly(n), this.nearly(n)];
    const slot = () => random.int(0, n - 1);
    return random.choose([
      [2, () => ({ shape: [threads + random.int(-1, 1)], cell: () => [random.chance(0.05) ? `${id} + 1` : id] })],
      [this.height ? 3 : 0, () => ({ shape: [this.height, this.width], cell: () => ['y', random.chance(0.05) ? 'x - 1' : 'x'] })],
      [2, () => ({ shape: [threads, n], cell: () => [id, random.pick([slot(), 'k', `v[t] % ${n}`])], loop: `let k = 0; k < ${limit}; k++` })],
      [1, () => ({ shape: [n, threads], cell: () => [random.pick([slot(), 'k']), id], loop: `let k = ${n - 1}; k >= 0; k--` })],
      [2, () => ({ shape: [threads * n], cell: () => [`${id} * ${stride} + ${random.pick([slot(), 'k'])}`], loop: `let k = 0; k < ${limit}; k++` })],
      [2, () => ({ shape: [threads * n - 1], cell: () => [random.pick(['k', `${id} * ${stride}`])], loop: `let k = ${id} * ${stride}; k < Math.min(${id} * ${stride} + ${limit}, ${threads * n - 1}); k++` })],
      [1, () => ({ shape: [threads * n], cell: () => ['k'], loop: `let k = ${id}; k < ${threads * n}; k += ${this.nearly(threads)}` })],
      [this.height ? 0 : 1, () => ({ shape: [threads / 4, 4], cell: () => [random.pick(['x >> 2', 'Math.floor(x / 4)', '(x - x % 4) / 4']), random.pick(['x & 3', `x % ${this.nearly(4)}`])] })],
      [this.height ? 0 : 1, () => ({ shape: [threads * 2], cell: () => [`(x - x % ${half}) * 2 + x % ${half} + ${random.pick([0, this.nearly(half)])}`] })],
      [0.5, () => ({ shape: [threads], cell: () => [`${threads - 1} - ${id}`] })],
    ]);
  }

  sharedCells() {
    const { random } = this;
    const [rows, length] = [random.pick([0, 0, 3]), random.pick([1, 7, 10, 256, 9000])];
    const index = () => random.pick(['v[t]', 'v[t] - 1', `t % ${length}`, `(t * 31 + v[t]) % ${length + 2}`, '0']);
    return { shape: rows ? [rows, length] : [length], cell: () => (rows ? [random.pick(['k', 't % 4']), index()] : [index()]), loop: 'let k = 0; k < 2; k++' };
  }

  /** Cells that only a test keeps from other threads, as in a red-black sweep or an elimination. A wrong test makes a race. */
  guardedCells() {
    const { random, width, height } = this;
    const [pivot, phase] = [this.count(random.int(0, 3)), this.count(random.int(0, 1))];
    const either = (usual, ...others) => (random.chance(0.85) ? random.pick(usual) : random.pick(others));
    const parity = (sum) => either(
      [`(${sum}) % 2 === ${phase}`, `((${sum}) & 1) !== ${phase}`, `(${sum} + ${phase}) % 2`, `!((${sum} - ${phase}) & 1)`, `(${sum}) % 3 === ${phase}`],
      `(${sum}) % 3 !== ${phase}`, `(${sum}) % 2 !== ${pivot}`, `(${sum}) % 3`, `(${sum}) & 2`);
    const beside = (i) => either([`${i} > ${pivot}`, `${i} !== ${pivot}`, `!(${i} >= ${pivot})`, `${i} - ${pivot}`], `${i} >= ${pivot}`, `!(${i} > ${pivot})`, `${i} === ${pivot}`);
    const step = (i) => `${i} ${either(['+ 1', '- 1'], '+ 2', '- 3')}`;
    const ordered = (a, b) => either([`${a} < ${b}`, `!(${a} <= ${b})`], `${a} !== ${b}`, `${a} <= ${b} + 1`);
    const mirror = `${width - 1} - x`;
    const [test, others] = random.pick(height ? [
      [parity(either(['x + y', 'x - y'], 'x', 'x + 2 * y')), [['y', step('x')], [step('y'), 'x']]],
      [`${beside('x')} ${either(['&&'], '||')} ${beside('y')}`, [['y', pivot], [pivot, 'x'], [pivot, pivot]]],
      [ordered('x', 'y'), [['x', 'y']]],
    ] : [[parity('x'), [[step('x')]]], [beside('x'), [[pivot]]], [ordered('x', mirror), [[mirror]]]]);
    const own = height ? ['y', 'x'] : ['x'];
    return { shape: [height, width].filter(Boolean), cell: () => own, source: () => random.pick([own, ...others, ...others]), test };
  }

  /** The statements that work on one array. */
  array(key) {
    const { random } = this;
    const type = random.pick(['f32', 'f32', 'f32', 'i32', 'u32', 'u8', 'i8', 'u16', 'i16', ...(this.doubles ? ['f64'] : [])]);
    const isShared = random.chance(0.45);
    const layout = isShared ? this.sharedCells() : random.chance(0.3) ? this.guardedCells() : this.ownCells();
    // A spin lock is too slow for thousands of threads on a software renderer.
    this.args[key] = typed(type === 'f64' && this.threads > 256 ? 'f32' : type, grid(layout.shape, () => random.int(0, 12)));
    const place = (cell) => key + cell.map((i) => `[${i}]`).join('');
    const given = () => node('number', random.pick(['1', 'v[t]', 't % 5', '(v[t] + (x & 1))', ...(type[0] === 'f' ? ['v[t] / 4'] : [])]));
    const read = (cell = (layout.source ?? layout.cell)()) => node('number', [place(cell), `${key}.read([${cell}])`]);
    const store = (value, cell = layout.cell()) => statement([`${place(cell)} = @0;`, `${key}.store([${cell}], @0);`], value);
    const update = (operation, cell = layout.cell()) => {
      const at = place(cell);
      const ways = operation[0] === 'm' ? [`${at} = Math.${operation}(${at}, @0);`, `${at} = Math.${operation}(@0, ${at});`]
        : [`${at} ${operation}= @0;`, `${at} = ${at} ${operation} (@0);`, `[@0].forEach((by) => (${at} ${operation}= by));`];
      return statement([random.pick(ways), `${key}.update([${cell}], '${operation}', @0);`], given());
    };
    const anyOperation = () => random.pick(['+', '+', '+', ...Object.keys(OPERATIONS)]);
    const operation = anyOperation();
    // The cell itself is never a term here, since that would be an update.
    const mix = () => store(node('number', random.pick(['(@0 * 2 - @1) % 50', 'Math.abs(@0 - @1)', '@0 > 5 ? @1 : 3']), read(), random.pick([read, given])()));
    const one = () => {
      if (!isShared) return random.pick([mix, mix, () => store(given()), () => update(anyOperation())])();
      return random.choose([[12, () => update(operation)], [0.5, () => update(anyOperation())], [0.5, mix]]);
    };
    const guarded = () => statement(`if (${random.pick(['true', 'true', 'true', 'v[t] > 2', 'x % 3 !== 1'])}) @0`, one());
    const body = isShared && random.chance(0.15) ? store(node('number', '7')) : statements(random.several(1, 3, guarded));
    if (layout.test) return statement(random.pick([`if (${layout.test}) {\n@0\n}`, `do {\nif (!(${layout.test})) break;\n@0\n} while (false);`]), body);
    return layout.loop ? statement(`for (${layout.loop}) {\n@0\n}`, body) : body;
  }

  build() {
    const written = ['p', 'q'].slice(0, this.random.int(1, 2));
    const body = node('body', 'const t = y * this.output.x + x;\n@0', statements(written.map((key) => this.array(key))));
    const size = [this.width, this.height].filter(Boolean);
    // A refusal is documented wherever the compiler has no proof, as for two cells that only happen to differ.
    return this.finish(size, body, { bounds: 'nan', written, oracle, mayBeRefused: /another thread/ });
  }
}

const writesCase = (random, traits) => new WritingKernel(random, traits).build();

module.exports = { RACE, writesCase };
