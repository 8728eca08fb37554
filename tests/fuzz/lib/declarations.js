// Random declarations: variables, arrays, objects, aliases and destructuring.
'use strict';
const { anyType, arrayLiteral, callOf, expression, indexed } = require('./expressions');
const { holes, statement } = require('./tree');

function scalar(s, type = anyType(s)) {
  const { random } = s;
  const name = s.freshName();
  const value = expression(s, type, 2);
  const keyword = random.pick(['let', 'let', 'let', 'const', ...(type === 'number' ? ['var'] : [])]);
  const variable = { name, type, writable: keyword !== 'const', isHoisted: keyword === 'var' };
  (variable.isHoisted ? s.hoisted : s.variables).push(variable);
  if (keyword === 'let' && type === 'number' && random.chance(0.1)) return statement([`let ${name};`, `let ${name} = NaN;`]);
  return statement(`${keyword} ${name} = @0;`, value);
}

function localArray(s) {
  const { random } = s;
  const type = random.pick(['number', 'number', 'whole']);
  const array = { name: s.freshName('a'), type, shape: [random.int(2, 5)], writable: true };
  const declared = (value, ...children) => statement(`${array.isReplaced ? 'let' : 'const'} ${s.declare(array).name} = ${value};`, ...children);
  return random.choose([
    [3, () => declared('@0', arrayLiteral(s, array, 1))],
    [1, () => declared('@0', arrayLiteral(s, Object.assign(array, { isReplaced: true }), 1))],
    [1.5, () => declared('@0', arrayLiteral(s, Object.assign(array, { shape: [2, random.int(2, 3)] }), 0))],
    [1, () => declared(`new Array(${array.shape[0]}).fill(@0)`, expression(s, type, 1))],
    [2, () => declared(`new ${type === 'number' ? 'Float32' : random.pick(['Int32', 'Uint32', 'Int16', 'Uint16', 'Int8', 'Uint8'])}Array(${array.shape[0]})`)],
    [2, () => {
      const helper = random.pick(s.functions.filter((f) => f.returns.shape));
      const value = helper && callOf(s, helper, 2);
      return value && Object.assign(array, helper.returns) && declared('@0', value);
    }],
  ]);
}

/** Another name for an array or one of its rows. */
function alias(s) {
  const array = s.find((v) => v.shape && !v.isReplaced);
  if (!array) return null;
  const rank = s.random.int(1, array.shape.length);
  const value = indexed(s, array, rank, 1);
  return statement(`const ${s.declare({ ...array, name: s.freshName('r'), shape: array.shape.slice(-rank) }).name} = @0;`, value);
}

/** An array that nothing writes may be chosen at run time. */
function chosenArray(s) {
  const array = { name: s.freshName('c'), type: 'number', shape: [s.random.int(2, 3)] };
  const parts = [expression(s, 'boolean', 1), arrayLiteral(s, array, 0), arrayLiteral(s, array, 0)];
  return statement(`const ${s.declare(array).name} = @0 ? @1 : @2;`, ...parts);
}

function object(s) {
  const { random } = s;
  const name = s.freshName('o');
  const fields = random.several(1, 3, (i) => ({
    name: ['x', 'float', 'n'][i], writable: true, ...(random.chance(0.25) ? { type: 'number', shape: [2] } : { type: anyType(s) }),
  }));
  const values = fields.map((field) => (field.shape ? arrayLiteral(s, field, 0) : expression(s, field.type, 1)));
  const names = random.chance(0.3) ? [name, s.freshName('o')] : [name];
  for (const holder of names) for (const field of fields) s.declare({ ...field, name: `${holder}.${field.name}` });
  const copy = fields[0].shape || random.chance(0.7) ? '' : `, { x: ${s.declare({ name: s.freshName(), type: fields[0].type }).name} } = ${name}`;
  const literal = fields.map((field, i) => `${field.name}: @${i}`).join(', ');
  return statement(`const ${name} = { ${literal} }${names[1] ? `, ${names[1]} = ${name}` : ''}${copy};`, ...values);
}

function destructuring(s) {
  const array = s.find((v) => v.shape && v.shape.at(-1) >= 2 && !v.isParameter);
  const values = array && s.random.chance(0.6) ? [indexed(s, array, 1, 1)] : [expression(s, 'number', 1), expression(s, 'whole', 1)];
  const isRow = values.length === 1;
  const names = [0, 1].map((i) => s.declare({ name: s.freshName(), type: isRow ? array.type : values[i].type, writable: true }).name);
  return statement(`let [${names.join(', ')}] = ${isRow ? '@0' : `[${holes(values, ', ')}]`};`, ...values);
}

const declaration = (s) => s.random.choose([
  [6, () => scalar(s)], [2.5, () => localArray(s)], [1.5, () => alias(s)], [0.4, () => chosenArray(s)], [1, () => object(s)],
  [1, () => destructuring(s)],
]);

module.exports = { declaration, scalar };
