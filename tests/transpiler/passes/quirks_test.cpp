// That each cure for a driver's fault is applied where it is needed, and not elsewhere. A software renderer is right
// without them, so only tools/gpu-check.sh can show that they work.
#include <string>

#include "support.hpp"

namespace kernelc::passes_test {

namespace {

std::string text_for(const std::string& source, const char* target = "compute") {
  return build(source, request_for({}, target)).text;
}

Request with_few_slots(const char* target) {
  Request request = request_for({}, target);
  request.target.quirks.local_array_slots = 4000;
  return request;
}

std::string histogram(int bins) {
  return "n => {\nconst t = new Int32Array(" + std::to_string(bins) + ");\nt[n]++; return t[this.thread.x]; }";
}

Request tuning(int cells, int length) {
  Request request = request_for();
  request.call = Call{.output = {cells, 1, 1}, .extent = {cells, 1, 1}, .arguments = {{.shape = {length}}}};
  request.optimise = Optimise::always;
  return request;
}

}  // namespace

TEST_CASE("quirks: a compute shader returns after a loop, and a fragment shader from within it") {
  const std::string source = "a => { for (let i = 0; i < 9; i++) if (a[i] > 0) return i; return -1; }";
  CHECK_THAT(text_for(source), has_text("returns = true;\n      break;") && has_text("if (returns) {\n    return;"));
  CHECK_THAT(text_for(source, "fragment"), has_text("kernelResult = float(user_i);\n      return;"));
  CHECK_THAT(text_for(source, "wgsl"), !has_text("returns"));
}

TEST_CASE("quirks: a loop's bound is hidden if it may have a fraction that the driver can see") {
  const auto loop_to = [](const std::string& bound) {
    return text_for("n => { let sum = n; for (let i = 0; i < " + bound + "; i++) sum *= n; return sum; }");
  };
  CHECK_THAT(loop_to("Math.min(2.25, 4)"), has_text("hidden("));
  CHECK_THAT(loop_to("3"), !has_text("hidden("));
  CHECK_THAT(loop_to("n"), !has_text("hidden("));
  CHECK_THAT(text_for("v => { while (v > 1.5) v *= 0.5; return v; }"), !has_text("hidden("));
}

TEST_CASE("quirks: an unsigned word is hidden on its way to a float, only beside a signed one") {
  const std::string unsigned_part = "n => { const i = Math.imul(n, this.thread.x); return (i >>> 0) * 0.5";
  CHECK_THAT(text_for(unsigned_part + " + i * 0.25; }"), has_text("hiddenZero"));
  CHECK_THAT(text_for(unsigned_part + "; }"), !has_text("hiddenZero"));
}

TEST_CASE("quirks: a local array's index is clamped, once") {
  const std::string source = "n => { const v = [n, 0, 0, 0]; if (n === 0) return v[9]; return v[n]; }";
  for (const char* target : {"compute", "fragment"})
    CHECK_THAT(text_for(source, target), has_text("user_v[int(min(uint(i), 3u))]"));
}

TEST_CASE("quirks: local arrays that a driver has no room for go to a buffer, or are packed, or are refused") {
  CHECK_THAT(build(histogram(3000), with_few_slots("compute")).text, has_text("int user_t[3000]"));
  CHECK_THAT(build(histogram(16384), with_few_slots("compute")).text, has_text("scratch[") && !has_text("user_t["));
  CHECK_THAT(build(histogram(16000), with_few_slots("fragment")).text, has_text("uvec4 user_t[4000]"));
  CHECK_THROWS_WITH(build(histogram(16001), with_few_slots("fragment")),
                    has_text("kernel.js:2:") && has_text("use the compute back end"));
  CHECK_THAT(text_for(histogram(16384), "fragment"), has_text("uvec4 user_t[4096]"));
}

TEST_CASE("quirks: a long table is packed too") {
  std::string numbers;
  for (int i = 0; i < 5000; ++i) numbers += std::to_string(i % 7) + ",";
  CHECK_THAT(text_for("() => { const t = [" + numbers + "]; return t[this.thread.x]; }"),
             has_text("const uvec4 user_t[1250] = uvec4[1250](uvec4(0u, 1u, 2u, 3u), uvec4(4u, 5u, 6u, 0u),"));
}

TEST_CASE("quirks: a block of cells has no more local arrays than the driver has room for") {
  Request request = tuning(1024, 2048);
  const std::string source =
      "a => { const t = new Float32Array(3000); t[this.thread.x] = a[0];"
      "return t[this.thread.x >> 1]; }";
  CHECK_THAT(build(source, request).text, has_text("user_t_x1"));
  request.target.quirks.local_array_slots = 4000;
  CHECK_THAT(build(source, request).text, !has_text("user_t_x1") && !has_text("scratch"));
}

TEST_CASE("quirks: cells that each break out of a loop are not blocked") {
  const std::string source = "a => { for (const v of a) if (v < this.thread.x) return v; return 0; }";
  CHECK_THAT(describe(build(source, tuning(8, 99)).schedule), has_text("1×1 cells"));
}

TEST_CASE("quirks: no GLSL variable is left unset") {
  CHECK_THAT(text_for("a => { if (a > 1) return [a, 0]; return [1, a]; }"),
             has_text("float kernelResult[2] = float[2](0.0, 0.0);"));
}

TEST_CASE("quirks: a buffer's index is hidden if the driver may find it to be large or negative") {
  const auto tuned = [](const std::string& source) { return build(source, tuning(1 << 22, 1 << 22)).text; };
  CHECK_THAT(tuned("a => a[a.length - 1] + this.thread.x"), has_text("user_a[hidden(4194303)]"));
  CHECK_THAT(tuned("a => { let at = -1, stride = 4194304; for (let i = 0; i < 22; i++) { stride *= 0.5;"
                   "if (a[at + stride] < this.thread.x) at += stride; } return at; }"),
             has_text("user_a[hidden_2(") && !has_text("user_a[int(value"));
  CHECK_THAT(tuned("a => a[7] + a[this.thread.x]"), !has_text("hidden("));
  CHECK_THAT(text_for("a => { let sum = 1; for (const v of a) sum += v; return sum; }"), !has_text("hidden("));
  Request checked = request_for();
  checked.signature.bounds = Bounds::error;
  CHECK_THAT(build("a => { if (a[0] > 1) return a[-1]; return 0; }", checked).text, has_text("hidden(-1)"));
}

TEST_CASE("quirks: a local array's index is computed, for a driver that steps counters early") {
  const std::string source =
      "n => { const t = new Float32Array(99); for (let i = 0; i < 99; i++) t[i] = n; return t[this.thread.x]; }";
  Request request = request_for();
  CHECK_THAT(build(source, request).text, !has_text("hiddenZero"));
  request.target.quirks.steps_counters_early = true;
  CHECK_THAT(build(source, request).text, has_text("user_i ^ int(hiddenZero)"));
}

TEST_CASE("quirks: only a buffer that a loop reads on its way out loses `readonly`") {
  const std::string source = "(ends, a) => { let s = 0; for (let i = 0; i < ends[0]; i++) s += a[i]; return s; }";
  Request request = request_for({array(1), array(1)});
  CHECK(count(build(source, request).text, "readonly") == 2);
  request.target.quirks.reuses_stale_reads = true;
  CHECK_THAT(build(source, request).text, has_text(") buffer Binding1") && has_text("readonly buffer Binding0"));
}

TEST_CASE("quirks: a double's long literal is its bits, and so are a table's") {
  Request request = request_for();
  request.signature.precision = Precision::double_;
  CHECK_THAT(build("v => v * 0.1 + 2.5", request).text, has_text("/* 0.1 */") && has_text("2.5lf"));
  CHECK_THAT(build("() => [0.1, 0.2, 0.3][this.thread.x]", request).text,
             has_text("const uint ") && !has_text("const double "));
}

TEST_CASE("quirks: a double's clamp is hidden from every driver, and its conversion from one that misfolds it") {
  Request request = request_for({real, whole});
  request.signature.precision = Precision::double_;
  const std::string source = "(v, n) => Math.max(v, 0) * (n >> 1)";
  CHECK_THAT(build(source, request).text, has_text("hiddenDouble(0.0lf)") && has_text("double(hidden("));
  request.target.quirks.misfolds_conversions = false;
  CHECK_THAT(build(source, request).text, has_text("hiddenDouble(0.0lf)") && !has_text("double(hidden("));
}

TEST_CASE("quirks: the cures follow from the driver, and not from the machine") {
  const std::string source =
      "a => { const t = new Float32Array(999); for (const v of a) t[v | 0] += 0 * v; return t[this.thread.x]; }";
  Request request = request_for();
  const std::string on_gpu = build(source, request).text;
  request.target.machine = cpu_machine;
  CHECK(build(source, request).text == on_gpu);
  request.target.quirks.max_private_array = 512;
  CHECK(build(source, request).text != on_gpu);
}

TEST_CASE("builtins: only an angle that may be large is reduced in words") {
  CHECK_THAT(text_for("v => Math.sin(v)"), has_text("highProduct"));
  CHECK_THAT(text_for("() => Math.sin(Math.random() * 2 * Math.PI)"), !has_text("highProduct"));
}

TEST_CASE("quirks: a zero is hidden only where it may be a term of a sum") {
  const std::string source = "(v, n) => { let sum = 0; for (let i = 0; i < n; i++) sum += v; return sum; }";
  CHECK_THAT(text_for(source), has_text("user_sum = hidden(0.0)"));
  CHECK_THAT(text_for(source, "wgsl"), !has_text("hidden(0.0)"));
  CHECK_THAT(text_for("v => v + 0"), has_text("hidden(0.0)"));
  CHECK_THAT(text_for("v => (v > 1 ? v : 0)"), !has_text("hidden("));
}

TEST_CASE("folding: one operand of a maximum is hidden if it repeats the other") {
  CHECK(count(text_for("a => { const v = a[this.thread.x]; return Math.max(v, a[this.thread.x]); }"), "hidden(") > 0);
  CHECK(count(text_for("a => Math.max(a[0], a[this.thread.x])"), "hidden(") == 0);
}

TEST_CASE("mirrors: a difference is hidden only beside its mirror image") {
  const std::string start = "a => { const x = this.thread.x, p = a[x], q = a[x + 1], d = p - q; return d * ";
  CHECK(count(text_for(start + "(a[x + 1] - p); }"), "hidden(-") == 1);
  CHECK(count(text_for(start + "(a[x + 2] - p) * (p - q); }"), "hidden(-") == 0);
}

}  // namespace kernelc::passes_test
