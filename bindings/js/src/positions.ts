// Places in the user's own scripts, which each platform finds in its own way.
import type { Location } from './errors';
import type { Source } from './source';

/** How many characters of a minified line an excerpt shows before the place, and in all. */
const EXCERPT_LEAD = 60;
const EXCERPT_SIZE = 200;

/** Lines and columns count from 0, and columns count UTF-16 units, as an engine's do. */
export interface Position {
  file: string;
  text: string;
  line: number;
  column: number;
}

function offsetOf(text: string, line: number, column: number): number {
  return text.split('\n', line).reduce((offset, before) => offset + before.length + 1, column);
}

function positionAt(script: Position, offset: number): Position {
  const lines = script.text.slice(0, offset).split('\n');
  return { ...script, line: lines.length - 1, column: lines[lines.length - 1].length };
}

export function locationOf({ file, text, line, column }: Position, length: number): Location {
  const whole = (text.split('\n', line + 1)[line] ?? '').replace(/^\uFEFF|\r$/g, '');
  const characters = [...whole];
  const at = whole ? [...whole.slice(0, column - (line === 0 && text.startsWith('\uFEFF') ? 1 : 0))].length : column;
  const first = characters.length > EXCERPT_SIZE ? Math.max(0, at - EXCERPT_LEAD) : 0;
  const excerpt = characters.slice(first, first + EXCERPT_SIZE).join('');
  return { file, line: line + 1, column: at + 1, length, excerpt, excerptColumn: first + 1 };
}

/**
 * Where a place in a source stands in a script, or undefined if the script does not hold that source. `near` is within
 * the source, or with `isCall`, at the call that handed it over.
 */
export function placeIn(near: Position, isCall: boolean, source: Source, place: Location): Position | undefined {
  // The same text may stand in several places. It begins at or before the one that is known, or else just after it.
  const offset = offsetOf(near.text, near.line, near.column);
  const before = near.text.lastIndexOf(source.written, offset);
  const after = near.text.indexOf(source.written, offset);
  const start =
    before < 0 || (isCall && after >= 0 && after - offset < offset - before - source.written.length) ? after : before;
  if (start < 0) return undefined;
  const column = [...(source.text.split('\n')[place.line - 1] ?? '')].slice(0, place.column - 1).join('').length;
  const within = offsetOf(source.text, place.line - 1, column) + source.written.length - source.text.length;
  return positionAt(near, start + Math.max(within, 0));
}

/** For a source that no script is known to hold. Its lines count from its own start. */
export function withinSource(call: Position | undefined, source: Source, place: Location): Location {
  const kind = source.original ? 'function given' : 'string';
  return { ...place, file: call ? `${call.file} (the ${kind} at line ${call.line + 1})` : '<kernel>' };
}
