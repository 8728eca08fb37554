// Sobel's edge detector. It returns a plain number, which a .png shows on a colour scale.
//
//   kernelc run kernels/edges.js --arg image=spheres.png --bounds clamp -o edges.png

function edges(image) {
  function brightness(dx, dy) {
    const pixel = image[this.thread.y + dy][this.thread.x + dx];
    return 0.2126 * pixel[0] + 0.7152 * pixel[1] + 0.0722 * pixel[2];
  }

  let across = 0;
  let up = 0;
  for (let d = -1; d <= 1; d++) {
    const weight = d === 0 ? 2 : 1;
    across += weight * (brightness(1, d) - brightness(-1, d));
    up += weight * (brightness(d, 1) - brightness(d, -1));
  }
  return Math.hypot(across, up);
}
