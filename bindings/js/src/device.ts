// What the package needs of the platform that it runs on. Nothing else in this folder knows which that is.
import type { Diagnostic, Location } from './errors';
import type { HostArray } from './host-arrays';
import type { Source } from './source';
import type { Backend, Bounds, DeviceInfo, Tune } from './types';

/** An array or a kernel on a device. An array's contents never change. */
export type Handle = number;

export type Element = 'u8' | 'i8' | 'u16' | 'i16' | 'u32' | 'i32' | 'i53' | 'f32' | 'f64' | 'unorm8';

/** Data as a tree. A collection with keys is an object. An `unusable` one says what stands there instead. */
export type Constant =
  | number
  | boolean
  | string
  | null
  | undefined
  | { unusable: string }
  | { items: Constant[]; keys?: string[]; element?: Element; typedArray?: string; declaresVectors?: boolean };

export interface NamedFunction {
  names: string[];
  source: Source;
  /** Its output's name, if it is a kernel map's part. */
  part?: string;
}

export interface Definition {
  name: string;
  source: Source;
  /** Set if the source is a whole file. It names one of its kernels, or is empty for the default one. */
  entry: string | undefined;
  functions: NamedFunction[];
  nativeFunctions: NamedFunction[];
  injected: Source | undefined;
  constants: [string, Constant][];
  /** What each is instead, as in "a function". */
  unusableConstants: [string, string][];
  /** The names of those that each call gives, as arrays. */
  boundConstants: string[];
  graphical: boolean;
  doubles: boolean;
  bounds: Bounds;
  tune: Tune;
  seed: number;
  capacity: number;
  trapNaN: boolean;
  turnLimit: number;
  /** It may call a method that can tell a typed array from a plain one. */
  tellsArraysApart: boolean;
}

export interface Compiled {
  handle: Handle;
  parameters: string[];
  /** The grid that a file gives its kernel, x first. It is empty if there is none. */
  output: number[];
}

/** One shader of a kernel, and what the optimiser says of it. */
export interface Build {
  shader: string;
  schedule: string;
  remarks: Diagnostic[];
}

export interface Usage {
  outputs: string[];
  /** The positions of the arguments that the kernel changes. */
  changed: number[];
}

export interface Layout {
  element: Element;
  /** Outermost axis first. */
  shape: number[];
}

export type OperationName = 'sum' | 'mean' | 'min' | 'max' | 'argmin' | 'argmax' | 'cumsum' | 'sort' | 'argsort';

export interface Operation {
  name: OperationName;
  /** From 0, for the outermost. With none, all the elements. */
  axis: number | undefined;
  doubles: boolean;
}

export type Done = (error?: unknown) => void;

/**
 * Operations take effect in order. One that is deferred never blocks, starts at the next submit() or wait, and reports
 * its error through whatever waits for its result. A method that takes `done` blocks if it is given none.
 */
export interface Device {
  info(): DeviceInfo;
  /** In a page, a device may open after it is first used. Until this resolves, nothing may block on it. */
  readonly opening?: Promise<void>;
  /** A page's device may be lost, with all its arrays. The platform then opens another. */
  isLost?(): boolean;
  /** A page's WebGL context. */
  readonly context?: object;

  compile(definition: Definition): Compiled;
  builds(kernel: Handle): Build[];
  /** Must come before the kernel's first run. These two take the numbers of a Call. */
  describe(kernel: Handle, call: Float64Array): Usage;
  /** Gives the first of consecutive handles: the outputs, and then the new contents of each changed argument. */
  run(kernel: Handle, call: Float64Array, isDeferred: boolean): Handle;
  submit(): void;

  /** The pieces are copied before this returns. */
  upload(array: HostArray, isDeferred: boolean): Handle;
  /** These two give a handle that is only for a call's argument. `fields` is a Call's, with an operand for each key. */
  uploadData(data: Constant, doubles: boolean): Handle;
  makeObject(keys: string[], fields: Float64Array): Handle;
  zerosLike(array: Handle, isDeferred: boolean): Handle;
  zeros(element: Element, shape: number[], isDeferred: boolean): Handle;
  operate(operation: Operation, array: Handle, isDeferred: boolean): Handle;
  /** A copy of the row or the element at these indices, which must lie within the array. */
  row(array: Handle, indices: number[], isDeferred: boolean): Handle;
  /** These two give a copy of the array, in which that has other contents, or a number in each element. */
  withRow(array: Handle, indices: number[], contents: Handle, isDeferred: boolean): Handle;
  withNumber(array: Handle, indices: number[], value: number, isDeferred: boolean): Handle;
  /** Another handle to the same array. */
  share(array: Handle): Handle;

  /** Waits until the array's run has been compiled and queued. Until then it has no layout. */
  settle(array: Handle, done?: Done): void;
  layout(array: Handle): Layout | undefined;
  /** Waits until the device has computed it. */
  wait(array: Handle, done?: Done): void;
  download(array: Handle, into: ArrayBufferView, done?: Done): void;
  /** Shows a picture that has its layout on a page's canvas. */
  draw?(array: Handle, canvas: object, done?: Done): void;

  /** Releases the handle once `holder` has been collected, or with the rest of its group. */
  watch(handle: Handle, holder: object, group: number, expectedBytes: number): void;
  release(handle: Handle): void;
  releaseGroup(group: number): void;

  takeWarnings(): Diagnostic[] | undefined;
  /** The lines that finished runs have logged. */
  takeLog(): string[];
}

export interface DeviceChoice {
  backend: Backend;
  device: number | undefined;
}

/** What only a browser has. */
export interface Page {
  /** Whether it is an image, a canvas or a video whose pixels the browser holds. */
  isImage(value: unknown): boolean;
  /** `axes` come before each image's own. `what` names the value in a message. */
  arrayOfImages(images: unknown[], axes: number[], what: string): HostArray;
  createCanvas(): object;
  hasWebGPU(): boolean;
  hasAdapter(): Promise<boolean>;
}

export interface Platform {
  /** The same choice gives the same device. Throws an error that has the cause and the cure. */
  open(choice: DeviceChoice, isAsync: boolean): Device;
  page?: Page;
  /** Where a place in a source's text stands in the user's own file. */
  locate(source: Source, place: Location): Location;
  /** The user's line that is calling the package, going by an Error's stack. */
  caller(stack: string): Location | undefined;
  /** A buffer of its own, with any contents. Zeroing one takes longer than a download into it. */
  allocate(bytes: number): ArrayBufferLike;
  /** 32 bits. They are not Math.random()'s, which a program may have seeded for its own use. */
  randomSeed(): number;
  sameBytes(a: ArrayBufferView, b: ArrayBufferView): boolean;
  /** Lets the event loop turn. */
  nextTurn(): Promise<void>;
}

export let platform: Platform;

export function setPlatform(chosen: Platform): void {
  platform = chosen;
}
