#!/usr/bin/env node
// Runs the conformance cases through dist/kernelc.js in headless Chromium: in the default mode on WebGL 2, or in mode
// async on WebGPU. It prints how many were left out for each reason.
'use strict';
const path = require('node:path');
const { parseArgs } = require('node:util');
const { judge } = require('../conformance/lib/command');
const { Typed } = require('../conformance/lib/data');
const { load } = require('../conformance/lib/load');
const { expectedOf, sourceOf } = require('../conformance/lib/oracle');
const { launch, openPage } = require('./chromium');
const { AS_FILES, LEFT_OUT } = require('./differences');

const { values: options } = parseArgs({
  options: {
    graphics: { type: 'string', default: 'webgl2' }, // Or system, or webgpu: see chromium.js.
    mode: { type: 'string' },
    tune: { type: 'string' },
    cases: { type: 'string', default: path.join(__dirname, '..', 'conformance', 'cases') },
    only: { type: 'string' },
    slow: { type: 'string', default: '20' }, // Cases that take more seconds than this are named.
  },
});
const backend = options.graphics === 'webgpu' ? 'webgpu' : 'fragment';
const mode = options.mode ?? (backend === 'webgpu' ? 'async' : 'gpu');

const SETTINGS = { '--bounds': (bounds) => ({ bounds }), '--capacity': (n) => ({ capacity: +n }), '--trap-nan': () => ({ trapNaN: true }) };

const hasPipeline = (c) => /createPipeline|combineKernels/.test(sourceOf(c));

/** A module for the engine to run, with the case's lines. Other cases go to createKernel() as the text of a file. */
function moduleFor(c) {
  const wrap = (result) => `export default function (GPU, gpu, require, module) {{ ${sourceOf(c)}\n;return ${result}; }}`;
  if (hasPipeline(c)) return wrap(c.entry);
  if (AS_FILES.test(c.id)) return undefined;
  const helpers = c.helpers ?? [];
  if (typeof c.kernel !== 'function' || c.source || helpers.some((helper) => !/^(function|class) \w/.test(helper) || !helper.name)) return undefined;
  return wrap(`{ kernel: module.exports, functions: [${helpers.map(({ name }) => name)}] }`);
}

/** Why a case cannot be run in a page, or nothing. */
function obstacle(c) {
  const flags = (c.flags ?? []).filter((flag) => flag.startsWith('--'));
  const values = [...Object.values(c.args ?? {}), ...Object.values(c.constants ?? {})];
  if (flags.includes('--precision')) return 'doubles, which neither API has';
  if (c.files || c.commandOnly || flags.some((flag) => !SETTINGS[flag]) || values.some((value) => value?.type === 'f16'))
    return "the command's own files and flags";
  if (hasPipeline(c) && !c.script) return "the command's own files and flags";
  const listed = Object.keys(LEFT_OUT).find((reason) => LEFT_OUT[reason].includes(c.id));
  if (listed) return listed;
  const source = sourceOf(c);
  if (source.includes('addNativeFunction')) return backend === 'webgpu' && 'GLSL on WebGPU';
  if (c.backends && !c.backends.includes('webgpu')) return 'doubles, which neither API has';
  if (c.backends && !c.backends.includes(backend)) return 'writes to arguments on WebGL';
}

function encode(_key, value) {
  if (value instanceof Typed) return { $type: value.type, values: value.values };
  return typeof value === 'number' && (!Number.isFinite(value) || Object.is(value, -0)) ? { $number: Object.is(value, -0) ? '-0' : String(value) } : value;
}

function requestFor(c, url) {
  const { flags = [], args = {}, entry, constants, size, graphical } = c;
  const settings = Object.assign({ mode, tune: options.tune, bounds: 'nan' }, ...flags.map((flag, i) => SETTINGS[flag]?.(flags[i + 1])));
  const expected = c.error ? {} : expectedOf(c);
  const changed = Object.keys(args).filter((name) => Object.hasOwn(expected, name));
  return JSON.stringify({ source: sourceOf(c), url, entry, args, constants, size, graphical, settings, changed }, encode);
}

/** The package words a remedy in its own terms, so a pattern ends where it would name a flag. */
const withoutFlags = (error) => error && { ...error, says: new RegExp(error.says.source.replace(/--[a-z].*/, ''), error.says.flags) };

const modules = {};

async function problemOf(page, c) {
  const text = moduleFor(c);
  const url = text && `/${c.id}/kernel.js`;
  if (url) modules[url] = text;
  const outcome = await page.evaluate(async (request) => (await import('/tests/page/attempt.mjs')).attempt(request), requestFor(c, url));
  if (outcome.status === 0 && outcome.backend !== backend) return `it ran on ${outcome.backend}`;
  return judge({ ...c, error: withoutFlags(c.error), orError: withoutFlags(c.orError) }, outcome.status, outcome.stdout, outcome.stderr);
}

async function main() {
  const browser = await launch(options.graphics);
  const counts = { passed: 0, failed: 0 };
  try {
    const page = await openPage(browser, modules);
    for (const c of load([options.cases], options.only)) {
      const reason = obstacle(c);
      const start = performance.now();
      const problem = !reason && (await problemOf(page, c).catch((error) => error.stack));
      const seconds = (performance.now() - start) / 1000;
      if (problem) console.log(`FAIL ${c.id}: ${problem}`);
      if (seconds > options.slow) console.log(`${c.id} took ${seconds.toFixed(0)} s`);
      const verdict = reason ? `left out for ${reason}` : problem ? 'failed' : 'passed';
      counts[verdict] = (counts[verdict] ?? 0) + 1;
    }
  } finally {
    await browser.close();
  }
  for (const [verdict, count] of Object.entries(counts)) console.log(`${count} ${verdict}`);
  process.exitCode = counts.passed > 0 && counts.failed === 0 ? 0 : 1;
}

main();
