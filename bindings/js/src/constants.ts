// A kernel's constants, sorted by how each reaches the shader.
import { Canvas } from './canvas';
import type { Constant } from './device';
import { isUnusable, treeOf } from './data';
import { isImageOrImages, isList } from './host-arrays';
import { Input, product } from './input';
import { Texture } from './texture';
import { unobserved } from './observed';

/** A longer array is uploaded and bound like an argument, as the compiler would do with it. */
const MAX_INLINE_NUMBERS = 64;

export interface SortedConstants {
  /** Compiled in. */
  inline: [string, Constant][];
  /** Uploaded once. */
  arrays: [string, unknown][];
  /** The names of those that are read at each call. */
  textures: string[];
  /** With what each is. That is an error only where the kernel reads one. */
  unusable: [string, string][];
}

/** gpu.js's names for an array whose last axis is a vector, such as 'Array2D(3)'. */
export const declaresVectors = (type: unknown): boolean =>
  typeof type === 'string' && /^Array([123]D)?\([234]\)$/.test(type);

/** The count of numbers in a nested array with no gaps, or else NaN. */
function countIfRegular(value: unknown): number {
  const shape: number[] = [];
  for (let first = value; isList(first) && shape.length < 4; first = first[0]) shape.push(first.length);
  const fits = (item: unknown, depth: number): boolean => {
    if (depth === shape.length) return typeof item === 'number';
    if (!isList(item) || item.length !== shape[depth]) return false;
    return Array.isArray(item) ? item.every((part) => fits(part, depth + 1)) : depth === shape.length - 1;
  };
  return fits(value, 0) ? product(shape) : NaN;
}

/** Inherited ones too, as in gpu.js. */
export function entriesOf(constants: object): [string, unknown][] {
  const entries: [string, unknown][] = [];
  for (const name in constants) entries.push([name, Reflect.get(constants, name)]);
  return entries;
}

export function sortConstants(
  constants: object,
  types: Record<string, unknown>,
  isRead: (name: string) => boolean,
): SortedConstants {
  const sorted: SortedConstants = { inline: [], arrays: [], textures: [], unusable: [] };
  for (const [name, given] of entriesOf(constants)) {
    const value = unobserved(given);
    if (!isRead(name) && typeof value === 'object') continue;
    const count = value instanceof Input ? value.value.length : countIfRegular(value);
    if (value instanceof Texture || value instanceof Canvas) {
      sorted.textures.push(name);
    } else if (count > MAX_INLINE_NUMBERS || (count === 0 && ArrayBuffer.isView(value)) || isImageOrImages(value)) {
      sorted.arrays.push([name, value]);
    } else {
      const constant = treeOf(value, `the constant '${name}'`);
      if (isUnusable(constant) || constant === undefined) {
        sorted.unusable.push([name, constant?.unusable ?? 'undefined']);
        continue;
      }
      if (typeof constant === 'object' && constant !== null) constant.declaresVectors = declaresVectors(types[name]);
      sorted.inline.push([name, constant]);
    }
  }
  return sorted;
}
