// Kernels from machine learning, statistics, imaging and graphics, as their users write them: one thread a cell.

function matvec(matrix, vector) {
  let sum = 0;
  for (let k = 0; k < vector.length; k++) sum += matrix[this.thread.x][k] * vector[k];
  return sum;
}

function columnMeans(table) {
  let sum = 0;
  for (let row = 0; row < table.length; row++) sum += table[row][this.thread.x];
  return sum / table.length;
}

function softmax(scores) {
  const row = scores[this.thread.y];
  let largest = -Infinity;
  for (let i = 0; i < row.length; i++) largest = Math.max(largest, row[i]);
  let sum = 0;
  for (let i = 0; i < row.length; i++) sum += Math.exp(row[i] - largest);
  return Math.exp(row[this.thread.x] - largest) / sum;
}

function layerNorm(values, gain, bias) {
  const { x, y } = this.thread;
  const n = this.output.x;
  let mean = 0;
  for (let i = 0; i < n; i++) mean += values[y][i];
  mean /= n;
  let variance = 0;
  for (let i = 0; i < n; i++) {
    const difference = values[y][i] - mean;
    variance += difference * difference;
  }
  return (values[y][x] - mean) / Math.sqrt(variance / n + 1e-5) * gain[x] + bias[x];
}

// Sorts the 5×5 neighbourhood as far as its middle.
function median(image) {
  const near = new Float32Array(25);
  for (let dy = 0; dy < 5; dy++) {
    for (let dx = 0; dx < 5; dx++) {
      const y = Math.min(Math.max(this.thread.y + dy - 2, 0), this.output.y - 1);
      const x = Math.min(Math.max(this.thread.x + dx - 2, 0), this.output.x - 1);
      near[dy * 5 + dx] = image[y][x];
    }
  }
  for (let i = 0; i <= 12; i++) {
    for (let j = i + 1; j < 25; j++) {
      const low = Math.min(near[i], near[j]);
      near[j] = Math.max(near[i], near[j]);
      near[i] = low;
    }
  }
  return near[12];
}

// A matrix in compressed sparse rows, times a vector.
function sparseRows(starts, columns, values, vector) {
  const row = this.thread.x;
  let sum = 0;
  for (let i = starts[row]; i < starts[row + 1]; i++) sum += values[i] * vector[columns[i]];
  return sum;
}

function nearestCentre(points, centres) {
  const point = points[this.thread.x];
  let nearest = 0;
  let least = Infinity;
  for (let c = 0; c < centres.length; c++) {
    let distance = 0;
    for (let i = 0; i < point.length; i++) {
      const difference = point[i] - centres[c][i];
      distance += difference * difference;
    }
    if (distance < least) {
      least = distance;
      nearest = c;
    }
  }
  return nearest;
}

// The distance to a floor with a ball on every whole point of it.
function scene(x, y, z) {
  const ball = Math.hypot(x - Math.round(x), y - 0.3, z - Math.round(z)) - 0.3;
  return Math.min(ball, y);
}

function rayMarch(steps) {
  const u = (this.thread.x - this.output.x / 2) / this.output.y;
  const v = (this.thread.y - this.output.y / 2) / this.output.y - 0.4;
  const length = Math.hypot(u, v, 1);
  const dx = u / length;
  const dy = v / length;
  const dz = 1 / length;
  let travelled = 0;
  for (let step = 0; step < steps; step++) {
    const distance = scene(0.4 + dx * travelled, 1.5 + dy * travelled, dz * travelled);
    if (distance < 0.001 || travelled > 40) break;
    travelled += distance;
  }
  return Math.exp(-0.1 * travelled);
}

function transpose(matrix) {
  return matrix[this.thread.x][this.thread.y];
}

// A 3×3 convolution layer with no padding. thread.z is the output's channel.
function convLayer(input, weights, bias) {
  const { x, y, z } = this.thread;
  let sum = bias[z];
  for (let channel = 0; channel < input.length; channel++) {
    for (let j = 0; j < 3; j++) {
      for (let i = 0; i < 3; i++) sum += input[channel][y + j][x + i] * weights[z][channel][j][i];
    }
  }
  return sum;
}

// Each row of `waves` holds two directions.
function sines(waves) {
  const u = this.thread.x * 0.02;
  const v = this.thread.y * 0.02;
  let height = 0;
  for (let i = 0; i < waves.length; i++) {
    const wave = waves[i];
    height += Math.sin(wave[0] * u + wave[1] * v) * Math.cos(wave[2] * u - wave[3] * v);
  }
  return height;
}
