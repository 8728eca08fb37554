// Finds the user's own script and line for a message. It runs only when there is one to give.
import type { Location } from '../src/errors';
import { type Position, locationOf, placeIn, withinSource } from '../src/positions';
import type { Source } from '../src/source';

/** Chromium writes `at name (URL:1:2)`, and the others `name@URL:1:2`. */
const FRAME = /(?:^\s+at (?:async )?(?:[^(\n]* \()?|@)([a-z][\w+.-]*:[^\s]+?):(\d+):(\d+)\)?$/gm;
/** How the calls begin that hand a function over. A frame points at the name that is called. */
const HANDING_OVER = /^(?:create|add|set)[A-Z]|^alias\b|^new /;

const framesOf = (stack: string): Position[] =>
  Array.from(stack.matchAll(FRAME), ([, file, line, column]) => ({
    file,
    text: '',
    line: +line - 1,
    column: +column - 1,
  }));

/** After bundling, the user's code is in this file too. */
const ownFile = framesOf(new Error().stack ?? '')[0]?.file;
const usersFrame = (stack: string): Position | undefined => framesOf(stack).find(({ file }) => file !== ownFile);

const texts = new Map<string, string>();

/** Empty where the browser does not give it, as for a file: URL or another origin. */
function textOf(url: string): string {
  if (!texts.has(url) && url.replace(/^blob:/, '').startsWith(`${location.origin}/`) && !url.startsWith('file:')) {
    try {
      // The error is thrown now, so the request cannot be asynchronous.
      const request = new XMLHttpRequest();
      request.open('GET', url, false);
      request.send();
      texts.set(url, request.status === 200 ? request.responseText : '');
    } catch {
      texts.set(url, '');
    }
  }
  return texts.get(url) ?? '';
}

/**
 * A script element does not know which line of the page it starts on. But the frame has the page's line of a call in it,
 * so the start follows if only one of its lines could hold that call.
 */
function inScriptElement(frame: Position, { written }: Source): Position | undefined {
  const script = Array.from(globalThis.document?.scripts ?? []).find(({ text }) => text.includes(written));
  if (!script || frame.file !== location.href.replace(/#.*/, '')) return undefined;
  const lines = script.text.split('\n');
  const calls = [...lines.keys()].filter((line) => HANDING_OVER.test(lines[line].slice(frame.column)));
  const head = written.split('\n', 1)[0];
  const [call, other] = calls.length > 1 ? calls.filter((line) => lines[line].includes(head)) : calls;
  if (call === undefined || other !== undefined || call > frame.line) return undefined;
  return { ...frame, text: '\n'.repeat(frame.line - call) + script.text };
}

/** The scripts that may hold a source, with the likeliest first. */
function* candidates(source: Source): Generator<Position | undefined> {
  const frame = usersFrame(source.stack) ?? framesOf(source.stack).at(-1);
  if (!frame) return;
  yield { ...frame, text: textOf(frame.file) };
  yield inScriptElement(frame, source);
  if (!source.original) return;
  for (const { name, initiatorType } of performance.getEntriesByType('resource') as PerformanceResourceTiming[])
    if (initiatorType === 'script' && name !== ownFile) yield { file: name, text: textOf(name), line: 0, column: 0 };
}

export function locate(source: Source, place: Location): Location {
  for (const near of candidates(source)) {
    const found = near && placeIn(near, true, source, place);
    if (found) return locationOf(found, place.length);
  }
  return withinSource(usersFrame(source.stack), source, place);
}

export function caller(stack: string): Location | undefined {
  const frame = usersFrame(stack);
  return frame && locationOf({ ...frame, text: textOf(frame.file) }, 1);
}
