// k-means, on a table that has the columns x and y. It repeats until no centre moves.
//
//   kernelc run kernels/kmeans.js --arg points=kernels/points.csv --arg k=3

const nearest = gpu.createKernel(function (points, centres, count) {
  const { x, y } = points[this.thread.x];
  let label = 0;
  let distance = Infinity;
  for (let c = 0; c < count; c++) {
    const away = Math.hypot(x - centres[c][0], y - centres[c][1]);
    if (away < distance) [label, distance] = [c, away];
  }
  return { label, distance };
});

const gather = gpu.createKernel(function (points, labels, sums, sizes) {
  const label = labels[this.thread.x];
  sums[label][0] += points[this.thread.x].x;
  sums[label][1] += points[this.thread.x].y;
  sizes[label] += 1;
});

// A centre that has no points stays where it is.
const means = gpu.createKernel(function (sums, sizes, centres) {
  const c = this.thread.x;
  const [x, y] = centres[c];
  const centre = sizes[c] > 0 ? [sums[c][0] / sizes[c], sums[c][1] / sizes[c]] : [x, y];
  return { centre, moved: Math.hypot(centre[0] - x, centre[1] - y) };
});

const kmeans = gpu.createPipeline(function (points, k, tolerance = 1e-4, mostTurns = 100) {
  // Each centre starts at the point that is furthest from those before it.
  let centres = this.zeros([k, 2]);
  for (let c = 0; c < k; c++) {
    const { x, y } = points[c === 0 ? 0 : this.argmax(nearest(points, centres, c).distance)];
    centres[c][0] = x;
    centres[c][1] = y;
  }

  for (let turn = 1; ; turn++) {
    const sums = this.zeros([k, 2]);
    const sizes = this.zeros([k], 'i32');
    gather(points, nearest(points, centres, k).label, sums, sizes);
    const { centre, moved } = means(sums, sizes, centres);
    centres = centre;
    if (this.max(moved) <= tolerance || turn === mostTurns) return { centres, sizes };
  }
});
