#!/usr/bin/env node
// Races exported modules and the package's page build against gpu.js in headless Chromium: chains of steps on resident
// arrays, and the time from a script tag to a first result. Only the ratios within one run mean much.
// Usage: node tools/bench/page.js --gpujs PATH/dist/gpu-browser.min.js [--api webgl2|webgpu] [--only REGEX]
'use strict';
const { execFileSync } = require('node:child_process');
const { once } = require('node:events');
const fs = require('node:fs');
const http = require('node:http');
const os = require('node:os');
const path = require('node:path');
const { parseArgs } = require('node:util');
const vm = require('node:vm');
const { chromium } = require('playwright-core');

const { values: options } = parseArgs({
  options: {
    gpujs: { type: 'string' },
    package: { type: 'string', default: 'build/package/dist/kernelc.js' },
    kernelc: { type: 'string', default: 'build/kernelc' },
    chromium: { type: 'string', default: '/usr/bin/chromium' },
    flag: { type: 'string', multiple: true, default: [] }, // For Chromium, as in --flag=--enable-gpu.
    api: { type: 'string', multiple: true, default: ['webgl2', 'webgpu'] },
    only: { type: 'string', default: '' },
    steps: { type: 'string', default: '100' },
    rounds: { type: 'string', default: '3' },
  },
});

const KERNELS = path.join(__dirname, 'steps.js');
const SIDES = [512, 1024];
// Life is exact. A blur's values are below 1, and a step's roundings add a few units in the last place.
const WORKLOADS = [
  { kernel: 'life', parameter: 'board', channels: 1, isBinary: true, tolerance: 0 },
  { kernel: 'blur', parameter: 'field', channels: 1, tolerance: 1e-4 },
  { kernel: 'blur4', parameter: 'pixels', channels: 4, tolerance: 1e-4 },
];
const FIRST_WORKLOAD = { ...WORKLOADS[1], side: 8 };
const TYPES = { '.js': 'text/javascript', '.mjs': 'text/javascript' };

const functions = {};
vm.runInNewContext(fs.readFileSync(KERNELS, 'utf8'), functions);
const sources = Object.fromEntries(Object.entries(functions).map(([name, kernel]) => [name, String(kernel)]));

function exportModule(api, folder) {
  const flags = WORKLOADS.flatMap(({ kernel, parameter, channels }) =>
    ['--kernel', kernel, '--arg', `${parameter}=f32[][]${channels > 1 ? `[${channels}]` : ''}`]);
  const file = path.join(folder, `steps.${api}.mjs`);
  const target = api === 'webgpu' ? 'wgsl' : api;
  execFileSync(options.kernelc, ['compile', KERNELS, '--target', target, ...flags, '-o', file], { stdio: 'inherit' });
  return file;
}

/** A contender's `kind` names a function of contenders.js. The first is the one that the others are measured against. */
function contendersFor(api, folder) {
  const mode = api === 'webgl2' ? 'gpu' : 'webgpu';
  return [
    { name: 'gpu.js', kind: 'library', file: options.gpujs, mode, sources, lacksPixels: api === 'webgpu' },
    { name: 'module', kind: 'exported', file: exportModule(api, folder) },
    { name: 'package', kind: 'library', file: options.package, mode, sources },
  ].map((contender) => ({ ...contender, url: `/${contender.name}/${path.basename(contender.file)}` }));
}

/** Each contender's folder is served under its name. */
async function serve(contenders) {
  const folders = new Map([['bench', __dirname], ...contenders.map(({ name, file }) => [name, path.dirname(file)])]);
  const server = http.createServer(({ url }, response) => {
    if (url === '/') return response.setHeader('content-type', 'text/html').end('<!doctype html>');
    const file = folders.has(url.split('/')[1]) && path.join(folders.get(url.split('/')[1]), path.basename(url));
    if (!file || !fs.existsSync(file)) return response.writeHead(404).end();
    return response.setHeader('content-type', TYPES[path.extname(file)] ?? 'text/plain').end(fs.readFileSync(file));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return server;
}

/** Calls a function of contenders.js in a new browser, which has neither caches nor another race's memory. */
async function inBrowser(server, name, request) {
  const args = ['--enable-unsafe-swiftshader', '--enable-unsafe-webgpu', '--disable-quic', ...options.flag];
  const browser = await chromium.launch({ executablePath: options.chromium, args });
  try {
    const page = await browser.newPage();
    await page.goto(`http://127.0.0.1:${server.address().port}/`);
    await page.waitForTimeout(1000); // The browser's other processes are still starting, and would be timed too.
    return await page.evaluate(async ([key, given]) => (await import('/bench/contenders.js'))[key](given), [name, request]);
  } finally {
    await browser.close();
  }
}

async function raceToFirstResult(server, contenders) {
  const best = contenders.map(() => ({ milliseconds: Infinity }));
  for (let round = 0; round < Number(options.rounds); round++) {
    for (const [i, contender] of contenders.entries()) {
      const outcome = await inBrowser(server, 'timeFirstResult', { contender, workload: FIRST_WORKLOAD });
      if (outcome.milliseconds < best[i].milliseconds) best[i] = outcome;
    }
  }
  return best;
}

/** An outcome has a time, and a sample of the result, which must agree with the first contender's. */
function report(label, contenders, outcomes, { tolerance }) {
  const [base] = outcomes;
  const cells = outcomes.map(({ milliseconds }, i) => {
    const ratio = i === 0 ? '' : ` (${(base.milliseconds / milliseconds).toFixed(2)}x)`;
    return `${contenders[i].name} ${milliseconds.toFixed(0).padStart(6)} ms${ratio}`;
  });
  console.log([label.padEnd(20), ...cells].join('   '));
  outcomes.forEach(({ sample }, i) => {
    const difference = Math.max(...base.sample.map((value, at) => Math.abs(value - sample[at])));
    if (difference <= tolerance) return;
    console.log(`  ${contenders[i].name}'s result differs from ${contenders[0].name}'s by ${difference}`);
    process.exitCode = 1;
  });
}

async function raceOn(api, folder) {
  const contenders = contendersFor(api, folder);
  const server = await serve(contenders);
  const isChosen = (label) => new RegExp(options.only).test(label);
  try {
    const first = `${api} first result`;
    if (isChosen(first)) report(first, contenders, await raceToFirstResult(server, contenders), FIRST_WORKLOAD);
    for (const workload of WORKLOADS.flatMap((one) => SIDES.map((side) => ({ ...one, side })))) {
      const label = `${api} ${workload.kernel} ${workload.side}`;
      const request = { contenders, workload, steps: Number(options.steps), rounds: Number(options.rounds) };
      if (isChosen(label)) report(label, contenders, await inBrowser(server, 'raceChains', request), workload);
    }
  } finally {
    server.close();
  }
}

async function main() {
  if (!options.gpujs) throw new Error("give the path of gpu.js's browser build with --gpujs");
  console.log(`Best of ${options.rounds}; a chain is ${options.steps} steps and one read. A ratio above 1 is faster than gpu.js.`);
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'kernelc-bench-'));
  try {
    for (const api of options.api) await raceOn(api, folder);
  } finally {
    fs.rmSync(folder, { recursive: true });
  }
}

main();
