// Textures. In one that holds an array, texel i is at (i % ROW, i / ROW).
import { divideUp } from '../bytes';
import type { DriverTexture, Extent } from '../driver';
import type { Context } from './context';

/** The texture row of `--target webgl2`. */
export const ROW = 4096;

export type Size = readonly [width: number, height: number, depth?: number];

export interface Rectangle {
  x: number;
  y: number;
  width: number;
  height: number;
}

export const sizeFor = (texels: number): Size => [Math.min(texels, ROW), divideUp(texels, ROW)];

/** The rectangles that hold a range of texels, in order: the rest of a row, whole rows, and the start of a row. */
export function rectanglesOf(first: number, count: number, mostRows = Infinity): Rectangle[] {
  const found: Rectangle[] = [];
  for (const end = first + count; first < end; ) {
    const x = first % ROW;
    const width = Math.min(ROW - x, end - first);
    const height = width === ROW ? Math.min(Math.floor((end - first) / ROW), mostRows) : 1;
    found.push({ x, y: Math.floor(first / ROW), width, height });
    first += width * height;
  }
  return found;
}

export class Texture implements DriverTexture {
  readonly handle: WebGLTexture;
  readonly target: GLenum;
  private framebuffer: WebGLFramebuffer | undefined;

  /** Without a size, it gets one from texImage2D(). */
  constructor(
    private readonly context: Context,
    readonly format: GLenum,
    readonly size?: Size,
    filter: GLenum = context.gl.NEAREST,
  ) {
    const { gl } = context;
    const target = (this.target = size?.[2] ? gl.TEXTURE_3D : gl.TEXTURE_2D);
    this.handle = gl.createTexture();
    if (!context.claim()) return;
    this.bind(0);
    for (const name of [gl.TEXTURE_MIN_FILTER, gl.TEXTURE_MAG_FILTER]) gl.texParameteri(target, name, filter);
    for (const name of [gl.TEXTURE_WRAP_S, gl.TEXTURE_WRAP_T, gl.TEXTURE_WRAP_R]) {
      gl.texParameteri(target, name, gl.CLAMP_TO_EDGE);
    }
    if (size?.[2]) gl.texStorage3D(target, 1, format, size[0], size[1], size[2]);
    else if (size) gl.texStorage2D(target, 1, format, size[0], size[1]);
  }

  bind(unit: number): void {
    const { gl } = this.context;
    gl.activeTexture(gl.TEXTURE0 + unit);
    gl.bindTexture(this.target, this.handle);
  }

  /** Sets a part of a sampled texture, from rows that are `rowLength` texels apart. */
  store(first: Extent, count: Extent, texels: ArrayBufferView, rowLength: number): void {
    const { gl } = this.context;
    const type = this.format === gl.R32F ? gl.FLOAT : this.format === gl.R16F ? gl.HALF_FLOAT : gl.UNSIGNED_BYTE;
    this.bind(0);
    gl.pixelStorei(gl.UNPACK_ROW_LENGTH, rowLength);
    if (this.target === gl.TEXTURE_3D) gl.texSubImage3D(this.target, 0, ...first, ...count, gl.RED, type, texels);
    else gl.texSubImage2D(this.target, 0, first[0], first[1], count[0], count[1], gl.RED, type, texels);
    gl.pixelStorei(gl.UNPACK_ROW_LENGTH, 0);
  }

  /** Makes it what draws write and reads read. It has its own framebuffer, since a changed one is validated again. */
  attach(): void {
    const { gl } = this.context;
    const isNew = !this.framebuffer;
    gl.bindFramebuffer(gl.FRAMEBUFFER, (this.framebuffer ??= gl.createFramebuffer()));
    if (isNew) gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.TEXTURE_2D, this.handle, 0);
  }

  destroy(): void {
    if (this.context.failure()) return;
    this.context.gl.deleteFramebuffer(this.framebuffer ?? null);
    this.context.gl.deleteTexture(this.handle);
  }
}
