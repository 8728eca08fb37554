import { kindOf, refuse } from './errors';
import { asFloats, nested } from './results';
import { runNow } from './task';
import type { Sizes, TextureArrayOutput, TypedArray } from './types';

/**
 * One to three sizes, x first, from a list or from `{ x, y, z }`. As in gpu.js, a fraction is dropped. `what` names
 * them in a message.
 */
export function sizesOf(given: unknown, what: string): number[] {
  if (typeof given !== 'object' || given === null) {
    refuse(`${what} is ${kindOf(given)}`, 'give [x], [x, y], [x, y, z] or { x, y, z }');
  }
  const { x, y, z } = given as Record<string, unknown>;
  const listed =
    'length' in given
      ? Array.from(given as ArrayLike<unknown>)
      : z !== undefined
        ? [x, y, z]
        : y !== undefined
          ? [x, y]
          : [x];
  const sizes = listed.map((size) => Math.trunc(Number(size)));
  if (sizes.length < 1 || sizes.length > 3 || !sizes.every((size) => Number.isInteger(size) && size > 0)) {
    refuse(`${what} is [${listed.map(String).join(', ')}]`, 'give one to three numbers, each at least 1');
  }
  return sizes;
}

export const product = (sizes: readonly number[]): number => sizes.reduce((a, b) => a * b, 1);

/** A flat array that a kernel reads with several indices. */
export class Input {
  value: number[];
  /** x first. */
  size: number[];

  constructor(value: ArrayLike<number>, size: Sizes) {
    this.value = value as number[];
    // gpu.js takes a 0 to mean that there is no such axis.
    const listed = Array.isArray(size) || size instanceof Int32Array ? Array.from(size) : undefined;
    while (listed && listed.length > 1 && !listed.at(-1)) listed.pop();
    this.size = sizesOf(listed ?? size, 'the size of an input');
    const count = product(this.size);
    if (value?.length !== count) {
      refuse(
        `an input of the size [${this.size.join(', ')}] needs ${count} numbers, and was given ${value?.length ?? kindOf(value)}`,
      );
    }
  }

  toArray(): TextureArrayOutput {
    const { value, size } = this;
    const isPlain = Array.isArray(value) && size.length > 1;
    return rowsOf(
      isPlain ? new Input(runNow(asFloats(Float64Array.from(value), false)), size) : this,
    ) as TextureArrayOutput;
  }
}

/** The same as toArray(), but a plain array's fractions keep all their digits. */
export function rowsOf({ value, size }: Input): unknown {
  const data = ArrayBuffer.isView(value) ? (value as unknown as TypedArray) : Float64Array.from(value);
  return size.length === 1 ? value : runNow(nested(data, [...size].reverse()));
}

export function input(value: ArrayLike<number>, size: Sizes): Input {
  return new Input(value, size);
}
