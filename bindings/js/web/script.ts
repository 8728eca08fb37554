// The entry point of dist/kernelc.js. As in gpu.js's script, `GPU` is the class, and has the other exports as members.
import library from './index';

// This replaces the browser's own `GPU`, the class of navigator.gpu, which no program needs by name.
Object.assign(globalThis, { GPU: Object.assign(library.GPU, library) });
