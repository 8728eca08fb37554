// One driver's use of a device, until a failure. WebGPU reports errors late, so this keeps track of the reports.

const FILTERS = ['validation', 'out-of-memory', 'internal'] as const;

export class Connection {
  failure: Error | undefined;
  private reports: Promise<unknown> = Promise.resolve();

  constructor(readonly device: GPUDevice) {
    device.lost.then(({ message }) => this.noteLoss(message));
  }

  noteLoss(reason: string): Error {
    return (this.failure ??= new Error(`the WebGPU device was lost${reason && `: ${reason}`}`));
  }

  /** An error in `work` becomes the failure. The scopes never stay open, since the device may be the page's own. */
  checked<T>(work: () => T, filters: readonly GPUErrorFilter[] = FILTERS): T {
    for (const filter of filters) this.device.pushErrorScope(filter);
    try {
      return work();
    } finally {
      const errors = Promise.all(filters.map(() => this.device.popErrorScope().catch(() => null)));
      // One error makes later commands invalid too, so the reports are taken in order, and the first is the cause.
      this.reports = this.reports.then(async () => (await errors).forEach((error) => error && this.noteError(error)));
    }
  }

  /** Resolves once `failure` tells of all the work so far. */
  reported(): Promise<unknown> {
    return this.reports;
  }

  private noteError(error: GPUError): void {
    const what = error instanceof GPUOutOfMemoryError ? 'ran out of memory' : 'refused a command';
    this.failure ??= new Error(`WebGPU ${what}: ${error.message}`);
  }
}
