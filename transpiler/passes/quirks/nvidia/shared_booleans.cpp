// NVIDIA's Vulkan driver gives wrong values from an array of booleans in shared memory. So WGSL keeps each in a word.
//
//   before: tile[i] = x > 0; if (tile[j]) ...
//   after:  tile[i] = u32(x > 0); if (tile[j] != 0) ...
#include "passes/quirks/quirks.hpp"

namespace kernelc::passes::quirks {

void share_booleans_as_words(Module& module) {
  if (module.target.dialect != Dialect::wgsl) return;
  const auto names_shared_boolean = [](const Expr& e) {
    return e.op == Op::load && e.type == Type::boolean && e.variable->space == AddressSpace::shared;
  };
  for_each_expr(module.entry, [&](Expr& e) {
    if (!names_shared_boolean(e)) return;
    e.type = e.variable->type = Type::u32;
    e = not_equal(std::move(e), 0);
  });
  for_each_stmt(module.entry, [&](Stmt& stmt) {
    if (!names_shared_boolean(stmt.target)) return;
    stmt.target.type = stmt.target.variable->type = Type::u32;
    stmt.value = convert(Type::u32, std::move(stmt.value));
  });
}

}  // namespace kernelc::passes::quirks
