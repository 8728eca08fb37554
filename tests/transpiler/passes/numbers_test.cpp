// Which types whole numbers and results are given.
#include "support.hpp"

namespace kernelc::passes_test {

namespace {

/// As the runtime asks, for a grid of 100 and arrays of this length.
Request for_call(Element element, std::int64_t length = 100) {
  Request request = request_for({array(1, element)});
  request.signature.host_recompiles = true;
  request.call = Call{.output = {100, 1, 1}, .extent = {100, 1, 1}, .arguments = {{.shape = {length}}}};
  return request;
}

Output output_of(const std::string& value, const Request& request) {
  return build("a => { const x = this.thread.x; return " + value + "; }", request).reflection.outputs.at(0);
}

}  // namespace

TEST_CASE("outputs: a result is a float unless that could round a whole number") {
  const Request request = for_call(Element::i32);
  CHECK(output_of("a[x] / 2", request).element == Element::f32);
  CHECK(output_of("x * x", request).element == Element::f32);
  CHECK(output_of("Math.floor(a[x] * 0.3) * 8", request).element == Element::f32);
  CHECK(output_of("x < 5 ? a[x] : 0.5", request).element == Element::f32);
  CHECK(output_of("a[x]", request).element == Element::i32);
  CHECK(output_of("a[x] >>> 0", request).element == Element::u32);
  CHECK(output_of("a[x] + 1", request).element == Element::i53);
  CHECK(output_of("a[x + 1]", request).element == Element::i53);
  CHECK(output_of("[a[x], 0.5]", request).element == Element::f64);
}

TEST_CASE("numbers: a remainder that is written out is known to be small") {
  const auto bits_of = [](const std::string& statements) {
    return build("a => { let n = a[this.thread.x]; " + statements + " }", for_call(Element::i32))
        .reflection.outputs.at(0)
        .whole_bits;
  };
  CHECK(bits_of("return n - 200 * Math.floor(n / 200);") == 8);
  CHECK(bits_of("const q = Math.floor(n * (1 / 256)); if (q > 3) return 0; return n - q * 256;") == 8);
  CHECK(bits_of("const q = Math.floor(n / 256); n += 1000; return n - q * 256;") == 0);
  CHECK(bits_of("return n - 100 * Math.floor(n / 200);") == 0);
}

TEST_CASE("numbers: a counter that wraps by subtraction stays in a word if its step is not negative") {
  const auto uses_doubles = [](double seed) {
    Request request = request_for({whole});
    request.signature.host_recompiles = true;
    request.call = Call{.output = {100, 1, 1}, .extent = {100, 1, 1}, .arguments = {{.values = {seed}}}};
    const char* source = R"(seed => {
      let counter = 0, state = 1;
      while (state !== 7) {
        counter += this.thread.x + seed;
        if (counter >= 65536) counter -= 65536;
        const next = 1133 * state + counter;
        state = next - 4096 * Math.floor(next / 4096);
      }
      return counter * 0.5;
    })";
    return count(build(source, request).text, "double") > 0;
  };
  CHECK_FALSE(uses_doubles(3));
  CHECK(uses_doubles(-3));
}

TEST_CASE("outputs: floats that are whole say so") {
  const Request request = for_call(Element::i32);
  CHECK(output_of("a[x] & 255", request).whole_bits == 8);
  CHECK(output_of("a[x] & 0xfffff", request).whole_bits == 24);
  CHECK(output_of("x * 0.5", request).whole_bits == 0);
}

TEST_CASE("orderings: a read of integers is assumed inside only if it is, and the host can tell") {
  const std::string source = "a => a[this.thread.x]";
  const Request request = for_call(Element::i32);
  const Reflection inside = build(source, request).reflection;
  CHECK(inside.orderings.size() == 1);
  CHECK(assumptions_hold(inside, *for_call(Element::i32, 5000).call));
  CHECK_FALSE(assumptions_hold(inside, *for_call(Element::i32, 99).call));

  CHECK(build(source, for_call(Element::i32, 99)).reflection.orderings.empty());
  CHECK(build(source, for_call(Element::f32)).reflection.orderings.empty());
  Request exported = request;
  exported.signature.host_recompiles = false;
  CHECK(build(source, exported).reflection.orderings.empty());
}

TEST_CASE("numbers: a float is made in floats unless a sum may cancel or accumulate") {
  const auto has_double = [](const std::string& body) {
    return count(build("a => { const x = this.thread.x; " + body + " }", for_call(Element::u32)).text, "double") > 0;
  };
  CHECK_FALSE(has_double("return Math.sqrt(a[x] * a[x] + a[0] * a[0]);"));
  CHECK_FALSE(has_double("let p = 1; for (const v of a) p *= v; return 1 / p;"));
  CHECK(has_double("return Math.sqrt(a[x] * a[x] - a[0] * a[0]);"));
  CHECK(has_double("let sum = 0; for (const v of a) sum += v; return sum / a.length;"));
}

TEST_CASE("quotients: only a large one whose digits are read needs a double or a check") {
  Request request = for_call(Element::u32);
  const std::string large = "a => { const half = a[this.thread.x] / 2; return half % 7; }";
  const std::string small = "a => { const half = (a[this.thread.x] & 255) / 2; return half % 7; }";
  CHECK_THAT(build(large, request).text, has_text("double"));
  CHECK_THAT(build(small, request).text, !has_text("double"));
  request.target = *target_named("wgsl");
  request.target.quirks.may_cut_loops = false;
  CHECK(build(large, request).reflection.faults.size() == 2);
  CHECK(build(small, request).reflection.faults.empty());
}

}  // namespace kernelc::passes_test
