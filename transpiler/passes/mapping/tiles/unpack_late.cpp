// A GPU goes on past a read until something uses its value, which is what lets a tile be fetched ahead. Unpacking is
// such a use. So a narrow element that waits in a register for its place in shared memory stays in its word until then.
//
//   before: fetched = unpack(a[i], 1); ...; tile[j] = fetched
//   after:  word = a[i]; place = 1; ...; tile[j] = unpack(word, place)
#include "ir/analysis/definitions.hpp"
#include "passes/mapping/tiles/tiles.hpp"

namespace kernelc::passes {
namespace {

template <typename E>
E& under_conversion(E& e) {
  return e.op == Op::convert ? e.args[0] : e;
}

/// What the variable is set to, if that is always an unpacked element of one type, or else 0.
std::optional<Expr> only_unpacked(const Variable* variable, const Definitions& definitions) {
  std::optional<Expr> found;
  for (const Expr* value : definitions.of(variable)) {
    if (value->is(0) && !std::signbit(value->value)) continue;
    const Expr& origin = definitions.origin_of(*value);
    const Expr& unpacked = under_conversion(origin);
    if (unpacked.op != Op::unpack || (found && under_conversion(*found).value != unpacked.value)) return std::nullopt;
    found = origin;
  }
  return found;
}

}  // namespace

void unpack_late(Module& module, Block& code) {
  if (!any_expr(code, [](const Expr& e) { return e.op == Op::unpack; })) return;
  const Block original = code;
  const Definitions definitions(original);
  // For each waiting register, the unpacking that stands for it.
  std::map<const Variable*, Expr> unpackings;
  for_each_stmt(original, [&](const Stmt& stmt) {
    if (!stmt.assigns() || stmt.target.variable->space != AddressSpace::shared) return;
    for_each_node(stmt.value, [&](const Expr& e) {
      if (!e.is_scalar_load() || e.variable->space != AddressSpace::local || !e.variable->is_mutable) return;
      std::optional<Expr> value = only_unpacked(e.variable, definitions);
      if (!value || unpackings.contains(e.variable)) return;
      under_conversion(*value).args =
          list(load(module.add_mutable("fetchedWord", Type::u32)), load(module.add_mutable("fetchedPlace", Type::i32)));
      unpackings[e.variable] = std::move(*value);
    });
  });

  rewrite(code, [&](Stmt& stmt, Block& out) {
    const auto waiting = unpackings.find(stmt.target.variable);
    if (waiting == unpackings.end()) return out.push_back(std::move(stmt));
    const Expr& now = under_conversion(definitions.origin_of(stmt.value));
    for (const int i : {0, 1}) {
      const Expr& part = under_conversion(waiting->second).args[i];
      out.push_back(assignment(part, stmt.value.is(0) ? constant(part.type, 0) : now.args[i]));
    }
  });
  for_each_expr(code, [&](Expr& e) {
    if (e.is_scalar_load() && unpackings.contains(e.variable)) e = unpackings[e.variable];
  });
}

}  // namespace kernelc::passes
