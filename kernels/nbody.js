// One step of a flat galaxy, in which every star pulls on every other. A star is [x, y, vx, vy].
//
//   kernelc run kernels/nbody.js --arg stars=random:4096,4 --steps 300 --feed stars --counter step -o stars.npy

const DT = 0.01;
const SOFTENING = 0.002;

function nbody(stars, step) {
  const star = stars[this.thread.x];
  // The first step turns noise into a turning disc.
  if (step === 0) {
    const x = Math.sqrt(star[0]) * Math.cos(2 * Math.PI * star[1]);
    const y = Math.sqrt(star[0]) * Math.sin(2 * Math.PI * star[1]);
    return [x, y, -1.1 * y + 0.3 * (star[2] - 0.5), 1.1 * x + 0.3 * (star[3] - 0.5)];
  }

  let ax = 0;
  let ay = 0;
  for (let j = 0; j < stars.length; j++) {
    const dx = stars[j][0] - star[0];
    const dy = stars[j][1] - star[1];
    const inverse = 1 / Math.sqrt(dx * dx + dy * dy + SOFTENING);
    ax += dx * inverse * inverse * inverse;
    ay += dy * inverse * inverse * inverse;
  }
  const vx = star[2] + DT * ax / stars.length;
  const vy = star[3] + DT * ay / stars.length;
  return [star[0] + DT * vx, star[1] + DT * vy, vx, vy];
}
