// Ids and time stamps arrive exact, or are refused.
#include <cmath>
#include <cstdint>
#include <random>

#include "formats/arrays.hpp"
#include "support/catch.hpp"

using namespace kernelc;

namespace {

template <class T>
std::string npy(const std::string& descr, const std::vector<T>& values) {
  const std::string header =
      "{'descr': '" + descr + "', 'fortran_order': False, 'shape': (" + std::to_string(values.size()) + ",), }\n";
  return std::string("\x93NUMPY\x01\x00", 8) + static_cast<char>(header.size()) + '\0' + header +
         std::string(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T));
}

/// One row of numbers, read as JSON or as a table.
Parsed parse_row(bool as_json, const std::string& row, const ReadOptions& options = {}) {
  return as_json ? parse("t.json", "[" + row + "]", options) : parse("t.csv", row, options);
}

}  // namespace

TEST_CASE("whole numbers in text get the first type that holds them all") {
  const bool as_json = GENERATE(true, false);
  const auto [row, element, first] = GENERATE(table<const char*, Element, double>({
      {"16777216,-5", Element::f32, 16777216},
      {"1700000000,4", Element::f32, 1700000000},
      {"16777217,-5", Element::i32, 16777217},
      {"1.6777217e7,5.0", Element::i32, 16777217},
      {"4294967295,0", Element::u32, 4294967295},
      {"4294967295,-1", Element::i53, 4294967295},
      {"9007199254740991,1", Element::i53, 9007199254740991},
      {"16777217,NaN", Element::i53, 16777217},
      {"16777217,-0", Element::i53, 16777217},
  }));
  CAPTURE(as_json, row);
  const Parsed parsed = parse_row(as_json, row);
  CHECK(parsed.array.element() == element);
  CHECK(parsed.array.get(0) == first);
  CHECK(parsed.warnings.empty());
}

TEST_CASE("magnitudes load as floats") {
  const bool as_json = GENERATE(true, false);
  const std::string row = GENERATE("1.496e11,0.5", "149600000000,0.5", "1.495978707e11,0.5", "5.972e24,7.348e22",
                                   "5972000000000000000000000,1", "1234567891234567700,0.5", "2.5e9,2.5e9,0.1");
  CAPTURE(as_json, row);
  CHECK(parse_row(as_json, row).array.element() == Element::f32);
}

TEST_CASE("where floats would change an id or merge time stamps, the cell and the cures are named") {
  const bool as_json = GENERATE(true, false);
  const std::string row = GENERATE("0.5,16777217", "0.5,1700003600", "0.5,16777217.0", "1700000000.25,1700000001.5",
                                   "1700000000000000000,1700000001000000000", "1.70000000025e9,1.7000000015e9");
  CAPTURE(as_json, row);
  CHECK_THROWS_WITH(parse_row(as_json, row), has_text(as_json ? "t.json: element [1]" : "t.csv:1: column 2") &&
                                                 has_text("expect_doubles") && has_text("Element::f32"));
  CHECK(parse_row(as_json, row, {.element = Element::f32}).array.element() == Element::f32);
  const Parsed doubles = parse_row(as_json, row, {.expect_doubles = true});
  CHECK(doubles.array.get(1) == std::stod(row.substr(row.find(',') + 1)));
  CHECK(doubles.warnings.empty());
}

TEST_CASE("a whole number that no double holds is refused at either precision") {
  const bool as_json = GENERATE(true, false);
  const std::string row = GENERATE("1,9007199254740993", "1,1700000000000000001", "1,-123456789012345678901234567");
  CHECK_THROWS_WITH(parse_row(as_json, row), has_text("past 2^53") && has_text("Element::f32"));
  CHECK_THROWS_WITH(parse_row(as_json, row, {.expect_doubles = true}), has_text("Element::f64"));
  CHECK_THROWS_WITH(parse_row(as_json, row, {.element = Element::i53}), has_text("past 2^53"));
  CHECK(parse_row(as_json, row, {.element = Element::f64}).array.element() == Element::f64);
}

TEST_CASE("no finite number becomes infinite") {
  CHECK_THROWS_WITH(parse("t.json", "[70000]", {.element = Element::f16}), has_text("70000, which f16 cannot hold"));
  CHECK_THROWS_WITH(parse("t.json", "[-1e39]", {.element = Element::f32}), has_text("f32 cannot hold"));
  CHECK_THROWS_WITH(parse("t.json", "[1e39]"), has_text("too large for a 32-bit float"));
  CHECK_THROWS_WITH(parse("t.npy", npy("<f8", Values{1e39})), has_text("too large for a 32-bit float"));
  CHECK_THROWS_WITH(parse("t.npy", npy("<f8", Values{65520}), {.element = Element::f16}), has_text("f16 cannot hold"));
  CHECK(values_of(parse("t.json", "[65519, Infinity]", {.element = Element::f16}).array) == Values{65504, HUGE_VAL});
}

TEST_CASE("text is rounded once, to its nearest float") {
  const bool as_json = GENERATE(true, false);
  CHECK(values_of(parse_row(as_json, "7.038531e-26,-7.038531e-26,1.00000005960464477540").array) ==
        Values{7.038531e-26F, -7.038531e-26F, 1 + 0x1p-23});
  CHECK(parse_row(as_json, "7.038531e-26", {.expect_doubles = true}).array.get(0) == 7.038531e-26);
}

TEST_CASE("a .npy of 64-bit numbers follows the same rules") {
  using Longs = std::vector<std::int64_t>;
  CHECK(parse("t.npy", npy("<i8", Longs{1, -2})).array.element() == Element::i32);
  const HostArray wide = parse("t.npy", npy("<i8", Longs{1700000000001, -2})).array;
  CHECK(wide.element() == Element::i53);
  CHECK(values_of(wide) == Values{1700000000001, -2});
  CHECK_THROWS_WITH(parse("t.npy", npy("<i8", Longs{0, INT64_MAX}), {.expect_doubles = true}),
                    has_text("element [1] is a whole number past 2^53"));
  CHECK_THROWS_WITH(parse("t.npy", npy("<i8", Longs{1700000000000000000})), has_text("expect_doubles"));

  CHECK(parse("t.npy", npy("<f8", Values{16777217, NAN})).array.element() == Element::i53);
  CHECK(parse("t.npy", npy("<f8", Values{1.495978707e11, 0.1})).array.element() == Element::f64);
  const std::string stamps = npy("<f8", Values{1700000000.25, 20.5, 1700009000, 1700000001.5});
  CHECK_THROWS_WITH(parse("t.npy", stamps), has_text("element [3] is 1700000001.5"));
  CHECK(parse("t.npy", stamps, {.expect_doubles = true}).array.get(0) == 1700000000.25);
}

TEST_CASE("many magnitudes load though some share a float by chance, and as many shuffled time stamps do not") {
  std::mt19937 random(1);
  const auto drawn = [&](double low, double high) {
    Values values(50000);
    for (double& value : values) value = low + (high - low) * static_cast<double>(random()) / 0x1p32;
    return npy("<f8", values);
  };
  CHECK(parse("t.npy", drawn(1e11, 2e11)).array.element() == Element::f64);
  CHECK_THROWS_WITH(parse("t.npy", drawn(1.7e9, 1.7e9 + 1e6)), has_text("cannot tell"));
}

TEST_CASE("each array of a constant follows the same rules") {
  const Constant constant = parse_constant(R"({"ids": [[16777217], [2]], "weights": [0.5], "n": 16777217})", "c");
  CHECK(constant.items[0].items[1].element == Element::i32);
  CHECK(!constant.items[1].element);
  const std::string records = R"([{"t": 1700000000.25}, {"t": 1700000001.5}])";
  CHECK_THROWS_WITH(parse_constant(records, "c"), has_text("c: the value[1][t] is 1700000001.5"));
  CHECK(parse_constant(records, "c", {.expect_doubles = true}).items[1].items[0].number == 1700000001.5);
}
