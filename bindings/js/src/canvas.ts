// What a graphical kernel draws on: a page's canvas, the user's own, or a stand-in.
import { platform } from './device';
import { refuse } from './errors';
import { copyUpsideDown } from './host-arrays';
import type { Texture } from './texture';
import type { ImageLike, TypedArray } from './types';

/** A picture that was computed on the CPU. Its bottom row is first. */
export interface Pixels {
  width: number;
  height: number;
  data: Uint8ClampedArray;
}

/** It holds the last picture that any kernel drew on it, and may be another kernel's argument. */
export class Canvas {
  width = 0;
  height = 0;
  picture: Texture | Pixels | undefined = undefined;
}

export const newCanvas = (): object => platform.page?.createCanvas() ?? new Canvas();

/** Setting a size clears a canvas, even if it is the same. */
export function resize(canvas: object, [width, height]: number[]): void {
  const sized = canvas as Canvas;
  if (sized.width !== width || sized.height !== height) Object.assign(sized, { width, height });
}

/** For a canvas that is an argument or a constant. `what` names it in a message. */
export const pictureOn = (canvas: Canvas, what: string): Texture | Pixels =>
  canvas.picture ?? refuse(`${what} is a canvas that nothing has drawn on`);

/** A kernel's bytes, bottom row first, in the order of getPixels(). */
export function orderedPixels(
  bytes: Uint8Array | Uint8ClampedArray,
  height: number,
  isBottomFirst: boolean,
): Uint8ClampedArray {
  const pixels = new Uint8ClampedArray(bytes.length);
  if (isBottomFirst) pixels.set(bytes);
  else copyUpsideDown(bytes, pixels, height);
  return pixels;
}

/** The 2d context of a canvas that the user gave, such as the `canvas` package's. */
export const contextOf = (canvas: unknown): ReturnType<NonNullable<ImageLike['getContext']>> | undefined =>
  (canvas as ImageLike | null)?.getContext?.('2d');

/** `bytes` has the bottom row first. */
export function paint(canvas: unknown, bytes: TypedArray, [width, height]: number[]): void {
  const context = contextOf(canvas);
  const image = context.createImageData(width, height);
  copyUpsideDown(bytes, image.data, height);
  context.putImageData(image, 0, 0);
}
