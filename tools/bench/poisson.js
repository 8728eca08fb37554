// Conjugate gradients on the five-point Poisson problem, with zeros around a square grid of any size.

const laplace = gpu.createKernel(function (v) {
  const { x, y } = this.thread;
  const last = v.length - 1;
  const across = (x > 0 ? v[y][x - 1] : 0) + (x < last ? v[y][x + 1] : 0);
  const down = (y > 0 ? v[y - 1][x] : 0) + (y < last ? v[y + 1][x] : 0);
  return 4 * v[y][x] - across - down;
});

const times = gpu.createKernel(function (p, q) {
  const { x, y } = this.thread;
  return p[y][x] * q[y][x];
});

const along = gpu.createKernel(function (p, k, q) {
  const { x, y } = this.thread;
  return p[y][x] + k * q[y][x];
});

// It stops when the residual's norm is at most `tolerance` times that of `b`, or after `most` iterations.
const solve = gpu.createPipeline(function (b, tolerance, most = Infinity) {
  const size = [b.length, b.length];
  for (const kernel of [laplace, times, along]) kernel.setOutput(size);
  let x = this.zeros(size), r = b, d = b, rr = this.sum(times(r, r)), iterations = 0;
  const goal = tolerance * tolerance * rr;
  for (; rr > goal && iterations < most; iterations++) {
    const ad = laplace(d), step = rr / this.sum(times(d, ad));
    x = along(x, step, d);
    r = along(r, -step, ad);
    const next = this.sum(times(r, r));
    d = along(r, next / rr, d);
    rr = next;
  }
  return { x, iterations, residual: Math.sqrt(rr) };
});
