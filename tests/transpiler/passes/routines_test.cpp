// The routines that keep their rare cases out of the common one.
#include "support.hpp"

namespace kernelc::passes_test {
namespace {

/// The kernel's own function, without the routines above it.
std::string kernel_code(const std::string& source, std::vector<std::optional<ParameterType>> parameters = {}) {
  const std::string text = build(source, request_for(std::move(parameters))).text;
  return text.substr(text.find("void kernel("));
}

Shader tuned_picture(const std::string& source) {
  Request request = request_for();
  request.call = Call{.output = {2048, 2048, 1}, .extent = {2048, 2048, 1}};
  request.optimise = Optimise::always;
  return build(source, request);
}

TEST_CASE("tiles: a warp takes a patch only where cells leave a loop at different times") {
  const auto width_with_exit = [](const std::string& exit) {
    const Shader shader =
        tuned_picture("() => { const { x, y } = this.thread; let t = 0.5; for (let i = 0; i < 99; i++) { if (" + exit +
                      ") break; t += Math.exp(x * y * -t); } return t; }");
    return std::get<schedule::Tiles>(shader.schedule).lanes[0];
  };
  CHECK(width_with_exit("t > 9") == 8);
  CHECK(width_with_exit("i > 90") > 8);
}

TEST_CASE("tiles: a routine that lacks an axis is called once for a block's cells along it") {
  const Shader shader = tuned_picture(
      "() => { const { x, y } = this.thread; let s = 0; for (let k = 0; k < 99; k++) s += Math.sin(x * 0.1 * k) * "
      "Math.cos(y * 0.1 * k); return s; }");
  const auto& layout = std::get<schedule::Tiles>(shader.schedule);
  CHECK(count(shader.ir, "sin(") * layout.block(1) == count(shader.ir, "cos(") * layout.block(0));
  CHECK(shader.expected_gain > 2);
}

TEST_CASE("nan witnesses: a chain of min and max has one test") {
  for (const char* source : {"(a, b, c, d) => Math.max(a, b, c, d)", "a => Math.min(Math.max(a, 0), 1)",
                             "(a, b, c) => { const low = Math.min(a, b), same = low; return Math.max(same, c); }"}) {
    const std::string code = kernel_code(source);
    CHECK(count(code, "unlessNan(") == 1);
    CHECK(count(code, "minimum(") + count(code, "maximum(") == 0);
  }
}

TEST_CASE("nan witnesses: a running maximum is tested after its loop") {
  const std::string code =
      kernel_code("a => { let m = -Infinity; for (const v of a) m = Math.max(m, v); return m; }", {array(1)});
  CHECK(count(code, "kernelResult = unlessNan(user_m, user_mWitness)") == 1);
  CHECK(count(code, "unlessNan(") + count(code, "maximum(") == 1);
}

TEST_CASE("nan witnesses: operands with the same sources need no new witness") {
  const std::string code = kernel_code(
      "(a, b) => { const low = Math.min(a, b), also = Math.min(low, 2); return Math.max(Math.min(low, also), "
      "Math.max(low, 1)); }");
  CHECK(count(code, " + abs(") == 1);
}

TEST_CASE("nan witnesses: a lone min, and one that is never NaN, have none") {
  CHECK(count(kernel_code("(a, b) => Math.min(a, b)"), "minimum(") == 1);
  CHECK(count(kernel_code("() => Math.min(Math.max(this.thread.x * 0.3, 1), 9)"), "unlessNan(") == 0);
}

TEST_CASE("hypot: all the sides share one root") {
  CHECK(count(kernel_code("(a, b, c) => Math.hypot(a, b, c)"), "hypotenuse(user_a, user_b, user_c)") == 1);
}

TEST_CASE("remainder: a power of two needs no division") {
  CHECK(count(kernel_code("a => a % 2"), "remainderBy2(user_a)") == 1);
  CHECK(count(kernel_code("a => a % 3 + a % 0.5"), "floatRemainder(") == 2);
}

}  // namespace
}  // namespace kernelc::passes_test
