// Blurs a picture: build/examples/blur kernels/blur.js in.png out.png
#include <iostream>
#include <kernelc/kernelc.hpp>

int main(int argc, char** argv) try {
  if (argc != 4) throw kernelc::Error("usage: blur KERNEL.js IN.png OUT.png");

  const kernelc::Device device;
  const kernelc::Kernel blur = device.load(argv[1]);
  const kernelc::Array image = device.upload(kernelc::read_array(argv[2]));
  const kernelc::Array blurred = blur(image, 4);  // One thread for each of the image's pixels.
  kernelc::write_array(argv[3], blurred.download());
} catch (const kernelc::Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
