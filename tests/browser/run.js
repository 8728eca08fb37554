#!/usr/bin/env node
// Exports each single-kernel conformance case as an ES module, runs it in headless Chromium, and compares the result
// with JavaScript's own. Then it runs the checks in resident.js, pictures.js and modules.js. --only chooses among all.
'use strict';
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const { parseArgs } = require('node:util');
const { load } = require('../conformance/lib/load');
const { sourceOf } = require('../conformance/lib/oracle');
const { launch } = require('../page/chromium');
const { Site } = require('./site');

const moduleChecks = [...require('./resident'), ...require('./pictures'), ...require('./modules')];

const { values: options } = parseArgs({
  options: {
    kernelc: { type: 'string', default: 'build/kernelc' },
    target: { type: 'string', default: 'wgsl' },
    only: { type: 'string' },
    'system-gl': { type: 'boolean' }, // WebGL on the system's driver, and not on Chromium's own SwiftShader.
  },
});
const { target } = options;

/** An empty list counts, since only its kernel can tell what it would hold. */
const holdsObjects = (value) => (Array.isArray(value) ? value.length === 0 || value.some(holdsObjects) : value?.constructor === Object);

/** Pipelines, steps and reductions need a host, neither target has doubles, WebGL has no atomics, and WGSL is not GLSL. */
function fitsTarget(c) {
  const flags = c.flags ?? [];
  const source = sourceOf(c);
  if (/createPipeline|combineKernels/.test(source) || ['--reduce', '--steps', 'double'].some((flag) => flags.includes(flag))) return false;
  // A module refuses a kernel that logs or takes objects, which modules.js checks.
  if (/console\.(log|assert)/.test(c.script ? '' : source) || Object.values(c.args ?? {}).some(holdsObjects)) return false;
  if (target === 'wgsl' && source.includes('addNativeFunction')) return false;
  // These two refusals are `kernelc run`'s: a page gives the size itself, and its own driver judges native GLSL.
  if (c.error && (c.error.says.source.includes('--size') || source.includes('addNativeFunction'))) return false;
  // Where several kernels could be meant, a module holds them all.
  if (c.error && c.id.includes('several-candidate-kernels')) return false;
  // A case that leaves out webgpu needs GL 4's doubles, unless it is for native GLSL.
  const needed = source.includes('addNativeFunction') ? [] : ['webgpu'];
  if (target === 'webgl2') needed.push('fragment');
  return !c.backends || needed.every((backend) => c.backends.includes(backend));
}

/** Each test has an id, and gives what is wrong, or nothing. */
function testsFor(site) {
  const cases = load([path.join(__dirname, '..', 'conformance', 'cases')], options.only).map((c) => ({
    id: c.id,
    fits: fitsTarget(c),
    run: () => site.attempt(c),
  }));
  const checks = moduleChecks.filter(({ id }) => new RegExp(options.only).test(id)).map((c) => ({
    id: c.id,
    fits: (c.target ?? target) === target,
    run: () => c.check(site),
  }));
  return [...cases, ...checks];
}

async function main() {
  const browser = await launch(target === 'wgsl' ? 'webgpu' : options['system-gl'] ? 'system' : 'webgl2');
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'kernelc-site-'));
  try {
    const site = new Site({ page: await browser.newPage(), folder, command: path.resolve(options.kernelc), target });
    await site.serve();
    const all = testsFor(site);
    const tests = all.filter(({ fits }) => fits);
    let failed = 0;
    for (const { id, run } of tests) {
      const problem = await run().catch((error) => error.stack);
      if (!problem) continue;
      console.log(`FAIL ${id}: ${problem}`);
      failed += 1;
    }
    console.log(`${tests.length - failed} passed, ${failed} failed, ${all.length - tests.length} not for ${target}`);
    process.exitCode = tests.length > 0 && failed === 0 ? 0 : 1;
  } finally {
    await browser.close();
    fs.rmSync(folder, { recursive: true });
  }
}

main();
