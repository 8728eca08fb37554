// Buffers and textures.
import { roundUp } from '../bytes';
import type { DriverBuffer, DriverTexture } from '../driver';
import type { Batch } from './batch';

export class StorageBuffer implements DriverBuffer {
  readonly handle: GPUBuffer;
  private lastBatch = -1;

  constructor(
    private readonly batch: Batch,
    readonly bytes: number,
  ) {
    const { connection } = batch;
    const usage = GPUBufferUsage.STORAGE | GPUBufferUsage.COPY_SRC | GPUBufferUsage.COPY_DST;
    const size = roundUp(Math.max(bytes, 1), 16); // A shader may read four words at a time.
    this.handle = connection.checked(() => connection.device.createBuffer({ size, usage }));
  }

  /** The handle, for a command of the batch that is being gathered. */
  use(): GPUBuffer {
    this.lastBatch = this.batch.number;
    return this.handle;
  }

  /** A queue's write overtakes commands that are not submitted yet. That matters only if one of them uses this buffer. */
  write(offset: number, words: Uint32Array): void {
    if (this.lastBatch === this.batch.number) this.batch.submit();
    const { connection } = this.batch;
    connection.checked(() =>
      connection.device.queue.writeBuffer(this.handle, offset, words as Uint32Array<ArrayBuffer>),
    );
  }

  destroy(): void {
    this.batch.destroyLater(this.handle);
  }
}

export class Texture implements DriverTexture {
  readonly handle: GPUTexture;
  readonly view: GPUTextureView;

  constructor(
    private readonly batch: Batch,
    descriptor: GPUTextureDescriptor,
  ) {
    const { connection } = batch;
    this.handle = connection.checked(() => connection.device.createTexture(descriptor));
    this.view = connection.checked(() => this.handle.createView());
  }

  destroy(): void {
    this.batch.destroyLater(this.handle);
  }
}
