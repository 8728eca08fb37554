// What a checked program calls, as R: the kernel language's differences from JavaScript, and checks that each value is
// one for which docs/language.md promises the exact answer.
'use strict';

/** The program has left what is promised, at the node with this number. */
class Inexact extends Error {
  constructor(number, child) {
    super(`node ${number} is not exact`);
    Object.assign(this, { number, child });
  }
}

/** Mesa 22 shares 65,535 turns among eight threads. */
const MAX_TURNS = 3000;

/** A float holds these with two bits to spare, so a sum of a few is exact in any order. */
const isSmall = (v) => !Number.isFinite(v) || (Math.abs(v) <= 2 ** 16 && Number.isInteger(v * 64));
const isPowerOfTwo = (v) => Number.isInteger(Math.log2(Math.abs(v)));

/** What a read outside `array` gives: a number, or a row that lies outside too. */
function outside(array, bounds) {
  if (typeof array[0] !== 'object') return bounds === 'zero' ? 0 : NaN;
  return Object.assign(Array.from(array[0], () => outside(array[0], bounds)), { isOutside: true, isInput: array[0].isInput });
}

function semantics({ bounds, doubles }) {
  let turns = 0;
  let metMinusZero = false;
  const demand = (holds, number, value, child) => {
    if (!holds) throw new Inexact(number, child);
    return value;
  };
  const isInside = (array, i) => i >= 0 && i < array.length;

  const R = {
    beginThread() { [turns, metMinusZero] = [0, false]; },
    /** -0 may become 0, so once there has been one, no zero's sign is sure. */
    note(v) {
      metMinusZero ||= Object.is(v, -0);
      return v;
    },
    turn: (n) => demand(++turns <= MAX_TURNS, n),
    defined: (_, v) => v ?? NaN,
    small: (n, v) => demand(isSmall(+v), n, v),
    whole: (n, v) => demand(!Number.isFinite(v) || Math.abs(v) <= (doubles ? 2 ** 80 : 2 ** 53 - 1), n, v),
    inside: (n, array) => demand(!array.isOutside, n, array),

    divide(n, a, b) {
      const isExact = (Number.isInteger(+a) && Number.isInteger(+b)) || isPowerOfTwo(+b) || !Number.isFinite(a * b) || +b === 0;
      return R.small(n, demand(isExact, n, R.quotient(n, a, b)));
    },
    quotient: (n, a, b) => demand(+b !== 0 || !metMinusZero, n, a / b),
    power(n, a, b) {
      const isExact = (Number.isInteger(+a) && Number.isInteger(+b) && b >= 0) || !Number.isFinite(a * b);
      return R.small(n, demand(isExact && +a !== 0, n, a ** b));
    },
    root: (n, v) => demand(Number.isInteger(Math.sqrt(v)) || !Number.isFinite(Math.sqrt(v)), n, Math.sqrt(v)),

    /** A function that is good to 1e-5, rounded to eighths where that error cannot show. */
    eighths(n, name, ...given) {
      const v = Math[name](...given) * 8;
      const isInRange = given.every((x) => !Number.isFinite(+x) || Math.abs(x) <= 64) && !(name === 'atan2' && given.some((x) => +x === 0));
      const isClear = !Number.isFinite(v) || (Math.abs(v) < 200 && Math.abs(v - Math.floor(v) - 0.5) > 0.02);
      return demand(isInRange && isClear && !(name === 'pow' && +given[0] === 0), n, Math.round(v));
    },

    get(n, array, index) {
      const i = Math.trunc(index);
      if (isInside(array, i)) return array[i];
      // Under `clamp`, nothing says which element NaN reads, and a local row that lies outside reads but takes no write.
      const isLocalRow = typeof array[0] === 'object' && !array.isInput;
      demand(bounds !== 'error' && !(bounds === 'clamp' && (Number.isNaN(i) || isLocalRow)), n, null, 1);
      return bounds === 'clamp' ? array[i < 0 ? 0 : array.length - 1] : outside(array, bounds);
    },
    set(n, array, index, value) {
      const i = Math.trunc(index);
      // Writing to a row that is missing fails the run, and so does a write that would make a plain array grow.
      demand(!array.isOutside, n, null, 0);
      demand(isInside(array, i) || (ArrayBuffer.isView(array) && (bounds === 'nan' || bounds === 'zero')), n, null, 1);
      if (isInside(array, i)) array[i] = value;
      return value;
    },
    modify: (n, array, index, change) => R.set(n, array, index, change(R.get(n, array, index))),
  };
  return R;
}

module.exports = { Inexact, semantics };
