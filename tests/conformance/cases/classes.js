// Classes, in a kernel and around it. Their sources are text, since a class's own text has no place among the helpers.
const VEC = `class Vec {
  static ZERO = new Vec(0, 0);
  constructor(x, y) { this.x = x; this.y = y; }
  add(o) { return new Vec(this.x + o.x, this.y + o.y); }
  sub(o) { return this.add(o.times(-1)); }
  times(k) { return new Vec(this.x * k, this.y * k); }
  dot(o) { return this.x * o.x + this.y * o.y; }
  get length() { return Math.sqrt(this.dot(this)); }
  set length(to) { const k = to / this.length; this.x *= k; this.y *= k; }
  unit() { return this.times(1 / this.length); }
  move(o) { this.x += o.x; this.y += o.y; return this; }
}`;
const SHAPES = `class Shape { constructor(paint) { this.paint = paint; } area() { throw new Error('abstract'); } cost() { return this.paint.price(this.area()); } }
class Disc extends Shape { constructor(paint, r) { super(paint); this.r = r; } area() { return 3 * this.r * this.r; } }
class Box extends Shape { #sides; constructor(paint, ...sides) { super(paint); this.#sides = sides; } area() { return this.#sides[0] * this.#sides[1]; } }
class Matt { price(area) { return area; } }
class Gloss { rate = 2; price(area) { return this.rate * area + 1; } }`;
const make = (name, helpers, body, more) => ({ name, size: [4], helpers, kernel: `function () { const { x } = this.thread; ${body} }`, ...more });

module.exports = [
  make('a-setter', [VEC], 'const v = new Vec(3, x); v.length = 2; v.length *= 2; return [v.x, v.y];'),
  make('a-static-field', [VEC], 'let sum = Vec.ZERO; for (let i = 0; i < x; i++) sum = sum.add(new Vec(i, 1)); return [sum.x, sum.y];'),
  make('a-static-field-is-read-only', [VEC], 'return Vec.ZERO.move(new Vec(1, 1)).x;', { error: { says: /read-only/ } }),
  make('a-copy-of-a-constant-is-not-changed', [VEC], 'let sum = Vec.ZERO; if (x > 9) sum = new Vec(1, 1); sum.move(new Vec(1, 1)); return sum.x;', { error: { says: /read-only/ } }),
  make('constants-are-built-by-methods', [VEC, 'const EYE = new Vec(3, 4), AT = new Vec(0, 1);', 'class Camera { constructor(from, to) { this.from = from; this.ahead = to.sub(from).unit(); } ray(t) { return this.from.add(this.ahead.times(t)); } }', 'const CAMERA = new Camera(EYE, AT);'], 'return CAMERA.ray(x).dot(EYE) + AT.length;'),
  make('the-script-changes-an-instance', [VEC, 'const AT = new Vec(0, 1);', 'AT.move(new Vec(1, 1));'], 'return AT.x + x;', { orRefused: true }),
  make('the-script-changes-an-instance-by-a-setter', [VEC, 'const AT = new Vec(0, 1);', 'AT.length = 5;'], 'return AT.y + x;', { orRefused: true }),
  make('the-script-changes-a-static-field', [VEC, 'Vec.ZERO.x = 5;'], 'return Vec.ZERO.x + x;', { orRefused: true }),
  make('the-script-changes-what-a-constructor-kept', ['const AT = [1, 2];', 'class Holder { constructor(list) { this.list = list; } spoil() { this.list[0] = 9; } }', 'new Holder(AT).spoil();'], 'return AT[0] + x;', { orRefused: true }),
  make('the-script-changes-what-a-getter-gives', ['class Holder { #list = [1, 2]; get list() { return this.#list; } }', 'const H = new Holder();', 'H.list[0] = 9;'], 'return H.list[0] + x;', { orRefused: true }),
  make('the-script-changes-a-prototype', [VEC, 'Vec.prototype.dot = () => 7;'], 'return new Vec(x, 1).dot(new Vec(1, 1));', { orRefused: true }),
  make('a-shared-object-is-changed', ['class Random { constructor(s) { this.s = s; } next() { return (this.s = (this.s * 5 + 3) % 64); } }', 'class Walker { at = 0; constructor(random) { this.random = random; } step() { this.at += this.random.next(); } }'],
    'const random = new Random(x), a = new Walker(random), b = new Walker(random); a.step(); b.step(); a.step(); return [a.at, b.at, random.next()];'),
  make('an-object-field-is-replaced', [VEC, 'class Body { constructor(at) { this.at = at; this.speed = new Vec(1, 0); } step() { this.speed = this.speed.add(this.at.times(-0.1)); this.at = this.at.add(this.speed); } }'], 'const body = new Body(new Vec(x, 1)); for (let i = 0; i < 5; i++) body.step(); return [body.at.x, body.at.y];'),
  make('fields-are-set-on-some-paths', ['class Range { constructor(a, b) { if (a < b) { this.low = a; this.high = b; } else { this.low = b; this.high = a; } this.init(); } init() { this.width = this.high - this.low; } }'], 'const r = new Range(x, 1.5); return [r.low, r.high, r.width];'),
  make('fields-are-set-together', ['class P { constructor(a, b) { [this.a, this.b] = [a, b]; this.c = this.d = a + b; Object.assign(this, { e: 5 }); } }'], 'const p = new P(x, 2); return [p.a, p.b, p.c, p.d, p.e];'),
  make('an-alias-sees-later-fields', ['class P { constructor(a) { const self = this; this.a = a; this.b = self.a + 1; } }'], 'return new P(x).b;'),
  make('a-field-holds-an-arrow', ['class Timer { ticks = 0; tick = (n) => { this.ticks += n; }; }'], 'const t = new Timer(); [1, x].forEach((n) => t.tick(n)); const { tick } = t; tick(5); return t.ticks;'),
  make('classes-are-chosen', [SHAPES], 'const paint = x % 2 ? new Matt() : new Gloss(); const shape = x < 2 ? new Disc(paint, 2) : new Box(paint, 2, x); return [shape.cost(), shape instanceof Disc, shape instanceof Shape, shape.paint instanceof Matt];'),
  make('the-best-of-a-mixed-scene', [SHAPES, 'const SCENE = [new Disc(new Matt(), 1), new Box(new Gloss(), 2, 3), new Disc(new Gloss(), 2)];'], 'let best = null; for (const shape of SCENE) if (shape.area() > 2 * x && (!best || shape.area() < best.shape.area())) best = { shape, x }; return best ? best.shape.cost() : -1;'),
  make('a-long-mixed-scene', [SHAPES, 'const SCENE = Array.from({ length: 90 }, (_, i) => (i % 3 ? new Disc(i % 2 ? new Matt() : new Gloss(), i / 10) : new Box(new Gloss(), i, 2)));'], 'return SCENE.reduce((s, shape, i) => s + (i % 4 === x ? shape.cost() : 0), SCENE[x * 7].cost());'),
  make('a-local-array-of-two-classes', [SHAPES], 'const all = []; for (let i = 0; i < 4; i++) all.push(i < x ? new Disc(new Matt(), i) : new Box(new Gloss(), i, 3)); return all.map((s) => s.cost()).reduce((a, b) => a + b);'),
  make('an-abstract-method-throws', [SHAPES], 'return (x === 2 ? new Shape(new Matt()) : new Disc(new Matt(), 1)).cost();', { error: { line: 1, says: /Error: abstract.*thread (x = )?2/ } }),
  make('a-class-in-a-kernel-sees-its-variables', [], 'const k = x + 1; class A { static made = 0; static #step = 2; v = k; constructor() { A.made += A.#step; } #twice() { return 2 * this.v; } f() { return this.#twice(); } } class B extends A { f() { return super.f() + 1; } } return [new A().f(), new B().f(), A.made];'),
  make('statics-are-inherited', ['class A { static K = 2; static of(v) { return new this(v * this.K); } constructor(v) { this.v = v; } get twice() { return 2 * this.v; } copy() { return new this.constructor(this.v + 1); } }', 'class B extends A { static K = 3; get twice() { return super.twice + 1; } }'], 'return [A.of(x).twice, B.of(x).twice, B.of(1).copy().twice];'),
  make('a-stack-class', ['class Stack { #items = []; push(v) { this.#items.push(v); return this; } pop() { return this.#items.pop(); } get size() { return this.#items.length; } }'], 'const s = new Stack(); for (let i = 0; i <= x; i++) s.push(i).push(i * i); return [s.pop(), s.size];'),
  make('a-method-calls-itself', ['class Newton { constructor(c) { this.c = c; } root(v) { return Math.abs(v * v - this.c) < 1e-3 ? v : this.root((v + this.c / v) / 2); } }'], 'return new Newton(x + 2).root(1);'),
  make('an-instance-is-a-result', [VEC], 'return new Vec(x, 2);', { expected: { x: [0, 1, 2, 3], y: [2, 2, 2, 2] } }),
  make('an-object-has-methods', ['const ball = { r: 2, area() { return 3 * this.r ** 2; } };'], 'const box = { w: x, grow(k) { this.w *= k; return this; } }; return box.grow(2).w + ball.area();'),
  make('a-method-loses-its-object', [VEC], 'const { unit } = new Vec(1, 2); return unit().x;', { error: { says: /without its object/ } }),
  make('a-private-name-is-repeated', ['class A { #v = 1; a() { return this.#v; } }', 'class B extends A { #v = 2; }'], 'return new B().a();', { orRefused: true }),
  make('a-linked-list-needs-a-heap', [], 'let list = null; for (let i = 0; i < x; i++) list = { i, next: list }; return list?.i ?? -1;', { error: { line: 1, says: /heap/ } }),
  {
    name: 'a-typescript-class-from-another-file', size: [2], expected: [7, 9],
    files: {
      'kernel.ts': "import { Line, UP } from './line';\nexport default function () { return new Line(2, UP).at(this.thread.x); }\n",
      'line.ts': 'abstract class Curve { abstract at(t: number): number; }\nexport const UP = [3, 4];\nexport class Line extends Curve {\n  private sum: number;\n  constructor(public slope: number, readonly from: number[]) { super(); this.sum = from[0] + from[1]; }\n  at(t: number): number { return this.sum + this.slope * t; }\n}\n',
    },
  },
];
