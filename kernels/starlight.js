// Draws the stars that nbody.js leaves: each pixel gathers the glow of them all.
//
//   kernelc run kernels/starlight.js --arg stars=stars.npy --size 480,320 -o galaxy.png

function starlight(stars) {
  const scale = 3 / this.output.y;
  const x = (this.thread.x - this.output.x / 2) * scale;
  const y = (this.thread.y - this.output.y / 2) * scale;
  let glow = 0;
  for (const star of stars) {
    const spread = 1 + ((star[0] - x) ** 2 + (star[1] - y) ** 2) / (scale * scale);
    glow += 1 / (spread * spread);
  }
  this.color(1 - Math.exp(-0.5 * glow), 1 - Math.exp(-0.7 * glow), 1 - Math.exp(-1.4 * glow));
}
