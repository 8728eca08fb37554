// Arithmetic and views for memory that is counted in 32-bit words.

export const WORD_BYTES = 4;

export const divideUp = (a: number, b: number): number => Math.ceil(a / b);

export const roundUp = (a: number, multiple: number): number => divideUp(a, multiple) * multiple;

export const bytesOf = (view: ArrayBufferView): Uint8Array =>
  new Uint8Array(view.buffer, view.byteOffset, view.byteLength);

/** The same memory as words, if it is aligned and ends on a word's end. */
export function asWords({ buffer, byteOffset, byteLength }: ArrayBufferView): Uint32Array | undefined {
  if (byteOffset % WORD_BYTES || byteLength % WORD_BYTES) return undefined;
  return new Uint32Array(buffer, byteOffset, byteLength / WORD_BYTES);
}

/** The same memory if possible, and otherwise a copy that is padded with zeros. */
export function toWords(view: ArrayBufferView): Uint32Array {
  const same = asWords(view);
  if (same) return same;
  const copy = new Uint32Array(divideUp(view.byteLength, WORD_BYTES));
  bytesOf(copy).set(bytesOf(view));
  return copy;
}
