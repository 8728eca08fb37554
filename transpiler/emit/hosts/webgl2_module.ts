// The host of a module for `--target webgl2`.
import { kernelFunction } from './module/kernel';
import type { Kernel } from './module/reflection';
import { openWebGL } from './webgl2/driver';

// No page sees a module's context, so nothing is gained by waiting for a lost one to be restored.
const open = () => openWebGL(0);

export const defineKernel = (kernel: Kernel) => kernelFunction(open, kernel);
