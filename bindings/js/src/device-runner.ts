// A kernel's call on a device: its arguments go up, it runs, and its outputs stay or come down.
import { Call } from './call';
import { Canvas, contextOf, paint, pictureOn, resize } from './canvas';
import { declaresVectors } from './constants';
import { MAX_DEPTH, fieldsOf, hostRows, isRecord, isTree, treeOf } from './data';
import { type Build, type Handle, platform } from './device';
import { refuse, warn } from './errors';
import { hostArrayOf, isImage, isList } from './host-arrays';
import { Input } from './input';
import type { Kernel } from './kernel';
import { Program } from './program';
import { download, resultOf } from './results';
import { type Runner, named } from './runner';
import { Intermediate } from './scope';
import type { Session } from './session';
import { type Task, runNow } from './task';
import { type Maker, Texture } from './texture';
import { unobserved } from './observed';
import { refuseAliases, refuseIfChanging, writableArrayOf, writeBack } from './writes';

/** So many asynchronous calls may resolve at once before one waits, which lets the event loop turn. */
const MAX_BACKLOG = 256;

/** The scratch buffer and a program's Call serve one launch at a time. */
let isLaunching = false;

/** A run that has been queued. */
interface Launch {
  maker: Maker;
  grid: number[];
  names: string[];
  /** One for each name, and then one for each argument that the kernel changes. */
  handles: Handle[];
  changed: unknown[];
  /** A letter for each scalar's type, and a digit for each texture's rank. Undefined if it uploaded anything. */
  kinds: string | undefined;
}

export class DeviceRunner implements Runner {
  private maker: Maker | undefined;
  private program: Program | undefined;
  private isCurrent = false;
  private readonly ownSeed = platform.randomSeed();
  /** The kinds of the last asynchronous call that compiled. */
  private provenKinds: string | undefined;
  readonly textures = new Map<string, Texture>();
  private lastPicture: Texture | undefined;

  constructor(
    private readonly kernel: Kernel,
    private readonly session: Session,
  ) {}

  invalidate(): void {
    this.isCurrent = false;
  }

  destroy(): void {
    this.program?.release();
    this.program = undefined;
  }

  *call(values: unknown[], isDeferred: boolean): Task<unknown> {
    const launch = this.launch(values, isDeferred);
    const { maker, names, handles, grid } = launch;
    const { device } = maker;
    const { scope } = this.session;
    const { graphical, pipeline } = this.kernel;
    const { mayLog } = this.program as Program;
    // A pipeline may make many thousands of calls, so its usual one is kept short.
    if (scope && !graphical && !mayLog && launch.changed.length === 0) {
      return named(
        names,
        handles.map((handle) => new Intermediate(maker, scope).take(handle, grid)),
      );
    }
    if (graphical || mayLog) scope?.beforeWaiting();
    const keeps = scope !== undefined || pipeline;
    // All that a later call could see is done before the first wait.
    const textures = keeps
      ? names.map((name, i) => this.textureFor(name, maker).take(device.share(handles[i]), grid))
      : [];
    const canvas = graphical ? this.show(launch) : undefined;
    try {
      if (mayLog) yield* printLog(launch);
      if (launch.changed.length > 0) yield* writeBack(maker, launch.changed, handles.slice(names.length));
      if (canvas) yield* this.draw(launch, canvas, isDeferred);
      if (scope) return named(names, textures);
      if (keeps || (graphical && names.length === 1)) {
        if (isDeferred && !canvas) yield* this.pace(launch);
        return keeps ? named(names, textures) : undefined;
      }
      const results: unknown[] = [];
      for (let i = 0; i < names.length; i++) results.push(yield* resultOf(device, handles[i], maker.doubles));
      return named(names, results);
    } catch (error) {
      if (this.program) this.program.usage = undefined;
      throw error;
    } finally {
      for (const handle of handles) device.release(handle);
      if (!scope) warn(device.takeWarnings());
    }
  }

  *picture(): Task<{ data: Uint8Array; height: number } | undefined> {
    const downloaded = this.lastPicture && (yield* this.lastPicture.download());
    return downloaded && { data: downloaded.data as Uint8Array, height: downloaded.shape[0] };
  }

  builds(): Build[] {
    return (this.program && this.maker?.device.builds(this.program.handle)) ?? [];
  }

  private prepare(isDeferred: boolean): Program {
    if (this.isCurrent && this.program && !this.maker?.device.isLost?.()) return this.program;
    const { kernel, session } = this;
    const device = session.open(kernel);
    const doubles = Boolean(kernel.doubles);
    if (this.maker?.device !== device || this.maker.doubles !== doubles)
      this.maker = { kernel, session, device, doubles };
    this.program = new Program(kernel, this.maker, this.ownSeed, isDeferred, this.program);
    this.provenKinds = undefined;
    this.isCurrent = true;
    return this.program;
  }

  /** Fills in the program's Call, and gives Launch.kinds. Adds each handle that it makes to `uploads`. */
  private setOperands(
    program: Program,
    values: unknown[],
    isDeferred: boolean,
    uploads: Handle[],
    changed: number[],
  ): string {
    const { kernel } = this;
    const { call, parameters, bound } = program;
    let kinds = '';
    for (let i = 0; i < parameters.length + bound.length; i++) {
      const isArgument = i < parameters.length;
      const name = isArgument ? parameters[i] : bound[i - parameters.length];
      const value = isArgument ? values[i] : (program.arrays.get(name) ?? kernel.constants?.[name]);
      if (isArgument && (typeof value === 'number' || typeof value === 'boolean' || value === undefined)) {
        call.setScalar(i, value);
        kinds += (typeof value)[0];
        continue;
      }
      const isChanged = changed.includes(i);
      let handle = this.residentHandle(value);
      if (handle === undefined || isChanged) {
        const what = `the ${isArgument ? 'argument' : 'constant'} '${name}'`;
        if (isChanged) refuseAliases(values.slice(0, parameters.length), i, what);
        handle ??= isChanged
          ? this.uploadWritable(value, what, isDeferred, uploads)
          : this.uploadAny(value, what, isDeferred, uploads);
      }
      kinds += value instanceof Texture ? value.output.length : 'c';
      const type = isArgument ? kernel.declaredType(parameters, i) : kernel.constantTypes?.[name];
      call.setArray(i, handle, declaresVectors(type));
    }
    return kinds;
  }

  private launch(values: unknown[], isDeferred: boolean): Launch {
    const { kernel } = this;
    const program = this.prepare(isDeferred);
    const maker = this.maker as Maker;
    const { device } = maker;
    const { call } = program;
    const uploads: Handle[] = [];
    if (isLaunching) refuse("a kernel cannot be called by a getter of another's argument", 'call it beforehand');
    isLaunching = true;
    try {
      const kinds = this.setOperands(program, values, isDeferred, uploads, program.usage?.changed ?? []);
      const grid = kernel.gridFor(values, program.output);
      call.setRun(kernel.runs, grid);

      // A call that fails may have shown less than the next will.
      const usage = program.usage ?? device.describe(program.handle, call.numbers);
      if (!program.usage && usage.changed.length > 0)
        this.setOperands(program, values, isDeferred, uploads, usage.changed);
      const first = device.run(program.handle, call.numbers, isDeferred);
      program.usage = usage;
      kernel.runs = (kernel.runs + 1) >>> 0;
      const changed = usage.changed.map((position) => values[position]);
      const handles = [first];
      while (handles.length < usage.outputs.length + changed.length) handles.push(first + handles.length);
      return {
        maker,
        grid,
        names: usage.outputs,
        handles,
        changed,
        kinds: uploads.length > 0 ? undefined : kinds,
      };
    } finally {
      isLaunching = false;
      for (const handle of uploads) device.release(handle);
    }
  }

  /** Of a live texture on this kernel's device, or of a canvas that shows one. */
  private residentHandle(given: unknown): Handle | undefined {
    const value = given instanceof Canvas ? given.picture : given;
    const isHere =
      value instanceof Texture && value.maker.session === this.session && value.maker.device === this.maker?.device;
    return isHere && value.isLive() ? value.live() : undefined;
  }

  /** Adds each handle that it makes to `uploads`. */
  private uploadAny(given: unknown, what: string, isDeferred: boolean, uploads: Handle[], depth = 0): Handle {
    const { device, doubles } = this.maker as Maker;
    const value = unobserved(given);
    const keep = (handle: Handle): Handle => (uploads.push(handle), handle);
    if (isTree(value)) return keep(device.uploadData(treeOf(value, what), doubles));
    if (!isRecord(value)) return keep(this.upload(hostRows(given), what, isDeferred));
    if (depth > MAX_DEPTH) refuse(`${what} nests more than ${MAX_DEPTH} deep, or holds itself`);
    const fields = fieldsOf(value);
    const operands = new Call(fields.length);
    fields.forEach(([key, field], i) => {
      if (typeof field === 'number' || typeof field === 'boolean' || field === undefined)
        return operands.setScalar(i, field);
      const isArray =
        (isList(field) && field.length > 0) || isImage(field) || field instanceof Input || field instanceof Texture;
      const unread = (): Handle => keep(device.uploadData(treeOf(field, what), doubles));
      const name = `the field '${key}' of ${what}`;
      // Settings often hold much that the kernel never names, which need not go to the device.
      const handle =
        typeof field === 'object' && field !== null && !this.program?.mentions(key)
          ? keep(device.uploadData({ unusable: 'an array or an object that the kernel does not name' }, doubles))
          : (this.residentHandle(field) ??
            (isArray || isRecord(field) ? this.uploadAny(field, name, isDeferred, uploads, depth + 1) : unread()));
      operands.setArray(i, handle, false);
    });
    return keep(
      device.makeObject(
        fields.map(([key]) => key),
        operands.numbers,
      ),
    );
  }

  private uploadWritable(value: unknown, what: string, isDeferred: boolean, uploads: Handle[]): Handle {
    if (value instanceof Texture) return this.uploadAny(value, what, isDeferred, uploads);
    const { device, doubles } = this.maker as Maker;
    refuseIfChanging(value, what);
    uploads.push(device.upload(writableArrayOf(value, what, doubles), isDeferred));
    return uploads[uploads.length - 1];
  }

  private upload(given: unknown, what: string, isDeferred: boolean): Handle {
    const maker = this.maker as Maker;
    const { device, session, doubles } = maker;
    const value = given instanceof Canvas ? pictureOn(given, what) : given;
    if (value instanceof Texture) {
      if (value.maker.session !== session)
        refuse(`${what} is a texture of another GPU`, 'make both kernels with one GPU, or pass texture.toArray()');
      value.live(what);
      // Kernels that chose different devices exchange their textures through the host.
      const { element, shape, data } = runNow(value.download());
      return device.upload({ element, shape, pieces: [data] }, isDeferred);
    }
    refuseIfChanging(value, what);
    if (session.scope) return session.scope.upload(maker, value, what);
    return device.upload(hostArrayOf(value, what, doubles), isDeferred);
  }

  private textureFor(name: string, maker: Maker): Texture {
    const { scope } = this.session;
    if (scope) return new Intermediate(maker, scope);
    if (this.kernel.immutable) return new Texture(maker);
    let texture = this.textures.get(name);
    if (texture?.handle === undefined || texture.maker !== maker)
      this.textures.set(name, (texture = new Texture(maker)));
    return texture;
  }

  /** Keeps the picture. Gives the kernel's canvas unless that is a stand-in, which needs no drawing. */
  private show({ maker, handles, grid }: Launch): object | undefined {
    if (this.lastPicture?.maker !== maker) this.lastPicture = new Texture(maker);
    this.lastPicture.take(maker.device.share(handles[0]), grid);
    this.session.scope?.pictures.add(this.lastPicture);
    const canvas = this.kernel.sizedCanvas(grid);
    if (canvas instanceof Canvas) canvas.picture = this.lastPicture;
    return platform.page?.isImage(canvas) || contextOf(canvas) ? canvas : undefined;
  }

  private *draw(
    { maker: { device }, handles: [picture], grid }: Launch,
    canvas: object,
    isDeferred: boolean,
  ): Task<void> {
    if (!platform.page?.isImage(canvas)) return paint(canvas, (yield* download(device, picture)).data, grid);
    // A browser may block in the drawing until the picture has been computed.
    if (isDeferred) yield (done) => device.wait(picture, done);
    resize(canvas, grid);
    yield (done) => device.draw?.(picture, canvas, done);
  }

  /**
   * Decides when an asynchronous call with nothing to download resolves. A chain of them is fastest if each resolves at
   * once. But one with new kinds of arguments may not compile, and must wait to see whether it should reject.
   */
  private *pace({ maker: { device }, handles, kinds }: Launch): Task<void> {
    const { session } = this;
    if (!session.isAsync || kinds === undefined) {
      // Here toArray() blocks, so there must be little left for it to wait for. And uploads must not pile up.
      yield (done) => device.wait(handles[0], done);
    } else if (kinds !== this.provenKinds || ++session.backlog >= MAX_BACKLOG) {
      session.backlog = 0;
      yield (done) => device.settle(handles[0], done);
      this.provenKinds = kinds;
    } else {
      device.submit();
    }
  }
}

/** A run that fails has often logged why, so its lines are printed too. */
function* printLog({ maker: { device }, handles }: Launch): Task<void> {
  try {
    yield (done) => device.wait(handles[0], done);
  } finally {
    for (const line of device.takeLog()) console.log(line);
  }
}
