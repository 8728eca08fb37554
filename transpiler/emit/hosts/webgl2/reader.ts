// Brings a texture's words to the host.
import { asWords, bytesOf, divideUp, WORD_BYTES } from '../bytes';
import type { Pending } from '../driver';
import type { TextureBuffer } from './buffer';
import type { Context } from './context';
import { afterFence } from './polling';
import { type Rectangle, rectanglesOf, Texture } from './texture';

/** A read goes in pieces of at most this many rows, which bounds the memory that the browser stages them in. */
const PIECE_ROWS = 1024;

/** Puts a piece's pixels in `pixels`. */
type Fetch = (pixels: Uint32Array, piece: number) => void;

export class Reader {
  /** The words that a pixel comes back as. WebGL promises only RGBA for integers, but most drivers offer one word. */
  private readonly pixelWords: number;

  /** It asks for the read format now, since a later question would block until the queued runs had finished. */
  constructor(private readonly context: Context) {
    const { gl } = context;
    const sample = new Texture(context, gl.R32UI, [1, 1]);
    sample.attach();
    const offersOne =
      gl.getParameter(gl.IMPLEMENTATION_COLOR_READ_FORMAT) === gl.RED_INTEGER &&
      gl.getParameter(gl.IMPLEMENTATION_COLOR_READ_TYPE) === gl.UNSIGNED_INT;
    this.pixelWords = offersOne ? 1 : 4;
    sample.destroy();
  }

  readNow(from: TextureBuffer, offset: number, into: ArrayBufferView): void {
    const { gl } = this.context;
    if (!this.context.claim()) throw this.context.failure();
    const pieces = this.attach(from, offset, into);
    this.assemble(pieces, into, (pixels, i) => {
      const { x, y, width, height } = pieces[i];
      gl.readPixels(x, y, width, height, this.format(), gl.UNSIGNED_INT, pixels);
    });
    this.context.check();
  }

  read(from: TextureBuffer, offset: number, into: ArrayBufferView): Pending {
    const { gl } = this.context;
    const pieces = this.context.claim() ? this.attach(from, offset, into) : [];
    const buffers = pieces.map(({ x, y, width, height }) => {
      const buffer = gl.createBuffer();
      gl.bindBuffer(gl.PIXEL_PACK_BUFFER, buffer);
      gl.bufferData(gl.PIXEL_PACK_BUFFER, width * height * this.pixelWords * WORD_BYTES, gl.STREAM_READ);
      gl.readPixels(x, y, width, height, this.format(), gl.UNSIGNED_INT, 0);
      gl.bindBuffer(gl.PIXEL_PACK_BUFFER, null);
      return buffer;
    });
    return afterFence(this.context, () => {
      this.assemble(pieces, into, (pixels, i) => {
        gl.bindBuffer(gl.COPY_READ_BUFFER, buffers[i]);
        gl.getBufferSubData(gl.COPY_READ_BUFFER, 0, pixels);
        gl.deleteBuffer(buffers[i]);
      });
      this.context.check();
    });
  }

  private format(): GLenum {
    return this.pixelWords === 1 ? this.context.gl.RED_INTEGER : this.context.gl.RGBA_INTEGER;
  }

  /** Gives the pieces to read. */
  private attach(from: TextureBuffer, offset: number, into: ArrayBufferView): Rectangle[] {
    from.forReading('words').attach();
    return rectanglesOf(offset / WORD_BYTES, divideUp(into.byteLength, WORD_BYTES), PIECE_ROWS);
  }

  private assemble(pieces: Rectangle[], into: ArrayBufferView, fetch: Fetch): void {
    const direct = asWords(into);
    const words = direct ?? new Uint32Array(divideUp(into.byteLength, WORD_BYTES));
    let start = 0;
    pieces.forEach(({ width, height }, piece) => {
      const part = words.subarray(start, (start += width * height));
      if (this.pixelWords === 1) return fetch(part, piece);
      const pixels = new Uint32Array(4 * part.length);
      fetch(pixels, piece);
      for (let i = 0; i < part.length; i++) part[i] = pixels[4 * i];
    });
    if (!direct) bytesOf(into).set(bytesOf(words).subarray(0, into.byteLength));
  }
}
