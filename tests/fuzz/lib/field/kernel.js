// What the kinds from the field share: accumulators, ways to leave a loop, and results.
'use strict';
const { Builder, assign, number } = require('../builder');
const { list, node, statement, statements } = require('../tree');

class FieldKernel extends Builder {
  names = 0;

  /** How many numbers a cell has. It is drawn first, since an early return must know it. */
  parts = this.random.pick([1, 1, 1, 1, 2, 3]);

  isObject = this.parts > 1 && this.random.chance(0.3);

  fresh(stem) { return `${stem}${this.names++}`; }

  /** Some arithmetic on one value. */
  shaped(value) {
    const rounding = ['Math.exp(@0 * 0.25)', 'Math.sqrt(Math.abs(@0))', '(@0 * 0.3 + 0.1)', 'Math.log(1 + Math.abs(@0))', 'Math.tanh(@0)', '@0 / 3'];
    return number(this.random.pick(['@0', '@0', '@0', '@0', 'Math.abs(@0)', '(@0) ** 2', 'Math.max(@0, 0)', '(@0 - 1)', ...(this.inexact ? rounding : [])]), value);
  }

  /**
   * State that a loop carries: { declare, step(value, position), results }. `value` makes a node each time it is called,
   * and `position` is text.
   */
  accumulator(...kinds) {
    const { random } = this;
    const [s, t] = [this.fresh('s'), this.fresh('t')];
    const [extreme, order, start] = random.pick([['min', '<', 'Infinity'], ['max', '>', '-Infinity']]);
    const first = random.pick([start, start, '0', '1']);
    const one = (initial, step) => ({ declare: `let ${s} = ${initial};`, step, results: [s] });
    const two = (initial, step) => ({ declare: `let ${s} = ${initial};\nlet ${t} = 0;`, step, results: [t, s] });
    const held = (v, text) => { const name = this.fresh('v'); return statement(`const ${name} = @0;\n${text(name)}`, v()); };
    const makers = {
      sum: () => one(random.pick(['0', '0', '0', '0.5', '-0']), (v) => assign(random.pick([`${s} += @0`, `${s} += @0`, `${s} = @0 + ${s}`, `${s} -= @0`]), v())),
      extreme: () => one(first, (v) => statement(random.pick([`${s} = Math.${extreme}(${s}, @0);`, `${s} = Math.${extreme}(@0, ${s});`]), v())),
      compared: () => one(first, (v) => held(v, (n) => random.pick([`if (${n} ${order} ${s}) ${s} = ${n};`, `${s} = ${s} ${order} ${n} ? ${s} : ${n};`]))),
      position: () => two(first, (v, at) => held(v, (n) => `if (${n} ${order}${random.pick(['', '', '='])} ${s}) {\n${s} = ${n};\n${t} = ${at};\n}`)),
      runnerUp: () => two(first, (v) => held(v, (n) => `if (${n} ${order} ${s}) {\n${t} = ${s};\n${s} = ${n};\n} else if (${n} ${order} ${t}) ${t} = ${n};`)),
      count: () => one('0', (v) => statement(random.pick([`if (@0 > 0.5) ${s}++;`, `${s} += @0 < 1 ? 1 : 0;`, `${s} += isNaN(@0);`]), v())),
      filtered: () => two('0', (v) => statement(`if (${random.pick(['@0 > 0', '!isNaN(@0)', '@0 !== 0'])}) {\n@1\n${t}++;\n}`, v(), assign(`${s} += @0`, v()))),
      hash: () => one('7', (v) => statement(random.pick([`${s} = (${s} * 31 + (@0 | 0)) & 0xffff;`, `${s} ^= @0 * 2;`, `${s} += @0 & 7;`]), v())),
      run: () => two('0', (v) => statement(`${s} = @0 > 0 ? ${s} + 1 : 0;\n${t} = Math.max(${t}, ${s});`, v())),
      decay: () => this.inexact && one('0', (v) => statement(random.pick([`${s} = ${s} * 0.9 + @0;`, `${s} += (@0 - ${s}) * 0.1;`, `${s} = (${s} + 1) * Math.cos(@0);`]), v())),
      kahan: () => this.inexact && two('0', (v) => held(v, (n) => `const next${n} = ${t} + (${n} - ${s});\n${s} = next${n} - ${t} - (${n} - ${s});\n${t} = next${n};`)),
      welford: () => this.inexact && two('0', (v, at) => held(v, (n) => `const d${n} = ${n} - ${s};\n${s} += d${n} / (${at} + 1);\n${t} += d${n} * (${n} - ${s});`)),
      online: () => this.inexact && two('-1e30', (v) => held(v, (n) => `const top${n} = Math.max(${s}, ${n});\n${t} = ${t} * Math.exp(${s} - top${n}) + Math.exp(${n} - top${n});\n${s} = top${n};`)),
    };
    const weights = { sum: 9, extreme: 3, position: 2 };
    return random.choose((kinds.length ? kinds : Object.keys(makers)).map((kind) => [weights[kind] ?? 1, makers[kind]]));
  }

  /** One to three accumulators as one. */
  accumulators(...kinds) {
    const all = Array.from({ length: this.random.pick([1, 1, 1, 2, 2, 3]) }, () => this.accumulator(...kinds));
    return {
      declare: statement(all.map((one) => one.declare).join('\n')),
      step: (value, position) => statements(all.map((one) => one.step(value, position))),
      results: all.flatMap((one) => one.results),
    };
  }

  /** Mostly nothing; or else a jump out of a turn of the loop over `counter`. */
  jump(value, counter, mayReturn = true) {
    const { random } = this;
    return random.choose([
      [12, () => statement('')],
      [1, () => statement(`if (${counter} ${random.pick(['=== x', '=== y', '% 3 === 1'])}) continue;`)],
      [1, () => statement('if (@0 < 0) continue;', value())],
      [0.7, () => statement(`if (${counter} > 40 && @0 > 2) break;`, value())],
      [mayReturn ? 0.5 : 0, () => statement(`if (${counter} > 50 && @0 > 2) @1`, value(), this.returning([counter]))],
    ]);
  }

  /** Returns a cell that is made of these values, which are texts or nodes. */
  returning(values) {
    const all = values.map((value) => (typeof value === 'string' ? number(value) : value));
    const parts = Array.from({ length: this.parts }, (_, i) => all[i % all.length]);
    // Every value counts towards some part, or the optimiser would drop its loop.
    all.slice(this.parts).forEach((value, i) => { parts[i % this.parts] = number('(@0 + @1)', parts[i % this.parts], value); });
    if (this.isObject) return node('return', `return { ${parts.map((_, i) => `p${i}: @${i}`).join(', ')} };`, ...parts);
    return node('return', this.parts > 1 ? 'return [@0];' : 'return @0;', list(parts));
  }

  /** Now and then, some threads leave at once. */
  early(...conditions) {
    const condition = this.random.pick(['x % 3 === 1', 'x > y + 9', 'x === 0', ...conditions]);
    return this.random.chance(0.15) ? statement(`if (${condition}) @0`, this.returning(['-1'])) : statement('');
  }

  /** The case that runs these statements, and returns these values. */
  make(size, body, values) {
    const fields = this.isObject ? Array.from({ length: this.parts }, (_, i) => `p${i}`) : undefined;
    const isReduced = this.mayBeCollective && !this.inexact && this.parts === 1 && this.random.chance(0.06);
    return this.finish(size, node('body', '@0\n@1', statements(body), this.returning(values)), {
      fields,
      reduce: isReduced ? this.random.pick(['sum', 'max', 'argmin']) : undefined,
      precision: this.doubles && this.random.chance(0.05) ? 'double' : undefined,
    });
  }
}

module.exports = { FieldKernel };
