/* eslint-disable @typescript-eslint/no-explicit-any -- gpu.js's typings leave these open, and programs rely on it. */
// The package's public types. Those that gpu.js has keep its names, and take at least what it takes.
import type { Input } from './input';
import type { Kernel } from './kernel';
import type { Texture } from './texture';

// kernelc's own settings.

export type Bounds = 'zero' | 'nan' | 'clamp' | 'error';
export type Tune = 'auto' | 'off' | 'always' | 'search';
export type Backend = 'auto' | 'compute' | 'fragment' | 'webgpu';

/** Settings of a GPU, and of a kernel. */
export interface Options {
  /** What a read outside an array gives. By default 0, as in gpu.js. */
  bounds?: Bounds;
  tune?: Tune;
  backend?: Backend;
  /** A number from `kernelc devices`. By default, the first real GPU. */
  device?: number;
  /** Computes fractions in 64 bits, and gives Float64Arrays. */
  doubles?: boolean;
  /** The room in an array that grows, where the kernel's text sets no bound. By default 128. */
  capacity?: number;
  /** Fails a call at the operation that first makes a NaN. */
  trapNaN?: boolean;
  /** Fails a call in which a thread's loops turn more often than this. By default 0, which is no limit. */
  turnLimit?: number;
}

/** One shader of a kernel, and what the optimiser says of it. */
export interface Explanation {
  shader: string;
  schedule: string;
  /** Each has its file and line. */
  remarks: string[];
}

export interface DeviceInfo {
  name: string;
  driver: string;
  backend: Backend;
  /** It is a renderer that runs on the CPU. */
  software: boolean;
}

// Values outside a kernel.

export type AnyFunction = (...values: never[]) => unknown;
export type TypedArray =
  | Uint8Array
  | Uint8ClampedArray
  | Int8Array
  | Uint16Array
  | Int16Array
  | Uint32Array
  | Int32Array
  | Float32Array
  | Float64Array;

/** An ImageData, anything with its fields, or a canvas. In a page, also an image, an ImageBitmap or a video. */
export interface ImageLike {
  width: number;
  height: number;
  data?: ArrayLike<number>;
  getContext?(kind: '2d'): any;
}

type UpTo3Axes<Cell> = Cell[] | Cell[][] | Cell[][][];
type Vectors =
  | UpTo3Axes<[number, number]>
  | UpTo3Axes<[number, number, number]>
  | UpTo3Axes<[number, number, number, number]>;

export type TextureArrayOutput = UpTo3Axes<number> | Float32Array | Float32Array[] | Float32Array[][] | Vectors;
export type KernelOutput = void | number | TextureArrayOutput | Texture;
export type KernelVariable =
  | KernelOutput
  | boolean
  | TypedArray
  | UpTo3Axes<TypedArray>
  | UpTo3Axes<boolean>
  | Input
  | ImageLike
  | ImageLike[]
  | string
  | null
  | object;

export type OutputDimensions = [number] | [number, number] | [number, number, number] | Int32Array;
export type TextureDimensions = [number, number];
/** x first. */
export type Sizes = readonly number[] | Int32Array | { x: number; y?: number; z?: number };

/** What `sum`, `sort` and their kin take. */
export type Numbers = TypedArray | Input | Texture | ImageLike | readonly (number | boolean | Numbers)[];
/** What is left without one axis. */
export type Reduced = number | TextureArrayOutput | Texture;
/** A texture for a texture, and arrays for anything else. */
export type SameKind<Given> = Given extends Texture
  ? Texture
  : Given extends TypedArray | readonly number[]
    ? Float32Array | Float64Array
    : TextureArrayOutput;
export type ElementType = 'f32' | 'f64' | 'i32' | 'u32' | 'i16' | 'u16' | 'i8' | 'u8';

// Values inside a kernel.

export interface Pixel {
  r: number;
  g: number;
  b: number;
  a: number;
}

export interface IKernelXYZ {
  x: number;
  y: number;
  z: number;
}

export type ThreadKernelVariable =
  | boolean
  | number
  | TextureArrayOutput
  | Pixel
  | Pixel[][]
  | TypedArray
  | string
  | null
  | object;
// eslint-disable-next-line @typescript-eslint/no-wrapper-object-types
export type ThreadFunctionResult = number | number[] | number[][] | Pixel | Boolean;

type Unspecified = NonNullable<unknown>;

export interface IKernelFunctionThis<Constants = Unspecified> {
  thread: IKernelXYZ;
  output: IKernelXYZ;
  constants: Constants;
  color(r: number, g?: number, b?: number, a?: number): void;
}

export interface IConstantsThis {
  [name: string]: ThreadKernelVariable;
}

export interface KernelFunction<Args extends ThreadKernelVariable[] = ThreadKernelVariable[], Constants = Unspecified> {
  (this: IKernelFunctionThis<Constants>, ...values: Args): KernelOutput;
}

export type ThreadFunction<Args extends ThreadKernelVariable[] = ThreadKernelVariable[], Constants = Unspecified> = (
  this: IKernelFunctionThis<Constants>,
  ...values: Args
) => ThreadFunctionResult;

// Settings.

export type GPUMode = 'gpu' | 'cpu' | 'dev' | 'async';
export type GPUInternalMode = 'webgl' | 'webgl2' | 'headlessgl' | 'webgpu' | 'webasm';
export type Precision = 'single' | 'unsigned';
export type Tactic = 'speed' | 'balanced' | 'precision';

export type GPUTextureType = 'NumberTexture' | `ArrayTexture(${1 | 2 | 3 | 4})`;
export type GPUVariableType =
  | 'Boolean'
  | 'Number'
  | 'Float'
  | 'Integer'
  | 'Array'
  | 'Input'
  | 'ImageData'
  | `Array${'' | '1D' | '2D' | '3D'}(${2 | 3 | 4})`
  | `HTML${'Canvas' | 'Image' | 'ImageArray' | 'Video'}`
  | GPUTextureType;

export interface ITypesList {
  [name: string]: GPUVariableType;
}
export type IKernelValueTypes = ITypesList;
export type IGPUArgumentTypes = ITypesList;

export interface IConstants {
  [name: string]: KernelVariable;
}

export interface IGPUSettings extends Options {
  mode?: GPUMode | GPUInternalMode;
  canvas?: object;
  context?: object;
  functions?: (KernelFunction | GPUFunction | AnyFunction)[];
  nativeFunctions?: IGPUNativeFunction[];
  injectedNative?: string;
}

export interface IKernelSettings extends Options {
  output?: Sizes;
  constants?: object;
  constantTypes?: ITypesList;
  nativeFunctions?: IGPUNativeFunction[];
  injectedNative?: string;
  subKernels?: ISubKernel[];
  pipeline?: boolean;
  immutable?: boolean;
  graphical?: boolean;
  asyncMode?: boolean;
  randomSeed?: number;
  /** Says that the kernel's source is the text of a whole file, as the command takes, and names it for messages. */
  file?: string;
  /** Which of that file's kernels it is. */
  entry?: string;
  canvas?: any;
  context?: any;

  // These only tune gpu.js, and change nothing.
  debug?: boolean;
  dynamicArguments?: boolean;
  dynamicOutput?: boolean;
  fixIntegerDivisionAccuracy?: boolean;
  loopMaxIterations?: number;
  onRequestFallback?: unknown;
  optimizeFloatMemory?: boolean;
  pluginNames?: string[];
  poolSize?: number;
  precision?: Precision;
  returnType?: string;
  strictIntegers?: boolean;
  useLegacyEncoder?: boolean;
}

export interface FunctionList {
  // eslint-disable-next-line @typescript-eslint/no-unsafe-function-type
  [name: string]: Function;
}

export interface IGPUKernelSettings extends IKernelSettings {
  argumentTypes?: ITypesList | string[];
  functions?: (FunctionList[string] | GPUFunction)[] | FunctionList;
  tactic?: Tactic;
  onRequestSwitchKernel?: unknown;
}
export type IDirectKernelSettings = IGPUKernelSettings;

// Functions that kernels call.

export interface IGPUFunctionSettings {
  argumentTypes?: IGPUArgumentTypes | string[];
  returnType?: GPUVariableType;
}

export interface IFunctionSettings {
  name?: string;
  argumentNames?: string[];
  argumentTypes?: string[] | { [name: string]: string };
  returnType?: string;
  constants?: IConstants;
  constantTypes?: ITypesList;
  output?: number[];
  loopMaxIterations?: number;
  debug?: boolean;
  argumentSizes?: number[];
  isRootKernel?: boolean;
  isSubKernel?: boolean;
}

export interface IFunction {
  source: string | AnyFunction;
  name?: string;
  settings?: IFunctionSettings;
}

export interface IGPUFunction extends IFunctionSettings {
  source: string | AnyFunction;
}

export type GPUFunction<Args extends ThreadKernelVariable[] = ThreadKernelVariable[], Constants = Unspecified> =
  | ThreadFunction<Args, Constants>
  | IFunction
  | IGPUFunction
  | string
  | string[];

export interface IGPUNativeFunction extends IGPUFunctionSettings {
  name: string;
  /** GLSL. */
  source: string;
  argumentNames?: string[];
}
export type INativeFunction = IGPUNativeFunction;
export type IInternalNativeFunction = IGPUNativeFunction;

export interface INativeFunctionList {
  [name: string]: INativeFunction;
}

// Kernels, kernel maps and pipelines.

export interface IKernelRunShortcutBase<Result = KernelOutput> extends Kernel {
  (...values: KernelVariable[]): Result;
  exec(...values: KernelVariable[]): Promise<Result>;
}
export type IKernelRunShortcut = IKernelRunShortcutBase;

/** A kernel with its function's own types of arguments. */
export type TypedKernel<Body extends KernelFunction> = ((
  ...values: Parameters<Body>
) => UpTo3Axes<ReturnType<Body>> | Texture | void) &
  IKernelRunShortcutBase;

export type IKernelMapRunShortcut<Parts> = IKernelRunShortcutBase<
  { result: KernelOutput } & { [name in keyof Parts]: KernelOutput }
>;

export interface ISubKernelObject {
  [name: string]: (...values: any[]) => ThreadFunctionResult;
}

export interface ISubKernelArray {
  [position: number]: (...values: any[]) => ThreadFunctionResult;
}

export interface ISubKernel {
  name: string;
  source: string | AnyFunction;
  property: string | number;
  returnType?: string;
}

export interface ISubKernelsResults {
  [name: string]: KernelOutput;
}

export interface IMappedKernelResult {
  result?: KernelVariable;
  [name: string]: KernelVariable;
}

export interface IKernelFeatures {
  kernelMap: boolean;
  isIntegerDivisionAccurate: boolean;
  isFloatRead: boolean;
  isTextureFloat: boolean;
  isDrawBuffers: boolean;
  maxTextureSize: number;
  channelCount: number;
}

export interface IJSONSettings {
  output: number[];
  [setting: string]: any;
}

export interface IKernelJSON {
  /** The format's version. */
  kernelc?: number;
  source?: string;
  settings: IJSONSettings;
  /** Only gpu.js's own JSON has these, and kernelc refuses it. */
  functionNodes?: object;
}

export type IPipelineHandle = any;

interface PipelineReduction {
  (array: IPipelineHandle): number;
  (array: IPipelineHandle, axis: number): IPipelineHandle;
}

/** It has the GPU's operations on whole arrays. */
export interface IPipelineThis {
  constants: IConstantsThis;
  sum: PipelineReduction;
  mean: PipelineReduction;
  min: PipelineReduction;
  max: PipelineReduction;
  argmin(array: IPipelineHandle, axis?: number): IPipelineHandle;
  argmax(array: IPipelineHandle, axis?: number): IPipelineHandle;
  cumsum(array: IPipelineHandle): IPipelineHandle;
  sort(array: IPipelineHandle): IPipelineHandle;
  argsort(array: IPipelineHandle): IPipelineHandle;
  zeros(shape: readonly number[], type?: ElementType): IPipelineHandle;
}

export type PipelineFunction = (this: IPipelineThis, ...values: IPipelineHandle[]) => IPipelineHandle;
export type PipelineResult = KernelOutput | KernelOutput[] | { [name: string]: KernelOutput };

export interface IPipelineSettings {
  constants?: IConstants;
  threads?: boolean;
}

interface PipelineBase {
  readonly executorKind: string;
  readonly fallbackReason: string | null;
  readonly plan: object | null;
  setConstants(constants: IConstants): this;
  destroy(): Promise<void>;
}

export interface IPipeline extends PipelineBase {
  constants: IConstants;
  destroyed: boolean;
  call(values: ArrayLike<KernelVariable>): Promise<PipelineResult>;
}

export interface IPipelineRunShortcut extends PipelineBase {
  (...values: KernelVariable[]): Promise<PipelineResult>;
  readonly backend: string | null;
  pipeline: IPipeline;
}

// These describe the insides of gpu.js. Other packages' typings name them, as brain.js's do.

type Inside = Record<string, any>;
export type IArgumentTypes = Inside;
export type IDeclaration = Inside;
export type IFunctionBuilderSettings = Inside;
export type IFunctionNodeMemberExpressionDetails = Inside;
export type IFunctionNodeSettings = Inside;
export type IGPUTextureSettings = Inside;
export type IKernelValueSettings = Inside;
export type IPlugin = Inside;
export type IReason = Inside;
export type IWebGLKernelValueSettings = Inside;
