// A fragment shader has no shared status words: each pixel reports its own fault. This finds the first of them on the
// device, in rounds, and writes the words that a compute shader would have.
import { divideUp, WORD_BYTES } from '../bytes';
import type { Dispatch } from '../driver';
import type { TextureBuffer } from './buffer';
import type { Helpers } from './helpers';
import type { Scratch } from './scratch';
import { sizeFor, type Texture } from './texture';

/** Each pixel of a round finds the first faulty cell among this many candidates. */
const FAN_IN = 256;
/** The site, the detail, and the thread's x, y and z. */
const HEADER_WORDS = 5;

export const FIND_FAULT = `
uniform highp usampler2D status, candidates;
uniform int count, isFirstRound, isLastRound, width, height, x, y, z;
out uint result;
const uint none = 0x7fffffffu;
uint candidate(int i) {
  uint value = texelFetch(candidates, place(i), 0).x;
  return isFirstRound == 0 ? value : value != 0u ? uint(i) : none;
}
void main() {
  int start = isLastRound != 0 ? 0 : word() * ${FAN_IN};
  result = none;
  for (int i = start; i < min(start + ${FAN_IN}, count); i++) result = min(result, candidate(i));
  if (isLastRound == 0) return;
  if (result == none) discard;
  int cell = int(result);
  ivec3 thread = ivec3(x, y, z) + ivec3(cell % width, cell / width % height, cell / width / height);
  result = word() < 2 ? texelFetch(status, place(cell), 0)[word() & 1] : uint(thread[max(word() - 2, 0)]);
}`;

/** `status` is the attachment that the run's pixels wrote. */
export function findFault(helpers: Helpers, scratch: Scratch, status: Texture, dispatch: Dispatch): void {
  const [width, height, depth] = dispatch.extent;
  const [x, y, z] = dispatch.origin;
  const page = (dispatch.status!.buffer as TextureBuffer).forWriting('words', HEADER_WORDS * WORD_BYTES);
  let round = { status, candidates: status, count: width * height * depth, isFirstRound: 1 };
  for (let slot = 0; round.count > FAN_IN; slot++) {
    const count = divideUp(round.count, FAN_IN);
    const survivors = scratch.take(slot, page.format, sizeFor(count));
    helpers.drawWords(FIND_FAULT, { ...round, isLastRound: 0 }, survivors, 0, count);
    round = { status, candidates: survivors, count, isFirstRound: 0 };
  }
  const last = { ...round, isLastRound: 1, width, height, x, y, z };
  helpers.drawWords(FIND_FAULT, last, page, dispatch.status!.offset / WORD_BYTES, HEADER_WORDS);
}
