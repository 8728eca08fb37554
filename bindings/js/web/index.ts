// The package's entry point in a page or a worker.
import { bytesOf } from '../../../transpiler/emit/hosts/bytes';
import { isImage } from '../../../transpiler/emit/hosts/images';
import { setPlatform } from '../src/device';
import * as library from '../src/index';
import { arrayOfImages } from './images';
import { caller, locate } from './locate';
import { openDevice } from './open';

function sameBytes(first: ArrayBufferView, second: ArrayBufferView): boolean {
  const [a, b] = [bytesOf(first), bytesOf(second)];
  for (let i = 0; i < a.length; i++) if (a[i] !== b[i]) return false;
  return a.length === b.length;
}

/** A timer would take 4 ms, and a second in a hidden tab. */
function nextTurn(): Promise<void> {
  const { port1, port2 } = new MessageChannel();
  port2.postMessage(undefined);
  return new Promise((resolve) => (port1.onmessage = () => resolve(port1.close())));
}

setPlatform({
  open: openDevice,
  locate,
  caller,
  allocate: (bytes) => new ArrayBuffer(bytes),
  randomSeed: () => crypto.getRandomValues(new Uint32Array(1))[0],
  sameBytes,
  nextTurn,
  page: {
    isImage,
    arrayOfImages,
    createCanvas: () => globalThis.document?.createElement('canvas') ?? new OffscreenCanvas(0, 0),
    hasWebGPU: () => Boolean(navigator.gpu),
    hasAdapter: async () => Boolean(await navigator.gpu?.requestAdapter()),
  },
});

export * from '../src/index';
/** What Node's `import` gives by default. */
export default library;
