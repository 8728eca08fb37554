// Moves pictures between storage buffers and the page's images and canvases, on the device.
import { divideUp, WORD_BYTES } from '../bytes';
import type { Alpha } from '../canvas/present';
import type { Picture } from '../driver';
import { explainingTaint, mayHaveDensity, onCanvas } from '../images';
import type { Batch } from './batch';
import { type StorageBuffer, Texture } from './resources';
import { bindAll, bindSettings, Screen } from './screen';

const TILE = 8;

const LAYOUT = `
struct Settings { start: u32, width: u32, height: u32, is_bottom_first: u32, alpha: u32 }
fn word_of(pixel: vec2u) -> u32 {
  let y = select(pixel.y, settings.height - 1 - pixel.y, settings.is_bottom_first != 0);
  return settings.start + y * settings.width + pixel.x;
}`;

// A plain copy from a texture to a buffer would pad each row to 256 bytes.
const PACK_IMAGE = `${LAYOUT}
@group(0) @binding(0) var<storage, read_write> words: array<u32>;
@group(0) @binding(1) var<uniform> settings: Settings;
@group(0) @binding(2) var image: texture_2d<f32>;
@compute @workgroup_size(${TILE}, ${TILE}) fn main(@builtin(global_invocation_id) id: vec3u) {
  if (id.x < settings.width && id.y < settings.height) {
    words[word_of(id.xy)] = pack4x8unorm(textureLoad(image, id.xy, 0));
  }
}`;

const PAINT = `${LAYOUT}
fn color(pixel: vec2u) -> vec4f {
  let given = unpack4x8unorm(words[word_of(pixel)]);
  return vec4f(given.rgb * select(1, given.a, settings.alpha == 1), select(given.a, 1, settings.alpha == 0));
}`;

function settingsOf({ offset, width, height, isBottomFirst }: Picture, alpha = 0): number[] {
  return [offset / WORD_BYTES, width, height, Number(isBottomFirst), alpha];
}

export class Pictures {
  private packer: GPUComputePipeline | undefined;
  private screen: Screen | undefined;

  constructor(private readonly batch: Batch) {}

  writeImage(to: Picture, image: TexImageSource): void {
    const { batch } = this;
    const { connection } = batch;
    const size = [to.width, to.height];
    const usage = GPUTextureUsage.TEXTURE_BINDING | GPUTextureUsage.COPY_DST | GPUTextureUsage.RENDER_ATTACHMENT;
    const texture = new Texture(batch, { size, format: 'rgba8unorm', usage });
    const { queue } = connection.device;
    const copy = (source: TexImageSource) =>
      connection.checked(() => queue.copyExternalImageToTexture({ source }, { texture: texture.handle }, size));
    try {
      explainingTaint(() => {
        try {
          copy(mayHaveDensity(image) ? onCanvas(image) : image);
        } catch {
          copy(onCanvas(image)); // WebGPU refuses a canvas that has no context, and an SVG image that states no size.
        }
      });
      this.pack(to, texture);
    } finally {
      texture.destroy();
    }
  }

  paint(picture: Picture, alpha: Alpha): OffscreenCanvas {
    this.screen ??= new Screen(this.batch, PAINT, 'premultiplied');
    return this.screen.render(
      picture.buffer as StorageBuffer,
      picture.width,
      picture.height,
      settingsOf(picture, alpha),
    );
  }

  private pack(to: Picture, texture: Texture): void {
    const { batch } = this;
    const { device } = batch.connection;
    this.packer ??= batch.connection.checked(() => {
      const module = device.createShaderModule({ code: PACK_IMAGE });
      return device.createComputePipeline({ layout: 'auto', compute: { module, entryPoint: 'main' } });
    });
    const uniforms = bindSettings(batch, settingsOf(to));
    const words = { buffer: (to.buffer as StorageBuffer).use() };
    const pass = batch.pass();
    pass.setPipeline(this.packer);
    pass.setBindGroup(0, bindAll(batch, this.packer.getBindGroupLayout(0), [words, uniforms, texture.view]));
    pass.dispatchWorkgroups(divideUp(to.width, TILE), divideUp(to.height, TILE));
  }
}
