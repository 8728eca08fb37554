#include "ir/analysis/accesses.hpp"

namespace kernelc::ir {
namespace {

ArrayAccess::Kind kind_of_access(const Stmt& stmt, const Expr& e) {
  if (&e == &stmt.target) return ArrayAccess::Kind::write;
  if (e.op == Op::atomic)
    return stmt.kind == Stmt::Kind::evaluate ? ArrayAccess::Kind::update : ArrayAccess::Kind::read_update;
  return e.op == Op::sample ? ArrayAccess::Kind::sample : ArrayAccess::Kind::read;
}

}  // namespace

std::optional<int> constant_position(const Expr& access) {
  double position = 0;
  for (std::size_t axis = 0; axis < access.args.size(); ++axis) {
    const Expr& index = access.args[axis];
    const int length = access.variable->shape[axis];
    if (!index.is_constant() || index.value < 0 || index.value >= length) return std::nullopt;
    position = position * length + index.value;
  }
  return static_cast<int>(position);
}

std::vector<ArrayUse> array_uses(Function* root) {
  std::vector<ArrayUse> uses;
  std::unordered_map<const Variable*, std::size_t> positions;
  for_each_stmt(root, [&](Stmt& stmt) {
    for_each_own_node(stmt, [&](Expr& e) {
      if (e.variable == nullptr || e.variable->rank() == 0) return;
      const auto [position, is_new] = positions.try_emplace(e.variable, uses.size());
      if (is_new) uses.push_back({e.variable, {}});
      uses[position->second].accesses.push_back({kind_of_access(stmt, e), &stmt, &e});
    });
  });
  return uses;
}

}  // namespace kernelc::ir
