// Modules of several kernels, and the arrays that stay on the device between their calls.
'use strict';
const assert = require('node:assert/strict');

const ARITHMETIC = `function add(a, n) { return a[this.thread.x] + n; }
function split(a) { return { half: a[this.thread.x] / 2, pair: [a[this.thread.x], -a[this.thread.x]] }; }
function total(pairs) { return pairs[this.thread.x][0] * 10 + pairs[this.thread.x][1]; }`;

async function checkChain(site) {
  const outcome = await site.withKernels(ARITHMETIC, [], async (module) => {
    const { add, split, total } = module;
    const data = Float32Array.of(1, 2, 3);
    const start = await add.upload('a', data);
    data.fill(0);
    let a = start;
    for (let n = 0; n < 300; n++) {
      const next = await add({ a, n }, { keep: true });
      if (a !== start) a.delete();
      a = next;
    }
    const { half, pair } = await split({ a: start }, { keep: true });
    return {
      names: Object.keys(module),
      pair: [pair.element, pair.shape],
      arrays: (await Promise.all([start.read(), a.read(), half.read(), total({ pairs: pair })])).map((values) => [...values]),
    };
  });
  assert.deepEqual(outcome, {
    names: ['add', 'split', 'total'],
    pair: ['f32', [3, 2]],
    arrays: [[1, 2, 3], [44851, 44852, 44853], [0.5, 1, 1.5], [9, 18, 27]],
  });
}

async function checkDeleting(site) {
  const outcome = await site.withKernels(ARITHMETIC, [], async ({ add, split }) => {
    const a = await add({ a: Float32Array.of(1, 2), n: 1 }, { keep: true });
    // `split` has yet to be compiled, and the last call would take the array's memory if that were free.
    const begun = [a.read(), split({ a }).then(({ half }) => half)];
    a.delete();
    a.delete();
    begun.push(add({ a: Float32Array.of(7, 7), n: 0 }));
    const late = [a.read(), add({ a, n: 0 })].map((call) => call.catch((error) => error.message));
    return [...(await Promise.all(begun)).map((values) => [...values]), ...await Promise.all(late)];
  });
  assert.deepEqual(outcome, [[2, 3], [1, 1.5], [7, 7], 'the array has been deleted', "'a' has been deleted"]);
}

async function checkMisfits(site) {
  const { url } = await site.exportCase({ source: ARITHMETIC });
  const messages = await site.page.evaluate(async (address) => {
    const [own, other] = await Promise.all([import(address), import(`${address}?other`)]);
    const a = await own.add.upload('a', Float32Array.of(1, 2));
    const calls = [own.total({ pairs: a }), other.add({ a, n: 0 }), own.add.upload('n', a), a.draw(new globalThis.OffscreenCanvas(1, 1))];
    return Promise.all(calls.map((call) => call.catch((error) => error.message)));
  }, url);
  assert.match(messages[0], /'pairs' is f32\[\]\[.*\], but the resident array has the shape \[2\]/);
  assert.match(messages[1], /'a' is resident in another module/);
  assert.match(messages[2], /takes no array 'n'/);
  assert.match(messages[3], /only an array of unorm8\[\]\[\]\[4\] can be drawn/);
}

async function checkWholeNumbers(site) {
  const source = `function grow(a) { return a[this.thread.x] * 3 + 1; }
    function hash() { return Math.imul(this.thread.x + 1, 0x7654321); }
    function lowByte(a) { return a[this.thread.x] & 255; }
    function halve(a) { return a[this.thread.x] / 2; }
    function mixed() { return [Math.imul(this.thread.x + 1, 0x7654321), 0.5]; }
    function first(rows) { return rows[this.thread.x][0]; }`;
  const flags = ['--arg', 'grow.a=i53[]', '--result-type', 'grow.result=i53', '--arg', 'lowByte.a=i32[]', '--arg', 'rows=f64[][2]'];
  const outcome = await site.withKernels(source, flags, async ({ grow, hash, lowByte, halve, mixed, first }) => {
    const keep = { keep: true, size: [2] };
    let a = await grow.upload('a', Float64Array.of(0, 1));
    for (let i = 0; i < 30; i++) a = await grow({ a }, keep);
    const hashes = await hash({}, keep);
    const refused = [halve({ a: hashes }), first({ rows: await mixed({}, keep) })].map((call) => call.catch((error) => error.message));
    const results = await Promise.all([a.read(), hashes.read(), lowByte({ a: hashes })]);
    return { results: results.map((values) => [values.constructor.name, ...values]), refusals: await Promise.all(refused) };
  });
  assert.deepEqual(outcome.results, [
    ['Float64Array', (3 ** 30 - 1) / 2, (3 ** 31 - 1) / 2], ['Int32Array', 0x7654321, 0xeca8642], ['Float32Array', 0x21, 0x42],
  ]);
  assert.match(outcome.refusals[0], /'a' is f32\[\], but the resident array holds i32; compile with --arg halve\.a=i32\[\]/);
  assert.match(outcome.refusals[1], /'rows' is a result of f64/);
}

async function checkFaults(site) {
  const source = `function count(a, limit) {
      const n = a[this.thread.x] + 1;
      if (n > limit) throw new Error(\`\${n} is too many\`);
      return n;
    }
    function paint(a) { this.color(a[this.thread.x], this.thread.y, 0); }`;
  const outcome = await site.withKernels(source, [], async ({ count, paint }) => {
    const tell = (call) => call.then((values) => [...values], (error) => error.message);
    // The chain fills several pages of status words, and only its 100th run faults.
    const chain = [await count.upload('a', Float32Array.of(-5, 0))];
    for (let i = 1; i <= 200; i++) chain.push(await count({ a: chain.at(-1), limit: i === 100 ? 99 : 1000 }, { keep: true }));
    const a = chain.at(-1);
    const canvas = new globalThis.OffscreenCanvas(2, 1);
    return Promise.all([chain[99].read(), a.read(), count({ a, limit: -1 }), paint({ a }, { canvas })].map(tell));
  });
  assert.deepEqual(outcome[0], [94, 99], 'an array from before the fault is sound');
  for (const message of outcome.slice(1)) assert.match(message, /^kernel\.js:3:\d+: error: .*100 is too many \(thread 1\)/);
}

async function checkChangedArgument(site) {
  const source = 'function tally(counts) { Atomics.add(counts, this.thread.x & 1, 1); }';
  const outcome = await site.withKernels(source, ['--arg', 'counts=i32[]', '--size', '5'], async ({ tally }) => {
    const zeros = await tally.upload('counts', new Int32Array(2));
    const { counts } = await tally({ counts: zeros }, { keep: true });
    return [(await tally({ counts })).counts, await counts.read(), await zeros.read()].map((values) => [...values]);
  });
  assert.deepEqual(outcome, [[6, 4], [3, 2], [0, 0]]);
}

// A resident array has no texture to filter, and it must be copied where a shader has too few bindings.
async function checkBindings(site) {
  const names = Array.from({ length: 20 }, (_, i) => `a${i}`);
  const source = `function between(a) { return this.sample(a, this.thread.x + 0.5); }
    function sum(${names}) { return ${names.map((name) => `${name}[this.thread.x]`).join(' + ')}; }`;
  const outcome = await site.withKernels(source, ['--arg', 'a=f32[]'], async ({ between, sum }) => {
    const a = await between.upload('a', Float32Array.of(2, 4));
    const args = Object.fromEntries(sum.reflection.inputs.map(({ name }, i) => [name, i % 2 ? a : Float32Array.of(i, 1)]));
    return [sum.reflection.bindings.some(({ kind }) => kind === 'pool'), ...await between({ a }), ...await sum(args)];
  });
  assert.deepEqual(outcome, [true, 3, 4, 110, 50]);
}

// WebGL holds such an array in two forms. Each call here needs the one that the call before it did not write.
async function checkPixelsOfFloats(site) {
  const source = `function turn(pixels) { const p = pixels[this.thread.x]; return [p[1], p[2], p[3], p[0]]; }
    function pick(pixels, channel) { return pixels[this.thread.x][channel]; }
    function walk(pixels) {
      let i = this.thread.x;
      let sum = pixels[i][0];
      i++;
      sum += i > 1 ? pixels[i][1] : pixels[i][2];
      while (pixels[i][3] < 12) sum += pixels[i++][0];
      return [sum, pixels[i][0]];
    }`;
  const outcome = await site.withKernels(source, ['--arg', 'pixels=f32[][4]', '--arg', 'channel=i32'], async ({ turn, pick, walk }) => {
    const length = 5000; // It is more than a texture's row in either form.
    const data = Float32Array.from({ length: 4 * length }, (_, i) => i);
    const rounds = [];
    for (const channel of [0, 1, 2]) {
      const pixels = await turn({ pixels: { data: data.map((i) => i + channel), shape: [length, 4] } }, { keep: true });
      const turned = await turn({ pixels }, { keep: true });
      rounds.push([(await pick({ pixels: turned, channel })).at(-1), ...(await pixels.read()).slice(-4)]);
      for (const array of [pixels, turned]) array.delete();
    }
    return { rounds, walked: [...await walk({ pixels: { data: data.slice(0, 16), shape: [4, 4] } })] };
  });
  assert.deepEqual(outcome.rounds, [
    [19998, 19997, 19998, 19999, 19996], [20000, 19998, 19999, 20000, 19997], [19998, 19999, 20000, 20001, 19998],
  ]);
  assert.deepEqual(outcome.walked, [18, 12, 21, 12, 21, 12, NaN, NaN]);
}

module.exports = [
  { id: 'resident/pixels-of-floats', check: checkPixelsOfFloats },
  { id: 'resident/chain', check: checkChain },
  { id: 'resident/deleting', check: checkDeleting },
  { id: 'resident/misfits', check: checkMisfits },
  { id: 'resident/whole-numbers', check: checkWholeNumbers },
  { id: 'resident/faults', check: checkFaults },
  { id: 'resident/changed-argument', check: checkChangedArgument, target: 'wgsl' },
  { id: 'resident/bindings', check: checkBindings },
];
