// Few cells with long loops: a matrix times a vector, and statistics of rows, columns or channels.
'use strict';
const { typed } = require('../../../conformance/lib/data');
const { assign, number, volume } = require('../builder');
const { checked, node, statement, statements } = require('../tree');

/** The grid, the loops' lengths, and the order in which an input has all those axes. */
function layout(k) {
  const { random } = k;
  const grid = random.chance(0.2)
    ? [k.size([3, 8, 17], [24, 100]), k.size([2, 5], [7, 32])]
    : [k.size([1, 2, 3, 7, 16, 31, 33, 64, 100, 130], [1, 10, 128, 512, 1000, 4099, 16384])];
  const most = (k.large ? 2e7 : 1e5) / volume(grid);
  const length = Math.min(Math.floor(most), k.size([63, 64, 65, 127, 200, 256, 257, 1000, 1024, 1025, 2051], [1000, 4096, 10007, 50000]));
  const inner = random.pick([3, 4, 16, 31]);
  const loops = random.chance(0.2) ? { j: Math.ceil(length / inner), k: inner } : { k: length };
  const threads = ['x', 'y'].slice(0, grid.length).reverse();
  const counters = Object.keys(loops);
  const axes = random.choose([
    [3, () => [...threads, ...counters]],
    [3, () => [...counters, ...threads]],
    [1, () => random.shuffled([...threads, ...counters])],
  ]);
  return { grid, loops, axes, lengths: { x: grid[0], y: grid[1], ...loops } };
}

function folds(k) {
  const { random } = k;
  const { grid, loops, axes, lengths } = layout(k);
  const counters = Object.keys(loops);
  const along = (key, order) => k.input(key, order.map((axis) => lengths[axis]));
  const a = along('a', axes);
  const own = () => a(...axes);
  const second = (order) => { const b = along('b', order); return () => b(...order); };
  const other = random.choose([
    [4, () => () => null],
    [4, () => second(counters)],
    [1, () => second(axes)],
    [1, () => second(random.shuffled(axes))],
    [1, () => second(['x'])],
    [1, () => () => a(...axes.map((axis) => (axis === 'k' ? 'Math.max(k - 1, 0)' : axis)))],
    [0.5, () => () => a(...axes.map((axis) => (axis === 'x' ? '0' : axis)))],
  ]);
  const value = () => (other() ? k.formula(own, other) : k.shaped(own()));

  const bounds = Object.fromEntries(counters.map((counter) => [counter, k.count(loops[counter], ...a.lengths(axes.indexOf(counter)))]));
  if (random.chance(0.08)) bounds.k = `Math.min(${bounds.k}, 40 + x * 7)`;
  const position = counters.length > 1 ? `j * ${loops.k} + k` : 'k';
  const first = random.pick([0, 0, 0, 0, 1, 5]);
  // The block keeps one pass's counters from the next.
  const pass = (body) => statement('{\n@0\n}', counters.reduceRight((inside, counter) => k.loop(counter, counter === counters[0] ? first : 0, bounds[counter], inside), body));

  const state = k.accumulators();
  const body = [k.early(), state.declare, pass(statements([k.jump(own, 'k'), state.step(value, position)]))];
  const results = [...state.results];
  if (random.chance(0.25)) {
    const centre = k.inexact ? `${results[0]} / ${volume(Object.values(loops))}` : `${results[0]} % 4`;
    body.push(statement(`const centre = ${centre};\nlet spread = 0;`), pass(assign('spread += (@0 - centre) ** 2', own())));
    results.push('spread');
  }
  return k.make(grid, body, results.map((name) => k.shaped(number(name))));
}

/** Sums of whole numbers that pass 2^24 and 2^32, and must be exact. */
function integerFolds(k) {
  const { random } = k;
  const [cells, length] = [k.size([1, 5, 32, 70], [64, 1000, 4096]), k.size([100, 256, 1031], [1000, 5003])];
  const [element, low, high] = random.pick([['u8', 0, 255], ['i8', -128, 127], ['u16', 0, 65535], ['i16', -32768, 32767], ['i32', -(2 ** 31), 2 ** 31 - 1]]);
  const isTurned = random.chance(0.5);
  const [rows, columns] = isTurned ? [length, cells] : [cells, length];
  const row = () => Array.from({ length: columns }, () => random.int(low, high));
  k.args.a = k.large ? k.data('a', [rows, columns], element) : typed(element, Array.from({ length: rows }, row));
  const v = isTurned ? 'a[k][x]' : 'a[x][k]';
  const steps = [`s += ${v}`, `s += ${v}`, `s += ${v} * (k & 15)`, `s = (s + ${v}) | 0`, `s = Math.imul(s, 31) + ${v} | 0`, `s ^= ${v}`,
    `s = Math.max(s, ${v})`, `s = (s * 3 + ${v}) % 1000003`, ...(element === 'i32' ? [] : [`s += ${v} * ${v}`])];
  const step = statement(checked('whole', random.pick(steps)).map((way) => `${way};`));
  const body = node('body', 'let s = 0;\n@0\nreturn s;', k.loop('k', 0, k.count(length), step));
  return k.finish([cells], body, { comparison: { exact: true }, isInexact: false });
}

module.exports = { folds: (k) => (k.random.chance(0.12) ? integerFolds(k) : folds(k)) };
