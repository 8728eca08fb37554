// Writes a `main` that folds a workgroup's cells into one value, so that a reduction needs no array the size of the
// grid.
//
//   before: result[cell] = kernel(cell)
//   after:  partial = (kernel(c0) + kernel(c1)) + (kernel(c2) + kernel(c3)); fold partials; result[group] = partial
#include "kernelc/plan.hpp"
#include "kernelc/wording.hpp"
#include "passes/mapping/mapping.hpp"
#include "passes/mapping/workgroup_fold.hpp"

namespace kernelc::passes {
namespace {

/// Enough loads in flight to fill the memory bus.
constexpr int most_cells_each = 32;
/// A kernel is copied for each cell of an invocation.
constexpr std::size_t largest_copied_code = 1600;

/// A workgroup's sum of numbers up to 2^8 is exact in floats.
bool sums_wholes(const Module& module) {
  const Output& cell = module.reflection.outputs.front();
  return module.signature.reduce == Reduce::sum && (info(cell.element).is_integer || cell.whole_bits > 8);
}

Type total_type(const Module& module) { return sums_wholes(module) ? module.wide() : module.results.front()->type; }

void store_partial(Builder& code, const WorkgroupFold::Partial& total, const Expr& group) {
  Module& module = code.module;
  const Type type = total[0].type;
  code.set(element(output_array(module, 0, type), group),
           type == Type::wide ? make(Op::double_bits, Type::wide, list(total[0])) : total[0]);
  if (total.size() == 1) return;
  Expr position = total[1];
  if (module.signature.positions) {
    Variable* positions = module.add_variable("positions", Type::i32, {0}, AddressSpace::input);
    positions->index = *module.signature.positions;
    position = element(positions, std::move(position));
  }
  code.set(element(output_array(module, 1, Type::i32), group), std::move(position));
}

}  // namespace

schedule::Reduction propose_reduction(const Module& module) {
  const std::vector<Output>& outputs = module.reflection.outputs;
  if (outputs.size() != 1 || outputs.front().components != 0) {
    module.refuse(module.span, "a reduction needs a kernel that returns one number",
                  "return the one component that you want to reduce");
  }
  if (module.target.stage != Stage::compute)
    module.refuse(module.span, "only a compute shader can have a reduction fused in",
                  "choose " + spell(Setting::compute_target));
  // A kernel with loops has work enough, and wants all the threads that it can get. Each operation on two words is a
  // long routine, which the driver copies to each call.
  if (has_stmt(functions_from(module.kernel), Stmt::Kind::loop) || total_type(module) == Type::wide) return {};
  int cells = most_cells_each;
  while (cells > 1 && cells * kernel_size(module) > largest_copied_code) cells /= 2;
  return {cells};
}

void write_main(Module& module, schedule::Reduction reduction) {
  const Type type = total_type(module);
  std::vector<Output>& outputs = module.reflection.outputs;
  if (sums_wholes(module)) outputs.front() = {.element = Element::i53};
  outputs.front().name = "result";
  if (gives_position(*module.signature.reduce)) outputs.push_back({.name = "index", .element = Element::i32});
  module.reflection.cells_per_group = reduction.cells_each * WorkgroupFold::lanes;

  Builder code(module, start_main(module, {WorkgroupFold::lanes, 1, 1}));
  const auto cell_value = [&](const Expr& position) {
    run_cell(code, region_cell_at(code, position));
    const Expr value = load(module.results.front());
    return value.type == Type::wide ? make(Op::bits_double, Type::wide, list(value)) : value;
  };
  WorkgroupFold workgroup(code, *module.signature.reduce, type, reduction.cells_each, cell_value);
  const Expr group = code.let("group", group_number(module));
  const WorkgroupFold::Partial total = workgroup.fold(group, code.let("count", cell_count(module)));
  code.when(equal(local_index(module), 0), [&] { store_partial(code, total, group); });
}

}  // namespace kernelc::passes
