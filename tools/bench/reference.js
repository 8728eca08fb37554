// Runs a benchmark kernel as the JavaScript that it is, on every `stride`th cell, and prints the time that took.
// The request is JSON on stdin; the cells go to `request.output` as 32-bit floats.
'use strict';
const fs = require('node:fs');

function nest(values, [length, ...rest]) {
  if (rest.length === 0) return values;
  const step = values.length / length;
  return Array.from({ length }, (_, i) => nest(values.subarray(i * step, (i + 1) * step), rest));
}

// A .npy file of floats ends with its elements.
function load({ path, shape }) {
  const bytes = fs.readFileSync(path);
  const size = 4 * shape.reduce((a, b) => a * b);
  return nest(new Float32Array(new Uint8Array(bytes.subarray(bytes.length - size)).buffer), shape);
}

const request = JSON.parse(fs.readFileSync(0, 'utf8'));
const kernel = new Function(`${fs.readFileSync(request.file, 'utf8')}\nreturn ${request.kernel};`)();
const [a, b, c] = request.args.map((arg) => (typeof arg === 'number' ? arg : load(arg)));
const [width, height = 1, depth = 1] = request.size;
const { stride, components } = request;
const self = { thread: { x: 0, y: 0, z: 0 }, output: { x: width, y: height, z: depth } };
const results = new Float32Array(Math.ceil(width * height * depth / stride) * components);

function run() {
  const start = performance.now();
  let next = 0;
  let x = 0;
  for (let z = 0; z < depth; z++) {
    for (let y = 0; y < height; y++, x -= width) {
      for (; x < width; x += stride) {
        self.thread.x = x;
        self.thread.y = y;
        self.thread.z = z;
        const value = kernel.call(self, a, b, c);
        if (components === 1) results[next] = value;
        else results.set(value, next);
        next += components;
      }
    }
  }
  return performance.now() - start;
}

// The first runs also warm the JIT.
const times = Array.from({ length: stride === 1 ? 5 : 1 }, run).sort((p, q) => p - q);
fs.writeFileSync(request.output, results);
console.log(times[times.length >> 1]);
