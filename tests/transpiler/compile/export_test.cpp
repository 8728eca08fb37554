// A shader's reflection and its ES module, through the C++ API. tests/browser runs the modules.
#include "kernelc/export.hpp"

#include "support/catch.hpp"

using namespace kernelc;

namespace {

Shader exported_shader(const Request& request) {
  const Script script({{"k.js", "function k(a, n) { return a[this.thread.y][this.thread.x] * n; }"}});
  return compile(script, script.find(), request);
}

}  // namespace

TEST_CASE("reflection's JSON gives each input's type") {
  const ParameterType bytes{.kind = ParameterType::Kind::array, .element = Element::u8, .rank = 2};
  const Request request{.signature = {.parameters = {bytes, ParameterType{.scalar = ScalarType::i32}}},
                        .target = *target_named("wgsl")};
  const std::string json = reflection_json(exported_shader(request).reflection, -1);
  CHECK_THAT(json, has_text(R"({"name":"a","origin":"parameter","kind":"array","type":"u8[][]")"));
  CHECK_THAT(json, has_text(R"({"name":"n","origin":"parameter","kind":"scalar","type":"i32"})"));
}

TEST_CASE("an ES module stands alone, and words its remedies for the front end that made it") {
  const Request request{.target = *target_named(GENERATE("wgsl", "webgl2"))};
  const std::string module = es_module(exported_shader(request), request, {640, 480});
  CHECK_THAT(module, has_text("export const size = [640, 480];") && has_text("function makeCall("));
  CHECK_THAT(module, !has_text("\nimport "));
  CHECK_THAT(module, has_text("Signature::parameters") && !has_text("--arg"));
}

TEST_CASE("an ES module is refused for a shader that a page cannot run") {
  const Request desktop{.target = *target_named("compute")};
  CHECK_THROWS_WITH(es_module(exported_shader(desktop), desktop), has_text("wgsl or webgl2"));
  const Request sum{.signature = {.reduce = Reduce::sum}, .target = *target_named("wgsl")};
  CHECK_THROWS_WITH(es_module(exported_shader(sum), sum), has_text("cannot reduce"));
}
