// Keeps buffers that are no longer needed, so that a loop of steps allocates nothing after its first turns.
import { roundUp } from '../bytes';
import type { Driver, DriverBuffer } from '../driver';

const SPARE_BYTES = 2 ** 27;
const SPARE_BUFFERS = 64;

export class Pool {
  /** The oldest is first. */
  private readonly spare: DriverBuffer[] = [];
  private spareBytes = 0;

  constructor(private readonly driver: Driver) {}

  /** It holds whatever its last user left. Commands run in order, so that user need not have finished. */
  take(length: number): DriverBuffer {
    const bytes = roundUp(Math.max(length, 1), 16);
    const { arrayBytes } = this.driver.capabilities;
    if (bytes > arrayBytes) {
      throw new RangeError(`an array of ${length} bytes is too large for this device, whose limit is ${arrayBytes}`);
    }
    const position = this.spare.findIndex((buffer) => buffer.bytes === bytes);
    return position < 0 ? this.driver.makeBuffer(bytes) : this.remove(position);
  }

  give(buffer: DriverBuffer): void {
    this.spare.push(buffer);
    this.spareBytes += buffer.bytes;
    while (this.spareBytes > SPARE_BYTES || this.spare.length > SPARE_BUFFERS) this.remove(0).destroy();
  }

  private remove(position: number): DriverBuffer {
    const [buffer] = this.spare.splice(position, 1);
    this.spareBytes -= buffer.bytes;
    return buffer;
  }
}
