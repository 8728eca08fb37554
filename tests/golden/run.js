#!/usr/bin/env node
// Compares each example kernel's shaders with the files beside this script, and has glslang check the GLSL ones.
// With --refresh, writes those files instead.
'use strict';
const { execFileSync, spawnSync } = require('node:child_process');
const fs = require('node:fs');
const path = require('node:path');
const { parseArgs } = require('node:util');

const root = path.join(__dirname, '..', '..');
const { values: options } = parseArgs({
  options: { kernelc: { type: 'string', default: path.join(root, 'build', 'kernelc') }, refresh: { type: 'boolean' } },
});

const ENDINGS = { fragment: 'frag', compute: 'comp', webgl2: 'es.frag', wgsl: 'wgsl' };

function problemWith(file, shader) {
  const diff = spawnSync('diff', ['-uN', '--label', 'golden', '--label', 'now', file, '-'], { input: shader, encoding: 'utf8' });
  if (diff.status !== 0) return `${diff.stdout}If this is meant, run: node tests/golden/run.js --refresh`;
  if (file.endsWith('.wgsl')) return null;
  const check = spawnSync('glslangValidator', [file], { encoding: 'utf8' });
  return check.status === 0 ? null : check.error?.message ?? check.stdout;
}

/** A pipeline has no shader of its own. */
const isKernel = (name) => name.endsWith('.js') && !fs.readFileSync(path.join(root, 'kernels', name), 'utf8').includes('createPipeline');

let [passed, failed] = [0, 0];
for (const kernel of fs.readdirSync(path.join(root, 'kernels')).filter(isKernel)) {
  for (const [target, ending] of Object.entries(ENDINGS)) {
    const file = path.join(__dirname, `${path.basename(kernel, '.js')}.${ending}`);
    const shader = execFileSync(options.kernelc, ['compile', path.join(root, 'kernels', kernel), '--target', target]);
    if (options.refresh) fs.writeFileSync(file, shader);
    const problem = problemWith(file, shader);
    if (problem) console.log(`FAIL ${path.relative(root, file)}\n${problem}`);
    if (problem) failed += 1;
    else passed += 1;
  }
}
console.log(`${passed} passed, ${failed} failed`);
process.exitCode = failed === 0 && passed > 0 ? 0 : 1;
