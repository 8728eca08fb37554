// The fourth family: small kernels dense in jumps. A driver's optimiser does the most to a kernel that it can see all
// of, so these have few values, which recur on several paths, and bounds and indices that it can work out.
'use strict';
const { grid, typed } = require('../../conformance/lib/data');
const { literal } = require('./expressions');
const { Scope } = require('./scope');
const { jump, targeted } = require('./statements');
const { checked, list, node, statement, statements } = require('./tree');

const INPUT_LENGTH = 9;
const LOCAL_LENGTH = 4;

const small = (text, ...parts) => node('number', checked('small', text), ...parts);
const read = (array, index) => node('number', [`${array}[@0]`, `R.get(#, ${array}, @0)`], index);
const variable = (s) => node('number', s.find(() => true).name);

/** A constant with a fraction, as a literal or in a form that only the driver folds. */
function fraction({ random }) {
  const value = random.int(1, 15) / 4;
  return node('number', random.pick([`${value}`, `${value} % 5`, `Math.min(${value}, 4)`, `Math.abs(-${value})`, `${value} + (this.thread.x >> 8)`]));
}

/** The constant ones may lie outside the array. */
function index(s, length) {
  const { random } = s;
  return random.choose([
    [5, () => literal('number', random.int(0, length - 1))],
    [1, () => literal('number', random.pick([-1, length, length + 5]))],
    [1, () => node('number', `(${random.int(0, length + 2)} + (this.thread.x >> 8))`)],
    [3, () => variable(s)],
    [1, () => small(`(@0 ${random.pick('+-')} ${random.int(1, 3)})`, variable(s))],
  ]);
}

function value(s) {
  const { random } = s;
  return random.choose([
    [3, () => node('number', 'n')],
    [4, () => variable(s)],
    [2, () => literal('number', random.pick([0, 0, 1, 2.5]))],
    [2, () => read('a', index(s, INPUT_LENGTH))],
    [s.hasLocalArray ? 2 : 0, () => read('local', index(s, LOCAL_LENGTH))],
    [0.5, () => small(`(@0 ${random.pick('+-*')} @1)`, variable(s), variable(s))],
  ]);
}

function test(s) {
  const { random } = s;
  const compare = (a, b) => node('boolean', `@0 ${random.pick(['<', '>', '>', '<=', '>=', '===', '!=='])} @1`, a, b);
  return random.choose([
    [4, () => compare(read('a', index(s, INPUT_LENGTH)), literal('number', random.int(2, 7)))],
    [3, () => compare(variable(s), value(s))],
    [1, () => compare(variable(s), fraction(s))],
    [0.5, () => node('boolean', '!!@0', variable(s))],
    [0.7, () => node('boolean', `(@0 ${random.pick(['&&', '||'])} @1)`, test(s), test(s))],
  ]);
}

function loop(outer, depth) {
  const { random } = outer;
  const i = outer.freshName('i');
  const bound = random.choose([[3, () => node('bound', 'n')], [2, () => literal('bound', random.int(1, 6))], [3, () => node('bound', '(@0)', fraction(outer))]]);
  const below = random.pick(['<', '<', '<=']);
  return targeted(outer, { isLoop: true }, (s) => {
    const around = (head, tail, ...parts) => {
      s.declare({ name: i });
      const body = [...random.several(0, 1, () => anyStatement(s, depth - 1)), ...random.several(random.chance(0.85) ? 1 : 0, 1, () => exit(s)),
        ...random.several(0, 1, () => anyStatement(s, depth - 1))];
      return statement(`${head} {\n@${parts.length}\n}${tail}`, ...parts, statements(body));
    };
    return random.choose([
      [5, () => around(`^for (let ${i} = 0; ${i} ${below} @0; ${i}++)`, '', bound)],
      [1, () => around(`^for (let ${i} = 4; ${i} ${random.pick(['>', '>='])} @0; ${i}--)`, '', bound)],
      [1, () => around(`^for (let ${i} = 1; ${i} ${below} @0; ${i} *= 2)`, '', bound)],
      [1, () => around(`^for (let ${i} = ${random.pick([0, -0.5, 0.25])}; ${i} ${below} @0; ${i} += ${random.pick([0.5, 1, 1.25])})`, '', bound)],
      [1.5, () => around(`let ${i} = -1;\n^while (++${i} ${below} @0 && @1)`, '', bound, test(outer))],
      [1, () => around(`let ${i} = 0;\n^do`, ` while (++${i} ${below} @0);`, bound)],
      [1, () => around(`let ${i} = 0;\n^for (;;) if (++${i} > @0) break; else`, '', bound)],
      [1.5, () => around(`^for (const ${i} of a)`, '')],
    ]);
  });
}

const exit = (s) => statement('if (@0) {\n@1\n}', test(s), s.random.chance(0.6) ? s.makeReturn(s) : jump(s));

function anyStatement(s, depth) {
  const { random } = s;
  const nests = depth > 0 ? 1 : 0;
  return random.choose([
    [3, () => statement('@0;', small(`(v ${random.pick(['=', '+=', '+='])} @0)`, value(s)))],
    [s.hasLocalArray ? 2 : 0, () => statement(['local[@0] = @1;', 'R.set(#, local, @0, @1);'], index(s, LOCAL_LENGTH), value(s))],
    [1.5, () => exit(s)],
    [nests * 1.5, () => loop(s, depth)],
    [nests * 0.7, () => statement('if (@0) {\n@1\n} else {\n@2\n}', test(s), anyStatement(s.nested(), depth - 1), anyStatement(s.nested(), depth - 1))],
  ]);
}

function jumpsCase(random) {
  const width = random.pick([undefined, 2, 2, 3, 3, 4, 6]);
  const input = grid([INPUT_LENGTH], () => random.int(0, 8));
  const c = {
    size: random.pick([[1], [8], [8], [3, 2]]),
    args: { a: random.chance(0.7) ? input : typed('i32', input), n: random.int(1, 4) },
    constants: {},
    bounds: random.pick(['nan', 'nan', 'nan', 'zero', 'clamp', 'error']),
    width,
  };
  const s = new Scope(random).nested({ hasLocalArray: random.chance(0.3) });
  for (const name of ['n', ...c.size.map((_, axis) => `this.thread.${'xy'[axis]}`)]) s.declare({ name });
  const start = [statement(s.hasLocalArray ? 'const local = new Float32Array([n, 1, 2.5, 0]);' : ''), node('start', 'let v = @0;', value(s))];
  s.declare({ name: 'v' });

  // Most returns give the same value as the others, in most of their places.
  const usual = Array.from({ length: width ?? 1 }, () => value(s));
  const result = (at) => {
    const parts = usual.map((part) => (random.chance(0.7) ? structuredClone(part) : value(at)));
    return width ? node('array', '[@0]', list(parts)) : parts[0];
  };
  s.makeReturn = (at) => statement('return @0;', result(at));
  const body = statements([...start, ...random.several(1, random.pick([1, 1, 2]), () => loop(s, 2))]);
  const shell = random.chance(0.15) ? 'const search = () => {\n@0\nreturn @1;\n};\nreturn search();' : '@0\nreturn @1;';
  c.tree = node('file', `module.exports = function (a, n) {\n${shell}\n};`, body, result(s));
  return c;
}

module.exports = { jumpsCase };
