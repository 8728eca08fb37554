// The text of a user's function, with what is needed to find it again in their file.
import { currentStack, kindOf, refuse } from './errors';
import type { AnyFunction } from './types';

const NAME = /[\p{ID_Start}$_][\p{ID_Continue}$]*/gu;
const OWN_NAME = new RegExp(`^\\s*(?:function|class(?!\\s+extends\\b))\\s+(${NAME.source})`, 'u');
/** `blur(image) { ... }`, as an object's or a class's method is written. */
const METHOD_HEAD = /^(?!function\b|async\b|class\b)[^(=]+(?=\()/;

const byKey = new Map<string, WeakRef<Source>>();
const byFunction = new WeakMap<AnyFunction, Source>();
const collected = new FinalizationRegistry<string>((key) => byKey.delete(key));
const aliased = new WeakMap<AnyFunction, AnyFunction>();
let count = 0;

export class Source {
  /** Stands for its file in the compiler's messages. */
  readonly key = `source ${++count}`;
  /** The stack of the call that handed it over. */
  readonly stack = currentStack();
  private names?: Set<string>;

  /** `text` is for the compiler, and `written` is as the user has it. They differ only in how they begin. */
  private constructor(
    readonly text: string,
    readonly written: string,
    readonly original?: AnyFunction,
    /** Set if it is a whole file, whose lines are its own. */
    readonly file?: string,
  ) {
    byKey.set(this.key, new WeakRef(this));
    collected.register(this, this.key);
  }

  static ofText(text: string): Source {
    return new Source(text, text);
  }

  static ofFile(text: unknown, file: string): Source {
    if (typeof text !== 'string') refuse(`with the setting file, a kernel must be text, and this is ${kindOf(text)}`);
    return new Source(text, text, undefined, String(file));
  }

  /** `role` names it in a message, as in "a kernel". */
  static ofFunction(given: unknown, role: string): Source {
    if (typeof given === 'string') return Source.ofText(given);
    if (typeof given !== 'function') refuse(`${role} must be a function or its text, and this is ${kindOf(given)}`);
    const original = aliased.get(given as AnyFunction) ?? (given as AnyFunction);
    let source = byFunction.get(original);
    if (source) return source;
    const written = Function.prototype.toString.call(original);
    if (/\{\s*\[native code\]\s*\}$/.test(written)) {
      refuse(
        `${role} is compiled from its text, and a bound or built-in function has none`,
        'give the function itself, or one that calls it',
      );
    }
    source = new Source(written.replace(METHOD_HEAD, 'function '), written, original);
    byFunction.set(original, source);
    return source;
  }

  static withKey(key: string): Source | undefined {
    return byKey.get(key)?.deref();
  }

  /** Whether the word stands anywhere in it, if only in a comment. */
  mentions(name: string): boolean {
    this.names ??= new Set(this.text.match(NAME));
    return this.names.has(name);
  }

  /** The names of its parameters, as far as they are plain names. */
  get parameters(): string[] {
    const code = this.text.replace(/\/\*[^]*?\*\/|\/\/.*/g, '');
    const list = /^[^(=]*\(([^)]*)\)/.exec(code)?.[1] ?? code.slice(0, code.indexOf('=>'));
    return list.split(',').flatMap((parameter) => parameter.match(NAME)?.[0] ?? []);
  }

  /** The name after `function` or `class`, if it has one. */
  get ownName(): string | undefined {
    return OWN_NAME.exec(this.text)?.[1];
  }
}

/** The name by which kernels call a function. */
export function nameOf(given: unknown, source: Source): string {
  if (typeof given !== 'function') return source.ownName ?? '';
  return aliased.has(given as AnyFunction) ? given.name : (source.ownName ?? given.name);
}

/** The same function under another name, for kernels to call it by. */
export function alias<T>(name: string, source: T): T {
  const original = Source.ofFunction(source, 'an alias').original;
  if (!original) return (source as string).replace(/^\s*function\b[^(]*/, () => `function ${name}`) as T;
  function renamed(this: unknown, ...values: never[]): unknown {
    return Reflect.apply(original as AnyFunction, this, values);
  }
  aliased.set(renamed, original);
  const toString = (): string => alias(name, Source.ofFunction(original, 'an alias').text);
  return Object.defineProperties(renamed, { name: { value: name }, toString: { value: toString } }) as T;
}

/** The name that a minifier has left to `f`, given `() => f`. */
export function getMinifySafeName<T>(reference: () => T): string {
  const found = new RegExp(`(?:=>|\\breturn)\\s*(${NAME.source})[\\s;}]*$`, 'u').exec(String(reference));
  return found?.[1] ?? refuse('getMinifySafeName needs a function that only returns a variable', 'write () => name');
}
