// A buffer is a texture of words, or one with four words to a texel, which a shader reads and draws in a quarter of the
// steps. It changes form only when a command needs the other, so a chain of runs on pixels never converts.
import { divideUp, WORD_BYTES } from '../bytes';
import type { DriverBuffer } from '../driver';
import type { Context } from './context';
import type { Helpers } from './helpers';
import { sizeFor, Texture } from './texture';

export type Form = 'words' | 'quads';

export const TEXEL_BYTES = { words: WORD_BYTES, quads: 4 * WORD_BYTES };

/** Each makes its form from the other. */
export const CONVERSIONS = {
  words: `
uniform highp usampler2D source;
out uint result;
void main() { result = texelFetch(source, place(word() >> 2), 0)[word() & 3]; }`,
  quads: `
uniform highp usampler2D source;
out uvec4 result;
uint part(int i) { return texelFetch(source, place(4 * word() + i), 0).x; }
void main() { result = uvec4(part(0), part(1), part(2), part(3)); }`,
};

const otherThan = (form: Form): Form => (form === 'words' ? 'quads' : 'words');

/** Its methods may draw, so they come before a command sets its own program and bindings. */
export class TextureBuffer implements DriverBuffer {
  /** Each is made at its first use. */
  private readonly textures: Partial<Record<Form, Texture>> = {};
  /** The form that has missed a write. */
  private stale: Form | undefined;

  constructor(
    private readonly context: Context,
    private readonly helpers: Helpers,
    readonly bytes: number,
  ) {}

  forReading(form: Form): Texture {
    const texture = this.textureOf(form);
    if (this.stale === form) {
      const source = this.textureOf(otherThan(form));
      this.helpers.drawWords(CONVERSIONS[form], { source }, texture, 0, this.texelsOf(form));
      this.stale = undefined;
    }
    return texture;
  }

  /** A write of fewer `bytes` than the buffer has keeps the others. */
  forWriting(form: Form, bytes: number): Texture {
    const texture = bytes < this.bytes ? this.forReading(form) : this.textureOf(form);
    this.stale = otherThan(form);
    return texture;
  }

  destroy(): void {
    for (const texture of Object.values(this.textures)) texture.destroy();
  }

  private texelsOf(form: Form): number {
    return Math.max(divideUp(this.bytes, TEXEL_BYTES[form]), 1);
  }

  private textureOf(form: Form): Texture {
    const { gl } = this.context;
    const format = form === 'words' ? gl.R32UI : gl.RGBA32UI;
    return (this.textures[form] ??= new Texture(this.context, format, sizeFor(this.texelsOf(form))));
  }
}
