// Arrays that stay on the device. One never changes once it is made, so calls may share it freely.
import type { AnyCanvas, DriverBuffer } from '../driver';
import { resize } from '../images';
import type { Verdict } from './faults';
import { ARRAY_TYPES, type Element, product, type TypedArray } from './reflection';
import type { Store } from './store';

const TAG = 'ResidentArray';

export class DeviceArray {
  readonly buffer: DriverBuffer;
  /** A kernel wrote it, so the host has not checked its values. */
  isResult = false;
  /** The compiler chose its type in case a whole number would not fit a float. */
  isWidened = false;
  verdict: Verdict;
  private holders = 1;

  constructor(
    readonly store: Store,
    readonly element: Element,
    readonly shape: readonly number[],
  ) {
    this.buffer = store.pool.take(product(shape) * ARRAY_TYPES[element].BYTES_PER_ELEMENT);
  }

  hold(): this {
    this.holders++;
    return this;
  }

  release(): void {
    if (--this.holders === 0) this.store.pool.give(this.buffer);
  }

  /** The array may be released as soon as this has been called. The same goes for draw(). */
  async read(): Promise<TypedArray> {
    const values = new ARRAY_TYPES[this.element](product(this.shape));
    const reading = this.store.driver.read(this.buffer, 0, values);
    await this.checked();
    await reading.done;
    const isFloat = (value: number) => Object.is(Math.fround(value), value);
    return this.isWidened && values.every(isFloat) ? new Float32Array(values) : values;
  }

  /** It draws before a fault is known, so that frames appear in the order of their calls. */
  async draw(canvas: AnyCanvas, isBottomFirst: boolean): Promise<void> {
    const { buffer, element, shape } = this;
    const [height, width] = shape;
    if (element !== 'unorm8' || shape.length !== 3 || shape[2] !== 4) {
      throw new TypeError(
        `only an array of unorm8[][][4] can be drawn, and this is ${element} in the shape [${shape}]`,
      );
    }
    resize(canvas, width, height);
    this.store.driver.draw({ buffer, offset: 0, width, height, isBottomFirst }, canvas);
    await this.checked();
  }

  private checked(): Verdict {
    if (this.verdict) this.store.faults.collect();
    return this.verdict;
  }
}

const arrays = new WeakMap<ResidentArray, DeviceArray | 'deleted'>();
const collector = new FinalizationRegistry<DeviceArray>((array) => array.release());

/** The page's hold on a DeviceArray. */
export class ResidentArray {
  readonly shape: readonly number[];
  readonly element: Element;

  constructor(array: DeviceArray) {
    this.shape = Object.freeze([...array.shape]);
    this.element = array.element;
    arrays.set(this, array.hold());
    collector.register(this, array, this);
  }

  get [Symbol.toStringTag](): string {
    return TAG;
  }

  async read(): Promise<TypedArray> {
    return heldBy(this, 'the array').read();
  }

  async draw(canvas: AnyCanvas, { bottomFirst = false } = {}): Promise<void> {
    return heldBy(this, 'the array').draw(canvas, bottomFirst);
  }

  /** Calls and reads that have begun still see it. */
  delete(): void {
    const array = arrays.get(this)!;
    if (array === 'deleted') return;
    arrays.set(this, 'deleted');
    collector.unregister(this);
    array.release();
  }
}

/** Also true of another module's. */
export const isResident = (given: unknown): given is ResidentArray =>
  (given as ResidentArray | undefined)?.[Symbol.toStringTag] === TAG;

/** `what` names it in errors. */
export function heldBy(resident: ResidentArray, what: string): DeviceArray {
  const array = arrays.get(resident);
  if (!array) throw new TypeError(`${what} is resident in another module; compile both kernels into one, or read() it`);
  if (array === 'deleted') throw new Error(`${what} has been deleted`);
  const failure = array.store.driver.failure();
  if (failure) throw new Error(`${what} is gone: ${failure.message}`, { cause: failure });
  return array;
}
