// The functions that a kernel calls by name: added ones, native ones and a kernel map's parts.
import type { NamedFunction } from './device';
import { kindOf, refuse } from './errors';
import { Source, nameOf } from './source';
import type { AnyFunction, IGPUNativeFunction, ISubKernel } from './types';

/** An added function in the one form that lists hold. */
export interface AddedFunction {
  name: string;
  source: string | AnyFunction;
}

/** gpu.js takes a function, its text, or an object that has one of those as its `source`. */
export function addedFunction(given: unknown, settings?: { name?: string }): AddedFunction {
  const wrapper = (typeof given === 'object' ? given : null) as {
    source?: unknown;
    name?: string;
    settings?: { name?: string };
  } | null;
  const source = wrapper?.source ?? given;
  const text = Source.ofFunction(source, 'an added function');
  const name = settings?.name || wrapper?.settings?.name || wrapper?.name || nameOf(source, text);
  if (!name)
    refuse(
      'an added function needs a name, for kernels to call it by',
      "write function name(...) { ... }, or use alias('name', f)",
    );
  return { name, source: source as AddedFunction['source'] };
}

/** From a list, or from an object whose keys are their names. */
export function addedFunctions(given: unknown): AddedFunction[] {
  if (Array.isArray(given)) return given.map((item) => addedFunction(item));
  return Object.entries(given ?? {}).map(([name, item]) => addedFunction(item, { name }));
}

export function nativeFunction(name: unknown, source: unknown): IGPUNativeFunction {
  if (typeof name === 'string' && typeof source === 'string') return { name, source };
  return refuse(
    `a native function needs a name and its GLSL, as strings, and was given ${kindOf(name)} and ${kindOf(source)}`,
  );
}

/** From a list of `{ name, source }`, or from an object of sources by name. */
export function nativeFunctions(given: unknown): IGPUNativeFunction[] {
  return Object.entries((given ?? {}) as Record<string, IGPUNativeFunction | string>).map(([key, item]) =>
    typeof item === 'string' ? nativeFunction(key, item) : nativeFunction(item?.name, item?.source),
  );
}

/** From createKernelMap's object or array. */
export function subKernels(parts: unknown): ISubKernel[] {
  if (typeof parts !== 'object' || parts === null)
    refuse(`a kernel map's parts are ${kindOf(parts)}`, 'give an object or an array of functions');
  return Object.entries(parts).map(([property, source]) => ({
    name: nameOf(source, Source.ofFunction(source, "a kernel map's part")) || property,
    source,
    property,
  }));
}

/** Whether the word stands in the kernel or in a function that it calls. */
export const isMentioned = (word: string, kernel: Source, called: NamedFunction[]): boolean =>
  kernel.mentions(word) || called.some(({ source }) => source.mentions(word));

/** Those of the added functions that the kernel may reach, and all its parts. A later one hides an earlier one. */
export function calledFunctions(kernel: Source, added: AddedFunction[], parts: ISubKernel[]): NamedFunction[] {
  const ofParts = parts.map(({ name, source, property }) => {
    const text = Source.ofFunction(source, "a kernel map's part");
    // gpu.js calls a part with no name of its own by its key.
    const names =
      text.ownName || name === String(property) || /^\d/.test(String(property)) ? [name] : [name, String(property)];
    return { names, source: text, part: String(property) };
  });
  const unreached = new Map(added.map(({ name, source }) => [name, source]));
  for (const { names } of ofParts) for (const name of names) unreached.delete(name);
  const reached: NamedFunction[] = [];
  const callers = [kernel, ...ofParts.map((part) => part.source)];
  for (const caller of callers) {
    for (const [name, given] of unreached) {
      if (!caller.mentions(name)) continue;
      const source = Source.ofFunction(given, 'an added function');
      unreached.delete(name);
      reached.push({ names: [name], source });
      callers.push(source);
    }
  }
  return [...reached, ...ofParts];
}
