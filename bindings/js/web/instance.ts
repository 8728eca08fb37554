// One instance of the WebAssembly module: the compiler and the runtime of one device.
import { type Exports, instantiate } from './instantiate';
import { wasmModule } from './module';
import { type Job, transpile } from './transpiler';
import { Values } from './values';

/** What C++ asks of the page, besides its driver. */
interface Host {
  /** Tries the deferred operations again once this has settled. */
  resumeAfter(promise: Promise<unknown>): void;
  transpile(question: Uint8Array): Job;
  wordsOf(bytes: Uint8Array): Uint32Array;
  showShader(text: string): void;
}

export class Instance {
  /** Once it is set, the module's state cannot be trusted, and every call throws it. */
  failure: Error | undefined;
  private readonly exports: Exports;
  private readonly values: Values;
  private readonly methods = new Map<string, number>();

  constructor(private readonly onFailure: (error: Error) => void) {
    const awaited = new WeakSet<Promise<unknown>>();
    const resume = (): void => this.tell('resume');
    const host: Host = {
      resumeAfter(promise) {
        if (!awaited.has(promise)) promise.then(resume, resume);
        awaited.add(promise);
      },
      transpile: (question) => transpile(question, resume),
      wordsOf: ({ buffer, byteOffset, length }) => new Uint32Array(buffer, byteOffset, length / 4),
      showShader: (text) => console.error(text),
    };
    this.values = new Values(host, () => this.exports.memory.buffer);
    this.exports = instantiate(wasmModule(), this.values.imports());
    for (let address; (address = this.exports.method_name(this.methods.size)); )
      this.methods.set(this.values.literal(address), this.methods.size);
  }

  /** Calls a method of wasm/exports.cpp or ../device/methods.cpp. */
  call<Result = void>(method: string, a?: unknown, b?: unknown, c?: unknown, d?: unknown): Result {
    if (this.failure) throw this.failure;
    const { values, exports, methods } = this;
    const { count } = values;
    const outcome: { result?: Result; error?: Error } = {};
    try {
      const number = methods.get(method) as number;
      exports.invoke(number, values.add(outcome), values.add(a), values.add(b), values.add(c), values.add(d));
    } catch (cause) {
      // C++ catches its own exceptions, so this is a trap, or the engine's stack has overflowed.
      const message = `kernelc's WebAssembly stopped (${(cause as Error).message}), and its textures are gone`;
      throw this.fail(new Error(message, { cause }));
    } finally {
      values.truncate(count);
    }
    if (outcome.error) throw outcome.error;
    return outcome.result as Result;
  }

  /** For a call that has nobody to throw to. Those who wait hear of a failure through `onFailure`. */
  tell(method: string, argument?: unknown): void {
    try {
      this.call(method, argument);
    } catch (error) {
      this.fail(error as Error);
    }
  }

  fail(error: Error): Error {
    if (!this.failure) this.onFailure((this.failure = error));
    return this.failure;
  }
}
