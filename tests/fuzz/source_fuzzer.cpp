// A libFuzzer target: any text must give a shader or a CompileError. Anything else that is thrown ends the process.
#include <array>
#include <cstddef>
#include <cstdint>
#include <kernelc/transpiler.hpp>
#include <string>

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace kernelc;
  const std::string text(data, data + size);
  // The length chooses the language and the target, so that plain source files serve as a corpus.
  constexpr std::array names{"k.js", "k.js", "k.js", "k.ts", "k.html"};
  constexpr std::array targets{"fragment", "compute", "webgl2", "wgsl"};
  const std::string name = names.at(size % names.size());
  try {
    const Script script({{name, name == "k.html" ? "<script>" + text + "</script>" : text}},
                        [&](const std::string& path) { return path == "m.js" ? std::optional(text) : std::nullopt; });
    for (const Entry& entry : script.roots()) {
      if (entry.kind != Entry::Kind::kernel) continue;
      infer_usage(script, entry);
      compile(script, entry, {.target = *target_named(targets.at(size % targets.size()))});
    }
  } catch (const CompileError&) {
    return 0;
  }
  return 0;
}
