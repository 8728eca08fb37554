// The operations on whole arrays in the modes `cpu` and `dev`: plain loops, in doubles.
import { axisFor, shapeAfter } from './axes';
import { cpuTexture, storageOf } from './cpu-arrays';
import type { Element, OperationName } from './device';
import { ARRAY_CLASSES, hostArrayOf } from './host-arrays';
import { product } from './input';
import { asFloats, nested } from './results';
import { type Task, runNow } from './task';
import { Texture } from './texture';
import type { TypedArray } from './types';

const sum = (line: Float64Array): number => line.reduce((total, value) => total + value, 0);
const min = (line: Float64Array): number => line.reduce((least, value) => Math.min(least, value));
const max = (line: Float64Array): number => line.reduce((greatest, value) => Math.max(greatest, value));

/** The first of equal elements wins, and so does the first NaN. */
const placeOf = (line: Float64Array, best: number): number =>
  line.findIndex((value) => value === best || Number.isNaN(value));

function cumsum(line: Float64Array): Float64Array {
  let total = 0;
  return line.map((value) => (total += value));
}

/** Stable and ascending, with NaN last. */
const argsort = (line: Float64Array): number[] =>
  Array.from(line.keys()).sort(
    (i, j) => Number(Number.isNaN(line[i])) - Number(Number.isNaN(line[j])) || line[i] - line[j] || 0,
  );

/** What each makes of the numbers along its axis. */
const OF_LINE: Record<OperationName, (line: Float64Array) => number | ArrayLike<number>> = {
  sum,
  mean: (line) => sum(line) / line.length,
  min,
  max,
  argmin: (line) => placeOf(line, min(line)),
  argmax: (line) => placeOf(line, max(line)),
  cumsum,
  sort: (line) => argsort(line).map((i) => line[i]),
  argsort,
};

function numbersOf(array: unknown, what: string): { data: TypedArray; shape: number[] } {
  const storage = storageOf(array, what);
  if (storage) return storage;
  const { element, shape, pieces } = hostArrayOf(array instanceof Texture ? runNow(array.read()) : array, what, true);
  const data = new Float64Array(product(shape));
  pieces.forEach((piece, i) => data.set(piece, i * piece.length));
  return { data: element === 'unorm8' ? data.map((byte) => byte / 255) : data, shape };
}

const textureOf = (data: TypedArray, shape: number[]): unknown =>
  cpuTexture(runNow(nested(data, shape)), data, shape, [...shape].reverse(), undefined);

export function* cpuOperation(
  name: OperationName,
  array: unknown,
  givenAxis: unknown,
  what: string,
  doubles: boolean,
): Task<unknown> {
  const { data, shape } = numbersOf(array, what);
  const axis = axisFor(name, givenAxis, shape);
  const after = shapeAfter(name, axis, shape);
  const line = new Float64Array(axis === undefined ? data.length : shape[axis]);
  const step = axis === undefined ? 1 : product(shape.slice(axis + 1));
  const lines = product(shape.slice(0, axis ?? 0)) * step;
  const results = new Float64Array(product(after));
  for (let i = 0; i < lines; i++) {
    const first = (i - (i % step)) * line.length + (i % step);
    for (let k = 0; k < line.length; k++) line[k] = data[first + k * step];
    const result = OF_LINE[name](line);
    if (typeof result === 'number') results[i] = result;
    else results.set(result, first);
  }
  if (after.length === 0) return results[0];
  const numbers = yield* asFloats(results, doubles);
  return array instanceof Texture || storageOf(array, what) ? textureOf(numbers, after) : yield* nested(numbers, after);
}

export const cpuZeros = (element: Element, shape: number[]): unknown =>
  textureOf(new ARRAY_CLASSES[element](product(shape)), shape);
