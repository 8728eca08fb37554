// @ts-check
// Writes dist/kernelc.js and dist/kernelc.mjs: node bundle.js ESBUILD MODULE.wasm.zst DIST
'use strict';
const { execFileSync } = require('node:child_process');
const fs = require('node:fs');
const path = require('node:path');
const { version } = require('../../../package.json');

const [esbuild, wasm, dist] = process.argv.slice(2);
const embedded = path.join(path.dirname(wasm), 'embedded');

/** @type {(entry: string, flags: string[]) => string} */
const bundle = (entry, flags) =>
  execFileSync(esbuild, [path.join(__dirname, entry), '--bundle', '--minify', '--target=es2022', ...flags], {
    encoding: 'utf8',
    maxBuffer: 2 ** 24,
  });

fs.mkdirSync(embedded, { recursive: true });
fs.writeFileSync(path.join(embedded, 'wasm.txt'), fs.readFileSync(wasm, 'base64'));
fs.writeFileSync(path.join(embedded, 'worker.txt'), bundle('worker.ts', []));

const flags = [
  // Messages name classes, and programs ask for a kernel's constructor.name.
  '--keep-names',
  `--banner:js=/*! kernelc ${version}. MIT licence; see NOTICES.md in its package for the libraries in this file. */`,
  ...['wasm', 'worker'].map((name) => `--alias:embedded/${name}=${path.join(embedded, name)}.txt`),
];
fs.mkdirSync(dist, { recursive: true });
const forLoaders = `--footer:js=if (typeof module === "object") module.exports = globalThis.GPU;
else if (typeof define === "function" && define.amd) define([], () => globalThis.GPU);`;
fs.writeFileSync(path.join(dist, 'kernelc.js'), bundle('script.ts', [...flags, forLoaders]));
fs.writeFileSync(path.join(dist, 'kernelc.mjs'), bundle('index.ts', [...flags, '--format=esm']));
