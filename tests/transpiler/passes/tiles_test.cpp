// That blocks take layers, shared tiles take several reads, and packed axes are taken apart, each only where it helps.
#include "support.hpp"

namespace kernelc::passes_test {

namespace {

/// For a kernel whose arguments are all arrays of one element type.
Request tiling(Extent grid, const std::vector<std::vector<std::int64_t>>& shapes, Element element = Element::f32) {
  Request request = request_for();
  request.call = Call{.output = grid, .extent = grid};
  for (const auto& shape : shapes) {
    request.call->arguments.push_back({.shape = shape});
    request.signature.parameters.emplace_back(array(static_cast<int>(shape.size()), element));
  }
  request.signature.grid_rank = grid[2] > 1 ? 3 : grid[1] > 1 ? 2 : 1;
  request.optimise = Optimise::always;
  return request;
}

/// A kernel of two arrays that adds a term for each k below 64.
std::string adding(const std::string& term) {
  return "(a, b) => { const { x, y, z } = this.thread; let s = 0; for (let k = 0; k < 64; k++) " + term +
         "; return s; }";
}

/// With the first tiling on offer, even where another kind of schedule comes before it.
Shader tiled(const std::string& source, Request request) {
  for (const Schedule& candidate : build(source, request).candidates) {
    if (!request.schedule && std::holds_alternative<schedule::Tiles>(candidate)) request.schedule = candidate;
  }
  return build(source, request);
}

const schedule::Tiles& layout_of(const Shader& shader) { return std::get<schedule::Tiles>(shader.schedule); }

}  // namespace

TEST_CASE("layers: a block has several only if they share reads") {
  const Request request = tiling({32, 8, 8}, {{64, 8, 34}, {8, 64, 3}});
  const Shader shader = tiled(adding("for (let i = 0; i < 3; i++) s += a[k][y][x + i] * b[z][k][i]"), request);
  CHECK(layout_of(shader).layers == 8);
  CHECK(count(shader.text, "shared vec4") == 1);  // The three taps have one tile.
  CHECK(layout_of(tiled(adding("s += a[k][z][x] * b[z][k][0]"), request)).layers == 1);
}

TEST_CASE("packed axes: a tile has one quotient only if it never crosses a multiple of the divisor") {
  const auto dividing_by = [](const std::string& n) {
    return tiled(adding("s += a[Math.floor(z / " + n + ")][k][x] * b[z % " + n + "][k]"),
                 tiling({128, 1, 256}, {{3, 64, 128}, {128, 64}}))
        .text;
  };
  CHECK_THAT(dividing_by("128"), has_text("int quotient = tileZ"));
  CHECK_THAT(dividing_by("127"), !has_text("int quotient = tileZ"));
}

TEST_CASE("packed axes: a line is tiled as a plane only if it has whole rows") {
  const std::string product = adding("s += a[Math.floor(x / 40)][k] * b[k][x % 40]");
  const Shader shader = tiled(product, tiling({40 * 8, 1, 1}, {{9, 64}, {64, 40}}));
  CHECK_THAT(describe(shader.schedule), has_text("in rows of 40"));
  CHECK(layout_of(shader).rows > 1);
  CHECK(layout_of(tiled(product, tiling({40 * 8 + 1, 1, 1}, {{9, 64}, {64, 40}}))).row_length == 0);
}

TEST_CASE("prune: an index in floats is worked out in integers, once it is known to be exact") {
  Request request = tiling({1 << 22, 1, 1}, {{1 << 22}});
  request.call->arguments.push_back({.values = {2048}});
  request.signature.parameters.emplace_back(whole);
  request.signature.host_recompiles = true;
  const std::string source = "(a, n) => a[Math.floor(this.thread.x / n) * n + 1]";
  const std::string ir = tiled(source, request).ir;
  CHECK_THAT(ir.substr(ir.find("function main")), !has_text("to_index"));
  request.optimise = Optimise::off;
  CHECK_THAT(build(source, request).ir, has_text("to_index"));
}

TEST_CASE("shared tiles: doubles are shared too") {
  Request request = tiling({16, 16, 1}, {{16, 64}, {64, 16}}, Element::f64);
  request.signature.precision = Precision::double_;
  CHECK_THAT(tiled(adding("s += a[y][k] * b[k][x]"), request).text, has_text("user_a_tile["));
}

TEST_CASE("tiling: tiles take in the border's columns only where rows are a large power of two apart") {
  const auto shifting = [](std::int64_t width) {
    return tiled("a => a[this.thread.y][this.thread.x - 1]", tiling({width, 8, 1}, {{8, width}})).text;
  };
  CHECK_THAT(shifting(4096), has_text("inBlock"));
  CHECK_THAT(shifting(4100), !has_text("inBlock"));
}

TEST_CASE("tiles: a sum in two words is copied seldom, since the driver must inline each of its routines") {
  Request request = request_for({array(2, Element::u16), array(2, Element::i8)}, "wgsl");
  const Extent grid{64, 32, 1};
  request.call = Call{.output = grid, .extent = grid, .arguments = {{.shape = {32, 64}}, {.shape = {64, 64}}}};
  request.signature.grid_rank = 2;
  request.optimise = Optimise::always;
  const Shader shader = build(R"((a, b) => {
    let sum = 0;
    for (let k = 0; k < b.length; k++) sum += a[this.thread.y][k] * b[k][this.thread.x];
    return sum;
  })",
                              request);
  CHECK(std::holds_alternative<schedule::Tiles>(shader.schedule));
  CHECK(count(shader.text, "= wideAdd") > 1);
  CHECK(count(shader.text, "= wideAdd") <= 64);
}

}  // namespace kernelc::passes_test
