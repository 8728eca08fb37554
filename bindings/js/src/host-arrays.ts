// The arrays and images that users pass, as numbers end to end.
import { type Element, platform } from './device';
import { kindOf, refuse } from './errors';
import { Input, product } from './input';
import type { ImageLike, TypedArray } from './types';
import { unobserved } from './observed';

export interface HostArray {
  element: Element;
  /** Outermost axis first. */
  shape: number[];
  /**
   * Of one length. They are the user's own memory where possible, and may otherwise be overwritten by the next array.
   */
  pieces: TypedArray[];
  /** Set if it is a page's images, which a device takes as they are. `pieces` then reads them back, which is slow. */
  images?: object[];
  /** Set if these floats are whole numbers or NaN, of at most 2 to this power. A kernel computes exactly with them. */
  wholeBits?: number;
  /** Set if some or all of its 0s and 1s stand for booleans. */
  booleans?: 'some' | 'all';
  /** The class of its rows, if they are typed arrays. */
  typedArray?: string;
  /** The numbers past 2^24 that became floats, as they were. A device refuses them if they are time stamps. */
  large?: { values: Float64Array; what: string };
}

export interface TypedArrayClass {
  new (length: number): TypedArray;
  new (buffer: ArrayBufferLike, offset: number, length: number): TypedArray;
  BYTES_PER_ELEMENT: number;
}

export const ARRAY_CLASSES: Record<Element, TypedArrayClass> = {
  u8: Uint8Array,
  i8: Int8Array,
  u16: Uint16Array,
  i16: Int16Array,
  u32: Uint32Array,
  i32: Int32Array,
  i53: Float64Array,
  f32: Float32Array,
  f64: Float64Array,
  unorm8: Uint8Array,
};

/** By name, since a test runner's sandbox has classes of its own. */
const ELEMENTS: Record<string, Element | undefined> = {
  Uint8Array: 'u8',
  Uint8ClampedArray: 'u8',
  Int8Array: 'i8',
  Uint16Array: 'u16',
  Int16Array: 'i16',
  Uint32Array: 'u32',
  Int32Array: 'i32',
  Float32Array: 'f32',
  Float64Array: 'f64',
};

export const MAX_AXES = 4;
const LEAST_PIECE = 128;
const KINDS_OF_ARGUMENT =
  'give a number, a boolean, a string, an object, nested or typed arrays, an input(), an image or a texture';

/** Undefined for anything but a typed array of numbers. */
export function elementOf(value: unknown): Element | undefined {
  return ArrayBuffer.isView(value) ? ELEMENTS[(value as TypedArray)[Symbol.toStringTag]] : undefined;
}

export const classOf = (typed: unknown): string => (typed as TypedArray)[Symbol.toStringTag];

/** A Buffer's own slice() makes no copy. */
export const copyOfTyped = (array: TypedArray): TypedArray => Uint8Array.prototype.slice.call(array);

export const isList = (value: unknown): value is ArrayLike<unknown> =>
  Array.isArray(value) || elementOf(value) !== undefined;

/** The innermost lists of a nested array, or an input()'s one list. */
export function rowsIn(given: unknown): number[][] {
  const value = unobserved(given);
  if (value instanceof Input) return rowsIn(value.value);
  if (!isList(value)) return [];
  return Array.isArray(value) && typeof value[0] === 'object' ? value.flatMap(rowsIn) : [value as number[]];
}

export function isImage(value: unknown): value is ImageLike {
  if (platform.page?.isImage(value)) return true;
  const image = value as ImageLike | null;
  return (
    typeof image?.width === 'number' &&
    typeof image.height === 'number' &&
    (isList(image.data) || typeof image.getContext === 'function')
  );
}

export const isImageOrImages = (value: unknown): boolean =>
  isImage(value) || (Array.isArray(value) && isImage(value[0]));

let scratch = new WeakRef(new ArrayBuffer(0));

/** Filling new pages takes longer than copying into used ones, so one buffer serves again until it is collected. */
function scratchArray(element: Element, length: number): TypedArray {
  const Class = ARRAY_CLASSES[element];
  let buffer = scratch.deref();
  if (!buffer || buffer.byteLength < length * Class.BYTES_PER_ELEMENT) {
    buffer = new ArrayBuffer(Math.max(length * Class.BYTES_PER_ELEMENT, 1.5 * (buffer?.byteLength ?? 0)));
    scratch = new WeakRef(buffer);
  }
  return new Class(buffer, 0, length);
}

function refuseEmpty(list: ArrayLike<unknown>, what: string): never {
  try {
    if (ArrayBuffer.isView(list)) new Uint8Array(list.buffer, 0, 0);
  } catch {
    refuse(`${what} is detached: its buffer has been transferred`, 'pass it before the transfer, or transfer a copy');
  }
  refuse(`${what} is empty`, 'give each axis at least one element');
}

/** The innermost lists of a nested array, which must be alike in shape. */
class Rows {
  readonly shape: number[] = [];
  readonly rows: ArrayLike<unknown>[] = [];

  constructor(
    list: ArrayLike<unknown>,
    readonly what: string,
  ) {
    for (let first: unknown = list; isList(first); first = unobserved(first[0])) {
      if (first.length === 0) refuseEmpty(first, this.place(0, this.shape.length));
      if (this.shape.push(first.length) > MAX_AXES)
        refuse(`${what} has more than ${MAX_AXES} axes`, 'flatten the outer ones');
    }
    this.collect(list, 0, 0);
  }

  /** Names the item with this number among all that stand at its depth. */
  place(number: number, depth: number): string {
    let indices = '';
    for (let axis = depth - 1; axis >= 0; number = Math.floor(number / this.shape[axis--])) {
      indices = `[${number % this.shape[axis]}]${indices}`;
    }
    return indices ? `${indices} of ${this.what}` : this.what;
  }

  private collect(list: unknown, depth: number, number: number): void {
    const length = this.shape[depth];
    if (!isList(list) || list.length !== length) {
      if (ArrayBuffer.isView(list) && list.byteLength === 0) refuseEmpty(list as TypedArray, this.place(number, depth));
      const found = isList(list) ? `has ${list.length} elements` : `is ${kindOf(list)}`;
      refuse(
        `${this.what} is ragged: ${this.place(number, depth).replace(/ of .*/, '')} ${found}, where the first has ${length} elements`,
        'give every row the same length',
      );
    }
    if (depth === this.shape.length - 1) this.rows.push(list);
    else for (let i = 0; i < length; i++) this.collect(unobserved(list[i]), depth + 1, number * length + i);
  }
}

/** A device takes longer to find a short row than JavaScript takes to copy it. */
function piecesOf(rows: TypedArray[], element: Element): TypedArray[] {
  const { length } = rows[0];
  if (rows.length === 1 || length >= LEAST_PIECE) return rows;
  const data = scratchArray(element, rows.length * length);
  rows.forEach((row, i) => data.set(row, i * length));
  return [data];
}

/** Whether a float would round it, unless it has few digits, as 149600000000 has, or is a limit such as 2^31 - 1. */
function isRoundedId(whole: number): boolean {
  if (Math.fround(whole) === whole || Number(whole.toPrecision(6)) === whole) return false;
  return ![2, 10].some((base) => /^10*$/.test((Math.abs(whole) + 1).toString(base)));
}

function refuseIds(large: number[], what: string): void {
  // A large measurement may be whole by chance, so look for ids only if all the large numbers are whole.
  const id = large.every(Number.isSafeInteger) ? large.find(isRoundedId) : undefined;
  if (id === undefined) return;
  refuse(
    `${what} has fractions, so it is read as 32-bit floats, which would make its ${id} ${Math.fround(id)}`,
    'keep the whole numbers in an array of their own, set doubles: true, or accept the rounding with a Float32Array',
  );
}

function copyNumbers(from: Rows, element: Element): Pick<HostArray, 'pieces' | 'booleans' | 'large'> {
  const data = scratchArray(element, product(from.shape));
  // A float holds every whole number up to 2^24.
  const kept = element === 'f32' ? 2 ** 24 : Infinity;
  const large: number[] = [];
  let lastLarge = NaN;
  let booleans = 0;
  let at = 0;
  for (const row of from.rows) {
    for (let i = 0; i < row.length; i++, at++) {
      const item = row[i];
      if (typeof item === 'number') {
        if (Math.abs(item) > kept && item !== lastLarge && Number.isFinite(item)) large.push((lastLarge = item));
      } else if (typeof item === 'boolean') {
        booleans++;
      } else {
        const help = isList(item) ? 'give every row the same shape' : 'an array may hold only numbers and booleans';
        refuse(`${from.place(at, from.shape.length)} is ${kindOf(item)}, not a number`, help);
      }
      data[at] = +item;
    }
  }
  refuseIds(large, from.what);
  return {
    pieces: [data],
    booleans: booleans === 0 ? undefined : booleans === at ? 'all' : 'some',
    large: large.length > 1 ? { values: new Float64Array(large), what: from.what } : undefined,
  };
}

interface WholeRange {
  low: number;
  high: number;
  hasNaN: boolean;
  hasInfinity: boolean;
}

/** Undefined if the rows hold a fraction. */
function wholeRange({ rows }: Rows): WholeRange | undefined {
  let [low, high, hasNaN, hasInfinity] = [0, 0, false, false];
  for (const row of rows) {
    for (let i = 0; i < row.length; i++) {
      const item = row[i];
      if (Number.isSafeInteger(item)) {
        low = Math.min(low, item as number);
        high = Math.max(high, item as number);
      } else if (Number.isNaN(item)) {
        hasNaN = true;
      } else if (item === Infinity || item === -Infinity) {
        hasInfinity = true;
      } else if (typeof item !== 'boolean') {
        return undefined;
      }
    }
  }
  return { low, high, hasNaN, hasInfinity };
}

/** JavaScript's own numbers have no type. They become floats, as in gpu.js, but whole ones stay exact. */
function typeOfNumbers(rows: Rows, doubles: boolean): Pick<HostArray, 'element' | 'wholeBits'> {
  const range = doubles ? undefined : wholeRange(rows);
  if (!range) return { element: doubles ? 'f64' : 'f32' };
  const { low, high, hasNaN, hasInfinity } = range;
  // Each count of bits has a shader of its own, so there are few.
  const wholeBits = [4, 8, 12, 16, 24].find((bits) => Math.max(-low, high) <= 2 ** bits);
  if (wholeBits) return { element: 'f32', wholeBits: hasInfinity ? undefined : wholeBits };
  if (hasNaN || hasInfinity) return { element: 'i53' };
  if (low >= -(2 ** 31) && high < 2 ** 31) return { element: 'i32' };
  return { element: low >= 0 && high < 2 ** 32 ? 'u32' : 'i53' };
}

function fromLists(list: ArrayLike<unknown>, what: string, doubles: boolean): HostArray {
  const array = numbersOf(list, what, doubles);
  let row: unknown = list;
  while (Array.isArray(row)) row = unobserved(row[0]);
  if (isList(row)) array.typedArray = classOf(row);
  return array;
}

function numbersOf(list: ArrayLike<unknown>, what: string, doubles: boolean): HostArray {
  const found = new Rows(list, what);
  const { shape, rows } = found;
  const typed = elementOf(rows[0]);
  if (typed && (typed !== 'f64' || doubles) && rows.every((row) => elementOf(row) === typed)) {
    return { element: typed, shape, pieces: piecesOf(rows as TypedArray[], typed) };
  }
  const type = typeOfNumbers(found, doubles);
  return { ...type, shape, ...copyNumbers(found, type.element) };
}

function pixelsOf(image: unknown, { width, height }: ImageLike, what: string): ArrayLike<number> {
  if (!isImage(image) || image.width !== width || image.height !== height) {
    refuse(
      `${what} is ragged: it holds something besides images of ${width} x ${height}`,
      'give every image the same size',
    );
  }
  if (![width, height].every((size) => Number.isInteger(size) && size > 0))
    refuse(`${what} is an empty image, of ${width} x ${height}`);
  const data = image.data ?? image.getContext?.('2d')?.getImageData(0, 0, width, height).data;
  if (!data) refuse(`${what} is a canvas with no 2d context`, 'pass its pixels, as { width, height, data }');
  if (data.length === 0) refuseEmpty(data, `the data of ${what}`);
  if (data.length !== 4 * width * height || !(Array.isArray(data) || elementOf(data) === 'u8')) {
    refuse(
      `the data of ${what} is ${kindOf(data)} of ${data.length}, and an image of ${width} x ${height} is ${4 * width * height} bytes`,
      'give four bytes for each pixel: red, green, blue and alpha',
    );
  }
  return data;
}

/** An image has its top row first, and a kernel's y = 0 is the bottom row. */
export function copyUpsideDown(from: TypedArray, to: TypedArray, height: number): void {
  const stride = from.length / height;
  for (let y = 0; y < height; y++) to.set(from.subarray(y * stride, (y + 1) * stride), (height - 1 - y) * stride);
}

function fromImages(images: unknown[], axes: number[], what: string): HostArray {
  if (platform.page && images.some(platform.page.isImage)) return platform.page.arrayOfImages(images, axes, what);
  const first = images[0] as ImageLike;
  const all = Array.from(images, (image) => pixelsOf(image, first, what));
  const data = scratchArray('unorm8', all.length * all[0].length);
  all.forEach((pixels, i) => {
    const bytes = ArrayBuffer.isView(pixels) ? (pixels as TypedArray) : Uint8ClampedArray.from(pixels);
    copyUpsideDown(bytes, data.subarray(i * pixels.length), first.height);
  });
  return { element: 'unorm8', shape: [...axes, first.height, first.width, 4], pieces: [data] };
}

/** `what` names the value in a message, as in "the argument 'a'". */
export function hostArrayOf(given: unknown, what: string, doubles: boolean): HostArray {
  const value = unobserved(given);
  if (value instanceof Input) {
    const flat = unobserved(value.value);
    if (!isList(flat)) refuse(`${what} is an input() of ${kindOf(flat)}`, 'give input() a plain or typed array');
    const array = fromLists(flat, what, doubles);
    if (array.shape[0] !== product(value.size)) refuse(`${what} is an input() whose array no longer has its size`);
    return { ...array, shape: [...[...value.size].reverse(), ...array.shape.slice(1)] };
  }
  if (isList(value))
    return isImage(value[0]) ? fromImages(value as unknown[], [value.length], what) : fromLists(value, what, doubles);
  if (isImage(value)) return fromImages([value], [], what);
  return refuse(`${what} is ${kindOf(value)}`, value instanceof Promise ? 'await it first' : KINDS_OF_ARGUMENT);
}
