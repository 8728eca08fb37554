#include "passes/meaning/in_place.hpp"

#include <unordered_map>

#include "ir/walk.hpp"

namespace kernelc::passes {

using namespace ir;

void decide_in_place(Module& module) {
  const Signature& signature = module.signature;
  Reflection& reflection = module.reflection;
  if (!signature.overwrites || signature.regional || signature.reduce || module.target.stage != Stage::compute ||
      reflection.outputs.empty())
    return;
  const Input& input = reflection.inputs.at(*signature.overwrites);
  const Output& output = reflection.outputs.front();
  const int rank = reflection.grid_rank;
  // Two words are read and written through views of different types, and WebGPU refuses to bind both.
  if (module.results.front()->type == Type::wide) return;
  if (input.changed || input.type.element != output.element ||
      input.type.rank != rank + (output.components > 0 ? 1 : 0))
    return;

  const auto functions = functions_from(module.kernel);
  std::unordered_map<const Variable*, const Expr*> definitions;
  for (const Function* function : functions) {
    for_each_stmt(function->body, [&](const Stmt& stmt) {
      // A variable that is assigned twice has no one definition.
      if (stmt.assigns() && !definitions.emplace(stmt.target.variable, &stmt.value).second)
        definitions[stmt.target.variable] = nullptr;
    });
    for_each_expr(function->body, [&](const Expr& e) {
      for (std::size_t i = 0; e.op == Op::call && i < e.args.size(); ++i)
        definitions[e.callee->parameters[i]] = &e.args[i];
    });
  }
  const auto is_coordinate = [&](const Expr* index, int axis) {
    while (index != nullptr && index->is_scalar_load() && index->variable->is_private())
      index = definitions[index->variable];
    return index != nullptr && index->is_scalar_load() && index->variable == module.thread.at(axis);
  };
  reflection.in_place = true;
  for (const Function* function : functions) {
    for_each_expr(function->body, [&](const Expr& e) {
      if (e.variable == nullptr || e.variable->storage != Storage::input || e.variable->index != *signature.overwrites)
        return;
      for (int axis = 0; axis < rank; ++axis) {
        reflection.in_place = reflection.in_place && e.op == Op::load && is_coordinate(&e.args[rank - 1 - axis], axis);
      }
    });
  }
}

}  // namespace kernelc::passes
