// Loops that are mostly Math: ray marching, and sums of waves. They round, so they are held only to the untuned bits.
'use strict';
const { number } = require('../builder');
const { statement } = require('../tree');

const CALLS = ['Math.hypot(@0, @1)', 'Math.hypot(@0, @1, 0.3)', '(@0 - Math.round(@0) + @1)', 'Math.min(@0, @1)', 'Math.max(@0, @1, -1)',
  'Math.sin(@0) * Math.cos(@1)', 'Math.sin(@0 * 1000 + @1)', 'Math.exp(-Math.abs(@0)) * @1', '@0 / (@1 + 0.1)', '(@0 % 1.5 - @1)', 'Math.atan2(@0, @1)'];

function routines(k) {
  const { random } = k;
  k.inexact = true;
  const grid = [k.size([9, 32, 67], [1000, 1920]), k.size([5, 16, 19], [600, 1080])];
  const turns = k.size([3, 16, 37], [8, 32, 64]);
  const table = k.input('a', [turns, 2]);
  const leaves = [() => number('u'), () => number('v'), () => number('(u * t)'), () => number('(v + t)'), () => table('i', random.int(0, 1))];
  const call = (depth) => (depth === 0 ? random.pick(leaves)() : number(random.pick(CALLS), call(random.int(0, depth - 1)), call(depth - 1)));
  const turn = random.chance(0.5)
    ? statement('const d = @0;\nif (Math.abs(d) < 0.01 || t > 20) break;\nt += Math.abs(d) * 0.5;', call(2))
    : statement('total += @0;', call(2));
  const start = statement('const u = (x - this.output.x / 2) / this.output.y;\nconst v = y * 0.05;\nlet t = 0.5;\nlet total = 0;');
  return k.make(grid, [start, k.early(), k.loop('i', 0, k.count(turns), turn)], ['t', 'total']);
}

module.exports = { routines };
