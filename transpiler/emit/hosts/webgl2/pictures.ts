// Moves pictures between textures of words and the page's images and canvases, on the device.
import { WORD_BYTES } from '../bytes';
import type { Alpha } from '../canvas/present';
import type { Picture } from '../driver';
import { classOf, explainingTaint, mayHaveDensity, onCanvas, resize } from '../images';
import type { TextureBuffer } from './buffer';
import type { Context } from './context';
import { drawRectangle, type Helpers } from './helpers';
import { Texture } from './texture';

// The rows are turned over here, since WebGL ignores UNPACK_FLIP_Y_WEBGL for an ImageBitmap. A video whose pixels are not
// square is stretched here too, since WebGL uploads it at the size that it is stored in.
//
// WebGL uploads a bitmap's colours as they are stored, and nothing tells whether those are premultiplied. `straight`
// has come through a canvas, so its colours are not, but they are rounded. If the two agree to within that rounding,
// then `stored` was not premultiplied either, and is exact.
const PACK_IMAGE = `
uniform highp sampler2D stored, straight;
uniform int width, height, isBottomFirst;
out uint result;
void main() {
  int y = word() / width;
  ivec2 pixel = ivec2(word() - y * width, isBottomFirst != 0 ? height - 1 - y : y);
  pixel = (2 * pixel + 1) * textureSize(stored, 0) / (2 * ivec2(width, height));
  vec4 exact = texelFetch(stored, pixel, 0), rounded = texelFetch(straight, pixel, 0);
  bool agree = all(lessThan(abs(exact - rounded) * exact.a * 255.0, vec4(0.99)));
  uvec4 bytes = uvec4((agree ? exact : rounded) * 255.0 + 0.5);
  result = bytes.r | bytes.g << 8 | bytes.b << 16 | bytes.a << 24;
}`;

// A drawing buffer has its bottom row first.
const PAINT = `
uniform highp usampler2D source;
uniform int start, width, height, isBottomFirst, alpha;
out vec4 color;
void main() {
  ivec2 pixel = ivec2(gl_FragCoord.xy);
  int y = isBottomFirst != 0 ? pixel.y : height - 1 - pixel.y;
  uint bytes = texelFetch(source, place(start + y * width + pixel.x), 0).x;
  color = vec4(uvec4(bytes, bytes >> 8, bytes >> 16, bytes >> 24) & 255u) / 255.0;
  if (alpha == 0) color.a = 1.0;
  if (alpha == 1) color.rgb *= color.a;
}`;

export function writeImage(context: Context, helpers: Helpers, to: Picture, image: TexImageSource): void {
  const { gl } = context;
  const { width, height } = to;
  const textures: Texture[] = [];
  const upload = (source: TexImageSource) => {
    const texture = new Texture(context, gl.RGBA8);
    textures.push(texture);
    explainingTaint(() => gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA8, gl.RGBA, gl.UNSIGNED_BYTE, source));
    return texture;
  };
  // WebGL refuses an SVG image that states no size, and only its error tells such an image from any other.
  const uploadElement = (element: HTMLImageElement) => {
    context.check();
    const texture = upload(element);
    return gl.getError() ? upload(onCanvas(element)) : texture;
  };
  try {
    const isElement = 'naturalWidth' in image;
    // WebGL would draw an SVG image at the size that the page shows it at.
    const isScaled = isElement && (image.width !== width || image.height !== height || mayHaveDensity(image));
    const stored = isScaled ? upload(onCanvas(image)) : isElement ? uploadElement(image) : upload(image);
    const straight = classOf(image) === 'ImageBitmap' ? upload(onCanvas(image)) : stored;
    const uniforms = { stored, straight, width, height, isBottomFirst: Number(to.isBottomFirst) };
    const target = (to.buffer as TextureBuffer).forWriting('words', width * height * WORD_BYTES);
    helpers.drawWords(PACK_IMAGE, uniforms, target, to.offset / WORD_BYTES, width * height);
  } finally {
    for (const texture of textures) texture.destroy();
  }
}

/** Paints on the context's own canvas. */
export function paint({ gl }: Context, helpers: Helpers, picture: Picture, alpha: Alpha): OffscreenCanvas {
  const { width, height } = picture;
  const canvas = gl.canvas as OffscreenCanvas;
  resize(canvas, width, height);
  if (gl.drawingBufferWidth !== width || gl.drawingBufferHeight !== height) {
    throw new RangeError(`this browser cannot make a WebGL canvas of ${width} by ${height} pixels`);
  }
  const source = (picture.buffer as TextureBuffer).forReading('words');
  const start = picture.offset / WORD_BYTES;
  helpers.use(PAINT, { source, start, width, height, isBottomFirst: Number(picture.isBottomFirst), alpha });
  gl.bindFramebuffer(gl.FRAMEBUFFER, null);
  drawRectangle(gl, { x: 0, y: 0, width, height });
  return canvas;
}
