// Finds the user's own file and line for a message. It runs only when there is one to give.
import { readFileSync } from 'node:fs';
import { findSourceMap } from 'node:module';
import { fileURLToPath } from 'node:url';

import type { Location } from '../src/errors';
import { type Position, locationOf, placeIn, withinSource } from '../src/positions';
import type { Source } from '../src/source';
import type { AnyFunction } from '../src/types';
import { DIST } from './binaries';

const pathOf = (url: string): string => (url.startsWith('file:') ? fileURLToPath(url) : url);

function textOf(file: string): string {
  try {
    return readFileSync(file, 'utf8');
  } catch {
    return '';
  }
}

/** The first frame of a stack that is neither the package's nor Node's. */
function usersFrame(stack: string): Position | undefined {
  for (const [, url, line, column] of stack.matchAll(/^\s+at (?:async )?(?:[^(\n]* \()?(.+?):(\d+):(\d+)\)?$/gm)) {
    const file = pathOf(url);
    if (file.startsWith(DIST) || file.startsWith('node:')) continue;
    return { file, text: textOf(file), line: Number(line) - 1, column: Number(column) - 1 };
  }
  return undefined;
}

/** Where V8 says that a function stands. Undefined if Node has no inspector, or the function has no file. */
function inspect(original: AnyFunction): Position | undefined {
  const key = Symbol.for('kernelc.inspected');
  let session: import('node:inspector').Session | undefined;
  try {
    // eslint-disable-next-line @typescript-eslint/no-require-imports -- Loading it throws in a Node without one.
    session = new (require('node:inspector') as typeof import('node:inspector')).Session();
    session.connect();
    // A session on its own thread answers before post() returns.
    const ask = <Answer>(method: string, parameters: object = {}): Answer => {
      let answer: unknown;
      session?.post(method, parameters, (_error, result) => (answer = result));
      return answer as Answer;
    };
    const urls = new Map<string, string>();
    session.on('Debugger.scriptParsed', ({ params }) => urls.set(params.scriptId, params.url));
    Reflect.set(globalThis, key, original);
    const { result } = ask<{ result: { objectId: string } }>('Runtime.evaluate', {
      expression: `globalThis[Symbol.for('${key.description}')]`,
    });
    type Property = { name: string; value: { value: { scriptId: string; lineNumber: number; columnNumber: number } } };
    const { internalProperties } = ask<{ internalProperties: Property[] }>('Runtime.getProperties', {
      objectId: result.objectId,
      ownProperties: true,
    });
    const place = internalProperties.find(({ name }) => name === '[[FunctionLocation]]')?.value.value;
    ask('Debugger.enable');
    const url = place && urls.get(place.scriptId);
    if (!url) return undefined;
    const { scriptSource } = ask<{ scriptSource: string }>('Debugger.getScriptSource', { scriptId: place.scriptId });
    return { file: pathOf(url), text: scriptSource, line: place.lineNumber, column: place.columnNumber };
  } catch {
    return undefined;
  } finally {
    Reflect.deleteProperty(globalThis, key);
    session?.disconnect();
  }
}

/** Where the script was compiled from, if Node has its source map. */
function beforeCompiling(position: Position): Position {
  const map = findSourceMap(position.file);
  const entry = map?.findEntry(position.line, position.column);
  if (!map || !entry || !('originalSource' in entry)) return position;
  const file = pathOf(entry.originalSource);
  const text = map.payload.sourcesContent?.[map.payload.sources.indexOf(entry.originalSource)] ?? textOf(file);
  return { file, text, line: entry.originalLine, column: entry.originalColumn };
}

export function locate(source: Source, place: Location): Location {
  const frame = usersFrame(source.stack);
  const near = (source.original && inspect(source.original)) ?? frame;
  const found = near && placeIn(near, near === frame, source, place);
  return found ? locationOf(beforeCompiling(found), place.length) : withinSource(frame, source, place);
}

export function caller(stack: string): Location | undefined {
  const frame = usersFrame(stack);
  return frame && locationOf(frame, 1);
}
