// BigInt, in three 32-bit words of two's complement. Each operator is the function of its name; see bigints.cpp.
//
// A hash multiplies two 64-bit numbers and keeps 64 bits of the product. So a result that does not fit is no error: it
// keeps its low 96 bits, and notes the loss. Only an operation that needs the lost bits fails the run. Where a mask
// follows, nothing reads the high word or the note, and the compiler removes them.
import { fail } from './intrinsics.js';

const EXACT = 0;
/** The high bits are lost, of a number that is known not to be negative. */
const NATURAL = 1;
const UNKNOWN = 2;

/** @typedef {(a: Int96, b: Int96) => Int96} Operator */

export class Int96 {
  /**
   * @param {number} low
   * @param {number} middle
   * @param {number} high It has the sign.
   * @param {number} loss
   */
  constructor(low, middle, high, loss) {
    this.low = low >>> 0;
    this.middle = middle >>> 0;
    this.high = high | 0;
    this.loss = loss;
  }
}

/** @type {(a: Int96) => void} */
function requireExact(a) {
  if (a.loss !== EXACT) {
    fail('this needs all of a BigInt that has passed 2^95, of which a kernel keeps only the low bits',
      'cut each product or shift to 64 bits, as in BigInt.asUintN(64, a * b)');
  }
}

/** @type {(a: Int96) => boolean} */
function isNatural(a) {
  return a.loss === EXACT ? a.high >= 0 : a.loss === NATURAL;
}

/**
 * For an operation that makes a natural number of two.
 * @type {(a: Int96, b: Int96, fits: boolean) => number}
 */
function lossOf(a, b, fits) {
  return a.loss === EXACT && b.loss === EXACT && fits ? EXACT : isNatural(a) && isNatural(b) ? NATURAL : UNKNOWN;
}

/**
 * How many bits differ from the sign, counted from the highest that does.
 * @type {(a: Int96) => number}
 */
function width(a) {
  const sign = a.high >> 31;
  if (a.high !== sign) return 96 - Math.clz32(a.high ^ sign);
  return (a.middle ^ sign) !== 0 ? 64 - Math.clz32(a.middle ^ sign) : 32 - Math.clz32(a.low ^ sign);
}

// Conversions.

/** @type {(value: number) => Int96} */
export function fromNumber(value) {
  if (!Number.isInteger(+value)) fail('only a whole number can become a BigInt', 'round it first, with Math.floor');
  const upper = Math.floor(value / 4294967296);
  return new Int96(value, upper, Math.floor(upper / 4294967296), Math.abs(value) < 2 ** 95 ? EXACT : UNKNOWN);
}

/** @type {(a: Int96) => number} */
export function toNumber(a) {
  requireExact(a);
  return (a.high * 4294967296 + a.middle) * 4294967296 + a.low;
}

/**
 * A word whose lowest `count` bits are set.
 * @type {(count: number) => number}
 */
function ones(count) {
  return count >= 32 ? -1 : count <= 0 ? 0 : ~(-1 << count);
}

/** @type {(bits: number, a: Int96) => Int96} */
export function asUintN(bits, a) {
  if (!(bits >= 0 && bits <= 95)) fail('a kernel can cut a BigInt to at most 95 bits', 'keep it to 64');
  const count = bits | 0;
  return new Int96(a.low & ones(count), a.middle & ones(count - 32), a.high & ones(count - 64), EXACT);
}

/** @type {(bits: number, a: Int96) => Int96} */
export function asIntN(bits, a) {
  const kept = asUintN(bits, a);
  const count = bits | 0;
  const sign = count > 0 ? -(wordFrom(kept, count - 1) & 1) : 0;
  return new Int96(kept.low | (sign & ~ones(count)), kept.middle | (sign & ~ones(count - 32)),
    kept.high | (sign & ~ones(count - 64)), EXACT);
}

// Bits.

/** @type {(a: Int96) => Int96} */
export function not(a) {
  return new Int96(~a.low, ~a.middle, ~a.high, a.loss === EXACT ? EXACT : UNKNOWN);
}

/** @type {Operator} */
export function and(a, b) {
  const isMasked = (a.loss === EXACT && a.high >= 0) || (b.loss === EXACT && b.high >= 0);
  return new Int96(a.low & b.low, a.middle & b.middle, a.high & b.high, isMasked ? EXACT : lossOf(a, b, true));
}

/** @type {Operator} */
export function or(a, b) {
  return new Int96(a.low | b.low, a.middle | b.middle, a.high | b.high, lossOf(a, b, true));
}

/** @type {Operator} */
export function xor(a, b) {
  return new Int96(a.low ^ b.low, a.middle ^ b.middle, a.high ^ b.high, lossOf(a, b, true));
}

/** @type {(a: Int96, index: number) => number} */
function word(a, index) {
  return index < 0 ? 0 : index === 0 ? a.low | 0 : index === 1 ? a.middle | 0 : index === 2 ? a.high : a.high >> 31;
}

/**
 * The 32 bits from this one up.
 * @type {(a: Int96, bit: number) => number}
 */
function wordFrom(a, bit) {
  const offset = bit & 31;
  return (word(a, bit >> 5) >>> offset) | (offset === 0 ? 0 : word(a, (bit >> 5) + 1) << (32 - offset));
}

/**
 * A shift's count, or an exponent. Past 96, all give the same.
 * @type {(b: Int96) => number}
 */
function countOf(b) {
  requireExact(b);
  if (b.high < 0) fail('a kernel cannot shift a BigInt by a negative count', 'shift the other way');
  return b.high === 0 && b.middle === 0 ? Math.min(b.low, 96) : 96;
}

/** @type {Operator} */
export function shiftLeft(a, b) {
  const count = countOf(b);
  return new Int96(wordFrom(a, -count), wordFrom(a, 32 - count), wordFrom(a, 64 - count), lossOf(a, b, width(a) + count < 96));
}

/** @type {Operator} */
export function shiftRight(a, b) {
  requireExact(a);
  const count = countOf(b);
  return new Int96(wordFrom(a, count), wordFrom(a, count + 32), wordFrom(a, count + 64), EXACT);
}

// Arithmetic.

/**
 * Less than, equal to or more than 0, as `a` is to `b`.
 * @type {(a: Int96, b: Int96) => number}
 */
export function compare(a, b) {
  requireExact(a);
  requireExact(b);
  if (a.high !== b.high) return a.high < b.high ? -1 : 1;
  if (a.middle !== b.middle) return a.middle < b.middle ? -1 : 1;
  return a.low === b.low ? 0 : a.low < b.low ? -1 : 1;
}

/**
 * What the sum of two words carries into the next.
 * @type {(x: number, y: number) => number}
 */
function carry(x, y) {
  return (x + y) >>> 0 < x >>> 0 ? 1 : 0;
}

/** @type {Operator} */
export function add(a, b) {
  const middle = (a.middle + b.middle) >>> 0;
  const carried = carry(a.low, b.low);
  const high = (a.high + b.high + carry(a.middle, b.middle) + carry(middle, carried)) | 0;
  return new Int96(a.low + b.low, middle + carried, high, lossOf(a, b, ((a.high ^ high) & (b.high ^ high)) >= 0));
}

/** @type {(a: Int96) => Int96} */
export function negate(a) {
  return add(not(a), new Int96(1, 0, 0, EXACT));
}

/** @type {Operator} */
export function subtract(a, b) {
  return add(a, negate(b));
}

/**
 * The high word of the product of two, from their 16-bit halves.
 * @type {(x: number, y: number) => number}
 */
function highProduct(x, y) {
  const first = (x >>> 16) * (y & 0xffff) + (((x & 0xffff) * (y & 0xffff)) >>> 16);
  const second = (x & 0xffff) * (y >>> 16) + (first & 0xffff);
  return ((x >>> 16) * (y >>> 16) + (first >>> 16) + (second >>> 16)) >>> 0;
}

/** @type {Operator} */
export function multiply(a, b) {
  const left = Math.imul(a.low, b.middle);
  const right = Math.imul(a.middle, b.low);
  const crossed = (left + right) | 0;
  const upper = highProduct(a.low, b.low);
  const high = Math.imul(a.low, b.high) + Math.imul(a.middle, b.middle) + Math.imul(a.high, b.low) +
    highProduct(a.low, b.middle) + highProduct(a.middle, b.low) + carry(left, right) + carry(crossed, upper);
  return new Int96(Math.imul(a.low, b.low), crossed + upper, high, lossOf(a, b, width(a) + width(b) < 95));
}

/** @type {Operator} */
export function power(a, b) {
  requireExact(b);
  if (b.high < 0) fail("a BigInt's exponent cannot be negative", 'use numbers');
  let result = new Int96(1, 0, 0, EXACT);
  for (let bit = width(b) - 1; bit >= 0; bit--) {
    result = multiply(result, result);
    if (wordFrom(b, bit) & 1) result = multiply(result, a);
  }
  return result;
}

/**
 * Long division of the magnitudes, a bit at a time.
 * @type {(a: Int96, b: Int96) => { quotient: Int96, rest: Int96 }}
 */
function divideMagnitudes(a, b) {
  const dividend = a.high < 0 ? negate(a) : a;
  const divisor = b.high < 0 ? negate(b) : b;
  requireExact(dividend);
  if (width(divisor) === 0) fail('this divides a BigInt by zero', 'test the divisor first');
  const doubled = (/** @type {Int96} */ n, /** @type {number} */ bit) => add(n, add(n, new Int96(bit, 0, 0, EXACT)));
  let quotient = new Int96(0, 0, 0, EXACT);
  let rest = new Int96(0, 0, 0, EXACT);
  for (let bit = width(dividend) - 1; bit >= 0; bit--) {
    rest = doubled(rest, wordFrom(dividend, bit) & 1);
    const goes = compare(rest, divisor) >= 0;
    if (goes) rest = subtract(rest, divisor);
    quotient = doubled(quotient, goes ? 1 : 0);
  }
  return { quotient, rest };
}

/** @type {Operator} */
export function divide(a, b) {
  const { quotient } = divideMagnitudes(a, b);
  return (a.high ^ b.high) < 0 ? negate(quotient) : quotient;
}

/** @type {Operator} */
export function remainder(a, b) {
  // `% 2n ** 64n` is a mask, and needs no high bits.
  const mask = add(b, new Int96(-1, -1, -1, EXACT));
  const isPower = mask.loss === EXACT && mask.high >= 0 && ((b.low & mask.low) | (b.middle & mask.middle) | (b.high & mask.high)) === 0;
  if (isPower && isNatural(a)) return and(a, mask);
  const { rest } = divideMagnitudes(a, b);
  return a.high < 0 ? negate(rest) : rest;
}
