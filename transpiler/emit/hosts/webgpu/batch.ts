// Gathers the commands of one turn of the event loop into one submission, with all their uniforms in one buffer.
import { roundUp } from '../bytes';
import type { Connection } from './connection';

const UNIFORM_BYTES = 2 ** 16;
/** The most that a device may ask of a binding's offset. */
const UNIFORM_ALIGNMENT = 256;

export class Batch {
  /** How many were submitted before the one that is being gathered. */
  number = 0;
  readonly uniformBuffer: GPUBuffer;
  readonly uniformWords = new Uint32Array(UNIFORM_BYTES / 4);
  private uniformBytes = 0;
  private openEncoder: GPUCommandEncoder | undefined;
  private openPass: GPUComputePassEncoder | undefined;
  private afterwards: (() => void)[] = [];

  constructor(readonly connection: Connection) {
    const usage = GPUBufferUsage.UNIFORM | GPUBufferUsage.COPY_DST;
    this.uniformBuffer = connection.checked(() => connection.device.createBuffer({ size: UNIFORM_BYTES, usage }));
  }

  /** For any command but a dispatch. */
  encoder(): GPUCommandEncoder {
    this.openPass?.end();
    this.openPass = undefined;
    if (!this.openEncoder) queueMicrotask(() => this.submit());
    return (this.openEncoder ??= this.connection.device.createCommandEncoder());
  }

  /** Dispatches that follow one another share a pass. Each still sees what those before it wrote. */
  pass(): GPUComputePassEncoder {
    return (this.openPass ??= this.encoder().beginComputePass());
  }

  /** Gives the offset of room in `uniformWords`. It may submit, so it comes before the command that it is for. */
  reserveUniforms(bytes: number): number {
    if (this.uniformBytes + bytes > UNIFORM_BYTES) this.submit();
    const offset = this.uniformBytes;
    this.uniformBytes += roundUp(bytes, UNIFORM_ALIGNMENT);
    return offset;
  }

  /** A submission fails if something that it uses has been destroyed, so that waits until it has been made. */
  destroyLater(resource: GPUBuffer | GPUTexture): void {
    if (this.openEncoder) this.afterwards.push(() => resource.destroy());
    else resource.destroy();
  }

  submit(): void {
    if (!this.openEncoder) return;
    const encoder = this.encoder();
    const { queue } = this.connection.device;
    this.openEncoder = undefined;
    this.connection.checked(() => {
      if (this.uniformBytes) queue.writeBuffer(this.uniformBuffer, 0, this.uniformWords.buffer, 0, this.uniformBytes);
      queue.submit([encoder.finish()]);
    });
    this.uniformBytes = 0;
    this.number++;
    for (const step of this.afterwards.splice(0)) step();
  }
}
