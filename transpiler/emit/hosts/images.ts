// What both drivers need to know of a page's images, canvases and videos.
import type { AnyCanvas } from './driver';

/** The name of an object's class. Each frame of a page has classes of its own, so `instanceof` would miss some. */
export const classOf = (value: unknown): unknown =>
  typeof value === 'object' && value !== null ? Reflect.get(value, Symbol.toStringTag) : undefined;

const CLASSES = new Set<unknown>([
  'HTMLImageElement',
  'HTMLCanvasElement',
  'HTMLVideoElement',
  'ImageBitmap',
  'OffscreenCanvas',
  'VideoFrame',
]);

/** Whether the browser holds its pixels. An ImageData is no such image, since it has its own bytes. */
export const isImage = (value: unknown): value is TexImageSource => CLASSES.has(classOf(value));

/** Setting a side clears a canvas, even if it is the same. */
export function resize(canvas: AnyCanvas, width: number, height: number): void {
  if (canvas.width !== width) canvas.width = width;
  if (canvas.height !== height) canvas.height = height;
}

/** Width and height in the image's own pixels, whatever size the page shows it at. Both are 0 until it has loaded. */
export function sizeOfImage(image: TexImageSource): [number, number] {
  if ('naturalWidth' in image) return image.complete ? [image.naturalWidth, image.naturalHeight] : [0, 0];
  if ('videoWidth' in image) {
    return image.readyState >= image.HAVE_CURRENT_DATA ? [image.videoWidth, image.videoHeight] : [0, 0];
  }
  if ('displayWidth' in image) return [image.displayWidth, image.displayHeight];
  return [image.width, image.height];
}

/** An API would report these as failed commands, which end a driver. */
export function checkImage(image: TexImageSource, longestSide: number): void {
  const [width, height] = sizeOfImage(image);
  if (width === 0 || height === 0) throw new Error('the image has no pixels: it is still loading, or has been closed');
  checkSides('image', width, height, longestSide);
}

export function checkSides(what: string, width: number, height: number, longestSide: number): void {
  if (Math.max(width, height) <= longestSide) return;
  throw new RangeError(`the ${what} is ${width} by ${height} pixels, and this device's limit is ${longestSide} a side`);
}

/** Runs an upload, and explains the browser's refusal of a tainted image. */
export function explainingTaint(upload: () => void): void {
  try {
    upload();
  } catch (cause) {
    if ((cause as Error).name !== 'SecurityError') throw cause;
    throw new Error(
      "the image holds pixels from another origin, which a page may not read; load it with crossOrigin = 'anonymous' " +
        'from a server that allows that',
      { cause },
    );
  }
}

/** With a `srcset`, an element's natural size is in the page's units, and an upload would have the file's pixels. */
export function mayHaveDensity(image: TexImageSource): boolean {
  return 'srcset' in image && (image.srcset !== '' || image.parentElement?.localName === 'picture');
}

/** The image, drawn on a canvas of its own size. */
export function onCanvas(image: TexImageSource): OffscreenCanvas {
  const canvas = new OffscreenCanvas(...sizeOfImage(image));
  const context = canvas.getContext('2d')!;
  if ('data' in image) context.putImageData(image, 0, 0);
  else context.drawImage(image, 0, 0, canvas.width, canvas.height);
  return canvas;
}
