// Arguments and constants that are more than numbers: objects, lists of records, strings and null.
import { Canvas } from './canvas';
import type { Constant } from './device';
import { kindOf, refuse } from './errors';
import { classOf, elementOf, isImage, isList } from './host-arrays';
import { Input, rowsOf } from './input';
import { unobserved } from './observed';
import { runNow } from './task';
import { Texture } from './texture';

export const MAX_DEPTH = 16;

/** An object of the user's own, plain or of a class. */
export function isRecord(value: unknown): value is object {
  const isOurs = value instanceof Texture || value instanceof Input || value instanceof Canvas || isImage(value);
  return Object.prototype.toString.call(value) === '[object Object]' && !isOurs;
}

/** Whether an argument is a string, null, or an array of strings or of records. */
export function isTree(value: unknown): boolean {
  let first = value;
  for (let depth = 0; Array.isArray(first) && depth < MAX_DEPTH; depth++) first = unobserved(first[0]);
  return value === null || typeof first === 'string' || (first !== value && isRecord(first));
}

/** A list with an array in place of each texture in it, such as a row of a pipeline's result. That waits for them. */
export function hostRows(given: unknown): unknown {
  const value = unobserved(given);
  if (!Array.isArray(value) || typeof value[0] !== 'object' || !value.some((row) => row instanceof Texture))
    return given;
  return value.map((row: unknown) => (row instanceof Texture ? runNow(row.read()) : row));
}

/** A record's own fields. What its class adds is code, which does not travel with the data. */
export function fieldsOf(record: object): [string, unknown][] {
  const fields = Object.entries(record);
  for (
    let base = Object.getPrototypeOf(record);
    base && Object.getPrototypeOf(base);
    base = Object.getPrototypeOf(base)
  ) {
    for (const key of Object.getOwnPropertyNames(base)) {
      if (key !== 'constructor' && !fields.some(([own]) => own === key)) fields.push([key, fieldsOf]);
    }
  }
  return fields;
}

/** `what` names the value in a message, as in "the constant 'a'". */
export function treeOf(given: unknown, what: string, depth = 0): Constant {
  if (depth > MAX_DEPTH) refuse(`${what} nests more than ${MAX_DEPTH} deep, or holds itself`);
  const value = given instanceof Input ? rowsOf(given) : unobserved(given);
  if (value === null || value === undefined) return value;
  if (typeof value === 'number' || typeof value === 'boolean' || typeof value === 'string') return value;
  if (isList(value)) {
    const items = Array.from(value, (item) => treeOf(item, what, depth + 1));
    if (items.some(isUnusable)) return { unusable: `an array with ${items.find(isUnusable)?.unusable} in it` };
    const element = elementOf(value);
    return element ? { items, typedArray: classOf(value), ...(element !== 'f64' && { element }) } : { items };
  }
  if (!isRecord(value)) return { unusable: kindOf(value) };
  const fields = fieldsOf(value);
  return { keys: fields.map(([key]) => key), items: fields.map(([, field]) => treeOf(field, what, depth + 1)) };
}

export const isUnusable = (tree: Constant): tree is { unusable: string } =>
  typeof tree === 'object' && tree !== null && 'unusable' in tree;
