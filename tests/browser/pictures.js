// Modules that take a page's images, and draw on its canvases.
'use strict';
const assert = require('node:assert/strict');

const SOURCE = `function copy(image) { this.color(image[this.thread.y][this.thread.x]); }
function ramp(alpha) { this.color(this.thread.x, this.thread.y, 0, alpha); }
function red(numbers) { return numbers[this.thread.y][this.thread.x][0]; }`;
const FLAGS = ['--arg', 'image=unorm8[][][4]'];

/** What `ramp` gives on a grid of 2 by 2, row by row. */
const RAMP = [[0, 0, 0, 255, 255, 0, 0, 255], [0, 255, 0, 255, 255, 255, 0, 255]];

async function checkImages(site) {
  const { bytes, results, turned } = await site.withKernels(SOURCE, FLAGS, async ({ copy }) => {
    const { createImageBitmap, document, Image, ImageData, OffscreenCanvas, VideoFrame } = globalThis;
    const data = new ImageData(Uint8ClampedArray.from({ length: 24 }, (_, i) => (i % 4 === 3 ? 255 : 10 * i)), 3);
    const canvas = Object.assign(document.createElement('canvas'), { width: 3, height: 2 });
    const offscreen = new OffscreenCanvas(3, 2);
    for (const one of [canvas, offscreen]) one.getContext('2d').putImageData(data, 0, 0);
    const element = Object.assign(new Image(30, 20), { src: canvas.toDataURL() });
    await element.decode();
    const frame = new VideoFrame(canvas, { timestamp: 0 });
    const images = { data, canvas, offscreen, element, frame, bitmap: await createImageBitmap(data) };
    images.uploaded = await copy.upload('image', canvas);
    const copies = {};
    for (const [kind, image] of Object.entries(images)) copies[kind] = [...await copy({ image })];
    frame.close();
    return { bytes: [...data.data], results: copies, turned: [...await copy({ image: canvas }, { bottomFirst: true })] };
  });
  assert.equal(Object.keys(results).length, 7);
  for (const [kind, result] of Object.entries(results)) assert.deepEqual(result, bytes, kind);
  assert.deepEqual(turned, [...bytes.slice(12), ...bytes.slice(0, 12)]);
}

// The first call must wait for a device, and the later ones need not.
async function checkImageIsTakenAtOnce(site) {
  const results = await site.withKernels(SOURCE, FLAGS, async ({ copy }) => {
    const image = new globalThis.ImageData(1, 1);
    const calls = () => Promise.all([1, 77].map(async (alpha) => {
      image.data.set([200, 101, 3, alpha]);
      return [...await copy({ image })];
    }));
    return [await calls(), await calls()];
  });
  for (const result of results) assert.deepEqual(result, [[200, 101, 3, 1], [200, 101, 3, 77]], 'and alpha rounds no colour');
}

async function checkVideo(site) {
  const { early, pixel, length } = await site.withKernels(SOURCE, FLAGS, async ({ copy }) => {
    const { document } = globalThis;
    const canvas = Object.assign(document.createElement('canvas'), { width: 16, height: 8 });
    const context = Object.assign(canvas.getContext('2d'), { fillStyle: 'rgb(200, 100, 50)' });
    const video = Object.assign(document.createElement('video'), { muted: true });
    const refusal = await copy({ image: video }).catch((error) => error.message);
    video.srcObject = canvas.captureStream();
    const painting = setInterval(() => context.fillRect(0, 0, 16, 8), 10);
    await video.play();
    await new Promise((resolve) => video.requestVideoFrameCallback(resolve));
    const pixels = await copy({ image: video }).finally(() => clearInterval(painting));
    for (const track of video.srcObject.getTracks()) track.stop();
    return { early: refusal, pixel: [...pixels.subarray(0, 4)], length: pixels.length };
  });
  assert.match(early, /'image' has no pixels/);
  assert.equal(length, 16 * 8 * 4);
  // A video's colours may have been through YUV.
  assert.ok([200, 100, 50, 255].every((value, i) => Math.abs(pixel[i] - value) <= 4), `the pixel is ${pixel}`);
}

async function checkCanvases(site) {
  const outcomes = await site.withKernels(SOURCE, FLAGS, async ({ ramp }) => {
    const { document, OffscreenCanvas } = globalThis;
    const pixelsOf = (canvas) => {
      const context = new OffscreenCanvas(canvas.width, canvas.height).getContext('2d');
      context.drawImage(canvas, 0, 0);
      return [...context.getImageData(0, 0, canvas.width, canvas.height).data];
    };
    const shown = { upright: {} };
    for (const kind of ['none', '2d', 'webgl', 'webgl2', 'bitmaprenderer']) {
      const canvas = document.createElement('canvas');
      if (kind !== 'none') canvas.getContext(kind, { preserveDrawingBuffer: true });
      await ramp({ alpha: 1 }, { canvas, size: [2, 2] });
      shown.upright[kind] = pixelsOf(canvas);
    }
    const canvas = new OffscreenCanvas(2, 2);
    const kept = await ramp({ alpha: 1 }, { canvas, bottomFirst: true, keep: true });
    shown.turned = pixelsOf(canvas);
    await kept.draw(canvas);
    shown.upright.kept = pixelsOf(canvas);

    const clear = new OffscreenCanvas(2, 2);
    clear.getContext('2d');
    for (const one of [canvas, clear]) await ramp({ alpha: 0.2 }, { canvas: one });
    shown.alphas = [canvas, clear].map((one) => pixelsOf(one).slice(4, 8));
    return shown;
  });
  assert.equal(Object.keys(outcomes.upright).length, 6);
  for (const [kind, pixels] of Object.entries(outcomes.upright)) assert.deepEqual(pixels, RAMP.flat(), kind);
  assert.deepEqual(outcomes.turned, RAMP.toReversed().flat());
  assert.deepEqual(outcomes.alphas, [[255, 0, 0, 255], [255, 0, 0, 51]]);
}

async function checkNothingIsReadBack(site) {
  const reads = await site.withKernels(SOURCE, FLAGS, async ({ copy }) => {
    const { CanvasRenderingContext2D, GPUBuffer, ImageData, OffscreenCanvas, OffscreenCanvasRenderingContext2D, WebGL2RenderingContext } = globalThis;
    const ways = [[GPUBuffer, 'mapAsync'], [WebGL2RenderingContext, 'readPixels'],
      [CanvasRenderingContext2D, 'getImageData'], [OffscreenCanvasRenderingContext2D, 'getImageData']];
    const countReads = async (call) => {
      let count = 0;
      const originals = ways.map(([{ prototype }, name]) => prototype[name]);
      ways.forEach(([{ prototype }, name], i) => {
        prototype[name] = function (...args) {
          count++;
          return originals[i].apply(this, args);
        };
      });
      await call().finally(() => ways.forEach(([{ prototype }, name], i) => { prototype[name] = originals[i]; }));
      return count;
    };
    const image = new ImageData(4, 4);
    const canvas = new OffscreenCanvas(4, 4);
    await copy({ image }, { canvas }); // The first draw may look at one pixel, to learn whether the canvas is opaque.
    return [await countReads(() => copy({ image }, { canvas })), await countReads(() => copy({ image }))];
  });
  assert.deepEqual(reads, [0, 1]);
}

async function checkRefusals(site) {
  const messages = await site.withKernels(SOURCE, FLAGS, async ({ copy, ramp, red }) => {
    const { createImageBitmap, document, Image, ImageData, OffscreenCanvas } = globalThis;
    const image = new ImageData(1, 1);
    const closed = await createImageBitmap(image);
    closed.close();
    const transferred = document.createElement('canvas');
    transferred.transferControlToOffscreen();
    const numbers = { data: new Float32Array(4), shape: [1, 1, 4] };
    const calls = [red({ numbers: image }), copy({ image: new Image() }), copy({ image: closed }), ramp({ alpha: 1 }, { canvas: 'main' }),
      red({ numbers }, { canvas: new OffscreenCanvas(1, 1) }), ramp({ alpha: 1 }, { canvas: transferred })];
    return Promise.all(calls.map((call) => call.catch((error) => error.message)));
  });
  const expected = [/cannot be an image; compile with --arg red\.numbers=unorm8\[\]\[\]\[4\]/, /has no pixels/, /has no pixels/,
    /must be a canvas/, /needs a kernel that calls this\.color/, /has been transferred/];
  expected.forEach((pattern, i) => assert.match(messages[i], pattern));
}

async function checkWorker(site) {
  const { url } = await site.exportCase({ source: SOURCE, flags: FLAGS });
  const work = async (address) => {
    const { copy, ramp } = await import(address);
    const [first, second] = [0, 1].map(() => new globalThis.OffscreenCanvas(2, 2));
    await copy({ image: await ramp({ alpha: 1 }, { size: [2, 2], keep: true }) }, { canvas: first });
    await copy({ image: first }, { canvas: second });
    return [...await copy({ image: second.transferToImageBitmap() })];
  };
  assert.deepEqual(await site.inWorker(work, url), RAMP.flat());
}

module.exports = [
  { id: 'pictures/images', check: checkImages },
  { id: 'pictures/taken-at-once', check: checkImageIsTakenAtOnce },
  { id: 'pictures/video', check: checkVideo },
  { id: 'pictures/canvases', check: checkCanvases },
  { id: 'pictures/no-read-back', check: checkNothingIsReadBack },
  { id: 'pictures/refusals', check: checkRefusals },
  { id: 'pictures/worker', check: checkWorker },
];
