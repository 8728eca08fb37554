// The asynchronous modes, createPipeline and combineKernels.
'use strict';
const assert = require('node:assert/strict');
const { describe, test } = require('node:test');
const { GPU, input, same } = require('./support');

const addBody = function (a, b) {
  return a[this.thread.x] + b[this.thread.x];
};

/** How often the event loop turns before the work is done. */
async function turnsDuring(work) {
  let turns = 0;
  let next = setImmediate(function turn() {
    turns += 1;
    next = setImmediate(turn);
  });
  await work();
  clearImmediate(next);
  return turns;
}

for (const mode of ['gpu', 'async', 'cpu']) {
  describe(`mode ${mode}`, () => {
    const gpu = new GPU({ mode });
    const add = gpu.createKernel(addBody, { output: [2] });

    test('a call reads its arguments at once, and calls resolve in any number', async () => {
      const later = gpu.createKernel(addBody, { output: [2], asyncMode: true });
      const values = Float32Array.of(0, 0);
      const calls = Array.from({ length: 50 }, (_, i) => later(values.fill(i), [1, 2]));
      assert.ok(calls[0] instanceof Promise);
      same(
        await Promise.all(calls),
        calls.map((_, i) => [i + 1, i + 2]),
      );
      same(await add.exec([1, 2], [3, 4]), [4, 6]);
    });

    test('a pipeline loops, nests, and gives lists and objects', async () => {
      const twice = gpu.createPipeline((a) => add(a, a));
      const pipeline = gpu.createPipeline(
        function (u, q) {
          for (let step = 0; step < this.constants.steps; step++) u = add(u, q);
          return { u, more: [twice(u), u], length: u.length, q };
        },
        { constants: { steps: 3000 } },
      );
      same(await pipeline([0, 1], Float32Array.of(1, 2)), {
        u: [3000, 6001],
        more: [
          [6000, 12002],
          [3000, 6001],
        ],
        length: 2,
        q: [1, 2],
      });
      same((await pipeline.setConstants({ steps: 1 })([0, 1], input([5, 5], [2]))).u, [5, 6]);
    });

    test('large arrays pass through a pipeline', async () => {
      const large = gpu.createKernel(addBody, { output: [100000] });
      const ones = new Float32Array(100000).fill(1);
      const pipeline = gpu.createPipeline((q) => [1, 2, 3, 4].reduce((u) => large(u, q), ones));
      assert.deepEqual(await Promise.all([pipeline(ones), pipeline(ones.map(() => 2))]), [
        ones.map(() => 5),
        ones.map(() => 9),
      ]);
    });

    test("a pipeline's function is JavaScript: it may change its arrays, and read a result", async () => {
      const own = [0, 0];
      const pipeline = gpu.createPipeline((given) => {
        let sum = add([0, 0], [0, 0]);
        for (let step = 1; sum[0] < 20; step++) {
          own[0] = step;
          given.fill(step % 2);
          sum = add(add(sum, own), given);
        }
        return sum;
      });
      same(await pipeline(new Float32Array(2)), [24, 3]);
    });

    test('a large argument that is changed under another name is sent again', async () => {
      const first = gpu.createKernel(
        function (a) {
          return a[0];
        },
        { output: [1] },
      );
      const pipeline = gpu.createPipeline((p, q) => [first(p), first(p), first(q.fill(2) && p), p.length]);
      const large = new Float32Array(5000).fill(1);
      same(await pipeline(large, large), [[1], [1], [2], 5000]);
    });

    test('calls take effect in order, however long each takes', async () => {
      const slow = gpu.createKernel(
        function (turns) {
          let n = 0;
          for (let i = 0; i < turns; i++) n += i % 2;
          return n;
        },
        { output: [4096], pipeline: true, asyncMode: true },
      );
      const [texture] = await Promise.all([slow(10000), slow(2)]);
      assert.equal((await texture.toArray())[0], 1);
    });

    test('kernels in a pipeline may give several outputs, and count with Atomics', async () => {
      const split = gpu.createKernel(
        function (a) {
          return { low: a[this.thread.x] - 1, high: a[this.thread.x] + 1 };
        },
        { output: [2] },
      );
      const count = gpu.createKernel(
        function (a, bins) {
          Atomics.add(bins, a[this.thread.x], 1);
        },
        { output: [2] },
      );
      const pipeline = gpu.createPipeline((a, bins) => {
        const { low, high } = split(add(a, a));
        count(low, bins);
        count(high, bins);
        return bins;
      });
      same(await pipeline([1, 2], new Int32Array(6)), [0, 1, 0, 2, 0, 1]);
    });

    test('an error in a pipeline rejects, and the next call works', async () => {
      const pipeline = gpu.createPipeline((a) => add(add(a, a), a));
      await assert.rejects(pipeline([1, 'two']), /is a string/);
      await assert.rejects(
        gpu.createPipeline(() => {
          throw new RangeError('own');
        })(),
        RangeError,
      );
      await assert.rejects(gpu.createPipeline(async () => add(await add([1, 2], [1, 2]), null))(), /cannot be async/);
      same(await pipeline([1, 2]), [3, 6]);
    });

    test('combined kernels give arrays, and are unchanged outside', async () => {
      same(await gpu.combineKernels(add, (a, b) => add(add(a, b), b))([1, 2], [10, 20]), [21, 42]);
      same(await add([1, 2], [1, 2]), [2, 4]);
    });

    test('destroy() lets the calls that are under way finish', async () => {
      const own = new GPU({ mode });
      const call = own.createKernel(addBody, { output: [2], asyncMode: true })([1, 2], [3, 4]);
      const inner = own.createKernel(addBody, { output: [2] });
      const both = own.createPipeline((a) => [inner(a, a), inner(a, [0, 0])])([1, 2]);
      await own.destroy();
      same(
        [await call, await both],
        [
          [4, 6],
          [
            [2, 4],
            [1, 2],
          ],
        ],
      );
    });
  });
}

test("a pipeline reports a kernel's error, even if it only draws", async () => {
  const gpu = new GPU();
  const draw = gpu.createKernel(
    function () {
      this.color(missing, 0, 0);
    },
    { output: [1, 1], graphical: true },
  );
  await assert.rejects(gpu.createPipeline(() => void draw())(), /pipelines\.test\.js:\d+:\d+: error: unknown name/);
});

test('a kernel map in a pipeline has its parts, though its argument is not known yet', async () => {
  const gpu = new GPU();
  const grid = gpu.createKernel(
    function () {
      return this.thread.x + 2 * this.thread.y;
    },
    { output: [2, 2] },
  );
  const half = (v) => v / 2;
  const map = gpu.createKernelMap(
    { half },
    function (m) {
      return half(m[3] + m[1][0]) + 1;
    },
    { output: [1] },
  );
  same(await gpu.createPipeline(() => map(grid()))(), { result: [3.5], half: [2.5] });
});

test('an array that is kept from a pipeline says that it has ended', async () => {
  const gpu = new GPU();
  const add = gpu.createKernel(addBody, { output: [2] });
  let kept;
  await gpu.createPipeline((a) => (kept = add(a, a)))([1, 2]);
  assert.throws(() => add(kept, kept), /inside a pipeline, which has ended/);
});

test('only in the modes async and webgpu is a texture read by a promise', async () => {
  const settings = { output: [2], pipeline: true, asyncMode: true };
  same((await new GPU().createKernel(addBody, settings)([1, 2], [1, 2])).toArray(), [2, 4]);
  const add = new GPU({ mode: 'webgpu' }).createKernel(addBody, settings);
  const read = (await add([1, 2], [1, 2])).toArray();
  add([0, 0], [0, 0]);
  assert.ok(read instanceof Promise);
  same(await read, [2, 4]);
});

test('the event loop turns during a chain of calls that each resolve at once', async () => {
  const gpu = new GPU({ mode: 'async' });
  const next = gpu.createKernel(
    function (a) {
      return a[this.thread.x] + 1;
    },
    { output: [2], pipeline: true },
  );
  let texture = await next([0, 0]);
  const loop = async () => {
    for (let step = 0; step < 3000; step++) texture = await next(texture);
  };
  assert.ok((await turnsDuring(loop)) > 5);
  same(await texture.toArray(), [3001, 3001]);
});

test('it turns on the CPU too, through a chain of short calls', async () => {
  const add = new GPU({ mode: 'cpu' }).createKernel(addBody, { output: [2], asyncMode: true });
  let hasTurned = false;
  setImmediate(() => (hasTurned = true));
  for (let calls = 0; !hasTurned && calls < 1e6; calls++) await add([1, 2], [3, 4]);
  assert.ok(hasTurned);
});
