// A path tracer: a field of matte, metal and glass spheres under an evening sky. Rays find the spheres through a
// bounding-volume tree, which the top of this file builds once and each thread walks with a stack.
//
//   kernelc run kernels/pathtrace.js --size 960,540 --arg samples=256 -o field.png

class Vec {
  constructor(x, y, z) {
    this.x = x;
    this.y = y;
    this.z = z;
  }

  static all(value) { return new Vec(value, value, value); }

  with(other, combine) { return new Vec(combine(this.x, other.x), combine(this.y, other.y), combine(this.z, other.z)); }
  plus(other) { return this.with(other, (a, b) => a + b); }
  minus(other) { return this.with(other, (a, b) => a - b); }
  times(other) { return this.with(other, (a, b) => a * b); }
  scaled(k) { return this.times(Vec.all(k)); }
  dot(other) { return this.x * other.x + this.y * other.y + this.z * other.z; }
  mirroredIn(normal) { return this.minus(normal.scaled(2 * this.dot(normal))); }
  get unit() { return this.scaled(1 / Math.sqrt(this.dot(this))); }
}

// Math.random would differ from Node's, and so would the picture.
class Random {
  #state;

  constructor(seed) { this.#state = Math.imul(seed + 1, 0x9e3779b1); }

  next() {
    this.#state = (this.#state + 0x6d2b79f5) | 0;
    const mixed = Math.imul(this.#state ^ (this.#state >>> 16), 0x7feb352d);
    return (Math.imul(mixed ^ (mixed >>> 15), 0x2c1b3c6d) >>> 8) / 2 ** 24;
  }

  direction() {
    const height = 2 * this.next() - 1;
    const angle = 2 * Math.PI * this.next();
    const radius = Math.sqrt(1 - height * height);
    return new Vec(radius * Math.cos(angle), height, radius * Math.sin(angle));
  }
}

class Matte {
  constructor(colour) { this.colour = colour; }

  scatter(direction, normal, random) { return normal.plus(random.direction().scaled(0.999)); }
}

class Metal extends Matte {
  constructor(colour, roughness) {
    super(colour);
    this.roughness = roughness;
  }

  scatter(direction, normal, random) { return direction.mirroredIn(normal).plus(random.direction().scaled(this.roughness)); }
}

class Glass extends Matte {
  static INDEX = 1.5;

  scatter(direction, outward, random) {
    const isEntering = direction.dot(outward) < 0;
    const normal = outward.scaled(isEntering ? 1 : -1);
    const ratio = isEntering ? 1 / Glass.INDEX : Glass.INDEX;
    const cosine = -direction.dot(normal);
    const squared = 1 - ratio * ratio * (1 - cosine * cosine);
    if (squared < 0 || random.next() < 0.04 + 0.96 * (1 - cosine) ** 5) return direction.mirroredIn(normal);
    return direction.scaled(ratio).plus(normal.scaled(ratio * cosine - Math.sqrt(squared)));
  }
}

class Sphere {
  constructor(centre, radius, material) {
    this.centre = centre;
    this.radius = radius;
    this.material = material;
  }

  // The distance along a ray, or undefined if the ray misses.
  distance(from, direction) {
    const offset = this.centre.minus(from);
    const middle = offset.dot(direction);
    const squared = middle * middle - offset.dot(offset) + this.radius * this.radius;
    if (squared < 0) return undefined;
    return [middle - Math.sqrt(squared), middle + Math.sqrt(squared)].find((t) => t > 0.002);
  }
}

class Box {
  constructor(spheres) {
    this.low = spheres.map((s) => s.centre.minus(Vec.all(s.radius))).reduce((a, b) => a.with(b, Math.min));
    this.high = spheres.map((s) => s.centre.plus(Vec.all(s.radius))).reduce((a, b) => a.with(b, Math.max));
  }

  isHit(from, slowness, limit) {
    const a = this.low.minus(from).times(slowness);
    const b = this.high.minus(from).times(slowness);
    const near = a.with(b, Math.min);
    const far = a.with(b, Math.max);
    return Math.max(near.x, near.y, near.z, 0) <= Math.min(far.x, far.y, far.z, limit);
  }
}

function makeSpheres() {
  const random = new Random(7);
  const spheres = [
    new Sphere(new Vec(-2.3, 1, 1), 1, new Matte(new Vec(0.75, 0.25, 0.15))),
    new Sphere(new Vec(0, 1, 0), 1, new Glass(Vec.all(1))),
    new Sphere(new Vec(2.3, 1, 1), 1, new Metal(new Vec(0.85, 0.8, 0.7), 0.02)),
  ];
  for (let i = 0; i < 144; i++) {
    const centre = new Vec((i % 12) - 6 + 0.55 * random.next(), 0.2, Math.floor(i / 12) - 5 + 0.55 * random.next());
    const colour = new Vec(random.next(), random.next(), random.next());
    const material = [new Matte(colour.times(colour)), new Metal(colour, 0.2), new Matte(colour), new Glass(Vec.all(1))][i % 7 & 3];
    const isClear = spheres.every((s) => Math.hypot(s.centre.x - centre.x, s.centre.z - centre.z) > s.radius + 0.2);
    if (isClear) spheres.push(new Sphere(centre, 0.2, material));
  }
  return spheres;
}

// A leaf has a sphere, and any other node has the positions of two nodes. The root comes first.
function makeTree() {
  const nodes = [];
  function add(spheres) {
    const node = { box: new Box(spheres), sphere: spheres.length === 1 ? spheres[0] : null, left: 0, right: 0 };
    const position = nodes.push(node) - 1;
    if (node.sphere) return position;
    const size = node.box.high.minus(node.box.low);
    const axis = size.x > size.z ? 'x' : 'z';
    spheres.sort((a, b) => a.centre[axis] - b.centre[axis]);
    node.left = add(spheres.slice(0, spheres.length >> 1));
    node.right = add(spheres.slice(spheres.length >> 1));
    return position;
  }
  add(makeSpheres());
  return nodes;
}

const NODES = makeTree();
const GROUND = new Matte(Vec.all(0.55));
const SUN = new Vec(-0.6, 0.55, -0.45).unit;

// The sphere is null where the ray meets only the ground or the sky.
function nearestHit(from, direction) {
  let distance = direction.y < 0 ? -from.y / direction.y : Infinity;
  let leaf = null;
  const slowness = Vec.all(1).with(direction, (a, b) => a / b);
  const stack = [0];
  while (stack.length > 0) {
    const position = stack.pop();
    const { box, sphere, left, right } = NODES[position];
    if (!box.isHit(from, slowness, distance)) continue;
    if (!sphere) stack.push(right, left);
    const found = sphere?.distance(from, direction) ?? Infinity;
    if (found < distance) [distance, leaf] = [found, position];
  }
  return { distance, sphere: leaf === null ? null : NODES[leaf].sphere };
}

function sky(direction) {
  const height = Math.sqrt(Math.max(direction.y, 0));
  const glow = new Vec(5, 3.8, 2.4).scaled(Math.max(direction.dot(SUN), 0) ** 16);
  return new Vec(0.85 - 0.65 * height, 0.7 - 0.35 * height, 0.6 + 0.15 * height).plus(glow);
}

function trace(from, direction, random) {
  let filter = Vec.all(1);
  for (let bounce = 0; bounce < 8; bounce++) {
    const { distance, sphere } = nearestHit(from, direction);
    if (distance > 200) return filter.times(sky(direction));
    const material = sphere?.material ?? GROUND;
    from = from.plus(direction.scaled(distance));
    const normal = sphere ? from.minus(sphere.centre).unit : new Vec(0, 1, 0);
    direction = material.scatter(direction, normal, random).unit;
    filter = filter.times(material.colour);
  }
  return Vec.all(0);
}

function pathtrace(samples) {
  const { x, y } = this.thread;
  let light = Vec.all(0);
  for (let sample = 0; sample < samples; sample++) {
    const random = new Random(Math.imul(x + this.output.x * y, 4099) + sample | 0);
    const u = (x + random.next() - this.output.x / 2) / this.output.y;
    const v = (y + random.next() - this.output.y / 2) / this.output.y;
    light = light.plus(trace(new Vec(0.4, 2.2, -8), new Vec(u - 0.07, v - 0.33, 1.7).unit, random));
  }
  const { x: red, y: green, z: blue } = light.scaled(1 / samples);
  this.color(Math.sqrt(red), Math.sqrt(green), Math.sqrt(blue));
}
