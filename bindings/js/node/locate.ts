// Finds the user's own file and line for a message. It runs only when there is one to give.
import { readFileSync } from 'node:fs';
import { findSourceMap } from 'node:module';
import { fileURLToPath } from 'node:url';

import type { Location } from '../src/errors';
import type { Source } from '../src/source';
import type { AnyFunction } from '../src/types';
import { DIST } from './binaries';

/** How many characters of a minified line an excerpt shows before the place, and in all. */
const EXCERPT_LEAD = 60;
const EXCERPT_SIZE = 200;

/** A place in a script. Lines and columns count from 0, and columns count UTF-16 units, as V8's do. */
interface Position {
  file: string;
  text: string;
  line: number;
  column: number;
}

const pathOf = (url: string): string => (url.startsWith('file:') ? fileURLToPath(url) : url);

function textOf(file: string): string {
  try {
    return readFileSync(file, 'utf8');
  } catch {
    return '';
  }
}

function offsetOf(text: string, line: number, column: number): number {
  return text.split('\n', line).reduce((offset, before) => offset + before.length + 1, column);
}

function positionAt(script: Position, offset: number): Position {
  const lines = script.text.slice(0, offset).split('\n');
  return { ...script, line: lines.length - 1, column: lines[lines.length - 1].length };
}

function locationOf({ file, text, line, column }: Position, length: number): Location {
  const whole = (text.split('\n', line + 1)[line] ?? '').replace(/^\uFEFF|\r$/g, '');
  const characters = [...whole];
  const at = whole ? [...whole.slice(0, column - (line === 0 && text.startsWith('\uFEFF') ? 1 : 0))].length : column;
  const first = characters.length > EXCERPT_SIZE ? Math.max(0, at - EXCERPT_LEAD) : 0;
  const excerpt = characters.slice(first, first + EXCERPT_SIZE).join('');
  return { file, line: line + 1, column: at + 1, length, excerpt, excerptColumn: first + 1 };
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
  if (near) {
    // The same text may stand in several places. It begins at or before the one that is known, or else just after it.
    const offset = offsetOf(near.text, near.line, near.column);
    const before = near.text.lastIndexOf(source.written, offset);
    const after = near.text.indexOf(source.written, offset);
    const start =
      before < 0 || (near === frame && after >= 0 && after - offset < offset - before - source.written.length)
        ? after
        : before;
    if (start >= 0) {
      const column = [...(source.text.split('\n')[place.line - 1] ?? '')].slice(0, place.column - 1).join('').length;
      const within = offsetOf(source.text, place.line - 1, column) + source.written.length - source.text.length;
      return locationOf(beforeCompiling(positionAt(near, start + Math.max(within, 0))), place.length);
    }
  }
  return { ...place, file: frame ? `${frame.file} (the string at line ${frame.line + 1})` : '<kernel>' };
}

export function caller(stack: string): Location | undefined {
  const frame = usersFrame(stack);
  return frame && locationOf(frame, 1);
}
