// Particles share their mass among the four nearest cells of a grid, as in a particle-in-cell code.
//
//   kernelc run kernels/deposit.js --arg count=200000 -o density=density.png -o mass=mass.json --colour-map heat

// A galaxy with two arms, inside the circle of radius 1.
const scatter = gpu.createKernel(function () {
  const radius = Math.random();
  const arm = this.thread.x % 2;
  const angle = Math.PI * arm + 7 * radius + 1.6 * (Math.random() + Math.random() - 1);
  return [radius * Math.cos(angle), radius * Math.sin(angle)];
});

const deposit = gpu.createKernel(function (particles, grid) {
  const [rows, columns] = [grid.length, grid[0].length];
  const scale = 0.45 * Math.min(rows, columns);
  const x = columns / 2 + scale * particles[this.thread.x][0];
  const y = rows / 2 + scale * particles[this.thread.x][1];
  const [column, row] = [Math.floor(x), Math.floor(y)];
  const [right, up] = [x - column, y - row];
  grid[row][column] += (1 - right) * (1 - up);
  grid[row][column + 1] += right * (1 - up);
  grid[row + 1][column] += (1 - right) * up;
  grid[row + 1][column + 1] += right * up;
});

// The centre is thousands of times as dense as the rim, so the picture is logarithmic.
const shade = gpu.createKernel(function (grid, most) {
  return Math.log1p(grid[this.thread.y][this.thread.x]) / Math.log1p(most);
});

// Each particle has a mass of 1, so `mass` comes to `count`.
const galaxy = gpu.createPipeline(function (count, width = 360, height = 240) {
  const grid = this.zeros([height, width]);
  deposit(scatter.setOutput([count])(), grid);
  return { density: shade(grid, this.max(grid)), mass: Math.round(this.sum(grid)) };
});
