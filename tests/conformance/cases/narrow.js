// Inputs that a tuned shader reads several elements at a time. Run them with `--tune always`, on both machines.
const { grid, integers, typed } = require('../lib/data');

const RANGES = { u8: [0, 256], i8: [-128, 128], u16: [0, 65536], i16: [-32768, 32768], f16: [-2048, 2048], i32: [-1e6, 1e6] };
const filled = (type, shape, seed) => typed(type, integers(shape, seed, ...RANGES[type]));
const small = (type, shape, seed) => typed(type, integers(shape, seed, -9, 10));

function copy(a) { return a[this.thread.x]; }

function edges(a) {
  const { x, y } = this.thread;
  return a[y][x] - 2 * a[y + 1][x + 1] + 3 * a[y][x + 2];
}

function product(a, b) {
  let sum = 0;
  for (let k = 0; k < b.length; k++) sum += a[this.thread.y][k] * b[k][this.thread.x];
  return sum;
}

/** Both signs of every exponent, with the smallest, the largest and some other digits. */
const halves = grid([512], (i) => {
  const exponent = (i >> 3) & 31;
  const digits = [0, 1, 2, 341, 512, 682, 1022, 1023][i & 7];
  const finite = exponent === 0 ? digits * 2 ** -24 : (1024 + digits) * 2 ** (exponent - 25);
  return (i < 256 ? 1 : -1) * (exponent < 31 ? finite : digits === 0 ? Infinity : NaN);
});

module.exports = [
  ...Object.keys(RANGES).map((type) => (
    { name: `a-stencil-of-${type}`, size: [40, 9], args: { a: filled(type, [10, 48], 1) }, tolerance: 0, kernel: edges })),
  ...['i8', 'f16'].map((type) => (
    { name: `odd-rows-of-${type}`, size: [41, 9], args: { a: filled(type, [10, 43], 2) }, tolerance: 0, kernel: edges })),
  { name: 'every-kind-of-half', size: [512], args: { a: typed('f16', halves) }, tolerance: 0, kernel: copy },
  {
    name: 'every-unorm8', size: [256], args: { a: typed('u8', grid([256], (i) => i)) }, flags: ['--arg-type', 'a=unorm8'],
    tolerance: 0, kernel: copy, expected: grid([256], (i) => Math.fround(i / 255)),
  },
  ...[3, 4].map((channels) => ({
    name: `pixels-of-${channels}-bytes`, size: [32, 8], args: { a: filled('u8', [8, 32, channels], 3) }, result: 'i32', tolerance: 0,
    kernel: function (a) {
      const pixel = a[this.thread.y][this.thread.x];
      return pixel[0] - 256 * pixel[1] + 65536 * pixel[2];
    },
  })),
  { name: 'a-product-of-halves-that-is-fetched-ahead', size: [64, 64], args: { a: small('f16', [64, 15], 4), b: small('f16', [15, 64], 5) }, kernel: product },
  { name: 'a-product-of-bytes-and-halves', size: [70, 64], args: { a: small('i8', [64, 36], 6), b: small('f16', [36, 70], 7) }, kernel: product },
];
