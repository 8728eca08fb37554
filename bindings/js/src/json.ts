// A kernel as data, for toJSON() and back: its text and its settings. docs/package.md gives the format.
import { kindOf, refuse } from './errors';
import { ARRAY_CLASSES, elementOf } from './host-arrays';
import { Input } from './input';
import type { Element } from './device';
import type { Kernel } from './kernel';
import { Source } from './source';
import type { IGPUKernelSettings, IKernelJSON } from './types';

const FORMAT = 1;

const SETTINGS = [
  'output',
  'constants',
  'argumentTypes',
  'constantTypes',
  'functions',
  'nativeFunctions',
  'injectedNative',
  'subKernels',
  'graphical',
  'pipeline',
  'immutable',
  'asyncMode',
  'randomSeed',
  'bounds',
  'tune',
  'doubles',
  'capacity',
  'trapNaN',
  'turnLimit',
  'file',
  'entry',
] as const;

/** What JSON lacks becomes `{ $: kind, ... }`. */
function encode(value: unknown): unknown {
  if (typeof value === 'number')
    return Number.isFinite(value) && !Object.is(value, -0)
      ? value
      : { $: 'number', text: Object.is(value, -0) ? '-0' : String(value) };
  if (typeof value === 'function') return Source.ofFunction(value, 'a function').text;
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) return value.map(encode);
  if (value instanceof Input) return { $: 'input', values: encode(value.value), size: value.size };
  const element = elementOf(value);
  if (element) return { $: element, values: Array.from(value as ArrayLike<number>, encode) };
  if (kindOf(value) !== 'an object')
    refuse(`a kernel with ${kindOf(value)} among its constants cannot be saved as JSON`, 'pass that as an argument');
  const fields = Object.fromEntries(Object.entries(value).map(([key, field]) => [key, encode(field)]));
  return '$' in fields ? { $: 'object', values: Object.entries(fields) } : fields;
}

function decode(value: unknown): unknown {
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) return value.map(decode);
  const { $: kind, text, values, size } = value as { $?: string; text: string; values: unknown; size: number[] };
  if (kind === undefined) return Object.fromEntries(Object.entries(value).map(([key, field]) => [key, decode(field)]));
  if (kind === 'number') return Number(text);
  if (kind === 'object') return Object.fromEntries(decode(values) as [string, unknown][]);
  const numbers = decode(values) as number[];
  if (kind === 'input') return new Input(numbers, size);
  if (!Object.hasOwn(ARRAY_CLASSES, kind)) refuse(`a kernel's JSON has a value of the unknown kind '${kind}'`);
  const array = new ARRAY_CLASSES[kind as Element](numbers.length);
  array.set(numbers);
  return array;
}

export function toJSON(kernel: Kernel): IKernelJSON {
  const settings = Object.fromEntries(SETTINGS.map((name) => [name, encode(kernel[name])]));
  if (kernel.typesByName) settings.argumentTypes = encode(kernel.typesByName);
  return { kernelc: FORMAT, source: kernel.text.text, settings: settings as IKernelJSON['settings'] };
}

export function fromJSON(json: IKernelJSON): { source: string; settings: IGPUKernelSettings } {
  if (json.functionNodes)
    refuse(
      "this JSON is gpu.js's own, and has no text of the kernel",
      'give createKernel the function that it was made from',
    );
  if (typeof json.kernelc !== 'number' || typeof json.source !== 'string') {
    refuse(`a kernel must be a function, its text, or what toJSON() gave, and this is ${kindOf(json)}`);
  }
  if (json.kernelc > FORMAT)
    refuse(`this kernel's JSON has format ${json.kernelc}, and this kernelc reads up to ${FORMAT}`, 'update kernelc');
  return { source: json.source, settings: decode(json.settings) as IGPUKernelSettings };
}
