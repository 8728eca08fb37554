#!/usr/bin/env node
// Exports each single-kernel conformance case as an ES module, runs it in headless Chromium, and compares the result
// with JavaScript's own. Then it tries a module's refusals, and the example page.
'use strict';
const assert = require('node:assert/strict');
const { execFile } = require('node:child_process');
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const { parseArgs } = require('node:util');
const { chromium } = require('playwright-core');
const { flagsFor, judge, toJson } = require('../conformance/lib/command');
const { Typed } = require('../conformance/lib/data');
const { load } = require('../conformance/lib/load');
const { halfBits, shapeOf } = require('../conformance/lib/npy');
const { sourceOf } = require('../conformance/lib/oracle');

const { values: options } = parseArgs({
  options: {
    kernelc: { type: 'string', default: 'build/kernelc' },
    chromium: { type: 'string', default: '/usr/bin/chromium' },
    target: { type: 'string', default: 'wgsl' },
    only: { type: 'string' },
    'system-gl': { type: 'boolean' }, // WebGL on the system's driver, and not on Chromium's own SwiftShader.
  },
});
const { target } = options;
const root = path.join(__dirname, '..', '..');
const site = fs.mkdtempSync(path.join(os.tmpdir(), 'kernelc-site-'));
// WebGPU needs a secure context, which localhost is. Requests are answered from `site`, and reach no socket.
const ORIGIN = 'http://localhost';

/** Pipelines and reductions need a host, neither target has doubles, WebGL has no atomics, and WGSL is not GLSL. */
function fitsTarget(c) {
  const flags = c.flags ?? [];
  const source = sourceOf(c);
  if (/createPipeline|combineKernels/.test(source) || flags.includes('--reduce') || flags.includes('double')) return false;
  if (target === 'wgsl' && source.includes('addNativeFunction')) return false;
  // These two refusals are `kernelc run`'s: a page gives the size itself, and its own driver judges native GLSL.
  if (c.error && (c.error.says.source.includes('--size') || source.includes('addNativeFunction'))) return false;
  // A case that leaves out webgpu needs GL 4's doubles, unless it is for native GLSL.
  const needed = source.includes('addNativeFunction') ? [] : ['webgpu'];
  if (target === 'webgl2') needed.push('fragment');
  return !c.backends || needed.every((backend) => c.backends.includes(backend));
}

function forPage(values = {}) {
  return Object.fromEntries(Object.entries(values).map(([name, value]) => {
    if (!(value instanceof Typed || Array.isArray(value))) return [name, value];
    const { type, values: nested } = value instanceof Typed ? value : { type: 'f32', values: value };
    const data = nested.flat(Infinity);
    return [name, { type, shape: shapeOf(nested), json: toJson(type === 'f16' ? data.map(halfBits) : data) }];
  }));
}

function kernelc(args, cwd) {
  return new Promise((resolve) => {
    execFile(path.resolve(options.kernelc), args, { cwd },
      (error, stdout, stderr) => resolve({ status: error ? error.signal ?? error.code : 0, stderr }));
  });
}

/** Gives the module's address, and how compiling it went. */
async function exportCase(c) {
  const dir = fs.mkdtempSync(path.join(site, 'case-'));
  const compiled = await kernelc(['compile', ...flagsFor(c, dir), '--target', target, '-o', 'kernel.mjs'], dir);
  return { ...compiled, url: `/${path.basename(dir)}/kernel.mjs` };
}

const call = (page, url, c) => page.evaluate(
  async (request) => (await import('/page.js')).call(request),
  { url, target, args: forPage(c.args), constants: forPage(c.constants), size: c.size });

async function attempt(page, c) {
  const { status, stderr, url } = await exportCase(c);
  if (status !== 0) return judge(c, status, '', stderr);
  const { json, error } = await call(page, url, c);
  if (error === undefined) return judge(c, 0, json, '');
  return judge(c, 1, '', error.includes('error:') ? error : `error: ${error}`);
}

async function checkModule(page) {
  const c = { source: 'function k(a, n) { return a[this.thread.x] * n; }', size: [3], args: { a: [1, 2, 3], n: 2 } };
  const { url } = await exportCase(c);
  assert.doesNotMatch(fs.readFileSync(path.join(site, url), 'utf8'), /^import |\beval\(|\bFunction\(/m);
  const outcome = (args, size = c.size) => call(page, url, { args, size });
  assert.match((await outcome({ n: 2 })).error, /'a' is missing/);
  assert.match((await outcome({ a: new Typed('u8', [1]), n: 2 })).error, /Float32Array/);
  assert.match((await outcome({ a: [[1]], n: 2 })).error, /shape/);
  assert.match((await outcome(c.args, [3, 3])).error, /size/);

  const packed = { ...c, args: { a: [0.1, -1e30, 3], n: 0.5 }, flags: ['--packing', 'rgba8'], kernel: c.source, tolerance: 0 };
  if (target === 'webgl2') assert.equal(await attempt(page, packed), null);
}

/** Runs `script` in the page, on the default export of the case's module. */
async function withModule(page, c, script) {
  const { url } = await exportCase(c);
  const run = await page.evaluateHandle(async (address) => (await import(address)).default, url);
  return run.evaluate(script);
}

async function checkCalls(page) {
  const scale = {
    source: 'function k(a, gain = 2) { return a[this.thread.x] * gain * this.constants.N; }',
    size: [2], args: { a: [0, 0] }, constants: { N: 3 },
  };
  const refusals = await withModule(page, scale, (run) => {
    const a = new Float32Array(2);
    return Promise.all([run({ a, gain: 5 }), run({ a }, { constants: { N: 10 } })].map((r) => r.catch((e) => e.message)));
  });
  assert.match(refusals[0], /the default of 'gain' is compiled in/);
  assert.match(refusals[1], /no constant 'N'/);

  const overlapping = await withModule(page, scale, (run) => {
    const a = new Float32Array(2);
    return Promise.all([1, 2, 3].map(async (value) => (await run({ a: a.fill(value) }))[0]));
  });
  assert.deepEqual(overlapping, [6, 12, 18], 'each call sees the array as it was then');

  const halves = new Typed('f16', [-3.25, 1000.5, 0.125, 60000]);
  const sampled = { source: 'function k(a) { return this.sample(a, this.thread.x); }', size: [4], args: { a: halves } };
  assert.equal(await attempt(page, { ...sampled, expected: halves.values, tolerance: 0 }), null);
}

async function checkDeviceIsAskedForAgain(page) {
  const outcomes = await withModule(page, { source: 'function k() { return 7; }', size: [1] }, async (run) => {
    const { gpu } = globalThis.navigator;
    gpu.requestAdapter = async () => null;
    const first = await run().catch((error) => error.message);
    delete gpu.requestAdapter;
    return [first, ...await run()];
  });
  assert.deepEqual(outcomes, ['this browser has no WebGPU adapter', 7]);
}

async function checkExamplePage(page) {
  fs.cpSync(path.join(root, 'examples', 'page'), site, { recursive: true });
  await kernelc(['compile', path.join(root, 'kernels', 'mandelbrot.js'), '--target', target, '-o', `mandelbrot.${target}.mjs`], site);
  if (target === 'webgl2') await page.addInitScript('delete Navigator.prototype.gpu');
  await page.goto(`${ORIGIN}/index.html`);
  const status = await page.locator('output', { hasText: /./ }).textContent({ timeout: 120000 });
  assert.equal(status, `Drawn with ${target === 'wgsl' ? 'WebGPU' : 'WebGL 2'}.`);
  const pixel = (x, y) => page.locator('canvas').evaluate(
    (canvas, at) => [...canvas.getContext('2d').getImageData(...at, 1, 1).data], [x, y]);
  assert.deepEqual(await pixel(440, 240), [0, 0, 0, 255], 'the inside of the set is black');
  assert.notDeepEqual(await pixel(0, 0), [0, 0, 0, 255], 'the outside is not');
}

async function openPage(browser) {
  fs.copyFileSync(path.join(__dirname, 'page.js'), path.join(site, 'page.js'));
  fs.writeFileSync(path.join(site, 'blank.html'), '<!doctype html>');
  const page = await browser.newPage();
  await page.route('**', (route) => {
    const file = path.join(site, new URL(route.request().url()).pathname);
    if (!fs.existsSync(file)) return route.fulfill({ status: 404 });
    return route.fulfill({ path: file, contentType: file.endsWith('.html') ? 'text/html' : 'text/javascript' });
  });
  await page.goto(`${ORIGIN}/blank.html`);
  return page;
}

async function main() {
  const browser = await chromium.launch({
    executablePath: options.chromium,
    args: ['--enable-unsafe-swiftshader', '--enable-unsafe-webgpu', '--disable-quic',
      ...(options['system-gl'] ? ['--enable-gpu', '--ignore-gpu-blocklist', '--use-gl=angle', '--use-angle=gl-egl'] : [])],
  });
  try {
    const page = await openPage(browser);
    const all = load([path.join(root, 'tests', 'conformance', 'cases')], options.only);
    const cases = all.filter(fitsTarget);
    let failed = 0;
    for (const c of cases) {
      const problem = await attempt(page, c);
      if (!problem) continue;
      console.log(`FAIL ${c.id}: ${problem}`);
      failed += 1;
    }
    console.log(`${cases.length - failed} passed, ${failed} failed, ${all.length - cases.length} not for ${target}`);
    process.exitCode = cases.length > 0 && failed === 0 ? 0 : 1;
    await checkModule(page);
    await checkCalls(page);
    if (target === 'wgsl') await checkDeviceIsAskedForAgain(page);
    await checkExamplePage(page);
  } finally {
    await browser.close();
    fs.rmSync(site, { recursive: true });
  }
}

main();
