// Hands a picture from a driver's hidden canvas to one of the page's, whatever context that has.
import type { AnyCanvas } from '../driver';
import { presentOnWebGL } from './webgl_target';

/** What a driver does with a pixel's alpha as it paints. The painting shaders know these numbers. */
export const Alpha = { ignored: 0, multiplied: 1, copied: 2 } as const;
export type Alpha = (typeof Alpha)[keyof typeof Alpha];

/** Paints the picture on a hidden canvas, which the browser takes to be premultiplied. */
export type Painter = (alpha: Alpha) => OffscreenCanvas;

type Context2D = CanvasRenderingContext2D | OffscreenCanvasRenderingContext2D;

const opaqueness = new WeakMap<Context2D, boolean>();

/** Not every browser tells an OffscreenCanvas's attributes. But a cleared pixel keeps its alpha only if it is opaque. */
function findIsOpaque(context: Context2D): boolean {
  if ('getContextAttributes' in context) return context.getContextAttributes().alpha === false;
  context.clearRect(0, 0, 1, 1);
  return context.getImageData(0, 0, 1, 1).data[3] === 255;
}

function presentOn2D(context: Context2D, paint: Painter): void {
  if (context.isContextLost?.()) throw new Error("the canvas's 2d context was lost");
  context.save();
  try {
    context.resetTransform();
    context.globalAlpha = 1;
    context.globalCompositeOperation = 'copy';
    context.shadowColor = 'transparent';
    if (context.filter) context.filter = 'none';
    if (!opaqueness.has(context)) opaqueness.set(context, findIsOpaque(context));
    context.drawImage(paint(opaqueness.get(context) ? Alpha.ignored : Alpha.multiplied), 0, 0);
  } finally {
    context.restore();
  }
}

/** A canvas that has no context gets an opaque 2d one, which does not count against the browser's few WebGL contexts. */
function context2DOf(canvas: OffscreenCanvas): Context2D | null {
  try {
    return canvas.getContext('2d', { alpha: false });
  } catch (cause) {
    throw new Error('the canvas cannot be drawn on here: it has been transferred, so draw on its OffscreenCanvas', {
      cause,
    });
  }
}

export function present(target: AnyCanvas, paint: Painter): void {
  // The two kinds of canvas have the same getContext(). It gives null if the canvas has a context of another kind.
  const canvas = target as OffscreenCanvas;
  const flat = context2DOf(canvas);
  if (flat) return presentOn2D(flat, paint);
  const gl = canvas.getContext('webgl2') ?? canvas.getContext('webgl');
  if (gl) return presentOnWebGL(gl, () => paint(Alpha.copied));
  const renderer = canvas.getContext('bitmaprenderer');
  if (renderer) return renderer.transferFromImageBitmap(paint(Alpha.multiplied).transferToImageBitmap());
  throw new Error("the canvas's context must be 2d, webgl, webgl2 or bitmaprenderer, or it must have none yet");
}
