// A caller's constants, in place of the variables around a kernel.
#include "runtime/devices.hpp"

using namespace kernelc;
using namespace kernelc::testing;

TEST_CASE("a constant replaces the variable of its name, and what is worked out from that follows") {
  const Device& device = shared_device(Backend::compute);
  const auto answer = [&](const std::string& source, const ConstantValue& value = 5) {
    return device.compile(source, {.kernel = "k", .constants = {{"G", value}}})(Grid{1}).download().get(0);
  };
  CHECK(answer("const G = 2; function k() { return G; }") == 5);
  CHECK(answer("const G = 2, H = [G * 2]; function k() { return H[0]; }") == 10);
  CHECK(answer("let G = 2; G++; function k() { return G; }") == 5);
  CHECK(
      answer(
          "const G = 2, k = gpu.createKernel(function () { return this.constants.h; }, { constants: { h: G + 1 } })") ==
      6);
  CHECK(answer("const G = read(), j = gpu.createKernel((a) => a), k = gpu.createPipeline(() => j(G + 1))") == 6);

  // Where the kernel reads `this.constants.G`, that is the one meant, unless the variable needs a value too.
  CHECK(answer("const G = 2; function k() { return 10 * G + this.constants.G; }") == 25);
  CHECK(answer("const G = read(); function k() { return 10 * G + this.constants.G; }") == 55);

  HostArray table(Element::f32, {100});
  for (std::size_t i = 0; i < table.size(); ++i) table.set(i, static_cast<double>(i));
  CHECK(answer("const G = [0]; function k() { return G[99]; }", table) == 99);
  CHECK_THROWS_WITH(answer("const G = [0], H = G[0]; function k() { return H; }", table), has_text("constants[\"H\"]"));
}
