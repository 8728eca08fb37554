// Puts arguments on the device.
import type { Driver, DriverTexture } from '../driver';
import { checkSides } from '../images';
import type { Argument } from './arguments';
import type { Input } from './reflection';
import { DeviceArray } from './resident';
import type { Store } from './store';

/** The caller releases the array. */
export function upload(store: Store, { element }: Input, argument: Argument, isBottomFirst: boolean): DeviceArray {
  const { resident, values, image, shape } = argument;
  if (resident) return resident.hold();
  if (image) checkSides('image', shape![1], shape![0], store.driver.capabilities.texture2d);
  const array = new DeviceArray(store, element, shape!);
  const { buffer } = array;
  try {
    if (image)
      store.driver.writeImage({ buffer, offset: 0, width: shape![1], height: shape![0], isBottomFirst }, image);
    else store.driver.write(buffer, 0, values!);
    return array;
  } catch (error) {
    array.release();
    throw error;
  }
}

function fromHalf(bits: number): number {
  const [sign, exponent, fraction] = [bits >> 15 ? -1 : 1, (bits >> 10) & 31, bits & 1023];
  if (exponent === 31) return fraction ? NaN : sign * Infinity;
  return sign * (exponent ? (1024 + fraction) * 2 ** (exponent - 25) : fraction / 2 ** 24);
}

export interface Sampled {
  texture: DriverTexture;
  /** With NaN the shader interpolates the elements itself, and any texture will do. */
  scale: number;
}

/** The texture for an array that the kernel samples. Only the host's own values are filtered by the texture unit. */
export function uploadSampled(driver: Driver, { element, rank }: Input, { values, shape }: Argument): Sampled {
  const { filtersFloats, texture2d, texture3d } = driver.capabilities;
  const is3d = rank === 3;
  const fits = values && filtersFloats && shape!.every((side) => side > 0 && side <= (is3d ? texture3d : texture2d));
  if (!fits) return { texture: driver.makeTexture('unorm8', [1, 1, 1], is3d), scale: NaN };
  const [width, height = 1, depth = 1] = [...shape!].reverse();
  const texture = driver.makeTexture('f32', [width, height, depth], is3d);
  const decode = element === 'unorm8' ? (byte: number) => byte / 255 : element === 'f16' ? fromHalf : undefined;
  driver.fillTexture(texture, decode ? Float32Array.from(values, decode) : new Float32Array(values));
  return { texture, scale: 1 };
}
