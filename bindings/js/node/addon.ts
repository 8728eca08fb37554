// Loads the addon, and opens each device once for this thread, since that can take half a second.
import type { Device, DeviceChoice } from '../src/device';
import { binary } from './binaries';
import { Collector } from './collector';

interface AddonDevice extends Device {
  /** These two give the bytes of all the handles that are still watched. */
  watch(...watched: Parameters<Device['watch']>): number;
  /** Releases the handles whose holders have been collected. */
  releaseCollected(): number;
}

interface Addon {
  Device: new (choice: DeviceChoice) => AddonDevice;
}

const opened = new Map<string, AddonDevice | Error>();
const devices: AddonDevice[] = [];
let NodeDevice: Addon['Device'] | undefined;

/** Frees textures in a program that has stopped making new ones. */
const collections = new FinalizationRegistry<undefined>(() => {
  for (const device of devices) device.releaseCollected();
  collections.register({}, undefined);
});

function load(): Addon['Device'] {
  const file = binary('kernelc.node', 'addon');
  const loaded = { exports: {} as Addon };
  try {
    process.dlopen(loaded, file);
  } catch (error) {
    throw new Error(
      `the addon does not load (${(error as Error).message}); install kernelc from its git URL, which builds one here`,
    );
  }
  collections.register({}, undefined);

  return class extends loaded.exports.Device {
    private readonly collector = new Collector(() => this.releaseCollected());

    override watch(...watched: Parameters<Device['watch']>): number {
      return this.collector.note(super.watch(...watched));
    }
  };
}

export function openDevice(choice: DeviceChoice): Device {
  const key = `${choice.backend} ${choice.device}`;
  let device = opened.get(key);
  if (!device) {
    try {
      devices.push((device = new (NodeDevice ??= load())(choice)));
    } catch (error) {
      device = error as Error;
    }
    opened.set(key, device);
  }
  if ('message' in device) throw device;
  return device;
}
