// Checks a call against what the shader was compiled for. Both hosts start here.

const ARRAY_TYPES = {
  u8: Uint8Array, i8: Int8Array, u16: Uint16Array, i16: Int16Array, u32: Uint32Array, i32: Int32Array,
  f16: Uint16Array, f32: Float32Array, f64: Float64Array, unorm8: Uint8Array, i53: Float64Array,
};
const WHOLE_RANGES = { i32: [-(2 ** 31), 2 ** 31 - 1], u32: [0, 2 ** 32 - 1], i53: [-(2 ** 53), 2 ** 53] };
const product = (numbers) => numbers.reduce((a, b) => a * b, 1);
let runs = 0;

/**
 * @param {string} name
 * @param {Float64Array} values
 */
function checkWhole(name, values) {
  const fraction = values.find((value) => Number.isFinite(value) && !Number.isInteger(value));
  if (fraction) throw new RangeError(`'${name}' is i53, which cannot hold ${fraction}; compile it as f32 or f64`);
}

/**
 * A page's shader reads doubles as floats. That suits a magnitude, but not time stamps, whose neighbours it makes equal.
 * @param {string} name
 * @param {Float64Array} values
 */
function checkDistinct(name, values) {
  const i = values.findIndex((value, at) =>
    Math.abs(value) > 2 ** 24 && value !== values[at + 1] && Math.fround(value) === Math.fround(values[at + 1]));
  if (i < 0) return;
  throw new RangeError(`'${name}' has ${values[i]} beside ${values[i + 1]}, and as floats they are equal; ` +
    'subtract an offset first, or compile it as i53 for whole numbers, or as f32 to accept the rounding');
}

function readArray({ name, type, element, rank, last_axis: lastAxis }, given) {
  const Type = ARRAY_TYPES[element];
  const values = given.data ?? given;
  const shape = given.shape ?? [values.length];
  const isBytes = Type === Uint8Array && values instanceof Uint8ClampedArray;
  if (!(values instanceof Type || isBytes)) throw new TypeError(`'${name}' is ${type}, so its data must be a ${Type.name}`);
  if (shape.length !== rank || (lastAxis && shape.at(-1) !== lastAxis) || product(shape) !== values.length) {
    throw new RangeError(`'${name}' is ${type}, but { data, shape } has ${values.length} elements in the shape [${shape}]`);
  }
  if (element === 'i53') checkWhole(name, values);
  if (element === 'f64') checkDistinct(name, values);
  return { values, shape: [...shape] };
}

function readInput(input, args, constants, remedies) {
  const declare = (type) => remedies.parameter.replace(/NAME|TYPE/g, (part) => (part === 'NAME' ? input.name : type));
  if (input.kind === 'absent' && args[input.name] !== undefined) {
    throw new TypeError(`the default of '${input.name}' is compiled in; compile with ${declare('TYPE')} to give it here`);
  }
  if (input.kind === 'absent') return {};
  if (input.origin === 'table') return { values: Uint32Array.from(input.words) };
  const given = (input.origin === 'constant' ? constants : args)[input.name];
  if (given === undefined) throw new TypeError(`the ${input.origin} '${input.name}' is missing`);
  if (input.kind === 'array') return readArray(input, given);
  if (typeof given !== 'number' && typeof given !== 'boolean') throw new TypeError(`'${input.name}' must be a number`);
  const range = WHOLE_RANGES[input.type];
  if (range && !(Number.isInteger(Number(given)) && given >= range[0] && given <= range[1])) {
    throw new RangeError(`'${input.name}' is ${input.type}, which cannot hold ${given}; compile with ${declare('f32')}`);
  }
  return { scalar: Number(given) };
}

function checkConstants({ reflection: { inputs }, remedies }, constants) {
  const name = Object.keys(constants).find((key) => !inputs.some((input) => input.origin === 'constant' && input.name === key));
  if (name) throw new TypeError(`this shader takes no constant '${name}': all but those given to ${remedies.constants} are compiled in`);
}

export function makeCall(kernel, args, { size = kernel.size, constants = {}, seed = kernel.seed }) {
  const { reflection } = kernel;
  checkConstants(kernel, constants);
  const inputs = reflection.inputs.map((input) => readInput(input, args, constants, kernel.remedies));
  const grid = size ?? inputs.find((input) => input.shape)?.shape.slice(0, reflection.grid_rank).reverse();
  if (grid?.length !== reflection.grid_rank || !grid.every((n) => Number.isInteger(n) && n >= 1)) {
    throw new RangeError(`the option 'size' must list ${reflection.grid_rank} whole sizes, x first`);
  }
  const call = { inputs, output: [...grid, 1, 1].slice(0, 3), cells: product(grid), seed, run: runs++, first: [0, 0, 0] };
  for (const { quantity, low, high } of reflection.assumptions) {
    const value = valueOf(quantity, call);
    if (value >= (low ?? -Infinity) && value <= (high ?? Infinity)) continue;
    const name = reflection.inputs[quantity.input]?.name;
    const what = { scalar: `'${name}'`, length: `axis ${quantity.axis} of '${name}'` }[quantity.kind] ?? `size[${quantity.axis}]`;
    throw new RangeError(`${what} is ${value}, and this shader needs ${low} to ${high}; compile it with these sizes and values`);
  }
  return call;
}

export function valueOf({ kind, input, axis }, call) {
  const given = call.inputs[input];
  switch (kind) {
    case 'scalar': return given.scalar;
    case 'length': return given.shape[axis];
    case 'output': case 'extent': return call.output[axis];
    case 'first_invocation': return call.first[axis];
    case 'seed': return call.seed;
    case 'run': return call.run;
    case 'pool_offset': return given.offset;
    case 'sample_scale': return given.scale;
    case 'sample_bias': return given.bias;
    default: return 0; // 'zero', and the 'origin' of a whole grid.
  }
}

// A uniform's value, as the typed array that its type names.
export function uniformValue({ type, source }, call) {
  const value = valueOf(source, call);
  return type === 'two_words' ? Uint32Array.of(value, Math.floor(value / 2 ** 32)) : ARRAY_TYPES[type].of(value);
}

// The words of an 'input' or a 'pool' binding, padded to a multiple of `padding` words.
export function wordsOf(binding, call, padding) {
  const members = (binding.pooled ?? [binding.index]).map((index) => call.inputs[index]);
  let length = 0;
  for (const member of members) {
    member.offset = length;
    length += Math.ceil(member.values.byteLength / 16) * 4;
  }
  const words = new Uint32Array(Math.max(Math.ceil(length / padding), 1) * padding);
  for (const { values, offset } of members) new values.constructor(words.buffer, offset * 4, values.length).set(values);
  return words;
}

function fromHalf(bits) {
  const [sign, exponent, fraction] = [bits >> 15 ? -1 : 1, bits >> 10 & 31, bits & 1023];
  if (exponent === 31) return fraction ? NaN : sign * Infinity;
  return sign * (exponent ? (1024 + fraction) * 2 ** (exponent - 25) : fraction / 2 ** 24);
}

/**
 * The texture for an array that the kernel samples. Sets the array's `scale` and `bias`.
 * @param {{ element: string }} input
 * @param {{ values: ArrayLike<number>, shape: number[] }} given
 * @param {{ filtersFloats: boolean, longestSide: number }} device
 * @returns {{ texels: Float32Array | Uint8Array, size: number[] }} The size is x first.
 */
export function textureFor({ element }, given, { filtersFloats, longestSide }) {
  const fits = filtersFloats && given.shape.every((side) => side <= longestSide);
  // With a scale of NaN the shader interpolates the elements itself, and any texture will do.
  Object.assign(given, { scale: fits ? 1 : NaN, bias: 0 });
  if (!fits) return { texels: new Uint8Array(1), size: given.shape.map(() => 1) };
  const texels = Float32Array.from(given.values, { unorm8: (byte) => byte / 255, f16: fromHalf }[element]);
  return { texels, size: [...given.shape].reverse() };
}

/**
 * The text of a kernel's own `throw`.
 * @param {{ pieces: { text?: string, value?: number, shown_if?: number, decimals?: number, strings?: string[] }[],
 *   values: string[] }} site
 * @param {number[]} words
 */
function textOf({ pieces, values }, words) {
  const rest = [...words];
  const numbers = values.map((type) => new ARRAY_TYPES[type](new Uint32Array(rest.splice(0, type === 'f64' ? 2 : 1)).buffer)[0]);
  return pieces.filter((piece) => numbers[piece.shown_if] !== 0).map(({ text, value, decimals, strings }) => {
    const number = numbers[value];
    if (text !== undefined || strings) return text ?? strings[number];
    return decimals !== undefined ? number.toFixed(decimals) : values[value] === 'f32' ? Number(number.toPrecision(7)) : number;
  }).join('');
}

export function throwFault(reflection, site, details, thread) {
  const { file, line, column, message, help, pieces, values } = reflection.faults[site - 1];
  const where = thread.slice(0, reflection.grid_rank).join(', ');
  const text = pieces ? textOf({ pieces, values }, details) : message.replace('{}', details[0] | 0);
  throw new Error(`${file}:${line}:${column}: error: ${text} (thread ${where})${help && `\nhelp: ${help}`}`);
}

/**
 * @param {{ prefersFloats: boolean }} kernel `prefersFloats` is set unless a result type was asked for.
 * @param {{ name: string, element: string, length: number, buffer: ArrayBuffer, changed?: boolean }[]} arrays
 *   The outputs, and the inputs that are `changed`.
 * @returns {ArrayBufferView | Record<string, ArrayBufferView>}
 */
export function resultOf({ prefersFloats }, arrays) {
  const isFloat = (value) => Object.is(Math.fround(value), value);
  const named = Object.fromEntries(arrays.map(({ name, element, length, buffer, changed }) => {
    const values = new ARRAY_TYPES[element](buffer, 0, length);
    // The compiler chose such a type in case a whole number would not fit a float.
    const isWidened = prefersFloats && !changed && element !== 'f32' && element !== 'unorm8';
    return [name, isWidened && values.every(isFloat) ? new Float32Array(values) : values];
  }));
  return arrays.length === 1 && arrays[0].name === 'result' ? named.result : named;
}
