// One run of a kernel: draws its cells into attachments, and moves their words to the outputs' buffers.
import { divideUp, WORD_BYTES } from '../bytes';
import type { Dispatch, Extent, ShaderLayout } from '../driver';
import { CONVERSIONS, type Form, TEXEL_BYTES, TextureBuffer } from './buffer';
import type { Context } from './context';
import { FIND_FAULT, findFault } from './faults';
import { drawRectangle, type Helpers } from './helpers';
import type { Program } from './program';
import { Scratch } from './scratch';
import { sizeFor, type Texture } from './texture';

/** Of one draw, as in `--target webgl2`. */
const ATTACHMENTS = 4;
/** The pixels of a row that count as one group. */
export const GROUP_PIXELS = 256;
const ATTACHMENT_WORDS = 4;

/** Word `part` of an output's cell is component `part + shift` of this attachment, if it has such a component. */
const gatherShader = (cellWords: number) => `
uniform highp usampler2D source;
uniform int shift;
out uint result;
void main() {
  int component = int(uint(word()) % ${cellWords}u) + shift;
  if (component < 0 || component >= ${ATTACHMENT_WORDS}) discard;
  result = texelFetch(source, place(int(uint(word()) / ${cellWords}u)), 0)[component];
}`;

const GATHER_BYTES = `
uniform highp sampler2D source;
out uint result;
void main() {
  uvec4 bytes = uvec4(texelFetch(source, place(word()), 0) * 255.0 + 0.5);
  result = bytes.r | bytes.g << 8 | bytes.b << 16 | bytes.a << 24;
}`;

const cellsOf = ({ extent }: Dispatch) => extent[0] * extent[1] * extent[2];
const cellWordsOf = ({ outputWords }: ShaderLayout) => outputWords.reduce((sum, words) => sum + words, 0);
const hasBytes = (layout: ShaderLayout) => cellWordsOf(layout) === 1 && layout.rgba8;

/** A lone output whose cell is one texel of a buffer's form is drawn straight into that. */
function directFormOf({ outputWords, rgba8 }: ShaderLayout): Form | undefined {
  if (outputWords.length !== 1 || rgba8) return undefined;
  return outputWords[0] === 1 ? 'words' : outputWords[0] === ATTACHMENT_WORDS ? 'quads' : undefined;
}

const gatherShaderFor = (layout: ShaderLayout, words: number) =>
  hasBytes(layout) ? GATHER_BYTES : gatherShader(words);

/** The helpers that stand between a run's draws and a read of its results. */
function helpersAfter({ status }: Dispatch, layout: ShaderLayout): string[] {
  const form = directFormOf(layout);
  const shaders = form ? [] : layout.outputWords.map((words) => gatherShaderFor(layout, words));
  if (form === 'quads') shaders.push(CONVERSIONS.words);
  if (status) shaders.push(FIND_FAULT);
  return shaders;
}

function texturesOf({ bindings }: Dispatch, layout: ShaderLayout): (Texture | undefined)[] {
  return bindings.map((bound, i) => {
    if (!(bound instanceof TextureBuffer)) return bound as Texture | undefined;
    return bound.forReading(layout.bindings[i].kind === 'texels' ? 'quads' : 'words');
  });
}

export class Runner {
  private readonly scratch: Scratch;
  /** For a draw with several attachments. */
  private framebuffer: WebGLFramebuffer | undefined;
  /** These two are of the run under way. */
  private textures: (Texture | undefined)[] = [];
  private attachments: Texture[] = [];

  constructor(
    private readonly context: Context,
    private readonly helpers: Helpers,
  ) {
    this.scratch = new Scratch(context);
  }

  begin(dispatch: Dispatch): Extent {
    const program = dispatch.executable as Program;
    program.wait();
    // Some drivers finish compiling a kernel in its first draw, which may then take seconds.
    for (const shader of helpersAfter(dispatch, program.layout)) this.helpers.prepare(shader);
    this.textures = texturesOf(dispatch, program.layout);
    this.attachments = this.attachmentsFor(dispatch, program.layout);
    const [width, height] = sizeFor(cellsOf(dispatch));
    return [divideUp(width, GROUP_PIXELS), height, divideUp(this.attachments.length, ATTACHMENTS)];
  }

  run(dispatch: Dispatch, first: Extent, count: Extent, uniforms: Uint32Array): void {
    const x = first[0] * GROUP_PIXELS;
    const width = Math.min(count[0] * GROUP_PIXELS, sizeFor(cellsOf(dispatch))[0] - x);
    this.textures.forEach((texture, unit) => texture?.bind(unit));
    (dispatch.executable as Program).use(uniforms);
    const targets = this.attachments.slice(first[2] * ATTACHMENTS, (first[2] + 1) * ATTACHMENTS);
    this.drawInto(targets, () => drawRectangle(this.context.gl, { x, y: first[1], width, height: count[1] }));
  }

  end(dispatch: Dispatch): void {
    const { layout } = dispatch.executable as Program;
    if (!directFormOf(layout)) this.gatherOutputs(dispatch, layout);
    if (dispatch.status) findFault(this.helpers, this.scratch, this.attachments.at(-1)!, dispatch);
    this.textures = [];
    this.attachments = [];
    this.scratch.trim();
  }

  private attachmentsFor(dispatch: Dispatch, layout: ShaderLayout): Texture[] {
    const { gl } = this.context;
    const form = directFormOf(layout);
    const direct =
      form && (dispatch.outputs[0] as TextureBuffer).forWriting(form, cellsOf(dispatch) * TEXEL_BYTES[form]);
    const size = direct?.size ?? sizeFor(cellsOf(dispatch));
    const format = hasBytes(layout) ? gl.RGBA8 : gl.RGBA32UI;
    const length = divideUp(cellWordsOf(layout), ATTACHMENT_WORDS);
    const attachments = Array.from({ length }, (_, slot) => direct ?? this.scratch.take(slot, format, size));
    if (dispatch.status) attachments.push(this.scratch.take(0, gl.RG32UI, size));
    return attachments;
  }

  private drawInto(targets: Texture[], draw: () => void): void {
    if (targets.length === 1) {
      targets[0].attach();
      return draw();
    }
    const { gl } = this.context;
    const points = targets.map((_, i) => gl.COLOR_ATTACHMENT0 + i);
    gl.bindFramebuffer(gl.FRAMEBUFFER, (this.framebuffer ??= gl.createFramebuffer()));
    points.forEach((point, i) => gl.framebufferTexture2D(gl.FRAMEBUFFER, point, gl.TEXTURE_2D, targets[i].handle, 0));
    gl.drawBuffers(points);
    draw();
    // A texture's memory is not freed while it is attached.
    for (const point of points) gl.framebufferTexture2D(gl.FRAMEBUFFER, point, gl.TEXTURE_2D, null, 0);
  }

  /** The outputs' words stand end to end across the attachments. */
  private gatherOutputs(dispatch: Dispatch, layout: ShaderLayout): void {
    let start = 0;
    layout.outputWords.forEach((words, output) => {
      const shader = gatherShaderFor(layout, words);
      const target = (dispatch.outputs[output] as TextureBuffer).forWriting(
        'words',
        cellsOf(dispatch) * words * WORD_BYTES,
      );
      for (let i = Math.floor(start / ATTACHMENT_WORDS); i * ATTACHMENT_WORDS < start + words; i++) {
        const uniforms = { source: this.attachments[i], shift: start - i * ATTACHMENT_WORDS };
        this.helpers.drawWords(shader, uniforms, target, 0, cellsOf(dispatch) * words);
      }
      start += words;
    });
  }
}
