#!/usr/bin/env node
// Generates kernels, runs each in Node and in kernelc, and shrinks any that disagree. See README.md.
'use strict';
const { parseArgs } = require('node:util');
const { difference } = require('../conformance/lib/compare');
const { ScheduleCounts } = require('../conformance/lib/schedules');
const { KINDS, fieldCase } = require('./lib/field');
const { jumpsCase } = require('./lib/jumps');
const { languageCase } = require('./lib/language');
const { loopCase } = require('./lib/loops');
const { modernCase } = require('./lib/modern');
const { expectedOf, repair } = require('./lib/oracle');
const { Random } = require('./lib/random');
const { CaseRunner, TOO_SLOW } = require('./lib/runner');
const { conformanceCase, printCase, shrink } = require('./lib/shrink');
const { wholesCase } = require('./lib/wholes');
const { windowsCase } = require('./lib/windows');
const { RACE, writesCase } = require('./lib/writes');

const { values: options } = parseArgs({
  options: {
    kernelc: { type: 'string', default: 'build/kernelc' },
    batch: { type: 'string' },
    family: { type: 'string', default: 'language' },
    backend: { type: 'string', default: 'compute' },
    tune: { type: 'string' },
    machine: { type: 'string' },
    'require-schedules': { type: 'string' },
    flags: { type: 'string' },
    'no-doubles': { type: 'boolean' },
    seed: { type: 'string', default: '1' },
    count: { type: 'string', default: '100' },
    jobs: { type: 'string', default: '1' },
    timeout: { type: 'string', default: '120' },
    'max-failures': { type: 'string', default: '5' },
    'shrink-edits': { type: 'string', default: '1500' },
    print: { type: 'boolean' },
  },
});

const doubles = !options['no-doubles'] && options.backend !== 'webgpu';
const mayBeCollective = options.backend !== 'fragment';
// On WebGPU, tuning may change the last bits.
const fieldTraits = { doubles, mayBeCollective, ...(options.backend === 'webgpu' && { inexact: false }) };
const field = (kind) => ({ make: (random) => fieldCase(random, fieldTraits, kind), tune: 'always' });
const FAMILIES = {
  language: { make: (random) => languageCase(random, { doubles }), tune: 'off' },
  loops: { make: (random) => loopCase(random, { mayBeCollective }), tune: 'always' },
  tiles: { make: (random) => loopCase(random, { mayBeCollective, tiled: true }), tune: 'always' },
  bits: { make: (random) => loopCase(random, { inexact: true }), tune: 'always' },
  jumps: { make: jumpsCase, tune: 'off' },
  wholes: { make: wholesCase, tune: 'off' },
  modern: { make: modernCase, tune: 'off' },
  writes: { make: (random) => writesCase(random, { doubles }), tune: 'always' },
  windows: { make: (random) => windowsCase(random, { doubles, mayBeCollective }), tune: 'off' },
  field: field(),
  ...Object.fromEntries(Object.keys(KINDS).map((kind) => [kind, field(kind)])),
};
const family = FAMILIES[options.family];

/** A seed's case. One that cannot be made exact is drawn again. */
function generate(seed) {
  for (let attempt = 0; attempt < 100; attempt++) {
    const c = family.make(new Random(`${seed}/${attempt}`));
    if (c.isInexact || (c.oracle ?? repair)(c) !== null) return c;
  }
  throw new Error(`seed ${seed} gives no exact kernel`);
}

/** An error's first message, without the names and numbers that shrinking changes. */
const kindOf = (error) => (error.match(/error: (?!this is a bug).*/)?.[0] ?? error.split('\n')[0]).replace(/'[^']*'|\d+|\/\S+/g, '');

function toNumbers(value) {
  if (Array.isArray(value)) return value.map(toNumbers);
  return typeof value === 'object' ? Object.fromEntries(Object.entries(value).map(([key, part]) => [key, toNumbers(part)])) : Number(value);
}

/** { kind, detail } for a failure; `isVoid` for an edit that has left what is promised; `isRefused` for a documented limit. */
async function judge(c, runner) {
  const given = conformanceCase(c);
  let expected;
  if (c.isInexact) {
    const plain = await runner.run(given, 'off');
    if (plain.error) return { kind: `untuned ${kindOf(plain.error)}`, detail: plain.error };
    expected = toNumbers(plain.result);
  } else {
    expected = (c.oracle ?? expectedOf)(c);
    if (expected === null) return { isVoid: true };
  }
  const { result, remarks, error } = await runner.run(given, options.tune ?? family.tune);
  if (expected === RACE) return /another thread/.test(error) ? {} : { kind: 'a race was not refused', detail: error ?? 'it ran' };
  if (error && c.mayBeRefused?.test(error)) return { isRefused: true };
  if (error) return { kind: kindOf(error), detail: error, expected };
  const detail = difference(result, expected, { ...given, sameBits: c.isInexact });
  return { kind: detail && 'wrong answer', detail, expected, remarks };
}

async function main() {
  if (!family) throw new Error(`--family is one of ${Object.keys(FAMILIES).join(', ')}`);
  const seeds = Array.from({ length: Number(options.count) }, (_, i) => Number(options.seed) + i);
  if (options.print) return seeds.forEach((seed) => console.log(conformanceCase(generate(seed)).source));

  const outcomes = { agreed: 0, refused: 0, failed: 0 };
  const schedules = new ScheduleCounts();
  const work = async (runner) => {
    while (seeds.length && outcomes.failed < Number(options['max-failures'])) {
      const seed = seeds.shift();
      const c = generate(seed);
      const { kind, remarks, isRefused } = await judge(c, runner);
      outcomes[kind ? 'failed' : isRefused ? 'refused' : 'agreed'] += 1;
      if (!kind) {
        schedules.add(remarks ?? '');
        continue;
      }
      console.error(`seed ${seed}: ${kind}`);
      if (kind.endsWith(TOO_SLOW)) continue;
      await shrink(c, async () => (await judge(c, runner)).kind === kind, Number(options['shrink-edits']));
      const { detail, expected } = await judge(c, runner);
      console.log(`FAIL seed ${seed}: ${(detail ?? `${kind}, which did not recur`).trim()}\n${printCase(`${options.family}-${seed}`, c, expected)}\n`);
    }
    await runner.close();
  };
  await Promise.all(Array.from({ length: Number(options.jobs) }, () => work(new CaseRunner(options))));
  const ranAll = schedules.report(options['require-schedules']);
  const refused = outcomes.refused > 0 ? `, ${outcomes.refused} refused as documented` : '';
  console.log(`${outcomes.agreed} agreed, ${outcomes.failed} failed${refused}`);
  process.exitCode = outcomes.agreed > 9 * outcomes.refused && outcomes.failed === 0 && ranAll ? 0 : 1;
}

main();
