// The playground's worker. It draws each job at growing sizes, and then for as long as the picture moves.
import { GPU } from './kernelc.mjs';
import { Sketch, wordsOf } from './sketch.js';

/**
 * @typedef {import('./gallery.js').Scene & { number: number, source: string }} Job
 *
 * @typedef {object} Report
 * @property {number} number Its job's.
 * @property {boolean} [isSettled] Nothing slow is still to come.
 * @property {ImageBitmap} [bitmap]
 * @property {string} [status]
 * @property {string} [shader]
 * @property {string} [explanation]
 * @property {{ message: string, line?: number }} [error]
 */

// A GPU cannot be interrupted, so its work is kept short. The first picture is tiny, and a slow one grows no larger. And a
// thread fails once its loops pass a limit, which is raised only if the picture that met it was quick.
const TURN_LIMITS = [1000, 6000, 35_000, 200_000];
const HEIGHTS = [4, 20, 80, 160, 320];
const SLOW_MS = 1000;

const canvas = new OffscreenCanvas(1, 1);
const gpu = new GPU({ mode: 'async', canvas, bounds: 'clamp' });

/** @type {Job} */
let latest;
let isBusy = false;

/** @param {Report} report */
const send = (report) => postMessage(report, { transfer: report.bitmap ? [report.bitmap] : [] });

/** @param {import('./kernelc.mjs').IKernelRunShortcut} kernel */
function reportOn(kernel) {
  const builds = kernel.explain();
  const { shader, schedule } = builds[builds.length - 1];
  const remarks = new Set(builds.flatMap((build) => build.remarks));
  return { shader, explanation: [`schedule: ${schedule || 'one cell per invocation'}`, ...remarks].join('\n\n') };
}

/** @type {(job: Job, turnLimit?: number) => Promise<void>} */
async function render(job, turnLimit = TURN_LIMITS[0]) {
  const { number, source, file, steps = 1 } = job;
  const words = wordsOf(job.values);
  const graphical = /\bthis\s*\.\s*color\b/.test(source.replace(/\/\/.*/g, ''));
  const kernel = gpu.createKernel(source, { file, graphical, pipeline: !graphical, tune: 'off', turnLimit });
  let start = 0;
  let isTiny = true;

  /** @type {(sketch: Sketch, count: number, isSettled: boolean) => Promise<number>} */
  async function draw(sketch, count, isSettled) {
    start = performance.now();
    isTiny = sketch.size[1] === HEIGHTS[0];
    await sketch.draw(count);
    const ms = performance.now() - start;
    const { backend, name } = gpu.deviceInfo ?? {};
    const status = `${sketch.size.join(' × ')} in ${ms.toFixed(1)} ms · ${backend === 'webgpu' ? 'WebGPU' : 'WebGL 2'} · ${name}`;
    // The tiniest pictures would only flicker.
    const isShown = isSettled || ms > SLOW_MS / 10 || sketch.size[1] === HEIGHTS.at(-1);
    send({ number, isSettled, ...(isShown && !isTiny && { bitmap: canvas.transferToImageBitmap(), status }) });
    return ms;
  }

  try {
    let sketch = new Sketch(kernel, words, []);
    for (const height of HEIGHTS) {
      sketch = new Sketch(kernel, words, [1.5 * height, height]);
      const ms = await draw(sketch, 1, false);
      if (job !== latest) return;
      if (height === HEIGHTS[0]) send({ number, ...reportOn(kernel) });
      // The first picture of a size may have waited for a compiler, so a second one decides.
      if (height > HEIGHTS[0] && ms > SLOW_MS && (await draw(sketch, 1, false)) > SLOW_MS) break;
    }
    // The optimiser compiles for one size, so it waits until that is known.
    kernel.setTune('always');
    await draw(sketch, 1, true);
    send({ number, isSettled: true, ...reportOn(kernel) });
    while (sketch.moves && job === latest) {
      await draw(sketch, steps, true);
      await new Promise(requestAnimationFrame);
    }
  } catch (error) {
    const higher = TURN_LIMITS.find((limit) => limit > turnLimit);
    // The first picture is tiny, so nearly all of its time went on compiling.
    const isQuick = isTiny || performance.now() - start < SLOW_MS;
    if (!higher || !isQuick || !String(error).includes('passed the limit of')) throw error;
    if (job === latest) await render(job, higher);
  } finally {
    kernel.destroy();
  }
}

onmessage = async ({ data }) => {
  latest = data;
  if (isBusy) return;
  isBusy = true;
  for (let job; job !== latest; ) {
    const { number } = (job = latest);
    await render(job).catch(({ message, file, line }) => {
      // The editor shows the line itself. An error with no place in the kernel names this script's, which would mislead.
      const text = message.replace(/\n *\d* \|.*/g, '');
      const error = file === latest.file ? { message: text, line } : { message: text.replace(/^\S+ error: /, '') };
      send({ number, isSettled: true, error });
    });
  }
  isBusy = false;
};
