// Results that take more attachments than one draw of a fragment shader has, or leave none for a fault.
'use strict';

const ramp = `function ramp(first) {
  const r = new Array(16).fill(0);
  for (let i = 0; i < 16; i++) r[i] = first + i;
  return r;
}`;

const ramps = (count) => `${ramp}
function kernel(a) {
  const v = a[this.thread.x];
  return { ${Array.from({ length: count }, (_, i) => `r${i}: ramp(v + ${16 * i})`).join(', ')} };
}`;

const checked = { entry: 'kernel', args: { a: [100, 200, 300] }, flags: ['--bounds', 'error'] };
const expected = (count) => Object.fromEntries(Array.from({ length: count }, (_, r) =>
  [`r${r}`, checked.args.a.map((v) => Array.from({ length: 16 }, (__, i) => v + 16 * r + i))]));

module.exports = [1, 2, 3].flatMap((count) => [
  { ...checked, name: `${16 * count}-words`, source: ramps(count), size: [3], tolerance: 0, expected: expected(count) },
  { ...checked, name: `${16 * count}-words-and-a-fault`, source: ramps(count), size: [4], error: { line: 7, says: /index 3 is outside 'a'/ } },
]);
