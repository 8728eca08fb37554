// Footprints, and the shader of a piece.
#include "kernelc/footprint.hpp"
#include "support.hpp"

using namespace kernelc;
using namespace kernelc::passes_test;

namespace {

constexpr std::int64_t height = 100;

Call call_on(Rows rows, double reach = 3) {
  return {.output = {8, height, 1},
          .origin = {0, rows.first, 0},
          .extent = {8, rows.count(), 1},
          .arguments = {{.shape = {height, 8}}, {.values = {reach}}}};
}

Script script_of(const std::string& body) {
  return Script({{"kernel.js", "function k(a, r) {\nconst { x, y } = this.thread, n = a.length;\n" + body + "\n}"}});
}

Request request_with(Bounds bounds = Bounds::nan) {
  Request request = request_for({array(2), whole});
  request.signature.bounds = bounds;
  request.signature.grid_rank = 2;
  request.call = call_on({0, height});
  return request;
}

Footprint footprint_of(const std::string& body, Rows rows, Bounds bounds = Bounds::nan) {
  const Script script = script_of(body);
  return Footprints(script, script.find(), request_with(bounds)).of(call_on(rows)).front();
}

Window rows_read(const std::string& index, Rows rows) {
  return footprint_of("let s = 0; for (let d = -1; d <= 1; d++) s += a[" + index + "][x]; return s;", rows).touched;
}

}  // namespace

TEST_CASE("a footprint follows the thread's row") {
  CHECK(rows_read("y", {10, 20}) == Window{{10, 20}});
  CHECK(rows_read("y + d", {10, 20}) == Window{{9, 21}});
  CHECK(rows_read("y + d * r", {10, 20}) == Window{{7, 23}});
  CHECK(rows_read("2 * y + d", {10, 20}) == Window{{19, 40}});
  CHECK(rows_read("n - 1 - y", {10, 20}) == Window{{80, 90}});
  CHECK(rows_read("y & ~7", {10, 20}) == Window{{8, 17}});
  CHECK(rows_read("Math.floor(y / 2)", {10, 20}) == Window{{5, 10}});
  CHECK(rows_read("y + Math.round(Math.min(Math.max(a[y][x], -2), 2))", {10, 20}) == Window{{8, 22}});
}

TEST_CASE("a footprint counts the steps of an index") {
  const Window rows =
      footprint_of("let j = y - 2, s = 0; for (let k = 0; k < 5; k++) s += a[j++][x]; return s;", {10, 20}).touched;
  REQUIRE(rows.size() == 1);
  CHECK(Rows{8, 25}.contains(rows.front()));
  CHECK(rows.front().contains({8, 22}));
}

TEST_CASE("a footprint has both ends of an array whose edges meet") {
  const Window both{{0, 11}, {99, 100}};
  CHECK(rows_read("(y + d + n) % n", {0, 10}) == both);
  CHECK(rows_read("((y + d) % n + n) % n", {0, 10}) == both);
  CHECK(rows_read("y + d < 0 ? n - 1 : y + d", {0, 10}) == both);
  CHECK(rows_read("(y + d + n) % n", {90, 100}) == Window{{0, 1}, {89, 100}});
  CHECK(rows_read("(y + d) & 63", {0, 10}) == Window{{0, 11}, {63, 64}});
  CHECK(footprint_of("let i = y - 1; if (i < 0) i += n; return a[i][x];", {0, 10}).touched ==
        Window{{0, 9}, {99, 100}});
}

TEST_CASE("a footprint leaves out what is outside the array, and what these threads never reach") {
  CHECK(rows_read("Math.max(y + d, 0)", {0, 10}) == Window{{0, 11}});
  CHECK(footprint_of("return a[y - 50][x];", {0, 10}).touched.empty());
  CHECK(footprint_of("return a[y - 50][x];", {0, 10}, Bounds::clamp).touched == Window{{0, 1}});
  CHECK(footprint_of("return y === 0 ? a[n - 1][x] : a[y][x];", {10, 20}).touched == Window{{10, 20}});
}

TEST_CASE("a footprint names the access that takes in the whole array") {
  const Footprint gather = footprint_of("const own = a[y][x];\nreturn a[own][x];", {10, 20});
  CHECK(gather.touched == Window{{0, height}});
  CHECK(gather.widest.line == 4);
  CHECK(footprint_of("return this.sample(a, x, y);", {10, 20}).touched == Window{{0, height}});
}

TEST_CASE("a footprint tells writes from reads") {
  const Footprint footprint = footprint_of("if (y % 2 === 1)\na[y][x] = a[y - 1][x];", {11, 20});
  CHECK(footprint.touched == Window{{10, 20}});
  CHECK(footprint.written == Window{{11, 20}});
  CHECK(footprint.widest_write.line == 4);
}

TEST_CASE("only a scalar that reaches an index or a test makes two calls differ") {
  const auto depends_on_it = [](const std::string& body, bool varies) {
    const Script script = script_of(body);
    Call one = call_on({0, 10}, 1);
    Call two = call_on({0, 10}, 2);
    one.arguments[1].varies = two.arguments[1].varies = varies;
    return !Footprints(script, script.find(), request_with()).are_same_for(one, two);
  };
  CHECK(depends_on_it("return a[y + r][x];", true));
  CHECK(depends_on_it("return r === 1 ? 0 : a[y][x];", false));
  CHECK_FALSE(depends_on_it("return r === 1 ? 0 : a[y][x];", true));
  CHECK_FALSE(depends_on_it("return a[y][x] * r;", false));
}

TEST_CASE("a piece's shader indexes its window, and keeps the whole array's length") {
  Request request = request_with();
  request.signature.regional = true;
  request.signature.windows = {2, 0};
  request.tuned_for = call_on({0, 1});
  request.tuned_for->arguments[0].window = {{0, 2}, {99, 100}};
  const Script script = script_of("return a[(y + n - 1) % n][x] + a[y + 1][x];");
  const std::string text = compile(script, script.find(), request).text;
  CHECK(count(text, "<= user_a_last0 ? user_a_skipped0 : user_a_skipped1") == 2);
  CHECK(count(text, "uniform int user_a_length0") == 1);
  CHECK(count(text, "+ firstCell") == 1);
}
