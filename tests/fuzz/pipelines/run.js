#!/usr/bin/env node
// Generates pipelines, and requires each to give the same bits, or the same error, fused and unfused. See ../README.md.
'use strict';
const { inspect, parseArgs } = require('node:util');
const { grid, typed } = require('../../conformance/lib/data');
const { Random } = require('../lib/random');
const { CaseRunner } = require('../lib/runner');

const { values: options } = parseArgs({
  options: {
    kernelc: { type: 'string', default: 'build/kernelc' },
    batch: { type: 'string' },
    backend: { type: 'string', default: 'compute' },
    machine: { type: 'string' },
    seed: { type: 'string', default: '1' },
    count: { type: 'string', default: '100' },
    jobs: { type: 'string', default: '1' },
    timeout: { type: 'string', default: '120' },
    print: { type: 'boolean' },
  },
});

const NUMBERS = ['0', '1', '2', '3', '-1', '0.1', '0.3', '-2.7', '1e8', '1e-30', '3e38', '255', '16777217'];
/** The values that show whether a compiler looked across a seam. */
const ODD_VALUES = [0, -0, NaN, Infinity, -Infinity, 1e-40, 1e8, 16777216];
const FUNCTIONS = ['abs', 'sqrt', 'floor', 'round', 'sign', 'exp', 'sin', 'tanh', 'log', 'fround'];

/** A number's text, made from those that `leaf` gives. */
function expression(random, leaf, depth) {
  if (depth === 0) return leaf();
  const e = () => (random.chance(0.25) ? `(${random.pick(NUMBERS)})` : expression(random, leaf, random.int(0, depth - 1)));
  const inner = () => expression(random, leaf, depth - 1);
  return random.choose([
    [10, () => `(${inner()} ${random.pick(['+', '-', '*', '*', '+', '/'])} ${e()})`],
    [3, () => `Math.${random.pick(FUNCTIONS)}(${inner()})`],
    [2, () => `Math.${random.pick(['min', 'max'])}(${inner()}, ${e()})`],
    [2, () => `(${inner()} ${random.pick(['<', '>=', '===', '!=='])} ${e()} ? ${e()} : ${e()})`],
    [2, () => `(${inner()} ${random.pick(['| 0', '>>> 0', '& 255', '<< 20', '% 7'])})`],
    [1, () => `Math.imul(${inner()}, 1103515245)`],
    [1, () => `(-${inner()})`],
    [1, () => `twice(${inner()})`],
  ]);
}

/** A kernel that takes arrays with these counts of components, and a scalar. `gives` has its results' counts, by name. */
function makeKernel(random, name, size, takes) {
  const row = ['[z]', '[y]'].slice(3 - size.length).join('');
  const read = (x) => {
    const i = random.int(0, takes.length - 1);
    const component = takes[i] === 0 ? '' : `[${random.chance(0.8) ? random.int(0, takes[i] - 1) : 'x % 3'}]`;
    return `a${i}${row}[${x}]${component}`;
  };
  const isCellwise = random.chance(0.85);
  const leaf = () => random.choose([
    [30, () => read(isCellwise || random.chance(0.5) ? 'x' : random.pick(['x + 1', '0', 'Math.max(x - 1, 0)']))],
    [3, () => random.pick(['s', 'this.constants.gain'])],
    [2, () => random.pick(['x', 'y', 'a0.length', 'this.output.x', 'this.constants.table[x % 70]'])],
    [0.5, () => 'Math.random()'],
  ]);
  const e = () => expression(random, leaf, random.int(1, 3));
  const [body, gives] = random.choose([
    [10, () => [`return ${e()};`]],
    [1, () => [`return ${random.pick(NUMBERS)};`]],
    [2, () => [`if (${e()} > ${e()}) return ${e()}; return ${e()};`]],
    [2, () => [`let sum = 0; for (let k = 0; k < ${random.pick(['3', 'this.output.x'])}; k++) sum += ${read('k')} * ${e()}; return sum;`]],
    [1, () => [`let v = ${e()}; for (let k = 0; k < 4; k++) { if (v > 2) break; v += ${e()}; } return v;`]],
    [2, () => [`return [${e()}, ${e()}];`, { '': 2 }]],
    [2, () => [`return { p: ${e()}, q: [${e()}, ${e()}, ${e()}] };`, { '.p': 0, '.q': 3 }]],
  ]);
  const parameters = [...takes.map((_, i) => `a${i}`), 's'].join(', ');
  const table = `Array.from({ length: 70 }, (_, i) => i / ${random.int(1, 9)})`;
  const settings = `{ output: [${size}], constants: { gain: ${random.pick(NUMBERS)}, table: ${table} } }`;
  const text = `const ${name} = gpu.createKernel(function (${parameters}) {\n  const { x, y, z } = this.thread;\n  ${body}\n}, ${settings});`;
  return { name, takes, gives: gives ?? { '': 0 }, text };
}

function makeInput(random, shape) {
  const float = () => (random.chance(0.1) ? random.pick(ODD_VALUES) : Math.fround(8 * random.next() - 4));
  const [type, at] = random.pick([['f32', float], ['f32', float], ['f32', float], ['u8', () => random.int(0, 255)],
    ['i32', () => random.int(-(2 ** 31), 2 ** 31 - 1)]]);
  return typed(type, grid(shape, at));
}

function makeCase(seed) {
  const random = new Random(`pipelines/${seed}`);
  const size = random.pick([[random.int(3, 300)], [random.int(3, 40), random.int(2, 9)], [random.int(3, 12), 3, 2]]);
  const kernels = [];
  const lines = [];
  const arrays = [{ text: 'a', components: 0 }, { text: 'b', components: 0 }];
  // Most calls take a recent result, so that chains form.
  const recent = (among) => among.at(-Math.min(among.length, random.pick([1, 1, 1, 2, 2, 3, 9])));
  for (let i = random.int(2, 6); i > 0; i--) {
    const takes = random.several(1, 3, () => recent(arrays).components);
    if (kernels.length === 0 || random.chance(0.8)) kernels.push(makeKernel(random, `k${kernels.length}`, size, takes));
    const kernel = kernels.at(-1);
    const given = kernel.takes.map((count) => recent(arrays.filter((array) => array.components === count)).text);
    const call = (first, scalar) => `${kernel.name}(${[first, ...given.slice(1), scalar].join(', ')})`;
    const name = `t${lines.length}`;
    lines.push(`let ${name} = ${call(given[0], random.pick(NUMBERS))};`);
    if (kernel.gives[''] === kernel.takes[0] && random.chance(0.15))
      lines.push(`for (let turn = 0; turn < ${random.int(1, 3)}; turn++) ${name} = ${call(name, 'turn')};`);
    if (kernel.gives[''] === 0 && random.chance(0.05)) lines.push(`${name} = ${name}.clone();`);
    for (const [field, components] of Object.entries(kernel.gives)) arrays.push({ text: name + field, components });
  }
  const returned = arrays.slice(2).filter((array) => array === arrays.at(-1) || random.chance(0.15));
  const hasDoubles = options.backend !== 'webgpu';
  return {
    entry: 'pipeline',
    args: { a: makeInput(random, size.toReversed()), b: makeInput(random, size.toReversed()) },
    flags: [
      ...(random.chance(0.3) ? ['--bounds', random.pick(['zero', 'clamp', 'error'])] : []),
      ...(random.chance(0.15) && hasDoubles ? ['--precision', 'double'] : []),
      ...(random.chance(0.15) ? ['--result-type', random.pick(['f32', 'i32', 'u32', 'i53'])] : []),
    ],
    script: ['function twice(v) { return v + v; }', ...kernels.map((kernel) => kernel.text),
      'const pipeline = gpu.createPipeline(function (a, b) {', ...lines.map((line) => `  ${line}`),
      `  return [${returned.map((array) => array.text).join(', ')}];`, '});\n'].join('\n'),
  };
}

/** Where a run failed. Which of its threads failed first is up to the device. */
const placeOf = (error) => error.match(/^\S+:\d+:\d+: error:/m)?.[0];

function difference(fused, plain, path = 'result') {
  if (typeof plain !== 'object') return Object.is(fused, plain) ? null : `${path} is ${inspect(fused)} fused, and ${inspect(plain)} unfused`;
  return Object.keys(plain).map((key) => difference(fused?.[key], plain[key], `${path}[${key}]`)).find(Boolean) ?? null;
}

/** `outcome` is 'fused', 'unfused', 'refused' or 'failed'. */
async function judge(c, runner) {
  const [plain, tuned] = [await runner.run(c, 'off'), await runner.run(c, 'always')];
  if (plain.error || tuned.error) {
    const place = placeOf(plain.error ?? '');
    const isSame = place !== undefined && place === placeOf(tuned.error ?? '');
    return isSame ? { outcome: 'refused' } : { outcome: 'failed', detail: `unfused: ${plain.error}\nfused: ${tuned.error}` };
  }
  const detail = difference(tuned.result, plain.result);
  return detail ? { outcome: 'failed', detail } : { outcome: /remark: fused:/.test(tuned.remarks) ? 'fused' : 'unfused' };
}

async function main() {
  const seeds = Array.from({ length: Number(options.count) }, (_, i) => Number(options.seed) + i);
  if (options.print) return seeds.forEach((seed) => console.log(makeCase(seed).script));
  const counts = { fused: 0, unfused: 0, refused: 0, failed: 0 };
  const work = async (runner) => {
    while (seeds.length) {
      const seed = seeds.shift();
      const c = makeCase(seed);
      const { outcome, detail } = await judge(c, runner);
      counts[outcome] += 1;
      if (detail) console.log(`FAIL seed ${seed}, with '${c.flags.join(' ')}': ${detail}\n${c.script}`);
    }
    await runner.close();
  };
  await Promise.all(Array.from({ length: Number(options.jobs) }, () => work(new CaseRunner(options))));
  console.log(`${counts.fused} were fused, ${counts.unfused} were not, and ${counts.refused} gave the same error both ways`);
  console.log(`${counts.fused + counts.unfused + counts.refused} agreed, ${counts.failed} failed`);
  process.exitCode = counts.fused > 0 && counts.failed === 0 ? 0 : 1;
}

main();
