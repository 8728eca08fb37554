// The first family: small kernels over the whole language.
'use strict';
const { grid, typed } = require('../../conformance/lib/data');
const { scalar } = require('./declarations');
const { expression, indexed, nameOf, narrowed } = require('./expressions');
const { Scope } = require('./scope');
const { helper, sequence } = require('./statements');
const { checked, list, node, statement, statements } = require('./tree');

const RANGES = {
  u8: [0, 255], i8: [-128, 127], u16: [0, 65535], i16: [-32768, 32767], u32: [0, 2 ** 32 - 1], i32: [-(2 ** 31), 2 ** 31 - 1],
};

const fraction = (random) => random.int(-20, 24) / random.pick([1, 1, 2, 4]);

function arrayValue(random, element, shape) {
  if (element in RANGES) {
    const [low, high] = RANGES[element];
    return typed(element, grid(shape, () => random.pick([low, high, random.int(low, high), random.int(0, 5), random.int(0, 5), random.int(Math.max(low, -4), 9)])));
  }
  const values = grid(shape, () => (element !== 'f16' && random.chance(0.03) ? random.pick([NaN, Infinity, -Infinity]) : fraction(random)));
  return element === 'f32' ? values : typed(element, values);
}

/** [variable, value] */
function input(random, name) {
  return random.choose([
    [5, () => {
      const element = random.pick(['f32', 'f32', 'f32', 'f32', 'f16', 'f64', ...Object.keys(RANGES)]);
      const shape = random.several(1, random.pick([1, 2, 2, 3, 4]), () => random.int(2, 4));
      return [{ name, type: element in RANGES ? 'whole' : 'number', shape }, arrayValue(random, element, shape)];
    }],
    [1, () => [{ name, type: 'number', writable: true }, fraction(random)]],
    [1.5, () => [{ name, type: 'whole', writable: true }, random.pick([0, 1, 3, 7, -2, -5, 16777217, 3000000001, -(2 ** 31), 2 ** 40 + 1])]],
    [0.5, () => [{ name, type: 'boolean', writable: true }, random.chance(0.5)]],
  ]);
}

/** Something that the kernel has computed, so that its work shows in its result. */
function observed(s, type) {
  const v = s.find((candidate) => candidate.writable && (type === 'number' || candidate.type === 'whole'));
  if (!v || s.random.chance(0.25)) return expression(s, type, 2);
  const value = v.shape ? indexed(s, v, 0, 0) : nameOf(v);
  if (v.type === type) return value;
  return v.type === 'whole' ? narrowed(s, value) : node('number', '(+@0)', value);
}

/** The case's fields that say what it gives, and how to make one such value. */
function resultKind(random) {
  const vector = (width, type) => (s) => node('array', '[@0]', list(Array.from({ length: width }, () => observed(s, type))));
  const width = random.pick([2, 3, 4, 5, 6, 8, 8]);
  const result = random.pick(['i32', 'u32']);
  const level = (s) => node('level', checked('small', '(@0 % 5) / 4'), observed(s, 'number'));
  return random.choose([
    [8, () => [{ width }, vector(width, 'number')]],
    [3, () => [{ width, result }, vector(width, 'whole')]],
    [1, () => [{}, (s) => node('number', checked('small', '@0 + @1'), observed(s, 'number'), observed(s, 'number'))]],
    [0.5, () => [{ result }, (s) => observed(s, random.pick(['whole', 'number']))]],
    [0.5, () => [{}, (s) => expression(s, 'boolean', 2)]],
    [1, () => [{ fields: ['one', 'many'] }, (s) => node('object', '{ one: @0, many: @1 }', observed(s, 'number'), vector(3, 'number')(s))]],
    [0.5, () => [{ graphical: true }, (s) => node('colour', 'this.color(@0)', list(random.several(3, 4, () => level(s))))]],
  ]);
}

function languageCase(random, { doubles }) {
  const size = random.pick([[7], [8], [4, 3], [3, 2], [3, 2, 2]]);
  const [kind, makeResult] = resultKind(random);
  const c = { size, args: {}, constants: {}, doubles, bounds: random.pick(['nan', 'nan', 'nan', 'nan', 'zero', 'clamp', 'error']), ...kind };
  if (doubles && !kind.result && random.chance(0.06)) Object.assign(c, { precision: 'double', result: kind.graphical ? undefined : 'f64' });

  const file = new Scope(random);
  for (const name of ['this.output.x', ...size.map((_, axis) => `this.thread.${'xyz'[axis]}`), 'this.thread.x']) file.declare({ name, type: 'whole' });
  const constants = random.several(0, 1, () => {
    const [variable, value] = input(random, file.freshName('K'));
    const isAround = typeof value !== 'object' || Array.isArray(value) ? random.chance(0.5) : false;
    file.declare({ ...variable, name: isAround ? variable.name : `this.constants.${variable.name}`, writable: false });
    if (!isAround) c.constants[variable.name] = value;
    const shown = (v) => (Array.isArray(v) ? `[${v.map(shown).join(', ')}]` : String(v));
    return statement(isAround ? `const ${variable.name} = ${shown(value)};` : '');
  });
  const helpers = random.several(0, 2, () => helper(file, 2));

  const s = file.nested({ makeReturn: (at) => statement('return @0;', makeResult(at)) });
  for (const [variable, value] of random.several(1, 3, () => input(random, s.freshName('in')))) c.args[s.declare(variable).name] = value;
  const body = [scalar(s, 'number'), scalar(s, 'whole'), sequence(s, 3, 6, 2)];
  const kernel = `module.exports = function (${Object.keys(c.args).join(', ')}) {\n@1\nreturn @2;\n};`;
  c.tree = node('file', `@0\n${kernel}`, statements([...constants, ...helpers]), statements(body), makeResult(s));
  return c;
}

module.exports = { languageCase };
