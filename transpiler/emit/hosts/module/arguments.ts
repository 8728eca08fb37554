// Checks one argument against the type that the shader was compiled for.
import { classOf, isImage, sizeOfImage } from '../images';
import { ARRAY_TYPES, type Input, type Kernel, product, spell, type TypedArray } from './reflection';
import { type DeviceArray, heldBy, isResident } from './resident';

/** A scalar, or an array's shape with one of the three sources of its elements. A default has none of these. */
export interface Argument {
  scalar?: number;
  shape?: readonly number[];
  values?: TypedArray;
  image?: TexImageSource;
  resident?: DeviceArray;
}

const WHOLE_RANGES: Record<string, number[]> = {
  i32: [-(2 ** 31), 2 ** 31 - 1],
  u32: [0, 2 ** 32 - 1],
  i53: [-(2 ** 53), 2 ** 53],
};

const isImageOrData = (given: unknown): given is TexImageSource => isImage(given) || classOf(given) === 'ImageData';

const fits = ({ rank, last_axis: lastAxis }: Input, shape: readonly number[]) =>
  shape.length === rank && (!lastAxis || shape.at(-1) === lastAxis);

function checkWhole(name: string, values: TypedArray): void {
  const fraction = values.find((value) => Number.isFinite(value) && !Number.isInteger(value));
  if (fraction) throw new RangeError(`'${name}' is i53, which cannot hold ${fraction}; compile it as f32 or f64`);
}

/** A page's shader reads doubles as floats. That suits a magnitude, but not time stamps, whose neighbours it makes equal. */
function checkDistinct(name: string, values: TypedArray): void {
  const i = values.findIndex(
    (value, at) =>
      Math.abs(value) > 2 ** 24 && value !== values[at + 1] && Math.fround(value) === Math.fround(values[at + 1]),
  );
  if (i < 0) return;
  throw new RangeError(
    `'${name}' has ${values[i]} beside ${values[i + 1]}, and as floats they are equal; ` +
      'subtract an offset first, or compile it as i53 for whole numbers, or as f32 to accept the rounding',
  );
}

function readValues(input: Input, given: { data?: unknown; shape?: number[] }): Argument {
  const { name, type, element } = input;
  const Type = ARRAY_TYPES[element];
  const data = given?.data ?? given;
  const isBytes = Type === Uint8Array && data instanceof Uint8ClampedArray;
  if (!(data instanceof Type || isBytes))
    throw new TypeError(`'${name}' is ${type}, so its data must be a ${Type.name}`);
  const values = data as TypedArray;
  const shape = given.shape ?? [values.length];
  if (!fits(input, shape) || product(shape) !== values.length) {
    throw new RangeError(
      `'${name}' is ${type}, but { data, shape } has ${values.length} elements in the shape [${shape}]`,
    );
  }
  if (element === 'i53') checkWhole(name, values);
  if (element === 'f64') checkDistinct(name, values);
  return { values, shape: [...shape] };
}

function readImage({ remedies }: Kernel, input: Input, image: TexImageSource): Argument {
  const [width, height] = sizeOfImage(image);
  const shape = [height, width, 4];
  if (input.element !== 'unorm8' || !fits(input, shape)) {
    const remedy = spell(remedies.parameter, 'unorm8[][][4]', input.name);
    throw new TypeError(`'${input.name}' is ${input.type}, so it cannot be an image; compile with ${remedy}`);
  }
  if (width * height === 0) throw new Error(`'${input.name}' has no pixels: it is still loading, or has been closed`);
  return { image, shape };
}

/** Nothing is converted, since the host cannot see whether a conversion would round. */
function readResident({ remedies }: Kernel, input: Input, resident: DeviceArray): Argument {
  const { name, type } = input;
  const { element, shape } = resident;
  if (element === 'f64' && resident.isResult) {
    throw new TypeError(
      `'${name}' is a result of f64, whose whole numbers a page's shader would round to floats; ` +
        'return those in an output of their own',
    );
  }
  if (element !== input.element) {
    const retyped = spell(remedies.parameter, type.replace(/^\w+/, element), name);
    const isResultType = /^([fiu]32|i53)$/.test(input.element) && element !== 'unorm8';
    const other = isResultType ? `, or its kernel with ${spell(remedies.result, input.element)}` : '';
    throw new TypeError(
      `'${name}' is ${type}, but the resident array holds ${element}; compile with ${retyped}${other}`,
    );
  }
  if (!fits(input, shape))
    throw new RangeError(`'${name}' is ${type}, but the resident array has the shape [${shape}]`);
  return { resident, shape };
}

export function readArray(kernel: Kernel, input: Input, given: unknown): Argument {
  if (isResident(given)) return readResident(kernel, input, heldBy(given, `'${input.name}'`));
  // An ImageData has `data` too, which serves as plain bytes where the array has one axis.
  if (isImageOrData(given) && !('data' in given && (input.rank === 1 || 'shape' in given)))
    return readImage(kernel, input, given);
  return readValues(input, given as object);
}

export function readScalar({ remedies }: Kernel, { name, type }: Input, given: unknown): Argument {
  if (typeof given !== 'number' && typeof given !== 'boolean') throw new TypeError(`'${name}' must be a number`);
  const scalar = Number(given);
  const range = WHOLE_RANGES[type];
  if (range && !(Number.isInteger(scalar) && scalar >= range[0] && scalar <= range[1])) {
    const remedy = spell(remedies.parameter, 'f32', name);
    throw new RangeError(`'${name}' is ${type}, which cannot hold ${given}; compile with ${remedy}`);
  }
  return { scalar };
}
