// What the package does only in a page. Each test's function runs in the browser, and gives back what is checked here.
/* global GPU, document, OffscreenCanvas, ImageData, Image, Worker, createImageBitmap, WebGL2RenderingContext, GPUBuffer,
   GPUDevice, VideoFrame, location */
'use strict';
const assert = require('node:assert/strict');
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const { after, before, describe, test } = require('node:test');
const { pathToFileURL } = require('node:url');
const { gzipSync } = require('node:zlib');
const { ORIGIN, PACKAGE, launch, openPage } = require('./chromium');

const SCRIPT = path.join(PACKAGE, 'dist', 'kernelc.js');

/** The page's side has these besides `GPU`. */
const HELPERS = `
  globalThis.twice = (gpu, more) => gpu.createKernel(function (a) { return 2 * a[this.thread.x]; }, { output: [2], ...more });
  globalThis.ramp = (gpu, more) => gpu.createKernel(function (blue) {
    this.color(this.thread.x, this.thread.y, blue);
  }, { output: [2, 2], graphical: true, ...more });
  globalThis.shown = (source) => {
    const context = new OffscreenCanvas(source.width, source.height).getContext('2d');
    context.drawImage(source, 0, 0);
    return [...context.getImageData(0, 0, source.width, source.height).data];
  };
  globalThis.messageOf = (work) => (async () => work())().then(() => 'no error', (error) => error.message);
  globalThis.spy = (object, name) => {
    const calls = [], original = object[name];
    object[name] = function (...values) { const result = original.apply(this, values); calls.push(result); return result; };
    return calls;
  };`;
/* global twice, ramp, shown, messageOf, spy */

/** ramp(1), with the top row first. */
const RAMP = [0, 255, 255, 255, 255, 255, 255, 255, 0, 0, 255, 255, 255, 0, 255, 255];

/** Gives a function that runs its argument in a new page, and the browser. */
function inBrowser(graphics, settings) {
  const state = {};
  before(async () => (state.browser = await launch(graphics)));
  after(() => state.browser.close());
  state.run = async (work, texts) => {
    const page = await openPage(state.browser, texts);
    try {
      await page.evaluate(HELPERS);
      return await page.evaluate(work, settings);
    } finally {
      await page.close();
    }
  };
  return state;
}

for (const [graphics, mode, backend] of [['webgl2', 'gpu', 'fragment'], ['webgl2', 'async', 'fragment'], ['webgpu', 'async', 'webgpu']]) {
  describe(`mode ${mode} on ${graphics}`, () => {
    const { run } = inBrowser(graphics, { mode });

    test('a kernel runs on the API that the mode and the browser allow', async () => {
      const got = await run(async (settings) => {
        const gpu = new GPU(settings);
        const result = twice(gpu)([1.5, 16777216]);
        return [result instanceof Promise, [...(await result)], gpu.deviceInfo.backend];
      });
      assert.deepEqual(got, [mode === 'async', [3, 33554432], backend]);
    });

    test('rows of any width and type go up whole', async () => {
      const got = await run(async (settings) => {
        const copy = new GPU(settings).createKernel(function (a) { return a[this.thread.y][this.thread.x]; });
        const wrong = [];
        for (const Class of [Uint8Array, Int16Array, Float32Array]) {
          const rows = Array.from({ length: 1301 }, (_, y) => Class.from({ length: 1001 }, (_, x) => (x * 7 + y * 3) % 251));
          if (String(await copy(rows)) !== String(rows)) wrong.push(Class.name);
        }
        return wrong;
      });
      assert.deepEqual(got, []);
    });

    test('a picture goes to its canvas, whatever context that has, and is not read back', async () => {
      const got = await run(async (settings) => {
        await twice(new GPU(settings))([1, 2]);
        const reads = [spy(WebGL2RenderingContext.prototype, 'readPixels'), spy(globalThis.GPUBuffer?.prototype ?? {}, 'mapAsync')];
        const pictures = [];
        for (const kind of [undefined, '2d', 'webgl2', 'webgl', 'bitmaprenderer']) {
          const canvas = kind && document.createElement('canvas');
          canvas?.getContext(kind, { preserveDrawingBuffer: true });
          const kernel = ramp(new GPU({ ...settings, canvas }));
          await kernel(0);
          await kernel(1);
          pictures.push(shown(kernel.canvas));
        }
        return { pictures, reads: reads.flat().length };
      });
      assert.deepEqual(got, { pictures: Array(5).fill(RAMP), reads: 0 });
    });

    test('each kind of image is an argument, with its bottom row first', async () => {
      const got = await run(async (settings) => {
        const data = new ImageData(Uint8ClampedArray.of(255, 0, 0, 255, 0, 0, 255, 255), 1, 2);
        const canvas = Object.assign(document.createElement('canvas'), { width: 1, height: 2 });
        canvas.getContext('2d').putImageData(data, 0, 0);
        const offscreen = new OffscreenCanvas(1, 2);
        offscreen.getContext('2d').putImageData(data, 0, 0);
        const image = Object.assign(new Image(), { src: canvas.toDataURL() });
        await image.decode();
        const gpu = new GPU(settings);
        const blue = gpu.createKernel(function (image) { return image[this.thread.x][0].b; }, { output: [2] });
        const results = [];
        // The first call comes while WebGPU is still opening.
        for (const source of [image, image, data, canvas, offscreen, await createImageBitmap(data)]) results.push(String(await blue(source)));
        const layers = gpu.createKernel(function (all) { return all[this.thread.x][0][0].b; }, { output: [2] });
        return [...results, String(await layers([image, canvas]))];
      });
      assert.deepEqual(got, [...Array(6).fill('1,0'), '1,1']);
    });

    test('an image is read as a canvas would draw it, whatever size or form it is stored in', async () => {
      const got = await run(async (settings) => {
        const gpu = new GPU(settings);
        const kept = await twice(gpu, { pipeline: true })([1, 2]);
        const reds = gpu.createKernel(function (image) {
          return Math.round(4 * image[0][Math.floor(((this.thread.x + 0.5) * image[0].length) / 2)].r);
        }, { output: [2] });
        const canvas = Object.assign(document.createElement('canvas'), { width: 16, height: 16 });
        Object.assign(canvas.getContext('2d'), { fillStyle: '#f00' }).fillRect(0, 0, 8, 16);
        const loaded = async (attributes) => {
          const image = Object.assign(new Image(), attributes);
          await image.decode();
          return image;
        };
        const svg = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 4 4"><rect width="2" height="4" fill="red"/></svg>';
        const frame = document.body.appendChild(document.createElement('iframe')).contentWindow;
        const sources = [
          await loaded({ srcset: `${canvas.toDataURL()} 2x` }),
          await loaded({ srcset: `${canvas.toDataURL()} 16w`, sizes: '64px' }),
          await loaded({ src: `data:image/svg+xml,${encodeURIComponent(svg)}` }),
          new VideoFrame(canvas, { timestamp: 0, displayWidth: 64, displayHeight: 32 }),
          await frame.createImageBitmap(new ImageData(Uint8ClampedArray.of(255, 0, 0, 128, 0, 0, 0, 255), 2)),
          document.createElement('canvas'),
        ];
        const results = [];
        for (const source of sources) results.push(String(await reds(source)));
        return [...results, String(await kept.toArray())];
      });
      assert.deepEqual(got, [...Array(5).fill('4,0'), '0,0', '2,4']);
    });

    test('a video gives its current frame, and nothing before the first', async () => {
      const got = await run(async (settings) => {
        const green = new GPU(settings).createKernel(function (frame) { return frame[1][1].g; }, { output: [1] });
        const video = Object.assign(document.createElement('video'), { muted: true });
        const canvas = Object.assign(document.createElement('canvas'), { width: 16, height: 16 });
        const before = await green(video);
        const context = Object.assign(canvas.getContext('2d'), { fillStyle: '#0f0' });
        setInterval(() => context.fillRect(0, 0, 16, 16), 20);
        video.srcObject = canvas.captureStream();
        await video.play();
        return [before[0], Math.round((await green(video))[0])];
      });
      assert.deepEqual(got, [0, 1]);
    });

    test('an image that cannot be read says why, and the next call works', async () => {
      const got = await run(async (settings) => {
        const gpu = new GPU(settings);
        const red = gpu.createKernel(function (image) { return image[0][0].r; }, { output: [1] });
        const foreign = Object.assign(new Image(), { src: 'http://elsewhere.localhost/docs/gallery/set.png' });
        const early = await messageOf(() => red(foreign));
        await foreign.decode();
        return [early, await messageOf(() => red(foreign)), String(await twice(gpu)([1, 2]))];
      });
      assert.match(got[0], /'image' is an image that has not loaded/);
      assert.match(got[1], /another origin/);
      assert.equal(got[2], '2,4');
    });

    test('a pipeline may read its results, even as the first call, and gets its arguments as they were', async () => {
      const got = await run(async (settings) => {
        const gpu = new GPU(settings);
        const step = twice(gpu);
        const values = [1, 2];
        const result = gpu.createPipeline(function (a) {
          while (this.max(a) < 20 || a[0] < 20) a = step(a);
          return a;
        })(values);
        values.fill(100);
        return [...(await result)];
      });
      assert.deepEqual(got, [32, 64]);
    });

    test('it works in a worker, and draws on a canvas that the page handed over', async () => {
      const worker = `importScripts('/dist/kernelc.js'); ${HELPERS}
        onmessage = async ({ data }) => { await ramp(new GPU(data))(1); postMessage(shown(data.canvas)); };`;
      const got = await run((settings) => new Promise((resolve, reject) => {
        const canvas = document.createElement('canvas').transferControlToOffscreen();
        Object.assign(new Worker('/worker.js'), { onmessage: ({ data }) => resolve(data), onerror: reject })
          .postMessage({ ...settings, canvas }, [canvas]);
      }), { '/worker.js': worker });
      assert.deepEqual(got, RAMP);
    });

    test('a loss is an error that says so, and the same kernels work afterwards', async () => {
      const got = await run(async (settings) => {
        const devices = spy(globalThis.GPUAdapter?.prototype ?? {}, 'requestDevice');
        const contexts = spy(OffscreenCanvas.prototype, 'getContext');
        const gpu = new GPU(settings);
        const kernel = twice(gpu, { pipeline: true, immutable: true });
        const old = await kernel([1, 2]);
        const messages = [];
        const underWay = settings.mode === 'async' && messageOf(() => twice(gpu)([1, 2]));
        if (devices.length > 0) {
          const device = await devices[0];
          device.destroy();
          await device.lost;
        } else {
          const [gl] = contexts;
          const loser = gl.getExtension('WEBGL_lose_context');
          const event = (name) => new Promise((resolve) => gl.canvas.addEventListener(name, () => setTimeout(resolve)));
          loser.loseContext();
          await event('webglcontextlost');
          messages.push(await messageOf(() => kernel([1, 2])));
          loser.restoreContext();
          await event('webglcontextrestored');
        }
        if (underWay) messages.push(await underWay);
        messages.push(await messageOf(() => old.toArray()), await messageOf(() => kernel(old)));
        const fresh = await kernel(await kernel([3, 4]));
        return { messages, after: [...(await fresh.toArray()), await gpu.sum(fresh)] };
      });
      for (const message of got.messages) assert.match(message, /was lost/);
      assert.deepEqual(got.after, [12, 16, 28]);
    });

    test('a fault in a picture is an error at its line', async () => {
      const got = await run((settings) => messageOf(() => new GPU(settings).createKernel(
        'function f() {\n  while (this.thread.x >= 0);\n  this.color(1, 1, 1);\n}',
        { file: 'f.js', graphical: true, output: [2, 2], turnLimit: 100 })()));
      assert.match(got, /^f\.js:2:3: error: this loop passed the limit of 100 turns/);
    });

    test('a destroyed GPU gives its memory back', async () => {
      const [made, freed] = await run(async (settings) => {
        const isWebGPU = Boolean(await GPU.isWebGPUAvailable());
        const gl = WebGL2RenderingContext.prototype;
        const made = isWebGPU ? spy(GPUDevice.prototype, 'createBuffer') : spy(gl, 'createTexture');
        const freed = isWebGPU ? spy(GPUBuffer.prototype, 'destroy') : spy(gl, 'deleteTexture');
        const gpu = new GPU(settings);
        // Each takes 16 MB, since the runtime keeps 64 MB of dropped ones for reuse.
        const kernel = gpu.createKernel(function (a) { return a; }, { output: [2048, 2048], pipeline: true, immutable: true });
        globalThis.held = [];
        for (let i = 0; i < 40; i++) globalThis.held.push(await kernel(i + 0.5));
        await globalThis.held.at(-1).toArray();
        await gpu.destroy();
        for (let i = 0; i < 300 && made.length - freed.length > 20; i++) await new Promise((resolve) => setTimeout(resolve, 100));
        return [made.length, freed.length];
      });
      assert.ok(made >= 30 && made - freed <= 20, `${made} were made, and ${freed} freed`);
    });

    if (mode !== 'async') return;

    test('a worker transpiles, and nothing waits for a shader', async () => {
      const got = await run(async (settings) => {
        const questions = spy(Worker.prototype, 'postMessage');
        const blocking = spy(globalThis.GPUDevice?.prototype ?? {}, 'createComputePipeline');
        const kernel = twice(new GPU(settings));
        return [String(await kernel([1, 2])), questions.length > 1, blocking.length];
      });
      assert.deepEqual(got, ['2,4', true, 0]);
    });

    if (backend === 'fragment') {
      test("no question to WebGL waits behind a kernel's first draw", async () => {
        const got = await run(async (settings) => {
          const calls = [], gl = WebGL2RenderingContext.prototype;
          for (const name of ['drawArrays', 'fenceSync', 'linkProgram', 'getParameter', 'getError']) {
            const original = gl[name];
            gl[name] = function (...values) { return calls.push(name), original.apply(this, values); };
          }
          await new GPU(settings).createKernel(function () { return [1, 2, this.thread.x]; }, { output: [2], turnLimit: 9 })();
          const first = calls.indexOf('drawArrays');
          return [...new Set(calls.slice(first, calls.indexOf('fenceSync', first)))];
        });
        assert.deepEqual(got, ['drawArrays']);
      });
    }

    test('a page that forbids workers still gets its result', async () => {
      const index = `<meta http-equiv="Content-Security-Policy" content="worker-src 'none'"><script src="/dist/kernelc.js"></script>`;
      assert.equal(await run(async (settings) => String(await twice(new GPU(settings))([1, 2])), { '/index.html': index }), '2,4');
    });

    if (backend !== 'webgpu') return;

    test('the optimiser schedules a large product', async () => {
      const [corner, schedules] = await run(async (settings) => {
        const product = new GPU(settings).createKernel(function (a, b) {
          let sum = 0;
          for (let k = 0; k < 256; k++) sum += a[this.thread.y][k] * b[k][this.thread.x];
          return sum;
        }, { output: [256, 256] });
        const halves = Array.from({ length: 256 }, () => new Float32Array(256).fill(0.5));
        let result;
        for (let i = 0; i < 200 && !product.explain().some(({ schedule }) => schedule); i++) result = await product(halves, halves);
        return [result[255][255], product.explain().map(({ schedule }) => schedule).join()];
      });
      assert.equal(corner, 64);
      assert.match(schedules, /cells each/);
    });
  });
}

describe('the script', () => {
  const state = inBrowser('webgl2');
  const MISTAKE = 'new GPU().createKernel(function (a) {\n  return a + GAIN;\n}, { output: [1] })';
  const placeOf = 'try { k(1); } catch ({ file, line, column }) { globalThis.place = [file, line, column]; }';

  test('is under 900 KB gzipped', () => assert.ok(gzipSync(fs.readFileSync(SCRIPT)).length < 900_000));

  test("defines GPU as gpu.js's does", async () => {
    const got = await state.run(() => [new GPU.GPU() instanceof GPU, typeof GPU.input, GPU.isWebGL2Supported, GPU.isHeadlessGLSupported]);
    assert.deepEqual(got, [true, 'function', true, false]);
  });

  test('is ready when its tag has run, at a file: URL, where an error has the line of the page', async (t) => {
    const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'kernelc-page-'));
    t.after(() => fs.rmSync(folder, { recursive: true }));
    const file = path.join(folder, 'index.html');
    fs.writeFileSync(file, `<!doctype html>\n<script src="${pathToFileURL(SCRIPT)}"></script>\n<script>\n${HELPERS.replace(/\n/g, '')}
      globalThis.result = String(twice(new GPU())([1, 2]));\nconst k = ${MISTAKE};\n${placeOf}\n</script>`);
    const page = await state.browser.newPage();
    await page.goto(pathToFileURL(file).href);
    assert.equal(await page.evaluate(async () => String(await twice(new GPU({ mode: 'async' }))([3, 4]))), '6,8');
    assert.deepEqual(await page.evaluate(() => [globalThis.result, ...globalThis.place]), ['2,4', await page.evaluate(() => location.href), 7, 14]);
  });

  test("an error has the line of the user's script or module", async () => {
    const texts = (tag, head) => ({ '/index.html': tag, '/app.js': `${head}\n\nconst k = ${MISTAKE};\n${placeOf}` });
    const place = () => globalThis.place;
    const expected = [`${ORIGIN}/app.js`, 4, 14];
    assert.deepEqual(await state.run(place, texts('<script src="/dist/kernelc.js"></script><script src="/app.js"></script>', '')), expected);
    assert.deepEqual(await state.run(place, texts('<script type="module" src="/app.js"></script>', "import { GPU } from '/dist/kernelc.mjs';")), expected);
  });

  test('serves CommonJS and AMD loaders', async () => {
    const page = (prelude) => ({ '/index.html': `<script>${prelude}</script><script src="/dist/kernelc.js"></script>` });
    assert.ok(await state.run(() => globalThis.module.exports === GPU, page('var module = {};')));
    assert.ok(await state.run(() => globalThis.made === GPU, page('function define(_, make) { made = make(); } define.amd = {};')));
  });

  test('a context that stays lost is replaced', async () => {
    const got = await state.run(async () => {
      const kernel = twice(new GPU());
      kernel.context.getExtension('WEBGL_lose_context').loseContext();
      const message = await messageOf(() => kernel([1, 2]));
      await new Promise((resolve) => setTimeout(resolve, 2100));
      return [/was lost/.test(message), String(kernel([1, 2])), kernel.context.isContextLost()];
    });
    assert.deepEqual(got, [true, '2,4', false]);
  });

  test('many GPUs share one context', async () => {
    const got = await state.run(() => {
      const kernels = Array.from({ length: 40 }, () => ramp(new GPU()));
      for (const kernel of kernels) kernel(1);
      return [new Set(kernels.map(({ context }) => context)).size, shown(kernels[0].canvas)];
    });
    assert.deepEqual(got, [1, RAMP]);
  });

  test('what a page lacks is an error with the cure', async () => {
    const got = await state.run(() => Promise.all([
      () => new GPU({ backend: 'compute' }),
      () => twice(new GPU({ doubles: true }))([0.1, 0.2]),
      () => new GPU().createKernel(function (a) { a[this.thread.x] = 1; }, { output: [1] })([0]),
    ].map(messageOf)));
    assert.match(got[0], /mode: 'async'/);
    assert.match(got[1], /double/);
    assert.match(got[2], /mode: 'async'/);
  });
});

describe('a browser with no graphics', () => {
  const { run } = inBrowser('none');

  test('runs kernels on the CPU, with images and a canvas', async () => {
    const got = await run(() => {
      const gpu = new GPU();
      const kernel = ramp(gpu);
      kernel(1);
      const green = gpu.createKernel(function (image) { return image[this.thread.x][0].g; }, { output: [2] });
      return [gpu.mode, shown(kernel.canvas), [...green(kernel.canvas)]];
    });
    assert.deepEqual(got, ['cpu', RAMP, [0, 1]]);
  });

  test('says so in the modes that need a device', async () => {
    for (const message of await run(() => Promise.all(['gpu', 'webgpu'].map((mode) => messageOf(() => twice(new GPU({ mode }))([1, 2]))))))
      assert.match(message, /has no WebGL 2/);
  });
});
