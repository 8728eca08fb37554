// One run of a pipeline's function. Its kernels give textures, whatever their settings, and those end with the run.
import { type Device, type Handle, platform } from './device';
import { refuse } from './errors';
import { type HostArray, copyOfTyped, hostArrayOf } from './host-arrays';
import { type Maker, Texture } from './texture';
import { isUntouched, unobserved } from './observed';

const MAX_SMALL_BYTES = 128 << 10;
const RUNS_PER_SUBMIT = 64;
const MAX_UPLOADS = 32;

/** A texture that ends with the pipeline's run. */
export class Intermediate extends Texture {
  constructor(
    maker: Maker,
    protected readonly scope: Scope,
  ) {
    super(maker);
  }

  override take(handle: Handle, grid: number[]): this {
    this.delete();
    this.handle = handle;
    this.output = grid;
    this.scope.own(this, handle);
    return this;
  }

  override live(what = 'this array'): Handle {
    if (this.maker.session.scope !== this.scope) {
      refuse(`${what} was made inside a pipeline, which has ended`, 'return it from the pipeline');
    }
    return super.live(what);
  }

  override isLive(): boolean {
    return this.maker.session.scope === this.scope && super.isLive();
  }
}

interface Upload {
  maker: Maker;
  handle: Handle;
  /** What was uploaded. It is kept only for an array that is used again. */
  copy?: HostArray;
}

const areSame = (a: HostArray, b: HostArray): boolean =>
  a.element === b.element &&
  a.booleans === b.booleans &&
  String(a.shape) === String(b.shape) &&
  a.pieces.length === b.pieces.length &&
  a.pieces.every((piece, i) => platform.sameBytes(piece, b.pieces[i]));

export class Scope {
  /** The last of each graphical kernel, which the pipeline waits for as it does for its results. */
  readonly pictures = new Set<Texture>();
  private readonly devices: Device[] = [];
  private readonly handles: Handle[] = [];
  /** The arrays whose runs are held, which the collector does not know of. */
  private held: Texture[] = [];
  private readonly uploads = new Map<unknown, Upload>();

  /** By kernel, what puts its output and constants back. */
  private readonly restorers = new Map<object, () => void>();

  /** Without `keepsSettings`, what the function sets of a kernel holds only for this run. */
  constructor(
    readonly isDeferred: boolean,
    private readonly keepsSettings: boolean,
  ) {}

  /** Only the first call for a kernel counts. */
  restoreAtEnd(kernel: object, restore: () => void): void {
    if (!this.keepsSettings && !this.restorers.has(kernel)) this.restorers.set(kernel, restore);
  }

  /**
   * Nothing tells when a function has finished with an array, but there are two ways to keep its memory level. While
   * arrays are small, their runs start at once, and the collector finds the dead ones. That is too slow for large ones,
   * so their runs are not submitted until the function has ended, when the last use of each is known.
   */
  own(array: Texture, handle: Handle): void {
    const { device, session } = array.maker;
    const bytes = array.expectedBytes();
    this.devices.push(device);
    this.handles.push(handle);
    if (this.held.length > 0 || (this.isDeferred && bytes > MAX_SMALL_BYTES)) return void this.held.push(array);
    device.watch(handle, array, session.group, bytes);
    if (this.handles.length % RUNS_PER_SUBMIT === 0) device.submit();
  }

  /** Waiting starts the held runs, so the collector must find the dead among their arrays first. */
  beforeWaiting(): void {
    for (let array; (array = this.held.pop()); ) {
      const { device, session } = array.maker;
      if (array.handle !== undefined) device.watch(array.handle, array, session.group, array.expectedBytes());
    }
  }

  /** Drops what was uploaded of an array. */
  forget(value: unknown): void {
    const upload = this.uploads.get(unobserved(value));
    upload?.maker.device.release(upload.handle);
    this.uploads.delete(unobserved(value));
  }

  /** The handle is the caller's. A loop may pass one array at every turn, so it is sent only if it has changed. */
  upload(maker: Maker, value: unknown, what: string): Handle {
    const { device, doubles } = maker;
    const earlier = this.uploads.get(unobserved(value));
    const serves = earlier?.maker.device === device && earlier.maker.doubles === doubles;
    if (serves && isUntouched(value)) return device.share(earlier.handle);
    const array = hostArrayOf(value, what, doubles);
    if (serves && earlier.copy && areSame(earlier.copy, array)) return device.share(earlier.handle);

    const handle = device.upload(array, this.isDeferred);
    this.forget(earlier || this.uploads.size < MAX_UPLOADS ? value : this.uploads.keys().next().value);
    const copy = earlier && !array.images ? { ...array, pieces: array.pieces.map(copyOfTyped) } : undefined;
    this.uploads.set(unobserved(value), { maker, handle, copy });
    return device.share(handle);
  }

  close(): void {
    for (const restore of this.restorers.values()) restore();
    if (this.held.length === 0) this.devices.at(-1)?.submit();
    this.handles.forEach((handle, i) => this.devices[i].release(handle));
    for (const { maker, handle } of this.uploads.values()) maker.device.release(handle);
  }
}
