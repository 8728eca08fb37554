// Opens WebGPU drivers that can block. An exported module never blocks, so it goes to driverCache() itself, and its
// bundle leaves blocking.ts out.
import type { Driver } from '../driver';
import { CanvasReader } from './blocking';
import { driverCache } from './compute_driver';
import { sharedDevice } from './device';

const driverOn = driverCache(CanvasReader);

/** The thread's driver, or a new one after a failure. */
export async function openWebGPU(): Promise<Driver> {
  return driverOn(await sharedDevice());
}
