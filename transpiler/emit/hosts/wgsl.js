import { makeCall, resultOf, textureFor, throwFault, uniformValue, wordsOf } from './call.js';

const STATUS_WORDS = 64;

const pipelines = new WeakMap();
let ownDevice;

async function openDevice() {
  const adapter = await navigator.gpu?.requestAdapter();
  if (!adapter) throw new Error('this browser has no WebGPU adapter');
  const limits = ['maxBufferSize', 'maxStorageBufferBindingSize', 'maxStorageBuffersPerShaderStage', 'maxTextureDimension2D'];
  const device = await adapter.requestDevice({
    requiredFeatures: [...adapter.features].filter((name) => name === 'float32-filterable'),
    requiredLimits: Object.fromEntries(limits.map((name) => [name, adapter.limits[name]])),
  });
  device.lost.then(() => { ownDevice = undefined; });
  return device;
}

// An adapter that is missing now, as after a GPU's reset, may be there for the next call.
const sharedDevice = () => ownDevice ??= openDevice().catch((error) => {
  ownDevice = undefined;
  throw error;
});

function layoutOf({ kind, index }, { inputs }) {
  if (kind === 'sampler') return { sampler: {} };
  if (kind === 'sampled') return { texture: { viewDimension: inputs[index].rank === 3 ? '3d' : '2d' } };
  const isWritten = kind === 'output' || kind === 'status' || (kind === 'input' && inputs[index].changed);
  return { buffer: { type: isWritten ? 'storage' : 'read-only-storage' } };
}

async function makePipeline(device, { shader, reflection }) {
  const module = device.createShaderModule({ code: shader });
  const error = (await module.getCompilationInfo()).messages.find(({ type }) => type === 'error');
  if (error) throw new Error(`WebGPU rejected line ${error.lineNum} of the shader: ${error.message}`);
  const layouts = reflection.bindings.map((binding) => layoutOf(binding, reflection));
  if (reflection.uniform_bytes) layouts.push({ buffer: {} });
  const entries = layouts.map((layout, binding) => ({ binding, visibility: GPUShaderStage.COMPUTE, ...layout }));
  return device.createComputePipelineAsync({
    layout: device.createPipelineLayout({ bindGroupLayouts: [device.createBindGroupLayout({ entries })] }),
    compute: { module, entryPoint: 'main' },
  });
}

function makeTexture(device, input, given) {
  const { texels, size } = textureFor(input, given, {
    filtersFloats: device.features.has('float32-filterable'),
    longestSide: input.rank === 3 ? device.limits.maxTextureDimension3D : device.limits.maxTextureDimension2D,
  });
  const texture = device.createTexture({
    size, dimension: input.rank === 3 ? '3d' : '2d', format: texels instanceof Float32Array ? 'r32float' : 'r8unorm',
    usage: GPUTextureUsage.TEXTURE_BINDING | GPUTextureUsage.COPY_DST,
  });
  device.queue.writeTexture({ texture }, texels, { bytesPerRow: size[0] * texels.BYTES_PER_ELEMENT, rowsPerImage: size[1] }, size);
  return texture;
}

// Gives the resources in binding order, and the buffers to read back. `owned` gets all that must be destroyed.
function bind(device, reflection, call, owned) {
  const { STORAGE, COPY_SRC, COPY_DST } = GPUBufferUsage;
  const own = (object) => { owned.push(object); return object; };
  const wanted = [];
  const resources = reflection.bindings.map((binding) => {
    const { kind, index } = binding;
    const input = reflection.inputs[index];
    if (kind === 'sampler') return device.createSampler({ magFilter: 'linear', minFilter: 'linear' });
    if (kind === 'sampled') return own(makeTexture(device, input, call.inputs[index])).createView();
    const output = kind === 'output' && reflection.outputs[index];
    const words = kind === 'input' || kind === 'pool' ? wordsOf(binding, call, 4) : null;
    const size = Math.ceil((words?.length ?? (output ? call.cells * output.words : STATUS_WORDS)) / 4) * 16;
    const buffer = own(device.createBuffer({ size, usage: STORAGE | COPY_SRC | COPY_DST }));
    if (words) device.queue.writeBuffer(buffer, 0, words);
    if (output) wanted.push({ ...output, length: call.cells * (output.components || 1), buffer });
    if (kind === 'input' && input.changed) wanted.push({ ...input, length: call.inputs[index].values.length, buffer });
    if (kind === 'status') wanted.push({ isStatus: true, buffer });
    return { buffer };
  });
  const size = reflection.uniform_bytes;
  if (size) resources.push({ buffer: own(device.createBuffer({ size, usage: GPUBufferUsage.UNIFORM | COPY_DST })) });
  return { resources, wanted };
}

function groupCounts({ fixed_groups: fixed, cells_per_group: perGroup, workgroup }, call) {
  if (fixed || perGroup) return [fixed || Math.ceil(call.cells / perGroup), 1, 1];
  return call.output.map((size, axis) => Math.ceil(size / workgroup[axis]));
}

// A dispatch has a limit on each axis, so a large grid goes out in pieces.
function dispatch(device, pipeline, reflection, call, resources) {
  const entries = resources.map((resource, binding) => ({ binding, resource }));
  const group = device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries });
  const counts = groupCounts(reflection, call);
  const most = device.limits.maxComputeWorkgroupsPerDimension;
  const [xs, ys, zs] = counts.map((count) => Array.from({ length: Math.ceil(count / most) }, (_, i) => i * most));
  for (const start of zs.flatMap((z) => ys.flatMap((y) => xs.map((x) => [x, y, z])))) {
    call.first = start.map((groups, axis) => groups * reflection.workgroup[axis]);
    for (const uniform of reflection.uniforms) {
      device.queue.writeBuffer(resources.at(-1).buffer, uniform.offset, uniformValue(uniform, call));
    }
    const encoder = device.createCommandEncoder();
    const pass = encoder.beginComputePass();
    pass.setPipeline(pipeline);
    pass.setBindGroup(0, group);
    pass.dispatchWorkgroups(...counts.map((count, axis) => Math.min(count - start[axis], most)));
    pass.end();
    device.queue.submit([encoder.finish()]);
  }
}

async function download(device, buffer) {
  const copy = device.createBuffer({ size: buffer.size, usage: GPUBufferUsage.MAP_READ | GPUBufferUsage.COPY_DST });
  const encoder = device.createCommandEncoder();
  encoder.copyBufferToBuffer(buffer, 0, copy, 0, buffer.size);
  device.queue.submit([encoder.finish()]);
  await copy.mapAsync(GPUMapMode.READ);
  const bytes = copy.getMappedRange().slice(0);
  copy.destroy();
  return bytes;
}

// The scopes are closed even if `work` throws, since the device may be the page's own.
async function checked(device, work) {
  const filters = ['validation', 'out-of-memory'];
  for (const filter of filters) device.pushErrorScope(filter);
  let result, errors;
  try {
    result = work();
  } finally {
    errors = await Promise.all(filters.map(() => device.popErrorScope()));
  }
  const error = errors.find(Boolean);
  if (error) throw new Error(`WebGPU refused the run: ${error.message}`);
  return result;
}

export async function runKernel(kernel, args, options) {
  const { reflection } = kernel;
  const call = makeCall(kernel, args, options);
  // The page may change its arrays during the first await.
  for (const input of call.inputs) input.values &&= input.values.slice();
  const device = options.device ?? await sharedDevice();
  if (!pipelines.has(device)) pipelines.set(device, makePipeline(device, kernel));
  const pipeline = await pipelines.get(device);
  const owned = [];
  try {
    const wanted = await checked(device, () => {
      const bound = bind(device, reflection, call, owned);
      dispatch(device, pipeline, reflection, call, bound.resources);
      return bound.wanted;
    });
    const arrays = await Promise.all(wanted.map(async (a) => ({ ...a, buffer: await download(device, a.buffer) })));
    const [site, detail, x, y, z, ...more] = new Uint32Array(arrays.find((a) => a.isStatus)?.buffer ?? 1);
    if (site) throwFault(reflection, site, [detail, ...more], [x, y, z]);
    return resultOf(kernel, arrays.filter((a) => !a.isStatus));
  } finally {
    for (const object of owned) object.destroy();
  }
}
