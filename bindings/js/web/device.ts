// A page's Device: the runtime in WebAssembly, on a driver for WebGL 2 or WebGPU. An array's bytes go straight between
// JavaScript and the driver, and the runtime only lends its buffer.
import type { AnyCanvas, Driver, DriverBuffer, Pending } from '../../../transpiler/emit/hosts/driver';
import type * as D from '../src/device';
import type { Diagnostic } from '../src/errors';
import { type HostArray, copyOfTyped } from '../src/host-arrays';
import type { DeviceInfo } from '../src/types';
import { Holders } from './holders';
import { Instance } from './instance';
import { writeArray } from './transfer';

/** A device that has run and released nothing for this long frees the buffers that it keeps for reuse. */
const REST_MS = 2000;

/** It names `pieces` once, since for images each mention reads the pixels back. */
const snapshotOf = ({ element, shape, pieces }: HostArray): HostArray => ({
  element,
  shape,
  pieces: pieces.map(copyOfTyped),
});

export class PageDevice implements D.Device {
  opening: Promise<void> | undefined;
  context: object | undefined;
  private driver: Driver | undefined;
  private readonly instance = new Instance((error) => this.waiters.forEach((done) => done(error)));
  private readonly holders = new Holders((handle) => this.release(handle));
  private readonly waiters = new Set<D.Done>();
  /** What was uploaded while the device was opening. */
  private readonly early = new Map<D.Handle, HostArray>();
  private restTimer: number | undefined;
  private wasUsed = false;

  /** While a driver is only promised, the device takes deferred operations, and holds them back. */
  constructor(driver: Driver | Promise<Driver>) {
    if (!(driver instanceof Promise)) {
      this.attach(driver);
      return;
    }
    this.opening = driver
      .then((opened) => this.attach(opened))
      .catch((error: Error) => void this.instance.fail(error))
      .finally(() => (this.opening = undefined));
  }

  isLost(): boolean {
    return Boolean(this.instance.failure ?? this.driver?.failure());
  }

  info(): DeviceInfo {
    if (!this.driver) return { name: '', driver: '', backend: 'auto', software: false };
    const { name, driver, software, api } = this.driver.capabilities;
    return { name, driver, backend: api === 'webgpu' ? 'webgpu' : 'fragment', software };
  }

  compile(definition: D.Definition): D.Compiled {
    // A page cannot time a run, and a fragment shader's schedules are too close to choose among without that.
    const isPlain = definition.tune === 'auto' && this.driver?.capabilities.api === 'webgl2';
    return this.call('compile', isPlain ? { ...definition, tune: 'off' } : definition);
  }

  run(kernel: D.Handle, call: Float64Array, isDeferred: boolean): D.Handle {
    this.noteUse();
    return this.call('run', kernel, call, isDeferred);
  }

  upload(array: HostArray): D.Handle {
    const handle = this.call<D.Handle>('allocate', array);
    try {
      if (this.driver) this.write(handle, array);
      else this.early.set(this.share(handle), snapshotOf(array));
    } catch (error) {
      this.release(handle);
      throw error;
    }
    return handle;
  }

  settle(array: D.Handle, done?: D.Done): void {
    this.call('settle', array, done && this.awaiting(done));
  }

  wait(array: D.Handle, done?: D.Done): void {
    this.useBuffer(array, (driver) => driver.finish(), done);
  }

  download(array: D.Handle, into: ArrayBufferView, done?: D.Done): void {
    this.useBuffer(array, (driver, buffer) => driver[done ? 'read' : 'readNow'](buffer, 0, into), done);
  }

  draw(array: D.Handle, canvas: object, done?: D.Done): void {
    const [height, width] = (this.layout(array) as D.Layout).shape;
    const draw = (driver: Driver, buffer: DriverBuffer): void =>
      driver.draw({ buffer, offset: 0, width, height, isBottomFirst: true }, canvas as AnyCanvas);
    this.useBuffer(array, draw, done);
  }

  watch(handle: D.Handle, holder: object, group: number, expectedBytes: number): void {
    this.holders.watch(handle, holder, group, expectedBytes);
  }

  release(handle: D.Handle): void {
    this.noteUse();
    this.holders.forget(handle);
    this.instance.tell('release', handle);
  }

  releaseGroup(group: number): void {
    this.holders.releaseGroup(group);
  }

  // These two are asked in `finally` blocks, where they must not hide an error.
  takeWarnings(): Diagnostic[] | undefined {
    return this.instance.failure ? undefined : this.instance.call('takeWarnings');
  }
  takeLog(): string[] {
    return this.instance.failure ? [] : this.instance.call('takeLog');
  }

  // The runtime does all the work of these.
  readonly submit = (): void => this.instance.tell('submit');
  readonly describe = this.method('describe');
  readonly builds = this.method('builds');
  readonly uploadData = this.method('uploadData');
  readonly makeObject = this.method('makeObject');
  readonly zerosLike = this.method('zerosLike');
  readonly zeros = this.method('zeros');
  readonly operate = this.method('operate');
  readonly row = this.method('row');
  readonly withRow = this.method('withRow');
  readonly withNumber = this.method('withNumber');
  readonly share = this.method('share');
  readonly layout = this.method('layout');

  private method<Name extends keyof D.Device>(name: Name): D.Device[Name] {
    return this.call.bind(this, name) as D.Device[Name];
  }

  private call<Result = void>(method: string, a?: unknown, b?: unknown, c?: unknown, d?: unknown): Result {
    const failure = this.driver?.failure();
    if (failure) throw new Error(`${failure.message}, and the textures from before that are gone`);
    return this.instance.call(method, a, b, c, d);
  }

  private attach(driver: Driver): void {
    this.driver = driver;
    this.context = (driver as { gl?: object }).gl;
    this.call('attach', driver);
    for (const [handle, array] of this.early) {
      // The runs that read an array which is too large report that themselves.
      if (array.pieces.length * array.pieces[0].byteLength <= driver.capabilities.arrayBytes) this.write(handle, array);
      this.release(handle);
    }
    this.early.clear();
    this.call('resume');
  }

  private write(handle: D.Handle, array: HostArray): void {
    writeArray(this.driver as Driver, this.call('newBuffer', handle), array);
  }

  /** Calls `use` once the array's run has been queued and has not faulted, and then waits for what that starts. */
  private useBuffer(
    array: D.Handle,
    use: (driver: Driver, buffer: DriverBuffer) => Pending | void,
    done?: D.Done,
  ): void {
    let pending = undefined as Pending | void;
    const lend = (buffer: DriverBuffer): void => void (pending = use(this.driver as Driver, buffer));
    const finish = (error?: unknown): void => void (error || !pending ? done?.(error) : pending.done.then(done, done));
    this.call('useBuffer', array, lend, done && this.awaiting(finish));
    if (!done) pending?.wait();
  }

  /** Whoever waits must also hear if the instance fails, since that never calls back. */
  private awaiting(done: D.Done): D.Done {
    const waiter: D.Done = (error) => void (this.waiters.delete(waiter) && done(error));
    this.waiters.add(waiter);
    return waiter;
  }

  private noteUse(): void {
    this.wasUsed = true;
    this.restTimer ??= setTimeout(() => this.rest(), REST_MS);
  }

  private rest(): void {
    this.restTimer = this.wasUsed ? setTimeout(() => this.rest(), REST_MS) : undefined;
    if (!this.wasUsed) this.instance.tell('rest');
    this.wasUsed = false;
  }
}
