// Six more plain kernels, which hide their structure in the ways that real code does. Sizes are in cases.py.

function element(matrices, index, rows, columns, row, column) {
  return matrices[(index * rows + row) * columns + column];
}

function batched(a, b, depth) {
  const { x, y, z } = this.thread;
  let sum = 0;
  for (let k = 0; k < depth; k++) {
    sum += element(a, z, this.output.y, depth, y, k) * element(b, z, depth, this.output.x, k, x);
  }
  return sum;
}

function minplus(a, b) {
  let best = Infinity;
  let k = 0;
  while (k < b.length) {
    best = Math.min(best, a[this.thread.y][k] + b[k][this.thread.x]);
    k++;
  }
  return best;
}

function distances(points, centres) {
  const point = points[this.thread.y];
  const centre = centres[this.thread.x];
  let sum = 0;
  for (let i = 0; i < point.length; i++) {
    const difference = point[i] - centre[i];
    sum += difference * difference;
  }
  return Math.sqrt(sum);
}

function clamp(index, length) {
  return Math.min(Math.max(index, 0), length - 1);
}

function blur(image) {
  let sum = 0;
  for (let dy = -3; dy <= 3; dy++) {
    for (let dx = -3; dx <= 3; dx++) {
      sum += image[clamp(this.thread.y + dy, this.output.y)][clamp(this.thread.x + dx, this.output.x)];
    }
  }
  return sum / 49;
}

function life(board) {
  const { x, y } = this.thread;
  const width = this.output.x;
  const height = this.output.y;
  let count = 0;
  for (let dy = -1; dy <= 1; dy++) {
    for (let dx = -1; dx <= 1; dx++) {
      count += board[(y + dy + height) % height][(x + dx + width) % width] > 0.5 ? 1 : 0;
    }
  }
  return count === 3 || (count === 4 && board[y][x] > 0.5) ? 1 : 0;
}

function forces(bodies) {
  const body = bodies[this.thread.x];
  if (body[3] < 0.0625) return [0, 0, 0];
  let fx = 0;
  let fy = 0;
  let fz = 0;
  for (let j = 0; j < bodies.length; j++) {
    const dx = bodies[j][0] - body[0];
    const dy = bodies[j][1] - body[1];
    const dz = bodies[j][2] - body[2];
    const inverse = 1 / Math.sqrt(dx * dx + dy * dy + dz * dz + 0.01);
    const pull = bodies[j][3] * inverse * inverse * inverse;
    fx += dx * pull;
    fy += dy * pull;
    fz += dz * pull;
  }
  return [fx, fy, fz];
}
