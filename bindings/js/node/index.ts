// The package's entry point in Node.
import { randomInt } from 'node:crypto';
import { setImmediate } from 'node:timers/promises';

import { setPlatform } from '../src/device';
import { openDevice } from './addon';
import { caller, locate } from './locate';

const bytesOf = (view: ArrayBufferView): Buffer => Buffer.from(view.buffer, view.byteOffset, view.byteLength);

setPlatform({
  open: openDevice,
  locate,
  caller,
  allocate: (bytes) => Buffer.allocUnsafeSlow(bytes).buffer,
  randomSeed: () => randomInt(2 ** 32),
  sameBytes: (a, b) => bytesOf(a).equals(bytesOf(b)),
  nextTurn: () => setImmediate(),
});

export * from '../src/index';
