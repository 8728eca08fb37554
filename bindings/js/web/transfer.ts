// Writes the host's arrays and the page's images to a driver's buffer.
import { bytesOf } from '../../../transpiler/emit/hosts/bytes';
import type { Driver, DriverBuffer } from '../../../transpiler/emit/hosts/driver';
import type { HostArray } from '../src/host-arrays';
import type { TypedArray } from '../src/types';

/** A write costs about as much as copying this many bytes, so shorter rows are gathered first. */
const GATHERED_BYTES = 1 << 20;

function writePieces(driver: Driver, buffer: DriverBuffer, pieces: TypedArray[]): void {
  const { byteLength } = pieces[0];
  if (pieces.length === 1) return driver.write(buffer, 0, pieces[0]);
  // Each write must start on a word, which a multiple of four rows does.
  const count = Math.min(pieces.length, 4 * Math.ceil(GATHERED_BYTES / byteLength / 4));
  const gathered = new Uint8Array(count * byteLength);
  for (let first = 0; first < pieces.length; first += count) {
    const batch = pieces.slice(first, first + count);
    batch.forEach((row, i) => gathered.set(bytesOf(row), i * byteLength));
    driver.write(buffer, first * byteLength, gathered.subarray(0, batch.length * byteLength));
  }
}

/** The images have this size, and go one after another. */
export function writeImages(
  driver: Driver,
  buffer: DriverBuffer,
  images: object[],
  width: number,
  height: number,
): void {
  images.forEach((image, i) => {
    const picture = { buffer, offset: 4 * width * height * i, width, height, isBottomFirst: true };
    driver.writeImage(picture, image as TexImageSource);
  });
}

export function writeArray(driver: Driver, buffer: DriverBuffer, array: HostArray): void {
  if (!array.images) return writePieces(driver, buffer, array.pieces);
  const [height, width] = array.shape.slice(-3);
  writeImages(driver, buffer, array.images, width, height);
}
