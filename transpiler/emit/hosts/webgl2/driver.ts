// The WebGL 2 driver: buffers are textures, and a kernel is a fragment shader.
import { toWords, WORD_BYTES } from '../bytes';
import { present } from '../canvas/present';
import type * as api from '../driver';
import { checkImage, checkSides } from '../images';
import { TextureBuffer } from './buffer';
import { capabilitiesOf } from './capabilities';
import { Context } from './context';
import { Helpers } from './helpers';
import { paint, writeImage } from './pictures';
import { afterFence } from './polling';
import { Program } from './program';
import { Reader } from './reader';
import { Runner } from './runner';
import { rectanglesOf, Texture } from './texture';

const COPY = `
uniform highp usampler2D source;
uniform int start;
out uint result;
void main() { result = texelFetch(source, place(start + word()), 0).x; }`;

class WebGLDriver implements api.Driver {
  readonly gl: WebGL2RenderingContext;
  readonly capabilities: api.Capabilities;
  private readonly helpers: Helpers;
  private readonly reader: Reader;
  private readonly runner: Runner;

  constructor(private readonly context: Context) {
    this.gl = context.gl;
    this.capabilities = capabilitiesOf(this.gl);
    this.helpers = new Helpers(this.gl);
    this.reader = new Reader(context);
    this.runner = new Runner(context, this.helpers);
  }

  failure(): Error | undefined {
    return this.context.failure();
  }

  makeBuffer(bytes: number): TextureBuffer {
    return new TextureBuffer(this.context, this.helpers, bytes);
  }

  write(to: TextureBuffer, offset: number, data: ArrayBufferView): void {
    if (!this.context.claim()) return;
    const { gl } = this;
    const words = toWords(data);
    to.forWriting('words', words.byteLength).bind(0);
    let start = 0;
    for (const { x, y, width, height } of rectanglesOf(offset / WORD_BYTES, words.length)) {
      const part = words.subarray(start, (start += width * height));
      gl.texSubImage2D(gl.TEXTURE_2D, 0, x, y, width, height, gl.RED_INTEGER, gl.UNSIGNED_INT, part);
    }
  }

  writeImage(to: api.Picture, image: TexImageSource): void {
    checkImage(image, this.capabilities.texture2d);
    if (this.context.claim()) writeImage(this.context, this.helpers, to, image);
  }

  read(from: TextureBuffer, offset: number, into: ArrayBufferView): api.Pending {
    return this.reader.read(from, offset, into);
  }

  readNow(from: TextureBuffer, offset: number, into: ArrayBufferView): void {
    this.reader.readNow(from, offset, into);
  }

  copy(from: TextureBuffer, fromOffset: number, to: TextureBuffer, toOffset: number, bytes: number): void {
    if (!this.context.claim()) return;
    const uniforms = { source: from.forReading('words'), start: fromOffset / WORD_BYTES };
    this.helpers.drawWords(COPY, uniforms, to.forWriting('words', bytes), toOffset / WORD_BYTES, bytes / WORD_BYTES);
  }

  zero(buffer: TextureBuffer): void {
    if (!this.context.claim()) return;
    buffer.forWriting('words', buffer.bytes).attach();
    this.gl.clearBufferuiv(this.gl.COLOR, 0, [0, 0, 0, 0]);
  }

  makeTexture(texel: api.Texel, size: api.Extent, is3d: boolean): Texture {
    const { gl } = this;
    const format = { f32: gl.R32F, f16: gl.R16F, unorm8: gl.R8 }[texel];
    return new Texture(this.context, format, is3d ? size : [size[0], size[1]], gl.LINEAR);
  }

  /** Without an extension, WebGL cannot draw into a float texture. So the texels go through the host. */
  writeTexture(to: Texture, first: api.Extent, count: api.Extent, texels: TextureBuffer, rowBytes: number): void {
    if (!this.context.claim()) return;
    const { gl } = this;
    const Type = to.format === gl.R32F ? Float32Array : to.format === gl.R16F ? Uint16Array : Uint8Array;
    const rowLength = rowBytes / Type.BYTES_PER_ELEMENT;
    const host = new Type(rowLength * (count[1] * count[2] - 1) + count[0]);
    this.readNow(texels, 0, host);
    to.store(first, count, host, rowLength);
  }

  fillTexture(to: Texture, texels: Float32Array | Uint16Array | Uint8Array): void {
    const [width, height, depth = 1] = to.size!;
    if (this.context.claim()) to.store([0, 0, 0], [width, height, depth], texels, width);
  }

  compile(text: string, layout: api.ShaderLayout): Program {
    return new Program(this.context, text, layout);
  }

  begin(dispatch: api.Dispatch): api.Extent {
    if (!this.context.claim()) throw this.failure();
    return this.runner.begin(dispatch);
  }

  run(dispatch: api.Dispatch, first: api.Extent, count: api.Extent, uniforms: Uint32Array): void {
    if (this.context.claim()) this.runner.run(dispatch, first, count, uniforms);
  }

  end(dispatch: api.Dispatch): void {
    if (this.context.claim()) this.runner.end(dispatch);
  }

  draw(picture: api.Picture, canvas: api.AnyCanvas): void {
    if (!this.context.claim()) throw this.failure();
    checkSides('picture', picture.width, picture.height, this.capabilities.texture2d);
    present(canvas, (alpha) => paint(this.context, this.helpers, picture, alpha));
  }

  flush(): void {
    this.gl.flush();
  }

  finish(): api.Pending {
    const fence = afterFence(this.context, () => this.context.check());
    const wait = (): void => {
      // A browser's gl.finish() only flushes, so a caller that blocks needs a read to wait for.
      const word = this.makeBuffer(WORD_BYTES);
      this.zero(word);
      this.readNow(word, 0, new Uint32Array(1));
      word.destroy();
    };
    return { ...fence, wait };
  }
}

let shared: WebGLDriver | undefined;

/**
 * The thread's driver, or a new one after a failure. While the context is lost this throws, until the context has had
 * `patience` milliseconds to be restored. Then a new context takes its place.
 */
export function openWebGL(patience = 2000): api.Driver & { readonly gl: WebGL2RenderingContext } {
  if (!shared || shared.failure()) shared = new WebGLDriver(new Context(patience));
  return shared;
}
