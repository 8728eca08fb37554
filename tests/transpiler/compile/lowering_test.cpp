// What lowering refuses, what it leaves for the run to check, and how it words the cure.
#include <fmt/format.h>

#include <string>

#include "../passes/support.hpp"
#include "kernelc/wording.hpp"

using namespace kernelc;
using namespace kernelc::passes_test;

namespace {

Diagnostic error_of(const std::string& source, const Request& request = request_for()) {
  try {
    build(source, request);
  } catch (const CompileError& error) {
    return error.diagnostics().front();
  }
  return {};
}

}  // namespace

TEST_CASE("a write outside a plain array is checked only where it may happen") {
  const auto can_fail = [](const std::string& array, int turns) {
    return !build(
                fmt::format("() => {{ const v = {}; for (let i = 0; i < {}; i++) v[i] = i; return v[this.thread.x]; }}",
                            array, turns))
                .reflection.faults.empty();
  };
  CHECK_FALSE(can_fail("[0, 0, 0]", 3));
  CHECK(can_fail("[0, 0, 0]", 4));
  CHECK_FALSE(can_fail("new Float32Array(3)", 4));
}

TEST_CASE("a write outside a plain array that every thread makes is refused") {
  const Diagnostic error = error_of("function set(v, i) {\n  v[i] = 1;\n}\nfunction k() { set([0, 0], 2); return 0; }");
  CHECK(error.location.line == 2);
  CHECK_THAT(error.message, has_text("outside an array of 2"));
  CHECK(error_of("n => { const v = [0, 0]; if (n > 0) return 1; v[2] = 1; return 0; }").message.empty());
}

TEST_CASE("a write through an alias is found among many that are harmless") {
  const auto error_with = [](const std::string& before, const std::string& after) {
    std::string source = "a => { let best = [0, 0]; const kept = [a[0], 1];" + before;
    for (int i = 0; i < 20; ++i)
      source += fmt::format("const q{0} = [1, a[{0}]]; if (q{0}[1] > best[0]) best = q{0};", i);
    return error_of(source + after + "return best[1]; }").message;
  };
  CHECK(error_with("best = kept;", "best[0] = 1;").empty());
  CHECK_THAT(error_with("best = kept;", "best[0] = 1; if (a[1]) return kept[0];"), has_text("alias"));
  CHECK_THAT(error_with("while (kept[0] < a[1]) { best = kept;", "best[0] = 1; if (a[2]) break; }"), has_text("alias"));
}

TEST_CASE("help names an option as its reader writes it") {
  const std::string source = "function k() { return this.constants.n; }";
  CHECK(error_of(source).help == R"(supply it with KernelOptions::constants["n"])");
  set_wording([](const Remedy& remedy) {
    return remedy.setting == Setting::constant ? "constants." + std::string(remedy.first) : "another setting";
  });
  const std::string help = error_of(source).help;
  set_wording(cpp_wording);
  CHECK(help == "supply it with constants.n");
}

TEST_CASE("help offers no option for a function or a string") {
  const auto help_for = [](const std::string& before, const std::string& use) {
    return error_of(before + "\ngpu.createKernel(function () { return " + use +
                    "; }, { constants: { f: () => 1, s: 'a' } });")
        .help;
  };
  CHECK_THAT(help_for("", "this.constants.f()"), has_text("plain function"));
  CHECK_THAT(help_for("", "this.constants.g()"), has_text("plain function"));
  CHECK_THAT(help_for("const g = window.pick();", "g(1)"), has_text("plain function"));
  CHECK_THAT(help_for("", "this.constants.s"), has_text("charCodeAt"));
  CHECK_THAT(help_for("const mode = 'fast';", "mode"), has_text("charCodeAt"));
}

TEST_CASE("statements that nest deeply across calls are refused before the stack runs out") {
  std::string source = "function f0() { return 1; }\n";
  for (int i = 1; i <= 60; ++i)
    source += fmt::format("function f{}() {}return f{}();{}\n", i, std::string(400, '{'), i - 1, std::string(400, '}'));
  CHECK_THAT(error_of(source).message, has_text("statements and calls nest"));
}
