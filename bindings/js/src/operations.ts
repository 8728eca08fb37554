// Reductions, scans and sorts of whole arrays, and new arrays of zeros: the methods of a GPU and of a pipeline's `this`.
import { axisFor, shapeAfter } from './axes';
import { cpuOperation, cpuZeros } from './cpu-operations';
import type { Handle, Operation, OperationName } from './device';
import { hostRows } from './data';
import { kindOf, refuse, shown } from './errors';
import type { GPU } from './gpu';
import { MAX_AXES, hostArrayOf } from './host-arrays';
import { product } from './input';
import { download, layoutOf, numberAt, resultOf } from './results';
import { Intermediate } from './scope';
import { type Task, runNow, untilOpen } from './task';
import { type Maker, Texture } from './texture';
import type { ElementType } from './types';
import { refuseIfChanging } from './writes';

export const OPERATIONS = [
  'sum',
  'mean',
  'min',
  'max',
  'argmin',
  'argmax',
  'cumsum',
  'sort',
  'argsort',
  'zeros',
] as const;

const TYPES: readonly ElementType[] = ['f32', 'f64', 'i32', 'u32', 'i16', 'u16', 'i8', 'u8'];
/** A sum of so many 32-bit integers always fits a double. */
const MAX_SAFE_TERMS = 2 ** 21;

const makerOf = ({ session, options }: GPU): Maker => ({
  session,
  device: session.open(options),
  doubles: options.doubles,
});

function textureOf(maker: Maker, handle: Handle, shape: number[]): Texture {
  const { scope } = maker.session;
  return (scope ? new Intermediate(maker, scope) : new Texture(maker)).take(handle, [...shape].reverse());
}

/** The handle is the caller's. */
function handleOf(maker: Maker, given: unknown, what: string, isDeferred: boolean): Handle {
  const { device, session, doubles } = maker;
  if (given instanceof Texture) return device.share(given.live(what));
  refuseIfChanging(given, what);
  const array = hostRows(given);
  return session.scope?.upload(maker, array, what) ?? device.upload(hostArrayOf(array, what, doubles), isDeferred);
}

function* onDevice(gpu: GPU, name: OperationName, array: unknown, givenAxis: unknown, what: string): Task<unknown> {
  const { session } = gpu;
  const { scope } = session;
  const isDeferred = scope?.isDeferred ?? session.isAsync;
  const isTexture = array instanceof Texture;
  if (isTexture && array.maker.session !== session)
    refuse(`${what} is a texture of another GPU`, "call that GPU's method, or pass texture.toArray()");
  const maker = isTexture ? { ...array.maker, kernel: undefined } : makerOf(gpu);
  const { device, doubles } = maker;
  const handles = [handleOf(maker, array, what, isDeferred)];
  try {
    scope?.beforeWaiting();
    const { element, shape } = yield* layoutOf(device, handles[0]);
    const axis = axisFor(name, givenAxis, shape);
    const after = shapeAfter(name, axis, shape);
    // Dividing here keeps the digits of a double. But a sum of large whole numbers may fail, where their mean does not.
    const count = product(shape);
    const mayFail = element === 'i53' || (/^[iu]32$/.test(element) && count > MAX_SAFE_TERMS);
    const divides = name === 'mean' && after.length === 0 && !mayFail;
    const operation: Operation = { name: divides ? 'sum' : name, axis, doubles };
    const result = device.operate(operation, handles[0], isDeferred);
    handles.push(result);
    if (after.length === 0) return numberAt(yield* download(device, result), 0) / (divides ? count : 1);
    if (!scope && !isTexture) return yield* resultOf(device, result, doubles);
    if (!scope) device.submit();
    return textureOf(maker, device.share(result), after);
  } finally {
    for (const handle of handles) device.release(handle);
  }
}

/** In the asynchronous modes this gives a promise, except inside a pipeline. */
function perform<Result>(gpu: GPU, name: string, work: () => Task<unknown>): Result {
  const { session } = gpu;
  function* task(): Task<unknown> {
    session.requireAlive(`this call of '${name}'`);
    return yield* work();
  }
  return (session.isAsync && !session.scope ? session.runLater(task()) : runNow(task())) as Result;
}

export function operate<Result>(gpu: GPU, name: OperationName, array: unknown, axis: unknown): Result {
  const what = `the array for '${name}'`;
  return perform(gpu, name, () => {
    if (typeof array !== 'object' || array === null)
      refuse(`'${name}' takes an array, and is given ${kindOf(array)}`, 'give an array, an input() or a texture');
    if (gpu.device) return onDevice(gpu, name, array, axis, what);
    return cpuOperation(name, array, axis, what, gpu.options.doubles);
  });
}

export function zeros<Result>(gpu: GPU, sizes: unknown, type: unknown): Result {
  return perform(gpu, 'zeros', function* () {
    const shape = typeof sizes === 'object' && sizes !== null ? Array.from(sizes as ArrayLike<number>) : [];
    if (
      shape.length < 1 ||
      shape.length > MAX_AXES ||
      !shape.every((size) => Number.isSafeInteger(size) && size >= 0)
    ) {
      refuse(
        `'zeros' is given the shape ${shape.length > 0 ? `[${shape.map(shown).join(', ')}]` : shown(sizes)}`,
        `give a list of 1 to ${MAX_AXES} whole sizes, such as [rows, columns]`,
      );
    }
    const element = (type ?? (gpu.options.doubles ? 'f64' : 'f32')) as ElementType;
    if (!TYPES.includes(element))
      refuse(`'zeros' is given ${shown(type)} as its type`, `choose one of '${TYPES.join("', '")}'`);
    if (!gpu.device) return cpuZeros(element, shape);
    const maker = makerOf(gpu);
    const { scope, isAsync } = gpu.session;
    yield* untilOpen(maker.device);
    return textureOf(maker, maker.device.zeros(element, shape, scope?.isDeferred ?? isAsync), shape);
  });
}
