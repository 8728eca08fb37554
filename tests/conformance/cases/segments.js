// Loops whose bounds come from data. Run them with `--tune always --machine gpu` too.
const { integers, typed } = require('../lib/data');

const rows = 150;
const lengths = integers([rows], 1, 0, 30);
const ordered = [0];
for (const length of lengths) ordered.push(ordered.at(-1) + length);
const entries = ordered.at(-1);
const matrix = {
  columns: typed('i32', integers([entries], 2, 0, 60)), values: integers([entries], 3, -4, 5), v: integers([60], 4, -4, 5),
};
const changed = (changes) => ordered.map((start, row) => changes[row] ?? start);

function sparseRows(starts, columns, values, v) {
  let sum = 0;
  for (let i = starts[this.thread.x]; i < starts[this.thread.x + 1]; i++) sum += values[i] * v[columns[i]];
  return sum;
}

function byCount(starts, columns, values, v) {
  const first = starts[this.thread.x], count = starts[this.thread.x + 1] - first;
  let sum = 0;
  for (let k = 0; k < count; k++) {
    const at = first + k, column = columns[at];
    if (column === this.thread.x) continue;
    sum += (values[at] + k) * v[column];
  }
  return sum;
}

const of = (name, kernel, starts, more) => ({ name, size: [rows], kernel, args: { starts, ...matrix, ...more }, tolerance: 0 });

module.exports = [
  ...['i32', 'u32', 'f32'].flatMap((type) => [
    of(`sparse-rows-with-${type}-starts`, sparseRows, typed(type, ordered)),
    of(`a-start-and-a-count-in-${type}`, byCount, typed(type, ordered)),
  ]),
  of('segments-that-overlap-or-go-back', sparseRows, typed('i32', changed({ 0: 400, 7: 0, 90: 1200, 128: 300 }))),
  of('segments-that-leave-the-arrays', byCount, typed('i32', changed({ 3: -5, [rows]: entries + 3 }))),
  of('a-bound-that-is-read-again-after-its-loop', function (starts, columns, values, v) {
    let sum = 0;
    for (let i = starts[this.thread.x]; i < starts[this.thread.x + 1]; i++) sum += values[i] * v[columns[i]];
    return sum * (starts[this.thread.x + 1] - starts[this.thread.x]);
  }, typed('i32', ordered)),
  of('too-few-starts', sparseRows, typed('i32', ordered.slice(0, -9))),
  of('columns-outside-the-vector', sparseRows, typed('i32', ordered), { columns: typed('i32', integers([entries], 5, -1, 62)) }),
  of('bounds-that-are-not-whole', function (starts, columns, values, v) {
    let sum = 0, i = starts[this.thread.x];
    while (i <= starts[this.thread.x + 1]) {
      sum += i * (values[Math.floor(i)] || 0);
      i++;
    }
    return sum + i + v[0];
  }, changed({ 4: ordered[4] + 0.5, 20: NaN, 128: ordered[128] + 0.25 })),
  {
    name: 'bags-of-rows', size: [8, 40], tolerance: 0,
    args: { starts: typed('i32', ordered), ids: matrix.columns, table: integers([60, 8], 6, -4, 5) },
    kernel: function (starts, ids, table) {
      let sum = 0;
      for (let i = starts[this.thread.y]; i < starts[this.thread.y + 1]; i++) sum += table[ids[i]][this.thread.x];
      return sum;
    },
  },
];
