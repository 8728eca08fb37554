// What a program for gpu.js does with a kernel. It must behave alike on a device and on the CPU.
'use strict';
const assert = require('node:assert/strict');
const { describe, test } = require('node:test');
const { GPU, alias, input, plain, same, utils } = require('./support');

const settings = [{}, { backend: 'fragment' }, { mode: 'cpu' }];
if (process.env.KERNELC_HAS_WEBGPU === '1') settings.push({ backend: 'webgpu' });

for (const options of settings) {
  describe(JSON.stringify(options), () => {
    const make = (body, output, more) => new GPU(options).createKernel(body, { output, ...more });
    const copy = function (a) {
      return a[this.thread.x];
    };

    test('rows are views of one buffer, which holds nothing else', () => {
      const cube = make(
        function () {
          return this.thread.x + 10 * this.thread.y + 100 * this.thread.z;
        },
        { x: 2, y: 2, z: 2 },
      )();
      same(cube, [
        [
          [0, 1],
          [10, 11],
        ],
        [
          [100, 101],
          [110, 111],
        ],
      ]);
      assert.ok(cube[1][1] instanceof Float32Array);
      assert.equal(cube[1][1].buffer, cube[0][0].buffer);
      assert.equal(cube[0][0].buffer.byteLength, 32);
    });

    test('a cell may be a vector, and a result an object', () => {
      const pairs = make(
        function () {
          return [this.thread.x, -1];
        },
        [5000],
      )();
      assert.equal(pairs.length, 5000);
      assert.deepEqual(pairs[4999], Float32Array.of(4999, -1));
      same(
        make(
          function (u) {
            return { u: u + 1, v: [u, 2] };
          },
          [1],
        )(5),
        { u: [6], v: [[5, 2]] },
      );
    });

    test('every typed array is an argument, as is a part of one', () => {
      const kernel = make(copy, [3]);
      for (const Class of [
        Uint8Array,
        Uint8ClampedArray,
        Int8Array,
        Uint16Array,
        Int16Array,
        Uint32Array,
        Int32Array,
        Float32Array,
        Float64Array,
      ]) {
        const values = Class.of(9, 1, -2, 100).subarray(1);
        same(kernel(values), [...values]);
      }
      same(kernel(Buffer.from('abc')), [97, 98, 99]);
      same(kernel(new Float32Array(new SharedArrayBuffer(12)).fill(4)), [4, 4, 4]);
      same(kernel([true, false, 0.5]), [1, 0, 0.5]);
    });

    test("an array's booleans stay booleans, from call to call", () => {
      const kinds = function (a) {
        const value = a[this.thread.x];
        return value === true ? 1 : value === false ? 2 : value === 1 ? 3 : 4;
      };
      const kernel = make(kinds, [2]);
      same(kernel([true, false]), [1, 2]);
      same(kernel([1, 0]), [3, 4]);
      same(kernel(input([false, true], [2])), [2, 1]);
      const gpu = new GPU(options);
      const step = gpu.createKernel(kinds, { output: [2] });
      const thrice = gpu.combineKernels(step, (a) => [step(a), step(a), step(a.fill(1))]);
      same(plain(thrice([true, true])).flat(), [1, 1, 1, 1, 3, 3]);
    });

    test('rows may be of any kinds and lengths, and lie anywhere', () => {
      for (const width of [3, 131, 70001]) {
        const kernel = make(
          function (m) {
            return m[this.thread.y][this.thread.x];
          },
          [width, 3],
        );
        const rows = [0, 1, 2].map((y) => Array.from({ length: width }, (_, x) => (x + 7 * y) % 251));
        for (const Class of [Uint8Array, Float32Array]) same(kernel(rows.map((row) => Class.from(row))), rows);
        same(kernel([rows[0], Int16Array.from(rows[1]), Float32Array.from(rows[2])]), rows);
        same(kernel(input(rows.flat(), [width, 3])), rows);
      }
    });

    test('whole numbers that a float would round stay exact, on the way in and out', () => {
      const next = make(
        function (a) {
          return a[this.thread.x] + 1;
        },
        [2],
      );
      for (const large of [2 ** 24 + 2, -(2 ** 25) - 3, 2 ** 32 - 2, 1700000000123])
        assert.deepEqual(next([large, 1]), Float64Array.of(large + 1, 2));
      assert.deepEqual(next(Int32Array.of(1, 2)), Float32Array.of(2, 3));
    });

    test('a plain array of small whole numbers is computed with exactly', () => {
      const hash = function (text) {
        let h = 7;
        for (let i = 0; i < text.length; i++) h = (h * 31 + text[i]) | 0;
        return h;
      };
      const codes = [...'the quick brown fox'].map((letter) => letter.charCodeAt(0));
      same(make(hash, [1])(codes), [hash(codes)]);
      same(
        make(
          function (a) {
            return a[this.thread.x] * a[this.thread.x];
          },
          [3],
        )([4097, NaN, -65535]),
        [4097 ** 2, NaN, 65535 ** 2],
      );
    });

    test('an image has its bottom row at y = 0, and a picture its top row first', () => {
      const image = { width: 1, height: 2, data: Uint8ClampedArray.of(255, 0, 0, 255, 0, 51, 0, 255) };
      const swap = make(
        function (image) {
          const p = image[this.thread.y][this.thread.x];
          this.color(p.g, p[0], this.thread.y);
        },
        [1, 2],
        { graphical: true },
      );
      assert.equal(swap(image), undefined);
      assert.deepEqual(swap.getPixels(), Uint8ClampedArray.of(0, 255, 255, 255, 51, 0, 0, 255));
      same(swap.getPixels(true), [51, 0, 0, 255, 0, 255, 255, 255]);
      assert.deepEqual([swap.canvas.width, swap.canvas.height], [1, 2]);
      same(
        swap.gpu.createKernel(
          function (canvas) {
            return canvas[this.thread.x][0][2];
          },
          { output: [2] },
        )(swap.canvas),
        [0, 1],
      );
      same(
        make(
          function (images) {
            return images[1][1][0][0];
          },
          [1],
        )([image, image]),
        [1],
      );
    });

    test("a canvas of the user's own is read and painted", () => {
      let painted;
      const context = {
        getImageData: () => ({ data: Uint8ClampedArray.of(1, 2, 3, 4, 5, 6, 7, 8) }),
        createImageData: (width, height) => ({ data: new Uint8ClampedArray(4 * width * height) }),
        putImageData: (image) => (painted = image.data),
      };
      const canvas = { width: 1, height: 2, getContext: () => context };
      make(
        function (from) {
          this.color(from[this.thread.y][0]);
        },
        [1, 2],
        { graphical: true, canvas },
      )(canvas);
      same(painted, [1, 2, 3, 4, 5, 6, 7, 8]);
    });

    test('constants are fixed at the first call, until they are set again', () => {
      const constants = {
        gain: 2,
        short: [1, 2],
        long: new Float32Array(100).fill(3),
        light: { at: [4, 5] },
        title: 'unused',
      };
      const kernel = make(
        function () {
          const { gain, short, long, light } = this.constants;
          return gain * (short[1] + long[99] + light.at[1]);
        },
        [1],
        { constants },
      );
      constants.gain = 10;
      same(kernel(), [100]);
      constants.gain = constants.short[1] = constants.long[99] = constants.light.at[1] = 1;
      same(kernel(), [100]);
      same(kernel.setConstants(constants)(), [3]);
    });

    test('a texture among the constants is read at each call', () => {
      const fill = make(
        function (value) {
          return value;
        },
        [1],
        { pipeline: true },
      );
      const reader = fill.gpu.createKernel(
        function () {
          return this.constants.t[0];
        },
        { output: [1], constants: { t: fill(1) } },
      );
      same(reader(), [1]);
      fill(2.5);
      same(reader(), [2.5]);
      same(reader.setConstants({ t: fill(3).clone() })(), [3]);
    });

    test('a kernel overwrites its texture unless it is immutable', () => {
      const next = make(
        function (a) {
          return a[this.thread.x] + 1;
        },
        [2],
        { pipeline: true },
      );
      const texture = next([0, 1]);
      const before = texture.clone();
      assert.equal(next(texture), texture);
      same(
        [before.toArray(), texture.toArray(), texture.dimensions],
        [
          [1, 2],
          [2, 3],
          [2, 1, 1],
        ],
      );
      const later = next.setImmutable(true)(texture);
      texture.clear();
      same(
        [texture.toArray(), later.toArray()],
        [
          [0, 0],
          [3, 4],
        ],
      );
      later.delete();
      later.delete();
      assert.throws(() => later.toArray(), /has been deleted/);
    });

    test('added functions call each other, and share `this`', () => {
      const gpu = new GPU(options);
      let renamed = (v) => 2 * v;
      renamed = alias(
        utils.getMinifySafeName(() => renamed),
        renamed,
      );
      gpu.addFunction(renamed).addFunction('function offset() { return renamed(this.thread.x) + this.constants.c; }');
      same(
        gpu.createKernel(
          function () {
            return offset();
          },
          { output: [2], constants: { c: 1 } },
        )(),
        [1, 3],
      );
      same(
        gpu.createKernel(
          function () {
            return own(renamed(2));
          },
          {
            output: [1],
            functions: [
              function own(v) {
                return -v;
              },
            ],
          },
        )(),
        [-4],
      );
      assert.equal(globalThis.own, undefined);
    });

    test('a kernel may be an arrow, a method or text', () => {
      same(make(() => this.thread.x, [2])(), [0, 1]);
      same(
        make(
          {
            method(a = 4) {
              return a + this.thread.x;
            },
          }.method,
          [2],
        )(),
        [4, 5],
      );
      same(make('function (a) { return a; } // Its text.', [1])(3, 'ignored'.length), [3]);
    });

    test('a kernel may have inner functions, and may have been through a transpiler', () => {
      same(
        make(
          function () {
            function x() {
              return this.thread.x;
            }
            return x();
          },
          [2.5],
        )(),
        [0, 1],
      );
      const text =
        'function(){const twice=__name(v=>2*v,"twice");function one(){return 1}__name(one,"one");return twice((0,util_1.three)())+one()}';
      same(
        make(text, [1], {
          functions: [
            function three() {
              return 3;
            },
          ],
        })(),
        [7],
      );
    });

    test('an input() with fewer indices than axes is read flat', () => {
      const cube = input([1, 2, 3, 4, 5, 6, 7, 8], [2, 2, 2]);
      same(make(copy, [8])(cube), [1, 2, 3, 4, 5, 6, 7, 8]);
      same(
        make(
          function (a) {
            return a[this.thread.x][[0, 1][1]] + this.constants.c[7];
          },
          [4],
          { constants: { c: cube } },
        )(cube),
        [10, 12, 14, 16],
      );
    });

    test('a row may be tested for', () => {
      same(
        make(
          function (a) {
            const y = this.thread.x;
            if (!a[y]) return -1;
            return a[y - 1] ? a[y - 1][0] : a[y][1];
          },
          [3],
        )([
          [0, 2],
          [5, 4],
        ]),
        [2, 0, -1],
      );
    });

    test('a pixel that was read may be changed', () => {
      const image = { width: 1, height: 1, data: Uint8Array.of(255, 0, 0, 255) };
      same(
        make(
          function (image) {
            const p = image[0][0];
            p[0] = 1 - p[0];
            return [p[0], p[3]];
          },
          [1],
        )(image),
        [[0, 1]],
      );
    });

    test('a kernel map gives what each part last returned', () => {
      const gpu = new GPU(options);
      const sum = (a, b) => a + b;
      const body = function (a) {
        if (this.thread.x > 0) sum(a, 1);
        return a;
      };
      same(gpu.createKernelMap({ total: sum }, body, { output: [2] })(5), { result: [5, 5], total: [0, 6] });
      same(gpu.createKernelMap([sum], body).setOutput([2])(5), { result: [5, 5], 0: [0, 6] });
    });

    test('with no output, the one argument gives the grid', () => {
      same(
        make(function (m) {
          return -m[this.thread.y][this.thread.x];
        })([[1, 2, 3]]),
        [[-1, -2, -3]],
      );
    });

    test('a kernel comes back from JSON', () => {
      const constants = {
        low: -Infinity,
        table: Int16Array.of(1, 2),
        grid: input([1, 2, 3, 4], [2, 2]),
        odd: { $: 5 },
      };
      const kernel = make(
        function (a) {
          const c = this.constants;
          return twice(Math.max(a, c.low) + c.table[1] + c.grid[1][0] + c.odd.$);
        },
        [1],
        {
          constants,
          functions: [
            function twice(v) {
              return 2 * v;
            },
          ],
        },
      );
      same(new GPU(options).createKernel(JSON.parse(JSON.stringify(kernel)))(-1), [18]);
    });

    test('JSON of format 1 opens', () => {
      same(new GPU(options).createKernel(require('./fixtures/kernel-1.json'))([[1, 2]]), {
        result: [[1, 2]],
        part: [-14],
      });
    });

    if (options.backend === 'fragment') return;

    test("Atomics change the caller's array", () => {
      const count = make(
        function (values, bins) {
          Atomics.add(bins, values[this.thread.x], 1);
        },
        [4],
      );
      const bins = Int32Array.of(10, 0, 0);
      count([0, 2, 2, 1], bins);
      same(bins, [11, 1, 2]);
    });
  });
}
