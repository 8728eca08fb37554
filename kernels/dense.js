// A neural network's dense layer: a row of `inputs` is one sample, and a row of `weights` one neuron.
//
//   kernelc run kernels/dense.js --arg inputs=random:256,784 --arg weights=random:128,784 --arg biases=random:128 \
//     --size 128,256 --explain -o activations.npy

const relu = (value) => Math.max(value, 0);

function dense(inputs, weights, biases) {
  const sample = inputs[this.thread.y];
  const neuron = weights[this.thread.x];
  let sum = biases[this.thread.x];
  for (let i = 0; i < sample.length; i++) sum += sample[i] * neuron[i];
  return relu(sum);
}
