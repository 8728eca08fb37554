// An array that takes a table's place keeps the names of its columns.
#include "kernelc/formats.hpp"
#include "runtime/devices.hpp"

using namespace kernelc;
using namespace kernelc::testing;

TEST_CASE("a name stands for its position in an array that takes a table's place") {
  const Device device;
  const auto table_of = [&](const char* text) { return device.upload_data(parse_data(text, Format::csv, "t.csv")); };
  const auto returning = [&](const std::string& expression) {
    return device.compile("function k(t) { const row = t[this.thread.x]; return " + expression + "; }");
  };
  const Argument table = table_of("x,length,r\n10,20,1\n30,40,2\n");
  const Kernel step = returning("[row.x + row.r, row.length + 1, row.r]");
  const Argument second = Argument(step(table)).in_place_of(table);
  const Argument third = Argument(step(second)).in_place_of(second);
  CHECK(step(third).download<float>() == std::vector<float>{13, 23, 1, 36, 43, 2});

  SECTION("in one row") {
    const Argument row = Argument(device.upload(std::vector{4, 5, 6})).as_row_of(table);
    CHECK(device.compile("row => row.r * row.length")(Grid{1}, row).download<float>() == std::vector<float>{30});
  }
  SECTION("in one column") {
    const Argument column = table_of("r\n1\n2\n");
    const Kernel twice = returning("2 * row.r");
    CHECK(twice(Argument(twice(column)).in_place_of(column)).download<float>() == std::vector<float>{4, 8});
  }
  SECTION("but not where the width has changed") {
    CHECK_THROWS_WITH(step(Argument(returning("[1, 2]")(table)).in_place_of(table)),
                      has_text("its header has 3 columns, and its rows now have 2"));
    CHECK_THROWS_WITH(step(Argument(returning("row.x")(table)).in_place_of(table)), has_text("now have 1"));
  }
  SECTION("nor for text, booleans, or a table that has no positions") {
    const Argument other = table_of(GENERATE("x,y,r\n1,2,a\n", "x,y,r\n1,2,true\n", "x,y,r\n$1,2,3\n"));
    CHECK_THROWS_WITH(returning("row.r")(Argument(step(table)).in_place_of(other)), has_text("none stands for 'r'"));
  }
}
