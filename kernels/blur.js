// A Gaussian blur. The grid is the picture's, since no other is given.
//
//   kernelc run kernels/blur.js --arg image=spheres.png --arg radius=8 -o blurred.png

const clamp = (index, length) => Math.min(Math.max(index, 0), length - 1);

function blur(image, radius) {
  const sum = [0, 0, 0, 0];
  let total = 0;
  for (let dy = -radius; dy <= radius; dy++) {
    const row = image[clamp(this.thread.y + dy, image.length)];
    for (let dx = -radius; dx <= radius; dx++) {
      const pixel = row[clamp(this.thread.x + dx, row.length)];
      const weight = Math.exp(-2 * (dx * dx + dy * dy) / (radius * radius + 1));
      for (let c = 0; c < 4; c++) sum[c] += weight * pixel[c];
      total += weight;
    }
  }
  this.color(sum[0] / total, sum[1] / total, sum[2] / total, sum[3] / total);
}
