// Copies a canvas into the drawing buffer of a WebGL 1 or 2 context that is the page's, and leaves its state as it was.

type Context = WebGLRenderingContext | WebGL2RenderingContext;

const VERTEX_SHADER = `attribute vec2 corner;
varying vec2 place;
void main() { place = vec2(0.5, -0.5) * corner + 0.5; gl_Position = vec4(corner, 0, 1); }`;
const FRAGMENT_SHADER = `precision highp float;
uniform sampler2D picture;
varying vec2 place;
void main() { gl_FragColor = texture2D(picture, place); }`;

/** WebGL 1 has vertex arrays as an extension, whose enum for the binding has the same value. */
const VERTEX_ARRAY_BINDING = 0x85b5;

interface VertexArrays {
  createVertexArray(): WebGLVertexArrayObject;
  bindVertexArray(array: WebGLVertexArrayObject | null): void;
}

interface Copier {
  program: WebGLProgram;
  texture: WebGLTexture;
  triangle: WebGLVertexArrayObject;
}

const copiers = new WeakMap<Context, Copier>();

const isWebGL2 = (gl: Context): gl is WebGL2RenderingContext => 'texStorage2D' in gl;

function vertexArraysOf(gl: Context): VertexArrays {
  if (isWebGL2(gl)) return gl;
  const extension = gl.getExtension('OES_vertex_array_object');
  if (!extension) throw new Error("the canvas's WebGL 1 context lacks OES_vertex_array_object");
  return {
    createVertexArray: () => extension.createVertexArrayOES(),
    bindVertexArray: (array) => extension.bindVertexArrayOES(array),
  };
}

/** Puts the context in its default state, as far as a copy depends on it. Gives the steps that undo that. */
function borrow(gl: Context, arrays: VertexArrays): (() => void)[] {
  const undo: (() => void)[] = [];
  const change = <T>(name: GLenum, value: T, set: (value: T) => void) => {
    const old: T = gl.getParameter(name);
    undo.unshift(() => set(old));
    set(value);
  };
  const store = (name: GLenum, value: number | boolean) => change(name, value, (v) => gl.pixelStorei(name, v));
  const disable = (name: GLenum) => change(name, false, (isOn) => (isOn ? gl.enable(name) : gl.disable(name)));
  const framebuffer = isWebGL2(gl) ? gl.DRAW_FRAMEBUFFER : gl.FRAMEBUFFER;

  change(gl.CURRENT_PROGRAM, null, (program) => gl.useProgram(program));
  change(VERTEX_ARRAY_BINDING, null, (array) => arrays.bindVertexArray(array));
  change(gl.ARRAY_BUFFER_BINDING, null, (buffer) => gl.bindBuffer(gl.ARRAY_BUFFER, buffer));
  change(gl.FRAMEBUFFER_BINDING, null, (bound) => gl.bindFramebuffer(framebuffer, bound));
  change(gl.ACTIVE_TEXTURE, gl.TEXTURE0, (unit) => gl.activeTexture(unit));
  change(gl.TEXTURE_BINDING_2D, null, (texture) => gl.bindTexture(gl.TEXTURE_2D, texture));
  change(gl.VIEWPORT, [0, 0, gl.drawingBufferWidth, gl.drawingBufferHeight], (v) =>
    gl.viewport(v[0], v[1], v[2], v[3]),
  );
  change(gl.COLOR_WRITEMASK, [true, true, true, true], (m) => gl.colorMask(m[0], m[1], m[2], m[3]));
  [gl.BLEND, gl.CULL_FACE, gl.DEPTH_TEST, gl.DITHER, gl.SCISSOR_TEST, gl.STENCIL_TEST].forEach(disable);
  [gl.SAMPLE_ALPHA_TO_COVERAGE, gl.SAMPLE_COVERAGE].forEach(disable);
  store(gl.UNPACK_FLIP_Y_WEBGL, false);
  store(gl.UNPACK_COLORSPACE_CONVERSION_WEBGL, gl.NONE);
  // The source counts as premultiplied already, so this is the setting that leaves its bytes alone.
  store(gl.UNPACK_PREMULTIPLY_ALPHA_WEBGL, true);
  if (isWebGL2(gl)) {
    change(gl.SAMPLER_BINDING, null, (sampler) => gl.bindSampler(0, sampler));
    change(gl.PIXEL_UNPACK_BUFFER_BINDING, null, (buffer) => gl.bindBuffer(gl.PIXEL_UNPACK_BUFFER, buffer));
    disable(gl.RASTERIZER_DISCARD);
    for (const name of [gl.UNPACK_ROW_LENGTH, gl.UNPACK_SKIP_PIXELS, gl.UNPACK_SKIP_ROWS]) store(name, 0);
  }
  return undo;
}

function makeCopier(gl: Context, arrays: VertexArrays): Copier {
  const program = gl.createProgram();
  const attach = (stage: GLenum, text: string) => {
    const shader = gl.createShader(stage)!;
    gl.shaderSource(shader, text);
    gl.compileShader(shader);
    gl.attachShader(program, shader);
  };
  attach(gl.VERTEX_SHADER, VERTEX_SHADER);
  attach(gl.FRAGMENT_SHADER, FRAGMENT_SHADER);
  gl.bindAttribLocation(program, 0, 'corner');
  gl.linkProgram(program);

  const triangle = arrays.createVertexArray();
  arrays.bindVertexArray(triangle);
  gl.bindBuffer(gl.ARRAY_BUFFER, gl.createBuffer());
  gl.bufferData(gl.ARRAY_BUFFER, Float32Array.of(-1, -1, 3, -1, -1, 3), gl.STATIC_DRAW);
  gl.vertexAttribPointer(0, 2, gl.FLOAT, false, 0, 0);
  gl.enableVertexAttribArray(0);

  const texture = gl.createTexture();
  gl.bindTexture(gl.TEXTURE_2D, texture);
  for (const name of [gl.TEXTURE_MIN_FILTER, gl.TEXTURE_MAG_FILTER]) gl.texParameteri(gl.TEXTURE_2D, name, gl.NEAREST);
  for (const name of [gl.TEXTURE_WRAP_S, gl.TEXTURE_WRAP_T]) gl.texParameteri(gl.TEXTURE_2D, name, gl.CLAMP_TO_EDGE);

  // A restored context has none of its old objects.
  gl.canvas.addEventListener('webglcontextlost', () => copiers.delete(gl), { once: true });
  return { program, texture, triangle };
}

export function presentOnWebGL(gl: Context, paint: () => OffscreenCanvas): void {
  if (gl.isContextLost()) throw new Error("the canvas's WebGL context was lost");
  const source = paint();
  const arrays = vertexArraysOf(gl);
  const undo = borrow(gl, arrays);
  try {
    if (!copiers.has(gl)) copiers.set(gl, makeCopier(gl, arrays));
    const { program, texture, triangle } = copiers.get(gl)!;
    gl.useProgram(program);
    arrays.bindVertexArray(triangle);
    gl.bindTexture(gl.TEXTURE_2D, texture);
    gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA, gl.RGBA, gl.UNSIGNED_BYTE, source);
    gl.drawArrays(gl.TRIANGLES, 0, 3);
  } finally {
    for (const step of undo) step();
  }
}
