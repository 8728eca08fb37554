// Collects garbage when textures pile up. V8 is told their size, but in a loop that never lets the event loop turn, it
// waits for a gigabyte or two, which is all the memory that some GPUs have.
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';

type Collect = (options?: { type: 'minor' }) => void;

/** The growth that starts a collection of young objects, which takes microseconds and finds most dead textures. */
const MINOR_BYTES = 32 * 2 ** 20;
/** The growth that starts a full one, which takes milliseconds. */
const MAJOR_BYTES = 256 * 2 ** 20;

let collect = globalThis.gc as Collect | undefined;

/** V8 puts `gc` in each context that is made while this flag is set. */
function borrowCollect(): Collect {
  setFlagsFromString('--expose-gc');
  // Another thread may clear the flag meanwhile. This one then goes without, and tries again later.
  const borrowed = runInNewContext('globalThis.gc') as Collect;
  setFlagsFromString('--no-expose-gc');
  return borrowed;
}

export class Collector {
  /** The fewest bytes that have been held since each kind of collection. */
  private sinceMinor = 0;
  private sinceMajor = 0;

  /** `release` frees the textures that have been collected, and gives the bytes that are left. */
  constructor(private readonly release: () => number) {}

  /** Takes the bytes that are held now, and gives those that are left. A program that holds more may grow more. */
  note(held: number): number {
    let bytes = held;
    this.sinceMinor = Math.min(this.sinceMinor, bytes);
    this.sinceMajor = Math.min(this.sinceMajor, bytes);
    if (bytes - this.sinceMinor <= Math.max(MINOR_BYTES, this.sinceMinor / 4)) return bytes;
    collect ??= borrowCollect();
    collect?.({ type: 'minor' });
    this.sinceMinor = bytes = this.release();
    if (bytes - this.sinceMajor <= Math.max(MAJOR_BYTES, this.sinceMajor / 2)) return bytes;
    collect?.();
    return (this.sinceMinor = this.sinceMajor = this.release());
  }
}
