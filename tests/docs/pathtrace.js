#!/usr/bin/env node
// The gallery's path tracer gives the same picture in kernelc as in Node. One rounding can send a ray elsewhere, so a
// few pixels may differ.
'use strict';
const assert = require('node:assert/strict');
const { execFileSync } = require('node:child_process');
const fs = require('node:fs');
const path = require('node:path');
const { expectedOf } = require('../conformance/lib/oracle');

const [kernelc, width = 96, height = 54, samples = 2] = process.argv.slice(2);
const file = path.join(__dirname, '..', '..', 'kernels', 'pathtrace.js');

const printed = execFileSync(kernelc, ['run', file, '--size', `${width},${height}`, '--arg', `samples=${samples}`], { maxBuffer: 2 ** 28 });
const ours = JSON.parse(printed).flat();
const source = `${fs.readFileSync(file, 'utf8')}\nmodule.exports = pathtrace;`;
const nodes = expectedOf({ source, size: [Number(width), Number(height)], args: { samples: Number(samples) }, graphical: true }).flat();

const share = nodes.filter((pixel, i) => pixel.every((byte, c) => Math.abs(byte - ours[i][c]) <= 1)).length / nodes.length;
console.log(`${(100 * share).toFixed(2)}% of ${nodes.length} pixels are within 1 of Node's`);
assert.ok(share >= 0.99);
