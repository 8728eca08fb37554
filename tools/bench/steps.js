// The kernels of page.js. They keep to what gpu.js can compile, so that every contender gets the same text.

function life(board) {
  const width = this.output.x;
  const height = this.output.y;
  let count = 0;
  for (let dy = -1; dy <= 1; dy++) {
    for (let dx = -1; dx <= 1; dx++) {
      count += board[(this.thread.y + dy + height) % height][(this.thread.x + dx + width) % width];
    }
  }
  const self = board[this.thread.y][this.thread.x];
  if (count === 3 || (count === 4 && self === 1)) return 1;
  return 0;
}

function blur(field) {
  let sum = 0;
  for (let dy = -1; dy <= 1; dy++) {
    for (let dx = -1; dx <= 1; dx++) {
      const y = Math.min(Math.max(this.thread.y + dy, 0), this.output.y - 1);
      const x = Math.min(Math.max(this.thread.x + dx, 0), this.output.x - 1);
      sum += field[y][x];
    }
  }
  return sum / 9;
}

function blur4(pixels) {
  const sum = [0, 0, 0, 0];
  for (let dy = -1; dy <= 1; dy++) {
    for (let dx = -1; dx <= 1; dx++) {
      const y = Math.min(Math.max(this.thread.y + dy, 0), this.output.y - 1);
      const x = Math.min(Math.max(this.thread.x + dx, 0), this.output.x - 1);
      const pixel = pixels[y][x];
      sum[0] += pixel[0];
      sum[1] += pixel[1];
      sum[2] += pixel[2];
      sum[3] += pixel[3];
    }
  }
  return [sum[0] / 9, sum[1] / 9, sum[2] / 9, sum[3] / 9];
}

// On WebGPU, gpu.js cannot pass a result of four numbers a cell to a kernel. So there it has a cell for each channel.
function blur4ByChannel(channels) {
  let sum = 0;
  for (let dy = -1; dy <= 1; dy++) {
    for (let dx = -4; dx <= 4; dx += 4) {
      const y = Math.min(Math.max(this.thread.y + dy, 0), this.output.y - 1);
      let x = this.thread.x + dx;
      if (x < 0 || x >= this.output.x) x = this.thread.x;
      sum += channels[y][x];
    }
  }
  return sum / 9;
}
