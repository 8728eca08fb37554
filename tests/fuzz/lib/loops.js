// The second family: the loops that the optimiser takes, on grids that have both edge and inner blocks.
'use strict';
const { grid, typed } = require('../../conformance/lib/data');
const { literal } = require('./expressions');
const { checked, list, node, statement, statements } = require('./tree');

const name = (text) => node('index', text);

class LoopKernel {
  /**
   * With `inexact`, the inputs are any floats, and the operations any that round. With `tiled`, the loops are long
   * enough, and the grids wide enough, for several chunks of a shared tile.
   */
  constructor(random, { inexact, tiled }) {
    Object.assign(this, { random, inexact, tiled, args: {}, constants: {}, before: [] });
    this.width = random.pick(tiled ? [32, 37, 64, 67] : [5, 16, 17, 23, 32, 37, 64, 67]);
    this.height = random.pick(tiled ? [19, 33, 40] : [3, 8, 9, 16, 19, 33]);
    this.batch = random.chance(0.15) ? random.int(2, 3) : 0;
    this.sums = random.pick([['s'], ['s'], ['s'], ['s', 't'], ['s', 't', 'u']]);
  }

  /** A count, as a literal, an argument or a constant. */
  count(value) {
    const key = `n${Object.keys(this.args).length}_${Object.keys(this.constants).length}`;
    return this.random.choose([
      [1, () => String(value)],
      [1, () => { this.args[key] = value; return key; }],
      [1, () => { this.constants[key] = value; return `this.constants.${key}`; }],
    ]);
  }

  /** Adds an input. Returns its name, and a function that reads it at indices that are given as text. */
  input(key, wanted) {
    const { random } = this;
    const isBatched = this.batch && random.chance(0.7);
    // Now and then an axis is short, so that reads leave the array.
    const shape = [...(isBatched ? [this.batch] : []), ...wanted].map((n) => (n > 2 && random.chance(0.04) ? n - 1 : n));
    const element = random.chance(0.2) ? random.pick(['u8', 'i8', 'i16', 'u16', 'i32', 'u32', 'f16']) : 'f32';
    const value = () => {
      if (element === 'f32' && this.inexact) return Math.fround(random.next() * 4 - 1.5);
      return random.int(element[0] === 'u' ? 0 : -4, 6) / (element[0] === 'f' ? random.pick([1, 2]) : 1);
    };
    this.args[key] = element === 'f32' ? grid(shape, value) : typed(element, grid(shape, value));

    const get = (array, at) => node('array', ['@0[@1]', 'R.get(#, @0, @1)'], array, name(at));
    const whole = () => (isBatched ? get(name(key), 'z') : name(key));
    const isFlat = wanted.length === 2 && !isBatched && random.chance(0.15);
    if (isFlat) this.args[key] = element === 'f32' ? this.args[key].flat() : typed(element, this.args[key].values.flat());
    const stride = isFlat && this.count(shape[1]);
    const rows = new Map();
    return (...at) => {
      if (isFlat) return { ...get(whole(), `(${at[0]}) * ${stride} + ${at[1]}`), type: 'number' };
      const mayHold = at.length === 2 && ['x', 'y'].includes(at[0]);
      if (mayHold && !rows.has(at[0])) {
        rows.set(at[0], random.chance(0.3) && `${key}_${at[0]}`);
        if (rows.get(at[0])) this.before.push(statement(`const ${rows.get(at[0])} = @0;`, get(whole(), at[0])));
      }
      return { ...(rows.get(at[0]) ? get(name(rows.get(at[0])), at[1]) : at.reduce(get, whole())), type: 'number' };
    };
  }

  /** `base + offset` on an axis: as it is, clamped or wrapped. */
  edges(length) {
    const n = this.count(length);
    return this.random.pick([
      (at) => at,
      (at) => `Math.min(Math.max(${at}, 0), ${n} - 1)`,
      (at) => `Math.max(0, Math.min(${n} - 1, ${at}))`,
      (at) => `(${at} + ${n}) % ${n}`,
    ]);
  }

  /** Arithmetic on two reads. */
  formula(p, q) {
    const { random } = this;
    const of = (text, ...parts) => node('number', checked('small', text), ...parts);
    return random.choose([
      [5, () => of('@0 * @1', p(), q())],
      [1, () => of('Math.abs(@0 - @1)', p(), q())],
      [1, () => of('(@0 - @1) * (@2 - @3)', p(), q(), p(), q())],
      [1, () => of('Math.max(@0, @1)', p(), q())],
      [1, () => of('(@0 > @1 ? @2 : @3)', p(), q(), p(), literal('number', random.int(-2, 2)))],
      [1, () => of(`@0 * @1 + ${random.pick(['x', 'y', '0.5'])}`, p(), q())],
      [this.inexact ? 3 : 0, () => of(random.pick(['@0 / (1 + @1 * @1)', '@0 / Math.sqrt(@1 * @1 + 0.1)', 'Math.exp(@0) * @1', '@0 * 0.3 - @1 * 0.7',
        'Math.sin(@0) * @1', '@0 * @1 % 1.3']), p(), q())],
    ]);
  }

  /** One turn's work. */
  body(p, q, counter) {
    const { random } = this;
    const step = (sum) => statement(random.choose([
      [6, () => [`${sum} += @0;`, `R.small(#, ${sum} += @0);`]],
      [1, () => [`${sum} = ${sum} - (@0);`, `R.small(#, ${sum} = ${sum} - (@0));`]],
      [1, () => `${sum} = Math.${random.pick(['min', 'max'])}(${sum}, @0);`],
      [1, () => `if (@0 > ${sum}) ${sum} = ${counter};`],
      [1, () => `if (@0 > 1) ${sum}++;`],
    ]), this.formula(p, q));
    const skip = random.choose([
      [8, () => statement('')],
      [1, () => statement(`if (${counter} === ${random.pick(['x', 'y', '2'])}) continue;`)],
      [0.5, () => statement(`if (@0 < 0) ${random.pick(['continue', 'break'])};`, random.pick([p, q])())],
      [0.3, () => statement(`if (s > 20) ${random.pick(['break;', this.returning('-1')])}`)],
    ]);
    return statements([skip, ...this.sums.map(step)]);
  }

  returning(value) { return `return ${this.sums.length > 1 ? `[${this.sums.map(() => value).join(', ')}]` : value};`; }

  /** A loop of `i` over low <= i < high. */
  loop(i, low, high, body) {
    return statement(this.random.choose([
      [6, () => `for (let ${i} = ${low}; ${i} < ${high}; ${i}++) {\n@0\n}`],
      [1, () => `for (var ${i} = ${low}; ${i} <= ${high} - 1; ${i} += 1) {\n@0\n}`],
      [1, () => `for (let ${i} = ${high} - 1; ${i} >= ${low}; ${i}--) {\n@0\n}`],
      [0.5, () => `for (let ${i} = ${low}; ${i} < ${high}; ${i} += 2) {\n@0\n}`],
      [1, () => `let ${i} = ${low} - 1;\nwhile (${i} + 1 < ${high}) {\n${i}++;\n@0\n}`],
    ]), body);
  }

  /** Matrix products and distance tables, in every order of axes. */
  product() {
    const depth = this.random.pick(this.tiled ? [9, 15, 32, 36, 49] : [1, 4, 7, 8, 16, 19, 36]);
    const operand = (key, axis, length) => {
      const isTurned = this.random.chance(0.4) === (axis === 'y');
      const read = this.input(key, isTurned ? [depth, length] : [length, depth]);
      return () => (isTurned ? read('k', axis) : read(axis, 'k'));
    };
    const body = this.body(operand('a', 'y', this.height), operand('b', 'x', this.width), 'k');
    return this.loop('k', 0, this.random.chance(0.08) ? `Math.min(x, ${depth})` : this.count(depth), body);
  }

  /** Each of a row of threads meets every item. */
  allPairs() {
    Object.assign(this, { height: 0, batch: 0, width: this.random.pick(this.tiled ? [257, 300] : [7, 33, 64, 130, 257]) });
    const lanes = this.random.int(1, 4);
    const read = this.input('a', lanes > 1 ? [this.width, lanes] : [this.width]);
    const of = (at) => () => (lanes > 1 ? read(at, String(this.random.int(0, lanes - 1))) : read(at));
    return this.loop('j', 0, this.count(this.width), this.body(of('j'), of('x'), 'j'));
  }

  convolution() {
    const { random } = this;
    const side = random.pick([2, 3, 3, 5]);
    const radius = random.chance(0.6) ? side >> 1 : 0;
    const pad = radius ? 0 : side - 1;
    const image = this.input('a', [this.height + pad, this.width + pad]);
    const weights = this.input('w', [side, side]);
    const [row, column] = [this.edges(this.height + pad), this.edges(this.width + pad)];
    const guard = radius && random.chance(0.3) ? `if (y + i < 0 || y + i >= ${this.height} || x + j < 0 || x + j >= ${this.width}) continue;\n` : '';
    const body = this.body(() => image(row('y + i'), column('x + j')), () => weights(`i + ${radius}`, `j + ${radius}`), 'j');
    const high = this.count(side - radius);
    return this.loop('i', -radius, high, this.loop('j', -radius, high, statement(`${guard}@0`, body)));
  }

  /** Neighbours, with no loop. */
  stencil() {
    const { random } = this;
    const read = this.input('a', [this.height, this.width]);
    const [row, column] = [this.edges(this.height), this.edges(this.width)];
    const near = () => read(row(`y + ${random.int(-1, 1)}`), column(`x + ${random.int(-2, 2)}`));
    const border = `if (x < 2 || y === 0 || x >= this.output.x - 2 || y === this.output.y - 1) ${this.returning('x')}`;
    const terms = random.several(1, 4, () => statement(checked('small', `${random.pick(this.sums)} += @0`).map((text) => `${text};`), this.formula(near, near)));
    return statements([statement(random.chance(0.5) ? border : ''), ...terms]);
  }

  /** A filter along one row of threads. */
  filter() {
    Object.assign(this, { height: 0, batch: 0, width: this.random.pick([9, 64, 131, 1030, 4100]) });
    const taps = this.random.int(1, 9);
    const step = this.random.pick([1, 1, 1, 2]);
    const [signal, weights] = [this.input('a', [this.width * step + taps]), this.input('w', [taps])];
    return this.loop('k', 0, this.count(taps), this.body(() => signal(`x * ${step} + k`), () => weights('k'), 'k'));
  }

  /** Folds the cells into one value, or counts them with atomics. Returns a statement, and fields of the case. */
  collective() {
    const { random } = this;
    if (this.sums.length === 1 && random.chance(0.6)) {
      return [statement(''), { reduce: random.pick(['sum', 'sum', 'min', 'max', 'argmin', 'argmax']) }];
    }
    const bins = random.pick([1, 16, 512]);
    this.args.bins = typed('i32', grid([bins], () => random.int(-100, 100)));
    const [method, operator] = random.pick([['add', '+'], ['add', '+'], ['sub', '-'], ['and', '&'], ['or', '|'], ['xor', '^']]);
    const [bin, value] = [`(s + x) & ${bins - 1}`, method === 'and' ? '~(1 << (x % 5))' : 'x % 7 + y'];
    return [statement([`Atomics.${method}(bins, ${bin}, ${value});`, `bins[${bin}] ${operator}= ${value};`]), { changed: 'bins' }];
  }

  build(mayBeCollective) {
    const { random } = this;
    const others = this.tiled ? [] : ['convolution', 'convolution', 'stencil', 'filter'];
    const work = this[random.pick(['product', 'product', 'product', 'allPairs', ...others])]();
    const early = statement(random.chance(0.12) ? `if (${random.pick(['x > y + 3', '(x + y) % 3 === 0', 'y === 1'])}) ${this.returning('7')}` : '');
    const start = `const { x, y, z } = this.thread;\nlet ${this.sums.map((sum) => `${sum} = ${random.pick(['0', '0', '0', 'x', '0.5'])}`).join(', ')};`;
    const result = list(this.sums.map((sum) => node('number', checked('small', random.pick([sum, sum, `${sum} * 0.5`, `Math.max(${sum}, 0)`, `${sum} - y`])))));
    const [last, fields] = mayBeCollective && random.chance(0.3) ? this.collective() : [statement(''), {}];
    const text = `module.exports = function (${Object.keys(this.args).join(', ')}) {\n${start}\n@0\nreturn ${this.sums.length > 1 ? '[@1]' : '@1'};\n};`;
    return {
      tree: node('file', text, statements([early, ...this.before, work, last]), result),
      size: [this.width, this.height, this.batch].filter(Boolean),
      args: this.args,
      constants: this.constants,
      bounds: random.pick(['nan', 'nan', 'nan', 'zero', 'clamp']),
      ...fields,
    };
  }
}

const loopCase = (random, traits) => new LoopKernel(random, traits).build(traits.collective);

module.exports = { loopCase };
