// What a shader for a web page must keep to, since its driver is not known.

#include <fmt/format.h>

#include "transpiler/passes/support.hpp"

using namespace kernelc;
using namespace kernelc::passes_test;

namespace {

std::string with_local_array(int length) {
  return fmt::format(
      "function k(a) {{\n  const t = new Int32Array({0});\n  for (let i = 0; i < {0}; i++) t[i] = i * a[0];\n"
      "  return t[a[1]];\n}}",
      length);
}

}  // namespace

TEST_CASE("pages: a local array that WebGL would reject is refused at its line") {
  const Request request = request_for({}, "webgl2");
  CHECK(build(with_local_array(16000), request).diagnostics.empty());
  CHECK_THROWS_WITH(build(with_local_array(16384), request),
                    has_text("kernel.js:2:") && has_text("WebGL has room for 64000"));
}

TEST_CASE("pages: local arrays past what WGSL promises get a warning at the largest") {
  const Request request = request_for({}, "wgsl");
  CHECK(build(with_local_array(2048), request).diagnostics.empty());
  const auto warnings = build(with_local_array(2049), request).diagnostics;
  REQUIRE(warnings.size() == 1);
  CHECK(warnings.front().location.line == 2);
  CHECK_THAT(warnings.front().message, has_text("8196 bytes"));
}

TEST_CASE("pages: WebGL's short loops are written out") {
  const auto loops_in = [](const std::string& loop, const char* target = "webgl2") {
    return count(build("(a, n) => { let s = 0; " + loop + " return s; }", request_for({}, target)).text, "for (");
  };
  const std::string stencil = "for (let i = -1; i <= 1; i++) for (let j = 4; j > 0; j -= 2) s += a[i][j];";
  CHECK(loops_in(stencil) == 0);
  CHECK(loops_in(stencil, "fragment") == 2);
  CHECK(loops_in("for (let i = 0; i < 6; i++) s += a[i];") == 1);
  CHECK(loops_in("for (let i = 0; i < 3; i++) { if (a[i] > n) break; s += a[i]; }") == 1);
  CHECK(loops_in("for (let i = 0; i < 3; i++) { if (a[i] > n) i++; s += a[i]; }") == 1);
}

TEST_CASE("pages: a pixel's channels come in one fetch, where the host can bind them so") {
  const auto shader_for = [](const std::string& sum, int channels = 4, bool can_bind = true) {
    ParameterType pixels = array(2);
    pixels.last_axis = channels;
    Request request = request_for({pixels, whole}, "webgl2");
    request.target.features.quad_textures = can_bind;
    return build("(a, n) => { const p = a[this.thread.x]; return " + sum + "; }", request);
  };
  const auto kind_of = [](const Shader& shader) { return shader.reflection.bindings.at(0).kind; };
  const Shader shader = shader_for("p[0] + p[1] * p[3] + a[n][2]");
  CHECK(kind_of(shader) == Binding::Kind::texels);
  CHECK(count(shader.text, "= user_a_at(") == 2);
  CHECK(kind_of(shader_for("p[0] + p[n]")) == Binding::Kind::input);
  CHECK(kind_of(shader_for("p[0] + p[1]", 3)) == Binding::Kind::input);
  CHECK(kind_of(shader_for("p[0] + p[1]", 4, false)) == Binding::Kind::input);
}

TEST_CASE("pages: each array in shared memory counts as a multiple of 16 bytes") {
  const auto shared_arrays = [](std::int64_t first, std::int64_t second) {
    Request request = request_for({array(1, Element::i32), array(1, Element::i32)}, "wgsl");
    request.call = Call{.output = {999, 1, 1}, .extent = {999, 1, 1}, .arguments = {{{first}}, {{second}}}};
    request.optimise = Optimise::if_faster;
    const char* source = "function k(h, g) { Atomics.add(h, this.thread.x, 1); Atomics.add(g, this.thread.x, 1); }";
    return count(build(source, request).text, "var<workgroup>");
  };
  CHECK(shared_arrays(2047, 2048) == 2);
  CHECK(shared_arrays(2047, 2049) == 1);
}
