// Records, classes and debugging, through the package.
'use strict';
const assert = require('node:assert/strict');
const { test } = require('node:test');
const { GPU, outputOf, same } = require('./support');

for (const mode of ['gpu', 'cpu']) {
  const kernelOf = (source, settings) => new GPU({ mode }).createKernel(source, { output: [3], ...settings });

  test(`${mode}: lists of records and objects of settings are arguments`, () => {
    const cost = kernelOf(function (orders, shop) {
      const { units, price, kind } = orders[this.thread.x];
      return units * (price ?? shop.prices[1]) * (kind === shop.doubled ? 2 : 1);
    });
    const orders = [
      { units: 2, price: 0.5, kind: 'a' },
      { units: 3, price: null, kind: 'b' },
      { units: 4, kind: 'a' },
    ];
    same(cost(orders, { prices: new Float32Array([1, 10]), doubled: 'a' }), [2, 30, 80]);
    orders[0].units = 6;
    same(cost(orders, { prices: [1, 5], doubled: 'b' }), [3, 30, 20]);
  });

  test(`${mode}: a string or null is an argument`, () => {
    const pick = kernelOf(function (how, limit) {
      return how === 'up' ? this.thread.x : (limit ?? -1);
    });
    same(pick('up', null), [0, 1, 2]);
    same(pick('down', null), [-1, -1, -1]);
    same(pick('down', 4), [4, 4, 4]);
  });

  test(`${mode}: a typed array maps to its own type`, () => {
    const grown = kernelOf(function (values) {
      return values.map((v) => v * 1.5)[this.thread.x];
    });
    same(grown(new Uint8Array([1, 100, 200])), [1, 150, 44]);
    same(grown([1, 100, 200]), [1.5, 150, 300]);
  });

  test(`${mode}: a class is added as a function is`, () => {
    class Counter {
      #count = 10;
      add(n) {
        return (this.#count += n);
      }
    }
    const total = kernelOf(
      function () {
        const counter = new Counter();
        counter.add(1);
        return counter.add(this.thread.x);
      },
      { functions: [Counter] },
    );
    same(total(), [11, 12, 13]);
  });

  test(`${mode}: a throw has its message`, () => {
    const root = kernelOf(function (v) {
      if (v[this.thread.x] < 0) throw new RangeError(`${v[this.thread.x]} is negative`);
      return Math.sqrt(v[this.thread.x]);
    });
    assert.throws(() => root([4, -9, 1]), /-9 is negative/);
    same(root([4, 9, 1]), [2, 3, 1]);
  });
}

test('a field may be a texture', () => {
  const gpu = new GPU();
  const ramp = gpu.createKernel('function () { return this.thread.x; }', { output: [3], pipeline: true });
  const scale = gpu.createKernel('function (o) { return o.values[this.thread.x] * o.gain; }', { output: [3] });
  same(scale({ values: ramp(), gain: 2.5 }), [0, 2.5, 5]);
});

test('capacity and trapNaN are settings', () => {
  const gpu = new GPU();
  const source = 'function (n) { const list = []; while (list.length < n) list.push(1); return list.length; }';
  assert.throws(() => gpu.createKernel(source, { output: [1] })(200), /capacity of 128[^]*capacity/);
  same(gpu.createKernel(source, { output: [1] }).setCapacity(200)(200), [200]);

  const root = gpu.createKernel('function (v) { return Math.sqrt(v[this.thread.x]); }', { output: [2], trapNaN: true });
  assert.throws(() => root([4, -9]), /first NaN, in thread x = 1/);
  assert.throws(() => gpu.createKernel(root.toJSON())([4, -9]), /first NaN/);
});

test('an array of booleans that a kernel changes still holds booleans', () => {
  const flags = [true, false, false];
  new GPU().createKernel(
    function (flags) {
      flags[this.thread.x] = !flags[this.thread.x];
    },
    { output: [2] },
  )(flags);
  assert.deepEqual(flags, [false, true, false]);
});

test('a row is a row to concat and to Array.isArray', () => {
  const kernel = new GPU().createKernel(
    function (a, b) {
      return [[9].concat(a[this.thread.x]).length, Array.isArray(b[this.thread.x]) ? 1 : 0];
    },
    { output: [1] },
  );
  same(kernel([[1, 2, 3]], [[4, 5]]), [[4, 1]]);
});

test('turnLimit fails the threads that pass it, and no others', () => {
  const source = 'function (n) { let x = n; while (x >= 1) x -= 1; return x; }';
  const kernel = new GPU({ turnLimit: 100 }).createKernel(source, { output: [1] });
  same(kernel(50.5), [0.5]);
  assert.throws(() => kernel(500.5), /this loop passed the limit of 100 turns/);
  same(kernel.setTurnLimit(0)(500.5), [0.5]);
  assert.throws(() => kernel.setTurnLimit(-1), /turnLimit/);
});

test("a kernel may be the text of a file, with that file's constants and lines", () => {
  const text =
    'const GAIN = 3;\nfunction up(a) { return GAIN * a[this.thread.x]; }\nfunction lost() { return this.thread.x + LOSS; }';
  const kernelOf = (entry) => new GPU().createKernel(text, { file: 'gain.js', entry, output: [2] });
  same(kernelOf('up')([1, 2]), [3, 6]);
  assert.throws(() => kernelOf('lost')(), { file: 'gain.js', line: 3 });
});

test('explain() gives the shaders that have been compiled', () => {
  const kernel = new GPU({ tune: 'off' }).createKernel('function (brightness) { return brightness; }', { output: [1] });
  assert.deepEqual(kernel.explain(), []);
  kernel(0.5);
  assert.match(kernel.explain()[0].shader, /brightness/);
});

test('lines go to console.log in thread order, by the time that a call gives its result', () => {
  const program = (mode) => `const { GPU } = require('kernelc');
    const k = new GPU({ mode: '${mode}' }).createKernel(function () { console.log('%d%', this.thread.x); return 0; }, { output: [3] });
    Promise.resolve(k()).then(() => console.log('done'));`;
  for (const mode of ['gpu', 'async']) assert.equal(outputOf(program(mode)), '0%\n1%\n2%\ndone');
});
