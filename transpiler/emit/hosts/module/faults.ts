// Brings faults to the host without making a chain of runs wait. Each run that can fault gets a slot in a page of status
// words, and a page is read when it is full or when a result is needed.
import type { Dispatch, Driver, DriverBuffer } from '../driver';
import type { Pool } from './pool';
import { ARRAY_TYPES, type FaultSite, type Reflection } from './reflection';

const SLOT_WORDS = 64;
const SLOT_BYTES = 4 * SLOT_WORDS;
const PAGE_SLOTS = 64;

/**
 * Rejects with the first fault among the runs that an array came from. It is undefined if none of them can fault.
 * Call FaultLog.collect() before awaiting it.
 */
export type Verdict = Promise<void> | undefined;

/** The verdict of all of these. The earliest in the list wins, since the later faults may be its effects. */
export function joinVerdicts(verdicts: Verdict[]): Verdict {
  const parts = [...new Set(verdicts)].filter(Boolean);
  if (parts.length < 2) return parts[0];
  return unreported(parts.reduce((before, part) => before!.then(() => part))!);
}

/** An array may be dropped unread, and then its fault concerns nobody. */
function unreported(verdict: Promise<void>): Promise<void> {
  verdict.catch(() => {});
  return verdict;
}

/** The text of a kernel's own `throw`. */
function textOf({ pieces = [], values = [] }: FaultSite, words: number[]): string {
  const rest = [...words];
  const numbers = values.map((type) => {
    const bits = new Uint32Array(rest.splice(0, type === 'f64' ? 2 : 1));
    return new ARRAY_TYPES[type](bits.buffer)[0];
  });
  const shown = pieces.filter(({ shown_if: test }) => test === undefined || numbers[test] !== 0);
  const texts = shown.map(({ text, value, decimals, strings }) => {
    if (value === undefined) return text;
    const number = numbers[value];
    if (strings) return strings[number];
    if (decimals !== undefined) return number.toFixed(decimals);
    return values[value] === 'f32' ? Number(number.toPrecision(7)) : number;
  });
  return texts.join('');
}

function checkStatus(reflection: Reflection, status: Uint32Array): void {
  if (status[0] === 0) return;
  const [position, detail, x, y, z, ...more] = status;
  const site = reflection.faults[position - 1];
  const { file, line, column, message, help } = site;
  const thread = [x, y, z].slice(0, reflection.grid_rank).join(', ');
  const text = site.pieces ? textOf(site, [detail, ...more]) : message.replace('{}', String(detail | 0));
  throw new Error(`${file}:${line}:${column}: error: ${text} (thread ${thread})${help && `\nhelp: ${help}`}`);
}

class Page {
  slots = 0;
  deliver!: (words: Promise<Uint32Array>) => void;
  readonly words = new Promise<Uint32Array>((resolve) => (this.deliver = resolve));

  constructor(readonly buffer: DriverBuffer) {}
}

export class FaultLog {
  private page: Page | undefined;

  constructor(
    private readonly driver: Driver,
    private readonly pool: Pool,
  ) {}

  /** The run that gets this status must be given to the driver before the next call of either method. */
  reserve(reflection: Reflection): { status: Dispatch['status']; verdict: Verdict } {
    if (this.page?.slots === PAGE_SLOTS) this.collect();
    if (!this.page) {
      this.page = new Page(this.pool.take(PAGE_SLOTS * SLOT_BYTES));
      this.driver.zero(this.page.buffer);
    }
    const slot = this.page.slots++;
    const verdict = this.page.words.then((words) =>
      checkStatus(reflection, words.subarray(slot * SLOT_WORDS, (slot + 1) * SLOT_WORDS)),
    );
    return { status: { buffer: this.page.buffer, offset: slot * SLOT_BYTES }, verdict: unreported(verdict) };
  }

  /** Starts to read the slots that are in use, so that every verdict so far will settle. */
  collect(): void {
    const { page } = this;
    if (!page) return;
    this.page = undefined;
    const words = new Uint32Array(page.slots * SLOT_WORDS);
    page.deliver(this.driver.read(page.buffer, 0, words).done.then(() => words));
    this.pool.give(page.buffer);
  }
}
