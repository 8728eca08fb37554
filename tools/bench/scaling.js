// The kernels of scaling.py.

// Its edges are clamped.
function heat(u) {
  const { x, y } = this.thread;
  const at = (dy, dx) => u[Math.min(Math.max(y + dy, 0), u.length - 1)][Math.min(Math.max(x + dx, 0), u[0].length - 1)];
  return 0.2 * (u[y][x] + at(-1, 0) + at(1, 0) + at(0, -1) + at(0, 1));
}

// Its edges meet, so each of two ranks sends two rows a step.
function life(u) {
  const { x, y } = this.thread;
  const [height, width] = [u.length, u[0].length];
  let count = 0;
  for (let dy = -1; dy <= 1; dy++) {
    for (let dx = -1; dx <= 1; dx++) {
      if (u[(y + dy + height) % height][(x + dx + width) % width] > 0.5) count++;
    }
  }
  return count === 3 || (count === 4 && u[y][x] > 0.5) ? 0.75 : 0.25;
}

function scale(u) {
  return 0.999 * u[this.thread.y][this.thread.x];
}
