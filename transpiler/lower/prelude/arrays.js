// The methods of arrays. Each takes its array first. `push`, `entries`, `keys` and `values` are in array_methods.cpp.
//
// A method that makes an array gives a view, which computes an element where it is read; see views.hpp. A method that
// reads one walks it with for...of. So a chain of them is one loop.
import { computed, fail, filtered, isIndexed, isList, isTyped, item, mapped, refuse, shorten, swap } from './intrinsics.js';

/**
 * @template T, U
 * @typedef {(element: T, index: number, list: T[]) => U} Callback
 */
/**
 * @template T
 * @typedef {(total: T, element: T, index: number, list: T[]) => T} Fold
 */
/** @typedef {<T>(list: T[], test: Callback<T, unknown>, self?: unknown) => T | undefined} Search */
/** @typedef {<T>(list: T[], test: Callback<T, unknown>, self?: unknown) => number} IndexSearch */
/** @typedef {<T>(list: T[], test: Callback<T, unknown>, self?: unknown) => boolean} Quantifier */
/** @typedef {(list: number[], compare?: (a: number, b: number) => number) => number[]} Sort */

/** @type {<T>(value: T) => T} */
function itself(value) {
  return value;
}

/** @type {(value: number) => number} */
function whole(value) {
  return Math.trunc(value) || 0;
}

/**
 * A negative position counts from the end.
 * @type {(index: number, length: number) => number}
 */
function position(index, length) {
  const given = whole(index);
  return given < 0 ? Math.max(length + given, 0) : Math.min(given, length);
}

// Views.

/** @type {<T, U>(list: T[], convert: Callback<T, U>, self?: unknown) => U[]} */
export function map(list, convert, self) {
  return mapped(list, (element, i) => convert.call(self, element, i, list), list);
}

/** @type {<T>(list: T[], test: Callback<T, unknown>, self?: unknown) => T[]} */
export function filter(list, test, self) {
  return filtered(list, (element, i) => test.call(self, element, i, list));
}

/** @type {<T>(list: T[], start?: number, end?: number) => T[]} */
export function slice(list, start = 0, end = list.length) {
  const first = position(start, list.length);
  return computed(Math.max(position(end, list.length) - first, 0), (i) => item(list, first + i), list);
}

/** @type {<T>(list: T[]) => T[]} */
export function toReversed(list) {
  const length = list.length;
  return computed(length, (i) => item(list, length - 1 - i), list);
}

/** @type {(list: unknown[], ...others: unknown[]) => unknown[]} */
export function concat(list, ...others) {
  if (others.length === 0) return slice(list);
  const [next, ...rest] = others;
  const tail = isList(next) && !isTyped(next) ? next : [next];
  const length = list.length;
  const both = computed(length + tail.length, (i) => (i < length ? item(list, i) : item(tail, i - length)));
  return rest.length === 0 ? both : concat(both, ...rest);
}

/**
 * `Array.from`, and the same of a typed array, which `like` names. A number stands for `{ length }`.
 * @type {(like: unknown, source: unknown[] | number, convert?: (element: unknown, index: number) => unknown,
 *         self?: unknown) => unknown[]}
 */
export function from(like, source, convert = itself, self) {
  if (isList(source)) return mapped(source, (element, i) => convert.call(self, element, i), like);
  return computed(Math.max(whole(source), 0), (i) => convert.call(self, undefined, i), like);
}

// Folds.

/** @type {<T>(list: T[], visit: Callback<T, void>, self?: unknown) => void} */
export function forEach(list, visit, self) {
  for (const [i, element] of list.entries()) visit.call(self, element, i, list);
}

/** @type {(list: unknown[]) => void} */
function requireElement(list) {
  if (list.length === 0) fail('this reduces an empty array, and has no first value', 'give it one, after the function');
}

/** @type {<T>(list: T[], fold: Fold<T>, ...first: T[]) => T} */
export function reduce(list, fold, ...first) {
  if (first.length > 0) {
    let total = first[0];
    for (const [i, element] of list.entries()) total = fold(total, element, i, list);
    return total;
  }
  requireElement(list);
  if (isIndexed(list)) {
    let total = item(list, 0);
    for (let i = 1; i < list.length; i++) total = fold(total, item(list, i), i, list);
    return total;
  }
  let total = /** @type {(typeof list)[0]} */ (find(list, () => true));
  for (const [i, element] of list.entries()) if (i > 0) total = fold(total, element, i, list);
  return total;
}

/** @type {<T>(list: T[], fold: Fold<T>, ...first: T[]) => T} */
export function reduceRight(list, fold, ...first) {
  if (first.length === 0) requireElement(list);
  let total = first.length > 0 ? first[0] : item(list, list.length - 1);
  for (let i = list.length - (first.length > 0 ? 1 : 2); i >= 0; i--) total = fold(total, item(list, i), i, list);
  return total;
}

/**
 * `Math.min(...list)`, `max` or `hypot`, of more numbers than can be listed.
 * @type {(list: number[], combine: (...values: number[]) => number) => number}
 */
export function spreadInto(list, combine) {
  let total = combine();
  for (const element of list) total = combine(total, element);
  return total;
}

// Searches.

/** @type {<T>(list: T[], index?: number) => T | undefined} */
export function at(list, index = 0) {
  const given = whole(index);
  const i = given < 0 ? given + list.length : given;
  return i >= 0 && i < list.length ? item(list, i) : undefined;
}

/** @type {(codes: number[], index?: number) => number} */
export function charCodeAt(codes, index = 0) {
  const i = whole(index);
  return i >= 0 && i < codes.length ? item(codes, i) : NaN;
}

/** @type {Search} */
export function find(list, test, self) {
  for (const [i, element] of list.entries()) if (test.call(self, element, i, list)) return element;
  return undefined;
}

/** @type {IndexSearch} */
export function findIndex(list, test, self) {
  for (const [i, element] of list.entries()) if (test.call(self, element, i, list)) return i;
  return -1;
}

/** @type {Search} */
export function findLast(list, test, self) {
  for (let i = list.length - 1; i >= 0; i--) {
    const element = item(list, i);
    if (test.call(self, element, i, list)) return element;
  }
  return undefined;
}

/** @type {IndexSearch} */
export function findLastIndex(list, test, self) {
  for (let i = list.length - 1; i >= 0; i--) if (test.call(self, item(list, i), i, list)) return i;
  return -1;
}

/** @type {Quantifier} */
export function some(list, test, self) {
  for (const [i, element] of list.entries()) if (test.call(self, element, i, list)) return true;
  return false;
}

/** @type {Quantifier} */
export function every(list, test, self) {
  for (const [i, element] of list.entries()) if (!test.call(self, element, i, list)) return false;
  return true;
}

/** @type {<T>(list: T[], wanted: T, start?: number) => number} */
export function indexOf(list, wanted, start) {
  const first = start === undefined ? 0 : position(start, list.length);
  for (const [i, element] of list.entries()) if (i >= first && element === wanted) return i;
  return -1;
}

/** @type {<T>(list: T[], wanted: T, ...start: number[]) => number} */
export function lastIndexOf(list, wanted, ...start) {
  const given = start.length > 0 ? whole(start[0]) : -1;
  const last = given < 0 ? list.length + given : given;
  let found = -1;
  for (const [i, element] of list.entries()) if (i <= last && element === wanted) found = i;
  return found;
}

/**
 * Unlike `indexOf`, it finds NaN.
 * @type {<T>(list: T[], wanted: T, start?: number) => boolean}
 */
export function includes(list, wanted, start) {
  const first = start === undefined ? 0 : position(start, list.length);
  for (const [i, element] of list.entries()) {
    if (i >= first && (element === wanted || (element !== element && wanted !== wanted))) return true;
  }
  return false;
}

// Changes in place.

/** @type {<T>(list: T[], value: T, start?: number, end?: number) => T[]} */
export function fill(list, value, start = 0, end = list.length) {
  const last = position(end, list.length);
  for (let i = position(start, list.length); i < last; i++) list[i] = value;
  return list;
}

/** @type {<T>(list: T[]) => T[]} */
export function reverse(list) {
  for (let i = 0; 2 * i + 1 < list.length; i++) swap(list, i, list.length - 1 - i);
  return list;
}

/**
 * Undefined comes last. So does NaN in a typed array's own order.
 * @type {(a: number, b: number, compare?: (a: number, b: number) => number) => boolean}
 */
function precedes(a, b, compare) {
  if (compare === undefined) return a < b || (b !== b && a === a);
  return a !== undefined && (b === undefined || compare(a, b) < 0);
}

/**
 * An insertion sort: it is stable, needs no more room, and is the quickest for the few elements that one thread has.
 * @type {Sort}
 */
export function sort(list, compare) {
  if (compare === undefined && !isTyped(list)) {
    refuse('with no comparison, JavaScript sorts numbers as text, so that 10 comes before 9', 'pass (a, b) => a - b');
  }
  for (let i = 1; i < list.length; i++) {
    for (let j = i; j > 0; j--) {
      if (!precedes(item(list, j), item(list, j - 1), compare)) break;
      swap(list, j - 1, j);
    }
  }
  return list;
}

/** @type {Sort} */
export function toSorted(list, compare) {
  return sort(mapped(list, itself, list), compare);
}

// Changes of length.

/** @type {<T>(list: T[]) => T | undefined} */
export function pop(list) {
  if (list.length === 0) return undefined;
  const last = item(list, list.length - 1);
  shorten(list);
  return last;
}

/** @type {<T>(list: T[], index: number) => T | undefined} */
function remove(list, index) {
  for (let i = index + 1; i < list.length; i++) swap(list, i - 1, i);
  return pop(list);
}

/** @type {<T>(list: T[], index: number, elements: T[]) => void} */
function insert(list, index, elements) {
  for (const [offset, element] of elements.entries()) {
    for (let i = list.push(element) - 1; i > index + offset; i--) swap(list, i - 1, i);
  }
}

/** @type {<T>(list: T[]) => T | undefined} */
export function shift(list) {
  return remove(list, 0);
}

/** @type {<T>(list: T[], ...elements: T[]) => number} */
export function unshift(list, ...elements) {
  if (elements.length > 0) insert(list, 0, elements);
  return list.length;
}

/** @type {<T>(list: T[], ...given: [number?, number?, ...T[]]) => T[]} */
export function splice(list, ...given) {
  const [start = 0, count = 0, ...elements] = given;
  const first = position(start, list.length);
  const removed = slice(list, first, given.length === 1 ? list.length : first + Math.max(whole(count), 0));
  for (let left = removed.length; left > 0; left--) remove(list, first);
  if (elements.length > 0) insert(list, first, elements);
  return removed;
}

/** @type {(list: unknown[], depth?: number) => unknown[]} */
export function flat(list, depth = 1) {
  if (depth !== 1) refuse("in a kernel, 'flat' goes one level down", 'call it once for each level');
  return flatMap(list, itself);
}

/** @type {<T>(list: T[], convert: Callback<T, unknown>, self?: unknown) => unknown[]} */
export function flatMap(list, convert, self) {
  const all = [];
  for (const [i, element] of list.entries()) {
    const part = convert.call(self, element, i, list);
    if (Array.isArray(part)) for (const each of part) all.push(each);
    else all.push(part);
  }
  return all;
}
