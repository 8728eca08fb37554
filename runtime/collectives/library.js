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

// Reductions.

function element(values) {
  return values[this.thread.x];
}

// The other of a thread's two elements; the last thread of an odd count has only one.
function partner(values) {
  return Math.min(2 * this.thread.x + 1, values.length - 1);
}

function pairSum(values) {
  const i = 2 * this.thread.x;
  return i + 1 < values.length ? values[i] + values[i + 1] : values[i];
}

function pairMin(values) {
  return Math.min(values[2 * this.thread.x], values[partner(values)]);
}

function pairMax(values) {
  return Math.max(values[2 * this.thread.x], values[partner(values)]);
}

// The first wins a tie, and a NaN beats any number.
function better(values, first, second, greatest) {
  const a = values[first];
  const b = values[second];
  return !isNaN(a) && (isNaN(b) || (greatest ? b > a : b < a)) ? second : first;
}

function firstRound(values, greatest) {
  return better(values, 2 * this.thread.x, partner(values), greatest);
}

function laterRound(values, greatest, winners) {
  return better(values, winners[2 * this.thread.x], winners[partner(winners)], greatest);
}

// A double's high word, as an integer that is greatest for the double that wins. A NaN beats any number.
function highKey(words, least) {
  const high = words[this.thread.x][1];
  const size = high & 0x7fffffff;
  if (size > 0x7ff00000) return 0x7fffffff;
  return (high >= 0x80000000) === least ? size : 0 - size;
}

function lowKey(words, least, highKeys, best) {
  const x = this.thread.x;
  if (highKeys[x] < best[0]) return -0x100000000;
  if (highKeys[x] === 0x7fffffff) return 0;
  return (words[x][1] >= 0x80000000) === least ? words[x][0] : 0 - words[x][0];
}

function rowAt(rows, position) {
  return rows[position[0]][this.thread.x];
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
