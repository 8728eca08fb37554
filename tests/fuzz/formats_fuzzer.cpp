// libFuzzer's entry for the file readers: the first byte chooses the reader, and the rest is the file.
// Any file must give an array whose every element can be read, or an Error.
#include <array>
#include <cstdint>

#include "kernelc/formats.hpp"

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  using namespace kernelc;
  constexpr std::array formats{Format::npy, Format::json, Format::csv, Format::png, Format::jpeg};
  if (size == 0) return 0;
  const std::size_t reader = static_cast<unsigned char>(data[0]) % (formats.size() + 1);
  const std::string_view file(data + 1, size - 1);
  try {
    if (reader == formats.size()) {
      parse_constant(file, "fuzz");
    } else {
      finite_range(parse_array(file, formats[reader], "fuzz", {.warn = [](const Diagnostic&) {}}));
    }
  } catch (const Error&) {
    // A refusal is a right answer.
  }
  return 0;
}
