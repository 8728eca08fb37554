// Runs kernelc's command lines, each in a folder of its own: through the command, or through kernelc_batch.
'use strict';
const { execFile, spawn } = require('node:child_process');
const { once } = require('node:events');
const fs = require('node:fs');
const path = require('node:path');
const readline = require('node:readline');

/** The status of a run that was stopped at its time limit. */
const TOO_SLOW = 'too slow';

/** One process for each command line. */
class CommandRunner {
  constructor(program, seconds, env) { Object.assign(this, { program, seconds, env }); }

  run(args, folder) {
    return new Promise((resolve) => {
      execFile(this.program, args, { cwd: folder, env: this.env, timeout: this.seconds * 1000, maxBuffer: 2 ** 28 },
        (error, stdout, stderr) => resolve({ status: error?.killed ? TOO_SLOW : error?.signal ?? error?.code ?? 0, stdout, stderr }));
    });
  }

  async close() {}
}

/** One process for all of them, which is started again after a crash. See tests/batch/main.cpp. */
class BatchRunner {
  constructor(program, seconds, env) { Object.assign(this, { program, seconds, env }); }

  start() {
    this.child = spawn(this.program, { env: this.env, stdio: ['pipe', 'pipe', 'inherit'] });
    this.ended = once(this.child, 'close').then(([status, signal]) => signal ?? status);
    this.answers = readline.createInterface({ input: this.child.stdout })[Symbol.asyncIterator]();
  }

  async run(args, folder) {
    if (!this.child) this.start();
    const [stdout, stderr] = ['.stdout', '.stderr'].map((name) => path.join(folder, name));
    for (const file of [stdout, stderr]) fs.writeFileSync(file, '');
    this.child.stdin.write(`${JSON.stringify({ folder, arguments: args, stdout, stderr })}\n`);
    const timer = setTimeout(() => this.child.kill('SIGKILL'), this.seconds * 1000);
    const answer = await this.answers.next();
    clearTimeout(timer);
    let status = Number(answer.value);
    if (answer.done) {
      status = this.child.killed ? TOO_SLOW : await this.ended;
      this.child = null;
    }
    return { status, stdout: fs.readFileSync(stdout, 'utf8'), stderr: fs.readFileSync(stderr, 'utf8') };
  }

  /** A leak or a crash may show only as the process ends. */
  async close() {
    if (!this.child) return;
    this.child.stdin.end();
    const status = await this.ended;
    if (status !== 0) throw new Error(`${this.program} ended with ${status}`);
  }
}

/**
 * A runner has `run(args, folder)`, which promises { status, stdout, stderr }, and `close()`. The status is a number,
 * a signal's name, or TOO_SLOW.
 */
function makeRunner({ kernelc, batch, timeout, machine }, given = process.env) {
  const env = machine ? { ...given, KERNELC_MACHINE: machine } : given;
  return new (batch ? BatchRunner : CommandRunner)(path.resolve(batch ?? kernelc), Number(timeout), env);
}

module.exports = { makeRunner, TOO_SLOW };
