// An argument that is used later than its call, though the caller may change it at once.
import { isRecord } from './data';
import { copyOfTyped, elementOf, isList } from './host-arrays';
import { Input } from './input';
import type { TypedArray } from './types';

const hasFields = (value: unknown): value is object => value instanceof Input || isRecord(value);

function copyOf(value: unknown): unknown {
  if (elementOf(value)) return copyOfTyped(value as TypedArray);
  if (Array.isArray(value)) return value.map(copyOf);
  if (!hasFields(value)) return value;
  const fields = Object.entries(value).map(([key, field]) => [key, copyOf(field)]);
  return Object.assign(Object.create(Object.getPrototypeOf(value)), Object.fromEntries(fields));
}

function areEqual(a: unknown, b: unknown): boolean {
  if (Object.is(a, b)) return true;
  if (isList(a) && isList(b))
    return a.length === b.length && Array.prototype.every.call(a, (item, i) => areEqual(item, b[i]));
  return hasFields(a) && hasFields(b) && areEqual(Object.entries(a), Object.entries(b));
}

/** Gives a function that gives the value as it is now. That is the value itself if it has not changed, for writes to reach. */
export function remembered(value: unknown): () => unknown {
  const copy = copyOf(value);
  return () => (areEqual(value, copy) ? value : copy);
}
