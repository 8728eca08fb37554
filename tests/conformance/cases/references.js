// Arrays and objects that have several names, and variables that are given new ones.
const { integers, typed } = require('../lib/data');

const lines = (...text) => `${text.join('\n')}\n`;
const rows = integers([4, 3], 401, 1, 30);

module.exports = [
  {
    name: 'name-keeps-the-array-that-a-variable-had', size: [3], tolerance: 0,
    kernel: function () {
      let v = [this.thread.x, 1];
      let sum = 0;
      for (let i = 0; i < 3; i++) {
        const old = v;
        v = [old[1], old[0] + old[1]];
        sum = sum * 10 + old[0];
      }
      return [sum, v[0], v[1]];
    },
  },
  {
    name: 'two-rows-swap-and-are-written-in-turn', size: [3], tolerance: 0,
    kernel: function () {
      let now = new Int32Array(5);
      let next = new Int32Array(5);
      now[this.thread.x] = 1;
      for (let step = 0; step < 4; step++) {
        for (let i = 0; i < 5; i++) next[i] = now[i] + (i > 0 ? now[i - 1] : 0);
        [now, next] = [next, now];
      }
      return now;
    },
  },
  {
    name: 'one-of-two-inputs-is-chosen-at-run-time', size: [4], tolerance: 0, args: { a: rows, b: typed('u8', [[1, 2], [3, 4]]) },
    kernel: function (a, b) {
      const source = this.thread.x % 2 ? a : b;
      let row = a[this.thread.x];
      if (row[0] > 15) row = b[1];
      if (this.thread.x === 3) row = [7, 8];
      return [source[1][1], source.length, row[1], row.length];
    },
  },
  {
    name: 'write-through-a-chosen-array', size: [4], tolerance: 0,
    helpers: [function smaller(p, q) { return p[0] < q[0] ? p : q; }],
    kernel: function () {
      const p = [this.thread.x, 10];
      const q = [1.5, 20];
      smaller(p, q)[1] += 5;
      return [p[1], q[1]];
    },
  },
  {
    name: 'object-holds-anothers-array-and-a-row', size: [4], tolerance: 0, args: { a: rows },
    helpers: [function nudge(state) { state.at[0] += state.row[2]; }],
    kernel: function (a) {
      const at = [1, 2];
      nudge({ at, row: a[this.thread.x] });
      return at;
    },
  },
  {
    name: 'field-is-given-a-new-array', size: [4], tolerance: 0, args: { a: rows },
    kernel: function (a) {
      const start = [1, 2];
      const state = { at: start, row: a[0] };
      const before = state.at;
      state.at = [state.at[1], this.thread.x];
      state.row = a[this.thread.x];
      return [start[0], before[1], state.at[0], state.at[1], state.row[1]];
    },
  },
  {
    name: 'points-are-sorted-by-swapping', size: [4], tolerance: 0, args: { a: rows },
    kernel: function (a) {
      const row = a[this.thread.x];
      const points = [{ key: row[0], id: 1 }, { key: row[1], id: 2 }, { key: row[2], id: 3 }];
      for (let i = 0; i < 2; i++) {
        for (let j = 0; j < 2 - i; j++) {
          if (points[j].key > points[j + 1].key) [points[j], points[j + 1]] = [points[j + 1], points[j]];
        }
      }
      return [points[0].id, points[1].id, points[2].id];
    },
  },
  {
    name: 'variable-starts-undefined-and-gets-an-object', size: [4], tolerance: 0, args: { a: rows },
    kernel: function (a) {
      let best;
      for (let i = 0; i < 3; i++) {
        const value = a[this.thread.x][i];
        if (value > 12 && (!best || value < best.value)) best = { value, at: [i, -i] };
      }
      return best ? [best.value, best.at[1]] : [0, 0];
    },
  },
  {
    name: 'helper-returns-a-mixed-list', size: [4], tolerance: 0, result: 'i32',
    helpers: [function draw(state) { return [Math.imul(state, 747796405) + 12345 | 0, 0.5, state > 1, [state, 2]]; }],
    kernel: function () {
      const [state, half, isLarge, pair] = draw(this.thread.x + 1);
      return [state, half * 4, isLarge === true ? 1 : 0, pair[0]];
    },
  },
  {
    name: 'variable-holds-booleans-and-numbers', size: [4], tolerance: 0,
    kernel: function () {
      let v = 1;
      if (this.thread.x > 1) v = this.thread.x === 2;
      const seen = [0, 0];
      seen[this.thread.x % 2] = v;
      return [+(v === 1), +(v === true), +(seen[0] === true), seen[1] + 1];
    },
  },
  {
    name: 'minified-variable-is-a-hash-and-then-a-fraction', size: [4],
    kernel: function () { var t = this.thread.x + 1, n; t = Math.imul(t, 2654435761) >>> 0, n = t % 1000, t /= 4294967296; return [n, t]; },
  },
  {
    name: 'index-from-a-floored-float-is-exact', size: [6], tolerance: 0, args: { far: [33554432], a: [1, 2, 3, 4, 5] },
    kernel: function (far, a) { return a[(Math.floor(far[0]) + this.thread.x) % 5]; },
  },
  {
    name: 'counter-with-no-bound-is-exact', size: [3], tolerance: 0, args: { left: [7.5, 20.25, 0] },
    kernel: function (left) {
      let turns = 0;
      for (let rest = left[this.thread.x]; rest > 0; rest -= 1) turns++;
      return turns % 3;
    },
  },
  {
    name: 'spread-rest-and-math-by-other-names', size: [4], tolerance: 0, args: { a: rows },
    helpers: ['const { max } = Math;', function total(first, ...others) { return first * 100 + others[0] + others.length; }],
    kernel: function (a) {
      const copy = [...a[this.thread.x]];
      copy[0] = -1;
      const { min } = Math;
      return [max(...copy), min(...a[this.thread.x]), total(...copy), { ...{ p: 1, q: 2 }, p: 5 }.p];
    },
  },
  {
    name: 'write-through-a-copied-name-is-refused-or-right', size: [3], tolerance: 0, orError: { line: 5, says: /alias|another name/ },
    source: lines(
      'module.exports = function () {',
      '  const u = [1, 2];',
      '  let v = [3, 4];',
      '  if (this.thread.x > 0) v = u;',
      '  v[0] = 9;',
      '  return u[0];',
      '};'),
    expected: [1, 9, 9],
  },
  {
    name: 'write-to-a-constant-through-a-variable-is-refused', size: [3], constants: { origin: [0, 0] }, error: { line: 4, says: /read-only/ },
    source: lines(
      'module.exports = function () {',
      '  let at = [1, 1];',
      '  if (this.thread.x > 0) at = this.constants.origin;',
      '  at[0] += 1;',
      '  return at;',
      '};'),
  },
  {
    name: 'row-is-assigned-while-the-right-side-replaces-rows', size: [3], tolerance: 0,
    kernel: function () {
      const grid = [[1, 2], [3, 4]];
      const state = { at: [0, 0] };
      function moved() {
        state.at = [7, 7];
        return [this.thread.x, 9];
      }
      grid[0] = (grid[1] = [5, this.thread.x], [8, 8]);
      state.at = moved();
      return [grid[0][0], grid[1][1], state.at[0], state.at[1]];
    },
  },
  {
    name: 'element-of-a-named-array-is-assigned-while-the-variable-changes', size: [3], tolerance: 0,
    kernel: function () {
      let v = [1, this.thread.x];
      const old = v;
      old[0] = (v = [3, 4], 9);
      return [old[0], old[1], v[0]];
    },
  },
  {
    name: 'element-of-an-array-that-the-right-side-replaces', size: [3], orError: { line: 4, says: /replaces/ },
    source: lines(
      'module.exports = function () {',
      '  let v = [1, 2];',
      '  function restart() { v = [3, 4]; return 9; }',
      '  v[0] = restart();',
      '  return v;',
      '};'),
    expected: [[3, 4], [3, 4], [3, 4]],
  },
  {
    name: 'row-outside-its-array-is-falsy', size: [6], args: { rows }, tolerance: 0,
    kernel: function (rows) {
      const y = this.thread.x - 1;
      const row = rows[y];
      const first = (r) => (r ? r[0] : -1);
      let last = rows[0];
      if (y > 1) last = rows[y];
      return [row ? row[1] : -2, first(rows[y + 1]), (rows[y] && rows[y][2]) || -3, (rows[y] || [7, 8, 9])[1], !last];
    },
  },
  {
    name: 'object-outside-its-array-is-falsy-and-its-holder-is-not', size: [4], args: { rows }, tolerance: 0,
    kernel: function (rows) {
      const x = this.thread.x;
      const points = [{ x: 1, y: 2 }, { x: 3, y: x }];
      const grid = [[1, 2], [3, 4]];
      const holder = { row: rows[x + 3] };
      let sum = 0;
      for (let i = x; points[i]; i++) sum += points[i].y;
      return [sum, !!holder, !!holder.row, (grid[x] || [])[1] || -1];
    },
  },
  {
    name: 'arrays-of-two-lengths-are-chosen', size: [3], tolerance: 0,
    kernel: function () {
      const weights = (wide) => { if (wide) return [1, 4, 6, 4, 1]; return [1, 2, 1]; };
      const taps = this.thread.x === 2 ? [5, 7] : weights(this.thread.x);
      let sum = 0;
      for (const tap of taps) sum += tap;
      return [sum, taps.length, taps[1]];
    },
  },
  {
    name: 'field-that-is-given-an-object-or-nothing-is-tested', size: [2], orError: { line: 5, says: /undefined/ },
    source: lines(
      'module.exports = function () {',
      '  function trace(i) { if (i > 0) return { t: i }; }',
      '  const state = { hit: { t: 0 } };',
      '  state.hit = trace(this.thread.x);',
      '  return state.hit ? 1 : -1;',
      '};'),
    expected: [-1, 1],
  },
  {
    name: 'object-outside-its-array-stays-falsy-in-a-variable', size: [5], tolerance: 0,
    kernel: function () {
      const x = this.thread.x;
      const points = [{ x: 1, y: 2 }, { x: 3, y: x }, { x: 5, y: 6 }];
      const grid = [[1, 2], [3, 4]];
      let sum = 0;
      for (let i = x, p = points[i]; p; p = points[++i]) sum += p.y;
      let row = grid[0];
      if (x > 0) row = grid[x];
      let other = grid[1];
      other = row;
      let nearest;
      for (const p of points) if (p.x > x && (!nearest || p.y < nearest.y)) nearest = p;
      return [sum, other ? other[1] : -1, nearest ? nearest.x : -1];
    },
  },
  {
    name: 'object-outside-its-array-stays-falsy-in-a-name-that-outlives-it', size: [4], tolerance: 0,
    kernel: function () {
      const x = this.thread.x;
      const points = [{ x: 1, y: 2 }, { x: 3, y: x }];
      const old = points[x];
      points[1] = { x: 7, y: 8 };
      return [old ? old.x : -1, points[1].x];
    },
  },
  {
    name: 'object-outside-its-array-in-a-field', size: [4], tolerance: 0, orError: { line: 5, says: /may be undefined/ },
    kernel: function () {
      const points = [{ x: 1, y: 2 }, { x: 3, y: 4 }];
      const hit = { point: { x: 0, y: 0 } };
      hit.point = points[this.thread.x];
      return hit.point ? 1 : 0;
    },
  },
  {
    name: 'object-outside-its-array-in-a-reassigned-literal', size: [4], tolerance: 0, orError: { line: 7, says: /may be undefined/ },
    kernel: function () {
      const points = [{ x: 1, y: 2 }, { x: 3, y: 4 }];
      let hit = { point: points[0] };
      let last = hit;
      if (this.thread.x > 0) hit = { point: points[this.thread.x] };
      last = hit;
      return last.point ? 1 : 0;
    },
  },
  {
    name: 'row-outside-its-array-in-an-object-that-is-copied', size: [4], tolerance: 0, orError: { line: 8, says: /may be undefined/ },
    kernel: function () {
      const rows = [[1, 2], [3, this.thread.x]];
      let last = { row: rows[0] };
      for (let i = 0; i <= this.thread.x; i++) {
        const next = { row: rows[i] };
        last = next;
      }
      return last.row ? 1 : 0;
    },
  },
  {
    name: 'row-outside-its-array-in-a-list-that-is-stored', size: [4], tolerance: 0, orError: { line: 6, says: /may be undefined/ },
    kernel: function () {
      const rows = [[1, 2], [3, this.thread.x]];
      const pair = [rows[this.thread.x], rows[0]];
      const pairs = [[[0, 0], [0, 0]], [[0, 0], [0, 0]]];
      pairs[1] = pair;
      return pairs[1][0] ? 1 : 0;
    },
  },
  {
    name: 'input-row-outside-its-array-in-a-field', size: [2], args: { a: [[1, 2]] }, orError: { line: 4, says: /may be undefined/ },
    kernel: function (a) {
      const hit = { row: [0, 0] };
      hit.row = a[this.thread.x];
      if (hit.row) return 1;
      return 0;
    },
  },
  {
    name: 'input-row-outside-its-array-in-an-element', size: [2], args: { a: [[1, 2]] }, orError: { line: 5, says: /may be undefined/ },
    kernel: function (a) {
      const rows = [[0, 0], [0, 0]];
      rows[1] = a[this.thread.x];
      let row = rows[1];
      return row ? 1 : 0;
    },
  },
  {
    name: 'input-row-outside-its-array-in-an-object-that-is-stored', size: [2], args: { a: [[1, 2]] }, orError: { line: 6, says: /may be undefined/ },
    kernel: function (a) {
      const state = { hit: { row: [0, 0] } };
      let found = { row: a[0] };
      found = { row: a[this.thread.x] };
      state.hit = found;
      return state.hit.row ? 1 : 0;
    },
  },
  {
    name: 'input-row-outside-its-array-meets-a-default', size: [2], args: { a: [[1, 2]] }, orError: { line: 4, says: /may be undefined|default/ },
    kernel: function (a) {
      const hit = { row: [0, 0] };
      hit.row = a[this.thread.x];
      const { row = [7, 8] } = hit;
      return row[0];
    },
  },
  {
    name: 'whole-input-or-undefined-in-a-field', size: [2], args: { a: [1, 2] }, orError: { line: 4, says: /may be undefined/ },
    kernel: function (a) {
      const hit = { all: a };
      hit.all = this.thread.x === 0 ? a : undefined;
      return hit.all ? 1 : 0;
    },
  },
  {
    name: 'empty-object-or-undefined-in-a-field', size: [2], orError: { line: 3, says: /may be undefined/ },
    kernel: function () {
      const hit = { mark: {} };
      hit.mark = this.thread.x === 0 ? {} : undefined;
      return hit.mark ? 1 : 0;
    },
  },
  {
    name: 'stored-input-rows-that-are-not-tested-or-cannot-be-missing', size: [2], tolerance: 0, args: { a: [[1, 2], [3, 4]] },
    kernel: function (a) {
      const hit = { row: [0, 0], first: [0, 0], kept: a[0] };
      hit.row = a[this.thread.x];
      hit.first = a[0];
      hit.kept = a[this.thread.x + 1];
      return [hit ? hit.row[1] : -1, hit.first ? 1 : 0, hit.kept ? 1 : 0];
    },
  },
  {
    name: 'rows-of-two-inputs-in-a-field-that-is-replaced', size: [2], tolerance: 0, args: { a: [[1, 2]], b: [[3, 4]] }, orError: { line: 2, says: /shape/ },
    kernel: function (a, b) {
      const hit = { row: this.thread.x === 0 ? a[0] : b[0], last: a[0] };
      hit.last = a[0];
      return hit.row[0];
    },
  },
  {
    name: 'a-helper-that-only-returns-a-row', size: [2], tolerance: 0, args: { m: [[1, 2, 3], [4, 5, 6]] },
    kernel: function (m) {
      const rowOf = (table, y) => table[y];
      const pointAt = (i) => points[i];
      const points = [{ x: 10 }, { x: 20 }];
      let sum = rowOf(m, 1)[2] + pointAt(this.thread.x).x;
      for (let i = 0; i < 2; i++) sum += rowOf(m, i)[this.thread.x] * rowOf(m, 1 - i)[2];
      return sum;
    },
  },
];
