// A pipeline of four cell-by-cell kernels. Nothing else reads the values between them.

const blend = gpu.createKernel(function (a, b) {
  return 0.75 * a[this.thread.x] + 0.25 * b[this.thread.x];
});

const shift = gpu.createKernel(function (a, offset) {
  return a[this.thread.x] - offset;
});

const rectify = gpu.createKernel(function (a) {
  return Math.max(a[this.thread.x], 0);
});

const square = gpu.createKernel(function (a) {
  return a[this.thread.x] * a[this.thread.x];
});

const chain = gpu.createPipeline(function (a, b, offset) {
  return square(rectify(shift(blend(a, b), offset)));
});
