// The subcommands that tell about a kernel or a device.
#include <nlohmann/json.hpp>

#include "command/shell.hpp"
#include "support/catch.hpp"

using Json = nlohmann::json;

namespace {

constexpr std::string_view two_kernels =
    R"(const good = gpu.createKernel(function (a, radius) { return a[0] * radius; });
const bad = gpu.createKernel(function (radius) {
  return raduis;
});
)";

}  // namespace

TEST_CASE_METHOD(Shell, "--version and --help answer on stdout") {
  CHECK_THAT(out("kernelc --version"), has_text("kernelc 0."));
  CHECK_THAT(out("kernelc run --help"), has_text("--sweep"));
}

TEST_CASE_METHOD(Shell, "check lists the kernels, and reports each one's errors") {
  write("k.js", two_kernels);
  const Outcome outcome = (*this)("kernelc check k.js");
  CHECK(outcome.status == 1);
  CHECK(outcome.out == "k.js:1: good(a, radius): ok\nk.js:2: bad(radius): failed\n");
  CHECK_THAT(outcome.err, has_text("k.js:3:10: error:"));
  CHECK(out("kernelc check k.js --kernel good") == "k.js:1: good(a, radius): ok");
}

TEST_CASE_METHOD(Shell, "check finds a pipeline's misspelt kernel") {
  write("k.js",
        "const blur = gpu.createKernel(function (a) { return a[0]; }).setOutput([1]);\n"
        "const p = gpu.createPipeline(function (a) { return blurr(a); });");
  const Outcome outcome = (*this)("kernelc check k.js");
  CHECK(outcome.status == 1);
  CHECK_THAT(outcome.out, has_text("p(a): failed"));
  CHECK_THAT(outcome.err, has_text("k.js:2:") && has_text("did you mean 'blur'"));
}

TEST_CASE_METHOD(Shell, "check --json gives diagnostics as data, whatever went wrong") {
  write("k.js", two_kernels);
  const Json report = Json::parse((*this)("kernelc check k.js --json").out);
  CHECK(report["ok"] == false);
  CHECK(report["kernels"][0]["parameters"] == Json{"a", "radius"});
  CHECK(report["diagnostics"][0]["line"] == 3);
  CHECK(report["diagnostics"][0]["length"] == 6);
  CHECK_THAT(report["diagnostics"][0]["help"].get<std::string>(), has_text("radius"));
  write("broken.js", "function k( {");
  for (const std::string file : {"broken.js", "none.js"}) {
    CHECK(Json::parse((*this)("kernelc check --json " + file).out)["diagnostics"][0]["severity"] == "error");
  }
}

TEST_CASE_METHOD(Shell, "compile needs no driver, and takes types or values") {
  write("k.js", "function k(a, n) { return a[this.thread.y][n]; }");
  const std::string compile = "__EGL_VENDOR_LIBRARY_FILENAMES=/none.json kernelc compile k.js ";
  CHECK_THAT(out(compile), has_text("gl_FragCoord") && has_text("user_a"));
  CHECK_THAT(out(compile + "--target wgsl -o k.wgsl && cat k.wgsl"), has_text("@compute"));
  const auto type_of_a = [&](const std::string& flags) {
    return Json::parse(out(compile + "--emit reflection " + flags))["inputs"][0]["type"];
  };
  CHECK(type_of_a("--arg a=u8[][] --arg n=i32") == "u8[][]");
  CHECK(type_of_a("--arg a=random:40,40 --arg-type a=i16 --arg n=3") == "i16[][]");
}

TEST_CASE_METHOD(Shell, "compile prints the IR after any pass") {
  write("k.js", "function k(a) { return a[this.thread.x + 1]; }");
  const std::string ir = "kernelc compile k.js --emit ir";
  CHECK(out(ir + " --after mapping") == out(ir));
  CHECK_THAT(out(ir + " --after lower"), has_text("return") && !has_text("failed: "));
  CHECK(out(ir + " --after lower") != out(ir));
  CHECK_THAT(error(1, ir + " --after lunch"), has_text("'lunch'") && has_text("numbers"));
  CHECK_THAT(error(2, "kernelc compile k.js --after lower"), has_text("--emit ir"));
}

TEST_CASE_METHOD(Shell, "compile tunes for known sizes, and explains by source line") {
  const std::string compile = "kernelc compile $kernels/dense.js --target compute ";
  const std::string sizes =
      "--size 128,256 --arg inputs=f32[256][784] --arg weights=f32[128][784] --arg biases=f32[128]";
  const Outcome tuned = (*this)(compile + sizes + " --tune always --explain");
  CHECK(tuned.status == 0);
  CHECK(tuned.out != (*this)(compile + sizes).out);
  CHECK_THAT(tuned.err, has_text("dense.js:") && has_text("remark: teamed:"));
  CHECK_THAT(error(2, compile + "--tune always"), has_text("--size"));
}

TEST_CASE_METHOD(Shell, "bench reports its times, and can keep the first run's result") {
  write("k.js", "function k(n) { Atomics.add(n, 0, 1); }");
  const Json report = Json::parse(
      out("kernelc bench k.js --size 8 --arg n=[0] --arg-type n=u32 --warmup 0.01 --duration 0.01 --json -o n.csv"));
  CHECK(report["backend"] == "compute");
  CHECK(report["device"].is_string());
  CHECK(report["compile_ms"] > 0);
  CHECK(report["median_ms"] >= report["min_ms"]);
  CHECK(read("n.csv") == "8\n");
}

TEST_CASE_METHOD(Shell, "devices lists limits, and says what to install where there is no driver") {
  CHECK(Json::parse(out("kernelc devices --json"))["devices"][0]["limits"]["array_bytes"] >= 1 << 24);
  CHECK_THAT(out("kernelc devices"), has_text("--device 0") && has_text("largest buffer"));
  CHECK_THAT(error(1, "__EGL_VENDOR_LIBRARY_FILENAMES=/none.json VK_ICD_FILENAMES=/none.json kernelc devices"),
             has_text("install"));
}
