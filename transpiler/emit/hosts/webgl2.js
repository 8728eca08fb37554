import { makeCall, resultOf, textureFor, throwFault, uniformValue, wordsOf } from './call.js';

// One triangle that covers the viewport.
const VERTEX_SHADER = `#version 300 es
void main() { gl_Position = vec4(gl_VertexID == 1 ? 3 : -1, gl_VertexID == 2 ? 3 : -1, 0, 1); }`;
// A browser keeps about 16 contexts, and then takes the oldest away, which may be the page's own. So all modules share
// one, and each call sets all the state that it needs.
const CONTEXT_KEY = Symbol.for('kernelc.webgl2');
/** @type {WeakMap<WebGL2RenderingContext, WebGLProgram>} */
const programs = new WeakMap();
/** @type {WebGL2RenderingContext} */
let gl;

/** @returns {WebGL2RenderingContext} */
function sharedContext() {
  if (!globalThis[CONTEXT_KEY] || globalThis[CONTEXT_KEY].isContextLost()) {
    globalThis[CONTEXT_KEY] = new OffscreenCanvas(1, 1).getContext('webgl2');
  }
  if (!globalThis[CONTEXT_KEY]) throw new Error('this browser has no WebGL 2');
  return globalThis[CONTEXT_KEY];
}

/**
 * @param {string} shader
 * @returns {WebGLProgram}
 */
function link(shader) {
  const program = gl.createProgram();
  let log = '';
  for (const [stage, text] of [[gl.VERTEX_SHADER, VERTEX_SHADER], [gl.FRAGMENT_SHADER, shader]]) {
    const part = gl.createShader(stage);
    gl.shaderSource(part, text);
    gl.compileShader(part);
    gl.attachShader(program, part);
    log += gl.getShaderInfoLog(part);
    gl.deleteShader(part); // It lives on while it is attached.
  }
  gl.linkProgram(program);
  if (gl.getProgramParameter(program, gl.LINK_STATUS)) return program;
  log += gl.getProgramInfoLog(program);
  gl.deleteProgram(program);
  throw new Error(`WebGL rejected the shader: ${log}`);
}

/** Throws if a command has failed. */
function checkErrors() {
  const error = gl.getError();
  if (gl.isContextLost()) throw new Error('the WebGL context was lost');
  if (error) throw new Error(`WebGL failed with error 0x${error.toString(16)}: an array or the grid may be too large for it`);
}

function makeTexture(target, filter, owned) {
  owned.push(gl.createTexture());
  gl.bindTexture(target, owned.at(-1));
  for (const name of [gl.TEXTURE_MIN_FILTER, gl.TEXTURE_MAG_FILTER]) gl.texParameteri(target, name, filter);
  for (const name of [gl.TEXTURE_WRAP_S, gl.TEXTURE_WRAP_T, gl.TEXTURE_WRAP_R]) gl.texParameteri(target, name, gl.CLAMP_TO_EDGE);
  return owned.at(-1);
}

function uploadSampled(input, given, owned) {
  const { texels, size: [width, height = 1, depth] } = textureFor(input, given, {
    filtersFloats: gl.getExtension('OES_texture_float_linear') !== null,
    longestSide: gl.getParameter(input.rank === 3 ? gl.MAX_3D_TEXTURE_SIZE : gl.MAX_TEXTURE_SIZE),
  });
  const [format, type] = texels instanceof Float32Array ? [gl.R32F, gl.FLOAT] : [gl.R8, gl.UNSIGNED_BYTE];
  makeTexture(depth ? gl.TEXTURE_3D : gl.TEXTURE_2D, gl.LINEAR, owned);
  if (depth) gl.texImage3D(gl.TEXTURE_3D, 0, format, width, height, depth, 0, gl.RED, type, texels);
  else gl.texImage2D(gl.TEXTURE_2D, 0, format, width, height, 0, gl.RED, type, texels);
}

function bindInputs(program, reflection, call, owned) {
  const row = reflection.texture_row;
  reflection.bindings.forEach((binding, unit) => {
    gl.activeTexture(gl.TEXTURE0 + unit);
    gl.uniform1i(gl.getUniformLocation(program, binding.name), unit);
    if (binding.kind === 'sampled') return uploadSampled(reflection.inputs[binding.index], call.inputs[binding.index], owned);
    const words = wordsOf(binding, call, row);
    makeTexture(gl.TEXTURE_2D, gl.NEAREST, owned);
    gl.texImage2D(gl.TEXTURE_2D, 0, gl.R32UI, row, words.length / row, 0, gl.RED_INTEGER, gl.UNSIGNED_INT, words);
  });
}

/**
 * @param {WebGLProgram} program
 * @param {{ uniforms: object[] }} reflection
 * @param {object} call From makeCall().
 */
function setUniforms(program, reflection, call) {
  for (const uniform of reflection.uniforms) {
    const setter = { i32: 'uniform1iv', u32: 'uniform1uiv', f32: 'uniform1fv', two_words: 'uniform2uiv' }[uniform.type];
    gl[setter](gl.getUniformLocation(program, uniform.name), uniformValue(uniform, call));
  }
}

/**
 * @param {{ format: GLenum, texture: WebGLTexture }[]} targets
 * @param {number} width
 * @param {number} height
 * @returns {Uint32Array[]} Each target's pixels as words: four to a pixel, or one from RGBA8.
 */
function draw(targets, width, height) {
  const framebuffer = gl.createFramebuffer();
  gl.bindFramebuffer(gl.FRAMEBUFFER, framebuffer);
  try {
    gl.drawBuffers(targets.map(({ texture }, i) => {
      gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0 + i, gl.TEXTURE_2D, texture, 0);
      return gl.COLOR_ATTACHMENT0 + i;
    }));
    gl.disable(gl.DITHER);
    gl.viewport(0, 0, width, height);
    gl.drawArrays(gl.TRIANGLES, 0, 3);
    checkErrors();
    return targets.map(({ format }, i) => {
      const words = new Uint32Array(width * height * (format === gl.RGBA8 ? 1 : 4));
      gl.readBuffer(gl.COLOR_ATTACHMENT0 + i);
      if (format === gl.RGBA8) gl.readPixels(0, 0, width, height, gl.RGBA, gl.UNSIGNED_BYTE, new Uint8Array(words.buffer));
      else gl.readPixels(0, 0, width, height, gl.RGBA_INTEGER, gl.UNSIGNED_INT, words);
      return words;
    });
  } finally {
    gl.deleteFramebuffer(framebuffer);
  }
}

function checkStatus(reflection, { cells, output: [width, height] }, status) {
  for (let cell = 0; cell < cells; cell++) {
    if (!status[4 * cell]) continue;
    const thread = [cell % width, Math.floor(cell / width) % height, Math.floor(cell / width / height)];
    throwFault(reflection, status[4 * cell], [status[4 * cell + 1]], thread);
  }
}

// The outputs' words stand end to end across the attachments.
function gather(reflection, cells, planes, stride) {
  let next = 0;
  return reflection.outputs.map((output) => {
    const words = new Uint32Array(cells * output.words);
    for (let word = 0; word < output.words; word++, next++) {
      const plane = planes[next >> 2];
      for (let cell = 0; cell < cells; cell++) words[cell * output.words + word] = plane[cell * stride + (next & 3)];
    }
    return { ...output, length: cells * (output.components || 1), buffer: words.buffer };
  });
}

export async function runKernel(kernel, args, options) {
  const { reflection } = kernel;
  const call = makeCall(kernel, args, options);
  gl = sharedContext();
  if (!programs.has(gl)) programs.set(gl, link(kernel.shader));
  const program = programs.get(gl);
  gl.useProgram(program);
  const words = reflection.outputs.reduce((sum, output) => sum + output.words, 0);
  const formats = words === 1 ? [kernel.rgba8 ? gl.RGBA8 : gl.R32UI] : Array(Math.ceil(words / 4)).fill(gl.RGBA32UI);
  if (reflection.faults.length) formats.push(gl.RGBA32UI);

  const owned = [];
  try {
    const size = [Math.min(call.cells, reflection.texture_row), Math.ceil(call.cells / reflection.texture_row)];
    const targets = formats.map((format) => {
      const texture = makeTexture(gl.TEXTURE_2D, gl.NEAREST, owned);
      gl.texStorage2D(gl.TEXTURE_2D, 1, format, ...size);
      return { format, texture };
    });
    bindInputs(program, reflection, call, owned);
    // A draw has only so many attachments. The shader takes the draw's number as its first invocation's z.
    const planes = [];
    for (; planes.length < targets.length; call.first[2]++) {
      setUniforms(program, reflection, call);
      planes.push(...draw(targets.slice(planes.length, planes.length + kernel.attachments), ...size));
    }
    checkErrors();
    if (reflection.faults.length) checkStatus(reflection, call, planes.at(-1));
    return resultOf(kernel, gather(reflection, call.cells, planes, formats[0] === gl.RGBA8 ? 1 : 4));
  } finally {
    for (const texture of owned) gl.deleteTexture(texture);
    while (gl.getError()); // An error that stayed would fail the next call.
  }
}
