// The names that generated code may use at one place.
'use strict';

/** Names that a shader language or the compiler's own output may also want. */
const AWKWARD = ['float', 'main', 'gl_x', 'a__b', '$', '_', 'θ', 'vec4', 'uniform', 'sample', 'result', 'kernelResult', 'user_a',
  'min', 'texture', 'fn', 'loop', 'i32', 'x', 'y', '__', 'A', 'thread', '变量', 'a$b', 'a_b', 'dot', 'out'];

class Scope {
  constructor(random) {
    this.random = random;
    this.taken = new Set();
    /** { name, type, writable }; an array also has `shape`, its elements' `type`, and `isInput` or `isTyped`. */
    this.variables = [];
    /** { name, parameters, returns } */
    this.functions = [];
    /** The enclosing function's `var`s. */
    this.hoisted = [];
    /** The statements that `break` and `continue` may aim at: { label, isLoop, isPlain }. */
    this.targets = [];
    /** Makes a `return` of the enclosing function. */
    this.makeReturn = null;
  }

  /** A scope inside this one. */
  nested(changes = {}) {
    return Object.assign(Object.create(Scope.prototype), this, { variables: [...this.variables], functions: [...this.functions] }, changes);
  }

  freshName(stem = 'v') {
    const awkward = this.random.pick(AWKWARD);
    const name = this.random.chance(0.15) && !this.taken.has(awkward) ? awkward : `${stem}${this.taken.size}`;
    this.taken.add(name);
    return name;
  }

  declare(variable) {
    this.variables.push(variable);
    return variable;
  }

  /** Any variable that passes the test, most often a recent one. */
  find(test) {
    const all = [...this.hoisted, ...this.variables].filter(test);
    return this.random.pick(this.random.chance(0.5) ? all.slice(-3) : all);
  }

  scalar(type, mustBeWritable = false) {
    return this.find((v) => !v.shape && v.type === type && (v.writable || !mustBeWritable));
  }
}

module.exports = { Scope };
