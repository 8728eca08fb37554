// null and undefined, strings, and typeof.
const a = [5, 0, NaN];
const make = (name, kernel, more) => ({ name, size: [4], args: kernel.length ? { a } : {}, kernel, ...more });

module.exports = [
  make('only-an-element-outside-is-replaced', function (a) { const v = a[this.thread.x]; return [v ?? 7, v === undefined, v == null, v === null, Number.isNaN(v), typeof v === 'number']; }),
  make('null-is-not-zero', function (a) { const v = this.thread.x % 2 ? null : a[1]; return [v === 0, v == 0, v === null, v + 1, v ?? 9, !v, v == undefined, v >= 0, v === false]; }),
  make('null-is-not-undefined', function (a) { let v; if (this.thread.x === 1) v = null; if (this.thread.x === 2) v = true; const f = (p = 4) => p; return [v === undefined, v === null, f(v) ?? 8, v === a[9]]; }),
  make('absence-is-stored', function (a) { const list = [null, a[3], a[0], a[2]], o = { v: list[this.thread.x] }; return [o.v === null, o.v === undefined, o.v ?? -1]; }),
  make('absence-is-returned', function (a) { const pick = (i) => { if (i === 0) return null; if (i > 1) return a[i]; }; const v = pick(this.thread.x); return [v === null, v === undefined]; }),
  make('it-is-assigned-if-absent', function (a) { let v = a[this.thread.x]; v ??= 3; const o = {}; if (this.thread.x > 1) o.k = 1; o.k ??= 2; return [v, o.k]; }),
  make('a-switch-has-both', function (a) { switch (this.thread.x === 0 ? null : a[this.thread.x]) { case null: return 1; case undefined: return 2; case 0: return 3; default: return 4; } }),
  make('a-chain-stops-early', function () { let n = 0; const o = this.thread.x % 2 ? { p: { q: [1, 2] }, f: (v) => v } : undefined; return [o?.p.q[n++] ?? -1, o?.f(++n) ?? -1, o?.g?.(1) ?? -2, n]; }),
  make('a-row-outside-is-absent', function () { const m = [[1, 2], [3, 4]]; return [m[this.thread.x]?.[1] ?? -1, (m[this.thread.x] ?? [8, 9])[0], m[this.thread.x] === undefined]; }),
  make('a-field-holds-an-object-or-null', function () { const state = { hit: null }; for (let i = 0; i < this.thread.x; i++) state.hit = i % 2 ? null : { i }; return state.hit === null ? -1 : state.hit.i; }),
  make('an-element-holds-an-object-or-null', function () { const slots = new Array(3).fill(null); slots[this.thread.x % 3] = { v: 4 }; return slots.map((s) => s?.v ?? -1); }),
  make('or-and-and-pass-objects-on', function () { const hit = this.thread.x % 2 ? { t: 2 } : null; const t = hit && hit.t; return [(hit || { t: 9 }).t, t === null, t ?? -1]; }),
  make('null-is-a-result', function () { if (this.thread.x % 2) return null; return 3; }),
  make('a-field-of-null-fails-the-run', function () { const hit = this.thread.x === 2 ? null : { t: 1 }; return hit.t; }, { error: { line: 1, says: /'t' of null.*thread (x = )?2/ } }),
  make('a-misspelt-field-is-still-refused', function () { const o = { width: 1 }; return o.widht * 2; }, { error: { line: 1, says: /did you mean 'width'/ } }),
  make('optional-settings', function () { const f = ({ k = 2, bias } = {}) => k * this.thread.x + (bias ?? 0.5); return f() + f({ k: 3 }) + f({ bias: 0 }); }),
  make('a-table-has-gaps', function () { const e = TABLE[this.thread.x * 6]; return [e?.glow ?? -1, e?.r === null, GAPS[this.thread.x] ?? 7]; }, { helpers: ['const TABLE = Array.from({ length: 18 }, (_, i) => (i === 6 ? null : i % 4 ? { r: i } : { r: i ? null : 1, glow: i }));', 'const GAPS = [1, null, undefined, 0];'] }),
  make('a-helper-takes-either-type', function () { const sum = (v) => (typeof v === 'number' ? v : Array.isArray(v) ? v[0] + v[1] : v.k); return sum(this.thread.x) + sum([1, 2]) + sum({ k: 4 }); }),

  make('a-string-is-chosen', function () { const kind = (v) => (v < 1 ? 'low' : v < 3 ? 'middle' : ''); const k = kind(this.thread.x); return [k === 'low', k.length, k ? 1 : 0, k.charCodeAt(1), k == 'middle']; }),
  make('a-string-is-not-its-number', function () { const v = this.thread.x % 2 ? 'one' : 1; return [v === 1, v === 'one', typeof v === 'string', v === true]; }),
  make('a-state-machine', function () { let state = 'idle', n = 0; for (const c of 'abba') { if (state === 'idle' && c === 'b') state = 'busy'; else if (state === 'busy') n += this.thread.x; } return n; }),
  make('a-string-picks-a-field', function () { return PRICES[NAMES[this.thread.x]] ?? -1; }, { helpers: ["const PRICES = { tea: 2, cake: 3.5 }, NAMES = ['cake', 'tea', 'soup', 'cake'];"] }),
  make('characters-past-ascii', function () { return ['é€😀'.length, 'é€😀'.charCodeAt(this.thread.x), 'ab'.charCodeAt(this.thread.x), 'abcd'[this.thread.x] === 'c', ['b', 'd'].includes('abcd'.at(this.thread.x))]; }),
  make('a-string-is-no-number', function () { return '3' * this.thread.x; }, { error: { line: 1, says: /string, where a number/ } }),
  make('a-made-string-is-not-compared', function () { return `n${this.thread.x}` === 'n1'; }, { error: { line: 1, says: /string/ } }),
  { name: 'a-constant-field-that-is-an-object-or-null', size: [4], helpers: ['const NODES = [{ leaf: null }, { leaf: { at: { x: 3 } } }, {}, { leaf: { at: { x: 4 } } }];'],
    kernel: function () { const leaf = this.thread.x === 1 ? null : NODES[this.thread.x].leaf; return leaf ? leaf.at.x : -1; } },
  { name: 'a-field-that-starts-as-null-takes-a-row', size: [4], args: { a: [[1, 2], [3, 4]] },
    kernel: function (a) { const best = { row: null }; if (this.thread.x > 0) best.row = a[this.thread.x - 1]; return [best.row ? best.row[1] : 0, best.row === null, best.row?.length ?? 9]; } },
  make('strings-past-the-end-are-equal', function () { const x = this.thread.x, tags = ['a', 'b']; return [tags[x] === tags[x + 1], 'ab'[x] === 'ab'[x + 1]]; }),
  make('undefined-is-no-nan-to-includes', function () { const v = [1, 2, 3]; return [0, 1].map((i) => v[i + this.thread.x]).includes(NaN); }),
];
