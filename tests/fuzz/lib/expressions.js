// Random expressions of three types. A `whole` is what docs/language.md calls whole, and may pass 32 bits. A `number`
// is any other, and is kept small. A `boolean` is true or false.
'use strict';
const { checked, holes, list, node } = require('./tree');

const LARGE = ['16777217', '0x7fffffff', '0x80000000', '0xffffffff', '4294967297', '2654435761', '1103515245', '16807', '65537',
  '(-2147483648)', '(-16777219)', '1e10'];
const APPROXIMATE = ['sin', 'cos', 'tan', 'asin', 'acos', 'atan', 'sinh', 'cosh', 'tanh', 'asinh', 'acosh', 'atanh', 'exp', 'expm1',
  'log', 'log2', 'log10', 'log1p', 'cbrt', 'sqrt'];
const COMPARISONS = ['<', '<=', '>', '>=', '===', '!==', '==', '!='];
const BIT_OPERATORS = ['&', '|', '^', '<<', '>>', '>>>'];
/** The oracle's check for a value of each type. */
const CHECK = { number: 'small', whole: 'whole', boolean: 'defined' };

const literal = (type, value) => node(type, value < 0 ? `(${value})` : String(value));
const nameOf = (v) => node(v.shape ? 'array' : v.type, v.isHoisted ? checked('defined', v.name) : v.name);

function variable(s, type) {
  const found = s.scalar(type);
  return found && nameOf(found);
}

/** Mostly inside an axis of this length. */
function index(s, length, depth) {
  const { random } = s;
  return random.choose([
    [2, () => literal('whole', random.int(0, length - 1))],
    [2, () => variable(s, 'whole')],
    [2, () => node('whole', checked('whole', `(@0 ${random.pick('+-')} 1)`), whole(s, 0))],
    [3, () => node('whole', `(Math.abs(@0) % ${length})`, whole(s, depth - 1))],
    [1, () => node('whole', `Math.min(Math.max(@0, 0), ${length - 1})`, whole(s, depth - 1))],
    [1, () => whole(s, depth - 1)],
    [1, () => number(s, depth - 1)],
  ]);
}

/** Indexes an array until it has `rank` axes left. */
function indexed(s, array, rank, depth) {
  return array.shape.slice(0, array.shape.length - rank).reduce((row, length, axis) => node(
    axis === array.shape.length - 1 ? array.type : 'array', ['@0[@1]', 'R.get(#, @0, @1)'], row, index(s, length, depth)), nameOf(array));
}

function read(s, type, depth) {
  const array = s.find((v) => v.shape && v.type === type);
  return array && indexed(s, array, 0, depth);
}

function arrayLiteral(s, { type, shape }, depth) {
  const item = () => (shape.length > 1 ? arrayLiteral(s, { type, shape: shape.slice(1) }, depth) : expression(s, type, depth));
  return node('array', '[@0]', list(Array.from({ length: shape[0] }, item)));
}

/** An array, a row or a literal that suits a helper's parameter. */
function arrayArgument(s, parameter, depth) {
  const array = s.find((v) => v.shape && v.type === parameter.type && !v.isReplaced && (v.writable || !parameter.writable)
    && (parameter.type === 'whole' || !v.isInteger));
  return array && s.random.chance(0.9) ? indexed(s, array, 1, depth) : arrayLiteral(s, parameter, 0);
}

function callOf(s, helper, depth) {
  const given = helper.parameters.filter((p) => !p.hasDefault || s.random.chance(0.5));
  const value = (p) => expression(s, p.type, depth - 1);
  // An element from outside an array would take the default. To the oracle it is NaN, as it is after a `+`.
  const defined = (p) => (p.hasDefault ? node('argument', '+(@0)', value(p)) : value(p));
  const args = given.map((p) => (p.shape ? arrayArgument(s, p, depth - 1) : defined(p)));
  return node(helper.returns.shape ? 'array' : helper.returns.type, checked('defined', `${helper.name}(${holes(args, ', ')})`), ...args);
}

function call(s, type, depth) {
  const helper = s.random.pick(s.functions.filter((f) => f.returns.type === type && !f.returns.shape));
  return helper && callOf(s, helper, depth);
}

function assignment(s, type, depth) {
  const { random } = s;
  const name = s.scalar(type, true)?.name;
  if (!name) return null;
  const assign = (op, value = expression(s, type, depth - 1)) => node(type, checked(CHECK[type], `(${name} ${op} @0)`), value);
  if (type === 'boolean') return assign(random.pick(['=', '=', '&&=', '||=']));
  return random.choose([
    [3, () => assign('=')],
    [4, () => assign(random.pick(['+=', '+=', '-=', '*=', '%=']))],
    [type === 'whole' ? 3 : 0, () => assign(`${random.pick(BIT_OPERATORS)}=`)],
    [0.5, () => assign(random.pick(['&&=', '||=']))],
    [type === 'number' ? 0.5 : 0, () => node(type, checked('small', `(${name} /= ${random.pick([2, 4, -2])})`))],
    [2, () => node(type, checked(CHECK[type], `(${random.pick([`${name}++`, `${name}--`, `++${name}`, `--${name}`])})`))],
  ]);
}

function elementAssignment(s, type, depth) {
  const array = s.find((v) => v.shape && v.type === type && v.writable);
  if (!array) return null;
  const parts = [indexed(s, array, 1, depth), index(s, array.shape.at(-1), depth), expression(s, type, depth - 1)];
  const op = s.random.pick(['', '', '+', '-', '*', ...(type === 'whole' ? ['^', '>>>'] : [])]);
  const change = op ? `R.modify(#, @0, @1, (old) => R.${CHECK[type]}(#, old ${op} @2))` : 'R.set(#, @0, @1, @2)';
  return node(type, [`(@0[@1] ${op}= @2)`, change], ...parts);
}

/** The forms that every type has. */
function shared(s, type, depth) {
  const same = () => expression(s, type, depth - 1);
  return [
    [1.5, () => node(type, '(@0 ? @1 : @2)', condition(s, depth - 1), same(), same())],
    [type === 'whole' ? 0 : 1, () => node(type, `(@0 ${s.random.pick(['&&', '||'])} @1)`, same(), same())],
    [0.3, () => node(type, '(@0, @1)', any(s, depth - 1), same())],
    [1, () => assignment(s, type, depth)],
    [0.3, () => elementAssignment(s, type, depth)],
    [2.5, () => call(s, type, depth)],
    [3, () => read(s, type, depth)],
  ];
}

function whole(s, depth) {
  const { random } = s;
  if (depth <= 0 || random.chance(0.15)) {
    return random.choose([
      [6, () => variable(s, 'whole')],
      [3, () => literal('whole', random.int(-3, 9))],
      [1, () => node('whole', random.pick(LARGE))],
    ]);
  }
  const part = () => whole(s, depth - 1);
  const bits = () => (random.chance(0.8) ? part() : any(s, depth - 1));
  const rounding = random.pick(['floor', 'trunc']);
  return random.choose([
    ...shared(s, 'whole', depth),
    [6, () => node('whole', checked('whole', `(@0 ${random.pick('++-**')} @1)`), part(), part())],
    [2, () => node('whole', '(@0 % @1)', part(), part())],
    [1, () => node('whole', `(@0 % ${random.pick([2, 3, 7, 16, 1000, 2147483647])})`, part())],
    [1.5, () => node('whole', [`Math.${rounding}(@0 / @1)`, `Math.${rounding}(R.quotient(#, @0, @1))`], part(), part())],
    [4, () => node('whole', `(@0 ${random.pick(BIT_OPERATORS)} @1)`, bits(), bits())],
    [1, () => node('whole', random.pick(['(~@0)', '(@0 | 0)', '(@0 >>> 0)', 'Math.clz32(@0)']), bits())],
    [0.7, () => node('whole', 'Math.imul(@0, @1)', bits(), bits())],
    [1, () => node('whole', random.pick(['(-@0)', 'Math.abs(@0)']), part())],
    [1, () => node('whole', `Math.${random.pick(['min', 'max'])}(@0, @1)`, part(), part())],
    [0.5, () => {
      const array = s.find((v) => v.shape);
      return array && node('whole', ['@0.length', 'R.inside(#, @0).length'], indexed(s, array, random.int(1, array.shape.length), depth));
    }],
  ]);
}

/** A whole, cut down to where a float shows it exactly. */
const narrowed = (s, value) => node('number', checked('small', s.random.pick(['@0', '(@0 % 1021)', '(@0 & 1023)', '(@0 >> 20)'])), value);

function approximate(name, args) {
  return node('number', [`Math.round(Math.${name}(${holes(args, ', ')}) * 8)`, `R.eighths(#, '${name}', ${holes(args, ', ')})`], ...args);
}

function number(s, depth) {
  const { random } = s;
  if (depth <= 0 || random.chance(0.15)) {
    return random.choose([
      [6, () => variable(s, 'number')],
      [2, () => node('number', checked('small', '@0'), whole(s, 0))],
      [3, () => literal('number', random.int(-12, 20) / 4)],
      [0.15, () => node('number', random.pick(['NaN', 'Infinity', '(-Infinity)', '(1 + undefined)']))],
    ]);
  }
  // Arithmetic takes booleans too, and values that are a number on one path and a boolean on another.
  const part = () => random.choose([
    [12, () => number(s, depth - 1)],
    [1, () => boolean(s, depth - 1)],
    [0.4, () => node('mixed', random.pick(['(@0 || @1)', '(@1 && @0)', '(@1 ? @0 : @1)']), number(s, depth - 1), boolean(s, 0))],
  ]);
  return random.choose([
    ...shared(s, 'number', depth),
    [8, () => node('number', checked('small', `(@0 ${random.pick('++--**%')} @1)`), part(), part())],
    [1.5, () => node('number', ['(@0 / @1)', 'R.divide(#, @0, @1)'], part(), random.chance(0.5) ? part() : literal('number', random.pick([2, -4])))],
    [0.7, () => node('number', [random.pick(['(@0 ** @1)', 'Math.pow(@0, @1)']), 'R.power(#, @0, @1)'], part(), random.chance(0.5) ? part() : literal('number', random.int(0, 3)))],
    [1, () => node('number', random.pick(['(-@0)', '(+@0)', 'Number(@0)']), part())],
    [2, () => node('number', `Math.${random.pick(['floor', 'ceil', 'round', 'trunc', 'abs', 'sign', 'fround'])}(@0)`, part())],
    [1.5, () => node('number', `Math.${random.pick(['min', 'max'])}(@0)`, list(random.several(1, 3, part)))],
    [0.3, () => node('number', ['Math.sqrt(@0)', 'R.root(#, @0)'], part())],
    [0.8, () => approximate(random.pick(APPROXIMATE), [part()])],
    [0.3, () => approximate(random.pick(['atan2', 'hypot', 'pow']), [part(), part()])],
    [3, () => narrowed(s, whole(s, depth))],
  ]);
}

function boolean(s, depth) {
  const { random } = s;
  const compare = (a, b) => node('boolean', `(@0 ${random.pick(COMPARISONS)} @1)`, a, b);
  if (depth <= 0) {
    return random.choose([
      [3, () => variable(s, 'boolean')],
      [3, () => compare(number(s, 0), number(s, 0))],
      [0.5, () => node('boolean', random.pick(['true', 'false']))],
    ]);
  }
  return random.choose([
    ...shared(s, 'boolean', depth),
    [5, () => compare(number(s, depth - 1), number(s, depth - 1))],
    [4, () => compare(whole(s, depth - 1), whole(s, depth - 1))],
    [0.7, () => compare(boolean(s, depth - 1), random.pick([boolean, number])(s, depth - 1))],
    [2, () => node('boolean', random.pick(['(!@0)', '(!@0)', 'Boolean(@0)']), any(s, depth - 1))],
    [1, () => node('boolean', `${random.pick(['isNaN', 'isFinite', 'Number.isNaN', 'Number.isFinite', 'Number.isInteger'])}(@0)`, random.pick([number, number, boolean])(s, depth - 1))],
  ]);
}

const expression = (s, type, depth) => ({ number, whole, boolean })[type](s, depth);
const anyType = (s) => s.random.pick(['number', 'number', 'number', 'whole', 'whole', 'boolean']);
const any = (s, depth) => expression(s, anyType(s), depth);
const condition = (s, depth) => (s.random.chance(0.8) ? boolean(s, depth) : any(s, depth));

module.exports = { anyType, arrayLiteral, assignment, callOf, condition, elementAssignment, expression, indexed, literal, nameOf, narrowed };
