// What a module does beyond giving one kernel's answer: its refusals, its arrays, and how it shares the page.
'use strict';
const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { grid, integers, Typed } = require('../conformance/lib/data');

const root = path.join(__dirname, '..', '..');

async function checkArguments(site) {
  const c = { source: 'function k(a, n) { return a[this.thread.x] * n; }', size: [3], args: { a: [1, 2, 3], n: 2 } };
  const { url } = await site.exportCase(c);
  assert.doesNotMatch(site.read(url), /^import |\beval\(|\bFunction\(/m);
  const outcome = (args, size = c.size) => site.call(url, { args, size });
  assert.match((await outcome({ n: 2 })).error, /'a' is missing/);
  assert.match((await outcome({ a: new Typed('u8', [1]), n: 2 })).error, /Float32Array/);
  assert.match((await outcome({ a: [[1]], n: 2 })).error, /shape/);
  assert.match((await outcome(c.args, [3, 3])).error, /size/);

  const packed = { ...c, args: { a: [0.1, -1e30, 3], n: 0.5 }, flags: ['--packing', 'rgba8'], kernel: c.source, tolerance: 0 };
  if (site.target === 'webgl2') assert.equal(await site.attempt(packed), null);
}

async function checkRefusals(site) {
  const refusal = async (c) => (await site.exportCase({ size: [1], ...c })).stderr;
  assert.match(await refusal({ source: 'function k() { console.log(1); return 0; }' }), /kernel\.js:1:16: error: .*log/);
  assert.match(await refusal({ source: 'function k(o) { return o.a; }', args: { o: { a: 1 } } }), /only numbers and arrays/);
}

async function checkCalls(site) {
  const scale = {
    source: 'function k(a, gain = 2) { return a[this.thread.x] * gain * this.constants.N; }',
    size: [2], args: { a: [0, 0] }, constants: { N: 3 },
  };
  const refusals = await site.withModule(scale, (run) => {
    const a = new Float32Array(2);
    return Promise.all([run({ a, gain: 5 }), run({ a }, { constants: { N: 10 } })].map((r) => r.catch((e) => e.message)));
  });
  assert.match(refusals[0], /the default of 'gain' is compiled in; compile with --arg gain=TYPE/);
  assert.match(refusals[1], /no constant 'N'.* --const /);

  const overlapping = await site.withModule(scale, (run) => {
    const a = new Float32Array(2);
    return Promise.all([1, 2, 3].map(async (value) => (await run({ a: a.fill(value) }))[0]));
  });
  assert.deepEqual(overlapping, [6, 12, 18], 'each call sees the array as it was then');

  const halves = new Typed('f16', [-3.25, 1000.5, 0.125, 60000]);
  const sampled = { source: 'function k(a) { return this.sample(a, this.thread.x); }', size: [4], args: { a: halves } };
  assert.equal(await site.attempt({ ...sampled, expected: halves.values, tolerance: 0 }), null);
}

async function checkDeviceIsAskedForAgain(site) {
  const outcomes = await site.withModule({ source: 'function k() { return 7; }', size: [1] }, async (run) => {
    const { gpu } = globalThis.navigator;
    // The modules of earlier checks have opened the page's one device.
    const device = await globalThis[Symbol.for('kernelc.webgpu')];
    device?.destroy();
    await device?.lost;
    gpu.requestAdapter = async () => null;
    const first = await run().catch((error) => error.message);
    delete gpu.requestAdapter;
    return [first, ...await run()];
  });
  assert.deepEqual(outcomes, ['this browser has no WebGPU adapter', 7]);
}

async function checkWholeNumbers(site) {
  const next = { source: 'function k(a) { return a[this.thread.x] + 1; }', flags: ['--arg', 'a=i53[]'] };
  const outcomes = await site.withModule(next, (run) => Promise.all([[1, NaN], [1, 2 ** 40], [0.5]].map((values) =>
    run({ a: Float64Array.from(values) }).then((result) => [result.constructor.name, ...result], (error) => error.message))));
  assert.deepEqual(outcomes.slice(0, 2), [['Float32Array', 2, NaN], ['Float64Array', 2, 2 ** 40 + 1]]);
  assert.match(outcomes[2], /cannot hold 0.5/);

  const doubles = { ...next, flags: ['--arg', 'a=f64[]'] };
  const stamps = await site.withModule(doubles, (run) => run({ a: Float64Array.of(1700000000.25, 1700000001.5) }).catch(String));
  assert.match(stamps, /as floats they are equal/);

  const asked = { source: 'function k() { return 7; }', size: [1], result: 'i32' };
  assert.equal(await site.withModule(asked, async (run) => (await run()).constructor.name), 'Int32Array');
}

// docs/shipping.md promises this of pictures.
async function checkPixels(site) {
  const pixelsOf = (source) => site.withModule({ source, size: [1, 2] }, async (run) => {
    const pixels = await run();
    return [pixels.constructor.name, ...pixels];
  });
  assert.deepEqual(await pixelsOf('function k() { this.color(this.thread.y, 0, 0); }'),
    ['Uint8Array', 0, 0, 0, 255, 255, 0, 0, 255]);
  assert.deepEqual(await pixelsOf('function k() { return [this.thread.y, 0, 0, 1]; }'),
    ['Float32Array', 0, 0, 0, 1, 1, 0, 0, 1]);
}

async function checkFoldersAreLeftOut(site) {
  const file = path.join(site.folder, 'checked.js');
  fs.writeFileSync(file, 'function k(a) { return a[this.thread.x + 1]; }');
  await site.compile([file, '--bounds', 'error', '-o', 'checked.mjs']);
  assert.ok(!site.read('checked.mjs').includes(site.folder));
  assert.match((await site.call('/checked.mjs', { args: { a: [1] } })).error, /^checked\.js:1:/);
}

// With its own device or context, a module filters floats in the texture unit, unless the array is too long for that.
async function checkSampling(site) {
  const c = { source: 'function k(a) { return this.sample(a, this.thread.x + 0.5); }', size: [2], flags: ['--arg', 'a=f32[]'] };
  const samples = await site.withModule(c, (run) => Promise.all([4, 70000].map(async (length) =>
    [...await run({ a: Float32Array.from({ length }, (_, i) => 5000 + i) })])));
  assert.deepEqual(samples, [[5000.5, 5001.5], [5000.5, 5001.5]]);
}

async function checkLoopCutShort(site) {
  const source = `function k(n) {
    let h = 0;
    for (let i = 0; i < n; i++) h = (h * 31 + i) & 0xffff;
    return new Array(16).fill(h);
  }`;
  const n = 70000;
  const hash = Array.from({ length: n }).reduce((h, _, i) => (h * 31 + i) & 0xffff, 0);
  const c = { source, size: [1], args: { n }, expected: [Array(16).fill(hash)], orError: { line: 3, says: /cut a loop short/ } };
  assert.equal(await site.attempt(c), null);
}

async function checkContextIsShared(site) {
  const { url } = await site.exportCase({ source: 'function k() { return this.thread.x & 1; }', size: [2] });
  const outcome = await site.page.evaluate(async (address) => {
    const own = new globalThis.OffscreenCanvas(1, 1).getContext('webgl2');
    const load = async (copy) => (await import(`${address}?${copy}`)).default;
    const results = new Set();
    for (let copy = 0; copy < 20; copy++) {
      const run = await load(copy);
      results.add(await run({}, { size: [2 ** 30] }).catch((error) => /too large/.exec(error.message)?.[0]));
      results.add(String(await run()));
    }
    // A module outlives the context too.
    globalThis[Symbol.for('kernelc.webgl2')].getExtension('WEBGL_lose_context').loseContext();
    results.add(String(await (await load(0))()));
    return { isLost: own.isContextLost(), results: [...results] };
  }, url);
  assert.deepEqual(outcome, { isLost: false, results: ['too large', '0,1'] });
}

async function checkLoss(site) {
  const [begun, read, passed, later] = await site.withKernels('function next(a) { return a[this.thread.x] + 1; }', [], async ({ next }) => {
    const tell = (call) => call.then((values) => [...values], (error) => error.message);
    const data = Float32Array.of(1, 2);
    const a = await next({ a: data }, { keep: true });
    const device = next.shader.includes('@compute') && await globalThis[Symbol.for('kernelc.webgpu')];
    const running = tell(next({ a }));
    if (device) device.destroy();
    else globalThis[Symbol.for('kernelc.webgl2')].getExtension('WEBGL_lose_context').loseContext();
    return [await running, await tell(a.read()), await tell(next({ a })), await tell(next({ a: data }))];
  });
  const lost = site.target === 'wgsl' ? 'the WebGPU device was lost' : 'the WebGL context was lost';
  assert.match(begun, new RegExp(`^${lost}`));
  assert.match(read, new RegExp(`^the array is gone: ${lost}`));
  assert.match(passed, new RegExp(`^'a' is gone: ${lost}`));
  assert.deepEqual(later, [2, 3]);
}

async function checkOwnDevice(site) {
  const outcome = await site.withKernels('function next(a) { return a[this.thread.x] + 1; }', [], async ({ next }) => {
    const open = async () => (await globalThis.navigator.gpu.requestAdapter()).requestDevice();
    const tell = (call) => call.then((values) => [...values], (error) => error.message);
    const [device, other] = [await open(), await open()];
    const data = Float32Array.of(1, 2);
    const a = await next.upload('a', data, { device });
    const before = [await tell(next({ a })), await tell(next({ a }, { device: other }))];
    for (const one of [device, other]) one.destroy();
    return [...before, await tell(next({ a: data }, { device }))];
  });
  assert.deepEqual(outcome[0], [2, 3]);
  assert.match(outcome[1], /must be on the call's device/);
  assert.match(outcome[2], /^the WebGPU device was lost/);
}

async function checkSharedMemory(site) {
  const tuned = async (c, sign) => {
    const { url } = await site.exportCase({ ...c, flags: ['--tune', 'always'] });
    assert.ok(sign.test(site.read(url)), `the shader lacks ${sign}`);
    assert.equal(await site.attempt({ ...c, flags: ['--tune', 'always'] }), null);
  };
  const side = 64;
  await tuned({
    size: [side, side],
    args: { a: integers([side, side], 1, 0, 4), b: integers([side, side], 2, 0, 4), mask: grid([side, side], (y, x) => (x + y) % 3) },
    kernel: function (a, b, mask) {
      let sum = 0;
      if (mask[this.thread.y][this.thread.x] > 0) {
        for (let i = 0; i < 64; i++) sum += a[this.thread.y][i] * b[i][this.thread.x];
      }
      return sum;
    },
  }, /workgroupUniformLoad/);

  // WGSL cannot see that every invocation has the same local array, so no barrier may depend on one.
  await tuned({
    size: [side, side], args: { a: integers([side, side], 1, 1, 4), b: integers([side, side], 2, 0, 4) },
    kernel: function (a, b) {
      const gains = new Float32Array(64);
      for (let j = 0; j < 64; j++) gains[j] = a[0][j];
      let sum = 0;
      if (gains[b[0][0] | 0] > 0) {
        for (let i = 0; i < 64; i++) sum += a[this.thread.y][i] * b[i][this.thread.x];
      }
      return sum;
    },
  }, /var<private> user_gains/);

  const counts = (length) => grid([length], (i) => (i < 300 ? 1 : 0));
  const zeros = (length) => new Typed('i32', Array(length).fill(0));
  await tuned({
    size: [300], args: { h: zeros(2047), g: zeros(2049) }, expected: { h: counts(2047), g: counts(2049) },
    source: 'function k(h, g) { Atomics.add(h, this.thread.x, 1); Atomics.add(g, this.thread.x, 1); }',
  }, /var<workgroup>/);
}

async function checkExamplePage(site) {
  fs.cpSync(path.join(root, 'examples', 'module'), site.folder, { recursive: true });
  await site.compile(['kernels.js', '--size', 'scatter=24,16', '-o', `kernels.${site.target}.mjs`]);
  if (site.target === 'webgl2') await site.page.addInitScript('delete Navigator.prototype.gpu');
  await site.open('index.html');
  const status = await site.page.locator('output', { hasText: /^(?!Generation 0|$)/ }).textContent({ timeout: 120000 });
  assert.match(status, site.target === 'wgsl' ? /^Generation \d+, on WebGPU\.$/ : /^Generation \d+, on WebGL 2\.$/);
  const reds = await site.page.locator('canvas').evaluate(
    (canvas) => [...canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height).data.filter((_, i) => i % 4 === 0)]);
  assert.equal(reds.length, 24 * 16);
  assert.ok(reds.includes(255) && reds.includes(0), 'some cells are alive, and some are dead');
}

// A check with a `target` is for that one alone. The example page comes last, since it leaves the blank one.
module.exports = [
  { id: 'modules/arguments', check: checkArguments },
  { id: 'modules/refusals', check: checkRefusals },
  { id: 'modules/calls', check: checkCalls },
  { id: 'modules/whole-numbers', check: checkWholeNumbers },
  { id: 'modules/pixels', check: checkPixels },
  { id: 'modules/folders', check: checkFoldersAreLeftOut },
  { id: 'modules/sampling', check: checkSampling },
  { id: 'modules/long-loop-with-16-results', check: checkLoopCutShort },
  { id: 'modules/shared-context', check: checkContextIsShared, target: 'webgl2' },
  { id: 'modules/loss', check: checkLoss },
  { id: 'modules/own-device', check: checkOwnDevice, target: 'wgsl' },
  { id: 'modules/shared-memory', check: checkSharedMemory, target: 'wgsl' },
  { id: 'modules/missing-adapter', check: checkDeviceIsAskedForAgain, target: 'wgsl' },
  { id: 'modules/example-page', check: checkExamplePage },
];
