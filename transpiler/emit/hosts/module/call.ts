// Checks a call against what the shader was compiled for, before anything reaches the device.
import type { AnyCanvas, Extent } from '../driver';
import { type Argument, readArray, readScalar } from './arguments';
import { type Input, inputsOf, type Kernel, type Quantity, type Reflection, spell } from './reflection';

export type Values = Record<string, unknown>;

export interface Options {
  size?: number[];
  constants?: Values;
  seed?: number;
  device?: GPUDevice;
  keep?: boolean;
  canvas?: AnyCanvas;
  bottomFirst?: boolean;
}

export interface Call {
  /** One for each of the reflection's inputs. */
  inputs: Argument[];
  output: Extent;
  seed: number;
  run: number;
}

let runs = 0;

/** A constant is compiled into every kernel of a module, and also into those that never look at it. */
function isNeeded({ bindings, uniforms, assumptions }: Reflection, index: number): boolean {
  const quantities = [...uniforms.map(({ source }) => source), ...assumptions.map(({ quantity }) => quantity)];
  return (
    bindings.some((binding) => inputsOf(binding).includes(index)) ||
    quantities.some(({ kind, input }) => kind === 'length' && input === index)
  );
}

function readInput(kernel: Kernel, input: Input, index: number, args: Values, constants: Values): Argument {
  const { name, kind, origin } = input;
  if (origin === 'table') return {};
  const given = (origin === 'constant' ? constants : args)[name];
  if (kind === 'absent' && given !== undefined) {
    const remedy = spell(kernel.remedies.parameter, 'TYPE', name);
    throw new TypeError(`the default of '${name}' is compiled in; compile with ${remedy} to give it here`);
  }
  if (given !== undefined) return (kind === 'array' ? readArray : readScalar)(kernel, input, given);
  if (kind === 'absent' || (origin === 'constant' && !isNeeded(kernel.reflection, index))) return {};
  throw new TypeError(`the ${origin} '${name}' is missing`);
}

function checkConstants({ reflection: { inputs }, remedies }: Kernel, constants: Values): void {
  const isBound = (key: string) => inputs.some(({ origin, name }) => origin === 'constant' && name === key);
  const name = Object.keys(constants).find((key) => !isBound(key));
  if (!name) return;
  throw new TypeError(
    `this shader takes no constant '${name}': all but those given to ${remedies.constants} are compiled in`,
  );
}

function checkAssumptions({ assumptions, inputs }: Reflection, call: Call): void {
  for (const { quantity, low, high } of assumptions) {
    const value = valueOf(quantity, call);
    if (value >= (low ?? -Infinity) && value <= (high ?? Infinity)) continue;
    const { kind, axis } = quantity;
    const name = inputs[quantity.input]?.name;
    const what = kind === 'scalar' ? `'${name}'` : kind === 'length' ? `axis ${axis} of '${name}'` : `size[${axis}]`;
    throw new RangeError(
      `${what} is ${value}, and this shader needs ${low} to ${high}; compile it with these sizes and values`,
    );
  }
}

function checkDraws({ outputs, grid_rank: rank }: Reflection, canvas: AnyCanvas): void {
  if (typeof canvas?.getContext !== 'function') throw new TypeError("the option 'canvas' must be a canvas");
  if (rank === 2 && outputs.some(({ element }) => element === 'unorm8')) return;
  throw new TypeError("the option 'canvas' needs a kernel that calls this.color(), on a grid of two axes");
}

export function makeCall(kernel: Kernel, args: Values, options: Options): Call {
  const { size = kernel.size, constants = {}, seed = kernel.seed, canvas } = options;
  const { reflection } = kernel;
  const rank = reflection.grid_rank;
  checkConstants(kernel, constants);
  if (canvas !== undefined) checkDraws(reflection, canvas);
  const inputs = reflection.inputs.map((input, index) => readInput(kernel, input, index, args, constants));
  const axes = inputs.find(({ shape }) => shape)?.shape!.slice(0, rank);
  const grid = size ?? (axes?.length === rank ? axes.reverse() : canvas && [canvas.width, canvas.height]);
  if (grid?.length !== rank || !grid.every((n) => Number.isInteger(n) && n >= 1)) {
    throw new RangeError(`the option 'size' must list ${rank} whole sizes, x first`);
  }
  const call: Call = { inputs, output: [grid[0], grid[1] ?? 1, grid[2] ?? 1], seed, run: runs++ };
  checkAssumptions(reflection, call);
  return call;
}

/** The value of a quantity that does not depend on how the run is bound and dispatched. */
export function valueOf({ kind, input, axis }: Quantity, call: Call): number {
  switch (kind) {
    case 'scalar':
      return call.inputs[input].scalar!;
    case 'length':
      return call.inputs[input].shape![axis];
    case 'output':
    case 'extent':
      return call.output[axis];
    case 'seed':
      return call.seed;
    case 'run':
      return call.run;
    default:
      return 0; // 'zero', 'sample_bias', and the 'origin' of a whole grid.
  }
}
