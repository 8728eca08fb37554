// The second family: the loops that the optimiser takes, on grids that have both edge and inner blocks.
'use strict';
const { grid, typed } = require('../../conformance/lib/data');
const { Builder, assign, number } = require('./builder');
const { list, node, statement, statements } = require('./tree');

class LoopKernel extends Builder {
  /** With `traits.tiled`, the loops are long enough, and the grids wide enough, for several chunks of a shared tile. */
  constructor(random, traits) {
    super(random, traits);
    this.width = this.size(this.tiled ? [32, 37, 64, 67] : [5, 16, 17, 23, 32, 37, 64, 67], [640, 1000, 1021, 2048]);
    this.height = this.size(this.tiled ? [19, 33, 40] : [3, 8, 9, 16, 19, 33], [200, 777, 1024, 1500]);
    this.batch = random.chance(0.15) ? random.int(2, 3) : 0;
    this.sums = random.pick([['s'], ['s'], ['s'], ['s', 't'], ['s', 't', 'u']]);
  }

  /** On a grid of three axes, most inputs have one more. */
  input(key, shape) {
    if (!this.batch || this.random.chance(0.3)) return super.input(key, shape);
    const read = super.input(key, [this.batch, ...shape]);
    return (...at) => read('z', ...at);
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

  /** Matrix products and distance tables, in every order of axes. */
  product() {
    const depth = this.size(this.tiled ? [9, 15, 32, 36, 49] : [1, 4, 7, 8, 16, 19, 36], [7, 64, 100, 333, 512]);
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
    Object.assign(this, { height: 0, batch: 0, width: this.size(this.tiled ? [257, 300] : [7, 33, 64, 130, 257], [4096, 10000, 20011]) });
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
    const terms = random.several(1, 4, () => assign(`${random.pick(this.sums)} += @0`, this.formula(near, near)));
    return statements([statement(random.chance(0.5) ? border : ''), ...terms]);
  }

  /** A filter along one row of threads. */
  filter() {
    Object.assign(this, { height: 0, batch: 0, width: this.size([9, 64, 131, 1030, 4100], [1000003, 2 ** 22]) });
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

  build() {
    const { random } = this;
    const others = this.tiled ? [] : ['convolution', 'convolution', 'stencil', 'filter'];
    const work = this[random.pick(['product', 'product', 'product', 'allPairs', ...others])]();
    const early = statement(random.chance(0.12) ? `if (${random.pick(['x > y + 3', '(x + y) % 3 === 0', 'y === 1'])}) ${this.returning('7')}` : '');
    const start = `let ${this.sums.map((sum) => `${sum} = ${random.pick(['0', '0', '0', 'x', '0.5'])}`).join(', ')};`;
    const result = list(this.sums.map((sum) => number(random.pick([sum, sum, `${sum} * 0.5`, `Math.max(${sum}, 0)`, `${sum} - y`]))));
    const [last, fields] = this.mayBeCollective && random.chance(0.3) ? this.collective() : [statement(''), {}];
    const body = node('body', `${start}\n@0\nreturn ${this.sums.length > 1 ? '[@1]' : '@1'};`, statements([early, work, last]), result);
    return this.finish([this.width, this.height, this.batch].filter(Boolean), body, fields);
  }
}

const loopCase = (random, traits) => new LoopKernel(random, traits).build();

module.exports = { loopCase };
