#include <bit>
#include <cmath>
#include <random>

#include "formats/arrays.hpp"
#include "support/catch.hpp"
#include "support/scratch.hpp"

using namespace kernelc;

namespace {

struct Fault {
  const char* contents;
  const char* message;
};

std::string written(const std::string& name, const HostArray& array) {
  const Scratch scratch;
  write_array(scratch / name, array);
  return scratch.read(name);
}

}  // namespace

TEST_CASE("a table reads the same however a spreadsheet saved it") {
  const std::string contents = GENERATE(
      "1.5,-2\n3,4000.25\n", "1.5,-2\r\n3,4000.25", "1.5,-2\r3,4000.25\r",
      "\xEF\xBB\xBF"
      "1.5,-2\n3,4000.25\n",
      "\"1.5\",\"-2\"\n\"3\",\"4000.25\"\n", "x,y\n1.5,-2\n3,4000.25\n",
      "\"x, in m\",\"two\nlines\"\n1.5,-2\n3,4000.25\n", "1.5,-2\n\n  \n3,4000.25\n\n", "1.5, -2\n +3 ,\t4.00025e3\n",
      "1.5,-2,\n3,4000.25,\n", "1.5\t-2\n3\t4000.25\n", "a;b\n1,5;-2\n3;4000,25\n", "1,5\t-2\n3\t4000,25\n",
      "\"1,5\",-2\n3,\"4000,25\"\n", "sep=|\n1.5|-2\n3|4000.25\n", "Exported,2024\nx,y\n1.5,-2\n3,4000.25\n",
      "Results; second run\n1.5,-2\n3,4000.25\n");
  CAPTURE(contents);
  const Parsed table = parse("t.CSV", contents);
  CHECK(table.array.element() == Element::f32);
  CHECK(table.array.shape() == Shape{2, 2});
  CHECK(values_of(table.array) == Values{1.5, -2, 3, 4000.25});
  CHECK(table.warnings.empty());
}

TEST_CASE("one column is an array of one axis, and one row is not") {
  CHECK(parse("t.csv", "height\n1\n2\n3\n").array.shape() == Shape{3});
  CHECK(parse("t.csv", "1,2,3\n").array.shape() == Shape{1, 3});
  CHECK(values_of(parse("t.csv", "sep=;\n1,5\n2,25\n").array) == Values{1.5, 2.25});
  CHECK(values_of(parse("t.tsv", "TRUE\nfalse\n").array) == Values{1, 0});
}

TEST_CASE("an empty cell is NaN, with one warning") {
  const Parsed table = parse("t.csv", "a,b,c\n1,,\n,5,\n");
  REQUIRE(table.array.shape() == Shape{2, 3});
  CHECK(std::isnan(table.array.get(1)));
  CHECK(table.array.get(4) == 5);
  CHECK_THAT(table.warnings, has_text("t.csv:2: column 2 is empty"));
  CHECK(table.warnings.find("warning") == table.warnings.rfind("warning"));
  CHECK(std::isnan(parse("t.csv", "1\n\"\"\n3\n").array.get(1)));
}

TEST_CASE("what a table's reader leaves out or guesses, it tells") {
  CHECK_THAT(parse("t.csv", "Title\n\nx,y\nm,s\n1,2\n").warnings, has_text("t.csv:5: the data starts here"));
  CHECK_THAT(parse("t.csv", "about 1.5\n2\n").warnings, has_text("about 1.5"));
  CHECK_THAT(parse("t.csv", "1\n\n3\n").warnings, has_text("t.csv:2: this empty row is skipped"));
  CHECK_THAT(parse("t.csv", "1.234;5\n").warnings, has_text("may separate thousands"));
}

TEST_CASE("a faulty or ambiguous table is refused with its place and cause") {
  const Fault fault = GENERATE(values<Fault>({
      {"1,2\n3\n", "t.csv:2: the table is ragged"},
      {"1,2\r\n3,4,5\r\n6,7\r\n", "t.csv:2: the table is ragged"},
      {"x,y\nabout 1,2\n3,4\n", "t.csv:2: column 1 is \"about 1\""},
      {"x\n#DIV/0!\n3\n", "t.csv:2: column 1"},
      {"x\nabout 1\n3\n", "t.csv:2: column 1"},
      {"1,2\n3,nil\n", "t.csv:2: column 2 is \"nil\""},
      {"1,2\nTotal,3\n", "t.csv:2: column 1"},
      {"1;2\n1.234,5;3\n", "t.csv:2: column 1"},
      {"\"1,234\",2\n", "t.csv:1: '1,234' is ambiguous"},
      {"1.5;2\n3,5;4\n", "t.csv:2: '3,5' has a comma"},
      {"height\n1,5\n2,25\n", "two columns, or one with decimal commas"},
      {"x,y\n1,5,2,5\n", "the header on line 1 has 2"},
      {"1,2\n\"3,4\n", "t.csv:2: a quote opens here"},
      {"1,2\n3\"4,5\n", "t.csv:2: a quote stands"},
      {"x,y\n", "no row of numbers"},
      {" \n", "t.csv: the file is empty"},
  }));
  CHECK_THROWS_WITH(parse("t.csv", fault.contents), has_text(fault.message));
}

TEST_CASE("UTF-16 is named as the cause") {
  CHECK_THROWS_WITH(parse("t.csv", std::string_view("\xFF\xFE"
                                                    "1\0",
                                                    4)),
                    has_text("UTF-16"));
}

TEST_CASE("JSON gives nested arrays, with words for what it has no numbers for") {
  const Parsed parsed = parse("t.json", "\xEF\xBB\xBF// note\n[[1, true], [\"-Infinity\", 2.5e0]]\r\n");
  CHECK(parsed.array.shape() == Shape{2, 2});
  CHECK(values_of(parsed.array) == Values{1, 1, -HUGE_VAL, 2.5});
  CHECK(values_of(parse("t.json", "0.1").array) == Values{0.1});
  CHECK_THAT(parse("t.json", "[1, null]").warnings, has_text("element [1] is null"));
  const Values bare = values_of(parse("t.json", "// 5\" wide\n[NaN, \"NaN\", Infinity,-Infinity]").array);
  CHECK((std::isnan(bare.at(0)) && std::isnan(bare.at(1)) && bare.at(2) == HUGE_VAL && bare.at(3) == -HUGE_VAL));
  CHECK(parse_constant(R"({"a\"NaN": Infinity})", "c").keys.at(0) == "a\"NaN");
}

TEST_CASE("faulty JSON is refused with its place and cause") {
  const Fault fault = GENERATE(values<Fault>({
      {"[[1, 2], [3]]", "element [1] has length 1"},
      {"[[1], 2]", "element [1] is a number"},
      {"[1, [2]]", "element [1] is an array"},
      {"[[], 2]", "element [1] is a number"},
      {"[[1, \"2\"]]", "element [0][1] is the string"},
      {"{\"a\": [1]}", "is an object"},
      {"[1,\n2,", "line 2"},
      {"[1,\n 2,]", "at line 2, column 4, with \"2,]\""},
      {"[[1],\n[2]\n\n", "it ends too soon at line 2"},
      {"[NaNa]", "not valid JSON"},
      {"[1e999]", "overflow"},
  }));
  CHECK_THROWS_WITH(parse("t.json", fault.contents), has_text(fault.message));
}

TEST_CASE("deep JSON is refused, and does not overflow the stack") {
  const std::string deep(100000, '[');
  CHECK_THROWS_WITH(parse("t.json", deep), has_text("nested more than"));
  CHECK_THROWS_WITH(parse_constant(deep, "c"), has_text("nested more than"));
}

TEST_CASE("a constant may be an object") {
  const Constant constant = parse_constant(R"({"on": true, "at": [0.1, "NaN"]})", "c");
  REQUIRE(constant.keys == std::vector<std::string>{"on", "at"});
  CHECK(constant.items[0].kind == Constant::Kind::boolean);
  CHECK(constant.items[1].items.at(0).number == 0.1);
  CHECK(parse_constant(R"({"name": "x"})", "c").items.at(0).text == "x");
  CHECK_THROWS_WITH(parse_constant("{\n a: 1}", "c"), has_text("not valid JSON") && has_text("line 2, column 2"));
  CHECK_THROWS_WITH(parse_constant(R"({"a": 1e999})", "c"), has_text("overflows"));
}

TEST_CASE("a value that the type asked for cannot hold is refused") {
  CHECK_THROWS_WITH(parse("t.csv", "1\n2.5\n", {.element = Element::i32}),
                    has_text("t.csv:2: column 1 is 2.5, which i32"));
  CHECK_THROWS_WITH(parse("t.csv", "256\n", {.element = Element::u8}), has_text("u8 cannot hold"));
}

TEST_CASE("numbers are written in their shortest form") {
  const HostArray array = array_of(Element::f32, {2, 3}, {0.1, 100000, 1e20, NAN, -HUGE_VAL, 123456792});
  CHECK(written("t.json", array) == "[[0.1,100000,1e+20],[\"NaN\",\"-Infinity\",123456792]]\n");
  CHECK(written("t.csv", array) == "0.1,100000,1e+20\nNaN,-Infinity,123456792\n");
  CHECK(written("t.json", array_of(Element::unorm8, {2}, {1, 0.2})) == "[255,51]\n");
  CHECK(written("t.txt", array_of(Element::i53, {1, 2}, {9007199254740991, 1e15})) ==
        "9007199254740991 1000000000000000\n");
  CHECK(written("t.json", array_of(Element::f32, {}, {0x1p40})) == "1099511627776\n");
  CHECK(written("t.json", array_of(Element::u32, {}, {4294967295})) == "4294967295\n");
}

TEST_CASE("every float reads back as the one that was written") {
  std::mt19937 random(1);
  HostArray array(Element::f32, {1000, 20});
  for (std::size_t i = 0; i < array.size(); ++i) {
    const auto value = std::bit_cast<float>(static_cast<std::uint32_t>(random()));
    array.set(i, std::isnan(value) ? HUGE_VAL : value);
  }
  const std::string name = GENERATE("t.json", "t.csv", "t.tsv", "t.txt", "t.npy");
  CHECK((values_of(parse(name, written(name, array)).array) == values_of(array)));
}

TEST_CASE("dotted names become nested JSON") {
  const Scratch scratch;
  const HostArray one = array_of(Element::i32, {1}, {1});
  OutputFile file(scratch / "t.json");
  write_json_tree(file, {{"result", one}, {"pair.0", one}, {"pair.1.u", one}});
  file.commit();
  CHECK(scratch.read("t.json") == "{\"result\":[1],\"pair\":[[1],{\"u\":[1]}]}\n");
}
