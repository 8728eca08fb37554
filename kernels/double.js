// A gpu.js script as it stands: doubles each number, and gives 0 for a negative one.
//
//   kernelc run kernels/double.js --arg data=[1,-2,3] --size 3

const kernel = gpu.createKernel(function(data) {
    if (data[this.thread.x] < 0) { return 0; }
    return data[this.thread.x] * 2;
}).setOutput([100]);
