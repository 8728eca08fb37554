// Fragment shaders as WebGL programs.
import { type Executable, type Pending, type ShaderLayout, ShaderRejected } from '../driver';
import type { Context } from './context';
import { afterFence, poll } from './polling';

/** One triangle that covers the viewport. */
const VERTEX_SHADER = `#version 300 es
void main() { gl_Position = vec4(gl_VertexID == 1 ? 3 : -1, gl_VertexID == 2 ? 3 : -1, 0, 1); }`;

/** Starts to compile and link. Any question about the result waits for it. */
export function link(gl: WebGL2RenderingContext, text: string): { program: WebGLProgram; shader: WebGLShader | null } {
  const program = gl.createProgram();
  const attach = (stage: GLenum, source: string) => {
    const shader = gl.createShader(stage);
    if (!shader) return null; // The context is lost.
    gl.shaderSource(shader, source);
    gl.compileShader(shader);
    gl.attachShader(program, shader);
    return shader;
  };
  gl.deleteShader(attach(gl.VERTEX_SHADER, VERTEX_SHADER)); // It lives on while it is attached.
  const shader = attach(gl.FRAGMENT_SHADER, text);
  gl.linkProgram(program);
  return { program, shader };
}

/** A kernel's program, with its uniforms. Each binding's texture unit is its position. */
export class Program implements Executable {
  readonly done: Promise<void>;
  private readonly program: WebGLProgram;
  private readonly shader: WebGLShader | null;
  private readonly linking: Pending;
  private locations: (WebGLUniformLocation | null)[] = [];
  /** The uniforms' words as the program has them now. They start as zeros. */
  private readonly words: Uint32Array;
  private readonly floats: Float32Array;
  private isDestroyed = false;

  constructor(
    private readonly context: Context,
    text: string,
    readonly layout: ShaderLayout,
  ) {
    const { gl } = context;
    const parallel = gl.getExtension('KHR_parallel_shader_compile');
    ({ program: this.program, shader: this.shader } = link(gl, text));
    this.words = new Uint32Array(2 * layout.uniforms.length);
    this.floats = new Float32Array(this.words.buffer);
    const conclude = () => this.conclude();
    // Without the extension, a fence shows the end of the link, if it follows a command that needs the linked program.
    if (!parallel) gl.validateProgram(this.program);
    this.linking = parallel
      ? poll(
          context,
          () => this.isDestroyed || gl.getProgramParameter(this.program, parallel.COMPLETION_STATUS_KHR),
          conclude,
        )
      : afterFence(context, conclude);
    this.done = this.linking.done;
    context.claim();
  }

  isReady(): boolean {
    return this.linking.isReady();
  }

  wait(): void {
    this.linking.wait();
  }

  destroy(): void {
    this.isDestroyed = true;
    if (this.context.failure()) return;
    this.context.gl.deleteShader(this.shader);
    this.context.gl.deleteProgram(this.program);
  }

  /** Makes it current, and sets the uniforms that have changed. */
  use(uniforms: Uint32Array): void {
    const { gl } = this.context;
    const { words } = this;
    gl.useProgram(this.program);
    this.layout.uniforms.forEach(({ type }, i) => {
      const low = uniforms[2 * i];
      const high = uniforms[2 * i + 1];
      if (words[2 * i] === low && words[2 * i + 1] === high) return;
      words[2 * i] = low;
      words[2 * i + 1] = high;
      if (type === 'i32') gl.uniform1i(this.locations[i], low | 0);
      else if (type === 'u32') gl.uniform1ui(this.locations[i], low);
      else if (type === 'f32') gl.uniform1f(this.locations[i], this.floats[2 * i]);
      else gl.uniform2ui(this.locations[i], low, high);
    });
  }

  private conclude(): void {
    if (this.isDestroyed) return;
    const { gl } = this.context;
    const { program, layout } = this;
    if (!gl.getProgramParameter(program, gl.LINK_STATUS)) {
      const isCompiled = gl.getShaderParameter(this.shader!, gl.COMPILE_STATUS);
      const log = isCompiled ? gl.getProgramInfoLog(program) : gl.getShaderInfoLog(this.shader!);
      throw this.context.failure() ?? new ShaderRejected(log ?? '');
    }
    this.locations = layout.uniforms.map(({ name }) => gl.getUniformLocation(program, name));
    gl.useProgram(program);
    layout.bindings.forEach(({ name }, unit) => gl.uniform1i(gl.getUniformLocation(program, name), unit));
  }
}
