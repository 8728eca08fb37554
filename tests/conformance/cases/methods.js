// Array methods: their edge cases, and each way in which a lazy view could differ from JavaScript's eager array.
const { random, integers, typed } = require('../lib/data');

const rows = random([3, 7], 1, -1, 1);
const long = random([3, 40], 2, -1, 1);
const counts = integers([3, 20], 3, 0, 9);
const on = (args) => (name, kernel, more) => ({ name, size: [3], args, kernel, ...more });
const onRows = on({ rows });
const onLong = on({ long });
const onCounts = on({ counts });
const alone = on({});

module.exports = [
  onLong('softmax', function (long) { const row = long[this.thread.x], top = row.reduce((a, b) => Math.max(a, b)), e = row.map((v) => Math.exp(v - top)); return e[5] / e.reduce((a, b) => a + b, 0); }),
  onLong('a-chain-of-filters-numbers-its-own-elements', function (long) { return long[this.thread.x].filter((v) => v > -0.5).map((v, i) => v * i).filter((v, i) => i % 2).reduce((s, v, i) => s + v + i, 0); }),
  onLong('a-filter-is-indexed', function (long) { const kept = long[this.thread.x].filter((v) => v > 0); return [kept[0], kept[kept.length - 1], kept[99] ?? 7]; }),
  onLong('a-filter-is-reduced-with-no-first-value', function (long) { return long[this.thread.x].filter((v) => v < 0).reduce((a, b) => a * 0.5 + b); }),
  onLong('a-filter-is-walked', function (long) { let s = 0; for (const v of long[this.thread.x].filter((v) => v > 0)) { if (v > 0.95) break; if (v < 0.1) continue; s += v; } return s; }),
  onLong('a-map-with-an-effect-runs-once-and-at-once', function (long) { let total = 0; const running = long[this.thread.x].map((v) => (total += v)); return [total, running[3], running[39], total]; }),
  onLong('a-map-that-nothing-reads-still-runs', function (long) { let n = 0; long[this.thread.x].map((v) => { n += v; }); return n; }),
  onLong('a-map-keeps-the-value-that-a-variable-had', function (long) { let gain = 2; const scaled = long[this.thread.x].map((v) => v * gain); gain = 5; return scaled[1] + gain; }),
  onLong('a-map-keeps-a-value-that-a-later-turn-changes', function (long) { let gain = 2, s = 0; const scaled = long[this.thread.x].map((v) => v * gain); for (let i = 0; i < 3; i++) { s += scaled[i]; gain++; } return s; }),
  onLong('a-map-in-a-loop-sees-each-turn', function (long) { let s = 0; for (let k = 1; k < 4; k++) s += long[this.thread.x].map((v) => v * k).reduce((a, b) => a + b, 0); return s; }),
  onLong('a-map-is-written', function (long) { const twice = long[this.thread.x].map((v) => 2 * v); twice[2] = 9; return twice[2] + twice[3]; }),
  onLong('a-map-outlives-a-change-to-its-source', function (long) { const own = [...long[this.thread.x]], twice = own.map((v) => 2 * v); own[4] = 100; return twice[4] + own[4]; }),
  onLong('objects-from-a-map-keep-their-changes', function (long) { const boxes = long[this.thread.x].map((v) => ({ v })); boxes.forEach((box) => { box.v += 1; }); return boxes.reduce((s, box) => s + box.v, 0); }),
  onLong('a-map-is-reassigned-in-a-loop', function (long) { let state = long[this.thread.x].slice(); for (let t = 0; t < 3; t++) state = state.map((v, i) => 0.5 * (v + state[(i + 1) % state.length])); return state[7]; }),
  onLong('a-map-is-chosen', function (long) { const row = long[this.thread.x], list = this.thread.x % 2 ? row.map((v) => -v) : row.filter((v) => v > 0); return list.reduce((a, b) => a + b, list.length); }),
  onLong('a-helper-returns-a-map', function (long) { const scale = (row, k) => row.map((v) => v * k), dot = (a, b) => a.reduce((s, v, i) => s + v * b[i], 0); return dot(scale(long[this.thread.x], 2), scale(long[0], this.thread.x)); }),
  onLong('layers-of-a-network', function (long) { const x = long[this.thread.x], hidden = long.map((w) => Math.tanh(w.reduce((s, v, i) => s + v * x[i], 0))); return hidden.reduce((s, h, i) => s + h * hidden[2 - i], 0); }),
  onLong('a-long-row-is-spread', function (long) { const row = long[this.thread.x]; return [Math.max(...row), Math.min(0.5, ...row.map(Math.abs)), Math.hypot(...row.filter((v) => v > 0))]; }),
  onLong('a-long-row-is-copied-and-sorted', function (long) { const sorted = [...long[this.thread.x]].sort((a, b) => a - b); return [sorted[0], sorted[20], sorted.at(-1)]; }),
  onLong('a-window-is-sorted', function (long) { const x = this.thread.x; return long[1].slice(x, x + 5).sort((a, b) => b - a)[1]; }),
  onLong('a-whole-long-row-is-a-result', function (long) { return long[this.thread.x].map((v) => v + 1); }),
  onLong('a-slice-is-a-result', function (long) { return long[this.thread.x].slice(2, 5); }),
  onLong('a-long-row-is-destructured', function (long) { const [first, second = 3, ...rest] = long[this.thread.x]; return first + second + rest.length + rest[0]; }),
  onRows('slices-at-odd-positions', function (rows) { const r = rows[this.thread.x]; return [r.slice(-3).length, r.slice(5, 2).length, r.slice(-99, 99).length, r.slice(1.7, NaN).length, r.slice(undefined, -1).length, r.slice(2)[0]]; }),
  onRows('reduce-right', function (rows) { const r = rows[this.thread.x]; return [r.reduceRight((s, v, i) => s * 0.5 + v + i, 1), r.reduceRight((s, v) => s - 2 * v)]; }),
  onRows('reduce-into-an-object', function (rows) { return rows[this.thread.x].reduce((best, v, i) => (v > best.v ? { v, i } : best), { v: -Infinity, i: -1 }).i; }),
  onRows('reduce-into-an-array-that-it-changes', function (rows) { return rows[this.thread.x].reduce((sums, v) => { sums[v > 0 ? 0 : 1] += v; return sums; }, [0, 0]); }),
  onRows('reduce-into-a-list', function (rows) { return rows[this.thread.x].reduce((kept, v) => { if (v > 0) kept.push(v); return kept; }, []).length; }),
  onRows('a-matrix-is-folded', function (rows) { return rows.map((row) => row[this.thread.x]).reduce((a, b) => a + b) + rows.filter((row) => row[0] > 0).length + rows.findIndex((row) => row.some((v) => v > 0.9)); }),
  onRows('find-gives-undefined', function (rows) { const r = rows[this.thread.x]; return [r.find((v) => v > 2) ?? -1, r.find((v) => v > 0), r.findLast((v) => v < 0), r.findLastIndex((v) => v > 5), r.at(7) ?? 3]; }),
  onRows('find-gives-a-row', function (rows) { return rows.find((row) => row[this.thread.x] > 0.5)?.[6] ?? -1; }),
  onRows('keys-and-values', function (rows) { let s = 0; for (const i of rows[0].keys()) s += i; for (const v of rows[this.thread.x].values()) s += v; return s + [...Array(4).keys()].reduce((a, b) => a + b); }),
  onRows('argsort', function (rows) { const r = rows[this.thread.x]; return [...r.keys()].sort((i, j) => r[i] - r[j]); }),
  onRows('records-are-sorted', function (rows) { return rows[this.thread.x].map((v, i) => ({ v, i })).sort((a, b) => a.v - b.v).slice(0, 3).map((e) => e.i); }),
  onRows('entries-are-spread', function (rows) { return [...rows[this.thread.x].entries()].filter(([, v]) => v > 0).reduce((s, [i]) => s + i, 0); }),
  onRows('reversed-and-joined', function (rows) { const r = rows[this.thread.x]; return [r.slice().reverse()[1], r.concat(rows[0], 5)[14], r.concat([1, 2]).length, rows.flat()[9], r.flatMap((v) => [v, -v])[3]]; }),
  onRows('copies-that-leave-their-source', function (rows) { const r = rows[this.thread.x]; return [r.toSorted((a, b) => a - b)[0], r.toReversed()[0], r[0]]; }),
  onCounts('searches-from-a-position', function (counts) { const r = counts[this.thread.x]; return [r.indexOf(3, 8), r.indexOf(3, -4), r.lastIndexOf(3, 9), r.includes(4, 17), r.indexOf(77)]; }),
  onCounts('a-sort-is-stable', function (counts) { return counts[this.thread.x].map((v, i) => [v, i]).sort((a, b) => a[0] - b[0]).map((pair) => pair[1]); }),
  alone('includes-finds-nan', function () { const list = [1, Math.sqrt(this.thread.x - 1), 3]; return [list.includes(NaN), list.indexOf(NaN)]; }),
  alone('a-sort-puts-undefined-last', function () { const a = [5, 1, 3]; return [a[this.thread.x + 1], a[0], a[this.thread.x + 2], 2].sort((p, q) => p - q); }),
  alone('a-typed-array-converts-what-it-maps', function () { const bytes = new Uint8Array([100, 200, 50 + this.thread.x]); return bytes.map((v) => v * 1.5); }),
  alone('a-typed-array-sorts-as-numbers', function () { return Float32Array.from([10, 9, NaN, 100 + this.thread.x]).sort(); }),
  alone('a-long-typed-array-is-made-by-from', function () { return Int8Array.from({ length: 30 }, (_, i) => i * 9 + this.thread.x).filter((v) => v < 0).reduce((a, b) => a + b, 0); }),
  alone('a-matrix-is-made-by-from', function () { const m = Array.from({ length: 20 }, () => new Array(3).fill(0)); m[this.thread.x][1] = 5; m[19][2]++; return m[1][1] + m[18][2] + m[19][2]; }),
  alone('a-length-from-the-thread', function () { return Array.from({ length: this.thread.x * 3 }, (_, i) => i * i).reduce((a, b) => a + b, 0); }),
  alone('part-of-an-array-is-filled', function () { return [1, 2, 3, 4].fill(9, this.thread.x, -1); }),
  alone('a-callback-has-its-own-this', function () { return [1, this.thread.x].map(function (v) { return v * this.k; }, { k: 3 }); }),
  alone('filled-holes-are-mapped', function () { const a = new Array(3); for (let i = 0; i < 3; i++) a[i] = i + this.thread.x; return a.map((v) => v * 2); }),
  alone('holes-are-never-mapped', function () { return new Array(3).map((_, i) => i); }, { error: { line: 1, says: /never set/ } }),
  alone('an-empty-array-cannot-be-reduced', function () { return [1, 2].filter((v) => v > this.thread.x).reduce((a, b) => a + b); }, { error: { line: 1, says: /empty/ } }),
  alone('an-iterator-is-used-up', function () { const keys = [5, 6].keys(); let s = 0; for (const i of keys) s += 1; for (const i of keys) s += 1; return s; }, { error: { line: 1, says: /iterator/ } }),
  onRows('threads-cannot-sort-one-row', function (rows) { return rows[0].sort((a, b) => a - b)[0]; }, { error: { line: 1, says: /another thread|read-only/ } }),
  onRows('a-filter-is-no-result', function (rows) { return rows[0].filter((v) => v > 0); }, { error: { line: 1, says: /length must be known/ } }),
  { name: 'a-file-of-bytes-maps-as-a-plain-array', size: [2], args: { bytes: typed('u8', [[200, 3], [9, 255]]) }, kernel: function (bytes) { return bytes[this.thread.x].map((v) => v * 1.5); } },
  { name: 'a-constant-is-mapped', size: [2], helpers: ['const WEIGHTS = [0.5, 1, 2];', 'const BYTES = new Uint8Array([200, 7]);'], kernel: function () { return WEIGHTS.map((w) => w * this.thread.x).concat(BYTES.map((v) => v * 2)[0]); } },
  alone('an-array-that-may-be-typed', function () { const list = this.thread.x === 1 ? new Uint8Array([200, 7]) : [200, 7]; return list.map((v) => v * 1.5)[0]; }),
  onCounts('a-view-that-is-not-chosen-is-not-computed', function (counts) {
    const row = counts[this.thread.x], step = this.thread.x;
    const list = step > 0 ? row.map((v) => { let n = 0; while (v > 0) { v -= step; n++; } return n; }) : row;
    return list[3] + list.reduce((a, b) => a + b);
  }),
  { name: 'constants-are-built-with-the-same-methods', size: [12], tolerance: 0, helpers: [`function answers() {
  const list = [5, NaN, 2, 9, 2], people = [{ age: 3, id: 0 }, { age: 1, id: 1 }, { age: 3, id: 2 }, { age: 2, id: 3 }];
  const ids = people.sort((a, b) => b.age - a.age).map((p) => p.id).reduceRight((sum, id) => 10 * sum + id);
  return [ids, list.indexOf(2), list.lastIndexOf(2), list.indexOf(NaN), +list.includes(NaN), list.find((v) => v > 5), list.findLastIndex((v) => v > 4),
    list.findIndex((v) => v > 9), +list.some((v) => v > 8), +list.every((v) => v > 1), list.pop() + 10 * list.shift(), list.length];
}`, 'const ANSWERS = answers();'], kernel: function () { return ANSWERS[this.thread.x]; } },
  { name: 'a-shuffle-by-sort-is-no-constant', size: [2], source: 'const ORDER = [1, 2, 3].toSorted(() => -1);\nmodule.exports = function () { return ORDER[this.thread.x]; };', error: { line: 2, says: /one order/ } },
  { name: 'a-constant-that-the-script-sorts-later', size: [2], source: 'const ROWS = [3, 1];\nsetTimeout(() => ROWS.sort((a, b) => a - b));\nmodule.exports = function () { return ROWS[this.thread.x]; };', error: { line: 3, says: /not a constant/ } },
];
