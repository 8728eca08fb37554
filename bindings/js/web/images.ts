// A page's images, canvases and videos as a kernel's arguments. An ImageData needs none of this, since it has its bytes.
import { explainingTaint, isImage, onCanvas, sizeOfImage } from '../../../transpiler/emit/hosts/images';
import { openWebGL } from '../../../transpiler/emit/hosts/webgl2/driver';
import { refuse } from '../src/errors';
import { type HostArray, copyUpsideDown } from '../src/host-arrays';
import { writeImages } from './transfer';

/** As in gpu.js, an element has the size that its `width` and `height` say, since programs take their grid from those. */
function sized(image: TexImageSource, what: string): TexImageSource {
  const [ownWidth, ownHeight] = sizeOfImage(image);
  const isVideo = 'videoWidth' in image;
  const width = ('width' in image && image.width) || (isVideo ? image.videoWidth : ownWidth);
  const height = ('height' in image && image.height) || (isVideo ? image.videoHeight : ownHeight);
  const hasPixels = ownWidth > 0 && ownHeight > 0;
  if (hasPixels && width === ownWidth && height === ownHeight) return image;
  if (!hasPixels && !isVideo) {
    const isElement = 'naturalWidth' in image;
    refuse(
      isElement ? `${what} is an image that has not loaded` : `${what} is an image that is empty or has been closed`,
      isElement ? 'await its decode() first' : '',
    );
  }
  // A loop that draws a video starts before the first frame has come. Until then the video shows nothing, as here.
  const canvas = new OffscreenCanvas(width || 1, height || 1);
  const context = canvas.getContext('2d') as OffscreenCanvasRenderingContext2D;
  if (hasPixels) context.drawImage(image as CanvasImageSource, 0, 0, width, height);
  return canvas;
}

/** With the bottom row of each first. */
function pixelsOf(images: TexImageSource[], width: number, height: number): Uint8Array {
  const size = 4 * width * height;
  const bytes = new Uint8Array(images.length * size);
  let driver;
  try {
    driver = openWebGL();
  } catch {
    // A 2d canvas is the second choice, since it rounds the colour of a translucent pixel.
    images.forEach((image, i) => {
      const context = onCanvas(image).getContext('2d') as OffscreenCanvasRenderingContext2D;
      const read = (): Uint8ClampedArray => context.getImageData(0, 0, width, height).data;
      explainingTaint(() => copyUpsideDown(read(), bytes.subarray(i * size), height));
    });
    return bytes;
  }
  const buffer = driver.makeBuffer(bytes.length);
  try {
    writeImages(driver, buffer, images, width, height);
    driver.readNow(buffer, 0, bytes);
    return bytes;
  } finally {
    buffer.destroy();
  }
}

export function arrayOfImages(given: unknown[], axes: number[], what: string): HostArray {
  const ragged = (): never =>
    refuse(`${what} is ragged: it holds something besides images of one size`, 'give every image the same size');
  const images = Array.from(given, (image) =>
    isImage(image) || image instanceof ImageData ? sized(image, what) : ragged(),
  );
  const [width, height] = sizeOfImage(images[0]);
  if (images.some((image) => String(sizeOfImage(image)) !== String([width, height]))) ragged();
  return {
    element: 'unorm8',
    shape: [...axes, height, width, 4],
    images,
    get pieces(): Uint8Array[] {
      return [pixelsOf(images, width, height)];
    },
  };
}
