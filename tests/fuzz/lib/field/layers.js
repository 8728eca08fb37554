// Convolution and pooling layers, on grids of three axes.
'use strict';
const { assign, number } = require('../builder');
const { statement } = require('../tree');

function layers(k) {
  const { random } = k;
  const [width, height] = [k.size([4, 7, 16, 19, 34], [56, 126, 128]), k.size([3, 8, 11], [56, 100])];
  const [inputs, outputs] = [k.size([1, 3, 4, 9, 16], [3, 32, 64, 100]), k.size([2, 5, 8, 17], [16, 48, 64])];
  const [across, up] = random.pick([[3, 3], [3, 3], [3, 3], [1, 1], [2, 2], [5, 5], [3, 1], [1, 4]]);
  const [stride, dilation] = [random.pick([1, 1, 1, 2]), random.pick([1, 1, 1, 1, 2])];
  const isPadded = random.chance(0.5);
  const isDepthwise = random.chance(0.15);
  const isChannelLast = random.chance(0.25);
  const [column, row, channel] = isChannelLast ? ['y', 'z', 'x'] : ['x', 'y', 'z'];

  const axis = (thread, counter, cells, taps) => ({
    length: (cells - 1) * stride + 1 + (isPadded ? 0 : (taps - 1) * dilation),
    at: `${thread}${stride > 1 ? ` * ${stride}` : ''} + ${counter}${dilation > 1 ? ` * ${dilation}` : ''}${isPadded ? ` - ${taps >> 1}` : ''}`,
  });
  const [u, v] = [axis(column, 'i', width, across), axis(row, 'j', height, up)];
  const isGuarded = isPadded && random.chance(0.6);
  const [left, top] = [u, v].map(({ length, at }) => (isPadded && !isGuarded ? k.edges(length)(at) : at));
  const [depth, source] = isDepthwise ? [outputs, channel] : [inputs, 'c'];
  const image = k.input('image', isChannelLast ? [v.length, u.length, depth] : [depth, v.length, u.length]);
  const pixel = () => (isChannelLast ? image(top, left, source) : image(source, top, left));

  const lengths = { [channel]: outputs, c: inputs, j: up, i: across };
  const order = (isChannelLast ? ['j', 'i', 'c', channel] : [channel, 'c', 'j', 'i']).filter((name) => name !== 'c' || !isDepthwise);
  const weights = k.input('weights', order.map((name) => lengths[name]));
  const weight = () => weights(...order);
  const step = random.choose([
    [6, () => assign('sum += @0 * @1', pixel(), weight())],
    [2, () => assign('sum += @0', k.formula(pixel, weight))],
    [isDepthwise ? 4 : 0.3, () => statement('sum = Math.max(sum, @0);', pixel())],
  ]);
  const inside = `${u.at} >= 0 && ${u.at} < ${u.length} && ${v.at} >= 0 && ${v.at} < ${v.length}`;
  const turn = isGuarded ? statement(random.pick([`if (${inside}) {\n@0\n}`, `if (!(${inside})) continue;\n@0`]), step) : step;
  const counters = random.pick([['c', 'j', 'i'], ['c', 'j', 'i'], ['j', 'i', 'c']]).filter((name) => order.includes(name));
  const loops = counters.reduceRight((body, name) => k.loop(name, 0, k.count(lengths[name], ...weights.lengths(order.indexOf(name))), body), turn);

  const start = statement('let sum = @0;', random.chance(0.5) ? k.input('bias', [outputs])(channel) : number('0'));
  return k.make(isChannelLast ? [outputs, width, height] : [width, height, outputs], [k.early('z === 1'), start, loops], [k.shaped(number('sum'))]);
}

module.exports = { layers };
