// A folder of exported modules, and a browser's page that is served from it.
'use strict';
const { execFile } = require('node:child_process');
const fs = require('node:fs');
const path = require('node:path');
const { flagsFor, judge, toJson } = require('../conformance/lib/command');
const { Typed } = require('../conformance/lib/data');
const { halfBits, shapeOf } = require('../conformance/lib/npy');

// WebGPU needs a secure context, which localhost is. Requests are answered from the folder, and reach no socket.
const ORIGIN = 'http://localhost';

function forPage(values = {}) {
  return Object.fromEntries(Object.entries(values).map(([name, value]) => {
    if (!(value instanceof Typed || Array.isArray(value))) return [name, value];
    const { type, values: nested } = value instanceof Typed ? value : { values: value };
    const data = nested.flat(Infinity);
    return [name, { type, shape: shapeOf(nested), json: toJson(type === 'f16' ? data.map(halfBits) : data) }];
  }));
}

class Site {
  constructor({ page, folder, command, target }) {
    Object.assign(this, { page, folder, command, target });
  }

  async serve() {
    fs.copyFileSync(path.join(__dirname, 'page.js'), path.join(this.folder, 'page.js'));
    fs.writeFileSync(path.join(this.folder, 'blank.html'), '<!doctype html>');
    await this.page.route('**', (route) => {
      const file = path.join(this.folder, new URL(route.request().url()).pathname);
      if (!fs.existsSync(file)) return route.fulfill({ status: 404 });
      return route.fulfill({ path: file, contentType: file.endsWith('.html') ? 'text/html' : 'text/javascript' });
    });
    await this.open('blank.html');
  }

  open(name) {
    return this.page.goto(`${ORIGIN}/${name}`);
  }

  /** Runs `kernelc compile` for the site's target. */
  compile(args, cwd = this.folder) {
    return new Promise((resolve) => {
      execFile(this.command, ['compile', ...args, '--target', this.target], { cwd },
        (error, stdout, stderr) => resolve({ status: error ? error.signal ?? error.code : 0, stderr }));
    });
  }

  /** Gives the module's address, and how compiling it went. */
  async exportCase(c) {
    const dir = fs.mkdtempSync(path.join(this.folder, 'case-'));
    const compiled = await this.compile([...flagsFor(c, dir), '-o', 'kernel.mjs'], dir);
    return { ...compiled, url: `/${path.basename(dir)}/kernel.mjs` };
  }

  read(url) {
    return fs.readFileSync(path.join(this.folder, url), 'utf8');
  }

  call(url, c) {
    return this.page.evaluate(
      async (request) => (await import('/page.js')).call(request),
      { url, target: this.target, args: forPage(c.args), constants: forPage(c.constants), size: c.size });
  }

  /** Gives what is wrong with a conformance case's outcome, or null. */
  async attempt(c) {
    const { status, stderr, url } = await this.exportCase(c);
    if (status !== 0) return judge(c, status, '', stderr);
    const { json, error } = await this.call(url, c);
    if (error === undefined) return judge(c, 0, json, '');
    return judge(c, 1, '', error.includes('error:') ? error : `error: ${error}`);
  }

  /** Runs `script` in the page, on the default export of the case's module. */
  async withModule(c, script) {
    const { url } = await this.exportCase(c);
    const run = await this.page.evaluateHandle(async (address) => (await import(address)).default, url);
    return run.evaluate(script);
  }

  /** Runs `script` in the page, on all the exports of a source's module. */
  async withKernels(source, flags, script) {
    const { status, stderr, url } = await this.exportCase({ source, flags });
    if (status !== 0) throw new Error(stderr);
    return (await this.page.evaluateHandle((address) => import(address), url)).evaluate(script);
  }

  /** Runs `script` in a worker of the page, on a module's address. Gives its result, or the text of its error. */
  inWorker(script, url) {
    fs.writeFileSync(path.join(this.folder, 'worker.js'), `postMessage(await (${script})('${url}').catch(String));`);
    return this.page.evaluate(() => new Promise((resolve) => {
      const worker = new globalThis.Worker('/worker.js', { type: 'module' });
      worker.onmessage = worker.onerror = ({ data = 'the worker did not start' }) => {
        worker.terminate();
        resolve(data);
      };
    }));
  }
}

module.exports = { Site };
