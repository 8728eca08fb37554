// A kernel's functions and constants as a device has them, from its first call until a setting changes.
import { Call } from './call';
import { sortConstants } from './constants';
import type { Definition, Handle, Usage } from './device';
import { oneOf, refuse } from './errors';
import { calledFunctions, isMentioned } from './functions';
import { hostArrayOf } from './host-arrays';
import type { Kernel } from './kernel';
import { Source } from './source';
import { type Maker, Texture } from './texture';
import type { Bounds, Tune } from './types';

export const BOUNDS: readonly Bounds[] = ['zero', 'nan', 'clamp', 'error'];
export const TUNES: readonly Tune[] = ['auto', 'off', 'always', 'search'];

/** About what a small kernel's syntax trees and shaders take. */
const PROGRAM_BYTES = 128 << 10;

const CLASS_TELLING_WORDS = [
  'map',
  'flatMap',
  'flat',
  'concat',
  'slice',
  'filter',
  'sort',
  'toSorted',
  'toReversed',
  'isArray',
  'instanceof',
  'console',
];

export function capacityOf(given: number): number {
  if (Number.isInteger(given) && given >= 1 && given <= 16384) return given;
  return refuse(`the setting capacity cannot be ${given}`, 'give a whole number from 1 to 16384');
}

export function turnLimitOf(given: number): number {
  if (given >>> 0 === given) return given;
  return refuse(`the setting turnLimit cannot be ${given}`, 'give a whole number below 2^32, or 0 for no limit');
}

/** Any number gives a seed of 32 bits, and a whole one that fits gives itself. */
function seedOf(number: number): number {
  const [low, high] = new Uint32Array(Float64Array.of(number).buffer);
  return number >>> 0 === number ? number : (low ^ high) >>> 0;
}

/** Equal for definitions that compile alike. JSON alone would take NaN, the infinities and -0 for other values. */
function fingerprintOf(definition: Definition): string {
  return JSON.stringify(definition, (_, value: unknown) => {
    if (value instanceof Source) return value.text;
    return typeof value !== 'number' ? value : Object.is(value, -0) ? '-0' : String(value);
  });
}

export class Program {
  handle: Handle;
  parameters: string[];
  /** The grid that its file gives it. */
  output: number[] | undefined;
  /** Known from its first call on. */
  usage: Usage | undefined;
  /** The names of the constants that are bound like arguments: textures, and arrays too long to compile in. */
  readonly bound: string[];
  /** Those arrays by name, uploaded once and owned by this program. */
  readonly arrays = new Map<string, Texture>();
  /** Filled in anew for each run. */
  readonly call: Call;
  /** Whether a word stands in the kernel, or in a function that it calls. */
  readonly mentions: (word: string) => boolean;
  readonly mayLog: boolean;
  /** It keeps the sources alive, for messages. */
  private readonly definition: Definition;

  /** It takes over the shaders of `previous` if they still serve, as they do when only a texture is replaced. */
  constructor(
    kernel: Kernel,
    private readonly maker: Maker,
    ownSeed: number,
    isDeferred: boolean,
    previous: Program | undefined,
  ) {
    const { device, doubles, session } = maker;
    const functions = calledFunctions(kernel.text, kernel.functions, kernel.subKernels);
    const constants = sortConstants(
      kernel.constants ?? {},
      kernel.constantTypes ?? {},
      (name) => isMentioned(name, kernel.text, functions) || !/^[\w$]+$/.test(name),
    );
    this.bound = [...constants.textures, ...constants.arrays.map(([name]) => name)];
    this.mentions = (word) => isMentioned(word, kernel.text, functions);
    this.mayLog = this.mentions('console');
    this.definition = definitionOf(kernel, {
      tellsArraysApart: CLASS_TELLING_WORDS.some(this.mentions),
      functions,
      nativeFunctions: kernel.nativeFunctions
        .filter(({ name }) => isMentioned(name, kernel.text, functions))
        .map(({ name, source }) => ({ names: [name], source: Source.ofText(source) })),
      constants: constants.inline,
      unusableConstants: constants.unusable,
      boundConstants: this.bound,
      seed: seedOf(kernel.randomSeed ?? ownSeed),
    });

    for (const [name, value] of constants.arrays) {
      const array = hostArrayOf(value, `the constant '${name}'`, doubles);
      this.arrays.set(name, new Texture(maker).take(device.upload(array, isDeferred), [...array.shape].reverse()));
    }
    if (previous?.maker.device === device && fingerprintOf(previous.definition) === fingerprintOf(this.definition)) {
      this.definition = previous.definition;
      this.handle = previous.handle;
      this.parameters = previous.parameters;
      this.output = previous.output;
    } else {
      const { handle, parameters, output } = device.compile(this.definition);
      this.handle = handle;
      this.parameters = parameters;
      this.output = output.length > 0 ? output : undefined;
    }
    this.call = new Call(this.parameters.length + this.bound.length);
    // Watching a handle again replaces its owner, so one taken from `previous` now lives as long as this program.
    device.watch(this.handle, this, session.group, PROGRAM_BYTES);
    previous?.release(this);
  }

  /** Frees all that its successor does not use. */
  release(successor?: Program): void {
    for (const array of this.arrays.values()) array.delete();
    if (successor?.definition !== this.definition) this.maker.device.release(this.handle);
  }
}

function definitionOf(
  kernel: Kernel,
  parts: Pick<
    Definition,
    'functions' | 'nativeFunctions' | 'constants' | 'unusableConstants' | 'boundConstants' | 'seed' | 'tellsArraysApart'
  >,
): Definition {
  return {
    ...parts,
    name: kernel.text.ownName ?? '',
    source: kernel.text,
    entry: kernel.file === null ? undefined : (kernel.entry ?? ''),
    injected: kernel.injectedNative ? Source.ofText(kernel.injectedNative) : undefined,
    graphical: Boolean(kernel.graphical),
    doubles: Boolean(kernel.doubles),
    bounds: oneOf('bounds', kernel.bounds, BOUNDS),
    capacity: capacityOf(kernel.capacity),
    trapNaN: Boolean(kernel.trapNaN),
    turnLimit: turnLimitOf(kernel.turnLimit),
    tune: oneOf('tune', kernel.tune, TUNES),
  };
}
