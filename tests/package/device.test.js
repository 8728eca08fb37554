// What only a device does: gpu.js's three habits, GLSL, seeds, and kernelc's own settings.
'use strict';
const assert = require('node:assert/strict');
const { test } = require('node:test');
const { GPU, input, plain, randomFrom, same } = require('./support');

const gpu = new GPU();
const make = (body, output, more) => gpu.createKernel(body, { output, ...more });
const table = [
  [1, 2, 3],
  [4, 5, 6],
];

test('a read outside an array gives 0, unless `bounds` says otherwise', () => {
  const next = function (a) {
    return a[this.thread.x + 1];
  };
  same(make(next, [2])([1, 2]), [2, 0]);
  same(make(next, [2], { bounds: 'nan' })([1, 2]), [2, NaN]);
  same(new GPU({ bounds: 'clamp' }).createKernel(next).setOutput([2])([1, 2]), [2, 2]);
  assert.throws(() => make(next, [2], { bounds: 'error' })([1, 2]), /device\.test\.js:\d+:\d+: error: .*index 2/);
});

test('Math.atan of two numbers is atan2', () => {
  const [angle] = make(
    function (y, x) {
      return Math.atan(y, x);
    },
    [1],
  )(1, -1);
  assert.ok(Math.abs(angle - Math.atan2(1, -1)) < 1e-5);
});

test('fewer indices than axes read any array flat', () => {
  const random = randomFrom(1);
  const flat = make(function (a) {
    return a[this.thread.x - 2];
  });
  const rows = make(function (a) {
    return a[this.thread.y - 1][this.thread.x] + 0;
  });
  const resident = make(
    function (a) {
      return a[this.thread.z][this.thread.y][this.thread.x];
    },
    undefined,
    { pipeline: true },
  );
  for (let round = 0; round < 20; round++) {
    const [width, height, depth] = [1 + random(7), 1 + random(5), 1 + random(4)];
    const numbers = Array.from({ length: width * height * depth }, () => 1 + random(99));
    const cube = input(numbers, [width, height, depth]);
    const zeros = new Array(width).fill(0);
    for (const array of [cube, plain(cube.toArray()), resident(cube)]) {
      same(flat.setOutput([numbers.length + 3])(array), [0, 0, ...numbers, 0]);
      same(rows.setOutput([width, height * depth + 2])(array), [zeros, ...plain(cube.toArray()).flat(), zeros]);
    }
  }
});

test('a constant is read flat too, short or long', () => {
  const read = function () {
    return this.constants.m[this.thread.x + 2];
  };
  same(make(read, [2], { constants: { m: table } })(), [3, 4]);
  same(make(read, [2], { constants: { m: [...new Array(40)].flatMap(() => table) } })(), [3, 4]);
});

test('a row that is used as one is still a row', () => {
  const functions = [
    function last(row) {
      return row[row.length - 1];
    },
    function rowOf(m, y) {
      return m[y];
    },
  ];
  const bodies = [
    function (m) {
      const row = m[1];
      return row[2];
    },
    function (m) {
      return last(m[1]);
    },
    function (m) {
      return rowOf(m, 1)[2];
    },
    function (m) {
      const [, , c] = m[1];
      return c;
    },
    function (m) {
      let sum = 0;
      for (const v of m[0]) sum += v;
      return sum;
    },
    function (m) {
      let row = m[0];
      if (this.thread.x === 0) row = m[1];
      return row[2];
    },
    function (m) {
      return (this.thread.x > 0 ? m[0] : m[1])[2];
    },
    function (m) {
      const row = m[1];
      const copy = row.slice();
      return copy[2];
    },
    function (m) {
      return Math.max(...m[1]);
    },
    function (m) {
      const hit = { row: m[1] };
      return hit.row[2];
    },
    function (m) {
      const both = [m[0], m[1]];
      return both[1][2];
    },
    function (m) {
      return m.length * m[0].length;
    },
    function (m) {
      return m[3] + m[0][1];
    },
  ];
  for (const body of bodies) assert.deepEqual(plain(make(body, [1], { functions })(table)), [6], String(body));
});

test('a declared vector, a pixel and a vector of a texture are read whole', () => {
  const cell = function (m) {
    return m[this.thread.x];
  };
  same(make(cell, [2])(table), [1, 2]);
  same(make(cell, [2], { argumentTypes: { m: 'Array1D(3)' } })(table), table);
  const texture = make(
    function () {
      return [this.thread.x, 9];
    },
    [2],
    { pipeline: true },
  )();
  same(make(cell, [2])(texture), [
    [0, 9],
    [1, 9],
  ]);
});

test('a texture of vectors is read flat too, and still has rows', () => {
  const texture = make(
    function () {
      return [this.thread.x + 1, this.thread.y + 10];
    },
    [2, 2],
    { pipeline: true },
  )();
  same(
    make(
      function (t) {
        const p = t[this.thread.x];
        return p[0] + p[1];
      },
      [5],
    )(texture),
    [11, 12, 12, 13, 0],
  );
  same(
    make(
      function (t) {
        const row = t[1];
        return row[this.thread.x][0] + row.length;
      },
      [2],
    )(texture),
    [3, 4],
  );
});

test('a number that is only tested is read flat', () => {
  same(
    make(
      function (mask) {
        return mask[this.thread.x] ? 7 : 3;
      },
      [4],
    )([
      [0, 1],
      [1, 0],
    ]),
    [3, 7, 7, 3],
  );
});

test('each thread changes its own copy of a declared vector', () => {
  const grow = make(
    function (v, list) {
      const p = list[0];
      v[0] += this.thread.x;
      p[1] += v[0];
      return p;
    },
    [2],
    { argumentTypes: ['Array(2)', 'Array1D(2)'] },
  );
  same(grow([1, 2], [[10, 20]]), [
    [10, 21],
    [10, 22],
  ]);
  // A row that is not declared to be a vector is the caller's own.
  const rows = [[5, 6]];
  make(
    function (m) {
      const row = m[0];
      row[0] = 1;
      return row[0];
    },
    [1],
  )(rows);
  same(rows, [[1, 6]]);
});

test('native functions are GLSL, and may take nothing', () => {
  const own = new GPU().injectNative('float half_of(float v) { return v / 2.0; }');
  own
    .addNativeFunction('mean', 'float mean(float a, float b) { return half_of(a + b); }')
    .addNativeFunction('one', 'float one() { return 1.0; }');
  same(
    own.createKernel(
      function (a) {
        return mean(a, one());
      },
      { output: [1] },
    )(4),
    [2.5],
  );
});

test('each kernel draws its own seed, unless it is given one', () => {
  const draws = (settings) => {
    const kernel = make(
      function () {
        return Math.random();
      },
      [4],
      settings,
    );
    return plain([kernel(), kernel.setConstants({ unused: 1 })()]);
  };
  assert.notDeepEqual(draws(), draws());
  assert.deepEqual(draws({ randomSeed: 7 }), draws({ randomSeed: 7 }));
  assert.notDeepEqual(draws({ randomSeed: 0.25 }), draws({ randomSeed: 0.5 }));
  assert.notDeepEqual(...draws({ randomSeed: 7 }));
});

test('with `doubles`, fractions keep their digits', () => {
  assert.deepEqual(
    make(
      function (a, b) {
        return a[0] + b;
      },
      [1],
      { doubles: true },
    )([0.1], 0.2),
    Float64Array.of(0.1 + 0.2),
  );
});

test('kernels with their own back end and tuning exchange textures', () => {
  const first = make(
    function () {
      return this.thread.x;
    },
    [64],
    { pipeline: true, backend: 'fragment' },
  );
  const second = make(
    function (a) {
      return 2 * a[this.thread.x];
    },
    [64],
    { tune: 'always' },
  );
  same(
    second(first()),
    Array.from({ length: 64 }, (_, x) => 2 * x),
  );
});

test('Atomics change a texture, and not its clones', () => {
  const bins = make(
    function (start) {
      return start[this.thread.x];
    },
    [2],
    { pipeline: true },
  )(Int32Array.of(0, 0));
  const before = bins.clone();
  make(
    function (to) {
      Atomics.add(to, 1, 1);
    },
    [5],
  )(bins);
  same(
    [before.toArray(), bins.toArray()],
    [
      [0, 0],
      [0, 5],
    ],
  );
});
