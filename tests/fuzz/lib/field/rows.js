// Work that many cells share: softmax, norms and scaling, where each cell loops over its whole row, column or array.
'use strict';
const { number } = require('../builder');
const { statement, statements } = require('../tree');

/**
 * The grid and the input's shape; the indices of the cell's own element; and those of the `length` elements that it
 * scans by `k`, which lie along `axis`.
 */
function layout(k) {
  const length = k.size([5, 31, 32, 33, 64, 100, 128, 130, 257], [64, 100, 384, 768, 1000, 1024, 2051]);
  const lines = k.large ? Math.ceil(k.random.pick([3e8, 2e9]) / length ** 2) : k.random.pick(length > 100 ? [1, 2, 3, 5] : [1, 3, 8, 19]);
  const few = Math.ceil(lines / 3);
  const whole = k.large ? length * 8 : length;
  const group = k.random.pick([8, 16, 24]);
  return k.random.choose([
    [6, () => ({ grid: [length, lines], shape: [lines, length], own: ['y', 'x'], scanned: ['y', 'k'], axis: 1, length })],
    [2, () => ({ grid: [lines, length], shape: [length, lines], own: ['y', 'x'], scanned: ['k', 'x'], axis: 0, length })],
    [2, () => ({ grid: [whole], shape: [whole], own: ['x'], scanned: ['k'], axis: 0, length: whole })],
    [1, () => ({ grid: [length, few, 3], shape: [3, few, length], own: ['z', 'y', 'x'], scanned: ['z', 'y', 'k'], axis: 2, length })],
    [0.5, () => ({ grid: [few, 3, length], shape: [length, 3, few], own: ['z', 'y', 'x'], scanned: ['k', 'y', 'x'], axis: 0, length })],
    // The grid is narrower than the rows that it scans.
    [0.7, () => ({ grid: [Math.ceil(length / 3), lines], shape: [lines, length], own: ['y', 'x'], scanned: ['y', 'k'], axis: 1, length })],
    // Rows that lie end to end on a grid of one axis.
    [0.7, () => ({ grid: [length * lines], shape: [length * lines], own: ['x'], scanned: [`Math.floor(x / ${length}) * ${length} + k`], length })],
    [0.5, () => ({ grid: [group * 5, lines], shape: [lines, group * 5], own: ['y', 'x'], scanned: ['y', `x - x % ${group} + k`], length: group })],
  ]);
}

/** The passes of a well-known kernel. Each is [accumulator kind, term], and the last entry is the cell's formula. */
function wellKnown(random, n) {
  return random.pick([
    [['extreme', () => '@0'], ['sum', (top) => `Math.exp(@0 - ${top})`], (top, sum) => random.pick([`Math.exp(@0 - ${top}) / ${sum}`, `@0 - ${top} - Math.log(${sum})`])],
    [['sum', () => '@0'], ['sum', (sum) => `(@0 - ${sum} / ${n}) ** 2`], (sum, squares) => `(@0 - ${sum} / ${n}) / Math.sqrt(Math.abs(${squares}) / ${n} + 1e-5)`],
    [['sum', () => '@0 ** 2'], (squares) => `@0 * (1 / Math.sqrt(Math.abs(${squares}) + 1e-6))`],
    [['extreme', () => '@0'], ['compared', () => '@0'], (p, q) => `(@0 - ${p}) / (${q} - ${p} + 7)`],
  ]);
}

function rows(k) {
  const { random } = k;
  const { grid, shape, own, scanned, axis, length } = layout(k);
  const a = k.input('a', shape);
  const [mine, each] = [() => a(...own), () => a(...scanned)];
  const sameLength = grid.flatMap((size, i) => (size === length ? [`this.output.${'xyz'[i]}`] : []));
  const n = k.count(length, ...sameLength, ...(axis === undefined ? [] : a.lengths(axis)));
  // A causal mask still leaves a row's cells the same work; a running total does not.
  const bound = random.choose([[12, () => n], [1, () => `Math.min(y + 1, ${n})`], [0.5, () => `Math.min(x + 1, ${n})`]]);

  const body = [k.early('y === 1', 'y % 2 === 0')];
  const found = [];
  const addPass = (state, value) => {
    const isInHelper = state.results.length === 1 && random.chance(0.25);
    const loop = k.loop('k', 0, bound, statements([k.jump(each, 'k', !isInHelper), state.step(value, 'k')]));
    const [name] = state.results;
    const guard = random.chance(0.08) ? `if (${random.pick(['y !== 2', 'x > 3', '(x + y) % 2 === 0'])}) ` : '';
    body.push(isInHelper
      ? statement(`function find_${name}() {\n${state.declare}\n@0\nreturn ${name};\n}\nconst ${name} = find_${name}();`, loop)
      : statement(`${state.declare}\n${guard}{\n@0\n}`, loop));
    found.push(...state.results);
    if (random.chance(0.06)) body.push(statement(`if (${random.pick([`${name} > 3`, `${name} === 0`, '@0 < 0'])}) @1`, mine(), k.returning(['0'])));
  };

  if (k.inexact && random.chance(0.5)) {
    const passes = wellKnown(random, n);
    const formula = passes.pop();
    for (const [kind, term] of passes) addPass(k.accumulator(kind), () => number(term(...found), each()));
    const cell = number(formula(...found), mine());
    return k.make(grid, body, [random.chance(0.3) ? number('(@0) * @1', cell, k.input('gain', [grid[0]])('x')) : cell]);
  }
  const weights = random.chance(0.2) && k.input('w', [length]);
  random.several(1, 3, () => {
    // An earlier result is made small, so that the next sum stays exact.
    const earlier = found.length > 0 && `(${random.pick(found)} % 4)`;
    addPass(k.accumulator(), () => random.choose([
      [3, () => k.shaped(each())],
      [earlier ? 5 : 0, () => k.formula(each, () => number(earlier), ['y'])],
      [weights ? 4 : 0, () => k.formula(each, () => weights('k'), ['y'])],
      // A rank is the cell's own work, among passes that are shared.
      [0.6, () => number('(@0 < @1 ? 1 : 0)', each(), mine())],
    ]));
  });
  return k.make(grid, body, found.map((name) => number(random.pick([`@0 - ${name}`, `Math.min(@0, ${name})`, k.inexact ? `@0 / ${name}` : name]), mine())));
}

module.exports = { rows };
