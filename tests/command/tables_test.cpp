// Data with names, in and out.
#include "command/shell.hpp"
#include "support/catch.hpp"

namespace {

/// A spreadsheet's export: a byte-order mark, CRLF, quotes, spaces, and columns that are no numbers.
class Orders : public Shell {
 public:
  Orders() {
    write("t.csv",
          "\xEF\xBB\xBFid, \"unit price\",width,kind,code,cost,paid,length\r\n"
          "1700000001,2.5,4,box,A7,$5,TRUE,10\r\n"
          "1700000002,10,,\"bag, large\",12,$6,FALSE,20\r\n");
  }

  /// The command line that returns this expression of `row`.
  std::string returning(const std::string& expression) {
    write("k.js", "function k(rows) { const row = rows[this.thread.x]; return " + expression + "; }");
    return "kernelc run k.js --arg rows=t.csv";
  }
};

}  // namespace

TEST_CASE_METHOD(Orders, "a table's columns are read by name, each in its own type") {
  const std::string backend = GENERATE(" --backend compute", " --backend fragment");
  CHECK(out(returning("{ id: row.id, price: row['unit price'] }") + backend) ==
        R"({"id":[1700000001,1700000002],"price":[2.5,10]})");
  CHECK(out(returning("(row.kind === 'bag, large') + 2 * (row.paid === true)") + backend) == "[2,1]");
  CHECK(out(returning("row.length") + backend) == "[10,20]");
  CHECK(out(returning("row.height ?? 7") + backend) == "[7,7]");
}

TEST_CASE_METHOD(Orders, "only the columns that a kernel reads are complained of") {
  CHECK_THAT((*this)(returning("row.id")).err, !has_text("warning"));
  CHECK(out(returning("row.width")) == R"([4,"NaN"])");
  CHECK_THAT((*this)(returning("row.width")).err, has_text("t.csv:3: column 3 is empty"));
  CHECK_THAT(error(1, returning("row.code")), has_text("k.js:1:") && has_text("t.csv:2: column 5 is \"A7\""));
  CHECK_THAT(error(1, returning("row.cost")), has_text("\"$5\", which is not a number"));
  CHECK_THAT(error(1, returning("row[1]")), has_text("only by name") && has_text("\"A7\""));
}

TEST_CASE_METHOD(Orders, "a missing column is named, with those that there are, and no file is lost") {
  write("out.csv", "old");
  const std::string expression = GENERATE("row.widht", "row.widht > 1 ? 1 : 0", "row.widht ? 1 : 0");
  CHECK_THAT(error(1, returning(expression) + " -o out.csv"),
             has_text("k.js:1:") && has_text("'rows' has no column 'widht'") && has_text("did you mean 'width'") &&
                 has_text("'id', 'unit price', 'width'"));
  CHECK(read("out.csv") == "old");
}

TEST_CASE_METHOD(Orders, "one column can be an argument or a constant, or get a type") {
  write("a.js", "function k(a) { return a[this.thread.x]; }");
  CHECK(out("kernelc run a.js --arg 'a=t.csv:unit price'") == "[2.5,10]");
  CHECK_THAT(error(1, "kernelc run a.js --arg a=t.csv:size"), has_text("'size'") && has_text("'id', 'unit price'"));
  write("c.js", "function k() { return this.constants.c[1]; }");
  CHECK(out("kernelc run c.js --size 1 --const c=t.csv:length") == "[20]");
  CHECK(out(returning("row.id") + " --arg-type rows.id=f32") == "[1700000000,1700000000]");
  CHECK_THAT(error(1, returning("row.id") + " --arg-type rows.id=u8"), has_text("u8 cannot hold"));
  CHECK_THAT(error(1, returning("row.id") + " --arg-type rows.di=u8"), has_text("no column or array 'di'"));
}

TEST_CASE_METHOD(Shell, "a table of numbers is read by name, by position, or both") {
  const std::string table =
      GENERATE("x,y\n1,2\n3,4\n", "x;y\n1,0;2\n3;4\n", "# x y\n1 2\n3 4\n", ",x,y\n0,1,2\n1,3,4\n");
  write("t.csv", table);
  write("k.js",
        "function named(t) { const { x, y } = t[this.thread.x]; return 10 * x + y; }\n"
        "const across = (row) => 10 * row.x + row[row.length - 1];\n"
        "function mixed(t) { return across(t[this.thread.x]); }\n"
        "function copied(t) { const point = { ...t[this.thread.x] }; point.x *= 10; return point.x + point.y; }");
  for (const std::string kernel : {"named", "mixed", "copied"}) {
    CAPTURE(table, kernel);
    CHECK(out("kernelc run k.js --arg t=t.csv --kernel " + kernel) == "[12,34]");
    CHECK_THAT(out("kernelc check k.js --arg t=t.csv --kernel " + kernel), has_text(": ok"));
  }
  write("column.js", "function k(t) { return t.x[this.thread.x]; }");
  CHECK_THAT(error(1, "kernelc run column.js --arg t=t.csv"), has_text("t[i].x"));
  CHECK_THAT(out("kernelc compile k.js --kernel named --arg t=t.csv --emit reflection"), has_text("\"t.y\""));
}

TEST_CASE_METHOD(Shell, "one column has a name too, and a name that is missing or doubled says so") {
  write("k.js", "function k(t) { return t[this.thread.x].x; }");
  CHECK(out("printf 'x\\n1\\n2\\n' | kernelc run k.js --arg t=-") == "[1,2]");
  CHECK_THAT(error(1, "printf 'y\\n1\\n2\\n' | kernelc run k.js --arg t=-"), has_text("no column 'x'"));
  CHECK_THAT(error(1, "printf '1,2\\n3,4\\n' | kernelc run k.js --arg t=-"), has_text("header"));
  CHECK_THAT(error(1, "printf 'x,x\\n1,2\\n' | kernelc run k.js --arg t=-"), has_text("that name twice"));
}

TEST_CASE_METHOD(Shell, "a pipeline passes a table on to kernels, which take it as they need") {
  write("t.csv", "x,name,y\n1,a,2\n3,b,4\n");
  write("k.js",
        "const named = gpu.createKernel(function (t) { return t[this.thread.x].y; });\n"
        "const placed = gpu.createKernel(function (t, y) { return 10 * t[this.thread.x][0] + y[this.thread.x]; });\n"
        "const p = gpu.createPipeline(function (t) { return { z: placed(t, named(t)), n: t.length }; });");
  CHECK(out("kernelc run k.js --kernel p --arg t=t.csv") == R"({"z":[12,34],"n":2})");
  CHECK(out("kernelc run k.js --kernel p --arg t=t.csv -o z.csv && cat z.csv") == "z,n\n12,2\n34,2");
}

TEST_CASE_METHOD(Shell, "a pipeline reads a table's cells by name") {
  // The second table has no form by position.
  write("t.csv", GENERATE("x,name,y\n1,a,2\n3,b,4\n", "x,name,y,cost\n1,a,2,$5\n3,b,4,$6\n"));
  write(
      "k.js",
      "const p = gpu.createPipeline(function (t) { const { x } = t[1]; return t[0].name === 'a' ? x + t[0].y : 0; });\n"
      "const q = gpu.createPipeline(function (t) { return t[0].z > 1 ? 1 : 0; });");
  CHECK(out("kernelc run k.js --kernel p --arg t=t.csv") == "5");
  CHECK_THAT(error(1, "kernelc run k.js --kernel q --arg t=t.csv"),
             has_text("k.js:2:") && has_text("no column 'z'") && has_text("'x', 'name', 'y'"));
}

TEST_CASE_METHOD(Shell, "a kernel that reads a table both ways gets a grid of all the axes that it uses") {
  write("t.csv", "x,y\n1,2\n3,4\n");
  write("k.js", "function k(t) { const row = t[0]; return row.x * row[1] + this.thread.y; }");
  CHECK(out("kernelc run k.js --arg t=t.csv") == "[[2,2],[3,3]]");
}

TEST_CASE_METHOD(Shell, "named outputs are a table's columns") {
  write("k.js", "function k() { const i = this.thread.x; return { i, 'a, b': i / 2, at: [i, -1] }; }");
  CHECK(out("kernelc run k.js --size 2 -o t.csv && cat t.csv") == "i,\"a, b\",at_0,at_1\n0,0,0,-1\n1,0.5,1,-1");
  write("back.js", "function k(t) { return { half: t[this.thread.x]['a, b'] }; }");
  for (const std::string file : {"t.csv", "t.tsv"}) {
    CHECK(out("kernelc run k.js --size 2 -o " + file + " && kernelc run back.js --arg t=" + file +
              " -o h.csv && cat h.csv") == "half\n0\n0.5");
  }
  write("bins.js", "function k(bins) { Atomics.add(bins, 0, 1); return 1; }");
  CHECK_THAT(error(1, "kernelc run bins.js --arg bins=zeros:3 --arg-type bins=i32 --size 2 -o h.csv"),
             has_text("'result' has 2 rows and 'bins' has 3"));
  CHECK(read("h.csv") == "half\n0\n0.5\n");
}

TEST_CASE_METHOD(Shell, "a sweep takes a list, and its value is a table's first column") {
  write("k.js", "function k(gain) { return gain * (this.thread.x + 1); }");
  const std::string run = "kernelc run k.js --size 2 --sweep gain=0.5,3,-1";
  CHECK(out(run) == "[[0.5,1],[3,6],[-1,-2]]");
  CHECK(out(run + " -o t.csv && cat t.csv") == "gain,result\n0.5,0.5\n0.5,1\n3,3\n3,6\n-1,-1\n-1,-2");
  CHECK(out(run + " --reduce mean -o t.csv && cat t.csv") == "gain,result\n0.5,0.75\n3,4.5\n-1,-1.5");
  CHECK(out(run + " -o result=t.csv && cat t.csv") == "0.5,1\n3,6\n-1,-2");
  CHECK(out("kernelc run k.js --size 1 --sweep gain=[7]") == "[[7]]");
  CHECK_THAT(error(2, "kernelc run k.js --size 1 --sweep gain=1,x"), has_text("'1,x'"));
}

TEST_CASE_METHOD(Shell, "a sweep resets an argument of any type and rank that the kernel changes") {
  write("k.js", "function k(a, by) { a[this.thread.y][this.thread.x] += by; }");
  CHECK(out("kernelc run k.js --arg a=[[0.5],[1]] --steps 2 --sweep by=1,10") ==
        R"({"a":[[[2.5],[3]],[[20.5],[21]]]})");
  CHECK(out("printf 'x,y\\n1,2\\n' | kernelc run k.js --arg a=- --sweep by=1,10") == R"({"a":[[[2,3]],[[11,12]]]})");
}

TEST_CASE_METHOD(Shell, "a table that is changed by position is not read by name, which would be stale") {
  write("t.csv", "x,y\n1,2\n");
  write("k.js",
        "const both = gpu.createKernel(function (t) { t[this.thread.x][0] = 5; return t[this.thread.x].x; });\n"
        "const change = gpu.createKernel(function (t) { t[this.thread.x][0] = 5; });\n"
        "const named = gpu.createKernel(function (t) { return t[this.thread.x].x; });\n"
        "const p = gpu.createPipeline(function (t) { change(t); return named(t); });");
  CHECK_THAT(error(1, "kernelc run k.js --arg t=t.csv --kernel both"), has_text("cannot read that table by name"));
  CHECK_THAT(error(1, "kernelc run k.js --arg t=t.csv --kernel p"), has_text("k.js:4:") && has_text("t.clone()"));
}

TEST_CASE_METHOD(Shell, "a sweep resets what a pipeline's kernels change") {
  write("k.js",
        "const add = gpu.createKernel(function (n, by) { Atomics.add(n, 0, by); }).setOutput([1]);\n"
        "const twice = gpu.createKernel(function (n) { return 2 * n[0]; }).setOutput([1]);\n"
        "const p = gpu.createPipeline(function (n, by) { add(n, by); return twice(n); });");
  CHECK(out("kernelc run k.js --kernel p --arg n=[1] --arg-type n=i32 --sweep by=1,2") == "[[4],[6]]");
}

TEST_CASE_METHOD(Shell, "each output may have a type of its own, which wraps as a typed array does") {
  write(
      "k.js",
      "const k = gpu.createKernel(function () { const v = 200.5 * this.thread.x - 1; return { a: v, b: v, c: v }; });\n"
      "const p = gpu.createPipeline(function () { const { a } = k(); return { a, b: a, c: a }; });");
  const std::string entry = GENERATE("k --backend compute", "k --backend fragment", "p");
  const std::string run = "kernelc run k.js --size 3 --kernel " + entry;
  CHECK(out(run + " --result-type a=u8 --result-type b=i8") ==
        R"({"a":[255,199,144],"b":[-1,-57,-112],"c":[-1,199.5,400]})");
  CHECK_THAT(error(2, run + " --result-type d=u8"), has_text("'d'") && has_text("a, b, c"));
  CHECK_THAT(error(2, run + " --result-type a=u8 --result-type a=i8"), has_text("one value"));
}

TEST_CASE_METHOD(Shell, "an argument may be zeros, or come from standard input in any format") {
  write("k.js", "function k(a) { return a[this.thread.y][this.thread.x] + 1; }");
  CHECK(out("kernelc run k.js --arg a=zeros:1,2") == "[[1,1]]");
  CHECK(out("kernelc run k.js --arg a=zeros:1,2 | kernelc run k.js --arg a=-") == "[[2,2]]");
  for (const std::string file : {"a.npy", "a.csv", "a.npz"}) {
    const std::string value = file == "a.npz" ? "-:result" : "-";
    CHECK(out("kernelc run k.js --arg a=zeros:2,2 -o " + file + " && cat " + file +
              " | kernelc run k.js --arg a=" + value) == "[[2,2],[2,2]]");
  }
  CHECK_THAT(error(1, "kernelc run k.js --arg a=- < /dev/null"), has_text("standard input: the file is empty"));
  CHECK_THAT(error(2, "kernelc run k.js --arg a=- --const b=- < /dev/null"), has_text("only one"));
  CHECK_THAT(error(2, "kernelc run k.js --arg a=zeros:2x2"), has_text("zeros:"));
}

TEST_CASE_METHOD(Shell, "an archive that cannot be written leaves the old one") {
  write("k.js", "function k(a) { return a[this.thread.x]; }");
  write("out.npz", "old");
  CHECK_THAT(error(1, "ulimit -f 64; MESA_SHADER_CACHE_DISABLE=true kernelc run k.js --arg a=random:100000 -o out.npz"),
             has_text("cannot write out.npz"));
  CHECK(read("out.npz") == "old");
}

TEST_CASE_METHOD(Shell, "a constant's columns have their names, whether it is compiled in or bound") {
  std::string table = "x,y,r,kind\n10,20,1,a\n30,40,2,b\n";
  for (int rows = GENERATE(0, 50); rows > 0; --rows) table += "0,0,0,a\n";
  write("t.csv", table);
  const auto returning = [&](const std::string& expression) {
    write("k.js", "function k() { const row = this.constants.c[this.thread.x]; return " + expression + "; }");
    return std::string(" k.js --size 2 --const c=t.csv");
  };
  CHECK(out("kernelc run" + returning("row.r + row[0] + row.y + row.length + (row.z ?? 100)")) == "[135,176]");
  CHECK_THAT(out("kernelc check" + returning("row.y")), has_text(": ok"));
  CHECK_THAT(error(1, "kernelc run" + returning("row.g")), has_text("k.js:1:") && has_text("no column 'g'"));
  CHECK_THAT(error(1, "kernelc run" + returning("row.kind === 'a'")), has_text("none stands for 'kind'"));
  CHECK_THAT(error(1, "kernelc run" + returning("[...row].r")), has_text("'r' is a column of 'c'"));
}

TEST_CASE_METHOD(Shell, "a colour's letter is a position only where the header agrees") {
  write("k.js", "function k(t) { return t[0].g; }\nfunction copied(t) { return t[0].slice().r; }");
  CHECK(out("printf 'Red,Green\\n1,2\\n' | kernelc run k.js --kernel k --arg t=-") == "[2]");
  CHECK_THAT(error(1, "printf 'x,r\\n1,2\\n' | kernelc run k.js --kernel copied --arg t=-"),
             has_text("k.js:2:") && has_text("'r' is a column of 't'"));
}

TEST_CASE_METHOD(Shell, "a row's length is the column of that name, or is told of") {
  const auto run = [&](const std::string& header, const std::string& expression) {
    write("t.csv", header + "\n3,5\n");
    write("k.js", "function k(t) { const row = t[this.thread.x]; return " + expression + "; }");
    return (*this)("kernelc run k.js --arg t=t.csv");
  };
  CHECK(run("width,length", "row.length * row.width * t.length").out == "[15]\n");
  CHECK(run("width,length", "row.slice(1)[0]").out == "[5]\n");
  CHECK(run("width,length", "row.length").out == "[5]\n");
  CHECK(run("width,length", "row[row.length - 1]").out == "[5]\n");
  CHECK_THAT(run("width,length", "row.length * row[0]").err, has_text("warning: this is the number of columns"));
  CHECK_THAT(run("width,length", "row.length * row.width * row[0]").err,
             has_text("error: this is ambiguous") && has_text("[1]"));
  CHECK_THAT(run("width,length", "row.slice().length").err, has_text("'length' is a column of 't'"));
  CHECK_THAT(run("Width,Length", "row.length * row.Width").err, has_text("not its column 'Length'"));
  CHECK_THAT(run("w,length (cm)", "row.length").err, has_text("['length (cm)']"));
  CHECK_THAT(run("Width,Length", "row[row.length - 1]").err, !has_text("warning"));
}

TEST_CASE_METHOD(Shell, "a constant index outside the row is a column's name") {
  write("t.csv", "id,2019,2020\n1,5,6\n");
  write("k.js", "function k(t) { const row = t[this.thread.x]; return [row[2020] - row[2019], row[0], row[3]]; }");
  CHECK(out("kernelc run k.js --arg t=t.csv") == R"([[1,1,"NaN"]])");
}

TEST_CASE_METHOD(Shell, "booleans with a gap are not taken for numbers in silence") {
  write("t.csv", "id,paid\n1,TRUE\n2,\n3,FALSE\n");
  write("k.js",
        "function strict(t) { return t[this.thread.x].paid === true; }\n"
        "function loose(t) { return t[this.thread.x].paid == true; }");
  CHECK_THAT(error(1, "kernelc run k.js --arg t=t.csv --kernel strict"), has_text("k.js:1:") && has_text("'t.paid'"));
  CHECK(out("kernelc run k.js --arg t=t.csv --kernel loose") == "[1,0,0]");
}

TEST_CASE_METHOD(Orders, "a fallback beside a similar name, and a field that cannot be returned, are named") {
  CHECK_THAT((*this)(returning("row.Width ?? 1")).err, has_text("warning") && has_text("did you mean 'width'"));
  CHECK_THAT(error(1, returning("{ ...row }")), has_text("the field 'code'"));
  write("t.csv", "x,kind\n1,a\n");
  CHECK_THAT(error(1, returning("{ ...row }")), has_text("'kind' is a string"));
}

TEST_CASE_METHOD(Shell, "the names are found above units, above text alone, and in a comment with commas") {
  write("t.csv", GENERATE("Run 1\na,b\ns,degC\n0,7\n", "a,b\nx,absent\ny,7\n", "# a,b\n0 7\n", "a;b\nx;seven\n"));
  write("k.js", "function k(t) { const { b } = t[this.thread.x]; return b === 7 || b === 'seven'; }");
  CHECK(out("kernelc run k.js --arg t=t.csv") == "[1]");
}

TEST_CASE_METHOD(Shell, "a table of text alone has no positions") {
  write("k.js", "function twice(t) { return 2 * t[0]; }\nfunction first(t) { return t[0][0]; }");
  CHECK_THAT(error(1, "printf '1 kg\\n2 kg\\n' | kernelc run k.js --kernel twice --arg t=-"),
             has_text("no row of numbers"));
  CHECK_THAT(error(1, "printf 'a,b\\nx,y\\n' | kernelc run k.js --kernel first --arg t=-"),
             has_text("no row of numbers"));
}

TEST_CASE_METHOD(Shell, "a header does not change what is reduced") {
  write("k.js", "function k(t) { return t[this.thread.x]; }");
  write("t.csv", GENERATE("x,y\n1,10\n3,30\n", "1,10\n3,30\n"));
  CHECK(out("kernelc run k.js --arg t=t.csv --reduce mean") == "[2,20]");
  CHECK_THAT(error(1, "kernelc run k.js --arg t=t.csv --reduce argmax"), has_text("one number in each cell"));
  CHECK(out("(seq -s, -f c%g 20; seq -s, 20; seq -s, 20) | kernelc run k.js --arg t=- --reduce max") ==
        out("echo [$(seq -s, 20)]"));
}

TEST_CASE_METHOD(Shell, "no two columns that are written have one name") {
  write("k.js", "function k() { return { p: [1, 2], p_0: 5 }; }\nfunction counted() { return { step: 7 }; }");
  CHECK(out("kernelc run k.js --kernel k --size 1 -o t.csv && cat t.csv") == "p_0_,p_1,p_0\n1,2,5");
  CHECK(out("kernelc run k.js --kernel counted --size 1 --every 1 --reduce max") == "step_,step\n1,7");
}

TEST_CASE_METHOD(Shell, "a table's names hold for what is fed in its place, and for a pipeline's copies") {
  write("t.csv", "x,y,r\n10,20,1\n30,40,2\n");
  write("k.js",
        "function move(t) { const p = t[this.thread.x]; return [p.x + p.r, p.y, p.r]; }\n"
        "function radii(t) { return t[this.thread.x].r; }\n"
        "function radius(row) { return row.r + this.thread.x; }\n"
        "const moves = gpu.createPipeline((t) => (t[0].r === 1 ? move(t) : t));\n"
        "const copies = gpu.createPipeline((t) => [radii(t.clone()), radii(t.filter((p) => p.r > 1)), radius(t[1])]);");
  for (const std::string entry : {"move", "moves"})
    CHECK(out("kernelc run k.js --arg t=t.csv --steps 3 --feed t --kernel " + entry) == "[[13,20,1],[36,40,2]]");
  CHECK(out("kernelc run k.js --arg t=t.csv --kernel copies") == "[[1,2],[2],[2,3,4]]");
}

TEST_CASE_METHOD(Shell, "ids that were given no type are not truncated by a kernel's write") {
  write("k.js", "function k(a, by) { a[this.thread.x] += by; }");
  const std::string run = "kernelc run k.js --arg a=[1700000001,5] --arg by=";
  CHECK(out(run + "1") == R"({"a":[1700000002,6]})");
  CHECK_THAT(error(1, run + "0.5"), has_text("k.js:1:") && has_text("cannot hold this value"));
  CHECK_THAT(error(1, run + "2000000000"), has_text("cannot hold this value"));
  CHECK(out(run + "2000000000 --arg-type a=i32") == R"({"a":[-594967295,2000000005]})");
}
