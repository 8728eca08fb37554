// Which kernels a script has, with what settings, and how its pipelines run.
#include "kernelc/pipeline.hpp"
#include "support.hpp"

using namespace kernelc;
using namespace kernelc::test;

namespace {

std::string names(const std::vector<Entry>& entries) {
  std::vector<std::string> parts;
  parts.reserve(entries.size());
  for (const Entry& entry : entries)
    parts.push_back(fmt::format("{}({})", entry.name, fmt::join(entry.parameters, ",")));
  return fmt::format("{}", fmt::join(parts, " "));
}

std::string output_of(const std::string& text) {
  const Entry entry = script_of(text).entries().at(0);
  if (!entry.output_error) return fmt::format("{}", fmt::join(entry.output, ","));
  return entry.output_error->message.find("computes") != std::string::npos ? "computed" : "impossible";
}

/// Runs the pipeline `p` on a host whose arrays are the text of how they were made.
struct Host final : PipelineHost {
  int alive = 0;
  int most_alive = 0;
  int reads = 0;

  PipelineValue array(std::string text, Shape shape = {3}) {
    most_alive = std::max(most_alive, ++alive);
    const auto release = [this](const std::string* held) {
      --alive;
      delete held;
    };
    return {PipelineValue::Handle{std::shared_ptr<std::string>(new std::string(std::move(text)), release),
                                  std::move(shape)}};
  }

  static std::string text(const PipelineValue& value) {
    if (const auto* constant = std::get_if<Constant>(&value.value)) return shown(*constant);
    if (const auto* handle = std::get_if<PipelineValue::Handle>(&value.value))
      return *static_cast<std::string*>(handle->array.get()) +
             (handle->indices.empty() ? "" : fmt::format("[{}]", fmt::join(handle->indices, "][")));
    std::string fields;
    for (const auto& [key, field] : std::get<PipelineValue::Fields>(value.value))
      fields += "<" + key + "=" + text(field) + ">";
    return fields;
  }

  std::string run(const std::string& source, const Constants& constants = {}) {
    const Script script =
        script_of("const f = gpu.createKernel((a, b = 0) => 0), two = gpu.createKernel((a) => 0);\n" + source);
    std::vector<PipelineValue> arguments;
    arguments.push_back(array("u"));
    return text(script.run_pipeline(script.find("p"), std::move(arguments), constants, *this));
  }

  PipelineValue run(const Entry& kernel, PipelineCall& given, const Location& /*at*/) override {
    std::string call = kernel.name + (given.output ? fmt::format("<{}>", fmt::join(*given.output, ",")) : "") +
                       (given.constants ? text({*given.constants}) : "") + "(";
    for (const PipelineValue& argument : given.arguments)
      call += (call.back() == '(' ? "" : ",") + text(argument).substr(0, 60);
    if (kernel.name != "two") return array(call + ")");
    return {PipelineValue::Fields{{"x", array(call + ").x")}, {"y", array(call + ").y")}}};
  }

  PipelineValue operate(Collective operation, PipelineValue values, std::optional<int> axis,
                        const Location& /*at*/) override {
    return array(fmt::format("{}({}{})", name_of(operation), text(values), axis ? fmt::format(",{}", *axis) : ""));
  }

  std::optional<Handle> cell(const Handle& /*row*/, const std::string& /*column*/, const Location& /*at*/) override {
    return std::nullopt;
  }

  Handle zeros(const Shape& shape, std::optional<Element> element, const Location& /*at*/) override {
    return std::get<Handle>(array(fmt::format("zeros{}", element ? info(*element).name : ""), shape).value);
  }

  Handle copy(const Handle& original, const Location& /*at*/) override { return original; }

  /// An element's value is its last index.
  PipelineValue read(const Handle& element, const Location& /*at*/) override {
    ++reads;
    return {Constant::of(static_cast<double>(element.indices.back()))};
  }

  void fill(const Handle& /*part*/, double /*value*/, const Location& /*at*/) override {}
};

}  // namespace

TEST_CASE("a plain file's kernel is the one that the file points to") {
  for (const auto& [text, kernel] : Cases{
           {"function (a) { return 1; }", "(a)"},
           {"(a, k = 1) => a", "(a,k)"},
           {"function h(v) {} const k = (a) => h(a);", "k(a)"},
           {"function a() {} export default function (x) {}\nfunction b() {}", "(x)"},
           {"module.exports = b; function a() { b(); } function b(x) {}", "b(x)"},
           {"function a() {} function b(x) {} export { b as default }", "b(x)"},
           {"exports.h = (v) => v; exports.k = function (a) { return exports.h(a); }", "k(a)"},
           {"module.exports = { k(a) { return h(a); } }; function h(v) {}", "k(a)"},
           {"function table() { return [1]; } const t = table(); function k(a) { return t[this.thread.x]; }", "k(a)"},
           {"function k(a) { return k(a); } window.onload = () => {};", "k(a)"},
           {"export { default } from './other.js'", "far(z)"},
       }) {
    CAPTURE(text);
    CHECK(names({script_of(text, {{"other.js", "export default function far(z) {}"}}).find()}) == kernel);
  }
  const Script two = script_of("function h(v) {}\nfunction up(a, b = 1) { h(); }\nfunction down(a) {\n  h();\n}");
  CHECK(names(two.entries()) == "h(v) up(a,b) down(a)");
  CHECK(names(two.roots()) == "up(a,b) down(a)");
  CHECK(two.find("up").required_parameters == 1);
  CHECK(two.find(":4").name == "down");
  CHECK_THROWS_WITH(two.find(), has_text("up, down"));
  CHECK_THROWS_WITH(two.find("donw"), has_text("did you mean 'down'"));
  CHECK_THROWS_WITH(two.find(":9"), has_text("no kernel at ':9'"));
  CHECK_THROWS_WITH(script_of("").find(), has_text("no kernel"));
}

TEST_CASE("a gpu.js script's kernels are found wherever they stand") {
  const Script script = script_of(R"(
    const plain = gpu.createKernel(function (a) {}).setOutput([1]);
    class Sim { field = this.gpu.createKernel((b) => 0); constructor() { this.step = gpu.createKernel(this.body); } body(c) {} }
    const table = { inTable: gpu.createKernel(named) }; function named(d) {}
    gpu.createKernel(function own(e) {}).setOutput([1])(data);
    run(gpu.createKernel(function (f) {}));
    let late; function init() { late = cache || gpu?.createKernel(`function (g) { return g; }`); }
    function build() { return gpu.createKernel('function (h) {\n}'); }
    const make = (fn) => gpu.createKernel(fn), one = make((i) => 0), other = make((j) => 0);
    const both = gpu.combineKernels(one, other, (l) => other(one(l)));
  )");
  CHECK(names(script.roots()) ==
        "plain(a) field(b) step(c) inTable(d) own(e) (f) late(g) build(h) one(i) other(j) both(l)");
  CHECK(script.find("named").name == "inTable");
  CHECK(script.find(":6").parameters.at(0) == "f");
  CHECK(script.find("both").kind == Entry::Kind::pipeline);
  CHECK(script.program().sources().locate(script.program().definition(script.find("late")).function->span).line == 7);

  const Script minified = script_of(
      "!function(){var t=n.createKernel(function(a){}),r=n.createKernel(function(b){})}();{let "
      "t=n.createKernel(c=>0)}");
  CHECK_THROWS_WITH(minified.find("t"), has_text(":1:21, :1:93"));
  CHECK(minified.find(":1:93").parameters.at(0) == "c");
  CHECK_THROWS_WITH(script_of("gpu.createKernel(window.f)").find(), has_text("'window' is known only"));
}

TEST_CASE("a setting is read where the script leaves no doubt of it") {
  const std::string make = "gpu.createKernel(() => 0";
  for (const auto& [text, output] : Cases{
           {make + ")", ""},
           {"const s = { output: { y: 2, x: 3 }, canvas }; " + make + ", { ...s, tactic: 'speed' })", "3,2"},
           {make + ", { output: [2] }).setPipeline(true).setOutput([3]).setOutput([4, 5, 6])", "4,5,6"},
           {"const k = " + make + ", { output: [n] }); k.setOutput([3]); k.setOutput([4]); k()", "4"},
           {"let k; function a() { k = " + make + "); } function b() { k.setOutput([7]); }", "7"},
           {"class A { a() { this.k = " + make +
                "); this.k.setOutput([2]); } } class B { b() { this.k = 0; this.k.setOutput([3]); } }",
            "2"},
           {"const all = { k: " + make + "), n: 1 }; all.k.setOutput([8])", "8"},
           {"function f() { return " + make + "); } f().setOutput([9])", "9"},
           {"const f = (g, n) => gpu.createKernel(g).setOutput([n]), a = f(() => 0, 5), b = f(() => 1, 6)", "5"},
           {"const k = " + make + ", { output: [2] }); k(); k.setOutput([2])", "2"},
           {"const k = " + make + ", { output: [2] }); k(); k.setOutput([3])", "computed"},
           {"const k = " + make + ", { output: [2] }); if (big) k.setOutput([3])", "computed"},
           {"const k = " + make + "); onresize = () => k.setOutput([3]); k.setOutput([2])", "computed"},
           {"const s = { output: [2] }; s.output[0] = 3; " + make + ", s)", "computed"},
           {make + ", { output: [2], ...options })", "computed"},
           {make + ").setOutput([image.width, 2])", "computed"},
           {make + ").setOutput([2.5])", "impossible"},
           {make + ", { output: [0] })", "impossible"},
           {make + ").setOutput(4)", "impossible"},
           {make + ").setOutput([1, 2, 3, 4])", "impossible"},
           {make + ", { output: [0], dynamicOutput: true })", "computed"},
           {"const k = " + make + ", { output: [0] }); k.setOutput([3])", "3"},
           {"const k = " + make + ", { output: [2] }); k?.setOutput([3])", "3"},
           {"const k = " + make + ", { output: [2] }); k['setOutput']([3])", "3"},
           {"const k = " + make + ", { output: [2] }), j = " + make + "); (big ? k : j).setOutput([3])", "computed"},
           {"const k = " + make + ", { output: [2] }); all.set(0, k); all.get(0).setOutput([3])", "computed"},
           {"const k = " + make + ", { output: [2] }); k(); all.get(0).setOutput([3])", "2"},
       }) {
    CAPTURE(text);
    CHECK(output_of(text) == output);
  }
  const Script script = script_of(make + ", { randomSeed: 7 }).setGraphical(true)");
  CHECK(script.find().seed == 7U);
  CHECK(script.program().definition(script.find()).graphical);
}

TEST_CASE("a kernel that cannot be read is listed, and refused at its line") {
  for (const auto& [call, says] : Cases{
           {"gpu.createKernel(window.f)", "'window' is known only"},
           {"make(window.f)", "'window' is known only"},
           {"gpu.createKernelMap(parts, () => 0)", "not a constant object"},
       }) {
    CAPTURE(call);
    const Script script =
        script_of("const make = (f) => gpu.createKernel(f), good = make(() => 0);\nconst bad = " + call);
    REQUIRE(names(script.roots()) == "good() bad()");
    CHECK_NOTHROW(script.program().definition(script.find("good")));
    CHECK_THROWS_WITH(script.program().definition(script.roots()[1]), has_text("k.js:2:") && has_text(says));
    CHECK_THROWS_WITH(script.find(":2"), has_text(says));
  }
  CHECK(names(script_of("const w = { createKernel(f) { return gpu.createKernel(f); } }, k = w.createKernel(() => 0)")
                  .roots()) == "k()");
  CHECK(names(script_of("function k() { return this.thread.x; } const j = gpu.createKernel(f)").roots()) == "k() j()");
  CHECK_THROWS_WITH(
      script_of("class A { f() {} m() { gpu.createKernel(this.f); } } class B extends A { f() {} }").find(),
      has_text("cannot be read"));
}

TEST_CASE("the kernels that a bundled gpu.js makes for itself are not the user's") {
  const Script script = script_of(R"(
    const utils = { splitRGBAToCanvases: (e) => { const r = e.createKernel(function (v) {}); } };
    class Plan { _cloneKernel(e) { return this.gpu.createKernel(e.source); } }
    const k = gpu.createKernel(() => 0);)");
  CHECK(names(script.roots()) == "k()");
}

TEST_CASE("constants are read one by one") {
  const auto constants = [](const std::string& rest) {
    const Script script = script_of(
        "const t = [1], k = gpu.createKernel(() => 0, { constants: { a: 1, b: +location.hash, t } });" + rest);
    std::string text;
    for (const char* name : {"a", "b", "t", "z"})
      text += shown(script, script.program().constant(script.find(), name)).substr(0, 1);
    return text;
  };
  CHECK(constants("k(t)") == "1?[n");
  CHECK(constants("k.setConstants({ b: 2 })") == "n2nn");
  CHECK(constants("k(); k.setConstants({ a: 2, t: [1] })") == "??[n");
  CHECK(constants("k.constants.a = 2") == "????");
  CHECK(constants("t[0] = 2") == "1??n");
}

TEST_CASE("a kernel calls the functions that were added to it or to its GPU") {
  const std::string kernel = "const k = gpu.createKernel(function () { return f(1); }";
  for (const auto& [text, function] : Cases{
           {"gpu.addFunction(function f(a) {});" + kernel + ")", "function f(a) {}"},
           {"wasm.addFunction('f');" + kernel + ")", "nothing"},
           {"gpu.addFunction('function f(b) {}');" + kernel + ")", "function f(b) {}"},
           {"const gpu = new GPU({ functions: [function f(c) {}] });" + kernel + ")", "function f(c) {}"},
           {kernel + ", { functions: [{ source: function f(d) {} }] })", "function f(d) {}"},
           {"gpu.addFunction(function f() {});" + kernel + "); k.addFunction(function f(e) {})", "function f(e) {}"},
           {"gpu.createKernel(() => 0).addFunction(function f() {});" + kernel + ")", "nothing"},
           {"const gpu = new GPU(), cpu = new GPU(); cpu.addFunction(function f() {});" + kernel + ")", "nothing"},
           {"gpu.addFunction(function f() {}).addFunction(function f(a) {});" + kernel + ")",
            "? the script adds more than one function of that name"},
           {"function f() {} gpu.addNativeFunction('f', 'vec3 f(in float a, highp ivec2 b, bool c) { return g(a); "
            "}');" +
                kernel + ")",
            "f3 f f1 i2 b1"},
           {kernel + ", { nativeFunctions: [{ name: 'f', source: `// int f(\nint f(void);\nint f(void) {}` }] })",
            "i1 f"},
       }) {
    CAPTURE(text);
    const Script script = script_of(text);
    CHECK(shown(script, returned_by(script)) == function);
  }
  for (const auto& [glsl, says] :
       Cases{{"float g() {}", "no function 'f'"}, {"float f(out float a) {}", "'out'"}, {"mat2 f() {}", "'mat2'"}}) {
    const Script script = script_of("gpu.addNativeFunction('f', '" + glsl + "');" + kernel + ")");
    CHECK_THAT(shown(script, returned_by(script)), has_text(says));
  }
}

TEST_CASE("a native function's lines keep their places") {
  const Script script = script_of(
      "const n = 2;\ngpu.addNativeFunction('f', 'float f(float a) {\\n' +\n`  a *= ${n}.0;\n  return a; }`);\nconst k "
      "= gpu.createKernel(() => f(1));");
  const script::NativeFunction& native = *std::get<const script::NativeFunction*>(returned_by(script).value());
  CHECK(native.source == "float f(float a) {\n  a *= 2.0;\n  return a; }");
  std::vector<int> lines;
  for (const syntax::Span line : native.lines) lines.push_back(script.program().sources().locate(line).line);
  CHECK(lines == std::vector{2, 3, 4});
}

TEST_CASE("a kernel map has its parts in both forms") {
  for (const auto& [parts, keys] : Cases{{"{ p: g, q: function f(v) {} }", "pq"}, {"[g, function f(v) {}]", "01"}}) {
    const Script script =
        script_of("function g() {} const k = gpu.createKernelMap(" + parts + ", () => f(1), { output: [3] })");
    const script::KernelDefinition& map = script.program().definition(script.find());
    CHECK(map.parts.at(0).name + map.parts.at(1).name == keys);
    CHECK(std::get<const syntax::Node*>(returned_by(script).value()) == map.parts[1].function);
    CHECK(script.find().output == std::vector<std::int64_t>{3});
  }
}

TEST_CASE("a page gives its inline and relative scripts") {
  const std::string page = R"(<!DOCTYPE html><p>a < b & c<br>
    <script src="https://example.com/gpu.js"></script><script src="gpu-browser.min.js"></script>
    <SCRIPT SRC='js/n.js?v=2'></SCRIPT><script src=gone.js></script><script></script>
    <script type="x-shader/x-vertex">void main() {}</script>
    <!-- <script>const hidden = gpu.createKernel(() => 0);</script> -->
    <script type="module">import { m } from './js/m.js'; const v = n * m;
      const k = gpu.createKernel(function () { return v; });</script>)";
  const Script script = script_of(page,
                                  {{"site/js/n.js", "const n = 2, v = 0"},
                                   {"site/js/m.js", "export const m = 3"},
                                   {"site/gpu-browser.min.js", "!"}},
                                  "site/index.html");
  CHECK(names(script.entries()) == "k()");
  CHECK(script.find().location.line == 7);
  CHECK(shown(script, returned_by(script)) == "6");
  CHECK_THROWS_WITH(script_of("<p>\n<script>let a = (1;</script>", {}, "a.html"), has_text("a.html:2:19"));
  CHECK_THROWS_WITH(script_of("<script src='gone.js'></script>", {}, "a.html").find(),
                    has_text("'gone.js' was not found"));
}

TEST_CASE("a page's scripts begin and end where a browser says") {
  const std::string script = "<script>const k = gpu.createKernel(() => v);</script>";
  std::string unclosed;
  for (int i = 0; i < 500; ++i) unclosed += "<div><b>";
  for (const std::string& before : std::vector<std::string>{
           "<script type='text/javascript; charset=utf-8'>const v = 2</script >",
           "<script data-x='a>b' async>const v = 2, s = '</scripts>'</SCRIPT>",
           "<script><!--\nconst v = 2\n//--></script>",
           "<textarea><script>!</script></textarea><svg><title/></svg><!--><script>const v = 2</script>",
           "<a title='<script>!'><script src = 'my%20v.js'></script>",
           "<script type=module src=own.js></script><script nomodule>!</script><script>const v = 2</script>",
           "<script>const v = 2</script>" + unclosed,
       }) {
    CAPTURE(before.substr(0, 100));
    const Script page =
        script_of(before + script + "<a b='", {{"my v.js", "const v = 2"}, {"own.js", "const v = 1"}}, "a.html");
    CHECK(shown(page, returned_by(page)) == "2");
  }
}

TEST_CASE("a page of unclosed tags is refused") {
  std::string page;
  for (int i = 0; i < 100'000; ++i) page += "<div>";
  CHECK_THROWS_WITH(script_of(page, {}, "a.html"), has_text("too many tags unclosed"));
}

TEST_CASE("a pipeline computes, branches and loops on the host") {
  for (const auto& [text, result] : Cases{
           {"const p = gpu.combineKernels(f, (u) => f(f(u, 1), u.length))", "f(f(u,1),3)"},
           {"const p = gpu.createPipeline(function (u) { for (let i = 1; i < this.constants.n; i *= 2) u = i > 1 ? "
            "f(u, [i]) : f(u); return u; }, { constants: { n: 4 } })",
            "f(f(u),[2])"},
           {"const p = gpu.createPipeline((u) => { const { x, y } = two(u); return { a: y, b: [f(x)] }; })",
            "<a=two(u).y><b=<0=f(two(u).x)>>"},
           {"const twice = (g, a) => g(g(a)); const p = gpu.createPipeline(async (u) => { let v = f(u); [u, v] = [v, "
            "u]; console.log(u); return await twice(f, u); })",
            "f(f(f(u)))"},
           {"const q = gpu.createPipeline((u) => f(u, this.constants.c), { constants: { c: 2 } }), p = "
            "gpu.createPipeline((u) => q(q(u)))",
            "f(f(u,2),2)"},
           {"class S { constructor() { this.g = gpu.createKernel((a) => 0); this.p = gpu.combineKernels(this.g, (u) => "
            "this.g(u)); } }",
            "g(u)"},
       }) {
    CAPTURE(text);
    CHECK(Host().run(text) == result);
  }
  const std::string computed =
      "const p = gpu.createPipeline(function (u) { return f(u, this.constants.c); }, { constants: { c: +location.hash "
      "} })";
  CHECK(Host().run(computed, {{"c", Constant::of(5.0)}}) == "f(u,5)");
  CHECK_THROWS_WITH(Host().run(computed), has_text("KernelOptions::constants[\"c\"]"));
}

TEST_CASE("what a pipeline cannot do is an error at its line") {
  for (const auto& [body, says] :
       Cases{{"return f(u, u.width);", "on the device"},
             {"u[3] = 1;", "whose length is 3"},
             {"u[0] = [1];", "writes an array into"},
             {"this.zeros([2, 2])[0] = u;", "replaces a row"},
             {"u.push(1);", "cannot change its length"},
             {"return this.summ(u);", "'summ', and a pipeline's 'this' has only constants, sum,"},
             {"return this.sum(1);", "is given a number"},
             {"return this.sum(u, 0.5);", "0.5 as its axis"},
             {"return this.zeros(3);", "a list of sizes"},
             {"return this.zeros([-1]);", "the size -1"},
             {"return this.zeros([1], 'int');", "'int' as its type"},
             {"f.setOutput([u.length / 2]);", "whole sizes"},
             {"while (true) {}", "steps"},
             {"throw new Error(`only ${u.length}`);", "it throws: only 3"},
             {"if (u > 0) return u;", "used as a number"},
             {"return f(u, Math.random());", "Math.random"},
             {"return f();", "gives no 'a'"},
             {"f.setGraphical(true);", "only a kernel's output and constants"},
             {"f(u);", "returns nothing"},
             {"return f(u, this.constants.c);", "'c' has no value"}}) {
    CAPTURE(body);
    CHECK_THROWS_WITH(Host().run("const p = gpu.createPipeline(function (u) {" + body + "})"),
                      has_text("k.js:2:") && has_text(says));
  }
}

TEST_CASE("a pipeline takes shapes and rows without reading, and reads only the elements that it uses") {
  Host host;
  const auto result_of = [&](const std::string& body) {
    return host.run("const p = gpu.createPipeline(function (u) { const z = this.zeros([2, 5], 'i32'); " + body + "})");
  };
  CHECK(result_of("const [, row] = z; return f(row, z[0].length + z.length);") == "f(zerosi32[1],7)");
  CHECK(result_of("for (const row of z) u = f(row, z[2] === undefined && row === z[1]); return u;") ==
        "f(zerosi32[1],true)");
  CHECK(result_of("const { sort } = this; return this.max(sort(z.at(-1)), -1);") == "max(sort(zerosi32[1]),-1)");
  CHECK(result_of("function total(a) { return this.sum(a, 0); } return total.call(this, u);") == "sum(u,0)");
  CHECK(host.reads == 0);
  CHECK(result_of("return f(u, z[1][4] + z[0].find((v) => v > 1));") == "f(u,6)");
  CHECK(host.reads == 4);
}

TEST_CASE("what a pipeline sets holds for its later calls of that kernel, and nowhere else") {
  CHECK(Host().run("const p = gpu.createPipeline((u) => { const a = f(u), b = f.setOutput([u.length, 2])(a); return "
                   "f.setConstants({ u })(b); })") == "f<3,2><u=u>(f<3,2>(f(u)))");
  CHECK(Host().run("const make = () => gpu.createKernel((a) => 0), g = make(), h = make();\n"
                   "const p = gpu.createPipeline((u) => h(g.setOutput([2])(u)))") == "make(make<2>(u))");
  const std::string kernel = "const k = gpu.createKernel(() => 0).setOutput([4]);\n";
  CHECK(output_of(kernel + "gpu.createPipeline((u) => k.setOutput([u.length])())") == "4");
  CHECK(output_of(kernel + "function p(u) { return k.setOutput([2])(); } gpu.createPipeline(p);") == "4");
  CHECK(output_of(kernel + "function p(u) { return k.setOutput([2])(); } p();") == "computed");
}

TEST_CASE("a pipeline's operations leave the script's arrays constant") {
  CHECK(Host().run("const w = [1, 2], shape = [4]; function sum() {}\n"
                   "const p = gpu.createPipeline(function (u) { return f(this.sum(w), this.zeros(shape)); })") ==
        "f(sum([1,2]),zeros)");
  CHECK(Host().run("const gpu = new GPU(), w = [1, 2], p = gpu.combineKernels(f, (u) => f(gpu.sort(w)))") ==
        "f(sort([1,2]))");
}

TEST_CASE("a file's only pipeline is its default") {
  CHECK(script_of("function k(a) { return a[this.thread.x]; }\nconst p = createPipeline((a) => k(a));").find().name ==
        "p");
  CHECK(script_of("const k = gpu.createKernel(() => 0), p = gpu.createPipeline(() => k());").find().name == "p");
}

TEST_CASE("a pipeline lets go of an array as soon as it cannot reach it") {
  Host host;
  host.run(
      "const p = gpu.createPipeline((u) => { for (let i = 0; i < 1000; i++) { const next = f(u); u = next; } return u; "
      "})");
  CHECK(host.most_alive == 2);
  CHECK(host.alive == 0);
}

TEST_CASE("a pipeline is checked on all its paths without being run") {
  const auto check = [](const std::string& pipeline) {
    const Script script =
        script_of("const blur = gpu.createKernel((a) => 0), all = { blur }, steps = [1];\n" + pipeline);
    script.check_pipeline(script.find("p"));
  };
  for (const char* pipeline : {"gpu.createPipeline((u) => (u.length > 9 ? blurr(u) : u))",
                               "gpu.createPipeline((u) => all.blurr(u))", "gpu.combineKernels(blurr, (u) => blur(u))",
                               "gpu.createPipeline((u) => twice(u)); function twice(u) { return blur(blurr(u)); }"}) {
    CAPTURE(pipeline);
    CHECK_THROWS_WITH(check(std::string("const p = ") + pipeline),
                      has_text("k.js:2:") && has_text("did you mean 'blur'"));
  }
  CHECK_THROWS_WITH(check("const p = gpu.createPipeline((u) => sharpen(u))"), has_text("'sharpen' is no kernel"));
  CHECK_NOTHROW(
      check("const p = gpu.createPipeline(function (u, f) { console.log(u); steps.forEach(() => { u = "
            "all.blur(u.clone(), Math.abs(this.constants.c), gain); }); return f(u); })"));
}
