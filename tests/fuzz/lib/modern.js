// Closures, classes, array methods, lists and absent values, mixed with the writes and effects that could tell a lazy
// view or a copy from JavaScript's own arrays and objects. All numbers are small and whole, so every answer is exact.
'use strict';
const { grid, typed } = require('../../conformance/lib/data');
const { list, node, statement, statements } = require('./tree');

const PRELUDE = `class Shape {
  static UNIT = 2;
  #uses = 0;
  constructor(size) { this.size = size; this.next = null; }
  area(k) { return this.size + k; }
  use() { return ++this.#uses; }
  get twice() { return 2 * this.size; }
  set twice(v) { this.size = (v >> 1) % 97; }
  grown(k) { return new Shape((this.size + k) % 50); }
}
class Ring extends Shape {
  constructor(size, hole = 1) { super(size); this.hole = hole; }
  area(k) { return super.area(k) * Shape.UNIT - this.hole; }
}
const SCENE = [new Shape(3), new Ring(4), new Ring(1, 5)];
const TABLE = [{ kind: 'a', v: 1 }, { kind: 'b', v: null }, { kind: 'a', v: 0, w: 4 }];
const compose = (f, g) => (v) => g(f(v));
const counter = (n) => (v) => (n = (n + v) % 31);
function gcd(p, q) { return q === 0 ? p : gcd(q, p % q); }
function nest(f, v, depth) { return depth === 0 ? v : 1 + f(nest(f, v, depth - 1)); }
`;

/** The limits in docs/language.md that these programs can meet. */
const LIMITS = /cannot follow that alias|changes the length of its array|turn of the loop|grows past its capacity/;

/** The names in scope, by type. */
class Scope {
  constructor(random, names = { count: 0 }, variables = []) { Object.assign(this, { random, names, variables }); }

  inner() { return new Scope(this.random, this.names, [...this.variables]); }

  declare(...types) {
    const name = `v${this.names.count++}`;
    this.variables.push({ name, types });
    return name;
  }

  /** Undefined if there is none, so that `choose` tries another option. */
  with(type, make) {
    const found = this.variables.filter(({ types }) => types.includes(type));
    return found.length > 0 ? make(this.random.pick(found).name) : undefined;
  }
}

/** `forms` are [weight, template, ...the types of its holes]. A template's $type is a variable of that type. */
function expand(scope, type, depth) {
  const { leaves, forms } = GRAMMAR[type];
  const options = depth <= 0 ? leaves : [...leaves.map(([weight, ...rest]) => [weight / 2, ...rest]), ...forms];
  return scope.random.choose(options.map(([weight, template, ...holes]) => [weight, () => {
    const make = (text) => node(type, text.replaceAll('%n', () => scope.random.int(0, 6)), ...holes.map((hole) => fill(scope, hole, depth - 1)));
    const wanted = /\$(\w+)/.exec(template)?.[1];
    return wanted ? scope.with(wanted, (name) => make(template.replaceAll(`$${wanted}`, name))) : make(template);
  }]));
}

/** "2 boolean" is an arrow function of two numbers that gives a boolean. */
function fill(scope, hole, depth) {
  const [count, type] = hole.split(' ');
  if (!type) return expand(scope, hole, depth);
  const inner = scope.inner();
  const parameters = Array.from({ length: Number(count) }, () => inner.declare('number'));
  return node('arrow', `((${parameters.join(', ')}) => @0)`, expand(inner, type, depth));
}

const GRAMMAR = {
  number: {
    leaves: [[3, 'x'], [2, '%n'], [8, '$number'], [1, 'a[x][%n]'], [1, '$shape.size'], [1, '$items.length'], [1, 'orders[x].units']],
    forms: [
      [3, '((@0 + @1) % 97)', 'number', 'number'], [1, '((@0 * @1) % 53)', 'number', 'number'], [1, '((@0 - @1) % 97)', 'number', 'number'],
      [1.5, '(@0 ? @1 : @2)', 'boolean', 'number', 'number'],
      [1.5, '($counter = (@0 + $counter) % 89)', 'number'],
      [4, '(@0 ?? @1)', 'maybe', 'number'],
      [3, '@0(@1)', 'function', 'number'],
      [3, '@0.reduce((s, v, i) => (s + @1(v, i)) % 101, @2)', 'items', '2 number', 'number'],
      [1, '@0.reduceRight(@1, 1)', 'items', '2 number'], [0.5, '@0.concat(1).reduce(@1)', 'items', '2 number'],
      [1, '@0.length', 'items'], [1, '@0.findIndex(@1)', 'items', '2 boolean'], [0.5, '@0.findLastIndex(@1)', 'items', '1 boolean'],
      [0.5, '@0.indexOf(@1)', 'items', 'number'], [0.5, '@0.lastIndexOf(@1)', 'items', 'number'], [0.7, 'Math.max(0, ...@0)', 'items'],
      [2, '(@0.area(@1) % 97)', 'shape', 'number'], [1, '@0.twice', 'shape'], [1, '$own.use()'],
      [0.5, 'gcd(Math.abs(@0), Math.abs(@1))', 'number', 'number'], [0.3, 'nest(@0, @1, 2)', 'function', 'number'],
      [0.5, '@0.length', 'tag'], [0.5, '((v = @0) => v ?? 3)(@1)', 'number', 'maybe'],
      [0.5, '@0.map((v, i) => new Ring(v, i)).filter((r) => r.size > r.hole).reduce((s, r) => (s + r.area(1)) % 97, 0)', 'items'],
    ],
  },
  boolean: {
    leaves: [[2, '(x < %n)'], [3, '($number > %n)'], [1, '($number % 2 === 0)'], [1, '(flags[x] === true)'], [1, 'orders[x].paid']],
    forms: [
      [3, '(@0 < @1)', 'number', 'number'], [1, '(@0 && @1)', 'boolean', 'boolean'], [1, '(!@0 || @1)', 'boolean', 'boolean'],
      [1, '(@0 === null)', 'maybe'], [1, '(@0 === undefined)', 'maybe'], [1, '(@0 != null)', 'maybe'], [1, '(@0 === 0)', 'maybe'],
      [0.5, '(!@0)', 'maybe'], [0.5, "(typeof @0 === 'number')", 'maybe'], [1, '(!@0)', 'optional'], [1, '(@0 === null)', 'optional'],
      [1, '@0.some(@1)', 'items', '2 boolean'], [1, '@0.every(@1)', 'items', '1 boolean'], [0.5, '@0.includes(@1)', 'items', 'number'],
      [1, '(@0 instanceof Ring)', 'optional'], [1, '(@0 === @1)', 'tag', 'tag'],
    ],
  },
  maybe: {
    leaves: [[1, 'null'], [1, 'undefined'], [3, '$maybe'], [2, 'a[x][x * %n * 4]'], [1, 'TABLE[x % 3].v'], [1, 'TABLE[x]?.w'], [1, 'orders[x].off']],
    forms: [
      [2, '(@0 ? @1 : @2)', 'boolean', 'maybe', 'number'], [1, '(@0 ? @1 : @2)', 'boolean', 'maybe', 'maybe'],
      [4, '@0[@1]', 'items', 'number'], [1, '@0.at(@1 - 3)', 'items', 'number'], [1, '@0.find(@1)', 'items', '1 boolean'],
      [0.5, '@0.findLast(@1)', 'items', '2 boolean'], [1.5, '$stack.pop()'], [1, '$stack.shift()'],
      [2, '@0?.size', 'optional'], [1, '@0?.area(@1)', 'optional', 'number'], [1, '@0?.hole', 'optional'], [1, '@0.next?.size', 'shape'],
      [1, '(@0 && @1)', 'maybe', 'number'], [1, '(@0 || @1)', 'maybe', 'maybe'],
    ],
  },
  items: {
    leaves: [[3, 'a[x]'], [1, 'bytes'], [6, '$items'], [1, '[x, %n, 2]'], [0.5, 'orders.map((o) => o.units)']],
    forms: [
      [4, '@0.map(@1)', 'items', '2 number'], [1, '@0.map((v) => @1(v))', 'items', 'function'], [3, '@0.filter(@1)', 'items', '2 boolean'],
      [1, '@0.slice(@1)', 'items', 'number'], [1, '@0.slice(%n - 3, @1)', 'items', 'number'], [1, '[@0, @1]', 'number', 'number'],
      [1, '[...@0].reverse()', 'items'], [0.7, '[...@0].sort((p, q) => p - q)', 'items'], [0.5, '[...@0.keys()]', 'items'],
      [0.5, '@0.concat(@1)', 'items', 'items'], [1, '(@0 ? @1 : @2)', 'boolean', 'items', 'items'],
      [1, 'Array.from({ length: 1 + %n * 3 }, (_, i) => @0(i))', '1 number'], [0.5, 'Array.from({ length: x }, (_, i) => @0(i))', '1 number'],
    ],
  },
  function: {
    leaves: [[1, 'Math.abs'], [4, '$function'], [1, '((v) => v % 5)']],
    forms: [[4, '@0', '1 number'], [1, 'compose(@0, @1)', 'function', 'function'], [1.5, '(@0 ? @1 : @2)', 'boolean', 'function', 'function'],
      [1, 'counter(@0)', 'number'], [0.5, '[@0, @1][x & 1]', 'function', 'function']],
  },
  shape: {
    leaves: [[4, '$shape'], [1, 'SCENE[x % 3]'], [1, '(new Shape(x))']],
    forms: [[1, '(new Shape(@0))', 'number'], [1, '(new Ring(@0, @1))', 'number', 'number'], [1, '@0.grown(@1)', 'shape', 'number'],
      [2, '(@0 ? @1 : @2)', 'boolean', 'shape', 'shape'], [1, '(@0 ?? @1)', 'optional', 'shape']],
  },
  optional: {
    leaves: [[4, '$optional'], [1, 'SCENE[x]'], [1, '$own.next'], [1, '(x & 1 ? null : new Ring(x))']],
    forms: [[2, '(@0 ? @1 : null)', 'boolean', 'shape'], [1, '(@0 ? undefined : @1)', 'boolean', 'optional'], [1, 'SCENE.find((s) => s.size > @0)', 'number']],
  },
  tag: {
    leaves: [[1, "'a'"], [1, "'long'"], [2, '$tag'], [1, 'TABLE[x % 3].kind'], [1, 'orders[x].kind']],
    forms: [[2, '(@0 ? @1 : @2)', 'boolean', 'tag', 'tag']],
  },
};

/** [keyword, template, the type of its hole, ...the variable's types] */
const DECLARATIONS = [
  ['let', '@0', 'number', 'number', 'counter'], ['let', '@0', 'number', 'number', 'counter'], ['const', '@0', 'items', 'items'],
  ['const', '@0', 'items', 'items'], ['const', '[...@0]', 'items', 'items', 'writable'], ['const', '@0.map((v) => v + 1)', 'items', 'items', 'writable'],
  ['const', '[@0]', 'number', 'items', 'stack'], ['const', '[]', 'number', 'items', 'stack'], ['const', '@0', 'function', 'function'],
  ['let', '@0', 'function', 'function', 'changingFunction'], ['const', 'new Shape(@0)', 'number', 'shape', 'own'],
  ['const', 'new Ring(@0)', 'number', 'shape', 'own'], ['const', '@0', 'shape', 'shape'], ['let', '@0', 'optional', 'optional'],
  ['let', '@0', 'maybe', 'maybe'], ['let', '@0', 'tag', 'tag'],
];

const ASSIGNMENTS = [
  [4, '$counter = @0;', 'number'], [2, '$maybe = @0;', 'maybe'], [1, '$maybe ??= @0;', 'number'], [2, '$optional = @0;', 'optional'],
  [1, '$tag = @0;', 'tag'], [1, '$changingFunction = x > %n ? Math.sign : (v) => v % 3;'], [1, '$own.size = @0;', 'number'],
  [1, '$own.twice += @0;', 'number'], [1, '$own.next = @0 ? new Ring(@1) : null;', 'boolean', 'number'],
  [3, 'if ($stack.length < 20) $stack.push(@0);', 'number'], [0.5, 'if ($stack.length < 20) $stack.unshift(@0, 1);', 'number'],
  [2, 'if (x < $writable.length) $writable[x] = @0;', 'number'], [0.5, '$writable.reverse();'], [0.5, '$writable.fill(@0, %n);', 'number'],
];

function step(scope, depth) {
  const { random } = scope;
  const part = (type) => expand(scope, type, random.int(1, 3));
  const nested = (text, types, ...parts) => {
    const inner = scope.inner();
    const name = types ? inner.declare(...types) : '';
    return statement(text.replaceAll('NAME', name), block(inner, depth - 1), ...parts);
  };
  return random.choose([
    [5, () => {
      const [keyword, template, hole, ...types] = random.pick(DECLARATIONS);
      const value = part(hole);
      return statement(`${keyword} ${scope.declare(...types)} = ${template};`, value);
    }],
    ...ASSIGNMENTS.map(([weight, template, ...holes]) => [weight, () => {
      const [wanted, type] = /\$(\w+)/.exec(template);
      return scope.with(type, (name) => statement(template.replaceAll(wanted, name).replace('%n', random.int(0, 3)), ...holes.map(part)));
    }]),
    [1.5, () => depth > 0 && nested('if (@1) {\n@0\n}', null, part('boolean'))],
    [1, () => depth > 0 && nested('for (let NAME = 0; NAME < 3; NAME++) {\n@0\n}', ['number'])],
    [1, () => depth > 0 && nested('for (const NAME of @1) {\n@0\n}', ['number'], part('items'))],
    [0.7, () => depth > 0 && nested('@1.forEach((NAME) => {\n@0\n});', ['number'], part('items'))],
  ]);
}

const block = (scope, depth, least = 1) => statements(scope.random.several(least, least + 2, () => step(scope, depth)));

function modernCase(random) {
  const order = (i) => ({ units: random.int(0, 9), paid: random.chance(0.5), kind: random.pick(['a', 'other']), ...[{ off: 2 }, { off: null }, {}, { off: 0 }][i] });
  const args = {
    a: grid([4, random.pick([7, 19])], () => random.int(-3, 9)),
    bytes: typed('u8', grid([random.pick([3, 18])], () => random.int(0, 9))),
    flags: grid([4], () => random.chance(0.5)),
    orders: grid([4], order),
  };
  const scope = new Scope(random);
  const body = block(scope, 2, 4);
  const kept = scope.variables.filter(({ types }) => types.includes('counter')).map(({ name }) => node('number', name));
  const results = [...random.several(2, 3, () => expand(scope, 'number', 2)), ...kept];
  const text = `${PRELUDE}module.exports = function (a, bytes, flags, orders) {\nconst x = this.thread.x;\n@0\nreturn [@1];\n};`;
  return {
    size: [4], args, constants: {}, bounds: 'nan', width: results.length, tree: node('file', text, body, list(results)),
    comparison: { exact: true }, hasClasses: true, mayBeRefused: LIMITS,
  };
}

module.exports = { modernCase };
