// JavaScript's values as the WebAssembly module sees them: positions in a table. wasm/imports.cpp is the other side.
import { bytesOf } from '../../../transpiler/emit/hosts/bytes';

/** As js::Type numbers them. */
const TYPES = ['undefined', 'null', 'boolean', 'number', 'string', 'object', 'function'];

const encoder = new TextEncoder();
const decoder = new TextDecoder('utf-8', { ignoreBOM: true });

/** A position in `passing`, or the complement of one in `kept`. */
export type Id = number;

type Fields = Record<string | number, unknown>;

export class Values {
  /** A stack. What a call adds to it ends with that call. */
  private readonly passing: unknown[];
  private readonly kept: unknown[] = [];
  private readonly vacancies: number[] = [];
  private readonly literals = new Map<number, string>();

  constructor(
    host: object,
    private readonly memory: () => ArrayBuffer,
  ) {
    this.passing = [undefined, false, true, host];
  }

  add(value: unknown): Id {
    return value === undefined ? 0 : this.passing.push(value) - 1;
  }

  get count(): number {
    return this.passing.length;
  }

  truncate(count: number): void {
    this.passing.length = count;
  }

  /** The text at an address whose contents never change. */
  literal(address: number): string {
    let text = this.literals.get(address);
    if (text === undefined) {
      const bytes = new Uint8Array(this.memory(), address);
      this.literals.set(address, (text = decoder.decode(bytes.subarray(0, bytes.indexOf(0)))));
    }
    return text;
  }

  imports(): WebAssembly.ModuleImports {
    const bytesAt = (address: number, count: number): Uint8Array => new Uint8Array(this.memory(), address, count);
    return {
      typeOf: (id: Id) => TYPES.indexOf(this.at(id) === null ? 'null' : typeof this.at(id)),
      isTruthy: (id: Id) => Boolean(this.at(id)),
      toNumber: (id: Id) => Number(this.at(id)),
      encode: (id: Id) => this.add(encoder.encode(this.at<string>(id))),
      get: (id: Id, key: number) => this.add(this.at<Fields>(id)[this.literal(key)]),
      getAt: (id: Id, index: number) => this.add(this.at<Fields>(id)[index]),
      set: (id: Id, key: number, value: Id) => void (this.at<Fields>(id)[this.literal(key)] = this.at(value)),
      setAt: (id: Id, index: number, value: Id) => void (this.at<Fields>(id)[index] = this.at(value)),
      copyBytes: (id: Id, to: number) => {
        const bytes = bytesOf(this.at<ArrayBufferView>(id));
        bytesAt(to, bytes.length).set(bytes);
      },
      number: (value: number) => this.add(value),
      text: (address: number, count: number) => this.add(decoder.decode(bytesAt(address, count))),
      view: (address: number, count: number) => this.add(bytesAt(address, count)),
      construct: (name: number, argument: Id) =>
        this.add(Reflect.construct(Reflect.get(globalThis, this.literal(name)), [this.at(argument)])),
      call: this.call.bind(this),
      keep: (id: Id) => {
        const place = this.vacancies.pop() ?? this.kept.length;
        this.kept[place] = this.at(id);
        return ~place;
      },
      drop: (id: Id) => {
        this.kept[~id] = undefined;
        this.vacancies.push(~id);
      },
      count: () => this.count,
      truncate: (count: number) => this.truncate(count),
    };
  }

  private at<T = unknown>(id: Id): T {
    return (id < 0 ? this.kept[~id] : this.passing[id]) as T;
  }

  /** Each argument is a js::Value, whose second word is its position. */
  private call(object: Id, method: number, argumentsAt: number, count: number, resultAt: number): boolean {
    const words = new Int32Array(this.memory(), argumentsAt, 2 * count);
    const values = [];
    for (let i = 0; i < count; i++) values.push(this.at(words[2 * i + 1]));
    let result: unknown;
    let hasReturned = true;
    try {
      result = this.at<Record<string, (...values: unknown[]) => unknown>>(object)[this.literal(method)](...values);
    } catch (error) {
      result = (error as Error).message;
      hasReturned = false;
    }
    new Int32Array(this.memory(), resultAt, 1)[0] = this.add(result);
    return hasReturned;
  }
}
