// Two ways to run a conformance case in kernelc. Each gives { result, remarks } or { error }.
'use strict';
const { execFile, spawn } = require('node:child_process');
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const readline = require('node:readline');
const { flagsFor, toJson } = require('../../conformance/lib/command');
const { grid, Typed } = require('../../conformance/lib/data');

const TOO_SLOW = 'too slow';
/** Every shader is new, so a cache would only fill the disk. */
const env = { ...process.env, KERNELC_CACHE: '', MESA_SHADER_CACHE_DISABLE: 'true', __GL_SHADER_DISK_CACHE: '0' };

/** One `kernelc run` for each case. */
class CommandRunner {
  constructor(options) { this.options = options; }

  async run(c, tune) {
    const dir = fs.mkdtempSync(path.join(os.tmpdir(), 'kernelc-fuzz-'));
    const { backend, flags } = this.options;
    const command = ['run', '--backend', backend, '--tune', tune, '--explain', ...(flags?.split(' ') ?? []), ...flagsFor(c, dir)];
    const outcome = await new Promise((resolve) => {
      execFile(path.resolve(this.options.kernelc), command, { cwd: dir, env, timeout: this.options.timeout * 1000, maxBuffer: 2 ** 28 }, (error, stdout, stderr) => resolve(
        error ? { error: error.killed ? TOO_SLOW : `${error.signal ? `crash: ${error.signal}\n` : ''}${stderr}` } : { result: JSON.parse(stdout), remarks: stderr }));
    });
    fs.rmSync(dir, { recursive: true });
    return outcome;
  }

  close() {}
}

const shapeOf = (value) => (Array.isArray(value) ? [value.length, ...shapeOf(value[0])] : []);

function encoded([name, value]) {
  if (typeof value !== 'object') return { name, value };
  const values = value instanceof Typed ? value.values : value;
  return { name, element: value.type ?? 'f32', shape: shapeOf(values), values: values.flat(Infinity) };
}

function nested({ shape, values }) {
  let next = 0;
  return grid(shape, () => values[next++]);
}

/** One process for all cases, which is started again after a crash. See batch.cpp. */
class BatchRunner {
  constructor(options) { this.options = options; }

  start() {
    this.child = spawn(path.resolve(this.options.batch), [this.options.backend], { env });
    this.stderr = '';
    this.child.stderr.on('data', (text) => { this.stderr += text; });
    this.child.stdin.on('error', () => {});
    this.ended = new Promise((resolve) => { this.child.on('close', (status, signal) => resolve(signal ?? `exit status ${status}`)); });
    this.lines = readline.createInterface({ input: this.child.stdout })[Symbol.asyncIterator]();
  }

  async run(c, tune) {
    if (!this.child) this.start();
    const flag = (name) => (c.flags.includes(name) ? c.flags[c.flags.indexOf(name) + 1] : undefined);
    this.child.stdin.write(`${toJson({
      source: c.source, size: c.size, result: c.result, bounds: flag('--bounds'), precision: flag('--precision'), tune,
      args: Object.entries(c.args).map(encoded), constants: Object.entries(c.constants).map(encoded),
    })}\n`);
    const timer = setTimeout(() => this.child.kill('SIGKILL'), this.options.timeout * 1000);
    const line = await this.lines.next();
    clearTimeout(timer);
    if (line.done) {
      const { killed } = this.child;
      this.child = null;
      return { error: killed ? TOO_SLOW : `crash: ${await this.ended}\n${this.stderr}` };
    }
    const { error, outputs, remarks } = JSON.parse(line.value);
    if (error) return { error };
    const result = Object.fromEntries(Object.entries(outputs).map(([name, array]) => [name, nested(array)]));
    return { result: result.result ?? result, remarks };
  }

  close() { this.child?.stdin.end(); }
}

const makeRunner = (options) => (options.batch ? new BatchRunner(options) : new CommandRunner(options));

module.exports = { makeRunner, TOO_SLOW };
