// Arguments and textures in the modes `cpu` and `dev`, where the kernel's function reads them itself.
import { Canvas, type Pixels, pictureOn } from './canvas';
import { isRecord, isTree } from './data';
import { kindOf, refuseDeleted } from './errors';
import { copyOfTyped, hostArrayOf, isImageOrImages, isList, rowsIn } from './host-arrays';
import { Input, product, rowsOf } from './input';
import { nested } from './results';
import { runNow } from './task';
import { Texture } from './texture';
import type { TypedArray } from './types';

interface Storage {
  data: TypedArray;
  shape: number[];
  isDeleted: boolean;
}

const storages = new WeakMap<object, Storage>();

/** Undefined for anything but a texture of the CPU. `what` names it in a message. */
export function storageOf(value: unknown, what: string): Storage | undefined {
  const storage = storages.get(value as object);
  return storage?.isDeleted ? refuseDeleted(what) : storage;
}

class Pixel extends Array<number> {
  get r(): number {
    return this[0];
  }
  get g(): number {
    return this[1];
  }
  get b(): number {
    return this[2];
  }
  get a(): number {
    return this[3];
  }
}

function pixelsFrom(bytes: TypedArray, [count, ...inner]: number[], first = 0): unknown[] {
  if (inner.length === 0) return Pixel.from(bytes.subarray(4 * first, 4 * first + 4), (byte) => byte / 255);
  return Array.from({ length: count }, (_, i) => pixelsFrom(bytes, inner, first * count + i));
}

export const rowsOfPixels = ({ width, height, data }: Pixels): unknown[] => pixelsFrom(data, [height, width, 4]);

const copyOf = (value: unknown): unknown =>
  Array.isArray(value) ? value.map(copyOf) : isList(value) ? copyOfTyped(value as TypedArray) : value;

function withAxes(given: Input, axes: number): Input {
  const { value, size } = given;
  return axes >= size.length ? given : new Input(value, [...size.slice(0, axes - 1), product(size.slice(axes - 1))]);
}

/** What the kernel's function gets. It is checked as a device would check it. An input() is read flat if the
 * kernel puts fewer `indices` on it than it has axes. */
export function cpuArgument(value: unknown, what: string, copies: boolean, indices = Infinity): unknown {
  if (value === undefined || typeof value === 'number' || typeof value === 'boolean') return value;
  // So that one kernel of a chain can be debugged on the CPU.
  if (value instanceof Texture) return runNow(value.read());
  if (storageOf(value, what)) return copies ? copyOf(value) : value;
  if (value instanceof Canvas) {
    const picture = pictureOn(value, what);
    return picture instanceof Texture ? runNow(picture.read()) : rowsOfPixels(picture);
  }
  if (isTree(value)) return value;
  if (isRecord(value)) {
    const read = (field: unknown): unknown =>
      field instanceof Texture || field instanceof Input || isImageOrImages(field)
        ? cpuArgument(field, what, copies)
        : copies
          ? copyOf(field)
          : field;
    return Object.assign(
      Object.create(Object.getPrototypeOf(value)),
      Object.fromEntries(Object.entries(value).map(([key, field]) => [key, read(field)])),
    );
  }
  const { element, shape, pieces } = hostArrayOf(value, what, true);
  if (element === 'unorm8') return pixelsFrom(pieces[0], shape);
  const array = value instanceof Input ? rowsOf(withAxes(value, indices)) : value;
  return copies ? copyOf(array) : array;
}

/** Where the kernel's function was `given` a copy of an argument, the argument takes what that now holds. */
export function takeCpuChanges(value: unknown, given: unknown): void {
  if (value instanceof Input && given !== value.value && Array.isArray(value.value)) {
    rowsIn(given).forEach((row, y) => row.forEach((number, x) => (value.value[y * row.length + x] = number)));
  } else if (value instanceof Texture) {
    const before = rowsIn(runNow(value.read()));
    const isSame = rowsIn(given).every((row, y) => row.every((number, x) => Object.is(number, before[y][x])));
    const { device } = value.maker;
    if (!isSame) value.take(device.upload(hostArrayOf(given, 'a changed texture', true), false), value.output);
  } else if (isRecord(value)) {
    for (const [key, field] of Object.entries(value)) takeCpuChanges(field, Reflect.get(given as object, key));
  }
}

/** Arrays are copied, since constants are fixed at the first call. A texture is read at each. */
export function cpuConstant(value: unknown, name: string, indices: number): unknown {
  if (value instanceof Input || value instanceof Texture || isImageOrImages(value)) {
    return cpuArgument(value, `the constant '${name}'`, true, indices);
  }
  if (storages.has(value as object)) return value;
  if (kindOf(value) !== 'an object') return copyOf(value);
  return Object.fromEntries(Object.entries(value as object).map(([key, field]) => [key, copyOf(field)]));
}

/**
 * As in gpu.js, a result on the CPU is an array even with `pipeline`. It has a Texture's methods too, so that a program
 * for a GPU runs where there is none. If `previous` has the same shape, it is overwritten and given instead.
 */
export function cpuTexture(
  array: unknown,
  data: TypedArray,
  shape: number[],
  grid: number[],
  previous: unknown,
): unknown {
  const old = storages.get(previous as object);
  if (old && !old.isDeleted && String(old.shape) === String(shape) && old.data.constructor === data.constructor) {
    old.data.set(data);
    return previous;
  }
  const storage = { data, shape, isDeleted: false };
  const live = (): TypedArray => (storage.isDeleted ? refuseDeleted('this texture') : data);
  const members = {
    output: grid,
    dimensions: [...grid, 1, 1].slice(0, 3),
    toArray: (): unknown => runNow(nested(live().slice(), shape)),
    clone(): unknown {
      const copy = live().slice();
      return cpuTexture(runNow(nested(copy, shape)), copy, shape, grid, undefined);
    },
    clear: (): void => void live().fill(0),
    delete: (): void => void (storage.isDeleted = true),
  };
  storages.set(array as object, storage);
  for (const [key, value] of Object.entries(members)) Object.defineProperty(array, key, { value });
  return array;
}

type Sample = number | number[];

function mix(low: unknown, high: unknown, weight: number): Sample {
  if (isList(low)) return Array.from(low, (channel, i) => mix(channel, (high as number[])[i], weight) as number);
  return weight === 0 ? (low as number) : (low as number) + weight * ((high as number) - (low as number));
}

/** `this.sample`: linear between elements, and clamped at the edges. An axis with no coordinate holds channels. */
export function sample(array: ArrayLike<unknown>, ...coordinates: number[]): Sample {
  const position = Math.min(Math.max(coordinates[coordinates.length - 1], 0), array.length - 1);
  const at = (i: number): unknown =>
    coordinates.length > 1 ? sample(array[i] as ArrayLike<unknown>, ...coordinates.slice(0, -1)) : array[i];
  if (Number.isNaN(position)) return mix(at(0), at(0), NaN);
  const below = Math.floor(position);
  return mix(at(below), at(Math.ceil(position)), position - below);
}
