// --reduce for several outputs, time series, and --stop-on-nan.
#include "command/shell.hpp"
#include "support/catch.hpp"

TEST_CASE_METHOD(Shell, "--reduce gives a value for each output") {
  write(
      "k.js",
      "const k = gpu.createKernel(function () { const { x, y } = this.thread; return { a: x + 3 * y, b: -x / 2 }; });\n"
      "const p = gpu.createPipeline(function () { return k(); });");
  const std::string entry = GENERATE("k --backend compute", "k --backend fragment", "p");
  const std::string run = "kernelc run k.js --size 3,2 --kernel " + entry + " --reduce ";
  CHECK(out(run + "sum") == R"({"a":15,"b":-3})");
  CHECK(out(run + "mean") == R"({"a":2.5,"b":-0.5})");
  CHECK(out(run + "argmin") == R"({"a":[0,0],"b":[2,0]})");
  CHECK(out(run + "a=max --reduce a=argmax --reduce b=min") == R"({"a_max":5,"a_argmax":[2,1],"b_min":-1})");
  CHECK(out(run + "a=max -o t.csv -o a=a.json && cat t.csv a.json") == "a_max\n5\n[[0,1,2],[3,4,5]]");
  CHECK_THAT(error(2, run + "c=max"), has_text("'c'") && has_text("a, b"));
  CHECK_THAT(error(2, run + "a=max --reduce min"), has_text("name the output"));
}

TEST_CASE_METHOD(Shell, "--reduce keeps a cell's components apart, and a histogram whole") {
  write("pair.js", "function k() { return [this.thread.x, 10 * this.thread.y]; }");
  CHECK(out("kernelc run pair.js --size 3,2 --reduce mean") == "[1,5]");
  CHECK_THAT(error(1, "kernelc run pair.js --size 3,2 --reduce argmax"), has_text("one number in each cell"));
  write("k.js",
        "function both(bins) { Atomics.add(bins, this.thread.x % 2, 1); return this.thread.x; }\n"
        "function only(bins) { Atomics.add(bins, this.thread.x % 2, 1); }");
  const std::string run = "kernelc run k.js --size 5 --arg bins=zeros:2 --arg-type bins=i32 --kernel ";
  CHECK(out(run + "both --reduce mean") == R"({"result":2,"bins":[3,2]})");
  CHECK(out(run + "only --reduce max") == R"({"bins":3})");
}

TEST_CASE_METHOD(Shell, "outputs that feed their arguments are reduced only at the end") {
  write("k.js", "function k(u) { return { u: 2 * u[this.thread.x] }; }");
  CHECK(out("kernelc run k.js --arg u=[1,2] --steps 3 --reduce sum") == "24");
}

TEST_CASE_METHOD(Shell, "--reduce with --every gives a time series") {
  write("k.js", "function k(u, v) { const i = this.thread.x; return { u: 2 * u[i], v: v[i] - 1 }; }");
  const std::string run = "kernelc run k.js --arg u=[1,2] --arg v=[0,5] --steps 5 --every 2 --reduce ";
  const std::string series = "step,u,v\n2,8,3\n4,32,1\n5,64,0";
  CHECK(out(run + "max") == series);
  CHECK(out(run + "max -o t.csv && cat t.csv") == series);
  CHECK(out(run + "max -o t.json && cat t.json") == R"({"step":[2,4,5],"u":[8,32,64],"v":[3,1,0]})");
  CHECK(out(run + "max -o v=t.csv && cat t.csv") == "step,v\n2,3\n4,1\n5,0");
  CHECK(out(run + "u=mean -o t.csv -o u=u.json -o v=v_%d.json && cat t.csv u.json v_2.json") ==
        "step,u_mean\n2,6\n4,24\n5,48\n[32,64]\n[-2,3]");
}

TEST_CASE_METHOD(Shell, "a long time series has every row, in order") {
  write("k.js", "function k(u) { return u[this.thread.x] + 1; }");
  CHECK(out("kernelc run k.js --arg u=zeros:3 --feed u --steps 1000 --every 1 --reduce sum -o t.csv &&\n"
            "(echo step,result; seq 1000 | awk '{ print $1 \",\" 3 * $1 }') | diff - t.csv")
            .empty());
}

TEST_CASE_METHOD(Shell, "--stop-on-nan names the first step that has one, and writes nothing from there on") {
  // The NaN is gone again at the next step, so only a test of every step finds it.
  write("k.js", "function k(t, bad) { return { n: t, root: Math.sqrt(Math.abs(t + 1 - bad) - this.thread.x / 2) }; }");
  write("out.csv", "old");
  const std::string backend = GENERATE("compute", "fragment");
  const std::string run = "kernelc run k.js --size 2 --counter t --stop-on-nan --backend " + backend;
  CHECK_THAT(error(1, run + " --arg bad=7 --steps 2000000000 --every 3 -o n=n_%d.json -o out.csv"),
             has_text("step 7 gave the first NaN, in 'root'"));
  CHECK(names() == std::vector<std::string>{"k.js", "n_3.json", "n_6.json", "out.csv"});
  CHECK_THAT(error(1, run + " --arg bad=7 --steps 7 -o out.csv"), has_text("step 7 "));
  CHECK_THAT(error(1, run + " --sweep bad=9,4 --steps 7 -o out.csv"), has_text("step 4 with bad = 4 "));
  CHECK(read("out.csv") == "old");
  CHECK(out(run + " --arg bad=7 --steps 6 --reduce n=max") == R"({"n_max":5})");

  const Outcome watched = (*this)(run + " --arg bad=7 --steps 100 --every 3 --reduce n=max");
  CHECK(watched.status == 1);
  CHECK(watched.out == "step,n_max\n3,2\n6,5\n");
}

TEST_CASE_METHOD(Shell, "a reduction that goes to no file is told of") {
  write("k.js", "function k() { return { u: this.thread.x }; }");
  const std::string run = "kernelc run k.js --size 2 --reduce u=max -o u=u.npy";
  CHECK_THAT((*this)(run).err, has_text("no file takes 'u_max'"));
  CHECK_THAT((*this)(run + " -o u_max=m.json").err, !has_text("warning"));
}

TEST_CASE_METHOD(Shell, "a pipeline may step by changing its argument") {
  write("k.js",
        "const add = gpu.createKernel(function (n) { n[this.thread.x] += 1; });\n"
        "const p = gpu.createPipeline(function (n) { add(n); return n; });");
  const Outcome stepped = (*this)("kernelc run k.js --kernel p --arg n=[1] --steps 3");
  CHECK(stepped.out == "[4]\n");
  CHECK_THAT(stepped.err, !has_text("warning"));
}
