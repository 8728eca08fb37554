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
  CHECK_THAT(module, has_text("export const size = [640, 480];") && has_text("var host="));
  CHECK_THAT(module, !has_text("\nimport "));
  CHECK_THAT(module, has_text("Signature::parameters") && !has_text("--arg"));
}

TEST_CASE("an ES module exports several kernels by name") {
  const Request request{.target = *target_named("wgsl")};
  const auto named = [](const std::string& name, const Request& own) {
    return ExportedKernel{.name = name, .shader = exported_shader(own), .request = own};
  };
  const ExportedKernel first = named("first", request);
  const std::string module = es_module({first, named("size", request)});
  CHECK_THAT(module, has_text("export { kernel0 as first };") && has_text("export { kernel1 as size };"));
  CHECK_THAT(module, !has_text("export default"));

  CHECK_THROWS_WITH(es_module({first, first}), has_text("two kernels as 'first'"));
  CHECK_THROWS_WITH(es_module({first, named("", request)}), has_text("one has none"));
  CHECK_THROWS_WITH(es_module({first, named("then", request)}), has_text("cannot export 'then'"));
  CHECK_THROWS_WITH(es_module({first, named("other", {.target = *target_named("webgl2")})}), has_text("same target"));
  CHECK_THROWS_WITH(es_module({}), has_text("needs a kernel"));
}

TEST_CASE("an ES module is refused for a shader that a page cannot run") {
  const Request desktop{.target = *target_named("compute")};
  CHECK_THROWS_WITH(es_module(exported_shader(desktop), desktop), has_text("wgsl or webgl2"));
  const Request sum{.signature = {.reduce = Reduce::sum}, .target = *target_named("wgsl")};
  CHECK_THROWS_WITH(es_module(exported_shader(sum), sum), has_text("cannot reduce"));
}
