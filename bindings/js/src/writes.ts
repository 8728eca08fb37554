// A kernel that writes to an argument changes a copy on the device. This gives the caller's array or texture the result.
import { placeOf } from './cells';
import type { Handle } from './device';
import { refuse } from './errors';
import { type HostArray, elementOf, hostArrayOf, isImageOrImages, isList, rowsIn } from './host-arrays';
import { Input } from './input';
import { unobserved } from './observed';
import { download } from './results';
import type { Task } from './task';
import { type Maker, Texture } from './texture';
import type { TypedArray } from './types';

/** The host's arrays that an asynchronous call has changed on a device, and has not yet written back. */
const changing = new WeakSet<object>();

function flatOf(given: unknown): object {
  const value = unobserved(given);
  return (value instanceof Input ? unobserved(value.value) : value) as object;
}

/** `what` names the value in a message, here and below. */
export function refuseIfChanging(value: unknown, what: string): void {
  if (!changing.has(flatOf(value))) return;
  refuse(`${what} is still being changed by an earlier call`, 'await that call first, or keep the array in a texture');
}

/** Numbers that have no type of their own are floats even if they are whole, since the kernel may write a fraction. */
export function writableArrayOf(value: unknown, what: string, doubles: boolean): HostArray {
  const list = flatOf(value);
  if (!isList(list) || isImageOrImages(list) || (Array.isArray(list) && list.some((row) => row instanceof Texture)))
    refuse(`the kernel changes ${what}`, 'give a plain or typed array, an input() or one texture');
  const array = hostArrayOf(value, what, doubles);
  if (doubles || (array.element === elementOf(rowsIn(value)[0]) && !array.wholeBits)) return array;
  const [numbers] = array.pieces;
  const floats = array.element === 'f32' ? numbers : Float32Array.from(numbers);
  const rounded = floats === numbers ? -1 : floats.findIndex((float, i) => !Object.is(float, numbers[i]));
  if (rounded >= 0) {
    refuse(
      `the kernel changes ${what}, so it is read as 32-bit floats, which would make its ${numbers[rounded]} ${floats[rounded]}`,
      'give an Int32Array, a Uint32Array or a Float32Array, or set doubles: true',
    );
  }
  return { ...array, element: 'f32', pieces: [floats], wholeBits: undefined };
}

function overlap(a: TypedArray, b: TypedArray): boolean {
  const ends = [a, b].map(({ byteOffset, byteLength }) => byteOffset + byteLength);
  return a.buffer === b.buffer && Math.max(a.byteOffset, b.byteOffset) < Math.min(...ends);
}

function shareElements(changed: unknown, other: unknown): boolean {
  if (changed instanceof Texture && other instanceof Texture) {
    const [[whole, indices], [otherWhole, otherIndices]] = [placeOf(changed), placeOf(other)];
    return whole === otherWhole && indices.every((index, axis) => index === (otherIndices[axis] ?? index));
  }
  const [rows, otherRows] = [rowsIn(changed), rowsIn(other)];
  const own = new Set(rows);
  const flat = rows.length === 1 && elementOf(rows[0]) ? (rows[0] as unknown as TypedArray) : undefined;
  return otherRows.some((row) => own.has(row) || (flat && overlap(flat, row as unknown as TypedArray)));
}

/** Each use of an array has a copy of its own, where in JavaScript each would see what is written through another. */
export function refuseAliases(values: unknown[], position: number, what: string): void {
  const changed = values[position];
  const rows = rowsIn(changed);
  if (new Set(rows).size < rows.length)
    refuse(`the kernel changes ${what}, in which several rows are the same array`, 'make each row anew');
  if (values.some((other, i) => i !== position && shareElements(changed, other)))
    refuse(`the kernel changes ${what}, and is given those elements twice`, 'pass a copy as the other argument');
}

/** An element that the kernel left alone keeps the digits that its float lacks. */
function copyChanges(data: TypedArray, value: unknown): void {
  const rounds = data instanceof Float32Array;
  rowsIn(value).forEach((row, y) => {
    const numbers = data.subarray(y * row.length, (y + 1) * row.length);
    if (elementOf(row) === elementOf(data)) return (row as unknown as TypedArray).set(numbers);
    numbers.forEach((number, x) => {
      // A kernel can store only booleans in an array of them.
      if (typeof row[x] === 'boolean') (row as unknown[])[x] = number !== 0;
      else if (!Object.is(number, rounds ? Math.fround(row[x]) : row[x])) row[x] = number;
    });
  });
}

/** Gives each of the values the contents of its handle. */
export function* writeBack({ device, session }: Maker, values: unknown[], handles: Handle[]): Task<void> {
  const arrays = new Map<object, Handle>();
  values.forEach((value, i) => {
    if (!(value instanceof Texture)) {
      session.scope?.forget(value);
      arrays.set(flatOf(value), handles[i]);
    } else if (value.maker.device === device) {
      value.take(device.share(handles[i]), value.output);
    } else {
      refuse('a kernel cannot change a texture of another device', 'give both kernels the same backend and device');
    }
  });
  try {
    for (const array of arrays.keys()) changing.add(array);
    if (arrays.size > 0) session.scope?.beforeWaiting();
    for (const [array, handle] of arrays) copyChanges((yield* download(device, handle)).data, array);
  } finally {
    for (const array of arrays.keys()) changing.delete(array);
  }
}
