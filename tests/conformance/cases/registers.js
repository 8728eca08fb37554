// Local arrays whose loops are unrolled, and reads that move out of a loop. Run them with `--tune always` too.
const { integers, random, typed } = require('../lib/data');

const samples = random([48], 1, -4, 4);
const withHoles = samples.map((value, i) => (i % 11 === 5 ? NaN : value));

function gather(a, x, w) {
  let n = 0;
  for (let i = x; n < w.length; i++) w[n++] = a[i];
}

/** A kernel that sorts seven neighbours, of which some are NaN or outside, and gives three of them. */
const sorting = (name, sort) => ({
  name, size: [44], args: { a: withHoles }, tolerance: 0, helpers: [gather, `const sort = ${sort};`],
  kernel: function (a) {
    const w = new Float32Array(7);
    gather(a, this.thread.x, w);
    sort(w);
    return [w[0], w[3], w[6]];
  },
});

const underBounds = (mode, outside) => ({
  name: `a-window-read-past-its-end-under-bounds-${mode}`, size: [3], flags: ['--bounds', mode],
  kernel: function () {
    const w = new Float32Array(3);
    for (let i = 0; i < 3; i++) w[i] = i + this.thread.x;
    for (let i = 0; i < 2; i++) w[i] += w[i + 1];
    return [w[this.thread.x + 1], w[3]];
  },
  expected: [[3, outside(0)], [3, outside(1)], [outside(2), outside(2)]],
});

const nearest = (name, length) => ({
  name, size: [300], args: { p: integers([300, length], 2, -4, 5), q: integers([37, length], 3, -4, 5) }, tolerance: 0,
  kernel: function (p, q) {
    let best = -1, least = Infinity;
    for (let c = 0; c < q.length; c++) {
      let d = 0;
      for (let k = 0; k < q[0].length; k++) d += (p[this.thread.x][k] - q[c][k]) ** 2;
      if (d < least) [least, best] = [d, c];
    }
    return best;
  },
});

module.exports = [
  sorting('a-network-of-min-and-max', (w) => {
    for (let i = 0; i < w.length; i++) {
      for (let j = i + 1; j < w.length; j++) [w[i], w[j]] = [Math.min(w[i], w[j]), Math.max(w[i], w[j])];
    }
  }),
  sorting('a-bubble-sort-that-stops-when-nothing-moves', (w) => {
    let n = w.length, moved;
    do {
      moved = false;
      n--;
      for (let j = 0; j < n; j++) {
        if (!(w[j] > w[j + 1])) continue;
        [w[j], w[j + 1]] = [w[j + 1], w[j]];
        moved = true;
      }
    } while (moved);
  }),
  sorting('an-insertion-sort', (w) => {
    for (let i = 1; i < w.length; i++) {
      const v = w[i];
      let j = i - 1;
      for (; j >= 0 && w[j] > v; j--) w[j + 1] = w[j];
      w[j + 1] = v;
    }
  }),
  sorting('a-selection-sort', (w) => {
    for (let i = 0; i < w.length; i++) {
      let least = i;
      for (let j = i + 1; j < w.length; j++) if (w[j] < w[least]) least = j;
      [w[i], w[least]] = [w[least], w[i]];
    }
  }),
  sorting('a-network-from-a-table-through-a-closure', (w) => {
    const order = (i, j) => {
      if (w[i] <= w[j]) return;
      [w[i], w[j]] = [w[j], w[i]];
    };
    for (const [i, j] of [[0, 6], [2, 3], [4, 5], [0, 2], [1, 4], [3, 6]]) order(i, j);
  }),
  sorting('a-labelled-exit-from-two-unrolled-loops', (w) => {
    outer: for (let i = 0; i < 3; i++) {
      for (let j = 6; j > i; j -= 2) {
        if (w[j] > 3) break outer;
        if (w[j] < -2) continue outer;
        w[i] = w[j];
      }
      w[6 - i] = i;
    }
  }),
  {
    name: 'the-four-least-of-a-long-scan', size: [130], args: { a: integers([150], 4, 0, 500) }, tolerance: 0,
    kernel: function (a) {
      const least = new Array(4).fill(Infinity);
      for (let i = 0; i < a.length; i++) {
        const d = Math.abs(a[i] - 3 * this.thread.x);
        if (d >= least[3]) continue;
        let j = 3;
        while (j > 0 && least[j - 1] > d) least[j] = least[--j];
        least[j] = d;
      }
      return least;
    },
  },
  {
    name: 'a-window-that-is-shorter-at-the-edges', size: [48], args: { a: samples, radius: 2 }, tolerance: 0,
    kernel: function (a, radius) {
      const w = new Float32Array(9);
      let n = 0;
      for (let i = -radius; i <= radius; i++) {
        if (this.thread.x + i >= 0 && this.thread.x + i < a.length) w[n++] = a[this.thread.x + i];
      }
      for (let i = 1; i < n; i++) for (let j = 0; j < n - i; j++) if (w[j] > w[j + 1]) [w[j], w[j + 1]] = [w[j + 1], w[j]];
      return w[n >> 1];
    },
  },
  {
    name: 'a-hash-state-stays-exact', size: [5], result: 'u32', exact: true, tolerance: 0,
    kernel: function () {
      const state = new Uint32Array(8);
      for (let i = 0; i < 8; i++) state[i] = Math.imul(this.thread.x + i, 2654435761);
      for (let round = 0; round < 40; round++) {
        for (let i = 0; i < 8; i++) state[i] += (state[(i + 3) % 8] << i | state[(i + 3) % 8] >>> 32 - i) ^ round;
      }
      return (state[0] ^ state[7]) >>> 0;
    },
  },
  {
    name: 'a-small-matrix-is-squared', size: [6], args: { a: integers([20], 5, -3, 4) }, tolerance: 0,
    kernel: function (a) {
      const m = [[0, 0, 0], [0, 0, 0], [0, 0, 0]], square = new Array(9).fill(0);
      const at = (row, column) => 3 * row + column;
      for (let i = 0; i < 9; i++) m[Math.floor(i / 3)][i % 3] = a[this.thread.x + i];
      for (let i = 0; i < 3; i++) for (let j = 0; j < 3; j++) for (let k = 0; k < 3; k++) square[at(i, j)] += m[i][k] * m[k][j];
      return [square[at(2, 1)], square[this.thread.x], m[this.thread.x % 3][this.thread.x >> 1]];
    },
  },
  underBounds('nan', () => NaN),
  underBounds('zero', () => 0),
  underBounds('clamp', (x) => 2 + x),

  nearest('a-row-is-held-while-a-table-is-scanned', 8),
  nearest('a-long-odd-row-is-held', 35),
  nearest('a-row-too-long-to-hold-serves-several-turns', 130),
  ...['nan', 'error'].map((mode) => ({
    name: `a-fixed-read-behind-its-own-test-under-bounds-${mode}`, size: [300], flags: ['--bounds', mode], tolerance: 0,
    args: { ids: typed('i32', integers([300], 6, -50, 90)), a: integers([40], 7, -4, 5) },
    kernel: function (ids, a) {
      const id = ids[this.thread.x];
      let sum = 0;
      for (let k = 0; k < a.length; k++) sum += id >= 0 && id < a.length ? a[id] * a[k] : k;
      return sum;
    },
  })),
  {
    name: 'the-two-zeros-meet-after-a-branch', size: [1], backends: ['fragment', 'compute'], args: { a: [1, 2] },
    kernel: function (a) {
      const w = [a[0], a[1]];
      let zero = -0, sum = 0;
      if (a[0] > -1) zero = 0;
      for (let i = 0; i < 2; i++) sum += w[i];
      return sum / zero;
    },
  },
];
