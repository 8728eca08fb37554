// Runs the driver's own small shaders, which do what a compute API has commands for. Each is linked at its first use.
import { link } from './program';
import { type Rectangle, rectanglesOf, ROW, type Texture } from './texture';

/** word() is a pixel's position in the range that is being drawn. */
const PREAMBLE = `#version 300 es
precision highp float;
precision highp int;
uniform int first;
ivec2 place(int texel) { return ivec2(texel & ${ROW - 1}, texel >> ${Math.log2(ROW)}); }
int word() { return int(gl_FragCoord.y) * ${ROW} + int(gl_FragCoord.x) - first; }
`;

/** By their names in the shader. A number is an `int`. */
type Uniforms = Record<string, Texture | number>;

interface Helper {
  program: WebGLProgram;
  locations: Record<string, WebGLUniformLocation | null>;
}

/** gl_FragCoord counts from the attachment's corner, wherever the viewport is. */
export function drawRectangle(gl: WebGL2RenderingContext, { x, y, width, height }: Rectangle): void {
  gl.viewport(x, y, width, height);
  gl.drawArrays(gl.TRIANGLES, 0, 3);
}

export class Helpers {
  private readonly linked = new Map<string, Helper>();

  constructor(private readonly gl: WebGL2RenderingContext) {}

  /** Links a shader ahead of its use. Linking blocks until all earlier commands have run, so do it before a slow one. */
  prepare(shader: string): void {
    if (!this.linked.has(shader)) this.use(shader, { first: 0 });
  }

  use(shader: string, uniforms: Uniforms): void {
    const { gl } = this;
    if (!this.linked.has(shader)) this.linked.set(shader, { ...link(gl, PREAMBLE + shader), locations: {} });
    const { program, locations } = this.linked.get(shader)!;
    gl.useProgram(program);
    let unit = 0;
    for (const [name, value] of Object.entries(uniforms)) {
      if (!(name in locations)) locations[name] = gl.getUniformLocation(program, name);
      if (typeof value !== 'number') value.bind(unit);
      gl.uniform1i(locations[name], typeof value === 'number' ? value : unit++);
    }
  }

  /** Runs the shader once for each texel in a range of the target. */
  drawWords(shader: string, uniforms: Uniforms, target: Texture, first: number, count: number): void {
    this.use(shader, { ...uniforms, first });
    target.attach();
    for (const rectangle of rectanglesOf(first, count)) drawRectangle(this.gl, rectangle);
  }
}
