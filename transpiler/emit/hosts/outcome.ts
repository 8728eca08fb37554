// Pending work can end in two ways: the event loop reports it, or a caller blocks on it. Whichever is first decides.

export class Outcome {
  readonly done: Promise<void>;
  isSettled = false;
  private error: unknown;
  private resolve!: () => void;
  private reject!: (error: unknown) => void;

  constructor() {
    this.done = new Promise((resolve, reject) => {
      this.resolve = resolve;
      this.reject = reject;
    });
    this.done.catch(() => {}); // A caller that blocks never awaits it.
  }

  /** Runs `conclude` unless the outcome is known already. What it throws is the outcome's error. */
  settle(conclude: () => void): void {
    if (this.isSettled) return;
    this.isSettled = true;
    try {
      conclude();
      this.resolve();
    } catch (error) {
      this.error = error;
      this.reject(error);
    }
  }

  /** The same, and then it throws the error, if there is one. */
  settleNow(conclude: () => void): void {
    this.settle(conclude);
    if (this.error) throw this.error;
  }
}
