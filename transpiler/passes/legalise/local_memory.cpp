#include "passes/legalise/local_memory.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>

#include "ir/walk.hpp"
#include "passes/quirks/local_arrays.hpp"

namespace kernelc::passes {

using namespace ir;

void check_local_memory(Module& module) {
  const int promised = module.target.limits.promised_local_bytes;
  if (promised == 0) return;
  const auto bytes_of = [](const LocalArrays::value_type& entry) {
    return std::int64_t{4} * entry.first->element_count() * words_in(entry.first->type);
  };
  const LocalArrays arrays = local_arrays(functions_from(module.entry));
  std::int64_t total = 0;
  for (const auto& entry : arrays) total += bytes_of(entry);
  if (total <= promised) return;
  const Span largest = std::ranges::max_element(arrays, {}, bytes_of)->second;
  module.report(Severity::warning, largest.known() ? largest : module.span,
                fmt::format("this kernel's local arrays take {} bytes, and WGSL promises only {}, so a browser may "
                            "reject the shader",
                            total, promised),
                "use a smaller array, or spread its elements over the grid and over several runs");
}

}  // namespace kernelc::passes
