// The function that a module exports for each kernel.
import type { Driver } from '../driver';
import { type Argument, readArray } from './arguments';
import { makeCall, type Options, type Values } from './call';
import { Launch } from './launch';
import type { Kernel } from './reflection';
import { type DeviceArray, ResidentArray } from './resident';
import { Store } from './store';
import { upload } from './upload';

/** Gives the driver for the page's device, or the module's own. It gives a promise only while that is being opened. */
export type Opener = (device: GPUDevice | undefined) => Driver | Promise<Driver>;

/** A call runs where its resident arrays are. */
function driverFor(open: Opener, inputs: Argument[], { device }: Options): Driver | Promise<Driver> {
  const homes = inputs.flatMap(({ resident }) => resident?.store.driver ?? []);
  const driver = homes.length && !device ? homes[0] : open(device);
  if (homes.some((home) => home !== driver))
    throw new TypeError("a call's resident arrays must be on the call's device");
  return driver;
}

/** The page may change its arguments while the driver opens, so this replaces them with copies. */
async function awaitDriver(opening: Promise<Driver>, inputs: Argument[]): Promise<Driver> {
  const copying = inputs.map(async (input) => {
    input.values &&= input.values.slice();
    input.image &&= await createImageBitmap(input.image, { premultiplyAlpha: 'none' });
  });
  const [driver] = await Promise.all([opening, ...copying]);
  return driver;
}

/** A lone result stands for itself, and outputs that have names come as an object. */
function named<T>(results: [string, DeviceArray][], values: T[]): T | Record<string, T> {
  if (results.length === 1 && results[0][0] === 'result') return values[0];
  return Object.fromEntries(results.map(([name], i) => [name, values[i]]));
}

async function run(open: Opener, kernel: Kernel, args: Values, options: Options): Promise<unknown> {
  const { keep, canvas, bottomFirst = false } = options;
  const call = makeCall(kernel, args, options);
  const driver = driverFor(open, call.inputs, options);
  const store = Store.on(driver instanceof Promise ? await awaitDriver(driver, call.inputs) : driver);
  const launch = new Launch(store, kernel, call);
  try {
    launch.takeArguments(bottomFirst);
    const results = launch.run(await store.executable(kernel));
    const arrays = results.map(([, array]) => array);
    if (canvas) await arrays.find(({ element }) => element === 'unorm8')!.draw(canvas, bottomFirst);
    if (keep)
      return named(
        results,
        arrays.map((array) => new ResidentArray(array)),
      );
    return canvas ? undefined : named(results, await Promise.all(arrays.map((array) => array.read())));
  } finally {
    launch.end();
  }
}

async function uploadArgument(
  open: Opener,
  kernel: Kernel,
  name: string,
  given: unknown,
  options: Options,
): Promise<ResidentArray> {
  const input = kernel.reflection.inputs.find(
    (one) => one.name === name && one.kind === 'array' && one.origin !== 'table',
  );
  if (!input) throw new TypeError(`this kernel takes no array '${name}'`);
  const argument = readArray(kernel, input, given);
  const driver = driverFor(open, [argument], options);
  const store = Store.on(driver instanceof Promise ? await awaitDriver(driver, [argument]) : driver);
  const array = upload(store, input, argument, options.bottomFirst ?? false);
  const resident = new ResidentArray(array);
  array.release();
  return resident;
}

export function kernelFunction(open: Opener, kernel: Kernel) {
  const { shader, reflection, size } = kernel;
  return Object.assign((args: Values = {}, options: Options = {}) => run(open, kernel, args, options), {
    shader,
    reflection,
    size,
    upload: (name: string, given: unknown, options: Options = {}) => uploadArgument(open, kernel, name, given, options),
  });
}
