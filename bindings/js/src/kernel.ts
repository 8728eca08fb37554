/* eslint-disable @typescript-eslint/no-explicit-any -- gpu.js's typings leave these open. */
// A kernel as its user holds it: a function with gpu.js's settings and setters.
import { newCanvas, orderedPixels, resize } from './canvas';
import { CpuRunner } from './cpu-runner';
import { DeviceRunner } from './device-runner';
import { oneOf, refuse, rendered } from './errors';
import { type AddedFunction, addedFunction, addedFunctions, nativeFunction, nativeFunctions } from './functions';
import type { GPU } from './gpu';
import { hostArrayOf } from './host-arrays';
import { sizesOf } from './input';
import { toJSON } from './json';
import { BOUNDS, TUNES, capacityOf, turnLimitOf } from './program';
import { REFUSED_METHODS, type RefusedMethods, refuseClass, refuseContext, refusePlugins } from './refusals';
import type { Runner } from './runner';
import { BACKENDS, Session, isDeviceAvailable } from './session';
import { Source } from './source';
import { type Task, runNow } from './task';
import { Texture } from './texture';
import type * as T from './types';

/** The names that gpu.js 1 had. */
const OLD_SETTINGS: Record<string, string> = {
  dimensions: 'output',
  outputToTexture: 'pipeline',
  outputImmutable: 'immutable',
};

/** A base whose instances are functions, which call their own invoke(). */
class Callable {
  constructor() {
    const call = (...values: unknown[]): unknown => (call as unknown as Kernel).invoke(values);
    return Object.setPrototypeOf(call, new.target.prototype);
  }
}
Object.setPrototypeOf(Callable.prototype, Function.prototype);

// eslint-disable-next-line @typescript-eslint/no-empty-object-type, @typescript-eslint/no-unsafe-declaration-merging
export interface Kernel extends RefusedMethods {}

// eslint-disable-next-line @typescript-eslint/no-unsafe-declaration-merging -- The loop below the class defines them.
export class Kernel extends Callable {
  static mode: T.GPUMode | T.GPUInternalMode = 'gpu';
  static features: T.IKernelFeatures = {
    kernelMap: true,
    isIntegerDivisionAccurate: true,
    isFloatRead: true,
    isTextureFloat: true,
    isDrawBuffers: true,
    maxTextureSize: 16384,
    channelCount: 4,
  };

  static getFeatures(): T.IKernelFeatures {
    return this.features;
  }

  static get isSupported(): boolean {
    return this.mode === 'cpu' || isDeviceAvailable();
  }

  source: string | T.IKernelJSON;
  gpu: GPU;
  output: number[] = null as unknown as number[];
  constants: T.IConstants = null as unknown as T.IConstants;
  constantTypes: T.IKernelValueTypes | null = null;
  /** In the order that they were given in. */
  argumentTypes: string[] | null = null;
  functions: AddedFunction[];
  nativeFunctions: T.IGPUNativeFunction[];
  injectedNative: string | null;
  subKernels: T.ISubKernel[] = [];
  graphical = false;
  pipeline = false;
  immutable = false;
  asyncMode: boolean;
  randomSeed: number | null = null;
  canvas: any;
  /** Whether it has been called. */
  built = false;
  /** Unlike in gpu.js, a kernel that the device cannot run is an error and never moves to the CPU. */
  fallbackReason: string | null = null;

  // kernelc's own settings. Each starts as its GPU's.
  bounds: T.Bounds;
  tune: T.Tune;
  backend: T.Backend;
  device: number | undefined;
  doubles: boolean;
  capacity: number;
  trapNaN: boolean;
  turnLimit: number;
  /** Set if its source is the text of a whole file, which has this name in messages. */
  readonly file: string | null;
  entry: string | null = null;

  // These only tune gpu.js, and change nothing.
  debug = false;
  dynamicArguments = false;
  dynamicOutput = false;
  fixIntegerDivisionAccuracy = false;
  loopMaxIterations = 0;
  optimizeFloatMemory = false;
  precision: T.Precision | null = null;
  returnType: string | null = null;
  strictIntegers = false;
  tactic: T.Tactic = 'precision';
  useLegacyEncoder = false;
  validate = true;

  /** @internal */
  readonly text: Source;
  /** @internal How many runs came before, which Math.random() depends on. */
  runs = 0;
  /** @internal The same as argumentTypes, if they were given by name. */
  typesByName: T.IKernelValueTypes | undefined;
  /** @internal */
  private readonly runner: Runner;
  /** @internal */
  private isDestroyed = false;

  /** @internal */
  constructor(source: unknown, settings: T.IGPUKernelSettings, gpu: GPU) {
    super();
    if (!(gpu?.session instanceof Session)) refuseClass(new.target.name, 'use gpu.createKernel()');
    this.file = settings.file ?? null;
    this.text = this.file === null ? Source.ofFunction(source, 'a kernel') : Source.ofFile(source, this.file);
    this.source = this.text.written;
    this.gpu = gpu;
    // A kernel that a pipeline makes has no earlier settings to go back to.
    gpu.session.scope?.restoreAtEnd(this, () => undefined);
    this.runner = new.target.mode === 'cpu' ? new CpuRunner(this, gpu.session) : new DeviceRunner(this, gpu.session);
    this.functions = addedFunctions(gpu.functions);
    this.nativeFunctions = nativeFunctions(gpu.nativeFunctions);
    this.injectedNative = gpu.injectedNative;
    this.asyncMode = gpu.session.isAsync;
    this.canvas = gpu.canvas ??= settings.canvas ?? newCanvas();
    ({
      bounds: this.bounds,
      tune: this.tune,
      backend: this.backend,
      device: this.device,
      doubles: this.doubles,
      capacity: this.capacity,
      trapNaN: this.trapNaN,
      turnLimit: this.turnLimit,
    } = gpu.options);

    for (const [given, value] of Object.entries(settings)) {
      const name = OLD_SETTINGS[given] ?? given;
      const setter: unknown = Reflect.get(this, `set${name.charAt(0).toUpperCase()}${name.slice(1)}`);
      if (value === undefined || value === null) continue;
      if (typeof setter === 'function') setter.call(this, value);
      else if (name === 'plugins' && Object.keys(value).length > 0) refusePlugins();
    }
  }

  get argumentNames(): string[] {
    return this.text.parameters;
  }

  /** What it last gave, if it has `pipeline` and overwrites its texture. */
  get texture(): Texture {
    return this.runner.textures.get('result') as Texture;
  }

  get mappedTextures(): Texture[] | undefined {
    return this.subKernels.map(({ property }) => this.runner.textures.get(String(property)) as Texture);
  }

  /** gpu.js has a kernel behind the function that calls it. Here they are one. */
  get kernel(): Kernel {
    return this;
  }

  /** @internal */
  invoke(values: unknown[]): unknown {
    const { session } = this.gpu;
    const isDeferred = session.scope?.isDeferred ?? this.asyncMode;
    const task = this.taskFor(values, isDeferred && !(session.scope && this instanceof CPUKernel));
    this.built = true;
    return isDeferred && !session.scope ? session.runLater(task) : runNow(task);
  }

  /** @internal */
  private taskFor(values: unknown[], isDeferred: boolean): Task<unknown> {
    return this.isDestroyed || this.gpu.session.isDestroyed ? this.refusal() : this.runner.call(values, isDeferred);
  }

  /** @internal A task, so that an asynchronous call rejects. */
  // eslint-disable-next-line require-yield
  private *refusal(): Task<never> {
    this.gpu.session.requireAlive('this kernel');
    refuse('this kernel has been destroyed', 'call destroy() after its last use');
  }

  run(...values: T.KernelVariable[]): T.KernelVariable {
    return this.invoke(values) as T.KernelVariable;
  }

  /** A kernel is compiled by its first call, when the types of its arguments are known. */
  build(..._values: T.KernelVariable[]): void {
    this.gpu.session.requireAlive('this kernel');
    this.built = true;
  }

  /** Calls the kernel without blocking, whatever its mode. */
  exec(...values: T.KernelVariable[]): Promise<any> {
    const { session } = this.gpu;
    if (session.scope) refuse('exec() cannot be used inside a pipeline', 'call the kernel itself');
    return session.runLater(this.taskFor(values, true));
  }

  /** The last picture's bytes: red, green, blue and alpha, top row first. With `flip`, the bottom row is first. */
  getPixels(flip = false): Uint8ClampedArray {
    const { runner } = this;
    const { session } = this.gpu;
    function* read(): Task<Uint8ClampedArray> {
      session.requireAlive('this kernel');
      const picture = yield* runner.picture();
      if (!picture) refuse('this kernel has drawn no picture', 'set graphical: true, and call it before getPixels()');
      return orderedPixels(picture.data, picture.height, flip);
    }
    return (this.asyncMode ? session.runLater(read()) : runNow(read())) as Uint8ClampedArray;
  }

  get context(): any {
    return this.gpu.context;
  }

  /** One for each shader that its calls have compiled so far. */
  explain(): T.Explanation[] {
    return this.runner.builds().map((build) => ({ ...build, remarks: build.remarks.map(rendered) }));
  }

  /** Programs for gpu.js put this in the GLSL of their native functions. */
  getVariablePrecisionString(): string {
    return 'highp';
  }

  toJSON(): T.IKernelJSON {
    return toJSON(this);
  }

  /** Its textures stay. */
  destroy(_removeCanvasReferences?: boolean): void {
    this.isDestroyed = true;
    this.runner.destroy();
    const position = this.gpu.kernels.indexOf(this);
    if (position >= 0) this.gpu.kernels.splice(position, 1);
  }

  /** @internal With no `output`, a kernel of one argument has a thread for each of its cells, as in gpu.js. */
  gridFor(values: unknown[], filesOutput?: number[]): number[] {
    const [only] = values;
    const output = this.output ?? filesOutput;
    if (!output && (values.length !== 1 || typeof only !== 'object'))
      refuse('this kernel has no output size', 'give one, as in .setOutput([width, height])');
    const grid = output ? sizesOf(output, 'the output') : only instanceof Texture ? only.output : gridOf(only);
    if (this.graphical && grid.length !== 2)
      refuse(`a graphical kernel's output is [${grid.join(', ')}]`, 'give it two sizes: [width, height]');
    return grid;
  }

  /** @internal Types go by position where a minifier has renamed the parameters. */
  declaredType(parameters: string[], position: number): unknown {
    const types = this.typesByName;
    const fitsNames = types && Object.keys(types).every((name) => parameters.includes(name));
    return fitsNames ? types[parameters[position]] : this.argumentTypes?.[position];
  }

  /** @internal */
  sizedCanvas(grid: number[]): object {
    resize(this.canvas, grid);
    return this.canvas;
  }

  /** @internal For the settings that its shaders depend on. */
  private change(settings: Partial<Kernel>): this {
    this.runner.invalidate();
    return Object.assign(this, settings);
  }

  /** @internal What a pipeline sets holds only for its own run. */
  private restoreAfterPipeline(): void {
    const { output, constants } = this;
    this.gpu.session.scope?.restoreAtEnd(this, () => {
      this.output = output;
      if (this.constants !== constants) this.change({ constants });
    });
  }

  setOutput(output: T.Sizes): this {
    this.restoreAfterPipeline();
    this.output = sizesOf(output, 'the output');
    if (this.graphical && this.output.length === 2) this.sizedCanvas(this.output);
    return this;
  }

  setGraphical(graphical: boolean): this {
    if (graphical && this.output?.length === 2) this.sizedCanvas(this.output);
    return this.change({ graphical });
  }

  /** Numbers and arrays are read at the next call, and then fixed. A texture is read at every call. */
  setConstants<Constants = T.IConstants>(constants: Constants & object): this {
    this.restoreAfterPipeline();
    return this.change({ constants: constants as T.IConstants });
  }

  setRandomSeed(randomSeed: number): this {
    return this.change({ randomSeed, runs: 0 });
  }

  addFunction<Args extends T.ThreadKernelVariable[]>(
    source: T.GPUFunction<Args>,
    settings?: T.IFunctionSettings,
  ): this {
    return this.change({ functions: [...this.functions, addedFunction(source, settings)] });
  }

  addNativeFunction(name: string, source: string, _settings?: T.IGPUFunctionSettings): this {
    return this.change({ nativeFunctions: [...this.nativeFunctions, nativeFunction(name, source)] });
  }

  setFunctions(functions: unknown): this {
    return this.change({ functions: [...this.functions, ...addedFunctions(functions)] });
  }

  setNativeFunctions(functions: T.IGPUNativeFunction[]): this {
    return this.change({ nativeFunctions: [...this.nativeFunctions, ...nativeFunctions(functions)] });
  }

  setContext(context: any): this {
    return context === this.context ? this : refuseContext();
  }

  addSubKernel(part: T.ISubKernel): this {
    return this.change({ subKernels: [...this.subKernels, part] });
  }
  setSubKernels(subKernels: T.ISubKernel[]): this {
    return this.change({ subKernels });
  }
  setInjectedNative(injectedNative: string): this {
    return this.change({ injectedNative });
  }
  setConstantTypes(constantTypes: T.IKernelValueTypes): this {
    return this.change({ constantTypes });
  }
  setBounds(bounds: T.Bounds): this {
    return this.change({ bounds: oneOf('bounds', bounds, BOUNDS) });
  }
  setTune(tune: T.Tune): this {
    return this.change({ tune: oneOf('tune', tune, TUNES) });
  }
  setBackend(backend: T.Backend): this {
    return this.change({ backend: oneOf('backend', backend, BACKENDS) });
  }
  setDevice(device: number): this {
    return this.change({ device });
  }
  setCapacity(capacity: number): this {
    return this.change({ capacity: capacityOf(capacity) });
  }
  setTrapNaN(trapNaN: boolean): this {
    return this.change({ trapNaN });
  }
  setTurnLimit(turnLimit: number): this {
    return this.change({ turnLimit: turnLimitOf(turnLimit) });
  }
  setEntry(entry: string): this {
    return this.change({ entry });
  }
  setDoubles(doubles: boolean): this {
    return this.change({ doubles });
  }

  setArgumentTypes(given: T.IKernelValueTypes | string[] | null): this {
    const types = given ?? [];
    this.typesByName = Array.isArray(types) ? undefined : types;
    this.argumentTypes = Object.values(types);
    return this;
  }

  setPipeline(pipeline: boolean): this {
    return Object.assign(this, { pipeline });
  }
  setImmutable(immutable: boolean): this {
    return Object.assign(this, { immutable });
  }
  setAsyncMode(asyncMode: boolean): this {
    return Object.assign(this, { asyncMode: asyncMode || this.gpu.session.isAsync });
  }
  setCanvas(canvas: any): this {
    return Object.assign(this, { canvas });
  }

  setDebug(debug: boolean): this {
    return Object.assign(this, { debug });
  }
  setDynamicArguments(dynamicArguments: boolean): this {
    return Object.assign(this, { dynamicArguments });
  }
  setDynamicOutput(dynamicOutput: boolean): this {
    return Object.assign(this, { dynamicOutput });
  }
  setFixIntegerDivisionAccuracy(fixIntegerDivisionAccuracy: boolean): this {
    return Object.assign(this, { fixIntegerDivisionAccuracy });
  }
  setLoopMaxIterations(loopMaxIterations: number): this {
    return Object.assign(this, { loopMaxIterations });
  }
  setOptimizeFloatMemory(optimizeFloatMemory: boolean): this {
    return Object.assign(this, { optimizeFloatMemory });
  }
  setPrecision(precision: T.Precision): this {
    return Object.assign(this, { precision });
  }
  setReturnType(returnType: string): this {
    return Object.assign(this, { returnType });
  }
  setStrictIntegers(strictIntegers: boolean): this {
    return Object.assign(this, { strictIntegers });
  }
  setTactic(tactic: T.Tactic): this {
    return Object.assign(this, { tactic });
  }
  setUseLegacyEncoder(useLegacyEncoder: boolean): this {
    return Object.assign(this, { useLegacyEncoder });
  }

  // gpu.js keeps these from its first version.
  setDimensions(output: T.Sizes): this {
    return this.setOutput(output);
  }
  setOutputToTexture(pipeline: boolean): this {
    return this.setPipeline(pipeline);
  }
  setHardcodeConstants(_flag: boolean): this {
    return this;
  }
  setWarnVarUsage(_flag: boolean): this {
    return this;
  }
  getCanvas(): any {
    return this.canvas;
  }
  getWebGl(): any {
    return this.context;
  }
}

for (const [name, [cause, help]] of Object.entries(REFUSED_METHODS)) {
  Object.defineProperty(Kernel.prototype, name, {
    value: () => refuse(cause, help),
    writable: true,
    configurable: true,
  });
}

function gridOf(array: unknown): number[] {
  const { element, shape } = hostArrayOf(array, 'the argument', false);
  return sizesOf((element === 'unorm8' ? shape.slice(0, -1) : shape).reverse(), "the argument's size");
}

export class CPUKernel extends Kernel {
  static override mode: T.GPUMode = 'cpu';
}
