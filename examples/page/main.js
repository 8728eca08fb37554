// Draws kernels/mandelbrot.js, through the modules that `kernelc compile` made of it.

const canvas = document.querySelector('canvas');
const status = document.querySelector('output');
const view = { re: -0.6, im: 0, height: 2.4 };

const hasWebGpu = Boolean(await navigator.gpu?.requestAdapter());
const { default: mandelbrot } = await import(hasWebGpu ? './mandelbrot.wgsl.mjs' : './mandelbrot.webgl2.mjs');

async function draw() {
  try {
    const pixels = await mandelbrot(view, { size: [canvas.width, canvas.height] });
    canvas.getContext('2d').putImageData(new ImageData(new Uint8ClampedArray(pixels), canvas.width), 0, 0);
    status.value = `Drawn with ${hasWebGpu ? 'WebGPU' : 'WebGL 2'}.`;
  } catch (error) {
    status.value = error.message;
  }
}

canvas.addEventListener('click', (event) => {
  view.re += (event.offsetX - canvas.width / 2) * view.height / canvas.height;
  view.im += (event.offsetY - canvas.height / 2) * view.height / canvas.height;
  view.height *= event.shiftKey ? 3 : 1 / 3;
  draw();
});
draw();
