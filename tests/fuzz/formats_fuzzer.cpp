// A libFuzzer target for the reader that KERNELC_FUZZED_FORMAT names. Any file must give an array whose every element
// can be read, or an Error.
#include "kernelc/formats.hpp"

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  using namespace kernelc;
  constexpr Format format = Format::KERNELC_FUZZED_FORMAT;
  const std::string_view file(data, size);
  try {
    // JSON has two readers, and the length chooses.
    if (format == Format::json && size % 2 == 0) {
      parse_constant(file, "fuzz");
    } else {
      finite_range(parse_array(file, format, "fuzz", {.warn = [](const Diagnostic&) {}}));
    }
  } catch (const Error&) {
    // A refusal is a right answer.
  }
  return 0;
}
