// Conway's Life, through the modules that `kernelc compile` made of kernels.js. The board never leaves the GPU.

const canvas = document.querySelector('canvas');
const status = document.querySelector('output');

const hasWebGpu = Boolean(await navigator.gpu?.requestAdapter());
const { scatter, step, paint } = await import(hasWebGpu ? './kernels.wgsl.mjs' : './kernels.webgl2.mjs');

try {
  let board = await scatter({}, { keep: true });
  for (let generation = 0; ; generation++) {
    await paint({ board }, { canvas });
    status.value = `Generation ${generation}, on ${hasWebGpu ? 'WebGPU' : 'WebGL 2'}.`;
    await new Promise(requestAnimationFrame);
    const next = await step({ board }, { keep: true });
    board.delete();
    board = next;
  }
} catch (error) {
  status.value = error.message;
}
