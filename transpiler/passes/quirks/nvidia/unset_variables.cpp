// NVIDIA's driver merges an unset variable with the value that one path gives it, and then uses that value on paths
// that never computed it. So variables start at zero, as they do in WGSL, but for long arrays, which are in memory.
//
//   before: float result;
//   after:  float result = 0.0;
#include "passes/quirks/quirks.hpp"

namespace kernelc::passes::quirks {

Expr initial_value(const Variable& variable) {
  constexpr int longest_cleared_array = 64;
  if (variable.element_count() > longest_cleared_array) return {};
  const Type type = variable.type;
  const Expr zero = is_float(type) || is_word(type) || type == Type::boolean ? constant(type, 0) : any(type);
  return variable.rank() == 0 ? zero : make(Op::array, type, std::vector(variable.element_count(), zero));
}

}  // namespace kernelc::passes::quirks
