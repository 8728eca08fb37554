#!/usr/bin/env node
// The package's `bin`: it starts this platform's build of the command.
import { spawn } from 'node:child_process';

import { binary } from './binaries';

function fail(error: Error): void {
  console.error(`kernelc: ${error.message}`);
  process.exitCode = 1;
}

try {
  const command = spawn(binary('kernelc', 'command'), process.argv.slice(2), { stdio: 'inherit' });
  const signals = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;
  for (const signal of signals) process.on(signal, () => command.kill(signal));
  command.on('error', fail);
  command.on('exit', (status, signal) => {
    for (const handled of signals) process.removeAllListeners(handled);
    process.exitCode = status ?? 1;
    if (signal) process.kill(process.pid, signal);
  });
} catch (error) {
  fail(error as Error);
}
