// Whole arithmetic that passes 2^24 and 2^32, cancels and accumulates. It ends in a result, which must be exact, or in
// a float, which must be good to a float's precision.
'use strict';
const { grid, typed } = require('../../conformance/lib/data');
const { checked, list, node, statement, statements } = require('./tree');

const LITERALS = [1, 2, 3, 7, 60, 1000, 4097, 100003, 16777217, 1700000000];
/** The floored quotient of `dividend` by `divisor`, in the ways that people write it. */
function floored(random, dividend, divisor) {
  const scales = Number.isInteger(Math.log2(divisor)) && random.chance(0.5);
  return scales ? `Math.floor(${dividend} * ${1 / divisor})` : `Math.floor(${dividend} / ${divisor})`;
}
const MODULI = [2, 7, 256, 1000, 4096, 2 ** 23];

const INTEGERS = {
  u8: (random) => random.int(200, 255),
  i16: (random) => random.int(-32768, 32767),
  i32: (random) => 1700000000 + random.int(0, 99),
  u32: (random) => 2 ** 32 - random.int(1, 99),
};

function whole(random, names, depth) {
  const part = () => whole(random, names, depth - 1);
  const made = (text, ...parts) => node('whole', checked('whole', text), ...parts);
  if (depth <= 0) {
    const index = random.pick(['x', 'x', 'x', '0', '2', 'x + 1']);
    const element = (array) => [`${array}[${index}]`, `R.get(#, ${array}, ${index})`];
    const rounding = random.pick(['floor', 'ceil', 'round', 'trunc']);
    return random.choose([
      [4, () => node('whole', random.pick(names))],
      [2, () => node('whole', String(random.pick(LITERALS)))],
      [3, () => node('whole', element('a'))],
      [1.5, () => node('whole', element('f').map((text) => `Math.${rounding}(${text})`))],
    ]);
  }
  return random.choose([
    [2, () => whole(random, names, 0)],
    [8, () => made(`(@0 ${random.pick('++--**')} @1)`, part(), part())],
    [1, () => made(`((@0 % 9973) ** ${random.int(2, 3)})`, part())],
    [1, () => made(`(@0 % ${random.pick(LITERALS)})`, part())],
    [1, () => made(`Math.floor(@0 / ${random.pick(LITERALS)})`, part())],
    [1, () => {
      const modulus = random.pick(MODULI);
      return made(`(@0 - ${modulus} * ${floored(random, '@0', modulus)})`, part());
    }],
    [1, () => made(`(@0 ${random.pick(['&', '^', '>>>'])} @1)`, part(), part())],
    [1, () => made(random.pick(['(-@0)', 'Math.abs(@0)', 'Math.fround(@0 | 0)']), part())],
    [1, () => made(random.pick(['Math.min(@0, @1)', 'Math.max(@0, @1)', '(@0 < @1 ? @0 : x)']), part(), part())],
  ]);
}

function wholesCase(random) {
  const element = random.pick(Object.keys(INTEGERS));
  const args = {
    a: typed(element, grid([4], () => INTEGERS[element](random))),
    f: grid([4], () => random.pick([1, 1, -1]) * (40000 + random.int(0, 99) / 4)),
    n: random.pick([3, 40, 600]),
  };
  const names = ['x', 'n'];
  const body = random.several(1, 3, (i) => {
    const first = whole(random, names, 2);
    names.push(`v${i}`);
    if (random.chance(0.2)) {
      // A remainder that is written out, unless its dividend or its quotient changes on the way.
      const modulus = random.pick(MODULI);
      const change = random.pick(['', '', `v${i} += 5000;`, `if (x > 1) q${i} -= 3;`]);
      return statement(`let v${i} = @0;\nlet q${i} = ${floored(random, `v${i}`, modulus)};\n${change}\nv${i} -= q${i} * ${modulus};`, first);
    }
    if (random.chance(0.5)) return statement(`const v${i} = @0;`, first);
    const step = node('whole', checked('whole', `v${i} ${random.pick('++-')} @0`), whole(random, [...names.slice(0, -1), 'k'], 1));
    return statement(`let v${i} = @0;\nfor (let k = 0; k < n; k++) v${i} = @1;`, first, step);
  });
  const exact = random.chance(0.5);
  const results = random.several(2, 3, () => node('result', exact ? '@0' : '@0 * 0.5', whole(random, [...names, ...names.slice(2)], 2)));
  const text = 'module.exports = function (a, f, n) {\nconst x = this.thread.x;\n@0\nreturn [@1];\n};';
  return {
    size: [4], args, constants: {}, bounds: 'nan', width: results.length, tree: node('file', text, statements(body), list(results)),
    comparison: exact ? { exact } : { tolerance: 1e-6 },
  };
}

module.exports = { wholesCase };
