// Kinds that differ in how they read: transposed, a thread's own row against a table, gathers, and narrow elements.
'use strict';
const { typed } = require('../../../conformance/lib/data');
const { assign, get, number } = require('../builder');
const { statement, statements } = require('../tree');

function transposes(k) {
  const { random } = k;
  const isDeep = random.chance(0.25);
  const lengths = { x: k.size([5, 31, 32, 33, 64, 70, 97], [1000, 2048, 3001]), y: k.size([4, 17, 32, 33, 65, 96], [777, 1024, 2000]), z: random.int(2, 4) };
  if (random.chance(0.3)) lengths.y = lengths.x;
  const grid = [lengths.x, lengths.y, ...(isDeep ? [lengths.z] : [])];
  const lanes = !isDeep && random.chance(0.15) ? random.int(2, 4) : 0;
  const operand = (key, axes) => {
    const read = k.input(key, [...axes.map((axis) => lengths[axis]), ...(lanes ? [lanes] : [])]);
    const moved = (axis) => random.choose([
      [8, () => axis],
      [1, () => `${lengths[axis] - 1} - ${axis}`],
      [1.5, () => k.edges(lengths[axis])(`${axis} + ${random.int(-2, 2)}`)],
      [0.3, () => `${axis} >> 1`],
    ]);
    return () => read(...axes.map(moved), ...(lanes ? [random.int(0, lanes - 1)] : []));
  };
  const turned = operand('a', isDeep ? random.pick([['z', 'x', 'y'], ['x', 'y', 'z'], ['x', 'z', 'y'], ['y', 'x', 'z']]) : ['x', 'y']);
  const other = random.chance(0.5) ? turned : operand('b', random.pick([['y', 'x'], ['y', 'x'], ['x', 'y'], ['x'], ['y']]));
  const value = () => random.choose([
    [3, turned],
    [3, () => k.formula(turned, other)],
    [1, () => number('(x > y ? @0 : @1)', turned(), other())],
  ]);
  return k.make(grid, [k.early('y > x')], random.several(1, k.parts, value));
}

/** Each thread compares its own row with every row of a table: the nearest centre, a density, a small layer. */
function tables(k) {
  const { random } = k;
  const isImage = random.chance(0.2);
  const grid = isImage ? [k.size([9, 33], [640, 1000]), k.size([5, 8], [480])] : [k.size([7, 64, 129, 300], [30000, 100003, 2 ** 18])];
  const width = random.pick(isImage ? [3, 4] : [1, 2, 3, 4, 8, 13, 16, 32, k.large ? 64 : 40]);
  const entries = k.size(width > 8 ? [3, 16, 37] : [5, 16, 70, 257], [10, 64, 100, 256]);
  const thread = isImage ? ['y', 'x'] : ['x'];
  const [isTurned, isTableTurned] = [random.chance(0.15), random.chance(0.15)];
  const points = k.input('points', isTurned ? [width, ...grid.toReversed()] : [...grid.toReversed(), width]);
  const table = k.input('table', isTableTurned ? [width, entries] : [entries, width]);
  const inMemory = () => (isTurned ? points('i', ...thread) : points(...thread, 'i'));
  const entry = () => (isTableTurned ? table('i', 'c') : table('c', 'i'));

  const isCopied = random.chance(0.2);
  const copy = statement(`const mine = new Array(${width}).fill(0);\nfor (let i = 0; i < ${width}; i++) mine[i] = @0;`, inMemory());
  const mine = isCopied ? () => ({ ...get('mine', 'i'), type: 'number' }) : inMemory;
  const term = random.choose([
    [3, () => statement('const d = @0 - @1;\n@2', mine(), entry(), assign('distance += d * d'))],
    [3, () => assign('distance += @0', k.formula(mine, entry))],
    [1, () => statement('distance = Math.max(distance, Math.abs(@0 - @1));', mine(), entry())],
  ]);
  const giveUp = statement(random.chance(0.1) ? 'if (distance > 9) break;' : '');
  const measure = statement('let distance = 0;\n@0', k.loop('i', 0, k.count(width, ...table.lengths(isTableTurned ? 0 : 1)), statements([term, giveUp])));
  const measured = random.chance(0.2) ? statement('function measure() {\n@0\nreturn distance;\n}\nconst distance = measure();', measure) : measure;
  const state = k.accumulators('position', 'position', 'extreme', 'compared', 'runnerUp', 'count', 'sum', 'online');
  const distance = () => number('distance');
  const turn = statements([measured, k.jump(distance, 'c'), state.step(distance, 'c')]);
  const scan = k.loop('c', 0, k.count(entries, ...table.lengths(isTableTurned ? 1 : 0)), turn);
  return k.make(grid, [k.early(), isCopied ? copy : statement(''), state.declare, scan], state.results);
}

/** Loops whose bounds and indices come from data: sparse rows, lists of neighbours, bags of embeddings. */
function gathers(k) {
  const { random } = k;
  const isBag = random.chance(0.2);
  const rows = isBag ? k.size([3, 20], [2000]) : k.size([1, 9, 64, 130, 700], [10000, 50021]);
  const grid = isBag ? [k.size([4, 33], [64, 100]), rows] : [rows];
  const targets = k.size([5, 64, 333], [1000, 50000]);
  const row = isBag ? 'y' : 'x';

  const lengthOf = random.pick([() => random.int(0, 3), () => random.int(4, 40), () => 16, () => (random.chance(0.02) ? 400 : random.int(0, 6))]);
  const starts = [random.pick([0, 0, 0, 3])];
  for (let i = 0; i < rows; i++) starts.push(starts[i] + lengthOf());
  const total = starts[rows] + 1;
  // Bad data has rows that run backwards, overlap or pass the end, and indices outside their array.
  const isBad = !k.large && random.chance(0.25);
  const spoilt = (value, limit) => (isBad && random.chance(0.05) ? random.pick([-2, 0, limit + 2, Math.max(value - 9, 0)]) : value);
  const wholes = (key, values) => {
    k.args[key] = typed(random.pick(isBad ? ['i32', 'i32', 'f32'] : ['i32', 'i32', 'u32', 'f32']), values);
    return (at) => ({ ...get(key, at), type: 'index' });
  };
  const start = wholes('starts', starts.map((value) => spoilt(value, total)));
  const column = wholes('columns', Array.from({ length: total }, () => spoilt(random.int(0, targets - 1), targets)));
  const [values, vector] = [k.input('values', [total]), k.input('vector', isBag ? [targets, grid[0]] : [targets])];
  const gathered = () => vector(column('i'), ...(isBag ? ['x'] : []));
  const value = () => random.choose([[4, () => k.formula(() => values('i'), gathered)], [1, gathered], [1, () => values('i')]]);

  const state = k.accumulators();
  const turn = statements([k.jump(gathered, 'i'), state.step(value, 'i')]);
  const bounds = [start(row), start(`${row} + 1`)];
  const loop = random.choose([
    [3, () => statement('for (let i = @0; i < @1; i++) {\n@2\n}', ...bounds, turn)],
    [3, () => statement('const first = @0;\nconst end = @1;\n@2', ...bounds, k.loop('i', 'first', 'end', turn))],
    [2, () => statement('const first = @0;\nconst count = @1 - first;\n@2', ...bounds, k.loop('j', 0, 'count', statement('const i = first + j;\n@0', turn)))],
    // Each index leads to the next.
    [0.7, () => statement(`let next = @0;\nfor (let j = 0; j < 9; j++) {\nconst i = next;\nnext = @1 % ${total};\n@2\n}`, bounds[0], column('i'), turn)],
  ]);
  return k.make(grid, [k.early(), state.declare, loop], state.results);
}

/** No loop, and elements that lie several to a word. */
function elementwise(k) {
  const { random } = k;
  const grid = random.chance(0.5) ? [k.size([3, 64, 130, 1027, 4096], [3000001, 2 ** 23])] : [k.size([6, 16, 33, 64, 130], [1920, 2001]), k.size([3, 8, 17], [1080])];
  const lanes = random.pick([0, 0, 0, 3, 4]);
  const step = random.pick([1, 1, 1, 2, 4]);
  const operand = (key) => {
    const read = k.input(key, [...grid.slice(1), grid[0] * step + random.pick([0, 0, 1, 3]), ...(lanes ? [lanes] : [])]);
    const column = () => (step > 1 ? `x * ${step} + ${random.int(0, step - 1)}` : random.pick(['x', 'x', 'x', 'x + 1', 'x - 3']));
    return () => read(...(grid.length > 1 ? ['y'] : []), column(), ...(lanes ? [random.int(0, lanes - 1)] : []));
  };
  const [a, b] = [operand('a'), operand('b')];
  return k.make(grid, [k.early()], random.several(1, 3, () => k.formula(a, b)));
}

module.exports = { transposes, tables, gathers, elementwise };
