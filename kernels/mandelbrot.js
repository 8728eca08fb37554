// The Mandelbrot set around (re, im), `height` units from the bottom of the picture to its top.
//
//   kernelc run kernels/mandelbrot.js --size 960,640 --arg re=-0.7453 --arg im=0.1127 --arg height=0.012 -o set.png

function mandelbrot(re, im, height) {
  const scale = height / this.output.y;
  const cx = re + (this.thread.x - this.output.x / 2) * scale;
  const cy = im + (this.thread.y - this.output.y / 2) * scale;
  let x = 0;
  let y = 0;
  for (let i = 0; i < 1000; i++) {
    const squared = x * x + y * y;
    if (squared > 256) {
      // How far past the edge it landed smooths the steps between counts.
      const phase = 2.2 * Math.log(i + 4 - Math.log2(Math.log2(squared)));
      this.color(0.5 + 0.5 * Math.cos(phase), 0.5 + 0.5 * Math.cos(phase + 0.7), 0.5 + 0.5 * Math.cos(phase + 1.5));
      return;
    }
    [x, y] = [x * x - y * y + cx, 2 * x * y + cy];
  }
  this.color(0, 0, 0);
}
