// The browser's side of run.js: calls an exported module, and nests its result as `kernelc run` would print it.
// Arrays travel as JSON text, since Playwright's own encoding of a long one takes many seconds.

const ARRAY_TYPES = {
  u8: Uint8Array, i8: Int8Array, u16: Uint16Array, i16: Int16Array, u32: Uint32Array, i32: Int32Array,
  f16: Uint16Array, f32: Float32Array, f64: Float64Array, i53: Float64Array,
};

// A plain array has whichever type the compiler chose for its values.
const revive = (values, inputs) => Object.fromEntries(Object.entries(values).map(([name, value]) => {
  if (!value.json) return [name, value];
  const type = value.type ?? inputs.find((input) => input.name === name)?.element ?? 'f32';
  return [name, { data: ARRAY_TYPES[type].from(JSON.parse(value.json)), shape: value.shape }];
}));

function nest(values, [length, ...rest]) {
  if (rest.length === 0) return Array.from(values);
  const step = values.length / length;
  return Array.from({ length }, (_, i) => nest(values.subarray(i * step, (i + 1) * step), rest));
}

// The cases share one device, with only the default limits and features. The example page opens its own.
let device;
const openDevice = async () => (await navigator.gpu.requestAdapter()).requestDevice();

export async function call({ url, target, args, constants, size }) {
  const module = await import(url);
  const { inputs } = module.reflection;
  const isBound = ([name]) => inputs.some((input) => input.origin === 'constant' && input.name === name);
  const options = { constants: revive(Object.fromEntries(Object.entries(constants).filter(isBound)), inputs), size };
  if (target === 'wgsl') options.device = await (device ??= openDevice());
  let result;
  try {
    result = await module.default(revive(args, inputs), options);
  } catch (error) {
    return { error: error.message };
  }
  const firstArray = () => Object.values(args).find((value) => value.shape);
  const axes = (size ?? module.size)?.toReversed() ?? firstArray().shape.slice(0, module.reflection.grid_rank);
  const shaped = (name, values) => {
    const output = module.reflection.outputs.find((o) => o.name === name);
    if (!output) return nest(values, args[name].shape);
    return nest(values, [...axes, ...(output.components ? [output.components] : [])]);
  };
  const value = ArrayBuffer.isView(result)
    ? shaped('result', result)
    : Object.fromEntries(Object.entries(result).map(([name, values]) => [name, shaped(name, values)]));
  return { json: JSON.stringify(value, (_, v) => (typeof v === 'number' && !Number.isFinite(v) ? String(v) : v)) };
}
