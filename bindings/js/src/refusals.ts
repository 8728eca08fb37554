// The parts of gpu.js that belong to its own translator and to WebGL. Each is an error that says what to use.
import { refuse } from './errors';

/** Programs that are typed for gpu.js may name them. */
export type RefusedMethods = Record<
  `setUniform${1 | 2 | 3 | 4}${'f' | 'i'}${'' | 'v'}` | 'prependString',
  (...values: unknown[]) => never
> & { toString(...values: unknown[]): string };

/** The cause and the cure of each. */
export const REFUSED_METHODS: Record<string, string[]> = {
  toString: ['a kernel cannot be exported by toString()', 'run `kernelc compile FILE -o kernel.mjs`, or use toJSON()'],
  prependString: ['a shader cannot be edited as text', 'use injectNative() and addNativeFunction()'],
};
for (const type of [
  '1f',
  '2f',
  '3f',
  '4f',
  '1i',
  '2i',
  '3i',
  '4i',
  '1fv',
  '2fv',
  '3fv',
  '4fv',
  '1iv',
  '2iv',
  '3iv',
  '4iv',
]) {
  REFUSED_METHODS[`setUniform${type}`] = [`a kernel has no setUniform${type}()`, 'pass the value as an argument'];
}

export function refuseContext(): never {
  refuse(
    'a GL context cannot be shared: kernelc keeps its own',
    'leave `context` out; a `canvas` keeps the context that you gave it, and kernels of one GPU exchange textures',
  );
}

export function refusePlugins(): never {
  refuse('plugins are not supported', 'Math.random() needs none; for GLSL of your own, use addNativeFunction()');
}

/** @internal */
export function refuseClass(name: string, help: string): never {
  refuse(`${name} is a part of gpu.js's own translator, which kernelc does not have`, help);
}

export class FunctionBuilder {
  constructor(..._settings: unknown[]) {
    refuseClass(new.target.name, 'to see a shader, run `kernelc compile FILE`');
  }

  static fromKernel(..._settings: unknown[]): FunctionBuilder {
    return new this();
  }
}
export class FunctionNode extends FunctionBuilder {}
export class KernelValue extends FunctionBuilder {}
export class WebGLKernelValue extends FunctionBuilder {}
export class FunctionTracer extends FunctionBuilder {}
export class CPUFunctionNode extends FunctionNode {}
export class WebGLFunctionNode extends FunctionNode {}
export class WebGL2FunctionNode extends FunctionNode {}
export class WGSLFunctionNode extends FunctionNode {}
export class WebAssemblyFunctionNode extends FunctionNode {}

export const plugins = {
  get mathRandom(): never {
    return refusePlugins();
  },
};
