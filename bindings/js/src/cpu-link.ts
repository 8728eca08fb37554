// Makes a kernel's function callable on the CPU: it must find its helpers, and they must find its `this`.
import type { NamedFunction } from './device';
import type { Source } from './source';
import type { AnyFunction } from './types';

/** The function to call, and those that must be globals meanwhile for it to find them. */
export interface Linked {
  body: AnyFunction;
  globals: Record<string, unknown>;
}

/** For the CPU, gpu.js takes a native function in JavaScript. */
export const isJavaScript = ({ source }: { source: string }): boolean => /^\s*function\b/.test(source);

const isClass = ({ text }: Source): boolean => /^\s*class\b/.test(text);

/** A part's key may be any text, such as '0' or 'new'. */
function isVariableName(name: string): boolean {
  try {
    return /^[\p{ID_Continue}$]+$/u.test(name) && Boolean(new Function(name, ''));
  } catch {
    return false;
  }
}

/** Whether calling it as a method gives every `this` in it the kernel's. An arrow or an inner function has another. */
function takesThis(source: Source): boolean {
  return (
    !source.mentions('this') ||
    (isJavaScript({ source: source.text }) && source.text.match(/\bfunction\b/g)?.length === 1)
  );
}

/**
 * The user's own function is called where that is possible, so that a breakpoint in it stops. If another function needs
 * the kernel's `this`, or a part's result must be recorded, they are all made anew from their text.
 */
export function link(
  kernel: Source,
  helpers: NamedFunction[],
  thread: object,
  record: (part: string, result: unknown) => void,
): Linked {
  const isPlain = ({ source, names, part }: NamedFunction): boolean =>
    source.original !== undefined &&
    part === undefined &&
    (!source.mentions('this') || isClass(source)) &&
    !names.some((name) => name in globalThis);
  if (kernel.original && takesThis(kernel) && helpers.every(isPlain)) {
    return {
      body: kernel.original,
      globals: Object.fromEntries(helpers.map(({ names, source }) => [names[0], source.original])),
    };
  }

  const codeOf = ({ text }: Source): string => {
    // A class or a method has a `this` of its own, so only the kernel's members mark the kernel's.
    const ofKernel = /\bclass\b|\bthis\.(?!thread|output|constants|color|sample)/.test(text)
      ? /\bthis(?=\.(?:thread|output|constants|color|sample)\b)/g
      : /\bthis\b/g;
    const code = text
      .replace(/^\s*function\b[^(]*/, 'function ')
      .replace(ofKernel, 'kernelThis')
      // A transpiler calls an imported function through its module.
      .replace(/\(0, *[\w$]+\.([\w$]+)\)/g, (call, name: string) =>
        helpers.some(({ names }) => names.includes(name)) ? name : call,
      );
    return `(${code}\n)`;
  };
  const recording =
    (part: string, helper: AnyFunction) =>
    (...values: never[]): unknown => {
      const result = helper(...values);
      record(part, result);
      return result;
    };
  // The helpers are variables of one function, which the engine resolves once, and not at every use.
  const declarations = helpers.flatMap(({ names, source, part }) => {
    const value = part === undefined ? codeOf(source) : `__recording(${JSON.stringify(part)}, ${codeOf(source)})`;
    return names.filter(isVariableName).map((name) => `var ${name} = ${value};\n`);
  });
  const make = new Function('kernelThis', '__name', '__recording', `${declarations.join('')}return ${codeOf(kernel)};`);
  return { body: make(thread, (named: unknown) => named, recording), globals: {} };
}

/** The most indices that the text puts on a name, as 2 for `a[y][x]`. Infinity if it also uses the name bare. */
export function indicesOn(name: string, text: string): number {
  let most = 0;
  for (const use of text.matchAll(new RegExp(`(?<![\\w$])${name.replace(/[^\w]/g, '\\$&')}(?![\\w$])`, 'g'))) {
    let indices = 0;
    for (let at = (use.index as number) + name.length, depth = 0; at < text.length; at++) {
      if (text[at] === '[') indices += depth++ === 0 ? 1 : 0;
      else if (depth === 0 && text[at].trim()) break;
      else if (text[at] === ']') depth--;
    }
    most = Math.max(most, indices || Infinity);
  }
  return most || Infinity;
}
