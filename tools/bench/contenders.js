// The browser's side of page.js.

/** Enough to tell a wrong result, and few enough to send to Node quickly. */
const SAMPLE_LENGTH = 4096;

/** Gives the class that the script makes global. */
async function loadLibrary(url) {
  const before = globalThis.GPU;
  await new Promise((resolve, reject) => {
    const fail = () => reject(new Error(`${url} did not load`));
    document.head.append(Object.assign(document.createElement('script'), { src: url, onload: resolve, onerror: fail }));
  });
  if (globalThis.GPU === before) throw new Error(`${url} did not define GPU`);
  return globalThis.GPU.GPU ?? globalThis.GPU;
}

// Each kind loads its script, and gives two ways to run a workload. `once` goes from the host's numbers to the host's.
// `chain` gives a resident `start`, a `step` from one resident array to the next, and a `read`.
const kinds = {
  async library({ url, mode, sources, lacksPixels }, { kernel, side, channels }, data) {
    const gpu = new (await loadLibrary(url))({ mode });
    const isByChannel = lacksPixels && channels > 1;
    const source = sources[isByChannel ? `${kernel}ByChannel` : kernel];
    const [width, words] = isByChannel ? [side * channels, 1] : [side, channels];
    const output = [width, side];
    const resident = { output, pipeline: true, immutable: true, precision: 'single' };
    const cell = words === 1 ? 'data[i]' : '[data[i], data[i + 1], data[i + 2], data[i + 3]]';
    const load = `function (data) { const i = (this.thread.y * ${width} + this.thread.x) * ${words}; return ${cell}; }`;
    const rows = () => Array.from({ length: side }, (_, y) => data.subarray(y * side, (y + 1) * side));
    return {
      once: () => gpu.createKernel(source, { output })(rows()),
      chain: async () => ({
        start: await gpu.createKernel(load, resident)(data),
        step: gpu.createKernel(source, resident),
        read: (texture) => texture.toArray(),
      }),
    };
  },

  async exported({ url }, { kernel, parameter, side, channels }, data) {
    const run = (await import(url))[kernel];
    const given = { data, shape: channels === 1 ? [side, side] : [side, side, channels] };
    return {
      once: () => run({ [parameter]: given }),
      chain: async () => ({
        start: await run.upload(parameter, given),
        step: (array) => run({ [parameter]: array }, { keep: true }),
        read: (array) => array.read(),
      }),
    };
  },
};

function noise({ side, channels, isBinary }) {
  let state = 1;
  return Float32Array.from({ length: side * side * channels }, () => {
    state = (state * 48271) % 2147483647;
    return isBinary ? Math.round(state / 2147483647) : state / 2147483647;
  });
}

async function runChain({ start, step, read }, steps) {
  let array = start;
  for (let i = 0; i < steps; i++) {
    const next = await step(array);
    if (array !== start) array.delete();
    array = next;
  }
  const numbers = await read(array);
  array.delete();
  return numbers;
}

const flatten = (numbers) => (typeof numbers[0] === 'number' ? Array.from(numbers) : numbers.flatMap(flatten));

/** The stride is odd, so that it meets every column and every channel. */
function sampleOf(numbers) {
  const flat = flatten(numbers);
  const stride = Math.floor(flat.length / SAMPLE_LENGTH) | 1;
  return flat.filter((_, i) => i % stride === 0);
}

export async function timeFirstResult({ contender, workload }) {
  const data = noise(workload);
  const start = performance.now();
  const numbers = await (await kinds[contender.kind](contender, workload, data)).once();
  return { milliseconds: performance.now() - start, sample: sampleOf(numbers) };
}

/** The contenders take turns, so that a change in the machine's load reaches all of them. */
export async function raceChains({ contenders, workload, steps, rounds }) {
  const data = noise(workload);
  const entries = [];
  // gpu.js is loaded last, since no script can replace its global.
  for (const contender of contenders.toReversed()) {
    const chain = await (await kinds[contender.kind](contender, workload, data)).chain();
    await runChain(chain, 3); // It compiles, and makes its textures.
    entries.unshift({ chain, milliseconds: Infinity });
  }
  for (let round = 0; round < rounds; round++) {
    for (const entry of entries) {
      const start = performance.now();
      const numbers = await runChain(entry.chain, steps);
      entry.milliseconds = Math.min(entry.milliseconds, performance.now() - start);
      entry.sample ??= sampleOf(numbers);
    }
  }
  return entries.map(({ milliseconds, sample }) => ({ milliseconds, sample }));
}
