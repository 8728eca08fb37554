// The WebGPU driver: buffers are storage buffers, and a kernel is a compute shader.
import { toWords, WORD_BYTES } from '../bytes';
import { present } from '../canvas/present';
import type * as api from '../driver';
import { checkImage, checkSides } from '../images';
import { Outcome } from '../outcome';
import { Batch } from './batch';
import { Connection } from './connection';
import { capabilitiesOf } from './device';
import { Pictures } from './pictures';
import { Pipeline } from './pipeline';
import { type BlockingReader, Reader } from './reader';
import { StorageBuffer, Texture } from './resources';
import { bindAll } from './screen';

const STATUS_BYTES = 256;
const FORMATS = { f32: 'r32float', f16: 'r16float', unorm8: 'r8unorm' } as const;

type BlockingReaderClass = new (batch: Batch) => BlockingReader;

class ComputeDriver implements api.Driver {
  readonly capabilities: api.Capabilities;
  private readonly connection: Connection;
  private readonly batch: Batch;
  private readonly reader: Reader;
  private readonly pictures: Pictures;
  private sampler: GPUSampler | undefined;
  /** Of the run under way. */
  private group: GPUBindGroup | undefined;

  constructor(device: GPUDevice, Blocking?: BlockingReaderClass) {
    this.capabilities = capabilitiesOf(device);
    this.connection = new Connection(device);
    this.batch = new Batch(this.connection);
    this.reader = new Reader(this.batch, Blocking && new Blocking(this.batch));
    this.pictures = new Pictures(this.batch);
  }

  failure(): Error | undefined {
    return this.connection.failure;
  }

  makeBuffer(bytes: number): StorageBuffer {
    return new StorageBuffer(this.batch, bytes);
  }

  write(to: StorageBuffer, offset: number, data: ArrayBufferView): void {
    to.write(offset, toWords(data));
  }

  writeImage(to: api.Picture, image: TexImageSource): void {
    checkImage(image, this.capabilities.texture2d);
    this.pictures.writeImage(to, image);
  }

  read(from: StorageBuffer, offset: number, into: ArrayBufferView): api.Pending {
    return this.reader.read(from, offset, into);
  }

  readNow(from: StorageBuffer, offset: number, into: ArrayBufferView): void {
    this.reader.readNow(from, offset, into);
  }

  copy(from: StorageBuffer, fromOffset: number, to: StorageBuffer, toOffset: number, bytes: number): void {
    this.batch.encoder().copyBufferToBuffer(from.use(), fromOffset, to.use(), toOffset, bytes);
  }

  zero(buffer: StorageBuffer): void {
    this.batch.encoder().clearBuffer(buffer.use());
  }

  makeTexture(texel: api.Texel, size: api.Extent, is3d: boolean): Texture {
    const usage = GPUTextureUsage.TEXTURE_BINDING | GPUTextureUsage.COPY_DST;
    return new Texture(this.batch, { size, dimension: is3d ? '3d' : '2d', format: FORMATS[texel], usage });
  }

  writeTexture(to: Texture, first: api.Extent, count: api.Extent, texels: StorageBuffer, rowBytes: number): void {
    const from = { buffer: texels.use(), bytesPerRow: rowBytes, rowsPerImage: count[1] };
    this.batch.encoder().copyBufferToTexture(from, { texture: to.handle, origin: first }, count);
  }

  fillTexture({ handle: texture }: Texture, texels: Float32Array | Uint16Array | Uint8Array): void {
    const { width, height, depthOrArrayLayers: depth } = texture;
    const layout = { bytesPerRow: width * texels.BYTES_PER_ELEMENT, rowsPerImage: height };
    const { queue } = this.connection.device;
    this.batch.submit(); // The write would overtake commands that use the texture.
    this.connection.checked(() =>
      queue.writeTexture({ texture }, texels as Uint8Array<ArrayBuffer>, layout, [width, height, depth]),
    );
  }

  compile(text: string, layout: api.ShaderLayout): Pipeline {
    return new Pipeline(this.connection, text, layout);
  }

  begin(dispatch: api.Dispatch): api.Extent {
    if (this.failure()) throw this.failure();
    const pipeline = dispatch.executable as Pipeline;
    pipeline.wait();
    const { bindings, uniformBytes } = pipeline.layout;
    const resources = bindings.map(({ kind }, i) => this.resourceFor(kind, dispatch, i));
    if (uniformBytes) resources.push({ buffer: this.batch.uniformBuffer, size: uniformBytes });
    this.group = bindAll(this.batch, pipeline.groupLayout, resources);
    return dispatch.groups;
  }

  run(dispatch: api.Dispatch, _first: api.Extent, count: api.Extent, uniforms: Uint32Array): void {
    const { batch } = this;
    const { handle, layout } = dispatch.executable as Pipeline;
    const start = batch.reserveUniforms(layout.uniformBytes);
    layout.uniforms.forEach(({ type, offset }, i) => {
      const word = (start + offset) / WORD_BYTES;
      batch.uniformWords[word] = uniforms[2 * i];
      if (type === 'two_words') batch.uniformWords[word + 1] = uniforms[2 * i + 1];
    });
    for (const resource of [...dispatch.bindings, dispatch.status?.buffer]) {
      if (resource instanceof StorageBuffer) resource.use();
    }
    const pass = batch.pass();
    pass.setPipeline(handle!);
    pass.setBindGroup(0, this.group!, layout.uniformBytes ? [start] : []);
    pass.dispatchWorkgroups(...count);
  }

  end(): void {
    this.group = undefined;
  }

  draw(picture: api.Picture, canvas: api.AnyCanvas): void {
    if (this.failure()) throw this.failure();
    checkSides('picture', picture.width, picture.height, this.capabilities.texture2d);
    present(canvas, (alpha) => this.pictures.paint(picture, alpha));
  }

  flush(): void {
    this.batch.submit();
  }

  finish(): api.Pending {
    const { connection } = this;
    this.batch.submit();
    const outcome = new Outcome();
    const work = connection.device.queue.onSubmittedWorkDone().catch(({ message }) => connection.noteLoss(message));
    Promise.all([work, connection.reported()]).then(() =>
      outcome.settle(() => {
        if (connection.failure) throw connection.failure;
      }),
    );
    // Only a read can block, and it comes after all earlier commands.
    const readWord = (): void => {
      const word = this.makeBuffer(WORD_BYTES);
      this.readNow(word, 0, new Uint32Array(1));
      word.destroy();
    };
    return { done: outcome.done, isReady: () => outcome.isSettled, wait: () => outcome.settleNow(readWord) };
  }

  private resourceFor(
    kind: api.BindingLayout['kind'],
    { bindings, status }: api.Dispatch,
    i: number,
  ): GPUBindingResource {
    switch (kind) {
      case 'sampler':
        return (this.sampler ??= this.connection.device.createSampler({ magFilter: 'linear', minFilter: 'linear' }));
      case 'status':
        return { buffer: (status!.buffer as StorageBuffer).handle, offset: status!.offset, size: STATUS_BYTES };
      case 'sampled2d':
      case 'sampled3d':
        return (bindings[i] as Texture).view;
      default:
        return { buffer: (bindings[i] as StorageBuffer).handle };
    }
  }
}

/** Gives a function that keeps one driver for each device, and makes another after a failure. */
export function driverCache(Blocking?: BlockingReaderClass): (device: GPUDevice) => api.Driver {
  const drivers = new WeakMap<GPUDevice, api.Driver>();
  return (device) => {
    if (!drivers.has(device) || drivers.get(device)!.failure())
      drivers.set(device, new ComputeDriver(device, Blocking));
    return drivers.get(device)!;
  };
}
