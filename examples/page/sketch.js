// A typed kernel at one size: its arguments, its steps and its picture.

/** @import { GPU, IKernelRunShortcut, KernelVariable, Texture } from './kernelc.mjs' */

const WORDS = ['time', 'step', 'photo', 'noise'];
const start = performance.now();
/** @type {Promise<Blob> | undefined} */
let photo;

/** @param {string} text What stands in the field of arguments. */
export function wordsOf(text) {
  const words = text.split(/[\s,]+/).filter(Boolean);
  const wrong = words.find((word) => !WORDS.includes(word) && Number.isNaN(Number(word)));
  if (wrong) throw new Error(`the argument '${wrong}' is neither a number nor one of ${WORDS.join(', ')}`);
  return words;
}

/** @type {(word: string, width: number, height: number) => Promise<KernelVariable>} */
async function firstValue(word, width, height) {
  if (word === 'noise') return Array.from({ length: height }, () => new Float32Array(width).map(Math.random));
  if (word !== 'photo') return Number(word);
  photo ??= fetch('photo.png').then((response) => response.blob());
  return createImageBitmap(await photo, { resizeWidth: width, resizeHeight: height, resizeQuality: 'high' });
}

/** Puts a kernel's numbers on a scale from dark blue through red to pale yellow. */
const SHADE = `function shade(cells, least, most) {
  const cell = cells[this.thread.y][this.thread.x];
  const level = ((typeof cell === 'number' ? cell : cell[0]) - least) / (most - least || 1);
  this.color(0.04 + 1.5 * level, 0.05 + 0.9 * level * level, 0.14 + level - 1.6 * level * level + 1.15 * level ** 3);
}`;

/** @type {WeakMap<GPU, IKernelRunShortcut>} */
const shaders = new WeakMap();

/** @type {(gpu: GPU, cells: Texture) => Promise<void>} */
async function shade(gpu, cells) {
  const kernel = shaders.get(gpu) ?? gpu.createKernel(SHADE, { graphical: true });
  shaders.set(gpu, kernel);
  await kernel.setOutput(cells.output)(cells, await gpu.min(cells), await gpu.max(cells));
}

export class Sketch {
  step = 0;
  /** @type {KernelVariable[] | undefined} */
  values;

  /**
   * @param {IKernelRunShortcut} kernel It is graphical, or else gives textures.
   * @param {string[]} words
   * @param {number[]} size
   */
  constructor(kernel, words, size) {
    this.kernel = kernel;
    this.words = words;
    this.size = size;
  }

  get moves() {
    return this.words.some((word) => word === 'time' || word === 'step' || (word === 'noise' && !this.kernel.graphical));
  }

  /** @param {number} steps How many to take, before the picture goes to the GPU's canvas. */
  async draw(steps) {
    const { kernel, words, size } = this;
    const values = (this.values ??= await Promise.all(words.map((word) => firstValue(word, size[0], size[1]))));
    /** @type {Texture[]} */
    let outputs = [];
    kernel.setOutput(size);
    for (const end = this.step + steps; this.step < end; this.step++) {
      /** @type {Record<string, number>} */
      const clocks = { time: (performance.now() - start) / 1000, step: this.step };
      const result = /** @type {Texture} */ (await kernel(...words.map((word, i) => clocks[word] ?? values[i])));
      outputs = result === undefined ? [] : result.constructor === Object ? Object.values(result) : [result];
      const fed = [...outputs];
      words.forEach((word, i) => word === 'noise' && fed.length > 0 && (values[i] = fed.shift()));
    }
    if (!kernel.graphical) await shade(kernel.gpu, outputs[outputs.length - 1]);
  }
}
