// An array has one type and one range for all its elements, and lives in slow memory on some GPUs. So an array that is
// only ever indexed by constants becomes separate variables, and one that only ever holds constants becomes a table.
//
//   before: v = [h, 0.5]; v[0] % 7
//   after:  v_0 = h; v_1 = 0.5; v_0 % 7        and h stays exact
#include "ir/analysis/accesses.hpp"
#include "passes/meaning/meaning.hpp"

namespace kernelc::passes {
namespace {

/// Does so only if the array is written once, with constants.
void make_table(const ArrayUse& use) {
  if (std::ranges::count(use.accesses, ArrayAccess::Kind::write, &ArrayAccess::kind) != 1) return;
  const Expr& values = std::ranges::find(use.accesses, ArrayAccess::Kind::write, &ArrayAccess::kind)->stmt->value;
  if (values.op != Op::array || !std::ranges::all_of(values.args, &Expr::is_constant)) return;
  use.array->space = AddressSpace::table;
  use.array->is_mutable = false;
  for (const Expr& value : values.args) {
    use.array->data.push_back(value.value);
    use.array->fact = join(use.array->fact, Fact::of(value.value));
  }
}

void assign_elements(Module& module, Stmt& whole, const std::vector<Variable*>& elements, Block& out) {
  if (whole.value.op == Op::fill) whole.value = Builder(module, out).let("filling", std::move(whole.value.args[0]));
  for (std::size_t i = 0; i < elements.size(); ++i) {
    out.push_back(assignment(elements[i], whole.value.op == Op::array ? std::move(whole.value.args[i]) : whole.value,
                             whole.span));
  }
}

}  // namespace

void split_small_arrays(Module& module, Function& root) {
  const auto is_fixed = [](const ArrayAccess& access) { return constant_position(*access.node).has_value(); };
  std::unordered_map<const Variable*, std::vector<Variable*>> elements;
  for (const ArrayUse& use : array_uses(&root)) {
    const Variable* array = use.array;
    if (array->space != AddressSpace::local) continue;
    if (array->element_count() > most_split_elements || !std::ranges::all_of(use.accesses, is_fixed)) {
      make_table(use);
      continue;
    }
    for (int i = 0; i < array->element_count(); ++i)
      elements[array].push_back(module.add_mutable(fmt::format("{}_{}", array->name, i), array->type));
  }
  for_each_mention(&root, [&](Expr& e) {
    if (e.args.empty() || !elements.contains(e.variable)) return;
    e.variable = elements[e.variable].at(*constant_position(e));
    e.args.clear();
    // A whole table entry may have been read as a float, to allow for NaN outside.
    if (e.type != Type::number && e.type != e.variable->type) e = convert(e.type, load(e.variable));
  });
  rewrite(&root, [&](Stmt& stmt, Block& out) {
    const Variable* target = stmt.target.variable;
    if (elements.contains(target)) return assign_elements(module, stmt, elements[target], out);
    if (target == nullptr || target->space != AddressSpace::table) out.push_back(std::move(stmt));
  });
}

}  // namespace kernelc::passes
