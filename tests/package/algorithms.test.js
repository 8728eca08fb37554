// Operations on whole arrays, pipelines that read their results, and kernels that write to their arguments.
'use strict';
const assert = require('node:assert/strict');
const { describe, test } = require('node:test');
const cases = require('../conformance/cases/algorithms');
const collectives = require('../conformance/lib/collectives');
const { difference } = require('../conformance/lib/compare');
const { Typed, integers } = require('../conformance/lib/data');
const { expectedOf } = require('../conformance/lib/oracle');
const { GPU, Texture, input, plain, same } = require('./support');

const SETTINGS = [{}, { mode: 'async' }, { backend: 'fragment' }, { mode: 'cpu' }];
if (process.env.KERNELC_HAS_WEBGPU === '1') SETTINGS.push({ backend: 'webgpu' });

const CLASSES = { u8: Uint8Array, i32: Int32Array };

/** A copy of a case's argument, since a kernel may change it. */
function argumentOf(value) {
  if (!(value instanceof Typed)) return structuredClone(value);
  const rows = (list) => (Array.isArray(list[0]) ? list.map(rows) : CLASSES[value.type].from(list));
  return rows(value.values);
}

async function resultOf(c, settings) {
  const values = Object.values(c.args).map(argumentOf);
  const gpu = new GPU(settings);
  try {
    if (c.script) {
      const entry = new Function('GPU', `${c.script}\nreturn ${c.entry};`)(function () {
        return gpu;
      });
      return await entry(...values);
    }
    await gpu.createKernel(c.kernel ?? c.source, { output: c.size })(...values);
    return Object.fromEntries(Object.keys(c.args).map((name, i) => [name, values[i]]));
  } finally {
    await gpu.destroy();
  }
}

for (const settings of SETTINGS) {
  describe(JSON.stringify(settings), () => {
    const gpu = new GPU(settings);
    const isCpu = settings.mode === 'cpu';
    const canWrite = settings.backend !== 'fragment';
    const make = (body, output, more) => gpu.createKernel(body, { output, ...more });
    const twice = (output, more) =>
      make(
        function (a) {
          return 2 * a[this.thread.y][this.thread.x];
        },
        output,
        more,
      );
    const refuses = (call, message) => assert.rejects(async () => call(), message);

    for (const c of cases) {
      // The CPU runs threads in order, and so has no races to refuse.
      if (c.commandOnly || (c.backends && !canWrite) || (isCpu && c.error && !c.script)) continue;
      test(c.name, async () => {
        if (c.error) return assert.rejects(resultOf(c, settings), c.error.says);
        assert.equal(difference(plain(await resultOf(c, settings)), expectedOf(c), c), null);
      });
    }

    test('each operation takes arrays, an input() and a texture, along each axis', async () => {
      const rows = integers([4, 8], 1, -5, 5);
      const texture = await twice([8, 4], { pipeline: true })(rows.map((row) => row.map((value) => value / 2)));
      for (const [name, operation] of Object.entries(collectives).filter(([name]) => name !== 'zeros')) {
        for (const axis of /sort|cumsum/.test(name) ? [undefined] : [undefined, 0, 1, -2]) {
          const expected = operation(rows, axis);
          same(await gpu[name](rows, axis), expected);
          same(await gpu[name](input(Int16Array.from(rows.flat()), [8, 4]), axis), expected);
          const kept = await gpu[name](texture, axis);
          same(typeof expected === 'number' ? kept : await kept.toArray(), expected);
        }
      }
      assert.equal(gpu.sum([1]) instanceof Promise, settings.mode === 'async');
      assert.equal(await gpu.sum(Uint32Array.of(2 ** 32 - 1, 2 ** 32 - 2)), 2 ** 33 - 3);
    });

    test('zeros gives a texture', async () => {
      const zeros = await gpu.zeros([1, 3], 'i32');
      assert.ok(isCpu || zeros instanceof Texture);
      same([zeros.output, await zeros.toArray(), await twice([3, 1])(zeros)], [[3, 1], [[0, 0, 0]], [[0, 0, 0]]]);
      zeros.delete();
      await refuses(() => gpu.sum(zeros), /has been deleted/);
    });

    test('an operation that cannot be done says why, at its line', async () => {
      await refuses(() => gpu.sum([[1, 2]], 2), /the axis 2, which an array of the shape \[1, 2\] lacks/);
      await refuses(() => gpu.max([1], 'x'), /the axis 'x'/);
      await refuses(() => gpu.sort([[1, 2]], 0), /along the last axis/);
      await refuses(
        () => gpu.mean(3),
        /algorithms\.test\.js:\d+:\d+: error: 'mean' takes an array, and is given a number/,
      );
      await refuses(() => gpu.sum([[1], [2, 3]]), /ragged/);
      await refuses(() => gpu.zeros(3), /the shape 3/);
      await refuses(() => gpu.zeros([2, -1]), /the shape \[2, -1\]/);
      await refuses(() => gpu.zeros([2], 'int'), /'int' as its type/);
    });

    test('what a pipeline sets lasts for its run, but a kernel that it makes keeps its own', async () => {
      const scale = make(
        function () {
          return this.constants.k;
        },
        [1],
        { constants: { k: 1 } },
      );
      let made;
      const pipeline = gpu.createPipeline(() => {
        made ??= twice([1, 1]).setOutput([2, 1]);
        return [scale(), scale.setOutput([2]).setConstants({ k: 5 })(), made([[1, 2]])];
      });
      for (let run = 0; run < 2; run++) same(await pipeline(), [[1], [5, 5], [[2, 4]]]);
      same(await scale(), [1]);
    });

    test('a pipeline reads and writes a texture of its caller, and cells that are vectors', async () => {
      const pairs = make(
        function () {
          return [this.thread.x, 0.5];
        },
        [20000],
        { pipeline: true },
      );
      const texture = await pairs();
      const pipeline = gpu.createPipeline(function (t) {
        t[7][1] = 9;
        let sum = 0;
        for (let i = 0; i < 20; i++) sum += t[i][0] + t[i][1];
        return [t.length, t[0].length, sum, t[19999], this.max(t, 0)];
      });
      same(await pipeline(texture), [20000, 2, 208.5, [19999, 0.5], [19999, 9]]);
      same((await texture.toArray())[7], [7, 9]);
    });

    test('combined kernels use the methods of their GPU', async () => {
      const double = twice([2, 1]);
      same(await gpu.combineKernels(double, (a) => gpu.cumsum(double(a)))([[1, 2]]), [[2, 6]]);
    });

    if (!isCpu) {
      test('a write that an array on the device cannot take is refused', async () => {
        const run = (body) => gpu.createPipeline(() => body(gpu.zeros([2, 2], 'i32')))();
        await refuses(() => run((z) => (z[0] = [1, 2])), /row .* cannot be replaced/);
        await refuses(() => run((z) => z[0].push(1)), /whose length is 2/);
        await refuses(() => run((z) => (z[0][0] = 0.5)), /cannot hold 0.5/);
        await refuses(() => run((z) => (z[0][0] = 'a')), /is given a string/);
      });
    }

    if (!canWrite) return;

    const addHalf = make(
      function (to) {
        to[1][this.thread.x] += 0.5;
      },
      [2],
    );

    test("a kernel changes the caller's array, whatever holds its numbers", async () => {
      const flat = [0.1, 0, 1, 3];
      const typed = Float32Array.of(0, 0, 1, 3);
      const rows = [
        [0.1, 0],
        [1, 3],
      ];
      const wholes = [
        [1e9, 0],
        [1, 3],
      ];
      const doubles = [Float64Array.of(0.1, 0), Float64Array.of(1, 3)];
      for (const array of [input(flat, [2, 2]), input(typed, [2, 2]), rows, wholes, doubles]) await addHalf(array);
      same([flat, rows.flat(), plain(doubles).flat()], Array(3).fill([0.1, 0, 1.5, 3.5]));
      same(
        [typed, wholes.flat()],
        [
          [0, 0, 1.5, 3.5],
          [1e9, 0, 1.5, 3.5],
        ],
      );
    });

    test('a kernel changes a texture, and not its clones', async () => {
      const texture = await gpu.zeros([2, 2]);
      const before = texture.clone();
      await addHalf(texture);
      await addHalf(texture);
      same([(await texture.toArray())[1], (await before.toArray())[1]].flatMap(plain), [1, 1, 0, 0]);
      await new GPU({ mode: 'cpu' }).createKernel(addHalf.source, { output: [1], asyncMode: true })(texture);
      same((await texture.toArray())[1], [1.5, 1]);
    });

    test('a kernel changes a texture of vectors, in a pipeline too', async () => {
      const start = make(
        function () {
          return [this.thread.x, 10];
        },
        [2],
        { pipeline: true },
      );
      const move = make(
        function (particles) {
          const particle = particles[this.thread.x];
          particle[0] += particle[1];
        },
        [2],
      );
      const brake = make(
        function (particles) {
          particles[this.thread.x][1] /= 2;
          return particles[this.thread.x][0];
        },
        [2],
      );
      const step = (particles) => [move(particles), brake(particles)];
      const texture = await start();
      same((await Promise.all(step(texture)))[1], [10, 11]);
      same(await texture.toArray(), [
        [10, 5],
        [11, 5],
      ]);
      const pipeline = gpu.createPipeline(() => {
        const particles = start();
        step(particles);
        step(particles);
        return particles;
      });
      same(await pipeline(), [
        [15, 2.5],
        [16, 2.5],
      ]);
    });

    if (isCpu) return;

    test("a thread's copy of a vector stays its own in a pipeline", async () => {
      const pairs = make(
        function () {
          return [this.thread.x, 10];
        },
        [2],
      );
      const raise = make(
        function (all) {
          const pair = all[this.thread.x];
          pair[1] += 1;
          return pair[1];
        },
        [2],
      );
      const pipeline = gpu.createPipeline(() => {
        const all = pairs();
        return [raise(all), raise(all), all[0]];
      });
      same(await pipeline(), [
        [11, 11],
        [11, 11],
        [0, 10],
      ]);
    });

    test('a write that would show differently than in JavaScript is refused', async () => {
      const copy = make(
        function (to, from) {
          to[this.thread.x] = from[1 - this.thread.x];
        },
        [2],
      );
      const numbers = Float32Array.of(1, 2, 3);
      const texture = await gpu.zeros([2]);
      await refuses(() => copy(numbers, numbers.subarray(1)), /'to', and is given those elements twice/);
      await refuses(() => copy(texture, texture), /those elements twice/);
      await refuses(() => copy([16777217, 0], numbers), /would make its 16777217 16777216/);
      await refuses(() => addHalf(Array(2).fill([0, 0])), /several rows are the same array/);
      const inside = make(
        function (state) {
          state.u[this.thread.x] = 1;
        },
        [2],
      );
      await refuses(() => inside({ u: [0, 0] }), /it is a field of an object/);
      await copy(numbers.subarray(0, 2), Float32Array.of(7, 8));
      same(numbers, [8, 7, 3]);
    });
  });
}
