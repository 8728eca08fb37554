// Arrays whose length varies, swapped rows, long results, shared buffers and BigInt.
const { random, integers } = require('../lib/data');

const make = (name, kernel, more) => ({ name, size: [4], kernel, ...more });
const exact = (name, kernel, more) => make(name, kernel, { tolerance: 0, exact: true, ...more });

module.exports = [
  make('a-queue-searches-breadth-first', function (next) {
    const queue = [this.thread.x], steps = new Array(12).fill(-1);
    steps[queue[0]] = 0;
    while (queue.length) { const at = queue.shift(); for (const to of next[at]) if (steps[to] < 0) { steps[to] = steps[at] + 1; queue.push(to); } }
    return steps;
  }, { args: { next: integers([12, 2], 1, 0, 12) } }),
  make('a-stack-of-records', function () { const stack = [{ from: 0, to: 9 + this.thread.x }]; let s = 0; while (stack.length > 0) { const { from, to } = stack.pop(), mid = (from + to) >> 1; if (to - from < 2) s += from; else stack.push({ from, to: mid }, { from: mid, to }); } return s; }),
  make('a-popped-pair-outlives-a-push', function () { const stack = []; stack.push([1, this.thread.x]); const top = stack.pop(); stack.push([7, 8]); return [top[0], top[1], stack[0][0]]; }),
  make('an-empty-stack-gives-undefined', function () { const stack = []; for (let i = 0; i < this.thread.x; i++) stack.push(i); let s = 0, v; while ((v = stack.pop()) !== undefined) s += v + 1; return [s, stack.pop() ?? -1, stack.shift() ?? -2, stack[0] ?? -3, stack.length]; }),
  make('a-result-is-pushed', function () { const out = [5]; for (let i = 0; i < 2; i++) for (const k of [1, 2]) out.push(i * k + this.thread.x); return out; }),
  make('a-result-may-not-be-short', function () { const out = [1, 2]; if (this.thread.x !== 2) out.push(3); return out; }, { error: { line: 1, says: /lacks some.*thread (x = )?2/ } }),
  make('room-follows-from-the-loops', function (a) { const kept = []; for (let i = 0; i < a.length; i++) if (a[i] > 0.1 * this.thread.x) kept.push(a[i]); return kept.length + kept.at(-1); }, { args: { a: random([300], 1) } }),
  make('an-endless-stack-overflows', function () { const stack = [1]; while (stack.length) { const v = stack.pop(); if (this.thread.x === 1) stack.push(v, v); } return 0; }, { error: { line: 1, says: /capacity of 128.*thread (x = )?1[^]*--capacity/ } }),
  make('the-capacity-can-be-raised', function () { const list = []; while (list.length < 200 + this.thread.x) list.push(list.length); return list[199] + list.length; }, { flags: ['--capacity', '256'] }),
  make('an-index-adds-to-the-end', function () { const a = []; for (let i = 0; i <= this.thread.x; i++) a[i] = i * 2; a[a.length] = 9; a[0] += 1; return [a.length, a[0], a.at(-1)]; }),
  make('an-index-leaves-no-gap', function () { const a = []; a[this.thread.x] = 1; return a.length; }, { error: { line: 1, says: /gap/ } }),
  make('the-length-is-cut', function () { const a = [1, 2, 3, 4]; a.length = this.thread.x; a.push(7); return [a.length, a.reduce((p, q) => p + q)]; }),
  make('unshift-and-splice', function () { const a = [1, 2, 3, 4, 5]; a.unshift(8, 9); const gone = a.splice(this.thread.x, 2, 6); return [a.length, a[0], a[3], a.at(-1), gone.length, gone[1]]; }),
  make('a-helper-pushes', function () { const add = (list, v) => list.push(v); const a = [], b = a; add(a, 1); return add(b, this.thread.x) + a[1]; }),
  make('buckets', function () { const buckets = [[], [], []]; for (let i = 0; i < 8; i++) buckets[(i * this.thread.x) % 3].push(i); return buckets.map((b) => b.length); }),
  make('a-frontier-is-replaced', function () { let now = [1]; for (let t = 0; t < this.thread.x; t++) { const next = []; for (const v of now) next.push(2 * v, 2 * v + 1); now = next; } return now.reduce((p, q) => p + q); }),
  make('the-nearest-are-kept-in-order', function (a) { const best = []; for (const v of a) { best.push({ d: Math.abs(v - this.thread.x / 4), v }); best.sort((p, q) => p.d - q.d); if (best.length > 3) best.pop(); } return [best[0].v, best[2].v]; }, { args: { a: random([9], 2) } }),
  make('a-callback-may-not-push', function () { const a = [1, 2]; a.forEach((v) => { if (v === this.thread.x) a.push(5); }); return a.length; }, { orRefused: true }),
  make('a-length-from-the-thread', function () { const a = new Int16Array(this.thread.x + 1), b = new Array(this.thread.x).fill(2); a[1] = 70000; return [a.length, a[1] ?? -1, b.reduce((p, q) => p + q, 0)]; }),
  make('two-rows-as-long-as-an-input', function (word) { let before = new Array(word.length + 1).fill(0), now = new Array(word.length + 1).fill(0); for (let i = 0; i <= this.thread.x; i++) { for (let j = 1; j <= word.length; j++) now[j] = Math.max(now[j - 1], before[j - 1] + word[j - 1]); [before, now] = [now, before]; } return before[word.length]; }, { args: { word: random([21], 3) } }),
  make('elimination-swaps-by-a-variable', function (a) {
    const m = [0, 1, 2].map((i) => [a[i][0], a[i][1], a[i][2], this.thread.x + i]);
    for (let c = 0; c < 3; c++) {
      let p = c;
      for (let r = c + 1; r < 3; r++) if (Math.abs(m[r][c]) > Math.abs(m[p][c])) p = r;
      const t = m[c]; m[c] = m[p]; m[p] = t;
      for (let r = 0; r < 3; r++) if (r !== c) { const f = m[r][c] / m[c][c]; for (let k = 0; k < 4; k++) m[r][k] -= f * m[c][k]; }
    }
    return m.map((row, i) => row[3] / row[i]);
  }, { args: { a: [[1, 2, 3], [4, 1, 6], [7, 8, 1]] } }),
  make('a-name-follows-its-swapped-row', function () { const m = [[1, 2], [3, this.thread.x]], first = m[0]; [m[0], m[1]] = [m[1], m[0]]; m[1][0] = 9; return first[0]; }, { orRefused: true }),
  make('sixty-four-numbers-a-cell', function () { return Array.from({ length: 64 }, (_, i) => i * this.thread.x); }),

  exact('a-quick-inverse-root', function () { const buffer = new ArrayBuffer(4), f = new Float32Array(buffer), i = new Int32Array(buffer); f[0] = this.thread.x + 1; i[0] = 0x5f3759df - (i[0] >> 1); return f[0]; }, { exact: false }),
  exact('the-bytes-of-a-word', function () { const words = new Uint32Array([0x80402010, this.thread.x]), bytes = new Uint8Array(words.buffer), halves = new Int16Array(words.buffer); bytes[5] = 300; return [bytes[this.thread.x], halves[1], words[1], bytes.length, bytes[8]]; }),
  exact('bits-that-are-no-number', function () { const u = Uint32Array.of(0x7f800000 + this.thread.x), f = new Float32Array(u.buffer); return [f[0], u[0] & 7]; }),

  exact('splitmix', function () { let z = (BigInt(this.thread.x) + GAMMA) & MASK; z = ((z ^ (z >> 30n)) * 0xbf58476d1ce4e5b9n) & MASK; z = ((z ^ (z >> 27n)) * 0x94d049bb133111ebn) % 2n ** 64n; z ^= z >> 31n; return [Number(z >> 32n), Number(z & 0xffffffffn), Number(z % 1000003n)]; }, { helpers: ['const MASK = (1n << 64n) - 1n, GAMMA = 0x9e37_79b9_7f4a_7c15n;'] }),
  exact('signed-bigints', function () { const v = BigInt(this.thread.x - 2) * 123456789012n; return [Number(v / 7n), Number(v % 7n), Number(v >> 5n), Number(-v), Number(~v & 255n), v < 0n, v === 0n, v ? 1 : 0, Number(BigInt.asIntN(16, v)), Number(BigInt.asUintN(40, v))]; }),
  exact('a-modular-power', function () { let result = 1n, base = BigInt(this.thread.x + 2); for (let e = 1000003n; e > 0n; e >>= 1n) { if (e & 1n) result = result * base % 1000000007n; base = base * base % 1000000007n; } return Number(result); }),
  exact('bigints-in-arrays-and-counters', function () { const state = [1n, TABLE[this.thread.x % 2]]; let bits = 0; for (let i = 0n; i < 64n; i++) if ((state[1] >> i) & 1n) bits++; state[0] <<= BigInt(bits); return [bits, Number(state[0]), [5, 6][state[0] & 1n]]; }, { helpers: ['const TABLE = [0xdeadbeefcafen, 3n ** 30n];'] }),
  exact('lost-bits-fail-the-run', function () { const v = (BigInt(this.thread.x) << 60n) * (1n << 60n); return Number(v >> 100n); }, { error: { line: 1, says: /2\^95[^]*asUintN/ } }),
  exact('a-bigint-and-a-number-do-not-mix', function () { return Number(1n + this.thread.x); }, { error: { line: 1, says: /BigInt and a number/ } }),
  make('a-binary-heap-of-objects', function () {
    const heap = [];
    for (let n = 0; n < 7; n++) {
      heap.push({ cost: (n * 5 + this.thread.x) % 7, id: n });
      for (let i = heap.length - 1; i > 0 && heap[i].cost < heap[(i - 1) >> 1].cost; i = (i - 1) >> 1) [heap[i], heap[(i - 1) >> 1]] = [heap[(i - 1) >> 1], heap[i]];
    }
    let order = 0;
    while (heap.length > 0) {
      const top = heap[0], last = heap.pop();
      if (heap.length > 0) heap[0] = last;
      for (let i = 0, c = 1; c < heap.length; i = c, c = 2 * c + 1) {
        if (c + 1 < heap.length && heap[c + 1].cost < heap[c].cost) c++;
        if (heap[i].cost <= heap[c].cost) break;
        [heap[i], heap[c]] = [heap[c], heap[i]];
      }
      order = (order * 7 + top.id) % 100003;
    }
    return order;
  }),
  make('for-each-skips-what-it-pushes-and-what-it-pops', function () { const b = [1, 2, 3]; let s = 0; b.forEach((v) => { s = 10 * s + v; if (this.thread.x === 1) b.pop(); else b.push(v); }); return [s, b.length]; }),
  make('two-empty-stacks-pop-the-same', function () { const s = [], t = []; if (this.thread.x) { s.push(1); t.push(this.thread.x); } return s.pop() === t.pop(); }),
  exact('a-bigint-is-compared-with-a-number', function () { const v = BigInt(this.thread.x); return [v > 0, 2 == v]; }),
];
