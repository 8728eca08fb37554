// Ripples from three drops that circle each other. The function runs once for each pixel.
//
//   kernelc run kernels/waves.js --size 960,640 --arg time=2 -o waves.png

const DROPS = 3;

function waves(time) {
  const x = (this.thread.x - this.output.x / 2) / this.output.y;
  const y = (this.thread.y - this.output.y / 2) / this.output.y;
  let height = 0;
  for (let i = 0; i < DROPS; i++) {
    const angle = 0.3 * time + (2 * Math.PI * i) / DROPS;
    const distance = Math.hypot(x - 0.25 * Math.cos(angle), y - 0.25 * Math.sin(angle));
    height += Math.sin(50 * distance - 3 * time) / (1 + 4 * distance);
  }
  this.color(0.15 + 0.3 * height, 0.4 + 0.3 * height, 0.65 + 0.2 * height);
}
