// What a call from JavaScript costs, whether memory stays level with no delete(), and whether the event loop turns.
// Usage: node package.js PACKAGE-FOLDER
'use strict';
const assert = require('node:assert');
const path = require('node:path');
const { GPU } = require(path.resolve(process.argv[2] ?? '.'));

const CALLS = Number(process.env.CALLS ?? 100000);
const mebibytes = () => process.memoryUsage.rss() / 2 ** 20;

/** Runs the loop three times. Gives the last one's time for a call, and how much that one grew the process. */
async function measure({ mode, immutable, deletes, size = 64, calls = CALLS }) {
  const gpu = new GPU({ mode });
  const next = gpu.createKernel(
    function (a) {
      return a[this.thread.x] + 1;
    },
    { output: [size], pipeline: true, immutable },
  );
  let texture = await next(new Float32Array(size));
  let before, start;
  for (let round = 1; round <= 3; round++) {
    [before, start] = [mebibytes(), performance.now()];
    for (let call = 0; call < calls; call++) {
      const previous = texture;
      texture = mode === 'async' ? await next(previous) : next(previous);
      if (deletes) previous.delete();
    }
    assert.equal((await texture.toArray())[size - 1], 1 + round * calls);
  }
  const figures = [(1000 * (performance.now() - start)) / calls, before, mebibytes(), mebibytes() / before];
  await gpu.destroy();
  return figures.map((figure, i) => figure.toFixed([1, 0, 0, 2][i]));
}

/** The longest gap of a 1 ms timer during an asynchronous kernel's first call, and that call's time. */
async function measureStall() {
  const gpu = new GPU({ mode: 'async' });
  const spin = gpu.createKernel(
    function (turns) {
      let v = this.thread.x;
      for (let turn = 0; turn < turns; turn++) v = Math.sin(v) + 1;
      return v;
    },
    { output: [gpu.deviceInfo.software ? 2 ** 12 : 2 ** 22] },
  );
  const start = performance.now();
  let [last, longest] = [start, 0];
  const tick = () => ([last, longest] = [performance.now(), Math.max(longest, performance.now() - last)]);
  const timer = setInterval(tick, 1);
  const result = await spin(CALLS / 5);
  tick();
  clearInterval(timer);
  assert.ok(Math.abs(Math.sin(result[0]) + 1 - result[0]) < 1e-4);
  return [longest, last - start];
}

const loops = {
  'one texture, overwritten': {},
  'immutable, with delete()': { immutable: true, deletes: true },
  'immutable, with no delete()': { immutable: true },
  'mode async, awaited, with no delete()': { mode: 'async', immutable: true },
  'textures of 16 MiB, with no delete()': { immutable: true, size: 2 ** 22, calls: Math.ceil(CALLS / 200) },
};

(async () => {
  console.log(`${new GPU().deviceInfo.name}, Node ${process.versions.node}\n`);
  console.log('| loop | µs a call | MiB before | MiB after | ratio |\n| --- | --- | --- | --- | --- |');
  for (const [name, loop] of Object.entries(loops)) console.log(`| ${[name, ...(await measure(loop))].join(' | ')} |`);
  const [longest, whole] = await measureStall();
  console.log(`\nAn asynchronous call of ${whole.toFixed(0)} ms held the event loop for at most ${longest.toFixed(1)} ms.`);
})();
