// The thread's own WebGPU device. Every bundled copy of this file finds the same one, through a global symbol.
import type { Capabilities } from '../driver';

const DEVICE = Symbol.for('kernelc.webgpu');

/** A device has only WebGPU's least limits unless it asks for more. */
const LIMITS = [
  'maxBufferSize',
  'maxStorageBufferBindingSize',
  'maxStorageBuffersPerShaderStage',
  'maxTextureDimension2D',
  'maxTextureDimension3D',
  'maxComputeInvocationsPerWorkgroup',
  'maxComputeWorkgroupSizeX',
  'maxComputeWorkgroupSizeY',
  'maxComputeWorkgroupSizeZ',
  'maxComputeWorkgroupStorageSize',
  'maxComputeWorkgroupsPerDimension',
] as const;

async function requestDevice(): Promise<GPUDevice> {
  const adapter = await globalThis.navigator?.gpu?.requestAdapter({ powerPreference: 'high-performance' });
  if (!adapter) throw new Error('this browser has no WebGPU adapter');
  return adapter.requestDevice({
    requiredFeatures: adapter.features.has('float32-filterable') ? ['float32-filterable'] : [],
    requiredLimits: Object.fromEntries(LIMITS.map((name) => [name, adapter.limits[name]])),
  });
}

export function sharedDevice(): Promise<GPUDevice> {
  const global = globalThis as { [DEVICE]?: Promise<GPUDevice> };
  if (global[DEVICE]) return global[DEVICE];
  const opening = requestDevice();
  // An adapter that is missing now, as after a GPU's reset, may be there for the next call.
  const forget = () => delete global[DEVICE];
  opening.then((device) => device.lost.then(forget), forget);
  return (global[DEVICE] = opening);
}

export function capabilitiesOf({ adapterInfo, features, limits }: GPUDevice): Capabilities {
  const info: Partial<GPUAdapterInfo> = adapterInfo ?? {};
  const name = info.description || [info.vendor, info.architecture].filter(Boolean).join(' ') || 'WebGPU';
  const groups = limits.maxComputeWorkgroupsPerDimension;
  return {
    api: 'webgpu',
    name,
    driver: 'WebGPU',
    software: info.isFallbackAdapter || /swiftshader|llvmpipe|software|basic render/i.test(name),
    arrayBytes: Math.floor(Math.min(limits.maxBufferSize, limits.maxStorageBufferBindingSize) / 16) * 16,
    texture2d: limits.maxTextureDimension2D,
    texture3d: limits.maxTextureDimension3D,
    filtersFloats: features.has('float32-filterable'),
    bindings: limits.maxStorageBuffersPerShaderStage,
    maxGroups: [groups, groups, groups],
    invocations: Math.min(
      limits.maxComputeInvocationsPerWorkgroup,
      limits.maxComputeWorkgroupSizeX,
      limits.maxComputeWorkgroupSizeY,
    ),
    sharedBytes: limits.maxComputeWorkgroupStorageSize,
  };
}
