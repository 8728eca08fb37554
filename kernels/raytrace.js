// A ray tracer: mirrored spheres on a chequered floor, with shadows and four samples a pixel.
//
//   kernelc run kernels/raytrace.js --size 960,640 -o spheres.png

// x, y, z, radius, red, green, blue, and how much light it mirrors.
const SPHERES = [
  [0, 1, 5.2, 1, 0.8, 0.8, 0.85, 0.75],
  [-1.9, 0.7, 4.4, 0.7, 0.9, 0.15, 0.1, 0.15],
  [1.7, 0.55, 4, 0.55, 0.1, 0.35, 0.9, 0.15],
  [0.3, 0.3, 3.2, 0.3, 0.95, 0.7, 0.1, 0.3],
];
const SUN = [-0.48, 0.8, -0.36];
const FLOOR = -1;
const SKY = -2;

const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
const along = (from, direction, t) =>
  [from[0] + direction[0] * t, from[1] + direction[1] * t, from[2] + direction[2] * t];

function unit(v) {
  const length = Math.sqrt(dot(v, v));
  return [v[0] / length, v[1] / length, v[2] / length];
}

function nearestHit(from, direction) {
  const hit = { what: SKY, distance: 1e9 };
  if (direction[1] < 0) {
    hit.what = FLOOR;
    hit.distance = -from[1] / direction[1];
  }
  for (let i = 0; i < SPHERES.length; i++) {
    const offset = [SPHERES[i][0] - from[0], SPHERES[i][1] - from[1], SPHERES[i][2] - from[2]];
    const middle = dot(offset, direction);
    const squared = middle * middle - dot(offset, offset) + SPHERES[i][3] * SPHERES[i][3];
    if (squared < 0) continue;
    const distance = middle - Math.sqrt(squared);
    if (distance > 0 && distance < hit.distance) {
      hit.what = i;
      hit.distance = distance;
    }
  }
  return hit;
}

function surfaceAt(point, what) {
  if (what === FLOOR) {
    const shade = (Math.floor(point[0]) + Math.floor(point[2])) % 2 === 0 ? 0.85 : 0.2;
    return { normal: [0, 1, 0], colour: [shade, shade, shade], mirror: 0.15 };
  }
  const sphere = SPHERES[what];
  const normal = unit([point[0] - sphere[0], point[1] - sphere[1], point[2] - sphere[2]]);
  return { normal, colour: [sphere[4], sphere[5], sphere[6]], mirror: sphere[7] };
}

// Adds the light that comes along one ray to `light`.
function trace(light, weight, u, v) {
  let from = [0, 1.3, 0];
  let direction = unit([u, v - 0.12, 1.2]);
  for (let bounce = 0; bounce < 4; bounce++) {
    const hit = nearestHit(from, direction);
    if (hit.what === SKY || hit.distance > 60) {
      const height = Math.sqrt(Math.max(direction[1], 0));
      light[0] += weight * (0.9 - 0.8 * height);
      light[1] += weight * (0.9 - 0.55 * height);
      light[2] += weight * 0.95;
      return;
    }
    const point = along(from, direction, hit.distance);
    const surface = surfaceAt(point, hit.what);
    from = along(point, surface.normal, 0.001);
    const sunlight = nearestHit(from, SUN).what === SKY ? Math.max(dot(surface.normal, SUN), 0) : 0;
    for (let c = 0; c < 3; c++) light[c] += weight * (1 - surface.mirror) * surface.colour[c] * (0.15 + sunlight);
    weight *= surface.mirror;
    direction = along(direction, surface.normal, -2 * dot(direction, surface.normal));
  }
}

function raytrace() {
  const light = [0, 0, 0];
  for (let sample = 0; sample < 4; sample++) {
    const x = this.thread.x + 0.25 + 0.5 * (sample & 1) - this.output.x / 2;
    const y = this.thread.y + 0.25 + 0.5 * (sample >> 1) - this.output.y / 2;
    trace(light, 0.25, x / this.output.y, y / this.output.y);
  }
  this.color(Math.sqrt(light[0]), Math.sqrt(light[1]), Math.sqrt(light[2]));
}
