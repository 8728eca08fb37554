'use strict';
const assert = require('node:assert/strict');
const { spawnSync } = require('node:child_process');
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');

const PACKAGE = process.env.KERNELC_PACKAGE ?? path.resolve(__dirname, '../../build/package');

/** A result with plain arrays in place of typed ones. */
function plain(value) {
  if (ArrayBuffer.isView(value) || Array.isArray(value)) return Array.from(value, plain);
  if (typeof value !== 'object') return value;
  return Object.fromEntries(Object.entries(value).map(([key, field]) => [key, plain(field)]));
}

const same = (actual, expected) => assert.deepEqual(plain(actual), expected);

/** Writes the files to a new folder in which `kernelc` is the package, and runs the first with Node. */
function runFiles(files, { env, flags = [], packageFolder = PACKAGE } = {}) {
  const folder = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'kernelc ')));
  try {
    fs.mkdirSync(path.join(folder, 'node_modules'));
    fs.symlinkSync(packageFolder, path.join(folder, 'node_modules/kernelc'));
    for (const [name, text] of Object.entries(files)) fs.writeFileSync(path.join(folder, name), text);
    const options = { cwd: folder, env: { ...process.env, ...env }, encoding: 'utf8', timeout: 300000 };
    const { status, signal, stdout, stderr } = spawnSync(process.execPath, [...flags, Object.keys(files)[0]], options);
    return { status: status ?? signal, stdout: stdout.replaceAll(`${folder}/`, ''), stderr };
  } finally {
    fs.rmSync(folder, { recursive: true });
  }
}

/** What a program prints. It must exit by itself, with no error. */
function outputOf(files, options) {
  const { status, stdout, stderr } = runFiles(typeof files === 'string' ? { 'main.js': files } : files, options);
  assert.equal(status, 0, stderr);
  return stdout.trimEnd();
}

/** Whole numbers below a bound, from a seed. */
function randomFrom(seed) {
  return (bound) => (seed = (seed * 16807) % 2147483647) % bound;
}

module.exports = { ...require(PACKAGE), PACKAGE, outputOf, plain, randomFrom, runFiles, same };
