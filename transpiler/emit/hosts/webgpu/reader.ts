// Brings a buffer's bytes to the host, by mapping a copy of them.
import { bytesOf, roundUp, WORD_BYTES } from '../bytes';
import type { Pending } from '../driver';
import { Outcome } from '../outcome';
import type { Batch } from './batch';
import { StorageBuffer } from './resources';

export interface BlockingReader {
  readNow(from: StorageBuffer, offset: number, into: ArrayBufferView): void;
}

export class Reader {
  constructor(
    private readonly batch: Batch,
    private readonly blocking: BlockingReader | undefined,
  ) {}

  readNow(from: StorageBuffer, offset: number, into: ArrayBufferView): void {
    if (this.batch.connection.failure) throw this.batch.connection.failure;
    if (!this.blocking) throw new Error('this WebGPU driver was opened without blocking reads');
    this.blocking.readNow(from, offset, into);
  }

  read(from: StorageBuffer, offset: number, into: ArrayBufferView): Pending {
    const { batch } = this;
    const { connection } = batch;
    const size = roundUp(into.byteLength, WORD_BYTES);
    const usage = GPUBufferUsage.MAP_READ | GPUBufferUsage.COPY_DST;
    const staging = connection.checked(() => connection.device.createBuffer({ size, usage }));
    batch.encoder().copyBufferToBuffer(from.use(), offset, staging, 0, size);
    // No shader can read a mappable buffer, and `from` may have changed by the time that a caller blocks.
    const snapshot = this.blocking && new StorageBuffer(batch, size);
    if (snapshot) batch.encoder().copyBufferToBuffer(from.use(), offset, snapshot.use(), 0, size);
    batch.submit();

    const outcome = new Outcome();
    this.map(staging).then(() => {
      outcome.settle(() => {
        if (connection.failure) throw connection.failure;
        bytesOf(into).set(new Uint8Array(staging.getMappedRange(), 0, into.byteLength));
      });
      staging.destroy();
      snapshot?.destroy();
    });
    return {
      done: outcome.done,
      isReady: () => outcome.isSettled || connection.failure !== undefined,
      wait: () => outcome.settleNow(() => this.readNow(snapshot ?? from, 0, into)),
    };
  }

  /** Afterwards either the buffer is mapped, or the connection has failed. */
  private async map(staging: GPUBuffer): Promise<void> {
    const { connection } = this.batch;
    const mapping = connection.checked(() => staging.mapAsync(GPUMapMode.READ));
    const [refusal] = await Promise.all([mapping.catch((error: Error) => error), connection.reported()]);
    // A lost device reports no errors, and its own promise may come later than this one.
    if (refusal) connection.noteLoss(refusal.message);
  }
}
