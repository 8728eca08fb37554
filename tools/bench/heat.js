const diffuse = gpu.createKernel(function (u) {
  const { x, y } = this.thread;
  if (x === 0 || y === 0 || x === this.output.x - 1 || y === this.output.y - 1) return u[y][x];
  return 0.5 * u[y][x] + 0.125 * (u[y][x - 1] + u[y][x + 1] + u[y - 1][x] + u[y + 1][x]);
});

const heat = gpu.createPipeline(function (u, steps) {
  let state = u;
  for (let step = 0; step < steps; step++) state = diffuse(state);
  return state;
});
