// All that a module keeps on one driver. It goes when the driver fails.
import { type Driver, type DriverBuffer, type Executable, ShaderRejected } from '../driver';
import { FaultLog } from './faults';
import { Pool } from './pool';
import { type Input, type Kernel, layoutOf } from './reflection';

const stores = new WeakMap<Driver, Store>();

export class Store {
  readonly pool: Pool;
  readonly faults: FaultLog;
  private readonly executables = new Map<Kernel, Promise<Executable>>();
  private readonly tables = new Map<Input, DriverBuffer>();

  private constructor(readonly driver: Driver) {
    this.pool = new Pool(driver);
    this.faults = new FaultLog(driver, this.pool);
  }

  static on(driver: Driver): Store {
    if (!stores.has(driver)) stores.set(driver, new Store(driver));
    return stores.get(driver)!;
  }

  /** A kernel is compiled at its first call. */
  executable(kernel: Kernel): Promise<Executable> {
    if (!this.executables.has(kernel)) this.executables.set(kernel, this.compile(kernel));
    return this.executables.get(kernel)!;
  }

  table(input: Input): DriverBuffer {
    if (!this.tables.has(input)) {
      const words = Uint32Array.from(input.words!);
      const buffer = this.pool.take(words.byteLength);
      this.driver.write(buffer, 0, words);
      this.tables.set(input, buffer);
    }
    return this.tables.get(input)!;
  }

  private async compile(kernel: Kernel): Promise<Executable> {
    const executable = this.driver.compile(kernel.shader, layoutOf(kernel));
    try {
      await executable.done;
      return executable;
    } catch (error) {
      if (!(error instanceof ShaderRejected)) throw error;
      const api = this.driver.capabilities.api === 'webgpu' ? 'WebGPU' : 'WebGL';
      throw new Error(`${api} rejected the shader: ${error.message}`);
    }
  }
}
