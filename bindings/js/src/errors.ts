// Errors that show the user's own file, line and excerpt, in the same form as the command's.
import { platform } from './device';
import { Source } from './source';

/** Lines and columns count from 1. Line 0 is no place. */
export interface Location {
  file: string;
  line: number;
  column: number;
  length: number;
  excerpt: string;
  /** The column at which the excerpt starts. */
  excerptColumn: number;
}

interface Remark {
  location?: Location;
  message: string;
}

export interface Diagnostic extends Remark {
  severity: 'error' | 'warning' | 'remark';
  notes: Remark[];
  help: string;
}

function underlined({ line, column, length, excerpt, excerptColumn }: Location): string {
  const lead = excerptColumn > 1 ? '...' : '';
  const before = [...(lead + excerpt)].slice(0, lead.length + column - excerptColumn);
  const indent = before.map((character) => (character === '\t' ? '\t' : ' ')).join('');
  const number = String(line).padStart(5);
  return `${number} | ${lead}${excerpt}\n${' '.repeat(number.length)} | ${indent}${'^'.padEnd(length, '~')}`;
}

function renderRemark({ location, message }: Remark, label: string): string {
  if (!location?.line) return label === 'error' ? message : `${label}: ${message}`;
  const heading = `${location.file}:${location.line}:${location.column}: ${label}: ${message}`;
  return location.excerpt ? `${heading}\n${underlined(location)}` : heading;
}

function render(diagnostic: Diagnostic): string {
  const notes = diagnostic.notes.map((note) => renderRemark(note, 'note'));
  const help = diagnostic.help ? [`help: ${diagnostic.help}`] : [];
  return [renderRemark(diagnostic, diagnostic.severity), ...notes, ...help].join('\n');
}

/** The compiler knows each function only by a key, and counts lines from the start of its text. */
function inUsersFile<T extends Remark>(remark: T): T {
  if (!remark.location?.line) return remark;
  const source = Source.withKey(remark.location.file);
  if (source && source.file === undefined) return { ...remark, location: platform.locate(source, remark.location) };
  return { ...remark, location: { ...remark.location, file: source?.file ?? '<kernel>' } };
}

const relocated = (diagnostic: Diagnostic): Diagnostic => ({
  ...inUsersFile(diagnostic),
  notes: diagnostic.notes.map(inUsersFile),
});

/** Deep enough to reach past the package's own frames. */
export function currentStack(): string {
  const engine = Error as { stackTraceLimit?: number };
  const limit = engine.stackTraceLimit;
  engine.stackTraceLimit = 40;
  const { stack = '' } = new Error();
  engine.stackTraceLimit = limit;
  return String(stack);
}

/** One with no place of its own gets the line that called the package. */
function errorOf(diagnostics: Diagnostic[]): Error {
  const [first] = diagnostics;
  if (!first.location?.line) first.location = platform.caller(currentStack());
  const { file, line, column } = first.location ?? {};
  return Object.assign(new Error(diagnostics.map(render).join('\n')), { file, line, column });
}

export function refuse(message: string, help = ''): never {
  throw errorOf([{ severity: 'error', message, notes: [], help }]);
}

/** Turns a device's error into one for the user. Any other is left as it is. */
export function explained(error: unknown): unknown {
  const diagnostics = (error as { diagnostics?: Diagnostic[] } | null)?.diagnostics;
  return Array.isArray(diagnostics) ? errorOf(diagnostics.map(relocated)) : error;
}

export const rendered = (diagnostic: Diagnostic): string => render(relocated(diagnostic));

export function warn(warnings: Diagnostic[] | undefined): void {
  warnings?.forEach((warning) => console.warn(rendered(warning)));
}

/** "a string", "null", "a Map": what a value is, for messages. */
export function kindOf(value: unknown): string {
  if (value === null || value === undefined) return String(value);
  const kind = typeof value === 'object' ? (value.constructor?.name ?? 'Object') : typeof value;
  const word = kind === 'Object' || kind === 'Array' ? kind.toLowerCase() : kind;
  return `${/^[aeio]/i.test(word) ? 'an' : 'a'} ${word}`;
}

/** A number or a string itself, and the kind of anything else. */
export const shown = (value: unknown): string =>
  typeof value === 'number' ? String(value) : typeof value === 'string' ? `'${value}'` : kindOf(value);

export function oneOf<T>(setting: string, value: T, choices: readonly T[]): T {
  if (choices.includes(value)) return value;
  const given = typeof value === 'string' ? `'${value}'` : kindOf(value);
  return refuse(`the setting ${setting} cannot be ${given}`, `choose one of '${choices.join("', '")}'`);
}

/** For a texture that is used after its delete(). `what` names it. */
export function refuseDeleted(what: string): never {
  refuse(`${what} has been deleted`, 'call delete() after its last use, or keep a clone()');
}
