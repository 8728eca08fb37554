// Headers, columns of text, missing values and separators.
#include <cmath>
#include <sstream>

#include "formats/arrays.hpp"
#include "support/catch.hpp"

using namespace kernelc;

namespace {

struct Table {
  const char* contents;
  const char* reads_as;      ///< Its rows, ended by '|', with N for NaN.
  const char* warning = "";  ///< Empty if there must be none.
};

void check_table(const Table& table) {
  CAPTURE(table.contents);
  const Parsed parsed = parse("t.csv", table.contents);
  const std::size_t width = parsed.array.size() / parsed.array.shape()[0];
  std::ostringstream rows;
  for (std::size_t i = 0; i < parsed.array.size(); ++i) {
    if (std::isnan(parsed.array.get(i))) {
      rows << 'N';
    } else {
      rows << parsed.array.get(i);
    }
    rows << ((i + 1) % width == 0 ? '|' : ' ');
  }
  CHECK(rows.str() == table.reads_as);
  CHECK(parsed.warnings.empty() == (*table.warning == '\0'));
  CHECK_THAT(parsed.warnings, has_text(table.warning));
}

}  // namespace

TEST_CASE("a missing value is NaN in the first row as in any other") {
  const std::string word = GENERATE("null", "NULL", "None", "-", "NA", "N/A", "#N/A", "<NA>", "?", "\"\"");
  check_table({(word + "\n1\n2\n").c_str(), "N|1|2|", "t.csv:1: column 1 is"});
  check_table({("x\n" + word + "\n1\n").c_str(), "N|1|", "t.csv:2: column 1 is"});
  check_table({("1,2\n3," + word + "\n").c_str(), "1 2|3 N|", "t.csv:2: column 2 is"});
  check_table({("NA," + word + "\n1,2\n").c_str(), "N N|1 2|", "t.csv:1: column 1 is"});
}

TEST_CASE("a header may name its columns by numbers, or by words for missing values") {
  check_table(GENERATE(values<Table>({
      {"id,2019,2020\n1,5,6\n", "1 5 6|"},
      {"id;2020\n1;5,5\n", "1 5.5|"},
      {"Sales\nid,2020,2019\n1,5,6\n", "1 5 6|"},
      {"id,2024-01,2024-02\n1,5,6\n", "1 5 6|"},
      {"country,2019,2020\nChad,5,6\n", "N 5 6|", "column 1 (\"Chad\")"},
      {",2019,2020\n7,5,6\n", "7 5 6|"},
      {",0,1\n0,1.5,2\n1,3,4\n", "0 1.5 2|1 3 4|"},
      {",0\n0,5\n1,6\n", "0 5|1 6|"},
      {"EU,NA\n1,2\n", "1 2|"},
      {"Na\n1\n", "1|"},
      {"t,400,450\n1,5,6\n", "1 5 6|", "t.csv:1: this row is skipped as a header"},
  })));
}

TEST_CASE("a row of numbers alone is data, with a warning where it looks like a header") {
  check_table(GENERATE(values<Table>({
      {"0\n5.5\n6.0\n", "0|5.5|6|", "t.csv:1: this row is read as data"},
      {"0,1\n2,3.5\n", "0 1|2 3.5|", "t.csv:1: this row is read as data"},
      {"2019,2020\n5,6\n", "2019 2020|5 6|", "t.csv:1: this row is read as data"},
      {"0,1\n2,3\n", "0 1|2 3|"},
      {"0.0\n5.5\n", "0|5.5|"},
      {"x\n0\n5.5\n", "0|5.5|"},
      {"2019,2020\n2001,2005\n", "2019 2020|2001 2005|"},
      {",0,1\n,2,3\n4,5,6\n", "N 0 1|N 2 3|4 5 6|", "column 1 is empty"},
  })));
}

TEST_CASE("a column with no number keeps its place") {
  check_table(GENERATE(values<Table>({
      {"town,day,rain\n\"Pau, FR\",2024-03-01,1.5\nBern,2024-03-02,0\n", "N N 1.5|N N 0|", "column 2 (\"2024-03-01\")"},
      {"Pau,1\nBern,2\n", "N 1|N 2|", "column 1 (\"Pau\")"},
      {"town,rain\nPau,\nBern,NA\nOslo,2\n", "N N|N N|N 2|", "t.csv:2: column 2 is empty"},
      {"n,deck,alive\n1,,True\n2,C,False\n3,,True\n", "1 N 1|2 N 0|3 N 1|", "column 2 (\"C\")"},
      {"Tag;Regen\n01.03.2024;1,5\n02.03.2024;2\n", "N 1.5|N 2|", "column 1"},
      {"note,n\nplain,1\n\"a; b\",2\n", "N 1|N 2|", "column 1"},
      {"name,n\nNan,1\nBo,2\n", "N 1|N 2|", "column 1"},
      {"#12,1\n#13,2\n", "N 1|N 2|", "column 1"},
      {"Pau,1\nBern,2\nTOTAL,3\n", "N 1|N 2|N 3|", "t.csv:3: this row is read as data"},
      {"Rain by town\n\ntown,rain\nPau,1\n", "N 1|", "the data starts here"},
  })));
}

TEST_CASE("a column that mixes text with numbers, or holds numbers in disguise, is refused") {
  const auto [contents, message] = GENERATE(table<const char*, const char*>({
      {"oops,7\n3,4\n", "t.csv:1: column 1 is \"oops\""},
      {"oops,1.5,2.5\n3,4,5\n", "t.csv:1: column 1 is \"oops\""},
      {"town,rain\nPau,1\nBern,dry\nOslo,2\n", "t.csv:3: column 2 is \"dry\""},
      {"town,rain\nPau,about 1\nOslo,2\n", "t.csv:2: column 2 is \"about 1\""},
      {"cost,n\n$5,1\n$6,2\n", "t.csv:2: column 1 is \"$5\""},
      {"1.234,5;1\n2.345,6;2\n", "t.csv:1: column 1"},
      {"1,5 2,5\n3,5 4,5\n", "t.csv:1: column 2"},
      {"1e999,1\n", "t.csv:1: column 1"},
      {"people\n12 500\n9 750\n", "spaces between thousands"},
      {"12 kg\n13 kg\n", "no row of numbers"},
  }));
  CHECK_THROWS_WITH(parse("t.csv", contents), has_text(message));
}

TEST_CASE("text far below the rows that were sampled is still refused") {
  std::string contents;
  for (int i = 0; i < 1500; ++i) contents += "a,1\n";
  CHECK_THROWS_WITH(parse("t.csv", contents + "b,oops\n"), has_text("t.csv:1501: column 2 is \"oops\""));
  CHECK_THROWS_WITH(parse("t.csv", contents + "2,2\n"), has_text("line 1501 has one"));
}

TEST_CASE("an empty row at a table's edge is told of, and a blank last line is not") {
  check_table(GENERATE(values<Table>({
      {"a,b\n,\n1,2\n", "1 2|", "t.csv:2: this empty row is skipped"},
      {",\n1,2\n", "1 2|", "t.csv:1: this empty row is skipped"},
      {"1,2\n,\n", "1 2|", "t.csv:2: this empty row is skipped"},
      {"1,2\n\n3,4\n,\n5,6\n", "1 2|3 4|5 6|", "t.csv:4: this empty row is skipped"},
      {"a\n\n1\n", "1|", "t.csv:2: this empty row is skipped"},
      {",\na,b\n1,2\n\n", "1 2|"},
      {"1\n2\n\n", "1|2|"},
  })));
}

TEST_CASE("spaces separate numbers, and '#' starts a comment") {
  check_table({GENERATE("1.5e+00 2.0e+00\n3.0e+00 -4.0e+00\n", "  1.5    2\n  3     -4  \n", "x y\n1.5 2\n3 -4",
                        "# run 7, a \"test\n# x y\n1.5 2\n#pause\n3 -4\n# 2 rows; done\n",
                        "1.5 2 # first\n3 -4 # 2; 3\n", "# x,y\n1.5,2\n# 7,7\n3,-4\n"),
               "1.5 2|3 -4|"});
  CHECK(parse("t.TXT", "1 2 3\n").array.shape() == Shape{1, 3});
}

TEST_CASE("a comment that may be a row of data is told of") {
  check_table({"what,n\nvisits,1\n# of calls,2\n", "N 1|", "t.csv:3: this row is skipped as a comment"});
  check_table({"what,n\n# of calls,2\nvisits,1\n", "N 1|", "t.csv:2: this row is skipped as a comment"});
  CHECK_THAT(parse("t.csv", "# a,b\nwhat,n\nvisits,1\n# a remark\n# Total,1\n").warnings, !has_text("comment"));
}

TEST_CASE("of several rows of labels, the first names the columns") {
  check_table({"time,temp\ns,degC\n0,20\n", "0 20|", "line 1 names the columns"});
  check_table({"name,kind,score\nann,a,absent\nbob,b,2\n", "N N 2|", "down to \"absent\""});
}
