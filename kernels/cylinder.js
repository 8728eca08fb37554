// Flow past a cylinder in a channel, by the lattice Boltzmann method: Schäfer and Turek's benchmark. The channel is 4.1
// diameters high. A cell has nine populations, which are held as their excess over those of a fluid at rest.
//
//   kernelc run kernels/cylinder.js --arg f=zeros:164,880,9 --steps 32000 --counter step --every 20 \
//     --reduce drag=sum --reduce lift=sum -o forces.csv -o sway=wake.png --colour-map diverging

const CX = [0, 1, 0, -1, 0, 1, -1, -1, 1];
const CY = [0, 0, 1, 0, -1, 1, 1, -1, -1];
const OPPOSITE = [0, 3, 4, 1, 2, 7, 8, 5, 6];
const WEIGHT = [4 / 9, 1 / 9, 1 / 9, 1 / 9, 1 / 9, 1 / 36, 1 / 36, 1 / 36, 1 / 36];
const SPEED = 0.08; // The mean inflow, in cells a step.

// How far along the link from (x, y) by (dx, dy) a circle around the origin is.
function crossing(x, y, dx, dy, radius) {
  const a = dx * dx + dy * dy, b = x * dx + y * dy, c = x * x + y * y - radius * radius;
  return (-b - Math.sqrt(Math.max(b * b - a * c, 0))) / a;
}

function cylinder(f, step, reynolds = 100) {
  const { x, y } = this.thread;
  const { x: width, y: height } = this.output;
  const diameter = height / 4.1, radius = diameter / 2;
  const px = x + 0.5 - 2 * diameter, py = y + 0.5 - 2 * diameter;
  const isSolid = (dx, dy) => (px + dx) ** 2 + (py + dy) ** 2 < radius * radius;
  const next = [0, 0, 0, 0, 0, 0, 0, 0, 0];
  if (isSolid(0, 0)) return { f: next, drag: 0, lift: 0, sway: 0 };

  // The inflow starts gently, or sound waves would ring through the channel. They cross it six times meanwhile.
  const inflow = SPEED * Math.sin((Math.PI / 2) * Math.min(step / (10.4 * width), 1)) ** 2;

  // Each population arrives from a neighbour, or bounces back from what stands in its place. The outlet repeats the
  // last column.
  const here = f[y][x];
  let forceX = 0, forceY = 0;
  for (let q = 0; q < 9; q++) {
    const cx = CX[q], cy = CY[q], outgoing = here[OPPOSITE[q]];
    if (y - cy < 0 || y - cy >= height) {
      next[q] = outgoing;
    } else if (x - cx < 0) {
      const across = (y + 0.5 - cy / 2) / height;
      next[q] = outgoing + 36 * WEIGHT[q] * inflow * across * (1 - across);
    } else if (isSolid(-cx, -cy)) {
      // Bouzidi's interpolation puts the wall where the circle is, and not on the cells' edges.
      const d = 2 * crossing(px, py, -cx, -cy, radius);
      next[q] = d < 1 ? d * outgoing + (1 - d) * f[y + cy][x + cx][OPPOSITE[q]] : (outgoing + (d - 1) * here[q]) / d;
      forceX -= cx * (outgoing + next[q]);
      forceY -= cy * (outgoing + next[q]);
    } else {
      next[q] = f[y - cy][Math.min(x - cx, width - 1)][q];
    }
  }

  // Collisions keep the density and the velocity, and relax the stress at a rate that sets the viscosity. Making the
  // populations anew from those moments keeps a coarse grid stable. The outlet's pressure is held at zero.
  const density = next.reduce((sum, population) => sum + population);
  const u = next[1] - next[3] + next[5] - next[6] - next[7] + next[8];
  const v = next[2] - next[4] + next[5] + next[6] - next[7] - next[8];
  const diagonals = next[5] + next[6] + next[7] + next[8];
  const rate = 1 / (0.5 + (3 * SPEED * diameter) / reynolds);
  const relax = (stress, equilibrium) => stress + rate * (equilibrium - stress);
  const xx = relax(next[1] + next[3] + diagonals - density / 3, u * u);
  const yy = relax(next[2] + next[4] + diagonals - density / 3, v * v);
  const xy = relax(next[5] - next[6] + next[7] - next[8], u * v);
  for (let q = 0; q < 9; q++) {
    const cx = CX[q], cy = CY[q];
    const stress = 4.5 * (cx * cx * xx + 2 * cx * cy * xy + cy * cy * yy) - 1.5 * (xx + yy);
    next[q] = WEIGHT[q] * ((x === width - 1 ? 0 : density) + 3 * (cx * u + cy * v) + stress);
  }

  // The sums of `drag` and `lift` over the grid are the cylinder's coefficients.
  const unit = 0.5 * SPEED * SPEED * diameter;
  return { f: next, drag: forceX / unit, lift: forceY / unit, sway: v / SPEED };
}
