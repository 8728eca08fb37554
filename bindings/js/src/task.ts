// Work that waits for a device is written once, as a generator, for both the synchronous and the asynchronous modes.
import { type Device, type Done, platform } from './device';
import { explained } from './errors';

/** A call of a device that blocks unless it is given `done`. */
type Wait = (done?: Done) => void;

/** It yields each wait, or nothing where a long computation may pause. */
export type Task<T> = Generator<Wait | undefined, T, void>;

/** How long a task computes before it lets the event loop turn. */
const SLICE_MS = 8;

/** When a task last got the event loop back. All share it, or a chain of short ones would never let go. */
let resumed = 0;

/** For work that may go on to block. */
export function* untilOpen({ opening }: Device): Task<void> {
  if (opening) yield (done) => void opening.then(done);
}

export function runNow<T>(task: Task<T>): T {
  try {
    for (let step = task.next(); ; step = task.next()) {
      if (step.done) return step.value;
      step.value?.();
    }
  } catch (error) {
    task.return(undefined as T);
    throw explained(error);
  }
}

/** Up to its first wait, the task runs within this call. So it reads its arguments as they are now. */
export async function runLater<T>(task: Task<T>): Promise<T> {
  try {
    for (let step = task.next(); ; step = task.next()) {
      if (step.done) return step.value;
      const wait = step.value;
      if (wait) {
        await new Promise<void>((resolve, reject) => wait((error) => (error ? reject(error) : resolve())));
      } else if (performance.now() - resumed > SLICE_MS) {
        await platform.nextTurn();
      } else {
        continue;
      }
      resumed = performance.now();
    }
  } catch (error) {
    task.return(undefined as T);
    throw explained(error);
  }
}
