// bundle.js supplies these.

declare module 'embedded/wasm' {
  /** The WebAssembly module, compressed with Zstandard, in base 64. */
  const packed: string;
  export default packed;
}

declare module 'embedded/worker' {
  /** worker.ts as one script. */
  const text: string;
  export default text;
}
