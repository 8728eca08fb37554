// Numbers keep their digits from the command line to the file, and become a picture only on a known scale.
#include "command/shell.hpp"
#include "formats/arrays.hpp"
#include "support/catch.hpp"

using namespace kernelc;

TEST_CASE_METHOD(Shell, "time stamps that floats would merge are refused, with cures that work") {
  write("a.js", "function k(t) { return t[this.thread.x] - t[0]; }");
  write("c.js", "function k() { return this.constants.t[this.thread.x] - this.constants.t[0]; }");
  write("t.json", "[1700000000.25, 1700000001.5]");
  const std::string run =
      GENERATE("kernelc run a.js --size 2 --arg t=t.json", "kernelc run c.js --size 2 --const t=t.json");
  CHECK_THAT(error(1, run), has_text("element [1]") && has_text("--precision double") && has_text("--arg-type t=f32"));
  CHECK_THAT(error(1, run + " --arg-type t=f64"), has_text("--precision double"));
  CHECK(out(run + " --precision double") == "[0,1.25]");
  CHECK(out(run + " --arg-type t=f32") == "[0,0]");
}

TEST_CASE_METHOD(Shell, "whole numbers pass from text to any file exactly, and as floats where those are exact") {
  write("k.js", "function k(ids, from) { return ids[this.thread.x] - from; }");
  write("ids.csv", "id\n1700000000001\n1700000000003\n");
  const std::string run = "kernelc run k.js --arg ids=ids.csv ";
  CHECK(out(run + "--arg from=0") == "[1700000000001,1700000000003]");
  CHECK(out(run + "--arg from=0 --result-type i53 -o r.csv && cat r.csv") == "1700000000001\n1700000000003");
  const auto saved = [&](const std::string& flags) {
    REQUIRE(out(run + flags + " -o r.npy").empty());
    return read_array(*this / "r.npy", {.expect_doubles = true});
  };
  CHECK(values_of(saved("--arg from=0")) == Values{1700000000001, 1700000000003});
  const HostArray small = saved("--sweep from=1700000000000:1700000000001:2");
  CHECK(small.element() == Element::f32);
  CHECK(values_of(small) == Values{1, 3, 0, 2});
  REQUIRE(out(run + "--arg from=1700000000000 --every 1 -o r%d.npy").empty());
  CHECK(read_array(*this / "r1.npy").element() == Element::f32);
}

TEST_CASE_METHOD(Shell, "whole numbers in a constant are exact") {
  write("k.js", "function k() { return this.constants.t[this.thread.x] - this.constants.c.t[this.thread.x]; }");
  CHECK(out("kernelc run k.js --size 2 --const t=[1700000000001,1700000000009] "
            "--const 'c={\"t\":[1700000000000,1700000000002],\"w\":0.5}'") == "[1,7]");
}

TEST_CASE_METHOD(Shell, "an argument that is changed or handed back keeps its type, as do a winner's coordinates") {
  write("count.js", "function k(n) { Atomics.add(n, 0, 1); }");
  write("back.js", "const p = gpu.createPipeline(function (n) { return n; });");
  write("copy.js", "function k(n) { return n[this.thread.x]; }");
  const auto element = [&](const std::string& call) {
    REQUIRE(out("kernelc run " + call + " --arg n=[3] --arg-type n=i32 -o r.npy").empty());
    return read_array(*this / "r.npy").element();
  };
  CHECK(element("count.js --size 2") == Element::i32);
  CHECK(element("back.js") == Element::i32);
  CHECK(element("copy.js --reduce argmax") == Element::i32);
  CHECK(element("copy.js --result-type u32") == Element::u32);
  CHECK(element("copy.js") == Element::f32);
}

TEST_CASE_METHOD(Shell, "a sweep stacks layers whose element types differ") {
  write("k.js",
        "const half = gpu.createKernel(function () { return 0.5; }).setOutput([1]);\n"
        "const p = gpu.createPipeline(function (ids, n) { return n === 1 ? ids : half(); });");
  CHECK(out("kernelc run k.js --kernel p --arg ids=[16777217] --sweep n=0:2:3") == "[[0.5],[16777217],[0.5]]");
}

TEST_CASE_METHOD(Shell, "what a kernel cannot take is refused by its name") {
  write("k.js", "function k(a) { return 1; }");
  write_array(*this / "five.npy", array_of(Element::f32, {1, 1, 1, 1, 1}, {1}));
  for (const std::string command : {"run", "compile"}) {
    CHECK_THAT(error(1, "kernelc " + command + " k.js --size 1 --arg a=five.npy"), has_text("five.npy: it has 5 axes"));
  }
  for (const std::string value : {"70000", "[70000]"}) {
    CHECK_THAT(error(1, "kernelc run k.js --size 1 --arg-type a=f16 --arg a=" + value), has_text("f16 cannot hold"));
  }
}

TEST_CASE_METHOD(Shell, "a picture of bytes is copied as it is, and one of 16 bits needs its range") {
  write("k.js", "function k(img) { return img[this.thread.y][this.thread.x]; }");
  const Values colours{1, 0.2, 0, 1, 0.4, 0.6, 0.8, 0.2};
  write_array(*this / "in.png", array_of(Element::unorm8, {1, 2, 4}, colours));
  REQUIRE(out("kernelc run k.js --arg img=in.png --arg-type img=u8 -o out.png").empty());
  CHECK(values_of(read_array(*this / "out.png")) == colours);

  write_array(*this / "deep.npy", array_of(Element::u16, {1, 1, 3}, {65535, 13107, 0}));
  const std::string deep = "kernelc run k.js --arg img=deep.npy -o out.png";
  CHECK_THAT(error(1, deep), has_text("from 0 to 65535") && has_text("--range 0:65535"));
  CHECK_THAT(error(1, deep + " --result-type u32"), has_text("--range 0:65535"));
  REQUIRE(out(deep + " --range 0:65535").empty());
  CHECK(values_of(read_array(*this / "out.png")) == Values{1, 0.2, 0, 1});
}

TEST_CASE_METHOD(Shell, "what a picture cannot show is counted") {
  write("k.js", "function k(a) { return a[this.thread.y][this.thread.x]; }");
  const auto report = [&](const std::string& a) { return (*this)("kernelc run k.js -o k.png --arg a=" + a).err; };
  CHECK_THAT(report("[[1,NaN,NaN,Infinity,3]]"),
             has_text("from 1 (dark) to 3 (light); 2 of 5 are NaN (transparent); 1 of 5 is infinite"));
  CHECK_THAT(report("[[NaN]]"), has_text("no value is finite"));
  CHECK_THAT(report("[[[0.5,0.5,1.5],[NaN,0,0]]]"), has_text("1 of 6 is outside that, and clipped; 1 of 6 is NaN"));
}
