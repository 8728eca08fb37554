// A WGSL shader as a compute pipeline, whose layout comes from the reflection.
import { type BindingLayout, type Executable, type ShaderLayout, ShaderRejected } from '../driver';
import { Outcome } from '../outcome';
import type { Connection } from './connection';

type Entry = Omit<GPUBindGroupLayoutEntry, 'binding' | 'visibility'>;

const ENTRIES: Record<BindingLayout['kind'], Entry> = {
  read: { buffer: { type: 'read-only-storage' } },
  texels: { buffer: { type: 'read-only-storage' } },
  write: { buffer: { type: 'storage' } },
  status: { buffer: { type: 'storage' } },
  sampled2d: { texture: { viewDimension: '2d' } },
  sampled3d: { texture: { viewDimension: '3d' } },
  sampler: { sampler: {} },
};

function entriesFor({ bindings, uniformBytes }: ShaderLayout): GPUBindGroupLayoutEntry[] {
  const entries = bindings.map(({ kind }) => ENTRIES[kind]);
  if (uniformBytes) entries.push({ buffer: { hasDynamicOffset: true, minBindingSize: uniformBytes } });
  return entries.map((entry, binding) => ({ binding, visibility: GPUShaderStage.COMPUTE, ...entry }));
}

export class Pipeline implements Executable {
  readonly groupLayout: GPUBindGroupLayout;
  /** Set once it is ready. */
  handle: GPUComputePipeline | undefined;
  private readonly outcome = new Outcome();
  readonly done = this.outcome.done;
  private readonly descriptor: GPUComputePipelineDescriptor;

  constructor(
    private readonly connection: Connection,
    code: string,
    readonly layout: ShaderLayout,
  ) {
    const { device } = connection;
    // A shader that is rejected does no harm to the device, so its errors stay out of the connection's.
    device.pushErrorScope('validation');
    let refusal: Promise<GPUError | null>;
    try {
      const module = device.createShaderModule({ code });
      this.groupLayout = device.createBindGroupLayout({ entries: entriesFor(layout) });
      const pipelineLayout = device.createPipelineLayout({ bindGroupLayouts: [this.groupLayout] });
      this.descriptor = { layout: pipelineLayout, compute: { module, entryPoint: 'main' } };
    } finally {
      refusal = device.popErrorScope().catch(() => null);
    }
    device.createComputePipelineAsync(this.descriptor).then(
      (handle) => this.outcome.settle(() => this.conclude(() => handle)),
      async (error: Error) => {
        const { message } = (await refusal) ?? error;
        this.outcome.settle(() => {
          throw connection.failure ?? new ShaderRejected(message);
        });
      },
    );
  }

  isReady(): boolean {
    return this.outcome.isSettled;
  }

  /** WebGPU never gives its verdict at once. So a shader that it rejects after this call fails the driver. */
  wait(): void {
    const { connection, descriptor } = this;
    const create = () => connection.checked(() => connection.device.createComputePipeline(descriptor));
    this.outcome.settleNow(() => this.conclude(create));
  }

  /** WebGPU leaves a pipeline to the garbage collector. */
  destroy(): void {
    this.handle = undefined;
  }

  private conclude(create: () => GPUComputePipeline): void {
    if (this.connection.failure) throw this.connection.failure;
    this.handle = create();
  }
}
