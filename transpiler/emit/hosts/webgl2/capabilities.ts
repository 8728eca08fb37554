// What a WebGL context can do.
import { WORD_BYTES } from '../bytes';
import type { Capabilities } from '../driver';
import { GROUP_PIXELS } from './runner';
import { ROW } from './texture';

function rendererOf(gl: WebGL2RenderingContext): string {
  const name: string = gl.getParameter(gl.RENDERER) ?? '';
  // Chromium and Safari hide the name behind an extension, which Firefox warns of.
  const unmasked = name.startsWith('WebKit') && gl.getExtension('WEBGL_debug_renderer_info');
  return unmasked ? gl.getParameter(unmasked.UNMASKED_RENDERER_WEBGL) : name;
}

export function capabilitiesOf(gl: WebGL2RenderingContext): Capabilities {
  const side: number = gl.getParameter(gl.MAX_TEXTURE_SIZE);
  if (side < ROW && !gl.isContextLost()) {
    throw new Error(`this browser's WebGL 2 has textures of ${side} texels a side, and kernelc needs ${ROW}`);
  }
  const name = rendererOf(gl);
  return {
    api: 'webgl2',
    name,
    driver: gl.getParameter(gl.VERSION),
    software: /swiftshader|llvmpipe|softpipe|software|basic render/i.test(name),
    arrayBytes: ROW * side * WORD_BYTES,
    texture2d: side,
    texture3d: gl.getParameter(gl.MAX_3D_TEXTURE_SIZE),
    filtersFloats: gl.getExtension('OES_texture_float_linear') !== null,
    bindings: gl.getParameter(gl.MAX_TEXTURE_IMAGE_UNITS),
    maxGroups: [ROW / GROUP_PIXELS, side, 1],
    invocations: 0,
    sharedBytes: 0,
  };
}
