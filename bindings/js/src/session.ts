// What the kernels, textures and pipelines of one GPU share.
import { type Device, type DeviceChoice, platform } from './device';
import { oneOf, refuse } from './errors';
import type { Scope } from './scope';
import { type Task, runLater } from './task';
import type { Backend } from './types';

export const BACKENDS: readonly Backend[] = ['auto', 'compute', 'fragment', 'webgpu'];

let count = 0;

export function isDeviceAvailable(): boolean {
  try {
    platform.open({ backend: 'auto', device: undefined }, false);
    return true;
  } catch {
    return false;
  }
}

export class Session {
  /** Of all its handles, on every device. */
  readonly group = ++count;
  readonly devices = new Set<Device>();
  /** The pipeline whose function is running. */
  scope: Scope | undefined;
  /** The asynchronous calls that have resolved since one last waited. */
  backlog = 0;
  isDestroyed = false;
  private lastTurn: Promise<void> | undefined;
  private unfinished = 0;
  private onFinished: (() => void)[] = [];

  /** With `isAsync`, everything that would wait for the device gives a promise. */
  constructor(readonly isAsync: boolean) {}

  open({ backend, device: number }: DeviceChoice): Device {
    if (number !== undefined && !Number.isInteger(number)) {
      refuse('the setting device must be a whole number', 'give a number from `kernelc devices`');
    }
    const device = platform.open({ backend: oneOf('backend', backend, BACKENDS), device: number }, this.isAsync);
    for (const known of this.devices) if (known.isLost?.()) this.devices.delete(known);
    this.devices.add(device);
    return device;
  }

  /** `what` names the thing that is used, as in "this kernel". */
  requireAlive(what: string): void {
    if (this.isDestroyed)
      refuse(`${what} belongs to a GPU that has been destroyed`, 'call destroy() after its last use');
  }

  runLater<T>(task: Task<T>): Promise<T> {
    return runLater(this.counted(task));
  }

  /**
   * Keeps asynchronous calls on the CPU in order. Gives a promise to wait for if an earlier call is still running, and
   * a function to call when this one has finished.
   */
  takeTurn(): [Promise<void> | undefined, () => void] {
    const earlier = this.lastTurn;
    let finish: () => void;
    const turn = (this.lastTurn = new Promise((resolve) => (finish = resolve)));
    return [
      earlier,
      () => {
        if (this.lastTurn === turn) this.lastTurn = undefined;
        finish();
      },
    ];
  }

  /** Work that was started before this still finishes. */
  async destroy(): Promise<void> {
    this.isDestroyed = true;
    if (this.unfinished > 0) await new Promise<void>((resolve) => this.onFinished.push(resolve));
    for (const device of this.devices) device.releaseGroup(this.group);
  }

  private *counted<T>(task: Task<T>): Task<T> {
    this.unfinished += 1;
    try {
      return yield* task;
    } finally {
      if (--this.unfinished === 0) for (const resolve of this.onFinished.splice(0)) resolve();
    }
  }
}
