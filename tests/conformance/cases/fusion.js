// Pipelines whose kernels can share a shader. Each must give what its kernels give one by one, each result rounded.
const { integers, random, typed } = require('../lib/data');

/** `kernels` are the texts of functions by name, all on one grid. In them, `#` stands for the thread's own cell. */
function pipeline(name, size, kernels, args, body, rest = {}) {
  const cell = ['[this.thread.z]', '[this.thread.y]', '[this.thread.x]'].slice(-size.length).join('');
  const script = ['const gpu = new GPU();',
    ...Object.entries(kernels).map(([key, text]) => `const ${key} = gpu.createKernel(function ${text.replaceAll('#', cell)}).setOutput([${size}]);`),
    `const run = gpu.createPipeline(function (${Object.keys(args)}) { ${body} });\n`].join('\n');
  return { name, script, entry: 'run', args, tolerance: 0, ...rest };
}

const scale = '(a, by) { return a# * by; }';
const add = '(a, b) { return a# + b#; }';
const rectify = '(a) { return Math.max(a#, 0); }';

module.exports = [
  pipeline('a-product-is-rounded-before-the-next-kernel-adds-to-it', [37],
    { square: '(a) { return a# * a#; }', less: '(a, b) { return a# - b#; }' },
    { a: random([37], 1, 1, 2) }, 'return less(square(a), square(a));'),
  pipeline('a-sum-is-not-regrouped-across-kernels', [5, 3], { up: '(a) { return a# + 1e8; }', down: '(a) { return a# - 1e8; }' },
    { a: integers([3, 5], 2, 0, 30) }, 'return down(up(a));'),
  pipeline('a-constant-zero-from-one-kernel-keeps-the-next-ones-nan', [4], { zero: '() { return 0; }', times: '(a, b) { return a# * b#; }' },
    { a: typed('f32', [NaN, Infinity, 2, -3]) }, 'return times(zero(), a);'),
  pipeline('two-producers-feed-one-consumer-on-three-axes', [5, 3, 2], { scale, add, rectify },
    { a: random([2, 3, 5], 3, -1, 1), b: random([2, 3, 5], 4, -1, 1) }, 'return rectify(add(scale(a, 0.75), scale(b, 3)));'),
  pipeline('a-result-between-kernels-is-returned-too', [9], { scale, add, rectify }, { a: random([9], 5, -1, 1) },
    'const t = scale(a, 3); const u = rectify(t); return { t, sum: add(t, u) };'),
  pipeline('a-stencil-reads-what-a-chain-gave-and-starts-another', [9],
    { scale, add, next: '(a) { return a[(this.thread.x + 1) % 9]; }' }, { a: integers([9], 6, -9, 9) },
    'for (let i = 0; i < 3; i++) { const t = add(scale(a, 2), a); a = add(next(t), t); } return a;'),
  pipeline('a-product-of-matrices-goes-on-into-an-activation', [7, 6], {
    product: '(a, b) { let s = 0; for (let k = 0; k < b.length; k++) s += a[this.thread.y][k] * b[k][this.thread.x]; return s; }',
    bias: '(a, b) { return a# + b[0][this.thread.x]; }', rectify,
  }, { a: integers([6, 20], 7, -5, 6), b: integers([20, 7], 8, -5, 6) }, 'return rectify(bias(product(a, b), b));'),
  pipeline('a-loop-is-longer-than-one-shader-takes', [6], { step: '(a, turn) { return turn * turn - a#; }' },
    { a: integers([6], 9, 0, 100) }, 'for (let turn = 0; turn < 27; turn++) a = step(a, turn); return a;'),
  pipeline('components-pass-between-kernels', [8], {
    split: '(a) { return [a# + 1, a# * 2, this.thread.x]; }',
    pick: '(v) { return v#[this.thread.x % 3] + v#.length + v.length; }',
  }, { a: integers([8], 10, -9, 9) }, 'return pick(split(a));'),
  pipeline('whole-numbers-past-a-float-stay-exact', [3],
    { hash: '() { return Math.imul(this.thread.x + 1, 2654435761) >>> 0; }', digits: '(h) { return h# % 1000; }' },
    {}, 'return digits(hash());', { expected: [761, 226, 987] }),
  pipeline('ids-beside-fractions-are-still-checked-as-floats', [3],
    { pair: '(ids, far) { return [ids#, far#]; }', sum: '(pairs) { return pairs#[0] + pairs#[1]; }', scale },
    { ids: typed('i32', [5, 7, 9]), far: [0.5, 1.5, 2.5] }, 'return scale(sum(pair(ids, far)), 2);'),
  pipeline('an-integer-result-wraps-before-the-next-kernel-reads-it', [3], { scale }, { a: [1.5, 3, -2] },
    'return scale(scale(a, 1073741824), 0.5);', { result: 'i32', expected: [805306368, -536870912, -1073741824] }),
  pipeline('a-copy-is-of-what-the-chain-gave', [4], { scale, add }, { a: [1, 2, 3, 4] },
    'const t = add(scale(a, 2), a).clone(); return scale(t, 2);', { expected: [6, 12, 18, 24] }),
  pipeline('a-chain-reads-an-array-before-atomics-change-it', [3],
    { scale, add, count: '(bins) { Atomics.add(bins, this.thread.x, 10); }' }, { bins: typed('i32', [1, 2, 3]) },
    'const before = scale(scale(bins, 2), 2); count(bins); return add(before, bins);',
    { expected: [15, 20, 25], backends: ['compute', 'webgpu'] }),
  {
    name: 'a-pipeline-chains-plain-functions', args: { a: [1, 2, 3] }, expected: [6, 12, 18],
    source: ['function at(a, i) { return a[i]; }',
      'function times(a, by) { return at(a, this.thread.x) * by; }',
      'const half = (n) => n / 2;',
      'function chain(a) { return times(times(a, half(4)), this.constants.last); }',
      'gpu.createPipeline(chain, { constants: { last: 3 } });\n'].join('\n'),
  },
  pipeline('a-fault-is-at-the-line-of-its-own-kernel', [4],
    { beyond: '(table) { return table[this.thread.x + 1]; }', one: '(other) { return other.length; }' }, { a: [1, 2, 3, 4] },
    'return one(beyond(a));', { flags: ['--bounds', 'error'], error: { line: 2, says: /index 4 is outside 'table', in thread x = 3/ } }),
];
