// Small local arrays: medians and sorts of a window, histograms, the best few, and rows of a dynamic programme.
'use strict';
const { assign, get, index, number } = require('../builder');
const { statement, statements } = require('../tree');

const at = (array, i) => ({ ...get(array, i), type: 'number' });
const put = (array, i, value) => statement([`${array}[@0] = @1;`, `R.set(#, ${array}, @0, @1);`], index(i), value);

function declare(k, name, length, fill = '0') {
  const forms = [`new Array(${length}).fill(${fill})`, `new Float32Array(${length}).fill(${fill})`, `[${Array(length).fill(fill).join(', ')}]`];
  const zeroed = [`new Float32Array(${length})`, `new Float32Array(${length})`, `new ${k.random.pick(['Int32', 'Uint8', 'Int16'])}Array(${length})`];
  return statement(`const ${name} = ${k.random.pick(fill === '0' ? [...forms, ...zeroed] : forms)};`);
}

/** Puts v[i] and v[j] in order. */
function exchange(k, i, j) {
  const [p, q] = [() => at('v', i), () => at('v', j)];
  return k.random.choose([
    [3, () => statement('const low = Math.min(@0, @1);\n@2\n@3', p(), q(), put('v', j, number('Math.max(@0, @1)', p(), q())), put('v', i, index('low')))],
    [2, () => statement('if (@0 > @1) {\nconst held = @2;\n@3\n@4\n}', p(), q(), p(), put('v', i, q()), put('v', j, index('held')))],
    [1, () => statement('const p = @0;\nconst q = @1;\n@2\n@3', p(), q(), put('v', i, index('p < q ? p : q')), put('v', j, index('p < q ? q : p')))],
  ]);
}

function sort(k, n) {
  const each = (i, low, high, body, step = `${i}++`) => statement(`for (let ${i} = ${low}; ${i} < ${high}; ${step}) {\n@0\n}`, body);
  return k.random.choose([
    [3, () => each('i', 0, k.random.pick([n, (n >> 1) + 1]), each('j', 'i + 1', n, exchange(k, 'i', 'j')))],
    [2, () => each('i', 0, n - 1, each('j', 0, `${n - 1} - i`, exchange(k, 'j', 'j + 1')))],
    [1, () => each('i', 0, n, each('j', 'i % 2', n - 1, exchange(k, 'j', 'j + 1'), 'j += 2'))],
    [2, () => each('i', 1, n, statement('const held = @0;\nlet j = i - 1;\nwhile (j >= 0 && @1 > held) {\n@2\nj--;\n}\n@3',
      at('v', 'i'), at('v', 'j'), put('v', 'j + 1', at('v', 'j')), put('v', 'j + 1', index('held'))))],
    [1, () => each('i', 0, n - 1, statement('let least = i;\n@0\n@1',
      each('j', 'i + 1', n, statement('if (@0 < @1) least = j;', at('v', 'j'), at('v', 'least'))), exchange(k, 'i', 'least')))],
    [1, () => each('i', 1, n, put('v', 'i', number('@0 + @1', at('v', 'i'), at('v', 'i - 1'))))],
  ]);
}

function sortedWindow(k) {
  const { random } = k;
  const grid = [k.size([5, 16, 37, 66], [1000, 1920]), k.size([3, 9, 19], [777, 1080])];
  const [across, up] = random.pick([[3, 3], [3, 3], [5, 5], [2, 2], [7, 1], [1, 5], [5, 3], [4, 4]]);
  const n = across * up;
  const image = k.input('a', [grid[1], grid[0]]);
  const [row, column] = [k.edges(grid[1]), k.edges(grid[0])];
  const pixel = image(row(`y + dy - ${up >> 1}`), column(`x + dx - ${across >> 1}`));
  const fill = random.choose([
    [3, () => put('v', `dy * ${across} + dx`, pixel)],
    [2, () => statements([put('v', 'filled', pixel), statement('filled++;')])],
    [0.7, () => statement('if (@0 > 0) {\n@1\nfilled++;\n}', pixel, put('v', 'filled', pixel))],
  ]);
  const sorting = random.chance(0.25) ? statement('function order(v) {\n@0\n}\norder(v);', sort(k, n)) : sort(k, n);
  const body = [k.early(), declare(k, 'v', n), statement('let filled = 0;'), k.loop('dy', 0, up, k.loop('dx', 0, across, fill)), sorting];
  return k.make(grid, body, random.several(1, 2, () => at('v', random.pick([n >> 1, n >> 1, 0, n - 1, 'filled >> 1', `x % ${n}`, `x % ${n + 1}`]))));
}

/** A loop over the cell's own line of an input, which keeps a small array up to date. */
function scanned(k) {
  const { random } = k;
  const [cells, length] = [k.size([7, 64, 131], [20000, 100003]), k.size([6, 20, 64, 150], [16, 50, 200])];
  const n = random.pick([2, 4, 8, 8, 16]);
  const isTurned = random.chance(0.5);
  const a = k.input('a', isTurned ? [length, cells] : [cells, length]);
  const value = () => (isTurned ? a('k', 'x') : a('x', 'k'));
  const [fill, step] = random.choose([
    // A histogram.
    [3, () => ['0', statement(`const bin = (@0 * 2) & ${n - 1};\n@1`, value(), put('v', 'bin', number('@0 + 1', at('v', 'bin'))))]],
    // The best few, in order.
    [2, () => ['-9', statement(`let held = @0;\nfor (let i = 0; i < ${n}; i++) {\nif (held > @1) {\nconst next = @2;\n@3\nheld = next;\n}\n}`,
      value(), at('v', 'i'), at('v', 'i'), put('v', 'i', index('held')))]],
    // A row of a dynamic programme.
    [2, () => ['0', k.loop('i', 1, n, put('v', 'i', number('Math.min(@0, @1 + 1) + Math.abs(@2 - i)', at('v', 'i'), at('v', 'i - 1'), value())))]],
    // A delay line, and a ring.
    [1, () => ['0', statements([k.loop('i', 1, n, put('v', 'i - 1', at('v', 'i'))), put('v', n - 1, number('@0 - @1', value(), at('v', 0)))])]],
    [1, () => ['0', put('v', `k % ${n}`, number('@0 + @1', value(), at('v', `(k + 1) % ${n}`)))]],
    // Several sums.
    [2, () => ['0', k.loop('i', 0, n, put('v', 'i', number('@0 + @1 * i', at('v', 'i'), value())))]],
  ]);
  const total = k.loop('m', 0, n, assign('total += @0 * (m % 3 + 1)', at('v', 'm')));
  const body = [k.early(), declare(k, 'v', n, fill), k.loop('k', 0, k.count(length), statements([k.jump(value, 'k'), step])), statement('let total = 0;'), total];
  return k.make([cells], body, ['total', at('v', random.pick([0, n - 1, `x % ${n}`]))]);
}

module.exports = { locals: (k) => (k.random.chance(0.6) ? sortedWindow(k) : scanned(k)) };
