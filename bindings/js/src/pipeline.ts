// createPipeline and combineKernels. The JavaScript engine runs their functions at every call.
import type { Handle } from './device';
import { kindOf, refuse, warn } from './errors';
import type { GPU } from './gpu';
import { isList } from './host-arrays';
import { Input } from './input';
import { OPERATIONS } from './operations';
import { remembered } from './remembered';
import { resultOf } from './results';
import { Scope } from './scope';
import type { Session } from './session';
import { type Task, runNow, untilOpen } from './task';
import { Texture } from './texture';
import type {
  AnyFunction,
  IConstants,
  IPipeline,
  IPipelineRunShortcut,
  IPipelineSettings,
  PipelineResult,
} from './types';
import { unobserved, observed } from './observed';

const isPlain = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && [null, Object.prototype].includes(Object.getPrototypeOf(value));

/** Whether comparing it with its upload would take longer than a kernel's call does. */
function isLarge(value: unknown): boolean {
  if (unobserved(value) !== value) return false;
  let count = 1;
  let list = value instanceof Input ? value.value : value;
  for (let axis = 0; axis < 4 && isList(list); axis++, list = list[0]) count *= list.length;
  return count > 1024;
}

/** A copy of a list or an object, with something else in place of each texture in it. */
function mapTextures(given: unknown, replace: (texture: Texture) => unknown): unknown {
  const value = unobserved(given);
  if (value instanceof Texture) return replace(value);
  if (Array.isArray(value)) return value.map((item) => mapTextures(item, replace));
  if (!isPlain(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, mapTextures(item, replace)]));
}

/** Runs the function, and then reads each texture that it returns. */
function* orchestrate(session: Session, scope: Scope, body: () => unknown): Task<unknown> {
  const results = new Map<Texture, Texture>();
  try {
    let returned: unknown;
    session.scope = scope;
    try {
      returned = body();
      if (returned instanceof Promise) {
        returned.catch(() => undefined); // It will fail for the same reason.
        refuse("a pipeline's function cannot be async", 'call its kernels without await');
      }
      returned = mapTextures(
        returned,
        (texture) => results.get(texture) ?? results.set(texture, texture.clone()).get(texture),
      );
    } finally {
      session.scope = undefined;
      scope.close();
      for (const device of session.devices) device.submit();
    }
    for (const { maker, handle } of scope.pictures) yield (done) => maker.device.wait(handle as Handle, done);
    const values = new Map<Texture, unknown>();
    for (const texture of results.values()) {
      // Not by texture.read(), since the GPU may have been destroyed meanwhile.
      const { device, doubles } = texture.maker;
      values.set(texture, yield* resultOf(device, texture.handle as Handle, doubles));
      warn(device.takeWarnings());
    }
    return mapTextures(returned, (texture) => values.get(texture));
  } finally {
    for (const texture of results.values()) texture.delete();
  }
}

/** The function may block, so it cannot start while its device is opening. It still gets its arguments as they are now. */
function* orchestrateWhenOpen(
  { session, device, options }: GPU,
  scope: Scope,
  values: unknown[],
  body: (values: unknown[]) => unknown,
): Task<unknown> {
  const current = device?.isLost?.() ? session.open(options) : device;
  let handed = values;
  if (current?.opening) {
    const recall = values.map(remembered);
    yield* untilOpen(current);
    handed = recall.map((value) => value());
  }
  return yield* orchestrate(session, scope, () => body(handed));
}

export function combine(gpu: GPU, body: AnyFunction): (...values: unknown[]) => unknown {
  const { session } = gpu;
  return function combined(this: unknown, ...values: unknown[]): unknown {
    session.requireAlive('this combined kernel');
    const call = (handed: unknown[]): unknown => Reflect.apply(body, this, handed);
    if (session.scope) return call(values);
    const task = orchestrateWhenOpen(gpu, new Scope(session.isAsync, true), values, call);
    return session.isAsync ? session.runLater(task) : runNow(task);
  };
}

class Pipeline implements IPipeline {
  constants: IConstants;
  destroyed = false;
  readonly executorKind = 'generic';
  readonly fallbackReason = null;
  readonly plan = null;
  private readonly operations: object;

  constructor(
    private readonly gpu: GPU,
    private readonly body: AnyFunction,
    settings: IPipelineSettings,
  ) {
    this.constants = settings.constants ?? {};
    this.operations = Object.fromEntries(OPERATIONS.map((name) => [name, gpu[name].bind(gpu)]));
  }

  /** Within another pipeline it is one more function, and gives textures. */
  call(list: ArrayLike<unknown>): Promise<PipelineResult> {
    const { gpu, constants, destroyed } = this;
    const { session } = gpu;
    const given = Array.from(list);
    const run = (values: unknown[]): unknown => {
      session.requireAlive('this pipeline');
      if (destroyed) refuse('this pipeline has been destroyed', 'call destroy() after its last use');
      const proxies = new Map<unknown, unknown>();
      for (const value of session.devices.size > 0 ? values.filter(isLarge) : [])
        proxies.set(value, observed(value as object));
      const handed = values.map((value) => proxies.get(value) ?? value);
      return Reflect.apply(this.body, { constants, ...this.operations }, handed);
    };
    return (
      session.scope ? run(given) : session.runLater(orchestrateWhenOpen(gpu, new Scope(true, false), given, run))
    ) as Promise<PipelineResult>;
  }

  setConstants(constants: IConstants): this {
    this.constants = constants;
    return this;
  }

  async destroy(): Promise<void> {
    this.destroyed = true;
  }
}

export function createPipeline(gpu: GPU, body: unknown, settings: IPipelineSettings): IPipelineRunShortcut {
  if (typeof body !== 'function') refuse(`a pipeline must be a function, and this is ${kindOf(body)}`);
  const pipeline = new Pipeline(gpu, body as AnyFunction, settings);
  const { executorKind, fallbackReason, plan } = pipeline;
  const run: IPipelineRunShortcut = Object.assign((...values: unknown[]) => pipeline.call(values), {
    pipeline,
    backend: gpu.session.devices.size > 0 ? 'gpu' : 'cpu',
    executorKind,
    fallbackReason,
    plan,
    setConstants(constants: IConstants): IPipelineRunShortcut {
      pipeline.setConstants(constants);
      return run;
    },
    destroy: () => pipeline.destroy(),
  });
  return run;
}
