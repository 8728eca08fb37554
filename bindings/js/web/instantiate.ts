// Starts an instance of the WebAssembly module, with the little that its C library needs of a system.

export interface Exports {
  memory: WebAssembly.Memory;
  _initialize(): void;
  // wasm/exports.cpp
  method_name(method: number): number;
  invoke(method: number, outcome: number, a: number, b: number, c: number, d: number): void;
  // wasm/platform.cpp
  message_of_size(size: number): number;
  answer_message(): number;
}

const SUCCESS = 0;
const NOT_SUPPORTED = 58;

/** An instance that only transpiles needs no `js`. */
export function instantiate(module: WebAssembly.Module, js: WebAssembly.ModuleImports = {}): Exports {
  const memory = (): DataView => new DataView(exports.memory.buffer);
  const provided: WebAssembly.ModuleImports = {
    ...js,
    clock_time_get(_clock: number, _precision: bigint, nanosecondsAt: number): number {
      memory().setBigUint64(nanosecondsAt, BigInt(Math.round(performance.now() * 1e6)), true);
      return SUCCESS;
    },
    environ_sizes_get(countAt: number, bytesAt: number): number {
      for (const address of [countAt, bytesAt]) memory().setUint32(address, 0, true);
      return SUCCESS;
    },
    environ_get: () => SUCCESS,
  };
  const imports: WebAssembly.Imports = {};
  for (const { module: group, name } of WebAssembly.Module.imports(module))
    (imports[group] ??= {})[name] = provided[name] ?? (() => NOT_SUPPORTED);
  const exports = new WebAssembly.Instance(module, imports).exports as unknown as Exports;
  exports._initialize();
  return exports;
}
