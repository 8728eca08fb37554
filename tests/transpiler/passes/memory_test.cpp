// That a tuned shader reads memory in the widest pieces that it can, and in the order in which it lies.
#include "support.hpp"

namespace kernelc::passes_test {

namespace {

/// For a kernel whose arguments are all arrays of one shape.
Request over_arrays(Extent grid, const Shape& shape, const std::vector<Element>& elements) {
  Request request = request_for();
  request.call = Call{.output = grid, .extent = grid};
  for (const Element element : elements) {
    request.signature.parameters.emplace_back(array(static_cast<int>(shape.size()), element));
    request.call->arguments.push_back({.shape = shape});
  }
  request.optimise = Optimise::always;
  return request;
}

std::string tuned_text(const std::string& source, const Request& request) {
  const std::string text = build(source, request).text;
  return text.substr(text.find("void main"));
}

constexpr const char* doubling = "a => 2 * a[this.thread.x]";

}  // namespace

TEST_CASE("vectorise: sixteen neighbours are as few reads as their size allows") {
  const std::string source =
      "a => { let s = 0; for (let i = 0; i < 16; i++) s ^= a[this.thread.x * 16 + i]; return s; }";
  const auto [element, reads] = GENERATE(table<Element, int>(
      {{Element::u8, 1}, {Element::unorm8, 1}, {Element::i16, 2}, {Element::f16, 2}, {Element::i32, 4}}));
  const std::string text = tuned_text(source, over_arrays({1, 1, 1}, {16}, {element}));
  CHECK(count(text, "user_a_by4[") == reads);
  CHECK_THAT(text, !has_text("user_a["));
}

TEST_CASE("vectorise: four halves are a pair of words, and whole results are written four at a time") {
  CHECK_THAT(tuned_text(doubling, over_arrays({1024, 1, 1}, {1024}, {Element::f16})),
             has_text("user_a_by2[") && has_text("unpackHalf2x16("));
  Request request = over_arrays({1024, 1, 1}, {1024}, {Element::i32});
  request.signature.result = Element::i32;
  CHECK_THAT(tuned_text("a => a[this.thread.x] ^ 1", request), has_text("user_a_by4[") && has_text("] = uvec4("));
}

TEST_CASE("unpack late: a narrow element stays in its word until it goes to shared memory") {
  const std::string source =
      "(a, b) => { let s = 0; for (let k = 0; k < 64; k++) s += a[this.thread.y][k] * b[k][this.thread.x]; return s; }";
  const std::string text = tuned_text(source, over_arrays({64, 64, 1}, {64, 64}, {Element::i8, Element::f16}));
  CHECK_THAT(text, has_text("user_a_tile[") && has_text("user_b_tile[") && has_text("unpackHalf2x16(fetchedWord"));
}

TEST_CASE("storage: a software renderer reads vectors as texels, if its host can bind them") {
  Request request = over_arrays({1024, 1, 1}, {1024}, {Element::f32});
  request.target.layouts = cpu_layouts;
  CHECK_THAT(tuned_text(doubling, request), !has_text("texelFetch"));
  request.target.features.buffer_textures = true;
  CHECK_THAT(tuned_text(doubling, request), has_text("texelFetch(user_a_by4"));
  request.target.layouts = {};
  CHECK_THAT(tuned_text(doubling, request), !has_text("texelFetch"));
}

TEST_CASE("transposition: rows are as long as the step that takes a read to its neighbour") {
  const auto transposition_of = [](const std::string& source, Extent grid, const Shape& shape) {
    const Schedule chosen = build(source, over_arrays(grid, shape, {Element::f32})).schedule;
    REQUIRE(std::holds_alternative<schedule::Transposition>(chosen));
    return std::get<schedule::Transposition>(chosen);
  };
  const auto turned = transposition_of("a => a[199 - this.thread.x][this.thread.y]", {200, 100, 1}, {200, 100});
  CHECK(turned.row_length == 200);
  CHECK(!turned.carries_reads);
  CHECK(
      transposition_of("a => a[this.thread.x][this.thread.y][this.thread.z]", {10, 20, 70}, {10, 20, 70}).row_length ==
      200);
  CHECK(transposition_of("a => a[(this.thread.x % 90) * 70 + Math.floor(this.thread.x / 90)]", {6300, 1, 1}, {6300})
            .row_length == 90);
  CHECK(
      transposition_of("a => a[this.thread.x][this.thread.y] + a[this.thread.y][this.thread.x]", {99, 99, 1}, {99, 99})
          .carries_reads);
}

TEST_CASE("transposition: a read on only one side of the diagonal is found") {
  for (const std::string test : {"x > y", "x >= y", "x < y", "x <= y"}) {
    CAPTURE(test);
    const std::string source = "a => { const { x, y } = this.thread; if (" + test + ") return 0; return a[x][y]; }";
    const Schedule chosen = build(source, over_arrays({1024, 1024, 1}, {1024, 1024}, {Element::f32})).schedule;
    CHECK(std::holds_alternative<schedule::Transposition>(chosen));
  }
}

TEST_CASE("transposition: it is left out where it cannot help, and says why where it might have") {
  const auto remarks_on = [](const std::string& source) {
    std::string text;
    for (const Diagnostic& remark : build(source, over_arrays({99, 99, 1}, {99, 99}, {Element::f32})).diagnostics)
      text += remark.message + "\n";
    return text;
  };
  CHECK_THAT(remarks_on("a => a[this.thread.y][this.thread.x]"), !has_text("transposed"));
  CHECK_THAT(remarks_on("a => { let v = a[this.thread.x][this.thread.y]; while (v > 1) v /= 2; return v; }"),
             has_text("not transposed: the kernel has a loop"));
}

TEST_CASE("transposition: a read that only its `?` kept inside is carried with a guard, unless that may fail the run") {
  const std::string source =
      "a => { const { x, y } = this.thread; return (x >= 40 ? a[x - 40][y] : 0) + a[y][x] + a[y][98 - x]; }";
  Request request = over_arrays({99, 99, 1}, {99, 99}, {Element::f32});
  const Shader shader = build(source, request);
  CHECK(std::get<schedule::Transposition>(shader.schedule).carries_reads);
  CHECK_THAT(shader.text, has_text("user_a_at("));
  request.signature.bounds = Bounds::error;
  CHECK(build(source, request).reflection.faults.empty());
}

}  // namespace kernelc::passes_test
