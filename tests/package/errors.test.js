// Each mistake is an Error that names its cause, at the user's own line.
'use strict';
const assert = require('node:assert/strict');
const { describe, test } = require('node:test');
const { FunctionBuilder, GPU, HeadlessGLKernel, Texture, input, outputOf, same } = require('./support');

function detached() {
  const array = new Float32Array(4);
  structuredClone(array.buffer, { transfer: [array.buffer] });
  return array;
}

const copy = function (a) {
  return a[this.thread.x];
};

for (const mode of ['gpu', 'async', 'cpu']) {
  describe(`mode ${mode}`, () => {
    /** An asynchronous kernel must reject, and any other must throw. */
    const fails = (call, cause) => (mode === 'async' ? assert.rejects(call(), cause) : assert.throws(call, cause));

    test('a bad argument is named, and the kernel still works', async () => {
      const kernel = new GPU({ mode }).createKernel(copy, { output: [1] });
      const holdsItself = [];
      holdsItself.push(holdsItself);
      const shrunk = input([1, 2], [2]);
      shrunk.value.pop();
      const causes = [
        [[[1, 2], [3]], /is ragged: \[1\] has 1 elements/],
        [
          [
            [[1], [2]],
            [[3], 4],
          ],
          /is ragged: \[1\]\[1\] is a number/,
        ],
        [[1, [2]], /\[1\] of .* is an array, not a number/],
        [[new Float32Array(200), new Float32Array(201)], /is ragged/],
        [[], /is empty/],
        [[[]], /\[0\] of .* is empty/],
        [new Float32Array(0), /is empty/],
        [detached(), /is detached/],
        [[new Float32Array(4), detached()], /\[1\] of .* is detached/],
        [12n, /is a bigint/],
        [Symbol('a'), /is a symbol/],
        [() => 1, /is a function/],
        [new Map(), /is a Map/],
        [new BigInt64Array(1), /is a BigInt64Array/],
        [new DataView(new ArrayBuffer(4)), /is a DataView/],
        [Promise.resolve([1]), /is a Promise[^]*await it/],
        [[1, '2'], /\[1\] of .* is a string, not a number/],
        [new Array(2), /\[0\] of .* is undefined, not a number/],
        [holdsItself, /more than 4 axes/],
        [shrunk, /no longer has its size/],
        [{ width: 2, height: 2, data: new Uint8Array(4) }, /an image of 2 x 2 is 16 bytes/],
        [{ width: 0, height: 0, data: new Uint8Array(0) }, /empty image/],
      ];
      // These are arguments, but not for this kernel. In cpu mode they mean what they do in JavaScript.
      if (mode !== 'cpu') causes.push(['12', /is a string/], [null, /element of null/], [{ length: 1 }, /an object/]);
      for (const [value, cause] of causes) await fails(() => kernel(value), cause);
      same(await kernel([7]), [7]);
    });

    test('what has been deleted or destroyed says so', async () => {
      const gpu = new GPU({ mode });
      const kernel = gpu.createKernel(copy, { output: [1], pipeline: true, immutable: true });
      const [deleted, kept] = [await kernel([1]), await kernel([2])];
      deleted.delete();
      await fails(() => kernel(deleted), /has been deleted/);
      assert.throws(() => deleted.clone(), /has been deleted/);
      kernel.destroy();
      await fails(() => kernel([1]), /this kernel has been destroyed/);
      same(await kept.toArray(), [2]);

      const other = gpu.createKernel(copy, { output: [1] });
      const pipeline = gpu.createPipeline((a) => other(a));
      gpu.destroy();
      await fails(() => other([1]), /GPU that has been destroyed/);
      await assert.rejects(pipeline([1]), /GPU that has been destroyed/);
      assert.throws(() => gpu.createKernel(copy), /GPU that has been destroyed/);
      if (mode !== 'cpu') await fails(() => kept.toArray(), /GPU that has been destroyed/);
      kept.delete();
      await gpu.destroy();
    });

    if (mode === 'cpu') return;

    test("a device's errors are at the kernel's line, or else at the call's", async () => {
      const gpu = new GPU({ mode });
      const kernel = gpu.createKernel(copy, { output: [1], pipeline: true });
      const foreign = new GPU().createKernel(copy, { output: [1], pipeline: true })([1]);
      await fails(() => kernel(foreign), /errors\.test\.js:.*'a' is a texture of another GPU/);
      await fails(() => kernel(), /'a' of .* is missing/);
      await fails(() => kernel(5), /errors\.test\.js:\d+:\d+: error: .*'a' is a number, not an array/);
      same(await (await kernel([3])).toArray(), [3]);
      await fails(() => kernel.setOutput([2 ** 20, 2 ** 20])([1]), /past the limit/);
      await fails(
        () =>
          gpu.createKernel(
            function () {
              return this.constants.s;
            },
            { output: [1], constants: { s: 'text' } },
          )(),
        /this is a string, where a number is needed/,
      );
    });
  });
}

test('bad settings are named', () => {
  const gpu = new GPU();
  assert.throws(() => new GPU({ mode: 'quantum' }), /mode cannot be 'quantum'/);
  assert.throws(() => new GPU({ device: 99 }), /no GL device 99/);
  assert.throws(() => gpu.createKernel(copy, { bounds: 'wrap' }), /choose one of 'zero'/);
  for (const output of [[], [0], [0.5], [NaN], [1, 1, 1, 1], 4])
    assert.throws(() => gpu.createKernel(copy, { output }), /the output is/);
  assert.throws(
    () =>
      gpu.createKernel(function () {
        return 1;
      })(),
    /no output size/,
  );
  assert.throws(() => gpu.createKernel(copy, { output: [4], graphical: true })([1]), /two sizes/);
  assert.throws(() => gpu.createKernel(), /must be a function/);
  assert.throws(() => gpu.createKernel(copy.bind({})), /bound or built-in/);
  assert.throws(() => gpu.createKernel('1 + 1', { output: [1] })(), /not one function/);
  assert.throws(() => gpu.createKernel('function () { return (; }', { output: [1] })(), /error:/);
  assert.throws(() => input([1, 2, 3], [2, 2]), /needs 4 numbers/);
});

test('a call that could lose an update, or mix up two calls, is refused', async () => {
  const gpu = new GPU();
  const count = gpu.createKernel(
    function (bins) {
      Atomics.add(bins, 0, 1);
    },
    { output: [10], asyncMode: true },
  );
  const bins = new Int32Array(1);
  const first = count(bins);
  await assert.rejects(count(bins), /still being changed/);
  await first;
  await count(bins);
  same(bins, [20]);

  const kernel = gpu.createKernel(copy, { output: [2] });
  assert.throws(() => kernel(Object.defineProperty([1, 2], 1, { get: () => kernel([3, 4])[0] })), /by a getter/);
  await assert.rejects(gpu.createPipeline(() => kernel.exec([1, 2]))(), /inside a pipeline/);
});

test('what a coverage tool adds, and GLSL on the CPU, have their own cures', () => {
  assert.throws(
    () => new GPU().createKernel('() => { cov_1a().s[0]++; return 1; }', { output: [1] })(),
    /coverage tool/,
  );
  const gpu = new GPU({ mode: 'cpu' }).addNativeFunction('one', 'float one() { return 1.0; }');
  assert.throws(() => gpu.createKernel(() => one(), { output: [1] })(), /'one' is GLSL/);
});

test("gpu.js's own machinery says what to use", () => {
  const kernel = new GPU().createKernel(copy);
  assert.throws(() => kernel.toString(), /kernelc compile/);
  assert.throws(() => kernel.setUniform1f('u', 1), /as an argument/);
  assert.throws(() => new GPU({ context: {} }), /cannot be shared/);
  assert.throws(() => new GPU().createKernel(copy, { plugins: [{}] }), /addNativeFunction/);
  assert.throws(
    () => new GPU().createKernel({ functionNodes: [], settings: {} }),
    /the function that it was made from/,
  );
  assert.throws(() => FunctionBuilder.fromKernel(kernel), /kernelc compile/);
  assert.throws(() => new HeadlessGLKernel(copy, {}), /createKernel/);
  assert.throws(() => new Texture({}), /pipeline: true/);
});

describe("the user's own place", () => {
  const report = 'try { kernel(); } catch (error) { console.log(error.message); }';

  test('in a helper from another file, which has a byte-order mark, CRLF and wide characters', () => {
    const output = outputOf({
      'main.mjs': `import { GPU } from 'kernelc';\nimport helpers from './helpers.cjs';\nconst kernel = new GPU().addFunction(helpers.scale).createKernel(() => scale(1), { output: [1] });\n${report}`,
      'helpers.cjs':
        '\uFEFFconst GAIN = 2;\r\nmodule.exports = {\r\n  /* 🙂 */ scale(θ) { return θ * GAIN; },\r\n};\r\n',
    });
    assert.deepEqual(output.split('\n'), [
      "helpers.cjs:3:33: error: unknown name 'GAIN'",
      '    3 |   /* 🙂 */ scale(θ) { return θ * GAIN; },',
      `      | ${' '.repeat(32)}^~~~`,
      "main.mjs:3:72: note: in 'scale', called here with a number",
      '    3 | const kernel = new GPU().addFunction(helpers.scale).createKernel(() => scale(1), { output: [1] });',
      `      | ${' '.repeat(71)}^~~~~~~~`,
      'help: a kernel cannot see the names around its function; pass it as an argument, or give the setting constants: { GAIN } and read this.constants.GAIN',
    ]);
  });

  test('where the same text stands twice', () => {
    const body = 'function () {\n  return missing;\n}';
    const output = outputOf(
      `const { GPU } = require('kernelc');\nconst a = ${body}, b = ${body};\nconst kernel = new GPU().createKernel(a, { output: [1] });\n${report}`,
    );
    assert.match(output, /^main\.js:3:10: error/);
  });

  test('in a string, and in GLSL', () => {
    const start = "const gpu = new (require('kernelc').GPU)();\n";
    assert.match(
      outputOf(
        `${start}const kernel = gpu.createKernel(\`function () {\n return missing; }\`, { output: [1] });\n${report}`,
      ),
      /^main\.js:3:9: error/,
    );
    assert.match(
      outputOf(`${start}const kernel = gpu.createKernel('() => ' + 'missing', { output: [1] });\n${report}`),
      /^main\.js \(the string at line 2\):1:7: error/,
    );
    const native = "gpu.addNativeFunction('f', `float f(float v) {\n  return v * missing;\n}`);\n";
    assert.match(
      outputOf(`${start}${native}const kernel = gpu.createKernel(() => f(1), { output: [1] });\n${report}`),
      /^main\.js:3:\d+: error/,
    );
  });

  test('in the source of a compiled file', () => {
    const source =
      "import { GPU } from 'kernelc';\n\ntype Unused = number;\n\nconst kernel = new GPU().createKernel(function (): number { return (missing as number); }, { output: [1] });\n";
    const { transpileModule } = require('typescript');
    const { outputText } = transpileModule(source + report, {
      fileName: 'main.ts',
      compilerOptions: { inlineSourceMap: true, inlineSources: true },
    });
    assert.match(
      outputOf({ 'main.js': outputText }, { flags: ['--enable-source-maps'] }),
      /^main\.ts:5:\d+: error.*\n.*missing as number/,
    );
  });
});

test('a kernel that would lose arguments, or take true for 1, is refused', () => {
  const make = (body) => new GPU().createKernel(body, { output: [1] });
  assert.throws(() => make((...values) => values[0] + values[1])(1, 2), /cannot have a rest parameter/);
  assert.throws(() => make((a) => a[0] === true)([true, 2]), /'a' holds both numbers and booleans/);
});

test('ids and time stamps that floats would spoil are refused, and other large numbers are not', () => {
  const gap = (rows) => rows[1][0] - rows[0][0];
  const prices = [1700000000.25, 1700000001.25].map((time) => [time, 0.5]);
  const kernel = new GPU().createKernel(gap, { output: [1] });
  assert.throws(
    () => kernel(prices),
    /errors.test.js:\d+[^]*'rows' .* cannot tell its 1700000000.25 from 1700000001.25/,
  );
  same(new GPU({ doubles: true }).createKernel(gap, { output: [1] })(prices), [1]);
  same(kernel(prices.map((row) => Float32Array.from(row))), [0]);
  const beside = (other) => [16777216, 16777217].map((id) => [id, other]);
  assert.throws(() => kernel(beside(0.5)), /would make its 16777217 16777216/);
  same(kernel(beside(Infinity)), [1]);
  for (const others of [
    [999999999, 2 ** 31 - 1, Number.MAX_SAFE_INTEGER, 1.496e11],
    [123456789, 4.5e12 + 0.25],
    [Number.MAX_VALUE],
  ])
    same(kernel([1, 3].map((first) => [first, 0.5, ...others])), [2]);
});
