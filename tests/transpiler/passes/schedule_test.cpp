// That each step of the optimiser fires on one kernel and leaves another alone, and that it says why.
#include "kernelc/plan.hpp"
#include "support.hpp"

namespace kernelc::passes_test {

namespace {

/// A grid this small is given the layout with the most cells and the deepest shared tile.
Request tuning(Extent grid, std::vector<Call::Argument> arguments,
               std::vector<std::optional<ParameterType>> types = {}) {
  Request request = request_for(std::move(types));
  request.call = Call{.output = grid, .extent = grid, .arguments = std::move(arguments)};
  request.optimise = Optimise::always;
  return request;
}

/// For a kernel of one array, which is longer than the grid.
Request line() { return tuning({1024, 1, 1}, {{.shape = {2048}}}); }

/// With no shared memory, so that no tile is shared.
Request line_in_registers() {
  Request request = line();
  request.target.limits.shared_bytes = 0;
  return request;
}

/// The IR of `main`, which has the tuned code.
std::string main_of(const Shader& shader) { return shader.ir.substr(shader.ir.find("function main")); }

std::string remarks_of(const Shader& shader) {
  std::string text;
  for (const Diagnostic& remark : shader.diagnostics)
    text += std::to_string(remark.location.line) + ": " + remark.message + " " + remark.help + "\n";
  return text;
}

/// A kernel whose loop is on line 2.
std::string summing(const std::string& loop) {
  return "a => { const x = this.thread.x; let s = 0;\n" + loop + "\nreturn s; }";
}

}  // namespace

TEST_CASE("specialise sizes: a scalar is a constant only if it shapes the code and is steady") {
  Request request =
      tuning({1024, 1, 1}, {{.shape = {2048}}, {.values = {3}}, {.values = {2}}}, {array(1), whole, real});
  const std::string source = "(a, n, scale) => a[this.thread.x + n] * scale";
  CHECK_THAT(main_of(build(source, request)), !has_text("user_n") && has_text("user_scale"));
  request.call->arguments[1].varies = true;
  CHECK_THAT(main_of(build(source, request)), has_text("user_n"));
}

TEST_CASE("inline: the optimiser sees through a helper") {
  const Shader shader =
      build("function at(a, i) { return a[i]; }\nfunction k(a) { return at(a, this.thread.x); }", line());
  CHECK_THAT(main_of(shader), !has_text("user_at("));
  CHECK_THAT(shader.text, has_text("user_a_by4["));
}

TEST_CASE("interior: only cells that need a guard are left to the plain kernel") {
  const Shader shifted = build("a => a[this.thread.x - 4]", line());
  CHECK_THAT(remarks_of(shifted), has_text("4 cells near the edges") && !has_text("keeps its guard"));
  CHECK_THAT(main_of(shifted), has_text("kernel()"));
  const Shader within = build("a => a[this.thread.x + 4]", line());
  CHECK_THAT(remarks_of(within), !has_text("near the edges"));
  CHECK_THAT(main_of(within), !has_text("kernel()"));
  CHECK_THAT(remarks_of(build("a => a[a[this.thread.x]]", line())), has_text("1: this read keeps its guard"));
}

TEST_CASE("normalise loops: a short loop is written out, however the user wrote it") {
  const char* loop =
      GENERATE("for (let j = 0; j < 3; j++) s += a[j];", "let j = x + 2; while (j >= x) { s += a[j]; j--; }",
               "for (let j = 0; j < 6; j += 2) s += a[x + j];");
  CHECK_THAT(main_of(build(summing(loop), line())), !has_text("loop"));
}

TEST_CASE("normalise loops: a loop is left alone if its turns differ or its counter wraps") {
  const char* loop = GENERATE("for (let j = 0; j < (x & 3); j++) s += a[j];",
                              "for (let j = 0; j < 2000000000; j = (j + 1500000000) | 0) s += a[x];");
  CHECK_THAT(main_of(build(summing(loop), line())), has_text("loop less(user_j"));
}

TEST_CASE("unroll: a long loop takes several turns at a time") {
  const Shader shader = build(summing("for (let j = 0; j < 800; j++) s += a[j];"), line_in_registers());
  CHECK(count(main_of(shader), "loop ") == 1);
  CHECK_THAT(main_of(shader), has_text(", 100) {"));
}

TEST_CASE("coarsen: cells share a loop only if they agree on its turns") {
  const Shader shared = build(summing("for (let j = 0; j < 800; j++) s += a[j] * x;"), line_in_registers());
  CHECK(count(main_of(shared), "loop ") == 1);
  CHECK_THAT(remarks_of(shared), has_text("2: a block's cells run through this loop in step"));
  const Shader own = build(summing("for (let j = 0; j < (x & 7); j++) s += a[j];"), line_in_registers());
  CHECK(count(main_of(own), "loop ") > 1);
  CHECK_THAT(remarks_of(own), has_text("2: each cell runs this loop alone: its bound or its exit differs"));
}

TEST_CASE("if-convert: a branch is opened only if it hides a read that cells can share") {
  const Shader shared = build(summing("for (let j = 0; j < 200; j++) if (j != x) s += a[j];"), line_in_registers());
  CHECK_THAT(main_of(shared), has_text("select.f32(taken"));
  CHECK_THAT(remarks_of(shared), !has_text("keeps its guard"));
  const Shader own = build(summing("for (let j = 0; j < 200; j++) if (j != x) s += a[j + x];"), line_in_registers());
  CHECK_THAT(main_of(own), !has_text("taken"));
}

TEST_CASE("if-convert: a branch stays shut if a read in it could fail the run") {
  Request request = line_in_registers();
  const std::string source =
      summing("for (let j = 0; j < 200; j++) { const i = x - j; if (i >= 0) s += a[i] * a[j]; }");
  CHECK_THAT(main_of(build(source, request)), has_text("taken"));
  request.signature.bounds = Bounds::error;
  const Shader checked = build(source, request);
  CHECK_FALSE(checked.candidates.empty());
  CHECK(checked.reflection.faults.empty());
}

TEST_CASE("shared tiles: only a read that lanes have in common goes to shared memory, if the policy allows") {
  const std::string common = summing("for (let j = 0; j < 200; j++) s += a[j] * x;");
  Request request = line();
  const Shader shader = build(common, request);
  CHECK_THAT(remarks_of(shader), has_text("2: the workgroup shares this read in shared memory"));
  CHECK_THAT(shader.text, has_text("barrier()"));
  CHECK_THAT(build(summing("for (let j = 0; j < 200; j++) s += a[j + x];"), request).text, !has_text("barrier()"));
  request.target.machine = cpu_machine;
  CHECK_THAT(build(common, request).text, has_text("barrier()"));
  request.target.layouts = cpu_layouts;
  CHECK_THAT(build(common, request).text, !has_text("barrier()"));
}

TEST_CASE("vectorise: adjacent floats move as vectors, and others one at a time") {
  CHECK_THAT(build("a => a[this.thread.x]", line()).text, has_text("user_a_by4[") && has_text("out_result_by4["));
  CHECK_THAT(build("a => a[2 * this.thread.x % 1000]", line()).text, !has_text("user_a_by4"));
  Request integers = line();
  integers.signature.parameters = {array(1, Element::i32)};
  CHECK_THAT(build("a => a[this.thread.x]", integers).text, !has_text("user_a_by4"));
}

TEST_CASE("vectorise: an index that may have wrapped is not divided by four") {
  const Request request = tuning({64, 1, 1}, {{.shape = {64}}, {.shape = {16}}}, {array(1, Element::i32), array(1)});
  const auto reading_at = [&](const std::string& index) {
    return build("(h, a) => { const v = h[this.thread.x], small = v & 255, j = " + index +
                     "; if (j >= 0 && j < 15) return a[j] + a[j + 1]; }",
                 request)
        .text;
  };
  CHECK_THAT(reading_at("small * 4"), has_text("user_a_by4"));
  CHECK_THAT(reading_at("v * 4 | 0"), !has_text("user_a_by4"));
}

TEST_CASE("tiling: a table that one layout makes is not assigned to by another") {
  Request request = line();
  const std::string source = "a => { const w = [a.length, 2, 3]; return w[this.thread.x % 3]; }";
  const std::vector<Schedule> candidates = build(source, request).candidates;
  REQUIRE(candidates.size() > 1);
  for (const Schedule& candidate : candidates) {
    request.schedule = candidate;
    CHECK(count(build(source, request).text, "int[3](2048, 2, 3)") == 1);
  }
}

TEST_CASE("a requested schedule is taken if it is on offer, and otherwise the best one is") {
  Request request = line();
  const std::string source = "a => a[this.thread.x]";
  const std::vector<Schedule> candidates = build(source, request).candidates;
  REQUIRE(candidates.size() > 1);
  request.schedule = candidates.back();
  CHECK((build(source, request).schedule == candidates.back()));
  // Another scalar can move the interior, and a winner from the disk must still be taken.
  std::get<schedule::Tiles>(*request.schedule).interior.begin[0] += 2;
  CHECK((build(source, request).schedule == candidates.back()));
  request.schedule = schedule::Tiles{.run = 0};
  CHECK((build(source, request).schedule == candidates.front()));
}

TEST_CASE("plan: a reduction's partial results are folded by further steps") {
  const auto plan_of = [](const std::string& source, std::optional<Reduce> reduce) {
    const Script script({{"k.js", source}});
    Request request = request_for();
    request.signature.reduce = reduce;
    return compile_plan(script, script.find(), request).steps;
  };
  CHECK(plan_of("a => a[this.thread.x]", {}).size() == 1);
  const auto argmin = plan_of("a => a[this.thread.x]", Reduce::argmin);
  REQUIRE(argmin.size() == 2);
  CHECK(std::holds_alternative<schedule::Reduction>(argmin[0].shader.schedule));
  CHECK(argmin[1].reads == argmin[0].writes);
  CHECK(argmin[1].repeats);
  // A workgroup counts in floats, which the next step must add as whole numbers.
  const auto counting = plan_of("a => a[this.thread.x] > 0 ? 1 : 0", Reduce::sum);
  REQUIRE(counting.size() == 3);
  CHECK_FALSE(counting[1].repeats);
  CHECK(counting[1].shader.reflection.outputs[0].element == Element::i53);
}

TEST_CASE("privatise atomics: counts are kept in shared memory, or the remark says why not") {
  const auto counting = [](const std::string& body, std::int64_t bins) {
    return build("bins => {\n" + body + "\n}", tuning({1024, 1, 1}, {{.shape = {bins}}}, {array(1, Element::u32)}));
  };
  const std::string add = "Atomics.add(bins, this.thread.x & 7, 1);";
  const Shader shader = counting(add, 8);
  CHECK_THAT(remarks_of(shader), has_text("2: 'bins' is kept in shared memory"));
  CHECK_THAT(shader.text, has_text("barrier()"));
  const Shader large = counting(add, 100000);
  CHECK_THAT(remarks_of(large), has_text("2: 'bins' is not kept in shared memory: it has 100000 elements"));
  CHECK_THAT(large.text, !has_text("barrier()"));
  CHECK_THAT(remarks_of(counting("return " + add, 8)), has_text("its values are read here"));
  CHECK_THAT(remarks_of(counting(add + "Atomics.xor(bins, 0, 1);", 8)),
             has_text("the order of its operations matters"));
}

TEST_CASE("tiling: only a block that can fail repeats its cells") {
  Request request = line();
  request.signature.bounds = Bounds::error;
  const Shader checked = build("a => a[a[this.thread.x]]", request);
  CHECK_FALSE(checked.candidates.empty());
  CHECK_THAT(main_of(checked), has_text("hasFailed"));
  CHECK_THAT(main_of(build("a => a[this.thread.x]", request)), !has_text("hasFailed"));
}

TEST_CASE("the optimiser says why it declines") {
  Request request = line();
  const std::string source = "a => a[this.thread.x]";
  std::string reason;
  SECTION("no sizes") {
    request.call.reset();
    reason = "1: not tuned: the sizes are not known";
  }
  SECTION("a reduction") {
    request.signature.reduce = Reduce::sum;
    reason = "1: not tuned: a reduction has its own schedule";
  }
  SECTION("no gain") {
    request = tuning({8, 1, 1}, {{.shape = {8}}});
    request.optimise = Optimise::if_faster;
    reason = "1: not tuned: the cost model expects no gain";
  }
  SECTION("no layout") {
    request.target.limits.max_invocations = 0;
    reason = "1: not tuned: no schedule fits";
  }
  const Shader shader = build(source, request);
  CHECK(shader.candidates.empty());
  CHECK_THAT(remarks_of(shader), has_text(reason));
}

}  // namespace kernelc::passes_test
