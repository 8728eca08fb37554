// WebGL has no callbacks, and the status of a fence or of a link changes only between tasks. So a Pending polls.
import type { Pending } from '../driver';
import { Outcome } from '../outcome';
import type { Context } from './context';

/** For this many milliseconds, work is polled at every task. Longer work is polled by a timer, to spare the CPU. */
const EAGER_MS = 4;

/** In the order given, so that an earlier read ends before a later one. Each gives true once it has ended. */
let polls: (() => boolean)[] = [];
let eagerUntil = 0;
let channel: MessageChannel | undefined;

/** A browser delays a timer that was set by a timer by 4 ms. It delays neither a message, nor a timer set by one. */
function pollInNextTask(): void {
  if (!channel) {
    channel = new MessageChannel();
    channel.port1.onmessage = pollAll;
  }
  channel.port2.postMessage(null);
}

function pollAll(): void {
  polls = polls.filter((hasEnded) => !hasEnded());
  if (polls.length === 0) return;
  if (performance.now() < eagerUntil) pollInNextTask();
  else setTimeout(pollInNextTask, 1);
}

/** `conclude` ends the work, and blocks if `isOver` has not said so yet. */
export function poll(context: Context, isOver: () => boolean, conclude: () => void): Pending {
  const outcome = new Outcome();
  const isReady = () => outcome.isSettled || context.failure() !== undefined || isOver();
  const end = () => {
    if (!context.claim()) throw context.failure();
    conclude();
  };
  if (polls.length === 0) pollInNextTask();
  eagerUntil = performance.now() + EAGER_MS;
  polls.push(() => {
    if (isReady()) outcome.settle(end);
    return outcome.isSettled;
  });
  return { done: outcome.done, isReady, wait: () => outcome.settleNow(end) };
}

/** Polls for the end of the commands given so far. */
export function afterFence(context: Context, conclude: () => void): Pending {
  const { gl } = context;
  const fence = context.claim() ? gl.fenceSync(gl.SYNC_GPU_COMMANDS_COMPLETE, 0) : null;
  const isOver = () => !fence || gl.getSyncParameter(fence, gl.SYNC_STATUS) === gl.SIGNALED;
  return poll(context, isOver, () => {
    try {
      conclude();
    } finally {
      gl.deleteSync(fence);
    }
  });
}
