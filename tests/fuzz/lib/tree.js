// A generated program is a tree of text templates. Each node prints in two ways: plain, for kernelc, and checked, for
// the oracle. In a template, @0, @1... are the children, and # is the node's number, by which a check names it.
'use strict';

/** Types that the shrinker may replace, with their simplest values. */
const SIMPLEST = {
  number: ['0', '1'], whole: ['0', '1'], boolean: ['false', 'true'], statement: [''],
  maybe: ['null', '0'], items: ['bytes'], function: ['Math.abs'], shape: ['SCENE[0]'], optional: ['SCENE[x]'], tag: ["'a'"],
};

/** `text` is a template, or [plain, checked]. */
function node(type, text, ...children) {
  const [plain, checked] = Array.isArray(text) ? text : [text, text];
  return { type, plain, checked, children };
}

const holes = (children, separator, first = 0) => children.map((_, i) => `@${first + i}`).join(separator);
const list = (children, separator = ', ') => node('list', holes(children, separator), ...children);
const statement = (text, ...children) => node('statement', text, ...children);
const statements = (children) => statement(holes(children, '\n'), ...children);

/** Wraps a template in a check of the oracle's. */
const checked = (check, text) => [text, `R.${check}(#, ${text})`];

function print(root, way, numbered = []) {
  const number = numbered.push(root) - 1;
  const isNoted = way === 'checked' && (root.type === 'number' || root.type === 'whole');
  return (isNoted ? `R.note(${root[way]})` : root[way]).replace(/@(\d+)|#(?![a-z])/g, (_, i) => (i === undefined ? number : print(root.children[i], way, numbered)));
}

/** Makes `target` into `other`, and returns how to undo that. */
function become(target, other) {
  const before = { ...target };
  Object.assign(target, other, { type: target.type });
  return () => Object.assign(target, before);
}

function indented(text) {
  let depth = 0;
  return text.split('\n').filter(Boolean).map((line) => {
    if (line.startsWith('}')) depth -= 1;
    const shown = '  '.repeat(Math.max(depth, 0)) + line;
    if (line.endsWith('{')) depth += 1;
    return `${shown}\n`;
  }).join('');
}

const sourceOf = (root) => indented(print(root, 'plain'));

module.exports = { SIMPLEST, node, holes, list, statement, statements, checked, print, become, sourceOf };
