// kernels/raytrace.js, written with classes.

class Vec {
  constructor(x, y, z) {
    this.x = x;
    this.y = y;
    this.z = z;
  }

  add(other) { return new Vec(this.x + other.x, this.y + other.y, this.z + other.z); }
  minus(other) { return new Vec(this.x - other.x, this.y - other.y, this.z - other.z); }
  times(k) { return new Vec(this.x * k, this.y * k, this.z * k); }
  dot(other) { return this.x * other.x + this.y * other.y + this.z * other.z; }
  get length() { return Math.sqrt(this.dot(this)); }

  unit() {
    const length = this.length;
    return new Vec(this.x / length, this.y / length, this.z / length);
  }
}

class Sphere {
  constructor(centre, radius, colour, mirror) {
    this.centre = centre;
    this.radius = radius;
    this.colour = colour;
    this.mirror = mirror;
  }
}

const SPHERES = [
  new Sphere(new Vec(0, 1, 5.2), 1, new Vec(0.8, 0.8, 0.85), 0.75),
  new Sphere(new Vec(-1.9, 0.7, 4.4), 0.7, new Vec(0.9, 0.15, 0.1), 0.15),
  new Sphere(new Vec(1.7, 0.55, 4), 0.55, new Vec(0.1, 0.35, 0.9), 0.15),
  new Sphere(new Vec(0.3, 0.3, 3.2), 0.3, new Vec(0.95, 0.7, 0.1), 0.3),
];
const SUN = new Vec(-0.48, 0.8, -0.36);
const FLOOR = -1;
const SKY = -2;

function nearestHit(from, direction) {
  const hit = { what: SKY, distance: 1e9 };
  if (direction.y < 0) {
    hit.what = FLOOR;
    hit.distance = -from.y / direction.y;
  }
  SPHERES.forEach((sphere, i) => {
    const offset = sphere.centre.minus(from);
    const middle = offset.dot(direction);
    const squared = middle * middle - offset.dot(offset) + sphere.radius * sphere.radius;
    if (squared < 0) return;
    const distance = middle - Math.sqrt(squared);
    if (distance > 0 && distance < hit.distance) {
      hit.what = i;
      hit.distance = distance;
    }
  });
  return hit;
}

function surfaceAt(point, what) {
  if (what === FLOOR) {
    const shade = (Math.floor(point.x) + Math.floor(point.z)) % 2 === 0 ? 0.85 : 0.2;
    return { normal: new Vec(0, 1, 0), colour: new Vec(shade, shade, shade), mirror: 0.15 };
  }
  const { centre, colour, mirror } = SPHERES[what];
  return { normal: point.minus(centre).unit(), colour, mirror };
}

function trace(u, v) {
  let light = new Vec(0, 0, 0);
  let weight = 0.25;
  let from = new Vec(0, 1.3, 0);
  let direction = new Vec(u, v - 0.12, 1.2).unit();
  for (let bounce = 0; bounce < 4; bounce++) {
    const hit = nearestHit(from, direction);
    if (hit.what === SKY || hit.distance > 60) {
      const height = Math.sqrt(Math.max(direction.y, 0));
      return light.add(new Vec(0.9 - 0.8 * height, 0.9 - 0.55 * height, 0.95).times(weight));
    }
    const point = from.add(direction.times(hit.distance));
    const { normal, colour, mirror } = surfaceAt(point, hit.what);
    from = point.add(normal.times(0.001));
    const sunlight = nearestHit(from, SUN).what === SKY ? Math.max(normal.dot(SUN), 0) : 0;
    light = light.add(colour.times(weight * (1 - mirror) * (0.15 + sunlight)));
    weight *= mirror;
    direction = direction.add(normal.times(-2 * direction.dot(normal)));
  }
  return light;
}

function raytrace() {
  let light = new Vec(0, 0, 0);
  for (let sample = 0; sample < 4; sample++) {
    const x = this.thread.x + 0.25 + 0.5 * (sample & 1) - this.output.x / 2;
    const y = this.thread.y + 0.25 + 0.5 * (sample >> 1) - this.output.y / 2;
    light = light.add(trace(x / this.output.y, y / this.output.y));
  }
  this.color(Math.sqrt(light.x), Math.sqrt(light.y), Math.sqrt(light.z));
}
