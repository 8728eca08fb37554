// Has kernels transpiled in a worker, which all the devices of this thread share.
import workerText from 'embedded/worker';

import { wasmModule } from './module';

/** wasm/platform.cpp reads these. One that is done and has no answer is transpiled on this thread. */
export interface Job {
  isDone: boolean;
  answer?: Uint8Array;
}

/** An idle worker ends after this, which frees its memory. */
const IDLE_MS = 30_000;

/** The worker answers in order. */
const waiting: ((answer?: Uint8Array) => void)[] = [];
let worker: Worker | undefined;
let idleTimer: number | undefined;
/** A page's Content-Security-Policy may forbid a worker from a blob. */
let isForbidden = false;

function stop(): void {
  worker?.terminate();
  worker = undefined;
  for (const finish of waiting.splice(0)) finish();
}

function start(): Worker {
  const url = URL.createObjectURL(new Blob([workerText], { type: 'text/javascript' }));
  const started = new Worker(url, { name: 'kernelc' });
  URL.revokeObjectURL(url);
  started.onmessage = ({ data }: MessageEvent<Uint8Array | undefined>): void => {
    waiting.shift()?.(data);
    if (waiting.length === 0) idleTimer = setTimeout(stop, IDLE_MS);
  };
  started.onerror = (event): void => {
    event.preventDefault();
    isForbidden = true;
    stop();
  };
  started.postMessage(wasmModule());
  return started;
}

/** `onDone` comes in a later turn of the event loop, unless the job is done when this returns. */
export function transpile(question: Uint8Array, onDone: () => void): Job {
  const job: Job = { isDone: false };
  try {
    if (!isForbidden) worker ??= start();
  } catch {
    isForbidden = true;
  }
  if (!worker) return { isDone: true };
  clearTimeout(idleTimer);
  worker.postMessage(question.slice());
  waiting.push((answer) => {
    Object.assign(job, { isDone: true, answer });
    onDone();
  });
  return job;
}
