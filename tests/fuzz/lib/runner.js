// Runs a generated case in kernelc.
'use strict';
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const { flagsFor } = require('../../conformance/lib/command');
const { makeRunner, TOO_SLOW } = require('../../conformance/lib/runner');

/** Every shader is new, so a cache would only fill the disk. */
const env = { ...process.env, KERNELC_CACHE: '', MESA_SHADER_CACHE_DISABLE: 'true', __GL_SHADER_DISK_CACHE: '0' };

class CaseRunner {
  constructor(options) {
    this.flags = ['--backend', options.backend, '--explain', ...(options.flags?.split(' ') ?? [])];
    this.runner = makeRunner(options, env);
  }

  /** Gives { result, remarks } or { error }. */
  async run(c, tune) {
    const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'kernelc-fuzz-'));
    const { status, stdout, stderr } = await this.runner.run(['run', '--tune', tune, ...this.flags, ...flagsFor(c, folder)], folder);
    fs.rmSync(folder, { recursive: true });
    if (status === 0) return { result: JSON.parse(stdout), remarks: stderr };
    if (status === TOO_SLOW) return { error: TOO_SLOW };
    return { error: typeof status === 'string' ? `crash: ${status}\n${stderr}` : stderr };
  }

  close() { return this.runner.close(); }
}

module.exports = { CaseRunner, TOO_SLOW };
