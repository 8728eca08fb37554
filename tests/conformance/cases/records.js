// Objects and lists of records as arguments.
const orders = [{ units: 2, cost: 4.5, kind: 'tea', paid: true, size: [1, 2], to: { x: 1, y: 2 }, off: 0.5, id: 2 ** 31 + 1 },
  { units: 1, cost: 10, kind: 'cake', paid: false, size: [3, 4], to: { x: 3, y: 4 }, id: 2 ** 31 + 2, notes: [1] },
  { cost: 0.25, units: 7, kind: 'tea', paid: true, size: [5, 6], to: { x: 5, y: 6 }, off: null, id: 2 ** 31 + 3, notes: [1, 2] }];
const make = (name, kernel, more) => ({ name, size: [3], args: { orders }, kernel, ...more });
const some = { size: [3], args: { p: [{ v: 2, w: 2 }, { v: 1 }, { v: 3, w: null }] } };

module.exports = [
  make('fields-of-each-kind', function (orders) { const o = orders[this.thread.x]; return [o.kind === 'tea', o.paid === true, o.size[1], o.to.y, o.id % 10, o.kind.length]; }),
  make('a-field-may-be-missing-or-null', function (orders) { const o = orders[this.thread.x], { off = 9 } = o; return [o.off ?? -1, o.off === null, off, o.colour ?? 2]; }),
  make('methods-on-the-list', function (orders) { return orders.filter((o) => o.paid).reduce((s, { units, cost }) => s + units * cost, orders.findIndex((o) => o.units > this.thread.x * 2)); }),
  make('the-best-record-is-kept', function (orders) { let best = orders[0]; for (const o of orders) if (o.cost * this.thread.x > best.cost) best = o; return best.size[0] + best.to.x + (orders[this.thread.x + 1]?.units ?? 0); }),
  make('the-list-gives-the-grid', function (orders) { return orders[this.thread.x].units; }, { size: undefined, expected: [2, 1, 7] }),
  make('a-ragged-field-is-refused-where-it-is-read', function (orders) { return orders[this.thread.x].notes.length; }, { error: { line: 1, says: /cannot read the field 'notes'/ } }),
  make('a-misspelt-field', function (orders) { return orders[this.thread.x].unit; }, { error: { line: 1, says: /did you mean 'units'/ } }),
  make('a-record-is-read-only', function (orders) { orders[0].units = 1; return 0; }, { error: { line: 1, says: /read-only/ } }),
  make('an-empty-list', function (orders) { return orders.reduce((s, o) => s + o.units, 5); }, { args: { orders: [] } }),
  make('a-grid-of-records', function (cells) { return cells[1][this.thread.x].v + cells.length; }, { args: { cells: [[{ v: 1 }, { v: 2 }, { v: 3 }], [{ v: 4 }, { v: 5 }, { v: 6 }]] } }),
  make('settings-of-each-kind', function (k, { mode, on, limit, lights, deep, gain = 2 }, more) { return [mode === 'fast', on, limit ?? 4, lights[this.thread.x % 2].power * k, deep.er.v, gain, more.v]; }, {
    args: { k: 2, arg1: { mode: 'fast', on: true, limit: null, lights: [{ power: 1.5 }, { power: 3 }], deep: { er: { v: 7 } } }, more: { v: 8 } },
  }),
  make('constants-have-strings-and-null', function () { const { parts } = this.constants.scene; return parts[this.thread.x].kind === 'b' ? 1 : parts[this.thread.x].w ?? -1; }, { args: {}, constants: { scene: { parts: [{ kind: 'a', w: 2 }, { kind: 'b', w: 3 }, { kind: 'a', w: null }] } } }),
  {
    name: 'a-pipeline-passes-them-on', entry: 'run', args: { orders, settings: { rate: 2 } },
    script: `const gpu = new GPU();
const total = gpu.createKernel(function (orders, { rate, base }) { return orders[this.thread.x].cost * rate + base; }, { output: [3] });
const add = gpu.createKernel(function (both) { return both.totals[this.thread.x] + both.k; }, { output: [3] });
const run = gpu.createPipeline(function (orders, settings) { return add({ totals: total(orders, { rate: settings.rate + 1, base: 1 }), k: orders.length }); });`,
  },
  make('defaults-fill-what-a-record-lacks', function (p) { const r = p[this.thread.x]; return [{ w: 5, ...r }.w, Object.assign({ w: 6 }, r).w, { w: 7, ...{ ...r } }.w]; }, some),
  make('a-copy-still-lacks-its-key', function (p) { let r = { v: 0, w: 9 }; for (let i = 0; i < this.thread.x; i++) r = p[i]; return { w: 5, ...r }.w; }, some),
  make('keys-that-vary-are-not-listed', function (p) { return Object.keys(p[this.thread.x]).length; }, { ...some, error: { line: 1, says: /same fields/ } }),
  make('nor-are-keys-in-two-orders', function (p) { return Object.values(p[this.thread.x]); }, { size: [2], args: { p: [{ a: 1, b: 2 }, { b: 3, a: 4 }] }, error: { line: 1, says: /same order/ } }),
  make('nor-those-of-literals-in-two-orders', function () { let r = { a: 1, b: 2 }; if (this.thread.x) r = { b: 3, a: 4 }; return Object.values(r); }, { args: {}, size: [2], error: { line: 1, says: /same order/ } }),
  make('a-spread-is-chosen', function () { const x = this.thread.x; const { k, j } = { k: 1, j: 2, ...(x ? { k: 3 } : {}), ...(x > 1 ? { j: undefined } : null) }; return [k, j ?? 7]; }, { args: {}, size: [3] }),
  make('entries-keep-their-numbers', function () { let s = 0; for (const [name, v] of Object.entries({ p: 1, q: this.thread.x })) s += name === 'q' ? 10 * v : v; return s; }, { args: {}, size: [3] }),
  make('a-short-list-is-sorted', function (p) { return [p.toSorted((a, b) => a.v - b.v)[this.thread.x].v, [...p].sort((a, b) => b.v - a.v)[this.thread.x].w ?? -1]; }, some),
];
