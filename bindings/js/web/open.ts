// Chooses between WebGL 2 and WebGPU, and opens each once for this thread, or again after it was lost.
import type { Driver } from '../../../transpiler/emit/hosts/driver';
import { openWebGL } from '../../../transpiler/emit/hosts/webgl2/driver';
import { openWebGPU } from '../../../transpiler/emit/hosts/webgpu/driver';
import type { Device, DeviceChoice } from '../src/device';
import { PageDevice } from './device';

const openBest = (): Promise<Driver> =>
  openWebGPU().catch((lack: Error) => {
    try {
      return openWebGL();
    } catch (error) {
      throw new Error(`${lack.message}, and ${(error as Error).message}`);
    }
  });

type Opener = () => Driver | Promise<Driver>;

function openerFor({ backend, device }: DeviceChoice, isAsync: boolean): Opener {
  if (device) throw new Error('a page has only the device that its browser gives it; leave out the setting device');
  if (backend === 'compute' || (backend === 'webgpu' && !isAsync))
    throw new Error(`the backend '${backend}' cannot be chosen here; in a page, mode: 'async' gives WebGPU`);
  if (backend === 'webgpu') return openWebGPU;
  return backend === 'auto' && isAsync && navigator.gpu ? openBest : openWebGL;
}

const opened = new Map<Opener, PageDevice>();

export function openDevice(choice: DeviceChoice, isAsync: boolean): Device {
  const opener = openerFor(choice, isAsync);
  let device = opened.get(opener);
  if (!device || device.isLost()) opened.set(opener, (device = new PageDevice(opener())));
  return device;
}
