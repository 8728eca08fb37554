// The kernels of volume.cpp. The volume is 256 voxels a side, in bricks of 32. A brick in the atlas has two more
// voxels at its far sides, so that neither filtering nor shading reaches into the next slot.

const SIDE = 256;
const BRICK = 32;
const SLOT = BRICK + 2;
const SLOTS_ACROSS = 8;

const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];

// One voxel of a brick, as a scanner might have stored it: a ball of folded sheet around a dense core.
function scan(brickX, brickY, brickZ) {
  const x = (brickX * BRICK + this.thread.x) / SIDE * 2 - 1;
  const y = (brickY * BRICK + this.thread.y) / SIDE * 2 - 1;
  const z = (brickZ * BRICK + this.thread.z) / SIDE * 2 - 1;
  const radius = Math.hypot(x, y, z);
  const fold = Math.sin(9 * x) * Math.cos(9 * y) + Math.sin(9 * y) * Math.cos(9 * z) + Math.sin(9 * z) * Math.cos(9 * x);
  const sheet = Math.min(0.55 - 1.3 * Math.abs(fold), 12 * (0.92 - radius), 12 * (radius - 0.55));
  return 65535 * Math.min(Math.max(sheet, 12 * (0.42 - radius), 0), 1);
}

// Where a ray enters and leaves the box from `low` to `low + side` on each axis.
function crossing(eye, ray, low, side) {
  let enter = 0;
  let leave = Infinity;
  for (let axis = 0; axis < 3; axis++) {
    const a = (low[axis] - eye[axis]) / ray[axis];
    const b = (low[axis] + side - eye[axis]) / ray[axis];
    enter = Math.max(enter, Math.min(a, b));
    leave = Math.min(leave, Math.max(a, b));
  }
  return { enter, leave };
}

function march(atlas, table) {
  const u = (this.thread.x + Math.random() - this.output.x / 2) / this.output.y;
  const v = (this.thread.y + Math.random() - this.output.y / 2) / this.output.y;
  const toward = [0.8 * u - 0.168 * v - 0.576 * 1.8, 0.96 * v - 0.28 * 1.8, -0.6 * u - 0.224 * v - 0.768 * 1.8];
  const length = Math.sqrt(dot(toward, toward));
  const ray = [toward[0] / length, toward[1] / length, toward[2] / length];
  const eye = [128 + 0.576 * 480, 128 + 0.28 * 480, 128 + 0.768 * 480];

  const light = [0, 0, 0];
  let clear = 1;
  const box = crossing(eye, ray, [0, 0, 0], SIDE);
  for (let t = box.enter + Math.random(); t < box.leave && clear > 0.02; t += 1) {
    const at = [eye[0] + t * ray[0], eye[1] + t * ray[1], eye[2] + t * ray[2]];
    const brick = [(at[0] / BRICK) & 7, (at[1] / BRICK) & 7, (at[2] / BRICK) & 7];
    const slot = table[brick[2]][brick[1]][brick[0]] - 1;
    if (slot < 0) {
      // The brick is empty, or has not arrived: skip to its far side.
      const skipped = crossing(eye, ray, [brick[0] * BRICK, brick[1] * BRICK, brick[2] * BRICK], BRICK);
      t += Math.max(Math.floor(skipped.leave - t), 0);
      continue;
    }
    const x = (slot % SLOTS_ACROSS) * SLOT + at[0] - brick[0] * BRICK;
    const y = (Math.floor(slot / SLOTS_ACROSS) % SLOTS_ACROSS) * SLOT + at[1] - brick[1] * BRICK;
    const z = Math.floor(slot / (SLOTS_ACROSS * SLOTS_ACROSS)) * SLOT + at[2] - brick[2] * BRICK;
    const density = this.sample(atlas, x, y, z) / 65535;
    if (density < 0.05) continue;

    // A surface is lit where the density falls towards the lamp.
    const lit = Math.min(Math.max(0.25 + 7 * (density - this.sample(atlas, x + 0.2, y + 0.7, z + 0.6) / 65535), 0.08), 1);
    const outward = Math.min(Math.max((Math.hypot(at[0] - 128, at[1] - 128, at[2] - 128) - 55) / 60, 0), 1);
    const share = clear * Math.min(2.5 * density, 1);
    light[0] += share * lit * (1.2 - 0.85 * outward);
    light[1] += share * lit * (0.35 + 0.4 * outward);
    light[2] += share * lit * (0.05 + 0.95 * outward * outward);
    clear -= share;
  }
  return [light[0] + 0.02 * clear, light[1] + 0.025 * clear, light[2] + 0.05 * clear];
}

// Frames differ in their random offsets, so their mean is smooth.
function blend(mean, frame, weight) {
  const before = mean[this.thread.y][this.thread.x];
  const now = frame[this.thread.y][this.thread.x];
  const mix = (c) => before[c] + weight * (now[c] - before[c]);
  return [mix(0), mix(1), mix(2)];
}
