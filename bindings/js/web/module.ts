// The WebAssembly module. It stands in the script itself, since a page at a file: URL can fetch nothing.
import packed from 'embedded/wasm';
import { decompress } from 'fzstd';

let compiled: WebAssembly.Module | undefined;

export function wasmModule(): WebAssembly.Module {
  if (compiled) return compiled;
  const text = atob(packed);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  try {
    // The browser's own DecompressionStream is asynchronous, and `new GPU` is not.
    return (compiled = new WebAssembly.Module(decompress(bytes) as BufferSource));
  } catch (error) {
    throw new Error(`the browser does not run kernelc's WebAssembly (${(error as Error).message})`);
  }
}
