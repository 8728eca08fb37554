#!/usr/bin/env node
// Builds a page with Vite in the current folder, which has installed kernelc, and runs it in Chromium.
'use strict';
const assert = require('node:assert/strict');
const { execFileSync } = require('node:child_process');
const fs = require('node:fs');
const path = require('node:path');
const { ORIGIN, ROOT, launch, serve } = require('./chromium');

// Vite renames the helper and rewrites the kernel's text.
const MAIN = `import { GPU } from 'kernelc';

function square(x) {
  return x * x;
}

async function sumOfSquares(mode) {
  const kernel = new GPU({ mode }).createKernel(function (rows) {
    let sum = 0;
    for (let k = 0; k < 2; k++) {
      if (rows[this.thread.x][k] > 0) sum += square(rows[this.thread.x][k]);
    }
    return sum;
  }, { output: [2], functions: [square] });
  return [String(await kernel([[1, 2], [3, -4]])), kernel.gpu.deviceInfo.backend];
}

globalThis.results = Promise.all([sumOfSquares('gpu'), sumOfSquares('async')]);
`;

async function main() {
  fs.writeFileSync('index.html', '<!doctype html><script type="module" src="/main.js"></script>');
  fs.writeFileSync('main.js', MAIN);
  execFileSync(path.join(ROOT, 'node_modules', '.bin', 'vite'), ['build', '--logLevel', 'error'], { stdio: 'inherit' });
  const browser = await launch('webgpu');
  try {
    const page = await browser.newPage();
    await serve(page, [path.resolve('dist')]);
    await page.goto(`${ORIGIN}/`);
    assert.deepEqual(await page.evaluate(() => globalThis.results), [['5,9', 'fragment'], ['5,9', 'webgpu']]);
  } finally {
    await browser.close();
  }
}

main();
