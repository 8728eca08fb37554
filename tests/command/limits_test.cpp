// What is past a limit is refused before its memory is taken.
#include <fmt/format.h>

#include "command/shell.hpp"
#include "support/catch.hpp"

namespace {

/// The sanitizers reserve terabytes of addresses, and so cannot run under a cap.
const std::string memory_cap = std::string_view(KERNELC_SANITIZE).empty() ? "ulimit -v 2097152; " : "";

std::string repeated(const std::string& text, int times) {
  std::string all;
  for (int i = 0; i < times; ++i) all += text;
  return all;
}

}  // namespace

TEST_CASE_METHOD(Shell, "source past a limit is refused within 2 GiB") {
  const auto refusal = [&](const std::string& source) {
    write("k.js", source);
    return error(1, memory_cap + "kernelc run k.js --kernel k --size 1");
  };
  CHECK_THAT(refusal("function k() { return " + repeated("(", 100000) + "1" + repeated(")", 100000) + "; }"),
             has_text("k.js:1:") && has_text("500"));
  CHECK_THAT(refusal("function k() { const a = new Float32Array(1e9); return a[this.thread.x]; }"),
             has_text("k.js:1:") && has_text("16384"));

  std::string doubling = "function k() { return f0(this.thread.x); }\nfunction f40(x) { return x; }\n";
  for (int i = 0; i < 40; ++i)
    doubling += fmt::format("function f{0}(x) {{ return f{1}(x) + f{1}(x + 1); }}\n", i, i + 1);
  CHECK_THAT(refusal(doubling), has_text("k.js:") && has_text("too large"));

  CHECK_THAT(error(1, memory_cap + "truncate -s 200M big.js; kernelc run big.js"), has_text("the limit is 16 MiB"));
}

TEST_CASE_METHOD(Shell, "data past a limit is refused within 2 GiB") {
  write("k.js", "function k(a = 0) { return 1; }");
  const auto refusal = [&](const std::string& flags) { return error(1, memory_cap + "kernelc run k.js " + flags); };
  CHECK_THAT(refusal("--size 100000,100000,100000"), has_text("limit"));
  CHECK_THAT(refusal("--arg a=random:1000000,1000000"), has_text("limit"));

  const std::string header = "{'descr': '<f4', 'fortran_order': False, 'shape': (500000, 500000), }\n";
  write("huge.npy", fmt::format("\x93NUMPY\x01{0}{1}{0}{2}", '\0', static_cast<char>(header.size()), header));
  CHECK_THAT(refusal("--arg a=huge.npy"), has_text("huge.npy") && has_text("needs 1000000000000 bytes"));
}

TEST_CASE_METHOD(Shell, "a generated sum of 2,000 terms runs") {
  std::string sum = "0";
  for (int i = 1; i <= 2000; ++i) sum += fmt::format(" + a[{}] * {}", i % 2, i);
  write("k.js", "function k(a) { return " + sum + "; }");
  CHECK(out("kernelc run k.js --arg a=[1,2] --size 1") == "[3001000]");
}
