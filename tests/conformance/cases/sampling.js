// `this.sample` where a texture unit alone would be wrong.
'use strict';
const { typed } = require('../lib/data');

module.exports = [
  {
    name: 'along-a-row-between-rows-of-nan', size: [3], tolerance: 0, expected: [1.5, 3, 4],
    args: { a: [[NaN, NaN, NaN], [1, 2, 4], [Infinity, NaN, -Infinity]] },
    kernel: function (a) { return this.sample(a, this.thread.x + 0.5, 1); },
  },
  {
    name: 'at-whole-coordinates-beside-a-huge-mark-for-no-data', size: [7, 3], tolerance: 0,
    args: { a: [0, 1, 2].map((y) => [0, 1, 2, 3, 4, 5, 6].map((x) => ((x + y) % 2 ? -3e37 : x + y / 8)).map(Math.fround)) },
    kernel: function (a) { return this.sample(a, this.thread.x, this.thread.y); },
  },
  {
    name: 'nan-spreads-only-to-where-it-has-weight', size: [9], tolerance: 0.01, expected: [1, 1, 1.5, 2, NaN, NaN, NaN, 8, 8],
    args: { a: [1, 2, NaN, 8] },
    kernel: function (a) { return this.sample(a, this.thread.x / 2 - 0.5); },
  },
  {
    name: 'close-values-in-a-wide-range', size: [4], tolerance: 0.01, args: { a: [1000, 1001, 1003, -60000, 90000] },
    kernel: function (a) { return this.sample(a, this.thread.x * 0.625) - 1000; },
  },
  ...['i8', 'i16', 'i32', 'f16', 'f64'].map((type) => ({
    name: `a-volume-of-${type}`, size: [4, 3, 3], tolerance: 0.01,
    args: { a: typed(type, [[[-1, 0], [1, 0]], [[0, -1], [-1, 1]]]) },
    kernel: function (a) { return this.sample(a, this.thread.x / 3, this.thread.y / 2, this.thread.z / 2); },
  })),
  {
    name: 'the-channels-of-a-picture', size: [5, 3], tolerance: 0.01,
    args: { image: [[[0, 1, 8], [4, 3, -8]], [[2, 0, 0], [6, 9, 1]]] },
    kernel: function (image) { return this.sample(image, this.thread.x / 2 - 0.5, this.thread.y / 2); },
  },
  {
    name: 'a-palette-whose-channels-keep-their-nan-apart', size: [4], tolerance: 0.01,
    args: { palette: [[0, NaN, 1, 1], [4, 2, 3, 1]] },
    kernel: function (palette) { const [r, , b] = this.sample(palette, this.thread.x / 3); return r + 10 * b; },
  },
];
