// That local arrays and fixed reads move into registers where they can, and that the user is told why where they
// cannot.
#include "support.hpp"

namespace kernelc::passes_test {
namespace {

/// A kernel that fills `w` with so many neighbours, and goes on with `rest`.
std::string with_window(int length, const std::string& rest) {
  return "function k(a, n) { const w = new Float32Array(" + std::to_string(length) +
         "); let at = 0; for (let i = 0; i < w.length; i++) w[at++] = a[this.thread.x + i];\n" + rest + " }";
}

Request for_a_table(std::int64_t row_length) {
  Request request = request_for({array(2), array(2)});
  request.call = Call{.output = {4096, 1, 1},
                      .extent = {4096, 1, 1},
                      .arguments = {{.shape = {4096, row_length}}, {.shape = {100, row_length}}}};
  request.optimise = Optimise::always;
  request.target.limits.shared_bytes = 0;
  return request;
}

std::string all_remarks(const Shader& shader) {
  std::string text;
  for (const Diagnostic& remark : shader.diagnostics) text += remark.message + "\n";
  return text;
}

const std::string bubble_sort = R"(
  for (let i = 1; i < w.length; i++)
    for (let j = 0; j < w.length - i; j++) if (w[j] > w[j + 1]) [w[j], w[j + 1]] = [w[j + 1], w[j]];
  return w[2];)";

}  // namespace

TEST_CASE("registers: a triangular nest is unrolled, with no tuning") {
  const Shader shader = build(with_window(5, bubble_sort));
  CHECK_THAT(shader.ir, !has_text("loop") && has_text("user_w_4"));
  CHECK(count(shader.ir, "if greater(user_w") == 10);
  CHECK_THAT(all_remarks(shader), has_text("'w' is kept in registers"));
}

TEST_CASE("registers: a loop that moves no index stays a loop") {
  const Shader shader = build(with_window(4,
                                          "for (let r = 0; r < 6; r++) for (let i = 1; i < 4; i++) w[i] *= w[i - 1];"
                                          "return w[3];"));
  CHECK(count(shader.ir, "loop") == 1);
  CHECK_THAT(shader.text, !has_text("user_w["));
}

TEST_CASE("registers: only the helpers that take part in an index are inlined") {
  const Shader shader = build(
      "function swap(w, i) { [w[i], w[i + 1]] = [w[i + 1], w[i]]; }\n"
      "function half(v) { return v / 2; }\n" +
          with_window(4, "swap(w, 0); swap(w, 1); return half(w[2]);"),
      request_for(), "k");
  CHECK_THAT(shader.text, !has_text("user_w[") && !has_text("user_swap") && has_text("user_half("));
}

TEST_CASE("registers: the last store of an insertion becomes selects") {
  const Shader shader = build(with_window(4,
                                          "let j = 3; while (j > 0 && w[j - 1] > n) { w[j] = w[j - 1]; j--; }"
                                          "w[j] = n; return w[0] + w[1] + w[2] + w[3];"));
  CHECK_THAT(shader.ir, !has_text("loop"));
  CHECK(count(shader.ir, "select") == 4);
}

TEST_CASE("registers: an array that stays in memory keeps its loops, and says why") {
  const Shader by_data = build(with_window(16, "for (let i = 0; i < a.length; i++) w[a[i] & 15]++; return w[3];"));
  CHECK(count(by_data.ir, "loop") == 2);
  CHECK_THAT(all_remarks(by_data), has_text("'w' stays in memory: an index is known only at run time"));
  // `at++` is a counter like any other.
  CHECK_THAT(by_data.text, has_text("int user_at"));

  const Shader too_long = build(with_window(100, bubble_sort));
  CHECK(count(too_long.ir, "loop") == 3);
  CHECK_THAT(all_remarks(too_long), has_text("'w' stays in memory: its loops do not end soon enough to be unrolled"));
}

TEST_CASE("registers: a bound that is an argument is unrolled in the tuned shader") {
  Request request = request_for({array(1), whole});
  request.call = Call{.output = {512, 1, 1}, .extent = {512, 1, 1}, .arguments = {{.shape = {600}}, {.values = {5}}}};
  request.optimise = Optimise::always;
  const Shader shader =
      build(with_window(8, "for (let i = 0; i < n; i++) for (let j = i + 1; j < n; j++) w[i] += w[j]; return w[1];"),
            request);
  CHECK_THAT(all_remarks(shader), has_text("'w' is kept in registers at these sizes"));
  CHECK_THAT(shader.ir.substr(shader.ir.find("function main")), !has_text("loop"));
}

TEST_CASE("registers: an unrolled loop that wraps floats to bytes is not copied for many cells") {
  Request request = request_for({array(1)});
  request.call = Call{.output = {512, 1, 1}, .extent = {512, 1, 1}, .arguments = {{.shape = {600}}}};
  request.optimise = Optimise::always;
  const Shader shader = build(R"(a => { const w = new Uint8Array(8);
    for (let i = 0; i < 64; i++) w[i % 8] = a[this.thread.x + i] + w[(i + 1) % 8];
    return w[0]; })",
                              request);
  CHECK(std::get<schedule::Tiles>(shader.schedule).cells() <= 2);
}

TEST_CASE("hoist reads: a thread's own row is read before the scan, if registers can hold it") {
  const std::string source = R"((p, q) => { let sum = 0;
    for (let c = 0; c < q.length; c++) for (let k = 0; k < q[0].length; k++) sum += p[this.thread.x][k] * q[c][k];
    return sum; })";
  const auto scan_of = [&](std::int64_t row_length) {
    const std::string ir = build(source, for_a_table(row_length)).ir;
    return ir.substr(ir.find("loop", ir.find("function main")));
  };
  CHECK_THAT(scan_of(40), has_text("user_p_held") && !has_text("user_p["));
  CHECK_THAT(scan_of(400), !has_text("user_p_held") && has_text("user_p["));
}

TEST_CASE("jam: turns of a scan share a long row's reads, unless each needs the last one's result") {
  const auto inner_sums = [](const std::string& start) {
    Request request = for_a_table(400);
    request.schedule = schedule::Tiles{.lanes = {128, 1}, .unroll = 8};
    const Shader shader = build("(p, q) => { let best = 0; for (let c = 0; c < q.length; c++) { let d = " + start +
                                    "; for (let k = 0; k < q[0].length; k++) d += p[this.thread.x][k] * q[c][k];"
                                    "best = Math.max(best, d); } return best; }",
                                request);
    return count(shader.text, "float user_d");
  };
  CHECK(inner_sums("0") > 8);
  CHECK(inner_sums("best") < 8);
}

}  // namespace kernelc::passes_test
