// While a pipeline's function runs, a texture is like the nested array that it stands for. It has a length, rows and an
// array's methods. Only reading an element waits for the device.
import type { Handle } from './device';
import { kindOf, refuse } from './errors';
import { ARRAY_CLASSES } from './host-arrays';
import { product } from './input';
import { type Download, download, numberAt } from './results';
import { Intermediate, type Scope } from './scope';
import { runNow } from './task';
import { Texture } from './texture';

/** An array of up to so many elements comes down whole at its first read. */
const MAX_SMALL_ELEMENTS = 1 << 14;
/** A larger one does once so many of its elements have come down singly. */
const MAX_SINGLE_READS = 8;

/** A part of a texture. It has an array of its own only to be passed on, and what that is given goes to the whole. */
export class Row extends Intermediate {
  /** The whole's handle that its own is a copy from. */
  private copied: Handle | undefined = undefined;

  constructor(
    readonly whole: Texture,
    readonly indices: number[],
    sizes: number[],
    scope: Scope,
  ) {
    super(whole.maker, scope);
    this.output = sizes;
  }

  override take(handle: Handle): this {
    const { whole, indices, scope } = this;
    const { device } = whole.maker;
    whole.take(device.withRow(whole.live(), indices, handle, scope.isDeferred), whole.output);
    device.release(handle);
    return this;
  }

  override live(what = 'this row'): Handle {
    const { whole, indices, scope } = this;
    const current = whole.live(what);
    if (this.isLive() && (this.copied !== current || this.handle === undefined)) {
      super.take(whole.maker.device.row(current, indices, scope.isDeferred), this.output);
      this.copied = current;
    }
    return super.live(what);
  }

  override isLive(): boolean {
    return this.maker.session.scope === this.scope && this.whole.isLive();
  }
}

/** A texture, or a row, as its whole and its indices in that. */
export const placeOf = (array: Texture): [Texture, number[]] =>
  array instanceof Row ? [array.whole, array.indices] : [array, []];

/** What one run of a pipeline has seen of a texture's contents. */
class Contents {
  /** So that `a[0] === a[0]`. */
  readonly rows = new Map<string, Row>();
  private handle: Handle | undefined = undefined;
  private downloaded: Download | undefined = undefined;
  private singleReads = 0;

  constructor(
    private readonly texture: Texture,
    readonly scope: Scope,
  ) {}

  read(indices: number[]): number {
    const { texture, scope } = this;
    const { device } = texture.maker;
    if (this.handle !== texture.live())
      [this.handle, this.downloaded, this.singleReads] = [texture.live(), undefined, 0];
    if (!this.downloaded && product(texture.output) > MAX_SMALL_ELEMENTS && this.singleReads++ < MAX_SINGLE_READS) {
      const element = device.row(texture.live(), indices, scope.isDeferred);
      scope.beforeWaiting();
      try {
        return numberAt(runNow(download(device, element)), 0);
      } finally {
        device.release(element);
      }
    }
    this.downloaded ??= runNow(texture.download());
    const { shape } = this.downloaded;
    return numberAt(
      this.downloaded,
      indices.reduce((position, index, axis) => position * shape[axis] + index, 0),
    );
  }

  /** Sets an element, or every element of a row. */
  fill(indices: number[], value: unknown): void {
    const { texture, scope } = this;
    if (typeof value !== 'number') refuse(`an array on the device holds only numbers, and is given ${kindOf(value)}`);
    const { element } = runNow(texture.layout());
    const stored = new ARRAY_CLASSES[element](1).fill(value)[0];
    const fits = element === 'i53' ? !(Math.abs(value % 1) > 0) : element.startsWith('f') || stored === value;
    if (!fits && element !== 'unorm8') refuse(`this array is of ${element}, which cannot hold ${value}`);
    texture.take(texture.maker.device.withNumber(texture.live(), indices, value, scope.isDeferred), texture.output);
  }
}

const seen = new WeakMap<Texture, Contents>();

function contentsOf(whole: Texture): Contents {
  const scope = whole.maker.session.scope as Scope;
  let contents = seen.get(whole);
  if (contents?.scope !== scope) seen.set(whole, (contents = new Contents(whole, scope)));
  return contents;
}

const lengthOf = ({ output }: Texture): number => output[output.length - 1];

/** The sizes of an array's items, x first. Whether a cell is a vector shows only once its kernel has been compiled. */
function sizesOfItems(array: Texture): number[] {
  if (array.output.length > 1) return array.output.slice(0, -1);
  const [whole, indices] = placeOf(array);
  return runNow(whole.layout()).shape.slice(indices.length + 1);
}

function itemOf(array: Texture, index: number): unknown {
  if (index >= lengthOf(array)) return undefined;
  const [whole, above] = placeOf(array);
  const contents = contentsOf(whole);
  const indices = [...above, index];
  const sizes = sizesOfItems(array);
  if (sizes.length === 0) return contents.read(indices);
  let row = contents.rows.get(String(indices));
  if (String(row?.output) !== String(sizes))
    contents.rows.set(String(indices), (row = new Row(whole, indices, sizes, contents.scope)));
  return row;
}

/** With no index, sets every element. */
function setItem(array: Texture, index: number | undefined, value: unknown): void {
  if (sizesOfItems(array).length > 0)
    refuse('a row of an array on the device cannot be replaced', 'write its elements, or change it in a kernel');
  if (index !== undefined && index >= lengthOf(array))
    refuse(`this writes at ${index} to an array on the device, whose length is ${lengthOf(array)}`);
  const [whole, indices] = placeOf(array);
  contentsOf(whole).fill(index === undefined ? indices : [...indices, index], value);
}

function fill(this: Texture, value: unknown, ...range: number[]): unknown {
  if (range.length > 0) return Array.prototype.fill.call(this, value, range[0], range[1]);
  setItem(this, undefined, value);
  return this;
}

const isIndex = (key: string | symbol): boolean => typeof key === 'string' && /^(0|[1-9]\d*)$/.test(key);

function isArrayLike(array: Texture, key: string | symbol): boolean {
  if (!Object.hasOwn(array, 'maker')) return false;
  // One that has outlived its pipeline says so.
  if (array instanceof Intermediate && !array.isLive() && isIndex(key)) array.live();
  return array.maker.session.scope !== undefined;
}

// These are no properties of the class, so looking for one ends at this proxy.
Object.setPrototypeOf(
  Texture.prototype,
  new Proxy(
    {},
    {
      get(inherited, key, array: Texture): unknown {
        if (key in inherited || !isArrayLike(array, key)) return Reflect.get(inherited, key, array);
        if (isIndex(key)) return itemOf(array, Number(key));
        if (key === 'length') return lengthOf(array);
        if (key === Symbol.isConcatSpreadable) return true;
        return key === 'fill' ? fill : Reflect.get(Array.prototype, key);
      },
      set(inherited, key, value, array: Texture): boolean {
        if (!(isIndex(key) || key === 'length') || !isArrayLike(array, key))
          return Reflect.set(inherited, key, value, array);
        if (key === 'length') refuse('an array on the device cannot change its length');
        setItem(array, Number(key), value);
        return true;
      },
      // An array's methods ask this of each index below the length, to skip holes.
      has: (inherited, key) => isIndex(key) || key in inherited,
    },
  ),
);
