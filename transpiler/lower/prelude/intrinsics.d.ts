// What the prelude cannot say in JavaScript. lower/intrinsics.cpp provides these.

/** A view of `length` elements, which is a typed array if `like` is or names one. No longer than `like`, if that is an array. */
export function computed<T>(length: number, element: (index: number) => T, like?: unknown): T[];
/** A view of what `convert` makes of each element. It is a typed array if `like` is or names one. */
export function mapped<T, U>(list: T[], convert: (element: T, index: number) => U, like: unknown): U[];
/** A view of the elements that pass a test. */
export function filtered<T>(list: T[], keeps: (element: T, index: number) => unknown): T[];

/** An element that is known to exist. */
export function item<T>(list: T[], index: number): T;
/** Exchanges two elements that exist. */
export function swap(list: unknown[], first: number, second: number): void;
/** Drops the last element, of an array that has one. */
export function shorten(list: unknown[]): void;

// These three are known before the run, so only one side of a test of them is compiled.

export function isList(value: unknown): value is unknown[];
export function isTyped(list: unknown[]): boolean;
/** False for a filter, whose elements are found only by walking it. */
export function isIndexed(list: unknown[]): boolean;

/** A value as text for a message. */
export function text(value: unknown): string;
/** Fails the run, at the user's call. The thread goes on. */
export function fail(message: string, help: string): void;
/** Refuses the kernel, at the user's call. */
export function refuse(message: string, help: string): never;
