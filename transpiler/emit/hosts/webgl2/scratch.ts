// The textures that a run draws into before its words reach their buffers. They are kept from run to run.
import type { Context } from './context';
import { type Size, Texture } from './texture';

/** What is kept beyond the last run's own needs. */
const SPARE_TEXELS = 2 ** 22;
const SPARE_TEXTURES = 32;

export class Scratch {
  /** The least recently used is first. */
  private readonly textures = new Map<string, Texture>();
  private readonly inUse = new Set<Texture>();

  constructor(private readonly context: Context) {}

  /** It has exactly this size, since WebGL wants all of a draw's attachments alike. `slot` tells equal ones apart. */
  take(slot: number, format: GLenum, size: Size): Texture {
    const key = `${slot} ${format} ${size}`;
    const texture = this.textures.get(key) ?? new Texture(this.context, format, size);
    this.textures.delete(key);
    this.textures.set(key, texture);
    this.inUse.add(texture);
    return texture;
  }

  /** Ends a run. */
  trim(): void {
    const spare = [...this.textures].filter(([, texture]) => !this.inUse.has(texture)).reverse();
    let texels = 0;
    spare.forEach(([key, texture], age) => {
      texels += texture.size![0] * texture.size![1];
      if (texels <= SPARE_TEXELS && age < SPARE_TEXTURES) return;
      texture.destroy();
      this.textures.delete(key);
    });
    this.inUse.clear();
  }
}
