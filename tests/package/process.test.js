// How a process or a worker that uses the package starts, frees memory, and ends.
'use strict';
const assert = require('node:assert/strict');
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const { test } = require('node:test');
const { GPU, PACKAGE, outputOf, runFiles, same } = require('./support');

const START = `const { GPU } = require('kernelc');
const make = (mode, size = 2) => new GPU({ mode }).createKernel(function (a) { return a[this.thread.x] + 1; }, { output: [size], pipeline: true, immutable: true });
`;

test('it exits by itself, but not before a promise has settled', () => {
  assert.equal(
    outputOf(
      `${START}make()([1, 2]); make('async')([1, 2]).then((t) => t.toArray()).then((r) => console.log(r.join()));`,
    ),
    '2,3',
  );
});

test('process.exit() is clean while work is queued', () => {
  for (const mode of ['gpu', 'async']) {
    const program = `${START}const next = make('${mode}', 100000); for (let i = 0; i < 50; i++) next(new Float32Array(100000)); process.exit(3);`;
    assert.deepEqual(runFiles({ 'main.js': program }), { status: 3, stdout: '', stderr: '' });
  }
});

test('an exit handler may use the GPU, or end the process early', () => {
  const late =
    "const next = make(); process.on('exit', () => { console.log(next([1, 2]).toArray().join()); next.gpu.destroy(); });";
  assert.equal(outputOf(START + late), '2,3');
  const early =
    "process.on('exit', () => process.exit(4)); const next = make('async'); next([1, 2]).then(() => { next(new Int8Array(2)); process.exit(); });";
  for (let run = 0; run < 4; run++) assert.equal(runFiles({ 'main.js': START + early }).status, 4);
});

test('workers compute side by side, and may be terminated at work', () => {
  const worker = `${START}const { parentPort, workerData } = require('node:worker_threads');
(async () => {
  const next = make(workerData.mode);
  let texture = await next([0, 10]);
  const result = await texture.toArray();
  parentPort.postMessage(result, [result.buffer]);
  while (workerData.isEndless) await (texture = await next(texture)).toArray();
})();`;
  const main = `${START}const { Worker } = require('node:worker_threads');
const { once } = require('node:events');
const run = async (workerData) => {
  const worker = new Worker('./worker.js', { workerData });
  // A worker that has already ended gives its message and its exit in one turn.
  const exited = once(worker, 'exit');
  const [result] = await once(worker, 'message');
  await (workerData.isEndless ? worker.terminate() : exited);
  return result.join();
};
Promise.all(['gpu', 'async'].flatMap((mode) => [false, true].map((isEndless) => run({ mode, isEndless }))))
  .then((results) => console.log(results.join(' '), make()([5, 5]).toArray().join()));`;
  assert.equal(outputOf({ 'main.js': main, 'worker.js': worker }), '1,11 1,11 1,11 1,11 6,6');
});

test('a loop that never deletes and never yields has its textures freed, and keeps those that it holds', () => {
  const gpu = new GPU();
  const size = 2 ** 20;
  const next = gpu.createKernel(
    function (a) {
      return a[this.thread.x] + 1;
    },
    { output: [size], pipeline: true, immutable: true },
  );
  const first = next(new Float32Array(size));
  let last = first;
  const handles = [];
  for (let step = 0; step < 200; step++) handles.push((last = next(last)).handle);
  const isFreed = (handle) => {
    try {
      return !first.maker.device.layout(handle);
    } catch (error) {
      return /has been freed/.test(error.message);
    }
  };
  assert.ok(handles.filter(isFreed).length > 120);
  same([first.toArray()[0], last.toArray()[size - 1]], [1, 201]);
  assert.equal(require('node:vm').runInNewContext('typeof gc'), 'undefined');
});

const ON_CPU = `${START}console.log(GPU.isGPUSupported, new GPU().mode, make()([1, 2]).toArray().join());
make('async')([1, 2]).then((result) => console.log(result.join()));
try { new GPU({ mode: 'gpu' }); } catch (error) { console.log('refused'); }`;

function assertRunsOnCpu(options, cure) {
  const { status, stdout, stderr } = runFiles({ 'main.js': ON_CPU }, options);
  assert.deepEqual([status, stdout], [0, 'false cpu 2,3\nrefused\n2,3\n'], stderr);
  assert.equal(stderr.match(/cpu mode/g).length, 1);
  assert.match(stderr, cure);
}

test('with no driver it runs in cpu mode, and says so once', () => {
  assertRunsOnCpu({ env: { __EGL_VENDOR_LIBRARY_FILENAMES: '/nonexistent.json' } }, /install/);
});

test('likewise with no addon', (context) => {
  const packageFolder = fs.mkdtempSync(path.join(os.tmpdir(), 'kernelc-'));
  context.after(() => fs.rmSync(packageFolder, { recursive: true }));
  fs.cpSync(PACKAGE, packageFolder, { recursive: true, filter: (file) => !/dist\/linux/.test(file) });
  assertRunsOnCpu({ packageFolder }, /no addon for linux.*git URL/);
});

test('modes cpu and dev call the function itself', () => {
  for (const mode of ['cpu', 'dev']) {
    const seen = [];
    const gpu = new GPU({ mode }).addFunction(function twice(v) {
      return 2 * v;
    });
    gpu.createKernel(
      function () {
        seen.push(twice(this.thread.x));
        return 0;
      },
      { output: [3] },
    )();
    assert.deepEqual(seen, [0, 2, 4]);
  }
});

test('import gives what require does', () => {
  const program =
    "import all, { GPU, input, Texture, utils } from 'kernelc'; console.log(all.GPU === GPU, [input, Texture, utils].every(Boolean));";
  assert.equal(outputOf({ 'main.mjs': program }), 'true true');
});
