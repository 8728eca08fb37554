// One generation of Conway's Life, on a board whose edges meet. A cell above 0.5 is alive, so noise is a start.
//
//   kernelc run kernels/life.js --arg board=random:160,240 --steps 200 --feed board -o life.png

function life(board) {
  const { x, y } = this.thread;
  const height = board.length;
  const width = board[0].length;
  let count = 0;
  for (let dy = -1; dy <= 1; dy++) {
    for (let dx = -1; dx <= 1; dx++) {
      if (board[(y + dy + height) % height][(x + dx + width) % width] > 0.5) count++;
    }
  }
  return count === 3 || (count === 4 && board[y][x] > 0.5);
}
