// Makes a failing case as small as it can while it fails in the same way, and prints it as a conformance case.
'use strict';
const { inspect } = require('node:util');
const { Typed } = require('../../conformance/lib/data');
const { SIMPLEST, become, node, print, sourceOf } = require('./tree');

/** What a node might be replaced by, the smallest first. */
function simpler(target) {
  const fits = (inner) => inner.type === target.type || (inner.type === 'whole' && target.type === 'number');
  const nearest = (parent) => parent.children.flatMap((child) => (fits(child) ? [child] : nearest(child)));
  const length = (tree) => print(tree, 'plain').trim().length;
  return [...SIMPLEST[target.type].map((text) => node(target.type, text)), ...nearest(target)].filter((other) => length(other) < length(target));
}

/** `stillFails` is asked about `c` after each edit. At most `budget` edits are tried. */
async function shrink(c, stillFails, budget) {
  let left = budget;
  const tryEdit = async (undo) => {
    const kept = left-- > 0 && await stillFails();
    if (!kept) undo();
    return kept;
  };
  const visit = async (target) => {
    let changed = false;
    for (const other of SIMPLEST[target.type] ? simpler(target) : []) {
      if (await tryEdit(become(target, other))) return (await visit(target), true);
    }
    for (const child of target.children) changed = await visit(child) || changed;
    return changed;
  };
  while (await visit(c.tree));

  for (const [key, plainest] of [['bounds', 'nan'], ['constants', {}]]) {
    const before = c[key];
    c[key] = plainest;
    await tryEdit(() => { c[key] = before; });
  }
}

/** The fields that the conformance runner knows. */
function conformanceCase(c) {
  const settings = { '--bounds': c.bounds !== 'nan' && c.bounds, '--precision': c.precision, '--reduce': c.reduce };
  const flags = [...Object.entries(settings).filter(([, value]) => value).flat(), ...c.flags ?? []];
  return { size: c.size, tolerance: c.graphical ? 1 : 0, ...c.comparison, graphical: c.graphical, result: c.result, flags, args: c.args, constants: c.constants, source: sourceOf(c.tree) };
}

function shown(value) {
  if (value instanceof Typed) return `typed('${value.type}', ${shown(value.values)})`;
  if (Array.isArray(value)) return `[${value.map(shown).join(', ')}]`;
  if (typeof value !== 'object' || value === null) return inspect(value, { breakLength: Infinity });
  return `{ ${Object.entries(value).map(([key, field]) => `${key}: ${shown(field)}`).join(', ')} }`;
}

function printCase(name, c, expected) {
  const { source, ...rest } = conformanceCase(c);
  const isEmpty = (value) => value === undefined || (typeof value === 'object' && Object.keys(value).length === 0);
  const fields = Object.entries({ name, ...rest }).filter(([, value]) => !isEmpty(value)).map(([key, value]) => `${key}: ${shown(value)}`);
  const lines = source.trimEnd().split('\n').map((line) => `    ${shown(line)}`).join(',\n');
  return `{\n  ${fields.join(', ')},\n  source: lines(\n${lines}),\n  expected: ${shown(expected ?? [])},\n},`;
}

module.exports = { shrink, conformanceCase, printCase };
