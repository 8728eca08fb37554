#!/usr/bin/env node
// Writes fuzzed loops at real sizes, each in a folder of its own, and lists their command lines as JSON. The benchmark
// races them against --tune off.
'use strict';
const path = require('node:path');
const { parseArgs } = require('node:util');
const { flagsFor } = require('../conformance/lib/command');
const { fieldCase } = require('./lib/field');
const { loopCase } = require('./lib/loops');
const { Random } = require('./lib/random');
const { conformanceCase } = require('./lib/shrink');

const { values: options } = parseArgs({
  options: {
    folder: { type: 'string' },
    seed: { type: 'string', default: '1' },
    count: { type: 'string', default: '200' },
    backend: { type: 'string', default: 'compute' },
    small: { type: 'boolean' }, // For a software renderer.
  },
});

const traits = { inexact: true, large: !options.small, doubles: options.backend !== 'webgpu' };
const listed = Array.from({ length: Number(options.count) }, (_, i) => {
  const seed = Number(options.seed) + i;
  const random = new Random(seed);
  const c = random.chance(0.3) ? loopCase(random, traits) : fieldCase(random, traits);
  const name = `${c.kind ?? 'loops'}-${seed}`;
  const folder = path.resolve(options.folder, name);
  const given = conformanceCase(c);
  // kernelc warns of a constant that nothing reads.
  const constants = Object.fromEntries(Object.entries(given.constants).filter(([key]) => given.source.includes(`constants.${key}`)));
  return { name, folder, arguments: flagsFor({ ...given, constants }, folder) };
});
console.log(JSON.stringify(listed));
