// The kernels of main.js, which `kernelc compile` puts in one module.

function scatter() {
  return Math.random() < 0.3 ? 1 : 0;
}

// A living cell is 1, and a dead one fades towards 0.
function step(board) {
  const { x, y } = this.thread;
  const height = board.length;
  const width = board[0].length;
  let count = 0;
  for (let dy = -1; dy <= 1; dy++) {
    for (let dx = -1; dx <= 1; dx++) {
      if (board[(y + dy + height) % height][(x + dx + width) % width] === 1) count++;
    }
  }
  return count === 3 || (count === 4 && board[y][x] === 1) ? 1 : 0.9 * board[y][x];
}

function paint(board) {
  const glow = board[this.thread.y][this.thread.x];
  this.color(glow ** 8, glow ** 3, glow);
}
