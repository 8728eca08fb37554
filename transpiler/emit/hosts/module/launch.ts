// One run of a kernel: binds its arrays, sets its uniforms, and dispatches it. Nothing here waits for the device.
import { divideUp } from '../bytes';
import type { Dispatch, DriverBuffer, Executable, Extent } from '../driver';
import { type Call, valueOf } from './call';
import { joinVerdicts } from './faults';
import {
  type Binding,
  inputsOf,
  type Kernel,
  type Output,
  product,
  type Quantity,
  type Reflection,
} from './reflection';
import { DeviceArray } from './resident';
import type { Store } from './store';
import { type Sampled, upload, uploadSampled } from './upload';

function groupsOf({ fixed_groups: fixed, cells_per_group: perGroup, workgroup }: Reflection, grid: Extent): Extent {
  if (fixed || perGroup) return [fixed || divideUp(product(grid), perGroup), 1, 1];
  return [divideUp(grid[0], workgroup[0]), divideUp(grid[1], workgroup[1]), divideUp(grid[2], workgroup[2])];
}

export class Launch {
  private readonly reflection: Reflection;
  /** These three are by an input's position. */
  private readonly arrays: DeviceArray[] = [];
  private readonly sampled: Sampled[] = [];
  private readonly poolOffsets: number[] = [];
  private readonly cleanups: (() => void)[] = [];

  constructor(
    private readonly store: Store,
    private readonly kernel: Kernel,
    private readonly call: Call,
  ) {
    this.reflection = kernel.reflection;
  }

  /** After this, the page may change or delete its arguments. */
  takeArguments(isBottomFirst: boolean): void {
    const { store, arrays, call } = this;
    for (const binding of this.reflection.bindings) {
      for (const index of inputsOf(binding)) {
        const input = this.reflection.inputs[index];
        if (binding.kind === 'sampled') {
          const { texture } = (this.sampled[index] = uploadSampled(store.driver, input, call.inputs[index]));
          this.cleanups.push(() => texture.destroy());
        } else if (input.origin !== 'table' && !arrays[index]) {
          const array = this.own(upload(store, input, call.inputs[index], isBottomFirst));
          arrays[index] = input.changed && call.inputs[index].resident ? this.copyOf(array) : array;
        }
      }
    }
  }

  /** Gives the outputs and the changed inputs, by name. They last until end(), unless someone else holds them. */
  run(executable: Executable): [string, DeviceArray][] {
    const { reflection, call } = this;
    const outputs = reflection.outputs.map((output, i) => this.makeOutput(output, this.kernel.isTyped[i]));
    const bindings = reflection.bindings.map((binding) => this.bind(binding, outputs));
    const own = reflection.faults.length ? this.store.faults.reserve(reflection) : undefined;
    this.dispatch({
      executable,
      bindings,
      outputs: outputs.map(({ buffer }) => buffer),
      status: own?.status,
      origin: [0, 0, 0],
      extent: call.output,
      groups: groupsOf(reflection, call.output),
    });

    const results = outputs.map((array, i): [string, DeviceArray] => [reflection.outputs[i].name, array]);
    this.arrays.forEach((array, i) => reflection.inputs[i].changed && results.push([reflection.inputs[i].name, array]));
    const verdict = joinVerdicts([...call.inputs.map(({ resident }) => resident?.verdict), own?.verdict]);
    for (const [, array] of results) Object.assign(array, { verdict, isResult: true });
    return results;
  }

  end(): void {
    for (const cleanup of this.cleanups) cleanup();
  }

  private own(array: DeviceArray): DeviceArray {
    this.cleanups.push(() => array.release());
    return array;
  }

  private copyOf({ element, shape, buffer }: DeviceArray): DeviceArray {
    const copy = this.own(new DeviceArray(this.store, element, shape));
    this.store.driver.copy(buffer, 0, copy.buffer, 0, buffer.bytes);
    return copy;
  }

  private makeOutput({ element, components }: Output, isTyped: boolean): DeviceArray {
    const axes = this.call.output.slice(0, this.reflection.grid_rank).reverse();
    const array = this.own(new DeviceArray(this.store, element, components ? [...axes, components] : axes));
    array.isWidened = !isTyped && element !== 'f32' && element !== 'unorm8';
    return array;
  }

  private bufferOf(index: number): DriverBuffer {
    return this.arrays[index]?.buffer ?? this.store.table(this.reflection.inputs[index]);
  }

  private bind({ kind, index, pooled }: Binding, outputs: DeviceArray[]): Dispatch['bindings'][number] {
    if (kind === 'input' || kind === 'texels') return this.bufferOf(index);
    if (kind === 'pool') return this.endToEnd(pooled!);
    if (kind === 'sampled') return this.sampled[index].texture;
    return kind === 'output' ? outputs[index].buffer : undefined;
  }

  /** Where a shader has more arrays than bindings, it reads several from one buffer. */
  private endToEnd(members: number[]): DriverBuffer {
    const { driver, pool } = this.store;
    const whole = pool.take(members.reduce((bytes, index) => bytes + this.bufferOf(index).bytes, 0));
    this.cleanups.push(() => pool.give(whole));
    let offset = 0;
    for (const index of members) {
      const part = this.bufferOf(index);
      driver.copy(part, 0, whole, offset, part.bytes);
      this.poolOffsets[index] = offset / 4;
      offset += part.bytes;
    }
    return whole;
  }

  /** A driver has a limit on each axis, so a large grid goes out in pieces. */
  private dispatch(dispatch: Dispatch): void {
    const { driver } = this.store;
    const [width, height, depth] = driver.begin(dispatch);
    const [mostX, mostY, mostZ] = driver.capabilities.maxGroups;
    for (let z = 0; z < depth; z += mostZ) {
      for (let y = 0; y < height; y += mostY) {
        for (let x = 0; x < width; x += mostX) {
          const count: Extent = [Math.min(width - x, mostX), Math.min(height - y, mostY), Math.min(depth - z, mostZ)];
          driver.run(dispatch, [x, y, z], count, this.uniformsFor([x, y, z]));
        }
      }
    }
    driver.end(dispatch);
  }

  private uniformsFor(first: Extent): Uint32Array {
    const words = new Uint32Array(2 * this.reflection.uniforms.length);
    const floats = new Float32Array(words.buffer);
    this.reflection.uniforms.forEach(({ type, source }, i) => {
      const value = this.valueOf(source, first);
      (type === 'f32' ? floats : words)[2 * i] = value;
      if (type === 'two_words') words[2 * i + 1] = Math.floor(value / 2 ** 32);
    });
    return words;
  }

  private valueOf(quantity: Quantity, first: Extent): number {
    const { kind, input, axis } = quantity;
    if (kind === 'first_invocation') return first[axis] * this.reflection.workgroup[axis];
    if (kind === 'pool_offset') return this.poolOffsets[input];
    return kind === 'sample_scale' ? this.sampled[input].scale : valueOf(quantity, this.call);
  }
}
