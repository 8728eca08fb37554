import type { Device, Handle, Layout } from './device';
import { refuse, refuseDeleted, warn } from './errors';
import type { Kernel } from './kernel';
import { type Download, download, layoutOf, resultOf } from './results';
import type { Session } from './session';
import { type Task, runNow } from './task';
import type { TextureArrayOutput } from './types';

/** @internal What the textures of one kernel have in common. */
export interface Maker {
  session: Session;
  device: Device;
  /** Undefined for what an operation such as `sort` makes. */
  kernel?: Kernel;
  doubles: boolean;
}

/** A kernel's result that stays on the device. It is freed by delete(), or else by the garbage collector. */
export class Texture {
  /** The grid that it was computed on, x first. */
  output: number[] = [];
  /** @internal Undefined once it is deleted. */
  handle: Handle | undefined;
  /** @internal */
  maker: Maker;

  /** Only a kernel can make one. */
  constructor(settings: object) {
    const maker = settings as Maker;
    if (!maker?.session) refuse('a Texture cannot be made directly', 'call a kernel that has pipeline: true');
    this.maker = maker;
  }

  /** The same as `output`, with a 1 for each of the three axes that it lacks. */
  get dimensions(): number[] {
    return [...this.output, 1, 1].slice(0, 3);
  }

  get kernel(): Kernel {
    return this.maker.kernel as Kernel;
  }

  /** In the modes `async` and `webgpu`, this gives a promise. */
  toArray(): TextureArrayOutput {
    const { session } = this.maker;
    return (
      session.isAsync && !session.scope ? session.runLater(this.read()) : runNow(this.read())
    ) as TextureArrayOutput;
  }

  clone(): Texture {
    return new Texture(this.maker).take(this.maker.device.share(this.live()), this.output);
  }

  /** Sets every number to 0. */
  clear(): void {
    const { device, session, kernel } = this.maker;
    const isDeferred = session.scope?.isDeferred ?? (session.isAsync || Boolean(kernel?.asyncMode));
    this.take(device.zerosLike(this.live(), isDeferred), this.output);
  }

  /** May be called any number of times. */
  delete(): void {
    if (this.handle !== undefined) this.maker.device.release(this.handle);
    this.handle = undefined;
  }

  /** @internal Drops its array, and owns this one. */
  take(handle: Handle, grid: number[]): this {
    const { device, session } = this.maker;
    this.delete();
    this.handle = handle;
    this.output = grid;
    device.watch(handle, this, session.group, this.expectedBytes());
    return this;
  }

  /** @internal */
  expectedBytes(): number {
    const grid = this.output;
    return 4 * grid[0] * (grid[1] ?? 1) * (grid[2] ?? 1);
  }

  /** @internal */
  isLive(): boolean {
    return this.handle !== undefined;
  }

  /** @internal `what` names the texture in a message. */
  live(what = 'this texture'): Handle {
    this.maker.session.requireAlive(what);
    return this.handle ?? refuseDeleted(what);
  }

  /** @internal Its element type and whole shape, which are known once its kernel has been compiled. */
  *layout(): Task<Layout> {
    const known = this.maker.device.layout(this.live());
    return known ?? (yield* this.reading(layoutOf));
  }

  /** @internal */
  download(): Task<Download> {
    return this.reading(download);
  }

  /** @internal */
  read(): Task<unknown> {
    return this.reading((device, handle) => resultOf(device, handle, this.maker.doubles));
  }

  /** @internal Reads the contents that it has now, whatever is done to it meanwhile. */
  private *reading<T>(read: (device: Device, handle: Handle) => Task<T>): Task<T> {
    const { device, session } = this.maker;
    const handle = device.share(this.live());
    session.scope?.beforeWaiting();
    try {
      return yield* read(device, handle);
    } finally {
      device.release(handle);
      warn(device.takeWarnings());
    }
  }
}
