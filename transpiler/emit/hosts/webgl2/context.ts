// The thread's one hidden WebGL context. A browser keeps about 16 contexts and then takes the oldest away, which may be
// the page's own. So every bundled copy of this file finds the same one, through a global symbol.

const CONTEXT = Symbol.for('kernelc.webgl2');
const RECORD = Symbol.for('kernelc.webgl2.record');

const LOST = 'the WebGL context was lost';

/**
 * A failure spoils every array that was made before it, and later drivers start a new era. The copies share the era,
 * since getError() tells each error to only one of them.
 */
interface Era {
  failure?: Error;
}

/** What the copies know of a context. It is a property of that context. */
interface SharedRecord {
  era: Era;
  lostAt?: number;
  /** Whoever set the context's state in this turn of the event loop. */
  owner?: object;
}

type SharedContext = WebGL2RenderingContext & { [RECORD]?: SharedRecord };

function noteLoss(record: SharedRecord): void {
  record.era.failure ??= new Error(LOST);
  record.lostAt ??= performance.now();
}

function recordOf(gl: SharedContext): SharedRecord {
  if (gl[RECORD]) return gl[RECORD];
  const record: SharedRecord = { era: {} };
  gl.canvas.addEventListener('webglcontextlost', (event) => {
    event.preventDefault(); // Otherwise the browser never restores it.
    noteLoss(record);
  });
  gl.canvas.addEventListener('webglcontextrestored', () => (record.lostAt = undefined));
  return (gl[RECORD] = record);
}

function sharedContext(patience: number): SharedContext {
  const global = globalThis as { [CONTEXT]?: SharedContext };
  const old = global[CONTEXT];
  if (old && !old.isContextLost()) return old;
  if (old) {
    const record = recordOf(old);
    noteLoss(record);
    if (performance.now() - record.lostAt! < patience) throw new Error(`${LOST}, and has not been restored yet`);
  }
  const attributes: WebGLContextAttributes = { antialias: false, depth: false, powerPreference: 'high-performance' };
  const gl = typeof OffscreenCanvas === 'function' && new OffscreenCanvas(1, 1).getContext('webgl2', attributes);
  if (!gl) throw new Error(old ? `${LOST}, and the browser gives no other` : 'this browser has no WebGL 2');
  return (global[CONTEXT] = gl);
}

/** One driver's use of the shared context, until a failure. */
export class Context {
  readonly gl: WebGL2RenderingContext;
  private readonly record: SharedRecord;
  private readonly era: Era;

  /** A lost context is replaced once it has had `patience` milliseconds to come back. */
  constructor(patience: number) {
    this.gl = sharedContext(patience);
    this.record = recordOf(this.gl);
    if (this.record.era.failure) {
      while (this.gl.getError()); // An error that stayed would end the new era too.
      this.record.era = {};
    }
    this.era = this.record.era;
  }

  failure(): Error | undefined {
    if (!this.era.failure && this.gl.isContextLost()) noteLoss(this.record);
    return this.era.failure;
  }

  /** Throws if any command has failed. It waits for the browser's GPU process, so a run never calls it. */
  check(): void {
    const error = this.failure() ? 0 : this.gl.getError();
    if (error && !this.failure()) {
      const cause = error === this.gl.OUT_OF_MEMORY ? 'ran out of memory' : `failed with error 0x${error.toString(16)}`;
      this.era.failure = new Error(`WebGL ${cause}: an array or the grid may be too large for it`);
    }
    if (this.era.failure) throw this.era.failure;
  }

  /**
   * Comes before each command. Others use the context too, so the first command of a turn sets the state that all rely
   * on. It gives false after a failure: a restored context would count this driver's old objects as errors.
   */
  claim(): boolean {
    if (this.failure()) return false;
    if (this.record.owner === this) return true;
    this.record.owner = this;
    this.resetState();
    queueMicrotask(() => {
      this.record.owner = undefined;
      this.gl.flush();
    });
    return true;
  }

  private resetState(): void {
    const { gl } = this;
    for (const name of [gl.BLEND, gl.CULL_FACE, gl.DITHER, gl.RASTERIZER_DISCARD, gl.SCISSOR_TEST]) gl.disable(name);
    gl.colorMask(true, true, true, true);
    gl.bindVertexArray(null);
    gl.bindBuffer(gl.PIXEL_PACK_BUFFER, null);
    gl.bindBuffer(gl.PIXEL_UNPACK_BUFFER, null);
    for (const name of [gl.PACK_ALIGNMENT, gl.UNPACK_ALIGNMENT]) gl.pixelStorei(name, 1);
    for (const name of [gl.PACK_ROW_LENGTH, gl.PACK_SKIP_PIXELS, gl.PACK_SKIP_ROWS]) gl.pixelStorei(name, 0);
    for (const name of [gl.UNPACK_ROW_LENGTH, gl.UNPACK_SKIP_PIXELS, gl.UNPACK_SKIP_ROWS]) gl.pixelStorei(name, 0);
    for (const name of [gl.UNPACK_IMAGE_HEIGHT, gl.UNPACK_SKIP_IMAGES]) gl.pixelStorei(name, 0);
    for (const name of [gl.UNPACK_FLIP_Y_WEBGL, gl.UNPACK_PREMULTIPLY_ALPHA_WEBGL]) gl.pixelStorei(name, false);
  }
}
