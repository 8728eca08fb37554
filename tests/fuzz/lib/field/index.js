// The kinds of kernel that people write in machine learning, statistics, imaging and graphics.
'use strict';
const { loopCase } = require('../loops');
const { folds } = require('./folds');
const { FieldKernel } = require('./kernel');
const { layers } = require('./layers');
const { locals } = require('./locals');
const { elementwise, gathers, tables, transposes } = require('./reads');
const { routines } = require('./routines');
const { rows } = require('./rows');

const made = (kind) => (random, traits) => kind(new FieldKernel(random, traits));

/** Elements of 8 and 16 bits, in products, stencils and the other kinds that read runs of them. */
function narrow(random, traits) {
  const make = random.pick([loopCase, loopCase, loopCase, ...[elementwise, elementwise, folds, rows, tables, transposes].map(made)]);
  return make(random, { ...traits, narrow: true, tiled: random.chance(0.5), mayBeCollective: false });
}

const plain = Object.entries({ folds, rows, locals, transposes, tables, gathers, layers, routines });
const KINDS = { ...Object.fromEntries(plain.map(([name, kind]) => [name, made(kind)])), narrow };

/**
 * Unless `traits.inexact` decides, half the cases are exact, and held to Node's answer. The others round, and are held
 * to the untuned bits.
 */
function fieldCase(random, traits, wanted) {
  const kinds = [...Object.keys(KINDS), 'folds', 'rows'].filter((kind) => kind !== 'routines' || traits.inexact !== false);
  const kind = wanted ?? random.pick(kinds);
  return { kind, ...KINDS[kind](random, { inexact: random.chance(0.5), special: random.chance(0.3), ...traits }) };
}

module.exports = { KINDS, fieldCase };
