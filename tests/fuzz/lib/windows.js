// Kernels whose rows follow the thread in every way that people write, for a run that is split. A row that the
// footprint misses reads as outside the array, and so gives a wrong answer.
'use strict';
const { assign, number } = require('./builder');
const { FieldKernel } = require('./field/kernel');
const { statement, statements } = require('./tree');

/** Ways to bring `at` back into 0..n. */
function edgeRule(k, length) {
  const n = k.count(length);
  const power = 2 ** Math.floor(Math.log2(length));
  const helper = (body) => {
    const name = k.fresh('edge');
    k.helpers.push(statement(`function ${name}(i, n) {\n${body}\n}`));
    return (at) => `${name}(${at}, ${n})`;
  };
  return k.random.choose([
    [4, () => k.edges(length)],
    [1, () => (at) => `((${at}) % ${n} + ${n}) % ${n}`],
    [1, () => (at) => `Math.abs((${at}) % ${n})`],
    [1, () => (at) => `(${at}) & ${power - 1}`],
    [1, () => (at) => `(${at}) - ${n} * Math.floor((${at}) / ${n})`],
    [1, () => (at) => `(${at} < 0 ? ${at} + ${n} : ${at} >= ${n} ? ${at} - ${n} : ${at})`],
    [1, () => helper('if (i < 0) i += n;\nelse if (i >= n) i -= n;\nreturn i;')],
    [1, () => helper('if (i < 0) return -i;\nreturn i >= n ? 2 * n - 2 - i : i;')],
    [1, () => helper('while (i < 0) i += n;\nwhile (i >= n) i -= n;\nreturn i;')],
  ]);
}

/** A row near the thread's, or now and then one far from it. */
function rowFor(k, own, rows, offsets) {
  const { random } = k;
  const base = random.choose([
    [10, () => own],
    [1, () => `2 * ${own}`],
    [1, () => random.pick([`(${own} >> 1)`, `Math.floor(${own} / 3)`, `Math.round(${own} * 0.75)`])],
    [1, () => random.pick([`(${own} & ~3)`, `(${own} ^ 1)`, `(${own} | 1)`, `(${own} - ${own} % 4)`])],
    [1, () => `(${k.count(rows)} - 1 - ${own})`],
    [1, () => String(random.pick([0, rows - 1, rows >> 1]))],
    [1, () => `(${own} === 0 ? ${rows - 1} : ${own} - 1)`],
    [0.5, () => `(x % 2 ? ${own} : ${random.int(0, rows)})`],
  ]);
  return `${base} + ${random.pick(offsets)}`;
}

function windowsCase(random, traits) {
  const k = new FieldKernel(random, traits);
  const rank = random.pick([1, 2, 2, 2, 3]);
  const rows = random.pick([1, 2, 7, 16, 33, 64, 101]);
  const grid = [...random.several(rank - 1, rank - 1, () => random.pick([1, 3, 4, 9])), rows];
  const [own, ...inner] = ['x', 'y', 'z'].slice(0, rank).toReversed();
  const reach = random.pick([1, 1, 2, 3, 11]);

  const flow = random.chance(0.2) && k.input('flow', [rows]);
  const steady = [0, 0, 1, -1, reach, -reach, k.count(random.int(-3, 3)), ...(flow ? ['drift'] : [])];
  const reads = random.several(1, 3, (i) => {
    const length = Math.max(1, random.pick([rows, rows, rows, rows + 2, 2 * rows, rows >> 1]));
    const read = k.input(`a${i}`, [length, ...grid.slice(0, -1).toReversed()]);
    const edge = edgeRule(k, length);
    return (...offsets) => read(edge(rowFor(k, own, rows, [...steady, ...offsets])), ...inner);
  });
  const value = (...offsets) => random.pick(reads)(...offsets);
  const guard = random.pick(['true', 'true', `${own} > 0`, `${own} < ${rows} - 1`, `${own} % 2 === 0`, `${own} === ${rows >> 1}`]);
  return k.make(grid, [
    flow ? statement('const drift = Math.floor(Math.min(Math.max(@0 || 0, -2), 2));', flow(own)) : statement(''),
    k.early(`${own} === ${rows - 1}`),
    statement(`let sum = 0, walked = ${random.int(-2, 2)};`),
    statement(`if (${guard}) {\n@0\n}`, k.loop('d', -reach, reach + 1, statements([
      assign('sum += @0', value('d', 'd', 'd', '-d', '2 * d', 'walked', 'walked')),
      statement(random.pick(['walked++;', 'walked -= 2;', 'if (sum > 0) walked++;'])),
    ]))),
  ], ['sum', number('@0 - @1', value(), value())]);
}

module.exports = { windowsCase };
