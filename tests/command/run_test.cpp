#include "command/shell.hpp"
#include "formats/arrays.hpp"
#include "support/catch.hpp"

using namespace kernelc;
using Names = std::vector<std::string>;

TEST_CASE_METHOD(Shell, "arguments come from numbers, JSON and files, and the grid from the first array") {
  write("k.js", "function k(scale, on, a) { return on ? a[this.thread.y][this.thread.x] * scale : 0; }");
  write("my data.CSV", "a;b\r\n1,5;2\r\n3;4\r\n");
  CHECK(out("kernelc run k.js --arg scale=-2 --arg on=true --arg 'a=my data.CSV'") == "[[-3,-4],[-6,-8]]");
  CHECK(out("kernelc run --arg a=[[1,2,3]] --arg on=true --arg scale=0.5 k.js --size 2,1") == "[[0.5,1]]");
}

TEST_CASE_METHOD(Shell, "whole scalars and whole text are exact") {
  write("k.js", "function k(n, a) { return (n + a[this.thread.x]) % 10; }");
  const std::string run = "kernelc run k.js --arg n=4294967297 --arg a=[16777217]";
  CHECK(out(run) == "[4]");
  CHECK_THAT((*this)(run).err, !has_text("warning"));
  CHECK_THAT(error(1, run + " --arg-type n=u32"), has_text("'n' is 4294967297, which u32 cannot hold"));
}

TEST_CASE_METHOD(Shell, "random arrays depend on the seed and the name alone") {
  write("k.js", "function k(a, b) { return [a[this.thread.x], b[this.thread.x]]; }");
  const auto draw = [&](const std::string& flags) {
    return values_of(parse("t.json", out("kernelc run k.js --arg a=random:4000 --arg b=random:4000" + flags)).array);
  };
  const Values values = draw("");
  CHECK((values == draw(" --seed 0")));
  CHECK((values != draw(" --seed 1")));
  CHECK(std::ranges::min(values) >= 0);
  CHECK(std::ranges::max(values) < 1);
  double products = 0;
  for (std::size_t i = 0; i < values.size(); i += 2) products += values[i] * values[i + 1];
  CHECK(products / 4000 == Approx(0.25).margin(0.015));  // It would be a third if a and b were the same.
}

TEST_CASE_METHOD(Shell, "constants may be objects and large arrays") {
  write("k.js", "function k() { return this.constants.c.gain * this.constants.table[99]; }");
  CHECK(out("seq 100 > t.csv; kernelc run k.js --size 1 --const 'c={\"gain\":2}' --const table=t.csv") == "[200]");
}

TEST_CASE_METHOD(Shell, "a misspelt constant is warned of") {
  write("k.js",
        "gpu.createKernel(function () { return this.constants.radius; }, { constants: { radius: 1 }, output: [1] });");
  CHECK_THAT((*this)("kernelc run k.js --const radiu=2").err, has_text("'radiu'") && has_text("did you mean 'radius'"));
  CHECK_THAT((*this)("kernelc run k.js --const radius=2").err, !has_text("warning"));
}

TEST_CASE_METHOD(Shell, "several outputs are an object, or go to files by name") {
  write("k.js", "function k() { return { low: this.thread.x, high: this.thread.x + 10 }; }");
  CHECK(out("kernelc run k.js --size 2") == R"({"low":[0,1],"high":[10,11]})");
  CHECK(out("kernelc run k.js --size 2 -o high=h.csv -o low=l.json && cat h.csv l.json") == "10\n11\n[0,1]");
  CHECK_THAT(error(2, "kernelc run k.js --size 2 -o all.npy"), has_text("low, high") && has_text("-o NAME=FILE"));
  CHECK_THAT(error(2, "kernelc run k.js --size 2 -o middle=m.npy"), has_text("'middle'"));
}

TEST_CASE_METHOD(Shell, "plain numbers become a picture, with their range printed") {
  write("k.js", "function k() { return this.thread.y - 1; }");
  CHECK_THAT((*this)("kernelc run k.js --size 2,4 -o k.png").err, has_text("k.png: values range from -1 (dark) to 2"));
  CHECK(read_array(*this / "k.png").shape() == Shape{4, 2, 4});
}

TEST_CASE_METHOD(Shell, "a blurred picture is the right way up, from the command and from C++") {
  HostArray picture = array_of(Element::unorm8, {24, 20, 4}, Values(std::size_t{24} * 20 * 4, 0));
  for (std::size_t y = 16; y < 24; ++y) {
    for (std::size_t x = 0; x < 8; ++x) picture.set((y * 20 + x) * 4, 1);
  }
  write_array(*this / "in.png", picture);
  const std::string script =
      GENERATE("kernelc run $kernels/blur.js --arg image=in.png --arg radius=4 -o out.png --backend fragment",
               "kernelc run $kernels/blur.js --arg image=in.png --arg radius=4 -o out.png --backend compute",
               "$bin/examples/blur $kernels/blur.js in.png out.png");
  REQUIRE(out(script).empty());
  const HostArray blurred = read_array(*this / "out.png");
  REQUIRE(blurred.shape() == picture.shape());
  const auto red = [&](std::size_t x, std::size_t y) { return blurred.get((y * 20 + x) * 4); };
  CHECK(red(0, 23) == 1);
  CHECK(red(0, 0) == 0);
  CHECK(red(19, 23) == 0);
  CHECK(red(8, 23) == Approx(0.42).margin(0.05));
}

TEST_CASE_METHOD(Shell, "steps feed their results back, count, and leave snapshots") {
  write("k.js", "function k(u, t) { return u[this.thread.x] * 2 + t; }");
  const std::string run = "kernelc run k.js --arg u=[1,0] --feed u --counter t --steps 5";
  CHECK(out(run) == "[58,26]");
  CHECK(out(run + " --reduce sum") == "84");
  CHECK(out(run + " --every 2 -o u_%03d.json && cat u_002.json u_004.json u_005.json") == "[5,1]\n[27,11]\n[58,26]");
  CHECK(names() == Names{"k.js", "u_002.json", "u_004.json", "u_005.json"});
  CHECK_THAT((*this)("kernelc run k.js --arg u=[1] --arg t=0 --steps 2").err, has_text("--feed"));
}

TEST_CASE_METHOD(Shell, "named outputs feed the arguments of their names") {
  write("k.js", "function k(a, b) { return { a: b[0], b: a[0] + b[0] }; }");
  CHECK(out("kernelc run k.js --arg a=[0] --arg b=[1] --steps 10") == R"({"a":[55],"b":[89]})");
}

TEST_CASE_METHOD(Shell, "a sweep stacks whole runs on a new first axis") {
  write("k.js", "function k(u, gain) { return u[this.thread.x] * gain; }");
  CHECK(out("kernelc run k.js --arg u=[1,2] --sweep gain=0:1:3 --steps 2 --feed u") == "[[0,0],[0.25,0.5],[1,2]]");
  CHECK(out("kernelc run k.js --arg u=[1,2] --sweep gain=1:3:3 --reduce sum") == "[3,6,9]");
  write("count.js", "function k(n, by) { Atomics.add(n, 0, by); }");
  CHECK(out("kernelc run count.js --arg n=[0] --arg-type n=i32 --size 5 --sweep by=1:2:2") == R"({"n":[[5],[10]]})");
}

TEST_CASE_METHOD(Shell, "a failed run leaves an existing file as it was") {
  write("k.js", "function k(a) { return a[this.thread.x]; }");
  write("out.npy", "old");
  CHECK_THAT(error(1, "kernelc run k.js --arg a=[1] --size 2 --bounds error -o out.npy"), has_text("k.js:1:"));
  // A limit on file size fails a write as a full disk does. The drivers' own caches are no part of this.
  CHECK_THAT(error(1, "ulimit -f 64; MESA_SHADER_CACHE_DISABLE=true kernelc run k.js --arg a=random:100000 -o out.npy"),
             has_text("cannot write out.npy"));
  CHECK(read("out.npy") == "old");
  CHECK(names() == Names{"k.js", "out.npy"});
}

TEST_CASE_METHOD(Shell, "a full disk and a closed pipe on stdout are errors") {
  write("k.js", "function k() { return this.thread.x; }");
  CHECK_THAT(error(1, "kernelc run k.js --size 4 > /dev/full"), has_text("No space left"));
  CHECK_THAT(error(1, "set -o pipefail; kernelc run k.js --size 1000000 | true"), has_text("Broken pipe"));
}

TEST_CASE_METHOD(Shell, "--timeout and Ctrl-C end a job that would take days") {
  write("k.js", "function k(u) { return u[this.thread.x] + 1; }");
  const std::string job = "kernelc run k.js --arg u=random:1000 --feed u --steps 2000000000 -o out.npy";
  CHECK_THAT(error(1, job + " --timeout 0.5"), has_text("--timeout"));
  CHECK((*this)("timeout --preserve-status --signal INT --kill-after 60 1 " + job).status == 130);
  CHECK(names() == Names{"k.js"});
}

TEST_CASE_METHOD(Shell, "a hang-up ends a job, but not one under nohup") {
  write("k.js", "function k(u) { return u[this.thread.x] + 1; }");
  const std::string job = "kernelc run k.js --arg u=random:1000 --feed u --steps 2000000000 --timeout 4";
  CHECK((*this)("timeout --preserve-status --signal HUP 1 " + job).status == 129);
  CHECK_THAT(error(1, "timeout --preserve-status --signal HUP 1 nohup " + job), has_text("--timeout"));
}

TEST_CASE_METHOD(Shell, "a long job shows a progress bar on a terminal, and only there") {
  write("k.js", "function k(u) { return u[this.thread.x] + 1; }");
  const std::string job = "kernelc run k.js --arg u=random:1000 --feed u --steps 2000000000 --timeout ";
  CHECK_THAT(error(1, job + "2"), !has_text("%"));
  // `script` gives the job a terminal. It is stopped as soon as the bar has been seen, however slow the machine is.
  CHECK_THAT(out("script -qfc 'echo $$ > pid; exec " + job +
                 "100' screen < /dev/null > /dev/null &\n"
                 "while [[ -n $(jobs -r) ]] && ! grep -qs 's left' screen; do sleep 0.1; done\n"
                 "kill \"$(cat pid)\"; wait; cat screen"),
             has_text("\r[ ") && has_text("0%, "));
}

TEST_CASE_METHOD(Shell, "what is missing is named, with the flag that gives it") {
  write("k.js", "function k(a, n) { return n; }");
  write("sized.js", "const k = gpu.createKernel(function () { return 1; })\n.setOutput([window.innerWidth]);");
  CHECK_THAT(error(1, "kernelc run k.js --arg a=1 --size 1"), has_text("--arg n=VALUE"));
  CHECK_THAT(error(1, "kernelc run k.js --arg a=1 --arg n=1"), has_text("--size"));
  CHECK_THAT(error(1, "kernelc run k.js --arg a=[] --arg n=1"), has_text("'a', is empty") && has_text("--size"));
  CHECK_THAT(error(1, "kernelc run k.js --arg a=1 --arg m=1"), has_text("'m'") && has_text("k(a, n)"));
  CHECK_THAT(error(1, "kernelc run k.js --arg a=none.npy --arg n=1"), has_text("none.npy"));
  CHECK_THAT(error(1, "kernelc run sized.js"), has_text("sized.js:2:") && has_text("--size"));
  CHECK(out("kernelc run sized.js --size 2") == "[1,1]");
}

TEST_CASE_METHOD(Shell, "--size can name one kernel of a pipeline") {
  write("k.js",
        "const ramp = gpu.createKernel(function () { return this.thread.x; }).setOutput([window.n]);\n"
        "const last = gpu.createKernel(function (a) { return a[a.length - 1]; }).setOutput([window.m]);\n"
        "const p = gpu.createPipeline(function () { return last(ramp()); });");
  CHECK(out("kernelc run k.js --kernel p --size ramp=5 --size 2") == "[4,4]");
  CHECK(out("kernelc compile k.js --kernel ramp --size ramp=5 --target wgsl -o k.mjs && grep 'const size =' k.mjs | "
            "head -1") == "export const size = [5];");
  CHECK_THAT(error(1, "kernelc check k.js --size rump=5"), has_text("'rump'"));
}

TEST_CASE_METHOD(Shell, "a wrong call ends with status 2") {
  write("k.js", "function k(a) { return a; }");
  const std::string call = GENERATE(
      "", "fly", "run", "run k.js --fast", "run k.js --size 0", "run k.js --size 1,2,3,4", "run k.js --size 2x2",
      "run k.js --arg a", "run k.js --arg a=1,5", "run k.js --arg a=1 --arg a=2", "run k.js --backend cuda",
      "run k.js -o out.gif", "run k.js --steps 0", "run k.js --every 2 -o out.npy", "run k.js -o u_%d.npy",
      "run k.js --sweep a=0:1", "run k.js --arg a=1 --arg-type b=i32", "compile k.js -o k.mjs");
  CAPTURE(call);
  CHECK_THAT(error(2, "kernelc " + call), has_text("error: "));
}

TEST_CASE_METHOD(Shell, "a flag that bears on the answer cannot replace an earlier one") {
  write("k.js", "function k(a = 1, b = 2) { return a; }");
  for (const std::string flags :
       {"--sweep a=0:1:2 --sweep b=0:1:2", "--counter a --counter b", "--range 0:1 --range 0:2", "--size 1 --size 2",
        "--reduce min --reduce max", "--feed a --feed a=b", "--arg a=1 --arg-type a=u8 --arg-type a=i8",
        "--counter a --arg a=5", "--counter a --sweep a=0:1:2", "--counter a --feed a"}) {
    CAPTURE(flags);
    CHECK_THAT(error(2, "kernelc run k.js " + flags), has_text("twice") || has_text("both") || has_text("one value"));
  }
  CHECK_THAT(error(2, "kernelc compile k.js -o a.frag -o b.frag"), has_text("-o takes one value"));
  CHECK(out("kernelc run k.js --size 1 --size 1 --backend webgpu --backend compute") == "[1]");
}

TEST_CASE_METHOD(Shell, "the volume example draws its ball in the middle of a dark picture") {
  CHECK_THAT(out("$bin/examples/volume $kernels/../examples/volume.js v.png 32 18"), has_text("median frame"));
  const HostArray picture = read_array(*this / "v.png");
  const auto light = [&](std::size_t pixel) { return picture.get(4 * pixel) + picture.get(4 * pixel + 2); };
  CHECK(light(0) < 0.1);
  CHECK(light(9 * 32 + 16) > 0.15);
}

TEST_CASE_METHOD(Shell, "the heat example's snapshots follow its flame") {
  REQUIRE(out("$bin/examples/heat").empty());
  REQUIRE(names() == Names{"heat_100.png", "heat_200.png", "heat_300.png", "heat_400.png"});
  const auto red = [&](const std::string& file, std::size_t x, std::size_t y) {
    return read_array(*this / file).get((y * 128 + x) * 4);
  };
  CHECK(red("heat_100.png", 64, 104) > 0.9);  // A quarter of a turn.
  CHECK(red("heat_100.png", 64, 24) < 0.4);
  CHECK(red("heat_300.png", 64, 24) > 0.9);
}

TEST_CASE_METHOD(Shell, "a sweep whose results differ in type is stacked exactly") {
  write("k.js", "function k(n) { return n * 16777217; }");
  CHECK(out("kernelc run k.js --size 1 --sweep n=1:0:3") == "[[16777217],[8388608],[0]]");
}
