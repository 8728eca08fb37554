// A device's arrays in the shapes that gpu.js gives: typed rows, all views of one buffer, in plain arrays.
import { type Device, type Handle, type Layout, platform } from './device';
import { ARRAY_CLASSES, type TypedArrayClass } from './host-arrays';
import { product } from './input';
import type { Task } from './task';
import type { TypedArray } from './types';

/** How many numbers are converted, and how many views made, between two chances to pause. */
const NUMBERS_PER_SLICE = 1 << 18;
const VIEWS_PER_SLICE = 1 << 12;

export interface Download extends Layout {
  data: TypedArray;
}

function uninitialised(Class: TypedArrayClass, length: number): TypedArray {
  return new Class(platform.allocate(length * Class.BYTES_PER_ELEMENT), 0, length);
}

export function* layoutOf(device: Device, array: Handle): Task<Layout> {
  if (!device.layout(array)) yield (done) => device.settle(array, done);
  return device.layout(array) as Layout;
}

/** An element's value as a kernel reads it. */
export const numberAt = ({ data, element }: Download, position: number): number =>
  element === 'unorm8' ? Math.fround(data[position] / 255) : data[position];

/** Room for an array, with any contents. */
function* roomFor(device: Device, array: Handle): Task<Download> {
  const layout = yield* layoutOf(device, array);
  return { ...layout, data: uninitialised(ARRAY_CLASSES[layout.element], product(layout.shape)) };
}

export function* download(device: Device, array: Handle): Task<Download> {
  const room = yield* roomFor(device, array);
  yield (done) => device.download(array, room.data, done);
  return room;
}

function roundsWholeNumber(from: TypedArray, floats: Float32Array, begin: number, end: number): boolean {
  for (let i = begin; i < end; i++) if (floats[i] !== from[i] && Number.isSafeInteger(from[i])) return true;
  return false;
}

/** Floats, as in gpu.js, unless they would round a whole number. Then doubles. */
export function* asFloats(data: TypedArray, doubles: boolean): Task<TypedArray> {
  if (data instanceof (doubles ? Float64Array : Float32Array)) return data;
  const floats = uninitialised(doubles ? Float64Array : Float32Array, data.length);
  for (let begin = 0; begin < data.length; begin += NUMBERS_PER_SLICE) {
    const end = Math.min(begin + NUMBERS_PER_SLICE, data.length);
    floats.set(data.subarray(begin, end), begin);
    if (floats instanceof Float32Array && roundsWholeNumber(data, floats, begin, end))
      return yield* asFloats(data, true);
    yield;
  }
  return floats;
}

function views(data: TypedArray, first: number, count: number, length: number): TypedArray[] {
  const Class = data.constructor as TypedArrayClass;
  const { buffer, byteOffset, BYTES_PER_ELEMENT } = data;
  const rows = new Array<TypedArray>(count);
  for (let i = 0; i < count; i++)
    rows[i] = new Class(buffer, byteOffset + (first + i) * length * BYTES_PER_ELEMENT, length);
  return rows;
}

export function* nested(data: TypedArray, shape: number[]): Task<unknown> {
  if (shape.length === 1) return data;
  const length = shape[shape.length - 1];
  let rows = 0;
  function* along(axis: number): Task<unknown[]> {
    const count = shape[axis];
    const parts: unknown[] = [];
    while (parts.length < count) {
      if (axis < shape.length - 2) {
        parts.push(yield* along(axis + 1));
        continue;
      }
      const made = views(data, rows, Math.min(count - parts.length, VIEWS_PER_SLICE), length);
      rows += made.length;
      yield;
      if (made.length === count) return made;
      parts.push(...made);
    }
    return parts;
  }
  return yield* along(0);
}

/** A colour's bytes are read as 0 to 1. */
export function* resultOf(device: Device, array: Handle, doubles: boolean): Task<unknown> {
  const { data, element, shape } = yield* roomFor(device, array);
  // Views need no contents, so where the numbers keep their type, they are made while the device is still at work.
  const early = data instanceof (doubles ? Float64Array : Float32Array) ? yield* nested(data, shape) : undefined;
  yield (done) => device.download(array, data, done);
  if (early) return early;
  const numbers = yield* asFloats(data, doubles);
  if (element === 'unorm8') for (let i = 0; i < numbers.length; i++) numbers[i] /= 255;
  return yield* nested(numbers, shape);
}
