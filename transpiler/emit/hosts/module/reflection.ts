// What es_module.cpp writes for each kernel. docs/shipping.md describes the reflection's fields.
import type { BindingLayout, Extent, ShaderLayout, UniformLayout } from '../driver';

export const ARRAY_TYPES = {
  u8: Uint8Array,
  i8: Int8Array,
  u16: Uint16Array,
  i16: Int16Array,
  u32: Uint32Array,
  i32: Int32Array,
  f16: Uint16Array,
  f32: Float32Array,
  f64: Float64Array,
  unorm8: Uint8Array,
  i53: Float64Array,
};

export type Element = keyof typeof ARRAY_TYPES;
export type TypedArray = InstanceType<(typeof ARRAY_TYPES)[Element]>;

/** The fields from `element` on are an array's. */
export interface Input {
  name: string;
  origin: 'parameter' | 'constant' | 'table';
  kind: 'scalar' | 'array' | 'absent';
  type: string;
  element: Element;
  rank: number;
  last_axis: number;
  changed: boolean;
  words?: number[];
}

export interface Output {
  name: string;
  element: Element;
  components: number;
  words: number;
}

export interface Binding {
  kind: 'input' | 'texels' | 'pool' | 'sampled' | 'sampler' | 'output' | 'status';
  name: string;
  index: number;
  pooled?: number[];
}

export interface Quantity {
  kind: string;
  input: number;
  axis: number;
}

export interface Piece {
  text?: string;
  value?: number;
  shown_if?: number;
  decimals?: number;
  strings?: string[];
}

export interface FaultSite {
  file: string;
  line: number;
  column: number;
  message: string;
  help: string;
  pieces?: Piece[];
  values?: ('i32' | 'u32' | 'f32' | 'f64')[];
}

export interface Reflection {
  inputs: Input[];
  outputs: Output[];
  bindings: Binding[];
  uniforms: (UniformLayout & { source: Quantity })[];
  uniform_bytes: number;
  assumptions: { quantity: Quantity; low: number | null; high: number | null }[];
  faults: FaultSite[];
  grid_rank: number;
  workgroup: Extent;
  cells_per_group: number;
  fixed_groups: number;
}

export interface Kernel {
  shader: string;
  reflection: Reflection;
  size: number[] | null;
  seed: number;
  rgba8: boolean;
  /** For each output, whether its type was asked for. */
  isTyped: boolean[];
  /** How the front end that made the module spells its settings. {name} and {type} stand for their values. */
  remedies: { parameter: string; constants: string; result: string };
}

export const product = (numbers: readonly number[]): number => numbers.reduce((a, b) => a * b, 1);

export const spell = (remedy: string, type: string, name = ''): string =>
  remedy.replace(/{name}|{type}/g, (part) => (part === '{name}' ? name : type));

/** The positions of the inputs that a binding holds. */
export function inputsOf({ kind, index, pooled }: Binding): number[] {
  return pooled ?? (kind === 'input' || kind === 'texels' || kind === 'sampled' ? [index] : []);
}

function kindOf({ kind, index }: Binding, inputs: Input[]): BindingLayout['kind'] {
  if (kind === 'texels' || kind === 'sampler' || kind === 'status') return kind;
  if (kind === 'sampled') return inputs[index].rank === 3 ? 'sampled3d' : 'sampled2d';
  return kind === 'output' || (kind === 'input' && inputs[index].changed) ? 'write' : 'read';
}

export function layoutOf({ reflection, rgba8 }: Kernel): ShaderLayout {
  return {
    bindings: reflection.bindings.map((binding) => ({ name: binding.name, kind: kindOf(binding, reflection.inputs) })),
    uniforms: reflection.uniforms,
    uniformBytes: reflection.uniform_bytes,
    outputWords: reflection.outputs.map(({ words }) => words),
    rgba8,
  };
}
