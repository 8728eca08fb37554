// A hidden canvas that a fragment shader fills from a storage buffer.
import { resize } from '../images';
import type { Batch } from './batch';
import type { StorageBuffer } from './resources';

/** One triangle covers the canvas. A shader adds `struct Settings`, of u32 fields, and `fn color(pixel: vec2u)`. */
const PREAMBLE = `
@group(0) @binding(0) var<storage> words: array<u32>;
@group(0) @binding(1) var<uniform> settings: Settings;
@vertex fn corner(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f {
  return vec4f(select(-1.0, 3.0, i == 1), select(-1.0, 3.0, i == 2), 0, 1);
}
@fragment fn fill(@builtin(position) position: vec4f) -> @location(0) vec4f { return color(vec2u(position.xy)); }
`;

/** Binds a helper shader's numbers. The command that uses them must follow at once. */
export function bindSettings(batch: Batch, settings: number[]): GPUBufferBinding {
  const size = 4 * settings.length;
  const offset = batch.reserveUniforms(size);
  batch.uniformWords.set(settings, offset / 4);
  return { buffer: batch.uniformBuffer, offset, size };
}

export function bindAll(
  { connection }: Batch,
  layout: GPUBindGroupLayout,
  resources: GPUBindingResource[],
): GPUBindGroup {
  const entries = resources.map((resource, binding) => ({ binding, resource }));
  return connection.checked(() => connection.device.createBindGroup({ layout, entries }), ['validation']);
}

export class Screen {
  private readonly canvas = new OffscreenCanvas(1, 1);
  private readonly context = this.canvas.getContext('webgpu')!;
  private readonly pipeline: GPURenderPipeline;

  constructor(
    private readonly batch: Batch,
    shader: string,
    alphaMode: GPUCanvasAlphaMode,
  ) {
    const { device } = batch.connection;
    const format = navigator.gpu.getPreferredCanvasFormat();
    this.pipeline = batch.connection.checked(() => {
      this.context.configure({ device, format, alphaMode });
      const module = device.createShaderModule({ code: PREAMBLE + shader });
      return device.createRenderPipeline({
        layout: 'auto',
        vertex: { module, entryPoint: 'corner' },
        fragment: { module, entryPoint: 'fill', targets: [{ format }] },
      });
    });
  }

  /** It submits, since the browser copies from a canvas only what has been submitted. */
  render(source: StorageBuffer, width: number, height: number, settings: number[]): OffscreenCanvas {
    const { batch, canvas } = this;
    resize(canvas, width, height);
    const uniforms = bindSettings(batch, settings);
    const group = bindAll(batch, this.pipeline.getBindGroupLayout(0), [{ buffer: source.use() }, uniforms]);
    const view = batch.connection.checked(() => this.context.getCurrentTexture().createView());
    const pass = batch.encoder().beginRenderPass({ colorAttachments: [{ view, loadOp: 'clear', storeOp: 'store' }] });
    pass.setPipeline(this.pipeline);
    pass.setBindGroup(0, group);
    pass.draw(3);
    pass.end();
    batch.submit();
    return canvas;
  }
}
