// Gray and Scott's reaction and diffusion of two chemicals. The outputs u and v feed the arguments of those names.
//
//   kernelc run kernels/reaction.js --arg u=random:1024,1024 --arg v=random:1024,1024 \
//     --steps 10000 --counter step --every 500 -o v=v_%05d.png

const FEED = 0.037;
const KILL = 0.06;

function reaction(u, v, step) {
  const { x, y } = this.thread;
  // The first step turns noise into a few drops of v in a bath of u.
  if (step === 0) return { u: 1, v: v[y & ~7][x & ~7] > 0.98 ? 0.5 : 0 };

  const left = x === 0 ? this.output.x - 1 : x - 1;
  const right = x === this.output.x - 1 ? 0 : x + 1;
  const below = y === 0 ? this.output.y - 1 : y - 1;
  const above = y === this.output.y - 1 ? 0 : y + 1;
  const laplacian = (a) => a[y][left] + a[y][right] + a[below][x] + a[above][x] - 4 * a[y][x];

  const made = u[y][x] * v[y][x] * v[y][x];
  return {
    u: u[y][x] + 0.2 * laplacian(u) - made + FEED * (1 - u[y][x]),
    v: v[y][x] + 0.1 * laplacian(v) + made - (FEED + KILL) * v[y][x],
  };
}
