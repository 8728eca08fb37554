// That a driver is given no more code, and no longer arrays, than a kernel needs.
#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <string>

#include "support.hpp"

using namespace kernelc;
using namespace kernelc::passes_test;

namespace {

Call call_with(std::int64_t length) { return {.arguments = {{.shape = {length}}}}; }

Shader for_mesa(const std::string& body, std::int64_t length) {
  Request request = request_for({array(1)});
  request.target.quirks.loop_budget = known_loop_budget;
  request.target.quirks.max_private_array = 512;
  request.call = call_with(length);
  return build("function k(a) { let s = a[0]; " + body + " return s; }", request);
}

std::string repeated(const std::string& text, int times) {
  std::string all;
  for (int i = 0; i < times; ++i) all += text;
  return all;
}

std::string with_helper(int terms, const std::string& calls) {
  const std::string helper =
      "function f(p) { let d = 0.75; " + repeated("d = d * p[0] - p[1] * d * d;", terms) + " return d; }";
  return build(helper + "function k(x, y) { " + calls + " }").text;
}

}  // namespace

TEST_CASE("short loops: loops over a small array are not repeated, and the shader says how small") {
  const std::string loops = repeated("for (let i = 0; i < a.length; i++) s += a[i] * 0.75;", 5);
  const Shader small = for_mesa(loops, 4);
  CHECK(count(small.text, "0.75") == 5);
  CHECK(small.reflection.faults.empty());
  CHECK(assumptions_hold(small.reflection, call_with(2000)));
  CHECK_FALSE(assumptions_hold(small.reflection, call_with(20000)));

  const Shader large = for_mesa(loops, 20000);
  CHECK(count(large.text, "0.75") == 15);
  CHECK(assumptions_hold(large.reflection, call_with(20000)));
}

TEST_CASE("loop budget: only the loops that would overrun their share are repeated") {
  const Shader mixed =
      for_mesa(repeated("for (let i = 0; i < 100; i++) s *= 0.75;", 5) + "while (s > 1) s *= 0.25;", 1);
  CHECK(count(mixed.text, "0.75") == 5);
  CHECK(count(mixed.text, "0.25") == 18);

  const std::string sixty = "for (let i = 0; i < 60; i++)";
  CHECK(count(for_mesa(repeated(sixty, 2) + "s *= 0.75;", 1).text, "0.75") == 1);
  CHECK(count(for_mesa(repeated(sixty, 3) + "s *= 0.75;", 1).text, "0.75") == 4);
}

TEST_CASE("loop budget: a long row of loops has some within a loop of one turn") {
  const auto wrappers = [](int loops) {
    return count(for_mesa(repeated("for (let i = 0; i < 100; i++) s *= 0.75;", loops), 1).text, "int once");
  };
  CHECK(wrappers(6) == 0);
  CHECK(wrappers(20) == 3);
}

TEST_CASE("scratch: a long local array lies in a buffer") {
  const auto with_array = [](int length) {
    return for_mesa(fmt::format("const t = new Float32Array({}); t[s] = 1; s = t[a[1]];", length), 2);
  };
  CHECK(with_array(512).reflection.scratch_bytes == 0);
  const Shader shader = with_array(8000);
  CHECK_THAT(shader.text, !has_text("[8000]"));
  CHECK(shader.reflection.scratch_bytes == 8000 * 4 * shader.reflection.workgroup[0]);
  CHECK(std::ranges::count(shader.reflection.bindings, Binding::Kind::scratch, &Binding::kind) == 1);
}

TEST_CASE("roll calls: what one turn sets for the next is declared outside the loop") {
  const std::string text = with_helper(500, "const q = [f([x, y]), y]; return f([y, x]) + f(q);");
  REQUIRE_THAT(text, has_text("for (int turn"));
  CHECK(text.find("float user_q_0 = 0.0;") < text.find("for (int turn"));
}

TEST_CASE("roll calls: a large helper that is called again and again is in the shader once") {
  const auto copies = [](int terms, const std::string& calls) { return count(with_helper(terms, calls), "0.75"); };
  const std::string gradient = "return [f([x + 1, y]) - f([x - 1, y]), f([x, y + 1]) - f([x, y - 1])];";
  CHECK(copies(500, gradient) == 1);
  CHECK(copies(5, gradient) == 4);
  CHECK(copies(500, "const v = f([x, y]); if (v > 1) return 0; return f([y, x]) + f([v, v]);") == 3);
}
