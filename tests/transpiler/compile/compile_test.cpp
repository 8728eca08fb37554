// That each pass fires, as seen in the IR and the shader. That the meaning is kept is the conformance cases' part.
#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <iterator>

#include "../passes/support.hpp"
#include "ir/op.hpp"

using namespace kernelc;
using namespace kernelc::passes_test;

namespace {

Script script_of(const std::string& source) { return Script(std::vector<SourceFile>{{"kernel.js", source}}); }

std::vector<Diagnostic> errors_of(const std::string& source) {
  try {
    build(source);
  } catch (const CompileError& error) {
    return error.diagnostics();
  }
  return {};
}

std::string bench_kernels() {
  std::ifstream file(KERNELC_SOURCE_DIR "/tools/bench/kernels.js");
  return {std::istreambuf_iterator<char>(file), {}};
}

Shader tuned(const std::string& source, Extent grid, std::vector<Call::Argument> arguments,
             std::string_view kernel = {}) {
  Request request = request_for();
  request.call = Call{.output = grid, .extent = grid, .arguments = std::move(arguments)};
  request.optimise = Optimise::always;
  return build(source, request, kernel);
}

std::string remarks_of(const Shader& shader) {
  std::string text;
  for (const Diagnostic& remark : shader.diagnostics)
    text += fmt::format("{}: {}\n", remark.location.line, remark.message);
  return text;
}

}  // namespace

TEST_CASE("a return of the kernel stores the result, and a helper keeps its own") {
  const Shader shader =
      build("function twice(v) { return 2 * v; }\nfunction k(a) { if (a < 0) return 0; return twice(a); }");
  CHECK_THAT(shader.text, has_text("    kernelResult = 0.0;\n    return;\n"));
  CHECK_THAT(shader.text, has_text("float user_twice(float user_v) {"));
}

TEST_CASE("copies of a helper that come out alike are one function") {
  const Shader shader = build("function twice(v) { return 2 * v; }\nfunction k(a, b) { return twice(a) + twice(b); }");
  CHECK_THAT(shader.text, has_text("user_twice(user_a) + user_twice(user_b)"));
}

TEST_CASE("a read that ranges prove inside has no guard") {
  CHECK_THAT(build("a => { let s = 0; for (let i = 0; i < a.length; i++) s += a[i]; return s; }").text,
             !has_text("user_a_at"));
  CHECK_THAT(build("a => a[Math.min(Math.max(this.thread.x - 1, 0), a.length - 1)]").text, !has_text("user_a_at"));
  CHECK_THAT(build("a => { let s = 0; for (let i = 0; i <= a.length; i++) s += a[i]; return s; }").text,
             has_text("user_a_at"));
}

TEST_CASE("ordinary indices, loops and stencils have no wide numbers") {
  const char* target = GENERATE("compute", "wgsl");
  // As on a driver that is known to run loops to their end, so that only a wide number could fail a run.
  const auto probed = [&](std::vector<std::optional<ParameterType>> parameters) {
    Request request = request_for(std::move(parameters), target);
    request.target.quirks.may_cut_loops = false;
    return request;
  };
  const auto is_plain = [](const Shader& shader) {
    CHECK_THAT(shader.ir, !has_text("f64") && !has_text("wide"));
    CHECK(shader.reflection.faults.empty());
  };
  for (const char* kernel : {"saxpy", "jacobi", "convolve", "mandelbrot", "nbody", "matmul"})
    is_plain(build(bench_kernels(), probed({}), kernel));
  const std::string flat =
      "(a, n) => { let s = 0; for (let k = 0; k < n; k++) s += a[this.thread.y * n + k]; return s; }";
  is_plain(build(flat, probed({})));
  is_plain(build(flat, probed({array(1), whole})));
  CHECK_THAT(build(flat, probed({array(1), whole})).ir, !has_text("to_index"));
  is_plain(build("(a, t) => a[Math.floor(t) + 1]", probed({})));
  is_plain(build("a => { let n = 0; for (const v of a) if (v > 0) n++; return n % 2; }", probed({})));
  is_plain(
      build("a => { let h = 0; for (const c of a) h = (h * 31 + c) | 0; return h; }", probed({array(1, Element::u8)})));
}

TEST_CASE("a product whose every bit matters is wide") {
  const std::string source = "a => a[0] * 16807 % 2147483647";
  CHECK_THAT(build(source, request_for({array(1, Element::i32)})).ir, has_text("multiply.f64"));
  CHECK_THAT(build(source, request_for({array(1, Element::i32)}, "wgsl")).ir, has_text("multiply.wide"));
}

TEST_CASE("what a shader assumes of its sizes admits the call that it was made for") {
  const auto call_with = [](double n, std::int64_t rows) {
    return Call{.output = {1, rows, 1}, .extent = {1, rows, 1}, .arguments = {{.shape = {100}}, {.values = {n}}}};
  };
  Request request = request_for({array(1), whole});
  const auto for_call = [&](const Call& call) {
    request.call = call;
    return build("(a, n) => a[this.thread.y * n + 1]", request);
  };
  const Shader small = for_call(call_with(10, 10));
  CHECK(assumptions_hold(small.reflection, call_with(1000, 1000)));
  CHECK_FALSE(assumptions_hold(small.reflection, call_with(100000, 100000)));
  const Shader large = for_call(call_with(-100000, 100000));
  CHECK(assumptions_hold(large.reflection, call_with(-100000, 100000)));
  CHECK_THAT(large.ir, has_text("multiply.f64"));
}

TEST_CASE("the optimiser blocks a product and puts its reads in shared tiles") {
  const Shader shader =
      tuned(bench_kernels(), {4096, 4096, 1}, {{.shape = {4096, 4096}}, {.shape = {4096, 4096}}}, "matmul");
  CHECK_THAT(describe(shader.schedule), has_text("8×8 cells each") && has_text("shared memory"));
  CHECK_THAT(shader.text, has_text("barrier()") && !has_text("user_a_at"));
  CHECK(shader.reflection.fixed_groups == 32 * 32);
}

TEST_CASE("the optimiser finds a stencil's interior") {
  const Shader shader =
      tuned("u => u[this.thread.y][Math.max(this.thread.x - 1, 0)] + u[this.thread.y + 1][this.thread.x]",
            {2001, 1000, 1}, {{.shape = {1000, 2001}}});
  REQUIRE_FALSE(shader.candidates.empty());
  CHECK_THAT(shader.diagnostics.front().help, has_text("3000 cells near the edges"));
}

TEST_CASE("the optimiser says by line why a loop is not shared") {
  const Shader shader = tuned("a => {\n  let v = a[this.thread.x];\n  while (v > 1) v /= 2;\n  return v;\n}",
                              {1 << 20, 1, 1}, {{.shape = {1 << 20}}});
  CHECK_THAT(remarks_of(shader), has_text("3: each cell runs this loop alone: its bound or its exit differs"));
  Request request = request_for({}, "fragment");
  request.optimise = Optimise::if_faster;
  CHECK_THAT(remarks_of(build("() => 1", request)), has_text("1: not tuned: a fragment shader"));
}

TEST_CASE("a result overwrites an input only if each thread reads its own cell") {
  Request request = request_for();
  request.signature.overwrites = 0;
  CHECK(build("a => { const { x } = this.thread; return a[x] + 1; }", request).reflection.in_place);
  CHECK_FALSE(build("a => a[this.thread.x] + a[0]", request).reflection.in_place);
}

TEST_CASE("one run reports several errors, and not their echoes") {
  const auto errors =
      errors_of("function k(radius) {\n  const a = raduis;\n  const b = /a/;\n  return a + b + Math.sine(1);\n}");
  REQUIRE(errors.size() == 2);
  CHECK(errors[0].location.line == 2);
  CHECK(errors[0].help == "did you mean 'radius'?");
  CHECK(errors[1].location.line == 3);
}

TEST_CASE("an error in a helper has the call that led to it") {
  const auto errors =
      errors_of("function first(v) { return v[0]; }\nfunction k() {\n  return first([1, 2]) + first(3);\n}");
  REQUIRE(errors.size() == 1);
  CHECK(errors[0].location.line == 1);
  REQUIRE(errors[0].notes.size() == 1);
  CHECK(errors[0].notes[0].location.column == 26);
  CHECK(errors[0].notes[0].message == "in 'first', called here with a number");
}

TEST_CASE("a kernel past a limit is refused, and a long one under them compiles") {
  std::string doubling = "function f40(v) { return v + 1; }\n";
  for (int i = 0; i < 40; ++i)
    doubling += fmt::format("function f{0}(v) {{ return f{1}(v) + f{1}(v + 1); }}\n", i, i + 1);
  CHECK_THAT(errors_of(doubling).at(0).message, has_text("too large"));
  CHECK_THAT(errors_of("() => new Float32Array(1e9)[0]").at(0).message, has_text("limit of 16384"));
  std::string sum = "a => a[0]";
  for (int i = 1; i < 2000; ++i) sum += fmt::format(" + a[{}]", i);
  CHECK_THAT(build(sum).text, has_text("user_a_at(1999)"));
}

TEST_CASE("a choice among thousands does not nest thousands deep") {
  const auto depth_of = [](const std::string& source) {
    int depth = 0;
    int deepest = 0;
    for (const char c : build(source).ir) {
      if (c == '(' || c == '{') deepest = std::max(deepest, ++depth);
      if (c == ')' || c == '}') --depth;
    }
    return deepest;
  };
  CHECK(depth_of(
            "() => { const v = new Array(1200).fill([1, 2]); v[this.thread.x][0] = 3; return v[this.thread.x][0]; }") <
        600);
  std::string cases;
  for (int i = 0; i < 1200; ++i) cases += fmt::format("case {}: ", 2 * i);
  CHECK(depth_of("() => { switch (this.thread.x) { " + cases + "return 1; } return 0; }") < 600);
}

TEST_CASE("a long chain is flattened only for a target that needs it") {
  std::string source = "a => {";
  for (int i = 0; i < 30; ++i) source += fmt::format("if (this.thread.x === {0}) return a[{0}]; else ", i);
  source += "return 0; }";
  Request request = request_for();
  CHECK_THAT(build(source, request).text, !has_text("taken"));
  request.target.quirks.max_nesting = 78;
  CHECK_THAT(build(source, request).text, has_text("taken"));
}

TEST_CASE("a parameter's rank follows from its use") {
  const Script script = script_of(
      "function sum(row) { return row[0] + row.length; }\nfunction k(a, b, c) { return "
      "sum(a[this.thread.y]) + b + c[0].r; }");
  const Usage usage = infer_usage(script, script.find());
  CHECK(usage.parameters == std::vector{array(2), ParameterType{}, array(2)});
  CHECK(usage.thread_axes == 2);
}

TEST_CASE("a parameter that stands where an array does on another path is an array") {
  const auto parameters_of = [](const std::string& source) {
    const Script script = script_of(source);
    CHECK(errors_of(source).empty());
    return infer_usage(script, script.find()).parameters;
  };
  const auto rows_of = [](int length) {
    ParameterType type = array(2);
    type.last_axis = length;
    return std::vector{type};
  };
  CHECK(parameters_of("(a, b) => (this.thread.x ? a : b)[0]") == std::vector{array(1), array(1)});
  CHECK(parameters_of("(a, b) => { let c = a; if (this.thread.x) c = b; return c[0][1]; }") ==
        std::vector{array(2), array(2)});
  CHECK(parameters_of("a => { let c; if (this.thread.x) c = a[0]; return c[0]; }") == std::vector{array(2)});
  CHECK(parameters_of("a => { let c = [0, 0]; if (this.thread.x) c = a[0]; return c; }") == rows_of(2));
  CHECK(parameters_of("a => { const o = { c: [0, 0] }; o.c = a[0]; return o.c; }") == rows_of(2));
  CHECK(parameters_of("a => { if (this.thread.x) return a[0]; return [0, 0, 0]; }") == rows_of(3));
  CHECK(parameters_of("a => { const f = i => { if (i) return a[i]; return [0, 0]; }; return f(this.thread.x); }") ==
        rows_of(2));
  CHECK_THAT(errors_of("a => { let c = a[0]; if (c > 0) c = [1, 2]; return c; }").at(0).message,
             has_text("a number on one path and an array on another"));
}

TEST_CASE("the axes that a helper takes from this.thread count as the kernel's") {
  const Script script =
      script_of("function at(a, { x, y }) { return a[y][x]; }\nfunction k(a) { return at(a, this.thread); }");
  CHECK(infer_usage(script, script.find()).thread_axes == 2);
  CHECK(compile(script, script.find(), request_for()).reflection.grid_rank == 2);
}

TEST_CASE("every Math function of the table reaches every target") {
  const char* target = GENERATE("fragment", "webgl2", "wgsl");
  for (const ir::OpInfo& op : ir::all_ops()) {
    INFO(op.name);
    if (!ir::has(op.op, ir::trait::in_math)) continue;
    const std::string source = fmt::format("(a, b) => Math.{}({})", op.name, op.arity == 1 ? "a" : "a, b");
    CHECK_THAT(build(source, request_for({}, target)).text, has_text("user_a"));
  }
}
