// The browser's side of conformance.js: runs a case through the package, and reports as the command would.
// Arrays travel as JSON text, since Playwright's own encoding of a long one takes many seconds.

const CLASSES = {
  u8: Uint8Array, i8: Int8Array, u16: Uint16Array, i16: Int16Array, u32: Uint32Array, i32: Int32Array,
  f32: Float32Array, f64: Float64Array,
};

const typedRows = (values, Class) => (Array.isArray(values[0]) ? values.map((row) => typedRows(row, Class)) : Class.from(values));

function revive(_key, value) {
  if (value?.$number) return Number(value.$number);
  return value?.$type ? typedRows(value.values, CLASSES[value.$type]) : value;
}

function plain(_key, value) {
  if (ArrayBuffer.isView(value)) return Array.from(value);
  if (typeof value === 'boolean') return Number(value);
  return typeof value === 'number' && !Number.isFinite(value) ? String(value) : value;
}

const chunks = (list, size) => Array.from({ length: list.length / size }, (_, i) => list.slice(i * size, (i + 1) * size));

async function resultOf(c, gpu) {
  const { source, entry, constants, size: output, graphical } = c;
  let kernel;
  if (c.url) {
    // The engine runs the script, as it does for the package's users.
    performance.clearResourceTimings(); // The package finds a script among these, and a browser keeps only 250.
    const exported = { GPU: function () { return gpu; } };
    const made = (await import(c.url)).default(exported.GPU, gpu, () => exported, {});
    if (entry) return made(...Object.values(c.args));
    kernel = gpu.createKernel(made.kernel, { functions: made.functions, constants, output, graphical });
  } else {
    kernel = gpu.createKernel(source, { file: 'kernel.js', entry, constants, output, graphical });
  }
  const result = await kernel(...Object.values(c.args));
  if (graphical) return chunks(chunks(await kernel.getPixels(true), 4), kernel.canvas.width);
  if (c.changed.length === 0) return result;
  // The command prints a changed argument as one more output.
  const outputs = result?.constructor === Object ? result : { result };
  return { ...outputs, ...Object.fromEntries(c.changed.map((name) => [name, c.args[name]])) };
}

export async function attempt(text) {
  const c = JSON.parse(text, revive);
  const lines = [];
  const { log, warn } = console;
  console.log = console.warn = (line) => lines.push(`${line}\n`);
  const gpu = new globalThis.GPU(c.settings);
  try {
    const stdout = JSON.stringify(await resultOf(c, gpu), plain);
    return { status: 0, stdout, stderr: lines.join(''), backend: gpu.deviceInfo.backend };
  } catch (error) {
    return { status: 1, stderr: [...lines, error.message.includes('error:') ? error.message : `error: ${error.message}`].join('') };
  } finally {
    Object.assign(console, { log, warn });
    await gpu.destroy();
  }
}
