// Releases each handle once the object that holds it has been collected, or with the rest of its group.
import type { Handle } from '../src/device';

/** Each time that textures have grown by this much, the garbage collector gets a reason to run. */
const PRESSURE_BYTES = 64 * 2 ** 20;

interface Holding {
  group: number;
  bytes: number;
}

export class Holders {
  private readonly holdings = new Map<Handle, Holding>();
  private readonly registry: FinalizationRegistry<Handle>;
  private growth = 0;

  constructor(private readonly release: (handle: Handle) => void) {
    this.registry = new FinalizationRegistry(release);
  }

  watch(handle: Handle, holder: object, group: number, bytes: number): void {
    this.forget(handle);
    const holding = { group, bytes };
    this.holdings.set(handle, holding);
    this.registry.register(holder, handle, holding);
    this.growth += bytes;
    if (this.growth < PRESSURE_BYTES) return;
    this.growth = 0;
    // The engine sees a texture as a few bytes, and would not collect until the GPU is full. It does count an
    // ArrayBuffer, whose pages cost nothing while they are untouched.
    new ArrayBuffer(PRESSURE_BYTES);
  }

  forget(handle: Handle): void {
    const holding = this.holdings.get(handle);
    if (!holding) return;
    this.holdings.delete(handle);
    this.registry.unregister(holding);
    this.growth = Math.max(0, this.growth - holding.bytes);
  }

  releaseGroup(group: number): void {
    for (const [handle, holding] of this.holdings) if (holding.group === group) this.release(handle);
  }
}
