// The runtime's own kernels, which library.cpp runs.

// Transfers.

function alternate(even, odd) {
  return this.thread.x & 1 ? odd : even;
}

// Word `first + x` of `target`, with a slice of `source` laid over it. Each word has `parts` elements of `bits` bits.
function splice(target, targetShape, targetOffset, source, sourceShape, sourceOffset, size, first, parts, bits) {
  let word = 0;
  for (let part = 0; part < parts; part++) {
    const index = (Math.imul(first + this.thread.x, parts) + part) | 0;
    let rest = index;
    let from = 0;
    let stride = 1;
    let inside = true;
    for (let axis = 3; axis >= 0; axis--) {
      const outer = Math.floor(rest / targetShape[axis]) | 0;
      const place = (rest - Math.imul(outer, targetShape[axis]) - targetOffset[axis]) | 0;
      inside = inside && place >= 0 && place < size[axis];
      from = (from + Math.imul(place + sourceOffset[axis], stride)) | 0;
      stride = Math.imul(stride, sourceShape[axis]);
      rest = outer;
    }
    word |= (inside ? source[from] : target[index]) << Math.imul(part, bits);
  }
  return word;
}

// Word x of an array whose elements have `bits` bits, from a word for each element.
function pack(words, parts, bits) {
  let word = 0;
  for (let part = 0; part < parts; part++) {
    word |= (words[Math.imul(this.thread.x, parts) + part] & ((1 << bits) - 1)) << Math.imul(part, bits);
  }
  return word;
}

function element(values) {
  return values[this.thread.x];
}

// Operations along an axis. The array is flat. A line along the axis has `length` elements, which are `step` apart.

function quotient(a, b) {
  return Math.floor(a / b) | 0;
}

// For a result that has `count` elements on each line: the thread's place on its line, and `positionOf`, which gives
// the position of a place on the same line of an array with other lengths.
function threadOnLine(count, step) {
  const outside = quotient(this.thread.x, step);
  const inner = this.thread.x - Math.imul(outside, step);
  const outer = quotient(outside, count);
  return {
    place: (outside - Math.imul(outer, count)) | 0,
    positionOf: (length, place) => (Math.imul(Math.imul(outer, length) + place, step) + inner) | 0,
  };
}

// Sums and extremes.

function add(a, b) {
  return a + b;
}

function addExactly(a, b) {
  if (Math.abs(Math.fround(a) + Math.fround(b)) > 2 ** 53 - 2 ** 32) {
    throw new RangeError('a sum of whole numbers reaches 2^53, where it is no longer exact');
  }
  return a + b;
}

function combinerNamed(name) {
  return { add, addExactly, min: (a, b) => Math.min(a, b), max: (a, b) => Math.max(a, b) }[name];
}

// The tree of neighbours over the values from `at(k)` on. A workgroup adds in the same order.

function two(combine, at, k) {
  return combine(at(k), at(k + 1));
}

function four(combine, at, k) {
  return combine(two(combine, at, k), two(combine, at, k + 2));
}

function eight(combine, at, k) {
  return combine(four(combine, at, k), four(combine, at, k + 4));
}

function sixteen(combine, at, k) {
  return combine(eight(combine, at, k), eight(combine, at, k + 8));
}

function sixtyFour(combine, at, k) {
  const half = (from) => combine(sixteen(combine, at, from), sixteen(combine, at, from + 16));
  return combine(half(k), half(k + 32));
}

// Past its end a line adds zeros, and repeats its last value for an extreme. A sum starts from 0, so it is never -0.
function foldChunk(tree, size, combiner, values, length, step) {
  const { place, positionOf } = threadOnLine(quotient(length + size - 1, size), step);
  const first = positionOf(length, Math.imul(place, size));
  const last = (length - 1 - Math.imul(place, size)) | 0;
  const isSum = combiner !== 'min' && combiner !== 'max';
  const at = (k) => {
    const value = values[(first + Math.imul(Math.min(k, last), step)) | 0];
    return k <= last || !isSum ? value : 0;
  };
  const folded = tree(combinerNamed(combiner), at, 0);
  return isSum ? 0 + folded : folded;
}

function fold16(combiner, values, length, step) {
  return foldChunk(sixteen, 16, combiner, values, length, step);
}

function fold64(combiner, values, length, step) {
  return foldChunk(sixtyFour, 64, combiner, values, length, step);
}

function divide(values, divisor) {
  return values[this.thread.x] / divisor;
}

// A running total along a row. `offsets` has what comes before each chunk of 16; a row of one chunk needs none.
function runningTotal(combiner, values, length, includesOwn, offsets = [0]) {
  const combine = combinerNamed(combiner);
  const { place, positionOf } = threadOnLine(length, 1);
  const at = (k) => values[positionOf(length, (place & ~15) + k)];
  let total = offsets[positionOf((length + 15) >> 4, place >> 4)];
  if (place & 8) total = combine(total, eight(combine, at, 0));
  if (place & 4) total = combine(total, four(combine, at, place & 8));
  if (place & 2) total = combine(total, two(combine, at, place & 12));
  if (place & 1) total = combine(total, at(place & 14));
  return includesOwn ? combine(total, at(place & 15)) : total;
}

// Comparing. Where the device has no doubles, an element of f64 is given as its two words.

function wordsAreNaN([low, high]) {
  return (high & 0x7fffffff) > 0x7ff00000 || ((high & 0x7fffffff) === 0x7ff00000 && low !== 0);
}

function wordsAreLess(a, b) {
  const size = (words) => words[1] & 0x7fffffff;
  const isNegative = (words) => words[1] >= 0x80000000 && (size(words) | words[0]) !== 0;
  const isSmaller = (p, q) => size(p) < size(q) || (size(p) === size(q) && p[0] < q[0]);
  return isNegative(a) ? !isNegative(b) || isSmaller(b, a) : !isNegative(b) && isSmaller(a, b);
}

function orderNamed(name) {
  return {
    numbers: { isNan: (v) => isNaN(v), isLess: (a, b) => a < b },
    words: { isNan: ([low, high]) => wordsAreNaN([low, high]), isLess: wordsAreLess },
  }[name];
}

// The place of the best of 16 of a line's `count` candidates. The first wins a tie, and a NaN beats any number.
function bestOfChunk(order, values, length, step, greatest, count, candidateAt) {
  const { isNan, isLess } = orderNamed(order);
  const { place, positionOf } = threadOnLine((count + 15) >> 4, step);
  const candidate = (k) => candidateAt(positionOf, Math.min((place << 4) + k, count - 1));
  let best = candidate(0);
  for (let k = 1; k < 16; k++) {
    const other = candidate(k);
    const a = values[positionOf(length, best)];
    const b = values[positionOf(length, other)];
    if (!isNan(a) && (isNan(b) || (greatest ? isLess(a, b) : isLess(b, a)))) best = other;
  }
  return best;
}

function firstRound(order, values, length, step, greatest) {
  return bestOfChunk(order, values, length, step, greatest, length, (positionOf, i) => i | 0);
}

function laterRound(order, values, length, step, greatest, count, winners) {
  return bestOfChunk(order, values, length, step, greatest, count, (positionOf, i) => winners[positionOf(count, i)]);
}

// It is given the values only so that it inherits any fault of theirs.
// eslint-disable-next-line no-unused-vars
function placeInRow(length, values) {
  return threadOnLine(length, 1).place;
}

// One level of a merge sort. In `places`, each run of `width` is in the order of its values, with NaN last. A thread
// finds by bisection how many of the places before its own come from the left run of its pair.
function mergeRuns(order, values, length, places, width) {
  const { isNan, isLess } = orderNamed(order);
  const { place, positionOf } = threadOnLine(length, 1);
  const placeAt = (i) => places[positionOf(length, i)];
  const precedes = (i, j) => {
    const a = values[positionOf(length, placeAt(i))];
    const b = values[positionOf(length, placeAt(j))];
    return !isNan(a) && (isNan(b) || isLess(a, b));
  };
  const left = place & -(width << 1);
  const middle = Math.min((left + width) | 0, length);
  const end = Math.min((middle + width) | 0, length);
  // The left run's next place is i if the right run's is this.
  const partnerOf = (i) => (middle + place - i) | 0;
  let low = Math.max(left, (place - (end - middle)) | 0);
  let high = Math.min(place, middle);
  while (low < high) {
    const i = (low + high) >> 1;
    if (precedes(partnerOf(i) - 1, i)) high = i;
    else low = i + 1;
  }
  const right = partnerOf(low);
  return placeAt(low === middle || (right < end && precedes(right, low)) ? right : low);
}

// The elements at `count` places of each line, as words. `step` counts words, of which an element has 2 ** `shift`.
function take(words, length, step, places, count, shift) {
  return words[threadOnLine(count, step).positionOf(length, places[this.thread.x >> shift])];
}

function coordinate(position, strides, extent, origin) {
  const axis = this.thread.x;
  return origin[axis] + ((Math.floor(position[0] / strides[axis]) | 0) % extent[axis]);
}

// Textures. A thread makes one word of a row of the slice that starts at `corner`.

function texel(values, corner, x, bias, factor) {
  return (values[corner[2] + this.thread.z][corner[1] + this.thread.y][corner[0] + x] - bias) * factor;
}

function floatTexels(values, corner, bias, factor) {
  return texel(values, corner, this.thread.x, bias, factor);
}

// Near a power of two, log2 may give the exponent on either side. The carry out of the mantissa makes both right.
function halfBits(value) {
  if (isNaN(value)) return 0x7e00;
  const sign = value < 0 ? 0x8000 : 0;
  const size = Math.abs(value);
  if (size >= 65520) return sign | 0x7c00;
  const exponent = Math.floor(Math.log2(Math.max(size, 1 / 16384)) + 0.0001) | 0;
  const mantissa = Math.round((size * 32) * (1 << (15 - exponent)) / 1024) | 0;
  return sign | (((exponent + 14) << 10) + mantissa);
}

function halfTexels(values, corner, bias, factor) {
  const x = 2 * this.thread.x;
  return halfBits(texel(values, corner, x, bias, factor)) | (halfBits(texel(values, corner, x + 1, bias, factor)) << 16);
}

function byteTexels(values, corner, bias, factor) {
  let word = 0;
  for (let part = 0; part < 4; part++) {
    const level = texel(values, corner, 4 * this.thread.x + part, bias, factor);
    word |= Math.round(255 * Math.min(Math.max(level, 0), 1)) << (8 * part);
  }
  return word;
}

function finiteOr(values, otherwise) {
  const value = values[this.thread.x];
  return isFinite(value) ? value : otherwise;
}
