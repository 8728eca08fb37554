#include "passes/mapping/cells.hpp"

namespace kernelc::passes {

ThreadsWithin::ThreadsWithin(Module& module, const Box& box) : module_(module) {
  for (int axis = 0; axis < 3; ++axis) {
    Fact& fact = module.thread.at(axis)->fact;
    outer_.at(axis) = fact;
    const std::int64_t origin = module.call->origin.at(axis);
    fact = Fact::whole(static_cast<double>(origin + box.begin.at(axis)),
                       static_cast<double>(origin + box.end.at(axis) - 1));
  }
}

ThreadsWithin::~ThreadsWithin() {
  for (int axis = 0; axis < 3; ++axis) module_.thread.at(axis)->fact = outer_.at(axis);
}

std::size_t kernel_size(const Module& module) {
  std::size_t size = 0;
  for (const Function* function : functions_from(module.kernel)) size += size_of(function->body);
  return size;
}

Block& start_main(Module& module, std::array<int, 3> workgroup) {
  module.reflection.workgroup = workgroup;
  module.entry = module.add_function("main");
  return module.entry->body;
}

Expr extent(Module& module, int axis) {
  if (axis >= module.reflection.grid_rank) return integer(1);
  return module.size(
      {.kind = module.signature.regional ? Quantity::Kind::extent : Quantity::Kind::output, .axis = axis});
}

Expr cell_count(Module& module) { return extent(module, 0) * extent(module, 1) * extent(module, 2); }

Expr is_below(Expr position, Expr count) {
  return convert(Type::u32, std::move(position)) < convert(Type::u32, std::move(count));
}

Expr builtin_axis(Module& module, Builtin which, int axis) {
  return convert(Type::i32, element(module.builtin(which), integer(axis)));
}

Expr first_invocation(Module& module, int axis) {
  return load(module.uniform({.kind = Quantity::Kind::first_invocation, .axis = axis}));
}

Expr group_number(Module& module) {
  return builtin_axis(module, Builtin::group_id, 0) +
         convert(Type::i32, convert(Type::u32, first_invocation(module, 0)) / module.reflection.workgroup[0]);
}

Expr local_index(Module& module) {
  return with_fact(convert(Type::i32, load(module.builtin(Builtin::local_index))),
                   Fact::whole(0, module.reflection.workgroup[0] - 1));
}

Cell cell_at(Builder& code, const Expr& position, const Cell& box) {
  Cell cell{integer(0), integer(0), integer(0)};
  Expr rest = position;
  for (int axis = 0; axis < 3; ++axis) {
    if (box.at(axis).is(1)) continue;
    if (std::all_of(box.begin() + axis + 1, box.end(), [](const Expr& size) { return size.is(1); })) {
      cell.at(axis) = rest;
      break;
    }
    const Expr above = code.let(axis == 0 ? "row" : "layer", rest / box.at(axis));
    cell.at(axis) = rest - above * box.at(axis);
    rest = above;
  }
  return cell;
}

Cell region_cell_at(Builder& code, const Expr& position) {
  return cell_at(code, position, {extent(code.module, 0), extent(code.module, 1), extent(code.module, 2)});
}

Expr position_of(Module& module, const Cell& cell) {
  return (cell[2] * extent(module, 1) + cell[1]) * extent(module, 0) + cell[0];
}

void run_cell(Builder& code, const Cell& cell) {
  Module& module = code.module;
  for (int axis = 0; axis < module.reflection.grid_rank; ++axis) {
    const Expr origin =
        module.signature.regional ? module.size({.kind = Quantity::Kind::origin, .axis = axis}) : integer(0);
    code.set(load(module.thread.at(axis)), origin + cell.at(axis));
  }
  code.evaluate(call(module.kernel, {}));
}

Variable* output_array(Module& module, int output, Type type) {
  Variable* array = module.add_variable(module.reflection.outputs.at(output).name, type, {0}, AddressSpace::output);
  array->index = output;
  return array;
}

Expr result_component(const Module& module, int output, int component) {
  Variable* result = module.results.at(output);
  return result->rank() == 0 ? load(result) : element(result, integer(component));
}

void store_results(Builder& code, Expr position) {
  if (code.module.signature.windows) position = std::move(position) + code.module.size({Quantity::Kind::first_cell});
  const auto& results = code.module.results;
  const bool is_used_once = results.size() == 1 && results.front()->rank() == 0;
  const Expr cell = is_used_once || results.empty() ? position : code.let("cell", position);
  for (int output = 0; output < std::ssize(results); ++output) {
    Variable* array = output_array(code.module, output, results[output]->type);
    const int count = results[output]->element_count();
    for (int i = 0; i < count; ++i)
      code.set(element(array, cell * count + i), result_component(code.module, output, i));
  }
}

bool SharedMemory::reserve(int words) {
  if (words > room) return false;
  room -= round_up(words, 4);
  return true;
}

}  // namespace kernelc::passes
