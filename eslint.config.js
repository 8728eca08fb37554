'use strict';
const js = require('@eslint/js');
const globals = require('globals');
const typescript = require('typescript-eslint');

const pages = ['examples/page/*.js', 'examples/module/main.js', 'tests/browser/page.js', 'tests/page/*.mjs', 'tools/bench/contenders.js'];
const prelude = ['transpiler/lower/prelude/*.js'];
const kernels = [
  'kernels/*.js',
  'examples/*.js',
  'examples/module/kernels.js',
  'runtime/collectives/library.js',
  'tools/bench/{kernels,general,field,chain,collective,algorithms,heat,modern,poisson,scaling,steps,vectors}.js',
];

module.exports = [
  // The cases and fixtures are odd JavaScript on purpose.
  { ignores: ['build*/', 'dist/', 'tests/conformance/cases/', 'tests/**/fixtures/'] },
  js.configs.recommended,
  { rules: { eqeqeq: 'error', 'no-var': 'error', 'prefer-const': 'error' } },
  { ignores: [...pages, ...prelude, ...kernels], languageOptions: { sourceType: 'commonjs', globals: globals.node } },
  ...typescript.configs.recommended.map((config) => ({ ...config, files: ['**/*.ts'] })),
  {
    files: ['**/*.ts'],
    languageOptions: { sourceType: 'module' },
    rules: { '@typescript-eslint/no-unused-vars': ['error', { argsIgnorePattern: '^_' }] },
  },
  // Its kernels are written with the habits and the mistakes that the package must handle.
  { files: ['tests/package/*.js'], rules: { 'no-undef': 'off', 'no-unused-vars': ['error', { args: 'none' }] } },
  { files: pages, languageOptions: { sourceType: 'module', globals: globals.browser } },
  { files: prelude, languageOptions: { sourceType: 'module' } },
  // kernelc calls a kernel; nothing in its file does.
  {
    files: kernels,
    languageOptions: { sourceType: 'script', globals: { gpu: 'readonly' } },
    rules: { 'no-unused-vars': ['error', { vars: 'local' }] },
  },
];
