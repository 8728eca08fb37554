// Random statements and helpers. Every loop's end is written into its template, so no edit can make it endless.
'use strict';
const { declaration } = require('./declarations');
const { anyType, arrayLiteral, assignment, callOf, condition, elementAssignment, expression, indexed, literal } = require('./expressions');
const { node, statement, statements } = require('./tree');

const sequence = (s, low, high, depth) => statements(s.random.several(low, high, () => anyStatement(s, depth)));
const block = (s, depth, changes) => sequence(s.nested(changes), 1, 3, depth - 1);

function effect(s, nests = 1) {
  const { random } = s;
  return random.choose([
    [7, () => assignment(s, anyType(s), 3)],
    [3, () => elementAssignment(s, anyType(s), 2)],
    [1.5, () => s.functions.length && callOf(s, random.pick(s.functions), 2)],
    [nests * 0.7, () => node('effect', random.pick(['@0 && @1', '@0 || @1']), condition(s, 1), effect(s, 0))],
    [nests * 0.3, () => node('effect', '(@0 ? @1 : @2)', condition(s, 1), effect(s, 0), effect(s, 0))],
    [0.7, () => {
      const type = anyType(s);
      const [p, q] = [s.scalar(type, true), s.scalar(type, true)];
      return p && !p.isHoisted && !q.isHoisted && node('effect', `([${p.name}, ${q.name}] = [${q.name}, @0])`, expression(s, type, 1));
    }],
    [1, () => {
      const array = s.find((v) => v.isReplaced);
      return array && node('effect', `(${array.name} = @0)`, arrayLiteral(s, array, 1));
    }],
    [0.1, () => expression(s, 'number', 1)],
  ]);
}

function jump(s) {
  const target = s.random.pick(s.targets);
  if (!target || s.random.chance(0.25)) return s.makeReturn(s);
  const keyword = target.isLoop && s.random.chance(0.5) ? 'continue' : 'break';
  const nearest = s.targets.findLast((t) => t.isLoop || (keyword === 'break' && !t.isPlain));
  if (target === nearest && s.random.chance(0.8)) return statement(`${keyword};`);
  target.label ??= s.freshName('label');
  return statement(`${keyword} ${target.label};`);
}

/** Makes a statement that jumps may aim at, and labels it if one names it. */
function targeted(s, target, make) {
  const made = make(s.nested({ targets: [...s.targets, target] }));
  const label = (text) => text.replace('^', target.label ? `${target.label}: ` : '');
  return Object.assign(made, { plain: label(made.plain), checked: label(made.checked) });
}

function loop(outer, depth) {
  const { random } = outer;
  const i = outer.freshName('i');
  const bound = random.choose([
    [2, () => literal('bound', random.int(0, 4))],
    [2, () => node('bound', random.pick(['(@0 & 3)', '(@0 % 5)', 'Math.min(@0, 4)']), expression(outer, random.pick(['whole', 'number']), 1))],
  ]);
  const array = outer.find((v) => v.shape && !v.isReplaced);
  return targeted(outer, { isLoop: true }, (s) => {
    const around = (head, tail, counter, ...parts) => {
      s.declare({ name: i, ...counter });
      const text = (turn) => `${head} {${turn}\n@${parts.length}\n}${tail}`;
      return statement([text(''), text(' R.turn(#);')], ...parts, block(s, depth));
    };
    const whole = { type: 'whole' };
    const n = random.int(1, 4);
    return random.choose([
      [4, () => around(`^for (let ${i} = 0; ${i} ${random.pick(['<', '<', '<='])} @0; ${i}++)`, '', whole, bound)],
      [1, () => around(`^for (let ${i} = ${n}; ${i} >= -1; ${i} -= 2)`, '', whole)],
      [1, () => around(`^for (let ${i} = 1; ${i} < ${n * 4}; ${i} ${random.pick(['*= 2', '<<= 1', `+= ${i} + 1`])})`, '', whole)],
      [1, () => around(`^for (let ${i} = -0.5; ${i} < @0; ${i} += 1.25)`, '', { type: 'number' }, bound)],
      [1, () => around(`let ${i} = 0;\n^while (${i}++ < ${n} && @0)`, '', whole, condition(outer, 1))],
      [1, () => around(`let ${i} = 0;\n^do`, ` while (++${i} < ${n} && @0);`, whole, condition(outer, 1))],
      [0.5, () => around(`let ${i} = 0;\n^for (;;) if (++${i} > ${n}) break; else`, '', whole)],
      [2, () => array && around(`^for (const ${i} of @0)`, '', { type: array.type }, node('array', ['@0', 'R.inside(#, @0)'], indexed(outer, array, 1, 1)))],
    ]);
  });
}

function switchStatement(outer, depth) {
  const { random } = outer;
  const type = random.pick(['whole', 'whole', 'number']);
  const subject = node('subject', random.pick(['@0', '(@0 % 4)', '(@0 & 3)']), expression(outer, type, 1));
  return targeted(outer, {}, (s) => {
    const labels = random.several(1, 4, () => node('label', 'case @0:', random.chance(0.85) ? literal(type, random.int(-1, 3)) : expression(s, type, 1)));
    if (random.chance(0.6)) labels.splice(random.int(0, labels.length), 0, node('label', 'default:'));
    const body = () => (random.chance(0.8) ? statement('@0;', effect(s)) : statement('{\n@0\n}', block(s, depth)));
    const arms = labels.map((label) => node('arm', '@0\n@1\n@2', label, body(), statement(random.chance(0.65) ? 'break;' : '')));
    return statement(`^switch (@0) {\n${arms.map((_, i) => `@${i + 1}`).join('\n')}\n}`, subject, ...arms);
  });
}

function parameter(s) {
  const outer = s.find((v) => /^[\w$]+$/.test(v.name) && !v.isHoisted && !v.isParameter);
  const name = outer && s.random.chance(0.1) ? outer.name : s.freshName('p');
  s.variables = s.variables.filter((v) => v.name !== name);
  const array = { type: s.random.pick(['number', 'number', 'whole']), shape: [3], writable: s.random.chance(0.4) };
  return s.declare({ name, isParameter: true, ...(s.random.chance(0.3) ? array : { type: anyType(s), writable: true }) });
}

/** A function that sees, and may write, all that its scope has. */
function helper(outer, depth) {
  const { random } = outer;
  const name = outer.freshName('f');
  const returns = random.chance(0.2) ? { type: 'number', shape: [random.int(2, 3)] } : { type: anyType(outer) };
  const value = (s) => (returns.shape ? arrayLiteral(s, returns, 1) : expression(s, returns.type, 2));
  const s = outer.nested({ targets: [], hoisted: [...outer.hoisted], makeReturn: (at) => statement('return @0;', value(at)) });
  const parameters = random.several(0, 3, () => parameter(s));
  const last = parameters.at(-1);
  if (last?.type === 'number' && !last.shape) last.hasDefault = random.chance(0.3);
  const head = parameters.map((p) => (p.hasDefault ? `${p.name} = 1.5` : p.name)).join(', ');

  const body = sequence(s, 0, 2, depth - 1);
  const end = node(returns.type === 'number' && !returns.shape ? 'statement' : 'end', 'return @0;', value(s));
  outer.functions.push({ name, parameters, returns });
  const [open, close] = random.pick([[`function ${name}(${head})`, ''], [`const ${name} = function (${head})`, ';'], [`const ${name} = (${head}) =>`, ';']]);
  return statement(`${open} {\n@0\n@1\n}${close}`, body, end);
}

function anyStatement(s, depth) {
  const { random } = s;
  const nests = depth > 0 ? 1 : 0;
  return random.choose([
    [4, () => declaration(s)],
    [6, () => statement('@0;', effect(s))],
    [s.targets.length ? 2.5 : 0.5, () => statement('if (@0) {\n@1\n}', condition(s, 2), jump(s))],
    [nests * 2, () => statement('if (@0) {\n@1\n}', condition(s, 2), block(s, depth))],
    [nests * 1.5, () => statement('if (@0) {\n@1\n} else {\n@2\n}', condition(s, 2), block(s, depth), block(s, depth))],
    [nests * 4, () => loop(s, depth)],
    [nests * 1.2, () => switchStatement(s, depth)],
    [nests * 0.4, () => targeted(s, { isPlain: true }, (inner) => statement('^{\n@0\n}', block(inner, depth)))],
    [nests * 1.2, () => helper(s, depth)],
  ]);
}

module.exports = { helper, jump, sequence, targeted };
