// Runs a benchmark kernel as the JavaScript that it is, on every `stride`th cell, and prints the time that took.
// The request is JSON on stdin; the cells go to `request.output`.
'use strict';
const fs = require('node:fs');

const ARRAYS = { float16: Uint16Array, float32: Float32Array, float64: Float64Array, int32: Int32Array };

/** Node 20 has no Float16Array. The benchmark's halves are finite and not negative. */
function fromHalf(bits) {
  const [exponent, fraction] = [bits >> 10, bits & 1023];
  return exponent === 0 ? fraction * 2 ** -24 : (1024 + fraction) * 2 ** (exponent - 25);
}

function nest(values, [length, ...rest]) {
  if (rest.length === 0) return values;
  const step = values.length / length;
  return Array.from({ length }, (_, i) => nest(values.subarray(i * step, (i + 1) * step), rest));
}

function load({ path, offset, type, shape }) {
  const values = new ARRAYS[type](new Uint8Array(fs.readFileSync(path).subarray(offset)).buffer);
  return nest(type === 'float16' ? Float32Array.from(values, fromHalf) : values, shape);
}

const request = JSON.parse(fs.readFileSync(0, 'utf8'));
const [width, height = 1, depth = 1] = request.size;
const { components } = request;
const self = { thread: { x: 0, y: 0, z: 0 }, output: { x: width, y: height, z: depth } };

/** Gives a function that runs `kernel` over the grid, into the same array each time. */
function overGrid(kernel, stride) {
  const results = new ARRAYS[request.type](Math.ceil(width * height * depth / stride) * components);
  return (a, b, c, d) => {
    let next = 0;
    let x = 0;
    for (let z = 0; z < depth; z++) {
      for (let y = 0; y < height; y++, x -= width) {
        for (; x < width; x += stride) {
          self.thread.x = x;
          self.thread.y = y;
          self.thread.z = z;
          const value = kernel.call(self, a, b, c, d);
          if (components === 1) results[next] = value;
          else results.set(value, next);
          next += components;
        }
      }
    }
    return results;
  };
}

// A pipeline's kernels need all of each other's cells, so only its result is sampled. Its grid has one axis.
let isPipeline = false;
const sampled = (cells) => (request.stride === 1 ? cells : cells.filter((_, i) => i % request.stride === 0));
const gpu = {
  createKernel: (kernel) => overGrid(kernel, 1),
  createPipeline(pipeline) {
    isPipeline = true;
    return (...args) => sampled(pipeline(...args));
  },
};

const entry = new Function('gpu', `${fs.readFileSync(request.file, 'utf8')}\nreturn ${request.kernel};`)(gpu);
const run = isPipeline ? entry : overGrid(entry, request.stride);
const args = request.args.map((arg) => (typeof arg === 'number' ? arg : load(arg)));

let cells;
const times = Array.from({ length: request.runs }, () => {
  const start = performance.now();
  cells = run(...args);
  return performance.now() - start;
}).sort((p, q) => p - q);
fs.writeFileSync(request.output, cells);
console.log(times[times.length >> 1]);
