// Kernels of kernels.js and field.js, written with array methods.

function matmul(a, b) {
  return a[this.thread.y].reduce((sum, value, k) => sum + value * b[k][this.thread.x], 0);
}

function softmax(scores) {
  const row = scores[this.thread.y];
  const largest = row.reduce((a, b) => Math.max(a, b), -Infinity);
  const weights = row.map((score) => Math.exp(score - largest));
  return weights[this.thread.x] / weights.reduce((a, b) => a + b, 0);
}
