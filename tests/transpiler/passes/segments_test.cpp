// That loops whose bounds come from data get their faster copies, and that the user is told where they do not.
#include "support.hpp"

namespace kernelc::passes_test {
namespace {

/// For 1,000 rows with so many entries each.
Shader of_sparse_rows(const std::string& loop, std::int64_t mean = 32, Optimise optimise = Optimise::always) {
  Request request = request_for({array(1, Element::i32), array(1, Element::i32), array(1), array(1)});
  request.signature.host_recompiles = true;
  request.optimise = optimise;
  request.call =
      Call{.output = {1000, 1, 1},
           .extent = {1000, 1, 1},
           .arguments = {{.shape = {1001}}, {.shape = {1000 * mean}}, {.shape = {1000 * mean}}, {.shape = {99}}}};
  return build("(starts, columns, values, v) => { const x = this.thread.x; let sum = 0;" + loop + "return sum; }",
               request);
}

bool has_segments(const Shader& shader) { return std::holds_alternative<schedule::Segments>(shader.schedule); }

const std::string by_bounds = "for (let i = starts[x]; i < starts[x + 1]; i++) sum += values[i] * v[columns[i]];";

}  // namespace

TEST_CASE("index reads: an integer that is only an index never becomes a double") {
  CHECK_THAT(of_sparse_rows(by_bounds, 32, Optimise::off).text, has_text("user_columns_index(") && !has_text("double"));
}

TEST_CASE("segments: the workgroup stages what depends on the position alone, and reads it with no guard") {
  const Shader shader = of_sparse_rows(by_bounds);
  CHECK(has_segments(shader));
  CHECK(count(shader.text, "shared float") == 2);
  CHECK_THAT(shader.text, has_text("user_values[position]") && has_text("user_v_at(user_columns[position])"));
}

TEST_CASE("segments: a start and a count are narrowed to words, and a whole quotient is staged as one value") {
  const Shader shader = of_sparse_rows(R"(const first = starts[x], n = starts[x + 1] - first;
    for (let k = 0; k < n; k++) { const at = first + k; sum += values[at] / v[columns[at]]; })");
  CHECK(has_segments(shader));
  CHECK(count(shader.text, "shared float") == 1);
}

TEST_CASE("segments: a count in floats is narrowed only after a test for -0") {
  const Shader shader = of_sparse_rows("for (let i = Math.ceil(v[0]); i < v[1] * x; i++) sum += values[i] * i;");
  CHECK_THAT(shader.ir, has_text("turnsLeft") && has_text("divide.f64(1, user_i"));
}

TEST_CASE("segments: long ones are only unrolled, and the user is told why") {
  const Shader shader = of_sparse_rows(by_bounds, 500);
  CHECK(!has_segments(shader));
  CHECK_THAT(shader.text, has_text(">= 4) {"));
  CHECK_THAT(shader.diagnostics.front().message, has_text("sharing pays only with 12 to 128 entries a cell"));
}

TEST_CASE("segments: a loop that can end early is left alone") {
  const Shader shader =
      of_sparse_rows("for (let i = starts[x]; i < starts[x + 1]; i++) { sum += values[i]; if (sum > 9) break; }");
  CHECK(!has_segments(shader));
  CHECK_THAT(shader.text, !has_text("turnsLeft"));
}

}  // namespace kernelc::passes_test
