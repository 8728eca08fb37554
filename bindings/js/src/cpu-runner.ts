// The modes `cpu` and `dev`: the JavaScript engine calls the kernel's function once for each thread.
import { Canvas, type Pixels, contextOf, paint } from './canvas';
import { entriesOf } from './constants';
import { cpuArgument, cpuConstant, cpuTexture, rowsOfPixels, sample, takeCpuChanges } from './cpu-arrays';
import { type Linked, indicesOn, isJavaScript, link } from './cpu-link';
import { type Build, type NamedFunction, platform } from './device';
import { kindOf, refuse } from './errors';
import { calledFunctions, isMentioned } from './functions';
import { isList } from './host-arrays';
import { product } from './input';
import type { Kernel } from './kernel';
import { asFloats, nested } from './results';
import { type Runner, named } from './runner';
import type { Session } from './session';
import type { Task } from './task';
import type { TypedArray } from './types';

/** About how long a deferred call computes between two chances to pause. */
const SLICE_MS = 2;

/** One output's numbers. Its shape follows from the first thread that gives any. */
class Output {
  data: Float64Array | undefined;
  components = 0;

  constructor(
    readonly name: string,
    private readonly cells: number,
    /** For the threads that give nothing. */
    private readonly blank: number,
  ) {}

  store(cell: number, value: unknown): void {
    if (value === undefined) return;
    const components = typeof value === 'number' || !isList(value) ? 0 : value.length;
    if (!this.data) {
      this.components = components;
      this.data = new Float64Array(this.cells * (components || 1)).fill(this.blank);
    }
    const first = components > 0 ? (value as unknown[])[0] : value;
    if (components !== this.components || (typeof first === 'object' && first !== null)) {
      refuse(
        `the output '${this.name}' is given ${kindOf(value)} that does not fit it`,
        'return a number, or an array of numbers of one length',
      );
    }
    if (components > 0) this.data.set(value as number[], cell * components);
    else this.data[cell] = value as number;
  }

  *numbers(doubles: boolean): Task<TypedArray> {
    return yield* asFloats(this.data ?? new Float64Array(this.cells).fill(this.blank), doubles);
  }
}

/** The kernel's `this`, for one call. */
class Thread {
  readonly thread = { x: 0, y: 0, z: 0 };
  readonly output: { x: number; y: number; z: number };
  readonly sample = sample;
  readonly outputs = new Map<string, Output>();
  pixels: Uint8ClampedArray | undefined;
  cell = 0;

  constructor(
    readonly grid: number[],
    readonly constants: Record<string, unknown>,
  ) {
    const [x, y = 1, z = 1] = grid;
    this.output = { x, y, z };
  }

  readonly color = (red: number | number[], green?: number, blue?: number, alpha = 1): void => {
    if (typeof red !== 'number' && isList(red)) return this.color(...(red as [number]));
    const pixels = (this.pixels ??= new Uint8ClampedArray(4 * product(this.grid)));
    const first = 4 * this.cell;
    pixels[first] = Math.round(255 * (red as number));
    pixels[first + 1] = Math.round(255 * (green as number));
    pixels[first + 2] = Math.round(255 * (blue as number));
    pixels[first + 3] = Math.round(255 * alpha);
  };

  outputNamed(name: string, blank = NaN): Output {
    let output = this.outputs.get(name);
    if (!output) this.outputs.set(name, (output = new Output(name, product(this.grid), blank)));
    return output;
  }
}

function runThreads({ body, globals }: Linked, thread: Thread, values: unknown[], end: number): void {
  const { x: width, y: height } = thread.output;
  Object.assign(globalThis, globals);
  try {
    for (; thread.cell < end; thread.cell++) {
      const { cell } = thread;
      thread.thread.x = cell % width;
      thread.thread.y = Math.floor(cell / width) % height;
      thread.thread.z = Math.floor(cell / width / height);
      const result: unknown = Reflect.apply(body, thread, values);
      if (typeof result === 'object' && result !== null && !isList(result)) {
        for (const [name, field] of Object.entries(result)) thread.outputNamed(name).store(cell, field);
      } else if (result !== undefined) {
        thread.outputNamed('result').store(cell, result);
      }
    }
  } finally {
    for (const name of Object.keys(globals)) Reflect.deleteProperty(globalThis, name);
  }
}

/** What is read at the first call. */
interface Fixed {
  helpers: NamedFunction[];
  constants: Record<string, unknown>;
  /** How many indices the kernel puts on each. */
  parameters: number[];
  mayWrite: boolean;
}

const ASSIGNMENT = String.raw`(\+\+|--|(\*\*|<<|>>>?|&&|\|\||\?\?|[-+*/%&|^])?=(?![=>]))`;
/** Atomics, a method that changes an array, and an assignment to an element or a field. */
const WRITE = new RegExp(
  String.raw`\bAtomics\b|\.(fill|set|sort|reverse|copyWithin)\(|(\]|\.[a-z_$][\w$]*)\s*${ASSIGNMENT}|(\+\+|--)\s*[\w$]+[.[]`,
  'i',
);

/** Whether code may change an argument. There is no compiler here to tell that from a write to an array of its own. */
const mayWrite = (code: string): boolean => WRITE.test(code.replace(/\b(const|let|var)\s*\[[^\]]*\]/g, ''));

export class CpuRunner implements Runner {
  private fixed: Fixed | undefined;
  readonly textures = new Map<string, unknown>();
  private lastPicture: Pixels | undefined;

  constructor(
    private readonly kernel: Kernel,
    private readonly session: Session,
  ) {}

  invalidate(): void {
    this.fixed = undefined;
  }

  destroy(): void {
    this.invalidate();
  }

  builds(): Build[] {
    return [];
  }

  private fix(): Fixed {
    const { text, file, functions, nativeFunctions, subKernels, constants } = this.kernel;
    if (file !== null) refuse('a kernel with the setting file cannot run on the CPU', 'give createKernel a function');
    const helpers = calledFunctions(text, [...functions, ...nativeFunctions.filter(isJavaScript)], subKernels);
    for (const { name } of nativeFunctions) {
      if (helpers.some(({ names }) => names.includes(name)) || !isMentioned(name, text, helpers)) continue;
      refuse(
        `the native function '${name}' is GLSL, which cannot run on the CPU`,
        'add one of the same name in JavaScript too, with addFunction()',
      );
    }
    const all = [text.text, ...helpers.map(({ source }) => source.text)].join('\n');
    const fixed = entriesOf(constants ?? {}).map(([name, value]) => [
      name,
      cpuConstant(value, name, indicesOn(`constants.${name}`, all)),
    ]);
    const body = text.text.slice(text.text.search(/\)|=>/));
    return {
      helpers,
      constants: Object.fromEntries(fixed),
      parameters: text.parameters.map((name) => indicesOn(name, body)),
      mayWrite: mayWrite(all),
    };
  }

  *call(given: unknown[], isDeferred: boolean): Task<unknown> {
    const { kernel, session } = this;
    const { helpers, constants, parameters, mayWrite } = (this.fixed ??= this.fix());
    const grid = kernel.gridFor(given);
    const keeps = kernel.pipeline && !session.scope;
    const givesPicture = kernel.pipeline || session.scope !== undefined;
    // A deferred call goes on after its caller has, so it needs its own copies. A write needs the array itself.
    const pauses = isDeferred && !mayWrite;
    const values = given.map((value, i) => cpuArgument(value, `argument ${i + 1}`, pauses, parameters[i]));
    const thread = new Thread(grid, constants);
    const linked = link(kernel.text, helpers, thread, (part, result) =>
      thread.outputNamed(part, 0).store(thread.cell, result),
    );
    // Deferred calls finish in the order in which they were made.
    const [earlier, finish] = pauses ? session.takeTurn() : [];
    try {
      if (earlier) yield (done) => void earlier.then(done);
      for (let cells = product(grid), slice = pauses ? 1 : cells; thread.cell < cells; ) {
        const start = performance.now();
        runThreads(linked, thread, values, Math.min(cells, thread.cell + slice));
        if (performance.now() - start < SLICE_MS) slice *= 2;
        if (pauses) yield;
      }
      if (mayWrite) given.forEach((value, i) => takeCpuChanges(value, values[i]));
      return yield* this.results(thread, helpers, keeps, givesPicture);
    } finally {
      finish?.();
    }
  }

  private *results(thread: Thread, helpers: NamedFunction[], keeps: boolean, givesPicture: boolean): Task<unknown> {
    const { doubles, immutable, graphical } = this.kernel;
    const { grid } = thread;
    const parts = helpers.flatMap(({ part }) => (part === undefined ? [] : [thread.outputNamed(part, 0)]));
    if (graphical) {
      const picture = this.show(thread);
      if (parts.length === 0) return givesPicture ? rowsOfPixels(picture) : undefined;
    }
    const returned = [...thread.outputs.values()].filter((output) => !parts.includes(output));
    const outputs = [...(returned.length > 0 ? returned : [thread.outputNamed('result')]), ...parts];
    const results: unknown[] = [];
    for (const output of outputs) {
      const data = yield* output.numbers(Boolean(doubles));
      const shape = [...[...grid].reverse(), ...(output.components ? [output.components] : [])];
      const result = yield* nested(data, shape);
      results.push(
        keeps ? cpuTexture(result, data, shape, grid, immutable ? undefined : this.textures.get(output.name)) : result,
      );
      if (keeps && !immutable) this.textures.set(output.name, results.at(-1));
    }
    return named(
      outputs.map(({ name }) => name),
      results,
    );
  }

  // eslint-disable-next-line require-yield -- The picture is in the host's memory already.
  *picture(): Task<Pixels | undefined> {
    return this.lastPicture;
  }

  private show({ grid, pixels }: Thread): Pixels {
    const [width, height] = grid;
    const picture = (this.lastPicture = { width, height, data: pixels ?? new Uint8ClampedArray(4 * width * height) });
    const canvas = this.kernel.sizedCanvas(grid);
    if (canvas instanceof Canvas) canvas.picture = picture;
    if (contextOf(canvas)) paint(canvas, picture.data, grid);
    else if (platform.page?.isImage(canvas))
      refuse("the kernel's canvas has a context other than 2d, which the CPU cannot draw on", 'give it a new canvas');
    return picture;
  }
}
