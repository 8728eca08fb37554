/* eslint-disable @typescript-eslint/no-explicit-any -- gpu.js's typings leave these open. */
import { type Device, platform } from './device';
import { kindOf, oneOf, refuse } from './errors';
import { addedFunction, addedFunctions, nativeFunction, nativeFunctions, subKernels } from './functions';
import { fromJSON } from './json';
import { CPUKernel, Kernel } from './kernel';
import { operate, zeros } from './operations';
import { combine, createPipeline } from './pipeline';
import { BOUNDS, TUNES, capacityOf, turnLimitOf } from './program';
import { refuseContext } from './refusals';
import { BACKENDS, Session, isDeviceAvailable } from './session';
import type { Texture } from './texture';
import type * as T from './types';

const MODES = ['gpu', 'cpu', 'dev', 'async', 'webgpu', 'webasm', 'headlessgl', 'webgl', 'webgl2'];
/** These leave the choice of a device to the package. The others fail where there is none. */
const OPEN_MODES = [undefined, 'async', 'webasm'];

let hasAnnouncedCpu = false;

export class GPU {
  static get isGPUSupported(): boolean {
    return isDeviceAvailable();
  }
  static get isHeadlessGLSupported(): boolean {
    return !platform.page && isDeviceAvailable();
  }
  static get isKernelMapSupported(): boolean {
    return isDeviceAvailable();
  }
  static get isSinglePrecisionSupported(): boolean {
    return isDeviceAvailable();
  }
  /** The mode `webgpu` runs on any device. In a page, these two say whether that will be WebGPU's. */
  static get isWebGPUSupported(): boolean {
    return platform.page?.hasWebGPU() ?? isDeviceAvailable();
  }
  static async isWebGPUAvailable(): Promise<boolean> {
    return platform.page?.hasAdapter() ?? isDeviceAvailable();
  }

  static readonly isWebAssemblySupported: boolean = true;
  // These are a page's.
  static readonly isCanvasSupported: boolean = 'HTMLCanvasElement' in globalThis;
  static readonly isOffscreenCanvasSupported: boolean = 'OffscreenCanvas' in globalThis;
  static get isWebGL2Supported(): boolean {
    return Boolean(platform.page) && isDeviceAvailable();
  }
  static get isWebGLSupported(): boolean {
    return GPU.isWebGL2Supported;
  }
  static get isGPUHTMLImageArraySupported(): boolean {
    return GPU.isWebGL2Supported;
  }

  /** Arguments are always checked. */
  static disableValidation(): void {}
  static enableValidation(): void {}

  /** 'cpu' if there was no device. */
  mode: string;
  Kernel: typeof Kernel;
  kernels: Kernel[] = [];
  functions: T.GPUFunction[];
  nativeFunctions: T.IGPUNativeFunction[];
  injectedNative: string | null;
  canvas: any;

  /** @internal */
  readonly session: Session;
  private readonly standInContext = {};
  /** @internal Undefined on the CPU. */
  readonly device: Device | undefined;
  /** @internal */
  readonly options: Required<Omit<T.Options, 'device'>> & { device: number | undefined };

  constructor(given?: T.IGPUSettings) {
    const settings = given ?? {};
    const mode = settings.mode ? oneOf('mode', settings.mode as string, MODES) : undefined;
    if (settings.context) refuseContext();
    this.options = {
      bounds: oneOf('bounds', settings.bounds ?? 'zero', BOUNDS),
      tune: oneOf('tune', settings.tune ?? 'auto', TUNES),
      backend: oneOf('backend', settings.backend ?? 'auto', BACKENDS),
      device: settings.device,
      doubles: Boolean(settings.doubles),
      capacity: capacityOf(settings.capacity ?? 128),
      trapNaN: Boolean(settings.trapNaN),
      turnLimit: turnLimitOf(settings.turnLimit ?? 0),
    };
    this.canvas = settings.canvas ?? null;
    this.functions = addedFunctions(settings.functions);
    this.nativeFunctions = nativeFunctions(settings.nativeFunctions);
    this.injectedNative = settings.injectedNative ?? null;
    this.session = new Session(mode === 'async' || mode === 'webgpu');

    this.mode = mode ?? 'gpu';
    if (mode !== 'cpu' && mode !== 'dev') {
      try {
        this.device = this.session.open(this.options);
      } catch (error) {
        if (!OPEN_MODES.includes(mode) || this.options.backend !== 'auto' || this.options.device !== undefined)
          refuse((error as Error).message);
        if (!hasAnnouncedCpu)
          console.warn(`kernelc: kernels run in cpu mode, as plain JavaScript, because ${(error as Error).message}`);
        hasAnnouncedCpu = true;
        this.mode = 'cpu';
      }
    }
    this.Kernel = this.device ? Kernel : CPUKernel;
  }

  /** A page's hidden WebGL context, which is replaced after a loss. Elsewhere it is an object that stands for one. */
  get context(): any {
    return this.canvas && ([...this.session.devices].at(-1)?.context ?? this.standInContext);
  }

  /** Undefined on the CPU. In a page's asynchronous modes, it is blank until the first call has finished. */
  get deviceInfo(): T.DeviceInfo | undefined {
    return this.device?.info();
  }

  createKernel(source: string | T.IKernelJSON, settings?: T.IGPUKernelSettings): T.IKernelRunShortcut;
  createKernel<Args extends T.ThreadKernelVariable[], Constants extends T.IConstantsThis>(
    source: T.KernelFunction<Args, Constants>,
    settings?: T.IGPUKernelSettings,
  ): T.IKernelRunShortcut;
  createKernel<Body extends T.KernelFunction>(source: Body, settings?: T.IGPUKernelSettings): T.TypedKernel<Body>;
  createKernel<Args extends any[], Constants = any>(
    source: (this: T.IKernelFunctionThis<Constants>, ...values: Args) => unknown,
    settings?: T.IGPUKernelSettings,
  ): T.IKernelRunShortcut;
  createKernel(source: unknown, settings?: T.IGPUKernelSettings): unknown {
    this.session.requireAlive('this new kernel');
    const saved = typeof source === 'object' && source !== null ? fromJSON(source as T.IKernelJSON) : undefined;
    const kernel = new this.Kernel(saved?.source ?? source, { ...saved?.settings, ...settings }, this);
    this.kernels.push(kernel);
    return kernel;
  }

  /** The kernel gives `{ result, NAME, ... }`, where each part holds what its function last returned in that thread. */
  createKernelMap<Args extends T.ThreadKernelVariable[], Constants = null>(
    parts: T.ISubKernelObject | T.ISubKernelArray,
    source: T.ThreadFunction<Args, Constants> | string,
    settings?: T.IGPUKernelSettings,
  ): ((this: unknown, ...values: Args) => T.IMappedKernelResult) & T.IKernelMapRunShortcut<T.ISubKernelObject> {
    return this.createKernel(source as string, { ...settings, subKernels: subKernels(parts) }) as any;
  }

  /** The last argument calls the others. What they give each other stays on the device. */
  combineKernels(...kernels: T.KernelFunction[]): T.IKernelRunShortcut;
  combineKernels<Body extends T.KernelFunction>(...kernels: Body[]): T.TypedKernel<Body>;
  combineKernels(...kernels: ((...values: any[]) => unknown)[]): T.IKernelRunShortcut;
  combineKernels(...kernels: unknown[]): unknown {
    const body = kernels.at(-1);
    if (typeof body !== 'function')
      refuse(`the last argument of combineKernels is ${kindOf(body)}`, 'give the function that calls the kernels');
    return combine(this, body as T.AnyFunction);
  }

  /**
   * The same for a function that may call any kernels of this GPU. It gives a promise, and waits only if the function
   * reads a result.
   */
  createPipeline(body: T.PipelineFunction, settings?: T.IPipelineSettings): T.IPipelineRunShortcut {
    this.session.requireAlive('this new pipeline');
    return createPipeline(this, body, settings ?? {});
  }

  // Operations on whole arrays. Axes count from the outermost, and negative ones from the last. A texture gives a
  // texture, unless no axis is left. In the modes `async` and `webgpu`, each gives a promise.

  /** With no axis, of all the elements. A sum of whole numbers is exact, or fails. */
  sum(array: T.Numbers): number;
  sum<Result = T.Reduced>(array: T.Numbers, axis: number): Result;
  sum(array: T.Numbers, axis?: number): unknown {
    return operate(this, 'sum', array, axis);
  }

  mean(array: T.Numbers): number;
  mean<Result = T.Reduced>(array: T.Numbers, axis: number): Result;
  mean(array: T.Numbers, axis?: number): unknown {
    return operate(this, 'mean', array, axis);
  }

  /** NaN, if there is one. */
  min(array: T.Numbers): number;
  min<Result = T.Reduced>(array: T.Numbers, axis: number): Result;
  min(array: T.Numbers, axis?: number): unknown {
    return operate(this, 'min', array, axis);
  }

  max(array: T.Numbers): number;
  max<Result = T.Reduced>(array: T.Numbers, axis: number): Result;
  max(array: T.Numbers, axis?: number): unknown {
    return operate(this, 'max', array, axis);
  }

  /** The place along the axis, by default the last. The first of equal elements wins, and so does the first NaN. */
  argmin<Result = T.Reduced>(array: T.Numbers, axis?: number): Result {
    return operate(this, 'argmin', array, axis);
  }

  argmax<Result = T.Reduced>(array: T.Numbers, axis?: number): Result {
    return operate(this, 'argmax', array, axis);
  }

  /** The running totals along the last axis. */
  cumsum<Given extends T.Numbers>(array: Given, axis?: -1): T.SameKind<Given> {
    return operate(this, 'cumsum', array, axis);
  }

  /** Along the last axis: stable and ascending, with NaN last. */
  sort<Given extends T.Numbers>(array: Given, axis?: -1): T.SameKind<Given> {
    return operate(this, 'sort', array, axis);
  }

  /** The places that sort() takes its elements from. */
  argsort<Given extends T.Numbers>(array: Given, axis?: -1): T.SameKind<Given> {
    return operate(this, 'argsort', array, axis);
  }

  /** A new texture for kernels to write to. Its shape has the outermost axis first. */
  zeros(shape: readonly number[], type?: T.ElementType): Texture {
    return zeros(this, shape, type);
  }

  /** For the kernels that are made after this. */
  addFunction<Args extends T.ThreadKernelVariable[] = T.ThreadKernelVariable[], Constants = any>(
    source: T.GPUFunction<Args, Constants>,
    settings?: T.IFunctionSettings,
  ): this {
    this.functions.push(addedFunction(source, settings));
    return this;
  }

  addNativeFunction(name: string, source: string, _settings?: T.IGPUFunctionSettings): this {
    this.nativeFunctions.push(nativeFunction(name, source));
    return this;
  }

  setFunctions(functions: unknown): this {
    this.functions = addedFunctions(functions);
    return this;
  }

  setNativeFunctions(functions: T.IGPUNativeFunction[]): this {
    this.nativeFunctions = nativeFunctions(functions);
    return this;
  }

  injectNative(source: string): this {
    this.injectedNative = source;
    return this;
  }

  /** Frees its kernels and textures, once the calls that are under way have finished. */
  async destroy(): Promise<void> {
    const finished = this.session.destroy();
    for (const kernel of [...this.kernels]) kernel.destroy();
    await finished;
  }
}
