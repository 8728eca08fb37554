// Runs a generated kernel in Node, once per thread.
'use strict';
const { grid, Typed } = require('../../conformance/lib/data');
const { Inexact, semantics } = require('./semantics');
const { SIMPLEST, become, node, print } = require('./tree');

const MAX_REPAIRS = 60;

function seen(value) {
  if (typeof value !== 'object') return value;
  const copy = (part) => (Array.isArray(part) ? Object.assign(part.map(copy), { isInput: true }) : part);
  return copy(value instanceof Typed ? value.values : value);
}

const mapValues = (object, f) => Object.fromEntries(Object.entries(object).map(([key, value]) => [key, f(value, key)]));
const toByte = (c) => Math.round(Math.min(1, Math.max(0, c)) * 255) || 0;

/** What `--reduce` makes of the cells; null for a sum that could round in some order of adding. */
function reduced(c, cells) {
  const values = cells.flat(Infinity);
  if (c.reduce === 'sum') {
    const numbers = values.filter((v) => !Number.isNaN(v));
    const isExact = numbers.every((v) => Number.isInteger(v * 16)) && numbers.reduce((sum, v) => sum + Math.abs(v), 0) < 2 ** 20;
    return isExact ? values.reduce((sum, v) => sum + v) : null;
  }
  const extreme = Math[c.reduce.slice(-3)](...values);
  if (!c.reduce.startsWith('arg')) return extreme;
  const position = values.findIndex((v) => v === extreme || Number.isNaN(v));
  const [x, y = 1] = c.size;
  return [position % x, Math.floor(position / x) % y, Math.floor(position / (x * y))].slice(0, c.size.length);
}

function evaluate(c, code) {
  const R = semantics(c);
  const [x, y = 1, z = 1] = c.size;
  let colour;
  const self = { output: { x, y, z }, constants: mapValues(c.constants, seen), color: (...rgba) => { colour = [...rgba, 1].slice(0, 4); } };
  const module = {};
  new Function('R', 'T', 'module', c.hasClasses ? code : code.replaceAll('this', 'T'))(R, self, module);

  const args = Object.values(c.args).map(seen);
  const stored = (v) => {
    if (typeof v === 'object') return Array.from(v, stored);
    return { i32: v | 0, u32: v >>> 0 }[c.result] ?? Number(v);
  };
  const shape = [...c.size].reverse();
  const cells = grid(shape, (...at) => {
    const [tx, ty = 0, tz = 0] = at.reverse();
    self.thread = { x: tx, y: ty, z: tz };
    colour = [0, 0, 0, 0];
    R.beginThread();
    const value = module.exports.apply(self, args);
    return c.graphical ? colour.map(toByte) : value ?? (c.width && Array(c.width).fill(NaN));
  });
  const output = (take) => grid(shape, (...at) => stored(take(at.reduce((part, i) => part[i], cells))));
  if (c.reduce) return reduced(c, output((cell) => cell));
  if (c.changed) return { result: output((cell) => cell), [c.changed]: [...args[Object.keys(c.args).indexOf(c.changed)]] };
  return c.fields ? Object.fromEntries(c.fields.map((key) => [key, output((cell) => cell[key])])) : output((cell) => cell);
}

/** The right answer; null where the kernel is not exact or, after an edit, no longer well formed. */
function expectedOf(c, onInexact = () => {}) {
  const numbered = [];
  try {
    return evaluate(c, print(c.tree, 'checked', numbered));
  } catch (error) {
    if (error instanceof Inexact) onInexact(numbered[error.number].children[error.child] ?? numbered[error.number]);
    return null;
  }
}

/** Simplifies whatever is not exact, until the whole kernel is. Returns its answer, or null. */
function repair(c) {
  for (let round = 0; round < MAX_REPAIRS; round++) {
    let blamed;
    const expected = expectedOf(c, (culprit) => { blamed = culprit; });
    if (expected !== null || !SIMPLEST[blamed?.type]) return expected;
    const inner = blamed.type === 'statement' ? null : blamed.children.find((child) => child.type === blamed.type);
    become(blamed, inner ?? node(blamed.type, SIMPLEST[blamed.type][0]));
  }
  return null;
}

module.exports = { expectedOf, repair };
