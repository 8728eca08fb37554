// What a page needs of a graphics API. The npm package and exported modules both run on these drivers. It mirrors
// runtime/driver/driver.hpp: commands run in the order given, and offsets and sizes are bytes, in multiples of four.

/** x first. */
export type Extent = readonly [number, number, number];

export type AnyCanvas = HTMLCanvasElement | OffscreenCanvas;

export interface DriverBuffer {
  readonly bytes: number;
  /** Commands that were given before this still see it. */
  destroy(): void;
}

/** One channel, filtered linearly and clamped at the edges. */
export interface DriverTexture {
  destroy(): void;
}

export type Texel = 'f32' | 'f16' | 'unorm8';

/** Work that the driver has started, and that a caller may either await or block on. */
export interface Pending {
  /** It rejects with the error that wait() would throw. Nothing is reported if nobody awaits it. */
  readonly done: Promise<void>;
  /** Whether wait() would return at once. */
  isReady(): boolean;
  wait(): void;
}

/** A shader that may still be compiling. If it does not compile, the error is a ShaderRejected. */
export interface Executable extends Pending {
  destroy(): void;
}

/** Its message is the driver's log. */
export class ShaderRejected extends Error {}

export interface BindingLayout {
  /** GLSL finds a texture by this. */
  name: string;
  /**
   * `read` and `write` are buffers. So is `texels`, which a fragment shader reads four words at a time, and `status`,
   * which the driver takes from Dispatch.status.
   */
  kind: 'read' | 'texels' | 'write' | 'status' | 'sampled2d' | 'sampled3d' | 'sampler';
}

export interface UniformLayout {
  name: string;
  type: 'i32' | 'u32' | 'f32' | 'two_words';
  /** In WGSL's uniform buffer. */
  offset: number;
}

/** The part of a shader's reflection that a driver needs. */
export interface ShaderLayout {
  bindings: BindingLayout[];
  uniforms: UniformLayout[];
  uniformBytes: number;
  /** The words that a cell has in each output. */
  outputWords: number[];
  /** A fragment shader's one word leaves as four colour bytes. */
  rgba8: boolean;
}

/** One run of an executable. */
export interface Dispatch {
  executable: Executable;
  /** One for each of the layout's bindings. A sampler and the status have none. */
  bindings: (DriverBuffer | DriverTexture | undefined)[];
  outputs: DriverBuffer[];
  /** Where a fault's words go: 256 zeroed bytes, at a multiple of 256. */
  status: { buffer: DriverBuffer; offset: number } | undefined;
  /** The region of the grid that runs. */
  origin: Extent;
  extent: Extent;
  /** A compute shader's workgroups. */
  groups: Extent;
}

/** RGBA bytes in a buffer, a word for each pixel. */
export interface Picture {
  buffer: DriverBuffer;
  offset: number;
  width: number;
  height: number;
  isBottomFirst: boolean;
}

export interface Capabilities {
  api: 'webgl2' | 'webgpu';
  /** The renderer's or the adapter's. */
  name: string;
  /** The API's version and the driver's. */
  driver: string;
  software: boolean;
  arrayBytes: number;
  /** The longest side of a sampled texture. */
  texture2d: number;
  texture3d: number;
  filtersFloats: boolean;
  /** Storage buffers, or a fragment shader's textures. */
  bindings: number;
  /** In one call of run(), on each axis. */
  maxGroups: Extent;
  /** These two are WebGPU's, and 0 on WebGL. */
  invocations: number;
  sharedBytes: number;
}

/** No method blocks, but for readNow() and, on WebGL, writeTexture() and the upload of an <img>. */
export interface Driver {
  readonly capabilities: Capabilities;
  /**
   * Set once the context or the device is lost, or a command has failed. No array can then be trusted, so every Pending
   * fails with this, and the driver is of no more use. It never blocks.
   */
  failure(): Error | undefined;

  makeBuffer(bytes: number): DriverBuffer;
  /** The data is copied before this returns. It may have any alignment, and a last part of a word is padded. */
  write(to: DriverBuffer, offset: number, data: ArrayBufferView): void;
  /** The pixels never visit the host, and are not multiplied by their alpha. The image has the picture's size. */
  writeImage(to: Picture, image: TexImageSource): void;
  /** Fills `into`, of any length, with what the buffer holds now. */
  read(from: DriverBuffer, offset: number, into: ArrayBufferView): Pending;
  /** The same as read().wait(), and faster where a driver has a direct way. */
  readNow(from: DriverBuffer, offset: number, into: ArrayBufferView): void;
  /** The buffers differ. */
  copy(from: DriverBuffer, fromOffset: number, to: DriverBuffer, toOffset: number, bytes: number): void;
  zero(buffer: DriverBuffer): void;

  makeTexture(texel: Texel, size: Extent, is3d: boolean): DriverTexture;
  /** `texels` holds the part's rows, `rowBytes` apart: a multiple of 256. It may block on WebGL. */
  writeTexture(to: DriverTexture, first: Extent, count: Extent, texels: DriverBuffer, rowBytes: number): void;
  /** Sets all its texels from the host, with no gap between rows. The array's type is the texel's: f16 is its bits. */
  fillTexture(to: DriverTexture, texels: Float32Array | Uint16Array | Uint8Array): void;

  compile(text: string, layout: ShaderLayout): Executable;
  /**
   * Binds a run, and gives its groups. Each part of those then goes to run(), and end() follows, all in one turn of the
   * event loop. On WebGL a group is 256 pixels of a row, and a layer of groups is one draw with attachments of its own.
   */
  begin(dispatch: Dispatch): Extent;
  /** `uniforms` has two words for each of the layout's, the low one first. It is read before this returns. */
  run(dispatch: Dispatch, first: Extent, count: Extent, uniforms: Uint32Array): void;
  end(dispatch: Dispatch): void;

  /** Shows the picture on a canvas of its size, whatever context that has. The pixels never visit the host. */
  draw(picture: Picture, canvas: AnyCanvas): void;

  /** Starts the commands given so far. A driver also does this by itself, before the event loop's turn ends. */
  flush(): void;
  /** The end of those commands. */
  finish(): Pending;
}
