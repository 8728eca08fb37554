// Kernels that read down an input's columns. Run them with `--tune always --machine gpu`.
const { grid, integers, typed } = require('../lib/data');

/** Each element is its own position, so no two can be mixed up unseen. */
const numbered = (shape) => grid(shape, (...indices) => indices.reduce((sum, index, axis) => sum * shape[axis] + index));

module.exports = [
  {
    name: 'odd-sizes-whose-tiles-overlap', size: [67, 131], args: { a: numbered([67, 131]) },
    kernel: function (a) { return a[this.thread.x][this.thread.y]; },
  },
  {
    name: 'beside-a-read-along-the-rows', size: [65, 70], args: { a: numbered([65, 70]), b: numbered([70, 65]) },
    kernel: function (a, b) {
      const { x, y } = this.thread;
      return a[x][y] - 3 * b[y][x];
    },
  },
  {
    name: 'a-carried-read-that-not-every-cell-makes', size: [45, 40], args: { a: typed('i16', numbered([44, 40])), b: numbered([40, 45]) },
    kernel: function (a, b) {
      const { x, y } = this.thread;
      const own = b[y][x];
      if (y === 7) return [own, 0];
      return [x > 0 ? a[x - 1][y] + own : -1, own];
    },
  },
  {
    name: 'a-quarter-turn-of-pixels', size: [33, 45], args: { a: typed('u8', integers([33, 45, 3], 1, 0, 256)) },
    kernel: function (a) {
      const pixel = a[a.length - 1 - this.thread.x][this.thread.y];
      return [pixel[0], pixel[1], pixel[2]];
    },
  },
  {
    name: 'a-flat-grid', size: [37 * 41], args: { a: numbered([37 * 41]), width: 37, height: 41 },
    kernel: function (a, width, height) { return a[(this.thread.x % width) * height + Math.floor(this.thread.x / width)]; },
  },
  {
    name: 'tiles-that-span-two-layers', size: [35, 33, 3], args: { a: numbered([3, 35, 33]) },
    kernel: function (a) { return a[this.thread.z][this.thread.x][this.thread.y]; },
  },
  {
    name: 'three-axes-reversed', size: [9, 5, 40], args: { a: numbered([9, 5, 40]) },
    kernel: function (a) { return a[this.thread.x][this.thread.y][this.thread.z]; },
  },
  {
    name: 'reads-outside-and-an-early-return', size: [40, 43], args: { a: numbered([38, 42]) },
    kernel: function (a) {
      const { x, y } = this.thread;
      if (x === y || x >= a.length) return -1;
      return a[x][y + 1];
    },
  },
];
