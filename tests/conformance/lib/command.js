// A case as the command's flags, and the verdict on what came of them.
'use strict';
const fs = require('node:fs');
const path = require('node:path');
const { difference } = require('./compare');
const { Typed } = require('./data');
const npy = require('./npy');
const { sourceOf, expectedOf } = require('./oracle');

const toJson = (value) => JSON.stringify(value, (_, v) => (typeof v === 'number' && !Number.isFinite(v) ? String(v) : v));

function valueFlags(flag, values, dir) {
  return Object.entries(values ?? {}).flatMap(([name, value], i) => {
    if (typeof value !== 'object') return [flag, `${name}=${value}`];
    const isTyped = value instanceof Typed;
    const file = `${flag.slice(2)}${i}.${isTyped ? 'npy' : 'json'}`;
    fs.writeFileSync(path.join(dir, file), isTyped ? npy.encode(value.type, value.values) : toJson(value));
    return [flag, `${name}=${file}`];
  });
}

/** Writes the case's files in `dir`, and gives the flags that name them. */
function flagsFor(c, dir) {
  const files = c.files ?? { 'kernel.js': sourceOf(c) };
  for (const [name, text] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(path.join(dir, name)), { recursive: true });
    fs.writeFileSync(path.join(dir, name), text);
  }
  return [...(c.given ?? Object.keys(files).slice(0, 1)),
    ...(c.size ? ['--size', c.size.join(',')] : []),
    ...(c.entry ? ['--kernel', c.entry] : []),
    ...(c.result ? ['--result-type', c.result] : []),
    ...valueFlags('--arg', c.args, dir), ...valueFlags('--const', c.constants, dir), ...(c.flags ?? [])];
}

function judgeRefusal({ file = 'kernel.js', line, says }, status, stderr) {
  if (status !== 1) return `exit status ${status}, expected 1 with an error`;
  if (line && !stderr.includes(`${file}:${line}:`)) return `error is not at line ${line}: ${stderr.split('\n')[0]}`;
  const message = stderr.split('\n').filter((l) => /error:|note:|help:/.test(l)).join('\n');
  return says.test(message) ? null : `error does not match ${says}: ${stderr.split('\n')[0]}`;
}

function judge(c, status, stdout, stderr) {
  if (c.error) return judgeRefusal(c.error, status, stderr);
  if (status !== 0 && c.orError) return judgeRefusal(c.orError, status, stderr);
  if (c.orRefused && status === 1 && /^\S+:\d+:\d+: error:/m.test(stderr)) return null;
  if (status !== 0) return `exit status ${status}: ${stderr.match(/.*error:.*/)?.[0] ?? stderr.split('\n').find((l) => !l.startsWith('note:'))}`;
  if (c.prints && !c.prints.test(stderr)) return `stderr does not match ${c.prints}`;
  let got;
  try {
    got = JSON.parse(stdout);
  } catch {
    return `output is not JSON: ${stdout.slice(0, 60)}`;
  }
  return difference(got, expectedOf(c), c);
}

module.exports = { flagsFor, judge, toJson };
