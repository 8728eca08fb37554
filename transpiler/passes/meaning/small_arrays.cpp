#include "passes/meaning/small_arrays.hpp"

#include <fmt/format.h>

#include <unordered_map>

#include "ir/build.hpp"
#include "ir/walk.hpp"

namespace kernelc::passes {

using namespace ir;

namespace {

constexpr int most_split_elements = 64;

struct Usage {
  bool has_variable_index = false;
  int writes = 0;
  const Expr* initialiser = nullptr;
  std::vector<Variable*> elements;
};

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

bool is_constant_list(const Expr* value) {
  return value != nullptr && value->op == Op::array && std::ranges::all_of(value->args, &Expr::is_constant);
}

void make_table(Variable& array, const Expr& values) {
  array.storage = Storage::table;
  array.is_mutable = false;
  for (const Expr& value : values.args) {
    array.data.push_back(value.value);
    array.fact = join(array.fact, Fact::of(value.value));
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
  const auto functions = functions_from(&root);
  std::unordered_map<Variable*, Usage> usage;
  std::vector<Variable*> arrays;
  for (Function* function : functions) {
    for_each_mention(function->body, [&](const Expr& e) {
      if (e.variable->storage != Storage::local || e.variable->rank() == 0) return;
      if (!usage.contains(e.variable)) arrays.push_back(e.variable);
      usage[e.variable].has_variable_index |= !constant_position(e);
    });
    for_each_stmt(function->body, [&](const Stmt& stmt) {
      if (!stmt.assigns() || !usage.contains(stmt.target.variable)) return;
      ++usage[stmt.target.variable].writes;
      usage[stmt.target.variable].initialiser = &stmt.value;
    });
  }
  if (arrays.empty()) return;

  for (Variable* array : arrays) {
    Usage& use = usage[array];
    if (!use.has_variable_index && array->element_count() <= most_split_elements) {
      for (int i = 0; i < array->element_count(); ++i) {
        use.elements.push_back(module.add_variable(fmt::format("{}_{}", array->name, i), array->type));
        use.elements.back()->is_mutable = true;
      }
    } else if (use.writes == 1 && is_constant_list(use.initialiser)) {
      make_table(*array, *use.initialiser);
    }
  }
  const auto is_split = [&](Variable* array) { return usage.contains(array) && !usage[array].elements.empty(); };
  for (Function* function : functions) {
    for_each_mention(function->body, [&](Expr& e) {
      if (e.args.empty() || !is_split(e.variable)) return;
      e.variable = usage[e.variable].elements.at(*constant_position(e));
      e.args.clear();
      // A whole table entry may have been read as a float, to allow for NaN outside.
      if (e.type != Type::number && e.type != e.variable->type) e = convert(e.type, load(e.variable));
    });
    rewrite(function->body, [&](Stmt& stmt, Block& out) {
      Variable* target = stmt.target.variable;
      if (target != nullptr && is_split(target)) return assign_elements(module, stmt, usage[target].elements, out);
      if (target == nullptr || target->storage != Storage::table) out.push_back(std::move(stmt));
    });
  }
}

}  // namespace kernelc::passes
