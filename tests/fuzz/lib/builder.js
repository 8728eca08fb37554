// What the families of loops share: inputs and their reads, counts, forms of loop, and arithmetic.
'use strict';
const { grid, typed } = require('../../conformance/lib/data');
const { literal } = require('./expressions');
const { checked, list, node, statement, statements } = require('./tree');

const NARROW = ['f16', 'f16', 'f16', 'u8', 'u8', 'i8', 'i16', 'u16'];
const SPECIAL = [NaN, Infinity, -Infinity, -0, -0, 0, 0];
const EXTREME = [1e-30, -1e-30, 1e30, -3e38, 1e9];

const volume = (shape) => shape.reduce((a, b) => a * b, 1);
/** An index is text, or a node. */
const index = (at) => (typeof at === 'object' ? at : node('index', String(at)));
const get = (array, at) => node('array', ['@0[@1]', 'R.get(#, @0, @1)'], index(array), index(at));
/** A number that the oracle holds to be exact. */
const number = (text, ...parts) => node('number', checked('small', text), ...parts);
/** An assignment whose value the oracle holds to be exact. */
const assign = (text, ...parts) => statement(checked('small', text).map((way) => `${way};`), ...parts);

class Builder {
  /**
   * @param traits.inexact the inputs are any floats, and the operations any that round.
   * @param traits.large the sizes are real ones, and kernelc makes the data. The oracle cannot run such a case.
   * @param traits.narrow most inputs are of 8 or 16 bits.
   * @param traits.special floats include NaN, infinities and zeros of both signs.
   */
  constructor(random, traits) {
    Object.assign(this, traits, { random, args: {}, constants: {}, flags: [], helpers: [], before: [] });
  }

  /** One of the sizes that suit this case. */
  size(small, large) { return this.random.pick(this.large ? large : small); }

  /** A count, as a literal, an argument, a constant, or one of the expressions that are known to equal it. */
  count(value, ...equal) {
    const key = `n${Object.keys(this.args).length}_${Object.keys(this.constants).length}`;
    return this.random.choose([
      [1, () => String(value)],
      [1, () => { this.args[key] = value; return key; }],
      [1, () => { this.constants[key] = value; return `this.constants.${key}`; }],
      [equal.length ? 3 : 0, () => this.random.pick(equal)],
    ]);
  }

  element() {
    if (this.random.chance(this.narrow ? 0.85 : 0)) return this.random.pick(NARROW);
    return this.random.chance(0.2) ? this.random.pick(['u8', 'i8', 'i16', 'u16', 'i32', 'u32', 'f16']) : 'f32';
  }

  /** Small enough for sums to be exact, unless the case is inexact. */
  value(element) {
    const { random } = this;
    if (element[0] !== 'f') return this.inexact ? random.int(element[0] === 'u' ? 0 : -128, element === 'i8' ? 127 : 255) : random.int(element[0] === 'u' ? 0 : -4, 6);
    if (!this.inexact) return random.int(-4, 6) / random.pick([1, 2]);
    return element === 'f16' ? random.int(-768, 1280) / 512 : Math.fround(random.next() * 4 - 1.5);
  }

  data(key, shape, element) {
    const { random } = this;
    if (this.large) {
      this.flags.push('--arg-type', `${key}=${element}`);
      return `random:${shape}`;
    }
    // A NaN spoils every sum that it enters, so there are mostly only a few.
    const share = this.special && element[0] === 'f' ? random.pick([2 / volume(shape), 8 / volume(shape), 0.05]) : 0;
    const odd = random.pick([SPECIAL, SPECIAL, [0, -0], this.inexact && element === 'f32' ? EXTREME : [NaN]]);
    const values = grid(shape, () => (random.chance(share) ? random.pick(odd) : this.value(element)));
    return element === 'f32' && !share ? values : typed(element, values);
  }

  /**
   * Adds an input. Returns a function that reads it at these indices: directly, through a held row, by a flat index or
   * through a helper. Its `lengths(axis)` are the expressions, if any, that give the length that was asked for.
   */
  input(key, wanted, element = this.element()) {
    const { random } = this;
    // Now and then an axis is short, so that reads leave the array.
    const shape = wanted.map((n) => (n > 2 && random.chance(0.03) ? n - 1 : n));
    const isFlat = shape.length > 1 && random.chance(0.15);
    this.args[key] = this.data(key, isFlat ? [volume(shape)] : shape, element);
    const strides = isFlat ? shape.slice(1).map((n) => this.count(n)) : [];
    const direct = (array, at) => {
      if (!isFlat) return at.reduce(get, array);
      return get(array, at.map(index).reduce((sum, next, i) => node('index', `(@0) * ${strides[i - 1]} + (@1)`, sum, next)));
    };

    const rows = new Map();
    const throughRow = (at) => {
      const mayHold = !isFlat && at.length > 1 && ['x', 'y', 'z'].includes(at[0]);
      if (mayHold && !rows.has(at[0])) {
        rows.set(at[0], random.chance(0.3) && `${key}_${at[0]}`);
        if (rows.get(at[0])) this.before.push(statement(`const ${rows.get(at[0])} = @0;`, get(key, at[0])));
      }
      return rows.get(at[0]) ? direct(rows.get(at[0]), at.slice(1)) : direct(key, at);
    };
    const parameters = shape.map((_, axis) => `i${axis}`);
    const hasHelper = random.chance(0.1);
    if (hasHelper) this.before.push(statement(`const ${key}At = (${parameters.join(', ')}) => @0;`, direct(key, parameters)));

    const read = (...at) => (hasHelper ? node('number', `${key}At(@0)`, list(at.map(index))) : { ...throughRow(at), type: 'number' });
    read.lengths = (axis) => (isFlat || shape[axis] !== wanted[axis] ? [] : [`${key}${'[0]'.repeat(axis)}.length`]);
    return read;
  }

  /** `base + offset` on an axis: as it is, clamped or wrapped. */
  edges(length) {
    const n = this.count(length);
    return this.random.pick([
      (at) => at,
      (at) => `Math.min(Math.max(${at}, 0), ${n} - 1)`,
      (at) => `Math.max(0, Math.min(${n} - 1, ${at}))`,
      (at) => `(${at} + ${n}) % ${n}`,
    ]);
  }

  /** Arithmetic on two reads. `others` are the further names that it may use. */
  formula(p, q, others = ['x', 'y']) {
    const { random } = this;
    return random.choose([
      [5, () => number('@0 * @1', p(), q())],
      [1, () => number('Math.abs(@0 - @1)', p(), q())],
      [1, () => number('(@0 - @1) * (@2 - @3)', p(), q(), p(), q())],
      [1, () => number('Math.max(@0, @1)', p(), q())],
      [1, () => number('(@0 > @1 ? @2 : @3)', p(), q(), p(), literal('number', random.int(-2, 2)))],
      [1, () => number(`(@0 * @1 + ${random.pick([...others, '0.5'])})`, p(), q())],
      [this.inexact ? 3 : 0, () => number(random.pick(['@0 / (1 + @1 * @1)', '@0 / Math.sqrt(@1 * @1 + 0.1)', 'Math.exp(@0) * @1',
        '(@0 * 0.3 - @1 * 0.7)', 'Math.sin(@0) * @1', '@0 * @1 % 1.3']), p(), q())],
    ]);
  }

  /** A loop of `i` over low <= i < high. */
  loop(i, low, high, body) {
    return statement(this.random.choose([
      [6, () => `for (let ${i} = ${low}; ${i} < ${high}; ${i}++) {\n@0\n}`],
      [1, () => `for (var ${i} = ${low}; ${i} <= ${high} - 1; ${i} += 1) {\n@0\n}`],
      [1, () => `for (let ${i} = ${high} - 1; ${i} >= ${low}; ${i}--) {\n@0\n}`],
      [0.5, () => `for (let ${i} = ${low}; ${i} < ${high}; ${i} += 2) {\n@0\n}`],
      [1, () => `let ${i} = ${low} - 1;\nwhile (${i} + 1 < ${high}) {\n${i}++;\n@0\n}`],
    ]), body);
  }

  /** The case whose kernel has this body, after the thread's coordinates and its held rows. */
  finish(size, body, fields = {}) {
    const text = `@0\nmodule.exports = function (${Object.keys(this.args).join(', ')}) {\nconst { x, y, z } = this.thread;\n@1\n@2\n};`;
    return {
      tree: node('file', text, statements(this.helpers), statements(this.before), body),
      size,
      args: this.args,
      constants: this.constants,
      flags: this.flags,
      bounds: this.random.pick(['nan', 'nan', 'nan', 'zero', 'clamp']),
      isInexact: this.inexact,
      ...fields,
    };
  }
}

module.exports = { Builder, assign, get, index, number, volume };
