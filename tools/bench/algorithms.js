const sums = gpu.createPipeline(function (values, axis) {
  return this.sum(values, axis);
});

const totals = gpu.createPipeline(function (values) {
  return this.cumsum(values);
});

const ordered = gpu.createPipeline(function (values) {
  return this.sort(values);
});
