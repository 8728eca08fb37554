// Kernels that write to their arguments.
const { grid, random, integers, typed, Typed } = require('../lib/data');

const backends = ['compute', 'webgpu'];
const classes = { u8: Uint8Array, i8: Int8Array, u16: Uint16Array, i16: Int16Array, u32: Uint32Array, i32: Int32Array, f64: Float64Array };
const zeros = (...shape) => grid(shape, () => 0);
const rows = (values, make) => (Array.isArray(values[0]) ? values.map((row) => rows(row, make)) : make(values));

/** A case whose answer is what the threads leave in the `changed` arguments, when they run one after another. */
function writes(name, size, args, changed, kernel, more = {}) {
  const live = Object.fromEntries(Object.entries(args).map(([key, value]) => {
    if (value instanceof Typed) return [key, rows(value.values, (row) => classes[value.type].from(row))];
    return [key, Array.isArray(value) ? rows(value, (row) => Float32Array.from(row)) : value];
  }));
  const [width, height = 1, depth = 1] = size;
  grid([depth, height, width], (z, y, x) => kernel.apply({ thread: { x, y, z }, output: { x: width, y: height, z: depth } }, Object.values(live)));
  const plain = (value) => (typeof value === 'object' ? Array.from(value, plain) : Number(value));
  return { name, size, args, kernel, backends, expected: Object.fromEntries(changed.map((key) => [key, plain(live[key])])), ...more };
}

const fails = (name, size, args, body, says, more = {}) => ({ name, size, args, backends, error: { line: 2, says }, source: `function k(${Object.keys(args)}) {\n  const { x, y } = this.thread; ${body}\n}\n`, ...more });
const races = (name, size, args, body, more) => fails(name, size, args, body, /another thread/, more);
/** A pipeline in which a kernel with this body changes `r`, the result of an expression. */
const onResult = (name, result, body, more = {}) => ({
  name, entry: 'p', backends, args: { a: [3, 1, 5, 2] }, ...more,
  script: `const gpu = new GPU();
    const whole = gpu.createKernel(function (a) { return a[this.thread.x] | 0; }).setOutput([4]);
    const large = gpu.createKernel(function (a) { return Math.imul(a[this.thread.x], 100000001); }).setOutput([4]);
    const change = gpu.createKernel(function (r) { const { x } = this.thread; ${body} }).setOutput([4]);
    const p = gpu.createPipeline(function (a) { const r = ${result}; change(r); return r; });`,
});
const exactly = { tolerance: 0, exact: true };
const onCompute = { backends: ['compute'] };

module.exports = [
  // Stores.
  writes('a-scatter-through-a-permutation', [300], { to: grid([300], (i) => (i * 7) % 300), values: random([300], 1), out: zeros(300) }, ['out'],
    function (to, values, out) { out[to[this.thread.x]] = values[this.thread.x]; }),
  writes('stores-outside-are-dropped', [9], { out: zeros(4) }, ['out'], function (out) { out[this.thread.x - 3] = this.thread.x; }),
  writes('threads-store-one-value-to-one-cell', [500], { a: random([500], 2), found: [0, 0] }, ['found'],
    function (a, found) { if (a[this.thread.x] > 0.9) found[1] = 1; }),
  ...['u8', 'i8', 'u16', 'i16', 'u32', 'i32'].map((type) => writes(`stores-convert-to-${type}`, [301], { out: typed(type, grid([303], () => 5)) }, ['out'],
    function (out) { out[this.thread.x + 1] = (this.thread.x - 150) * 777.25; }, exactly)),
  writes('a-sieve-of-booleans', [8], { isPrime: grid([100], (i) => i > 1) }, ['isPrime'],
    function (isPrime) { const p = this.thread.x + 2; for (let k = p * p; k < isPrime.length; k += p) isPrime[k] = false; }),
  writes('whole-numbers-keep-their-digits-in-doubles', [5], { out: typed('f64', zeros(5)) }, ['out'],
    function (out) { out[this.thread.x] = 16777217 * 1001 + this.thread.x; }, { ...exactly, ...onCompute }),

  // Cells of a thread's own.
  writes('in-place-on-two-axes', [7, 5], { a: random([5, 7], 3), b: random([5, 7], 4), k: 0.5 }, ['a'],
    function (a, b, k) { const { x, y } = this.thread; a[y][x] = a[y][x] * k + b[y][x]; a[y][x] *= a[y][x]; }),
  writes('in-place-by-a-flat-index', [7, 5], { a: random([35], 5), width: 7 }, ['a'],
    function (a, width) { const i = this.thread.y * width + this.thread.x; a[i] = Math.sqrt(a[i]); }),
  writes('a-chunk-for-each-thread', [6], { a: random([57], 6), n: 10 }, ['a'], function (a, n) {
    const start = this.thread.x * n, end = Math.min(start + n, a.length);
    for (let k = start; k < end; k++) a[k] = a[k] * 2 + a[start];
  }),
  writes('a-loop-that-strides-by-the-grid', [8], { a: random([70], 7) }, ['a'],
    function (a) { for (let k = this.thread.x; k < a.length; k += this.output.x) a[k] = 1 - a[k]; }),
  writes('a-row-and-a-column-from-one-coordinate', [24], { a: random([4, 6], 8) }, ['a'], function (a) {
    const row = Math.floor(this.thread.x / 6), column = this.thread.x % 6;
    a[row][column] = a[row][column] ** 2;
  }),
  writes('butterflies', [16], { a: random([32], 9), half: 4 }, ['a'], function (a, half) {
    const j = this.thread.x % half, i = (this.thread.x - j) * 2 + j;
    [a[i], a[i + half]] = [a[i] + a[i + half], a[i] - a[i + half]];
  }),
  writes('reversal-by-swaps', [9], { a: random([9], 10) }, ['a'], function (a) {
    const i = this.thread.x, j = a.length - 1 - i;
    if (i < a.length / 2) { const held = a[i]; a[i] = a[j]; a[j] = held; }
  }),
  writes('even-cells-from-odd-ones', [10], { a: random([21], 11) }, ['a'],
    function (a) { const i = 2 * this.thread.x + 1; a[i] = (a[i - 1] + a[i + 1]) / 2; }),
  writes('the-next-row-from-this-one', [6], { history: random([3, 6], 12), t: 1 }, ['history'],
    function (history, t) { history[t + 1][this.thread.x] = history[t][(this.thread.x + 1) % 6]; }),
  writes('one-thread-does-it-all', [40], { a: random([5], 13) }, ['a'],
    function (a) { if (this.thread.x === 0) for (let k = 1; k < a.length; k++) a[k] += a[k - 1]; }),
  writes('each-thread-sorts-its-row', [4], { a: random([4, 9], 14) }, ['a'], function (a) { a[this.thread.x].sort((p, q) => p - q); }),
  writes('a-helper-changes-a-row', [3], { points: random([3, 2], 15) }, ['points'], function (points) {
    const move = (p, by) => { p[0] += by; return p[0]; };
    const p = points[this.thread.x], before = p[0];
    p[1] = p[0] + move(p, 1) + p[0] + before;
  }),
  writes('a-generator-keeps-its-state', [5], { state: typed('u32', [1, 2, 3, 4, 4000000000]) }, ['state'],
    function (state) { for (let k = 0; k < 3; k++) state[this.thread.x] = Math.imul(state[this.thread.x], 1664525) + 1013904223; }, exactly),
  writes('bytes-in-place', [301], { a: typed('u8', integers([301], 16, 0, 255)) }, ['a'],
    function (a) { a[this.thread.x] += 200; a[this.thread.x] = a[this.thread.x] >> 1; }, exactly),
  {
    name: 'a-kernel-writes-and-returns', size: [3], args: { a: [1, 2, 3] }, backends, expected: { result: [1, 2, 3], a: [2, 3, 4] },
    kernel: function (a) { return a[this.thread.x]++; },
  },

  // Cells that a test keeps from other threads.
  writes('a-red-black-sweep', [7, 6], { u: random([6, 7], 25), colour: 1 }, ['u'], function (u, colour) {
    const { x, y } = this.thread;
    if (x < 1 || y < 1 || x > 5 || y > 4 || (x + y) % 2 !== colour) return;
    u[y][x] = (u[y - 1][x] + u[y + 1][x] + u[y][x - 1] + u[y][x + 1]) / 4;
  }),
  writes('odd-pairs-are-put-in-order', [9], { a: random([10], 26), step: 7 }, ['a'], function (a, step) {
    const i = this.thread.x;
    if ((i + step) & 1) return;
    if (a[i] > a[i + 1]) [a[i], a[i + 1]] = [a[i + 1], a[i]];
  }),
  writes('a-step-of-elimination', [5, 4], { a: random([4, 5], 27, 1, 2), k: 1 }, ['a'],
    function (a, k) { const { x, y } = this.thread; if (y !== k && x > k) a[y][x] -= a[y][k] * a[k][x] / a[k][k]; }),
  writes('a-step-of-shortest-paths', [6, 6], { d: random([6, 6], 28), k: 2 }, ['d'], function (d, k) {
    const { x, y } = this.thread;
    const relax = () => { if (d[y][k] + d[k][x] < d[y][x]) d[y][x] = d[y][k] + d[k][x]; };
    if (x === k || y === k) return;
    relax();
  }),
  writes('a-transpose-in-place', [5, 5], { a: random([5, 5], 29) }, ['a'],
    function (a) { const { x, y } = this.thread; if (x < y) [a[y][x], a[x][y]] = [a[x][y], a[y][x]]; }),
  races('two-thirds-of-the-threads-have-neighbours', [6], { a: zeros(7) }, 'if (x % 3 !== 0) a[x] = a[x + 1];'),
  races('the-pivot-row-is-changed-too', [3, 3], { a: zeros(3, 3), k: 1 }, 'if (y >= k) a[y][x] -= a[k][x];'),
  races('a-test-ends-with-its-branch', [4], { a: zeros(5) }, 'if (x % 2 === 0) a[x] = 1; return a[x + 1];'),
  races('every-thread-passes-a-test-against-nan', [4], { a: zeros(4), k: NaN }, 'if (!(x <= k)) a[x] = 1; if (!(x > k)) return a[3 - x]; return 0;'),

  // Updates of cells that threads share.
  writes('sums-by-label', [9000], { labels: integers([9000], 17, 0, 4), points: random([9000, 2], 18), sums: zeros(5, 2), counts: zeros(5) }, ['sums', 'counts'],
    function (labels, points, sums, counts) {
      const c = labels[this.thread.x];
      counts[c]++;
      for (let k = 0; k < 2; k++) sums[c][k] += points[this.thread.x][k];
    }),
  writes('sums-into-a-large-array', [5000], { to: integers([5000], 19, -5, 20004), out: zeros(20000) }, ['out'],
    function (to, out) { out[to[this.thread.x]] -= this.thread.x / 8; }),
  writes('an-update-written-in-full', [600], { v: random([600], 20), out: zeros(3) }, ['out'], function (v, out) {
    const x = this.thread.x, bin = (value) => Math.floor(value * 3);
    out[bin(v[x])] = v[x] + out[bin(v[x])] - 0.25;
  }),
  writes('a-callback-counts', [50], { table: integers([50, 6], 21, 0, 9), bins: zeros(10) }, ['bins'],
    function (table, bins) { table[this.thread.x].forEach((v) => bins[v]++); table[this.thread.x][0] > 4 && --bins[0]; }),
  writes('extremes-of-floats-keep-nan', [700], { v: random([700], 22, -1, 1).map((v, i) => (i === 400 ? NaN : v)), low: [9, 9, 9, NaN], high: [-9, -9, 9, -9] }, ['low', 'high'],
    function (v, low, high) {
      const x = this.thread.x;
      low[x & 3] = Math.min(low[x & 3], v[x]);
      high[x & 3] = Math.max(v[x], high[x & 3], -0.5);
    }, { tolerance: 0 }),
  ...['u8', 'i16', 'u32', 'i32'].map((type) => writes(`updates-of-${type}`, [4500], { v: typed('i32', integers([4500], 23, 0, 200)), sums: typed(type, zeros(7)), bits: typed(type, zeros(7)), least: typed(type, grid([7], () => 150)) }, ['sums', 'bits', 'least'],
    function (v, sums, bits, least) {
      const value = v[this.thread.x], i = this.thread.x % 7;
      sums[i] -= value;
      bits[i] ^= value << (i * 4);
      least[i] = Math.min(least[i], value > 20 ? value + 0.5 : Infinity);
    }, exactly)),
  writes('flags-in-a-plain-array', [300], { flags: zeros(3), masks: [1023, 1023] }, ['flags', 'masks'],
    function (flags, masks) { flags[this.thread.x % 3] |= 1 << (this.thread.x % 12); masks[this.thread.x & 1] &= ~(1 << (this.thread.x % 6)); }, exactly),
  writes('different-updates-of-different-cells', [300], { v: random([300], 24), stats: [0, 9, 0] }, ['stats'], function (v, stats) {
    stats[0] += v[this.thread.x];
    stats[1] = Math.min(stats[1], v[this.thread.x]);
    stats[2]++;
  }),
  writes('updates-of-doubles', [200], { sums: typed('f64', [0.1, 0.2]), most: typed('f64', [0]) }, ['sums', 'most'],
    function (sums, most) { sums[this.thread.x & 1] += 1 / (this.thread.x + 3); most[0] = Math.max(most[0], this.thread.x / 7); },
    { ...onCompute, flags: ['--precision', 'double'], exact: true, tolerance: 1e-13 }),
  {
    name: 'a-counter-gives-each-thread-a-slot', size: [100], args: { count: typed('i32', [0]), out: zeros(12) }, backends,
    expected: { count: [10], out: grid([12], (i) => (i < 10 ? 7 : 0)) },
    kernel: function (count, out) { if (this.thread.x % 10 === 0) out[Atomics.add(count, 0, 1)] = 7; },
  },

  // What depends on the order of the threads.
  races('a-neighbour-is-read', [4], { a: zeros(5) }, 'a[x] = a[x + 1];'),
  races('a-test-before-a-store', [4], { v: [3, 1, 2, 0], least: [9] }, 'if (v[x] < least[0]) least[0] = v[x];'),
  races('the-old-value-is-used', [4], { count: [0], out: zeros(4) }, 'out[count[0]++] = x;'),
  races('a-store-meets-an-update', [4], { a: [0] }, 'if (x === 0) a[0] = 0; a[0] += 1;'),
  races('two-kinds-of-update-meet', [4], { a: [0] }, 'a[0] += 1; a[0] = Math.min(a[0], 2);'),
  races('a-product-is-no-update', [4], { a: [1] }, 'a[0] *= 2;'),
  races('each-row-of-the-grid-has-the-same-cells', [4, 2], { a: zeros(4) }, 'a[x] = a[x] * 2 + y;'),
  races('rows-overlap', [4, 2], { a: zeros(8), width: 3 }, 'a[y * width + x] *= 2;'),
  races('chunks-overlap', [4], { a: zeros(13) }, 'for (let k = 3 * x; k <= 3 * x + 3; k++) a[k] *= 2;'),
  races('an-index-from-data', [2], { to: [0, 0], a: [1] }, 'a[to[x]] *= 2;'),
  races('a-clamped-read-finds-another-threads-cell', [6], { a: zeros(4) }, 'a[x] = 1; return a[x];', { flags: ['--bounds', 'clamp'] }),

  // A whole result is an array of plain numbers, whatever type holds it.
  onResult('a-whole-result-takes-fractions', 'whole(a)', 'r[x] /= 4;'),
  onResult('a-whole-result-takes-infinity', 'whole(a)', 'if (r[x] > 2) r[x] = Infinity;'),
  onResult('places-take-fractions', 'this.argsort(a)', 'r[x] /= 4;'),
  onResult('running-totals-are-scaled-in-place', 'this.cumsum(whole(a))', 'r[x] /= 11;'),
  onResult('running-totals-grow-in-place', 'this.cumsum(whole(a))', 'r[x] = r[x] * 100000001;', exactly),
  onResult('threads-share-a-cell-of-a-whole-result', 'whole(a)', 'r[x & 1] += x;'),
  onResult('atomics-take-running-totals', 'this.cumsum(whole(a))', 'Atomics.sub(r, x & 1, 1);', { expected: [1, 2, 9, 11] }),
  onResult('a-large-result-is-not-truncated', 'large(a)', 'r[x] = x / 2;', { error: { line: 4, says: /cannot hold this value/ } }),
  onResult('a-large-result-does-not-wrap', 'large(a)', 'r[x] *= 9;', { error: { line: 4, says: /cannot hold this value/ } }),
  onResult('a-large-result-takes-what-it-holds', 'large(a)', 'r[x] -= 1;', { ...exactly, expected: [300000002, 100000000, 500000004, 200000001] }),
  onResult('a-large-result-is-not-shared', 'large(a)', 'r[0] += 2000000000;', { error: { line: 4, says: /cannot share/ } }),
  {
    name: 'booleans-of-the-host-stay-booleans', entry: 'p', backends, args: { a: [1, 0, 1] },
    script: `const gpu = new GPU();
      const mark = gpu.createKernel(function (a, seen) { if (a[this.thread.x] > 0) seen[this.thread.x] = true; }).setOutput([3]);
      const p = gpu.createPipeline(function (a) { const seen = [false, false, false]; mark(a, seen); return seen.map((v) => (v === true ? 7 : 3)); });`,
  },

  // What an array's type cannot hold.
  fails('a-write-outside-fails-on-request', [5], { a: zeros(4) }, 'a[x] = 1;', /index 4 is outside 'a'/, { flags: ['--bounds', 'error'] }),
  fails('so-does-an-update', [5], { a: zeros(2, 4) }, 'a[1][x >> 2 << 3] += 1;', /index 8 is outside 'a'/, { flags: ['--bounds', 'error'] }),
  fails('a-whole-number-is-not-rounded', [2], { a: zeros(2) }, 'a[x] = 16777216 + x;', /past 2\^24/),
  fails('a-count-does-not-stall', [9], { a: [16777210] }, 'a[0]++;', /stop counting/),
  fails('a-fraction-is-not-added-to-shared-integers', [4], { a: typed('i32', [0]) }, 'a[0] += x - 1.5;', /holds integers/),
  fails('a-row-is-not-replaced', [2], { a: zeros(2, 2) }, 'a[x] = [1, 2];', /one at a time/),
  fails('the-fragment-back-end-refuses', [2], { a: zeros(2) }, 'a[x] = 1;', /read-only.*fragment/, { backends: ['fragment'] }),
];
