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

/// `a = name; b = a` becomes `a = name; b = name`, so that b's origin can be found however often `a` is used again.
void forward_copies(Block& block) {
  std::map<const Variable*, Expr> copies;
  for (Stmt& stmt : block) {
    if (!stmt.assigns() || has_effect(stmt.value)) copies.clear();
    for (Block* inner : {&stmt.body, &stmt.other}) forward_copies(*inner);
    if (!stmt.assigns() || !stmt.target.args.empty()) continue;
    if (stmt.value.is_scalar_load() && copies.contains(stmt.value.variable)) stmt.value = copies[stmt.value.variable];
    std::erase_if(copies, [&](const auto& copy) {
      return copy.first == stmt.target.variable || copy.second.variable == stmt.target.variable;
    });
    if (stmt.value.is_scalar_load() && stmt.value.variable->is_private() && stmt.target.variable->is_private())
      copies[stmt.target.variable] = stmt.value;
  }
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

/// For each register, the words that it is unpacked from, and in which stretches of code. A stretch only sets locals,
/// and uses no register. So two registers with one history can wait in one word.
struct Histories {
  void add(const Block& block) {
    for (const Stmt& stmt : block) {
      const bool is_set = stmt.assigns() && stmt.target.variable->space == AddressSpace::local;
      if (!is_set || reads_any(stmt.value, registers)) ++stretch;
      if (is_set && registers.contains(stmt.target.variable)) {
        const Expr& value = under_conversion(definitions.origin_of(stmt.value));
        of[stmt.target.variable] += fmt::format("{}: {}; ", stretch, to_text(value.is(0) ? value : value.args[0]));
      }
      if (is_set) continue;
      for (const Block* inner : {&stmt.body, &stmt.other}) {
        add(*inner);
        ++stretch;
      }
    }
  }

  const Definitions& definitions;
  const VariableSet& registers;
  int stretch = 0;
  std::map<const Variable*, std::string, ById> of{};
};

}  // namespace

void unpack_late(Module& module, Block& code) {
  if (!any_expr(code, [](const Expr& e) { return e.op == Op::unpack; })) return;
  forward_copies(code);
  const Block original = code;
  const Definitions definitions(original);
  VariableSet registers;
  for_each_stmt(original, [&](const Stmt& stmt) {
    if (!stmt.assigns() || stmt.target.variable->space != AddressSpace::shared) return;
    for_each_node(stmt.value, [&](const Expr& e) {
      const bool is_register = e.is_scalar_load() && e.variable->space == AddressSpace::local && e.variable->is_mutable;
      if (is_register && only_unpacked(e.variable, definitions)) registers.insert(e.variable);
    });
  });

  Histories histories{definitions, registers};
  histories.add(original);
  std::map<std::string, Variable*> words;
  std::map<const Variable*, Expr> unpackings;  // What stands for each register.
  for (const auto& [variable, history] : histories.of) {
    Variable*& word = words[history];
    if (word == nullptr) word = module.add_mutable("fetchedWord", Type::u32);
    Expr& unpacking = unpackings[variable] = only_unpacked(variable, definitions).value();
    under_conversion(unpacking).args = list(load(word), load(module.add_mutable("fetchedPlace", Type::i32)));
  }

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
