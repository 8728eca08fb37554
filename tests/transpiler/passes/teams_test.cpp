// When a kernel is run by teams of lanes, what they share, and what the remarks say where they cannot.
#include "support.hpp"

namespace kernelc::passes_test {

namespace {

Shader teamed(const std::string& body, Extent grid, Shape shape, Bounds bounds = Bounds::nan, bool on_cpu = false) {
  Request request = request_for({array(2)});
  request.call = Call{.output = grid, .extent = grid, .arguments = {{.shape = std::move(shape)}}};
  request.optimise = Optimise::if_faster;
  request.signature.bounds = bounds;
  request.signature.grid_rank = grid[1] == 1 ? 1 : 2;
  if (on_cpu) {
    request.target.machine = cpu_machine;
    request.target.layouts = cpu_layouts;
  }
  return build("function f(a) { const { x, y } = this.thread; let s = 0;\n" + body + " }", request);
}

std::string said_of(const Shader& shader) {
  std::string text;
  for (const Diagnostic& remark : shader.diagnostics) text += remark.message + " " + remark.help + "\n";
  return text;
}

/// A kernel of 64 cells with this in a long loop.
Shader folding(const std::string& turn) {
  return teamed("for (let k = 0; k < 4096; k++) { " + turn + " } return s;", {64, 1, 1}, {4096, 4096});
}

}  // namespace

TEST_CASE("teams: a float sum keeps its order, and a maximum, a count or a search need not") {
  CHECK_THAT(said_of(folding("s += a[x][k];")), has_text("one lane takes them in order"));
  for (const char* turn : {"s = Math.max(s, a[x][k]);", "if (a[x][k] > 0) s++;", "if (a[x][k] > s) s = a[x][k];"})
    CHECK_THAT(said_of(folding(turn)), has_text("their order cannot matter"));
  CHECK_THAT(said_of(folding("if (a[x][k] > s) s = a[x][k] - 1;")), has_text("one lane takes them in order"));
}

TEST_CASE("teams: neighbouring invocations read neighbouring elements") {
  const auto across = [](const std::string& read) {
    const std::string body = "for (let k = 0; k < 4096; k++) s += " + read + "; return s;";
    return std::get<schedule::Teams>(teamed(body, {1024, 1, 1}, {4096, 4096}).schedule).interleaved;
  };
  CHECK(across("a[k][x]"));
  CHECK_FALSE(across("a[x][k]"));
}

TEST_CASE("teams: a loop that cannot be divided says why") {
  CHECK_THAT(said_of(folding("s += a[x][k]; if (s > 9) break;")),
             has_text("cannot divide this loop: it may end early"));
  CHECK_THAT(said_of(folding("s = Math.sin(s + x);")), has_text("all of a turn's work needs the turn before"));
  const std::string outside = "for (let k = 0; k < 4096; k++) s += a[x][k + 1]; return s;";
  CHECK_THAT(said_of(teamed(outside, {64, 1, 1}, {64, 4096}, Bounds::error)), has_text("no teams: a check may fail"));
}

TEST_CASE("teams: a row is the cells that agree on a loop's result") {
  const auto row_axes = [](const std::string& read, bool on_cpu = false) {
    const std::string body = "for (let k = 0; k < 1024; k++) s += " + read + "; s = a[y][x] / s; return s;";
    const Schedule chosen = teamed(body, {1024, 1024, 1}, {1024, 1024}, Bounds::nan, on_cpu).schedule;
    return std::holds_alternative<schedule::Teams>(chosen) ? std::get<schedule::Teams>(chosen).row_axes : -1;
  };
  CHECK(row_axes("a[y][k]") == 1);
  CHECK(row_axes("a[y][k]", true) == 1);
  CHECK(row_axes("a[k][x]") == 2);
  CHECK(row_axes("a[k][k]") == 3);
  CHECK(row_axes("a[y][k] * a[k][x]") == -1);
}

TEST_CASE("teams: a loop leaves its branch only if it stays short outside it") {
  const auto is_shared = [](const std::string& guard) {
    const std::string body = "const n = a[y][0] | 0; if (" + guard + ") return 0; for (let k = 0; k < " +
                             (guard == "x > y" ? "y" : "n") + "; k++) s += a[y][k]; return a[y][x] / s;";
    return count(said_of(teamed(body, {1024, 1024, 1}, {1024, 1024})), "is done once for all") > 0;
  };
  CHECK(is_shared("x > y"));
  CHECK_FALSE(is_shared("x > 9 || n > 900"));
}

TEST_CASE("teams: a guard hides no pass over an input, but other loops stay behind theirs") {
  const auto guarded = [](const std::string& turn) {
    const std::string body = "if (a[x][0] > 0) for (let k = 0; k < 4096; k++) s += " + turn + "; return s;";
    return said_of(teamed(body, {64, 1, 1}, {64, 4096}));
  };
  CHECK_THAT(guarded("a[x][k]"), has_text("one lane takes them in order"));
  CHECK_THAT(guarded("Math.sin(k * x)"), !has_text("teamed"));
}

TEST_CASE("teams: a flat grid has rows too") {
  const std::string body = "for (let k = 0; k < 256; k++) s += a[x >> 8][k]; return a[x >> 8][x & 255] / s;";
  CHECK_THAT(said_of(teamed(body, {1 << 20, 1, 1}, {4096, 256})), has_text("is done once for all"));
}

TEST_CASE("teams: a read that only its branch kept inside gets a guard when its loop leaves the branch") {
  const std::string body = "if (y < 2) return 0; for (let k = 0; k < 1024; k++) s += a[y - 2][k]; return a[y][x] / s;";
  const Shader shader = teamed(body, {1024, 1024, 1}, {1024, 1024});
  CHECK_THAT(said_of(shader), has_text("is done once for all"));
  CHECK_THAT(shader.text, has_text("user_a_at("));
  CHECK_THAT(said_of(teamed(body, {1024, 1024, 1}, {1024, 1024}, Bounds::error)), !has_text("teamed"));
}

}  // namespace kernelc::passes_test
