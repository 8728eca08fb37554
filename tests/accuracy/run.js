#!/usr/bin/env node
// Measures each Math function's worst error over its range against Node, and tests Math.random(). Prints a table, and
// fails where the language's bound is passed. Further arguments go to `kernelc run`.
'use strict';
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const { parseArgs } = require('node:util');
const { random } = require('../conformance/lib/data');
const npy = require('../conformance/lib/npy');
const { makeRunner } = require('../conformance/lib/runner');

const { values: options, positionals: flags } = parseArgs({
  allowPositionals: true,
  options: {
    kernelc: { type: 'string', default: 'build/kernelc' },
    batch: { type: 'string' },
    timeout: { type: 'string', default: '120' },
    precision: { type: 'string', default: 'single' },
  },
});
const runner = makeRunner(options);
const isDouble = options.precision === 'double';
const SAMPLES = 20000;
const [LARGEST, LARGEST_POWER, BOUND] = isDouble ? [1e300, 709, 1e-13] : [1e38, 88.7, 1e-5];
const stored = isDouble ? (v) => v : Math.fround;

// Each maps 0..1 onto a range. `spread` is even in the exponent.
const linear = (low, high) => (u) => low + (high - low) * u;
const spread = (low, high) => (u) => Math.exp(linear(Math.log(low), Math.log(high))(u));
const either = (a, b) => (u) => (u < 0.5 ? a(2 * u) : b(2 * u - 1));
const signed = (range) => either(range, (u) => -range(u));
const positive = either(spread(10 / LARGEST, LARGEST), linear(0.01, 4));
const upTo = (limit) => signed(either(spread(1e-30, limit), linear(0, limit)));
const anything = signed(positive);
/** Next to a multiple of π/2, most of an angle's digits cancel. */
const nearQuarterTurn = (u) => (Math.round(spread(1, 1e10)(u)) * Math.PI) / 2;
const angle = either(upTo(1e4), signed(either(spread(1e4, isDouble ? 1.79e308 : 3.4e38), nearQuarterTurn)));

const FUNCTIONS = {
  sqrt: [positive], cbrt: [anything], hypot: [anything, anything], exp: [upTo(LARGEST_POWER)], expm1: [upTo(LARGEST_POWER)],
  log: [positive], log2: [positive], log10: [positive], log1p: [either(positive, upTo(0.999))],
  pow: [either(spread(1e-6, 1e6), linear(0.5, 2)), either(linear(-6, 6), linear(-120, 120))],
  sin: [angle], cos: [angle], tan: [angle], asin: [upTo(1)], acos: [upTo(1)], atan: [anything], atan2: [anything, anything],
  sinh: [upTo(LARGEST_POWER)], cosh: [upTo(LARGEST_POWER)], tanh: [upTo(25)], asinh: [anything],
  acosh: [either(spread(1, LARGEST), linear(1, 3))], atanh: [upTo(0.9999)],
};
const RELATIVE = new Set(['expm1', 'log1p', 'tanh', 'sinh']);

async function run(source, size, inputs = {}, more = []) {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'kernelc-accuracy-'));
  try {
    fs.writeFileSync(path.join(folder, 'kernel.js'), source);
    const args = Object.entries(inputs).flatMap(([name, values]) => {
      fs.writeFileSync(path.join(folder, `${name}.npy`), npy.encode(isDouble ? 'f64' : 'f32', values));
      return ['--arg', `${name}=${name}.npy`];
    });
    const command = ['run', 'kernel.js', '--size', size.join(','), '--precision', options.precision, ...args, ...more, ...flags];
    const { status, stdout, stderr } = await runner.run(command, folder);
    if (status !== 0) throw new Error(`${source} ended with ${status}\n${stderr}`);
    return JSON.parse(stdout);
  } finally {
    fs.rmSync(folder, { recursive: true });
  }
}

async function worstError(name, ranges) {
  const inputs = ranges.map((range, i) => random([SAMPLES], 7 + i).map((u) => stored(range(u))));
  const operands = inputs.map((_, i) => `inputs[${i}][this.thread.x]`);
  const results = await run(`(inputs) => Math.${name}(${operands})`, [SAMPLES], { inputs });
  return results.reduce((worst, result, i) => {
    const [got, want] = [stored(Number(result)), Math[name](...inputs.map((values) => values[i]))];
    if (Object.is(got, stored(want))) return worst;
    const error = Math.abs(got - want) / Math.max(RELATIVE.has(name) ? 0 : 1, Math.abs(want));
    return Math.max(worst, Number.isNaN(error) ? Infinity : error);
  }, 0);
}

/** Each test of Math.random(), as its distance from what chance would give, in standard deviations. */
async function randomDeviations() {
  const [side, bins] = [256, 256];
  const draw = async (...more) => (await run('() => [Math.random(), Math.random()]', [side, side], {}, more)).flat();
  const cells = await draw();
  const [first, second] = [0, 1].map((i) => cells.map((cell) => stored(cell[i])));
  const lastDigits = first.map((value) => (value * 2 ** (isDouble ? 45 : 16)) % 1);
  const uniformity = (values) => {
    const counts = new Array(bins).fill(0);
    for (const value of values) counts[Math.floor(value * bins)] += 1;
    const mean = values.length / bins;
    const chiSquared = counts.reduce((sum, count) => sum + (count - mean) ** 2 / mean, 0);
    return (chiSquared - (bins - 1)) / Math.sqrt(2 * (bins - 1));
  };
  const correlation = (other) => (12 * other.reduce((sum, value, i) => sum + (value - 0.5) * (first[i] - 0.5), 0)) / Math.sqrt(other.length);
  return {
    uniformity: uniformity(first),
    'last 8 bits': uniformity(lastDigits),
    'next in x': correlation(first.slice(1)),
    'next in y': correlation(first.slice(side)),
    'next draw': correlation(second),
    'next seed': correlation((await draw('--seed', '1')).map((cell) => cell[0])),
  };
}

async function main() {
  const rows = [];
  for (const [name, ranges] of Object.entries(FUNCTIONS)) rows.push([name, await worstError(name, ranges), BOUND]);
  for (const [name, deviation] of Object.entries(await randomDeviations())) rows.push([`random: ${name}`, Math.abs(deviation), 4]);
  await runner.close();
  for (const [name, value, bound] of rows) console.log(`${name.padEnd(20)}${value.toExponential(1)}${value <= bound ? '' : `  FAIL: over ${bound}`}`);
  const passed = rows.filter(([, value, bound]) => value <= bound).length;
  console.log(`${passed} passed, ${rows.length - passed} failed`);
  process.exitCode = passed === rows.length ? 0 : 1;
}

main();
