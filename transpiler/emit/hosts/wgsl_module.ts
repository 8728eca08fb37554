// The host of a module for `--target wgsl`.
import type { Driver } from './driver';
import { kernelFunction } from './module/kernel';
import type { Kernel } from './module/reflection';
import { driverCache } from './webgpu/compute_driver';
import { sharedDevice } from './webgpu/device';

const driverOn = driverCache();
let own: Driver | undefined;

function open(device: GPUDevice | undefined): Driver | Promise<Driver> {
  if (device) return driverOn(device);
  if (own && !own.failure()) return own;
  return sharedDevice().then((shared) => (own = driverOn(shared)));
}

export const defineKernel = (kernel: Kernel) => kernelFunction(open, kernel);
