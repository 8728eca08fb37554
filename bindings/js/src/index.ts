// gpu.js's API. An entry point for a platform calls setPlatform(), and exports all this.
import { Kernel } from './kernel';
import { getMinifySafeName } from './source';

export { GPU } from './gpu';
export { Input, input } from './input';
export { CPUKernel, Kernel } from './kernel';
export {
  CPUFunctionNode,
  FunctionBuilder,
  FunctionNode,
  FunctionTracer,
  KernelValue,
  WebGLKernelValue,
  WGSLFunctionNode,
  WebAssemblyFunctionNode,
  WebGL2FunctionNode,
  WebGLFunctionNode,
  plugins,
} from './refusals';
export { alias } from './source';
export { Texture } from './texture';
export * from './types';

// gpu.js has a class of kernels for each back end. Programs ask them for `isSupported` and `features`.
export class GLKernel extends Kernel {}
export class HeadlessGLKernel extends Kernel {}
export class WebGLKernel extends Kernel {}
export class WebGL2Kernel extends Kernel {}
export class WebGPUKernel extends Kernel {}
export class WebAssemblyKernel extends Kernel {}

export const utils = { getMinifySafeName };
