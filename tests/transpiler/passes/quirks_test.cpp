// That each cure for a driver's fault is applied where it is needed, and not elsewhere. A software renderer is right
// without them, so only tools/gpu-check.sh can show that they work.
#include <string>

#include "support.hpp"

namespace kernelc::passes_test {

namespace {

std::string text_of(const std::string& source, const char* target = "compute") {
  return build(source, request_for({}, target)).text;
}

Request with_few_slots(const char* target) {
  Request request = request_for({}, target);
  request.target.local_array_slots = 4000;
  return request;
}

std::string histogram(int bins) {
  return "n => {\nconst t = new Int32Array(" + std::to_string(bins) + ");\nt[n]++; return t[this.thread.x]; }";
}

/// A binary search, written out.
std::string search(int steps, const std::string& start) {
  std::string source = "a => { let at = " + start + ", stride = 4194304;";
  for (int step = 0; step < steps; ++step) source += "stride *= 0.5; if (a[at + stride] < 1) at += stride;";
  return source + "return at; }";
}

}  // namespace

TEST_CASE("quirks: a compute shader returns after a loop, and a fragment shader from within it") {
  const std::string source = "a => { for (let i = 0; i < 9; i++) if (a[i] > 0) return i; return -1; }";
  CHECK_THAT(text_of(source), has_text("returns = true;\n      break;") && has_text("if (returns) {\n    return;"));
  CHECK_THAT(text_of(source, "fragment"), has_text("kernelResult = float(user_i);\n      return;"));
  CHECK_THAT(text_of(source, "wgsl"), !has_text("returns"));
}

TEST_CASE("quirks: a loop's bound is hidden if it may have a fraction that the driver can see") {
  const auto loop_to = [](const std::string& bound) {
    return text_of("n => { let sum = n; for (let i = 0; i < " + bound + "; i++) sum *= n; return sum; }");
  };
  CHECK_THAT(loop_to("Math.min(2.25, 4)"), has_text("hidden("));
  CHECK_THAT(loop_to("3"), !has_text("hidden("));
  CHECK_THAT(loop_to("n"), !has_text("hidden("));
  CHECK_THAT(text_of("v => { while (v > 1.5) v *= 0.5; return v; }"), !has_text("hidden("));
}

TEST_CASE("quirks: a local array's index is clamped, once") {
  const std::string source = "n => { const v = [n, 0, 0, 0]; if (n === 0) return v[9]; return 1; }";
  for (const char* target : {"compute", "fragment"})
    CHECK_THAT(text_of(source, target), has_text("user_v[int(min(uint(i), 3u))]"));
}

TEST_CASE("quirks: local arrays that a driver has no room for go to a buffer, or are packed, or are refused") {
  CHECK_THAT(build(histogram(3000), with_few_slots("compute")).text, has_text("int user_t[3000]"));
  CHECK_THAT(build(histogram(16384), with_few_slots("compute")).text, has_text("scratch[") && !has_text("user_t["));
  CHECK_THAT(build(histogram(16000), with_few_slots("fragment")).text, has_text("uvec4 user_t[4000]"));
  CHECK_THROWS_WITH(build(histogram(16001), with_few_slots("fragment")),
                    has_text("kernel.js:2:") && has_text("use the compute back end"));
  CHECK_THAT(text_of(histogram(16384), "fragment"), has_text("uvec4 user_t[4096]"));
}

TEST_CASE("quirks: a float with very many paths back to whole numbers is hidden") {
  CHECK(count(text_of(search(22, "-1")), "user_at = hidden(") == 1);
  CHECK(count(text_of(search(22, "this.thread.x")), "user_at = hidden(") == 1);
  CHECK_THAT(text_of(search(6, "-1")), !has_text("hidden("));
  CHECK_THAT(text_of(search(22, "a[0]")), !has_text("hidden("));
}

TEST_CASE("builtins: only an angle that may be large is reduced in words") {
  CHECK_THAT(text_of("v => Math.sin(v)"), has_text("highProduct"));
  CHECK_THAT(text_of("() => Math.sin(Math.random() * 2 * Math.PI)"), !has_text("highProduct"));
}

}  // namespace kernelc::passes_test
