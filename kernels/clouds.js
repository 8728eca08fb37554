// Clouds from an integer hash. Its 32-bit arithmetic gives the same bits as in Node, on every device.
//
//   kernelc run kernels/clouds.js --size 960,640 -o clouds.png

// A number in 0..1 for each point of a lattice.
function hash(x, y, layer) {
  let bits = (x * 73856093 + y * 19349663 + layer * 83492791) | 0;
  bits = Math.imul(bits ^ (bits >>> 16), 0x85ebca6b);
  bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
  return (bits >>> 8) / 0x1000000;
}

const blend = (a, b, t) => a + (b - a) * t * t * (3 - 2 * t);

// The hash of a lattice with points 2^layer pixels apart, smoothed between them.
function noise(x, y, layer) {
  const side = 1 << layer;
  const column = x >> layer;
  const row = y >> layer;
  const across = (x % side) / side;
  return blend(
    blend(hash(column, row, layer), hash(column + 1, row, layer), across),
    blend(hash(column, row + 1, layer), hash(column + 1, row + 1, layer), across),
    (y % side) / side);
}

function clouds() {
  let density = 0;
  for (let layer = 1; layer <= 7; layer++) density += noise(this.thread.x, 2 * this.thread.y, layer) * 2 ** (layer - 8);
  const cover = Math.min(Math.max(3 * density - 1.2, 0), 1);
  this.color(blend(0.2, 1, cover), blend(0.45, 1, cover), blend(0.85, 1, cover));
}
