// WebGPU has no read that blocks, but a 2d canvas has: getImageData(). So the bytes are painted on a WebGPU canvas, which
// is drawn on a 2d one. Both are opaque and a pixel carries three bytes, since alpha would round the colours.
import { bytesOf, divideUp } from '../bytes';
import type { Batch } from './batch';
import type { BlockingReader } from './reader';
import type { StorageBuffer } from './resources';
import { Screen } from './screen';

const PIXEL_BYTES = 3;
const MOST_SIDE = 2048;

// The first pixel is a stamp that differs from read to read. A canvas that was not painted, because the device is lost
// or the commands were refused, does not have it.
const SHADER = `
struct Settings { first_word: u32, width: u32, stamp: u32 }
fn byte_at(i: u32) -> u32 { return (words[settings.first_word + i / 4] >> (i % 4 * 8)) & 255; }
fn color(pixel: vec2u) -> vec4f {
  let index = pixel.y * settings.width + pixel.x;
  if (index == 0) { return vec4f(unpack4x8unorm(settings.stamp).rgb, 1); }
  let i = (index - 1) * ${PIXEL_BYTES};
  return vec4f(vec3f(vec3u(byte_at(i), byte_at(i + 1), byte_at(i + 2))) / 255, 1);
}`;

/** A whole number of words that fits the largest canvas, beside the stamp. */
const PIECE_BYTES = (MOST_SIDE * MOST_SIDE - 4) * PIXEL_BYTES;

export class CanvasReader implements BlockingReader {
  private screen: Screen | undefined;
  private flat: OffscreenCanvasRenderingContext2D | undefined;
  private stamp = 0;

  constructor(private readonly batch: Batch) {}

  readNow(from: StorageBuffer, offset: number, into: ArrayBufferView): void {
    const bytes = bytesOf(into);
    for (let start = 0; start < bytes.length; start += PIECE_BYTES) {
      this.readPiece(from, offset + start, bytes.subarray(start, start + PIECE_BYTES));
    }
  }

  private readPiece(from: StorageBuffer, offset: number, into: Uint8Array): void {
    const count = 1 + divideUp(into.length, PIXEL_BYTES);
    const width = Math.min(count, MOST_SIDE);
    const height = divideUp(count, width);
    this.stamp = (this.stamp % 0xffffff) + 1;
    this.screen ??= new Screen(this.batch, SHADER, 'opaque');
    const pixels = this.pixelsOf(this.screen.render(from, width, height, [offset / 4, width, this.stamp]));
    if ((pixels[0] | (pixels[1] << 8) | (pixels[2] << 16)) !== this.stamp) {
      throw new Error(
        'a blocking read from WebGPU failed: the device was lost, a command was refused, or the browser hides the ' +
          "pixels of a page's canvases",
      );
    }
    // A typed array ignores the one or two writes past its end.
    for (let i = 0, at = 4; i < into.length; i += PIXEL_BYTES, at += 4) {
      into[i] = pixels[at];
      into[i + 1] = pixels[at + 1];
      into[i + 2] = pixels[at + 2];
    }
  }

  private pixelsOf(painted: OffscreenCanvas): Uint8ClampedArray {
    const { width, height } = painted;
    const flat = (this.flat ??= new OffscreenCanvas(1, 1).getContext('2d', {
      alpha: false,
      willReadFrequently: true,
    })!);
    flat.canvas.width = width;
    flat.canvas.height = height;
    flat.drawImage(painted, 0, 0);
    return flat.getImageData(0, 0, width, height).data;
  }
}
