// What computes a kernel: a device, or the JavaScript engine.
import type { Build } from './device';
import type { Task } from './task';

export interface Runner {
  /** What a kernel that is not immutable overwrites, by output. */
  readonly textures: Map<string, unknown>;
  /** With `isDeferred`, the task is run without blocking. */
  call(values: unknown[], isDeferred: boolean): Task<unknown>;
  /** The last picture's bytes, with its bottom row first; undefined before there is one. */
  picture(): Task<{ data: Uint8Array | Uint8ClampedArray; height: number } | undefined>;
  /** The shaders that have been compiled so far. */
  builds(): Build[];
  /** The kernel's functions, constants or options have changed. */
  invalidate(): void;
  destroy(): void;
}

/** One value as it is, and several by name. */
export function named(names: string[], values: unknown[]): unknown {
  if (names.length === 0 || (names.length === 1 && names[0] === 'result')) return values[0];
  return Object.fromEntries(names.map((name, i) => [name, values[i]]));
}
