// A kernel that reads only its own cell of another's result can take the value from a variable, and then the array
// between the two need never be written or read. This joins such kernels into one.
//
//   before: scale: result = 2 * a[x]        shift: result = b[x] + 1, where b is scale's result
//   after:  scale(); b = opaque(result_1); shift(), which is now result_2 = b + 1
//
// Each kernel comes with its types chosen and its fma contracted, so its result is already rounded as the array would
// have held it. `opaque` then tells the reader only what it knew of the array, so nothing is folded across the seam.
#include <fmt/ranges.h>

#include "passes/meaning/meaning.hpp"

namespace kernelc::passes {
namespace {

/// What the stages share, by its position among the fused shader's arguments.
struct FusedValues {
  std::map<int, Variable*> results;
  /// With one variable for an input, its reads can be shared. But a kernel may read one array as two types, and a
  /// message about its bounds must have the right name.
  std::map<std::tuple<int, Type, std::string>, Variable*> inputs;
};

/// Moves one stage's code into the fused module.
class StageLinker {
 public:
  StageLinker(Builder& code, FusedValues& values, const Fusion::Stage& stage, Module& alone)
      : code_(code), module_(code.module), values_(values), stage_(stage), alone_(alone), positions_(stage.reads) {}

  void link() {
    add_inputs();
    add_uniforms();
    for (int axis = 0; axis < 3; ++axis) variables_[alone_.thread.at(axis)] = module_.thread.at(axis);
    std::vector<FaultSite>& faults = module_.reflection.faults;
    for (Function* function : functions_from(alone_.kernel)) add_function(*function, std::ssize(faults));
    std::ranges::copy(alone_.reflection.faults, std::back_inserter(faults));

    Function* kernel = functions_.at(alone_.kernel);
    if (!stage_.kernel.name.empty()) kernel->name = "user_" + stage_.kernel.name;
    code_.evaluate(call(kernel, {}));
    for (std::size_t i = 0; i < stage_.writes.size(); ++i) {
      Variable* result = values_.results[stage_.writes[i]] = variable_for(alone_.results.at(i));
      result->space = AddressSpace::local;
    }
  }

 private:
  /// Tables are no arguments, so they go after all those.
  void add_inputs() {
    std::vector<Input>& inputs = module_.reflection.inputs;
    for (std::size_t i = 0; i < alone_.reflection.inputs.size(); ++i) {
      if (i == positions_.size()) {
        positions_.push_back(static_cast<int>(inputs.size()));
        inputs.emplace_back();
      }
      Input& input = inputs.at(positions_[i]) = alone_.reflection.inputs[i];
      if (values_.results.contains(positions_[i])) input.type.kind = ParameterType::Kind::absent;
    }
  }

  [[nodiscard]] Quantity renumbered(Quantity quantity) const {
    using enum Quantity::Kind;
    const Quantity::Kind kind = quantity.kind;
    if (kind == scalar || kind == length || kind == sample_scale || kind == sample_bias)
      quantity.input = positions_.at(quantity.input);
    return quantity;
  }

  /// The fused shader assumes all that any of its stages does.
  void add_uniforms() {
    for (const auto& [quantity, own] : alone_.uniforms()) {
      const bool is_new = !module_.uniforms().contains(renumbered(quantity));
      Variable* uniform = variables_[own] = module_.uniform(renumbered(quantity));
      if (!is_new) continue;
      uniform->type = own->type;
      uniform->fact = own->fact;
      if (own->fact.limit == own) uniform->make_own_limit();
    }
    for (const auto& [quantity, low, high] : alone_.reflection.assumptions)
      module_.assume(renumbered(quantity), low, high);
    for (const auto& [index, offset, length] : alone_.reflection.orderings)
      module_.reflection.orderings.push_back({renumbered(index), offset, renumbered(length)});
  }

  void add_function(Function& original, std::int64_t first_fault) {
    Function& function = *(functions_[&original] = module_.add_function({})) = std::move(original);
    for (Variable*& parameter : function.parameters) parameter = variable_for(parameter);
    function.result = variable_for(function.result);
    relabel(module_, function.body);
    for_each_stmt(function.body, [&](Stmt& stmt) {
      for_each_own_node(stmt, [&](Expr& e) { redirect(e); });
      if (stmt.kind == Stmt::Kind::fault) stmt.value.args[0] = stmt.value.args[0] + integer(first_fault);
    });
  }

  void redirect(Expr& e) {
    e.fact.limit = variable_for(e.fact.limit);
    if (e.callee != nullptr) e.callee = functions_.at(e.callee);
    const Variable* original = std::exchange(e.variable, variable_for(e.variable));
    if (original == nullptr || original->space == e.variable->space) return;
    // The cell's own coordinates go, and only the index of a component is left.
    e.args.erase(e.args.begin(), e.args.begin() + module_.reflection.grid_rank);
    if (e.args.empty()) e = convert(e.type, with_fact(load(e.variable, {}, e.span), original->fact));
  }

  Variable* variable_for(const Variable* original) {
    if (original == nullptr) return nullptr;
    if (const auto found = variables_.find(original); found != variables_.end()) return found->second;
    if (original->space != AddressSpace::input) {
      Variable* copy = variables_[original] = module_.copy_variable(*original);
      copy->fact.limit = variable_for(copy->fact.limit);
      return copy;
    }
    const int position = positions_.at(original->index);
    if (values_.results.contains(position)) return variables_[original] = seam(*original, values_.results[position]);
    const std::string name = module_.signature.bounds == Bounds::error ? original->name : "";
    Variable*& input = values_.inputs[{position, original->type, name}];
    if (input == nullptr) (input = module_.copy_variable(*original))->index = position;
    return variables_[original] = input;
  }

  /// A local that holds what a read of this cell of `input` would give.
  Variable* seam(const Variable& input, Variable* result) {
    if (is_word(input.type) != is_word(result->type) || result->type == Type::wide)
      throw InternalError(fmt::format("a fused kernel reads '{}' as another kind of number", input.name));
    const auto reread = [&](Expr stored) {
      return convert(input.type, with_fact(apply(Op::opaque, std::move(stored)), stored_in(result->type, input.fact)));
    };
    Variable* cell = module_.add_variable(input.name, input.type, result->shape);
    if (result->rank() == 0) {
      code_.add(assignment(cell, reread(load(result))));
      return cell;
    }
    std::vector<Expr> components(result->element_count());
    for (int i = 0; i < std::ssize(components); ++i) components[i] = reread(element(result, integer(i)));
    code_.add(assignment(cell, make(Op::array, input.type, std::move(components))));
    return cell;
  }

  Builder& code_;
  Module& module_;
  FusedValues& values_;
  const Fusion::Stage& stage_;
  Module& alone_;
  std::vector<int> positions_;  ///< Of each of the stage's inputs.
  std::unordered_map<const Variable*, Variable*> variables_;
  std::unordered_map<const Function*, Function*> functions_;
};

void explain_fusion(Module& module, const Fusion& fusion) {
  std::vector<std::string> names;
  std::size_t arrays = 0;
  for (const Fusion::Stage& stage : fusion.stages) {
    const Entry& kernel = stage.kernel;
    const std::string name = kernel.name.empty() ? fmt::format(":{}", kernel.location.line) : kernel.name;
    if (std::ranges::count(names, name) == 0) names.push_back(name);
    arrays += stage.writes.size();
  }
  module.report(Severity::remark, module.span,
                fmt::format("fused: {} calls of '{}' run as one shader, which stores {} of their {} results",
                            fusion.stages.size(), fmt::join(names, "', '"), fusion.stored.size(), arrays));
}

}  // namespace

void fuse_kernels(Module& module, const Fusion& fusion, std::span<Module> stages) {
  module.phase = Phase::typed;
  module.span = stages.back().span;
  module.kernel = module.entry = module.add_function("kernel");
  module.reflection.grid_rank = stages.back().reflection.grid_rank;
  module.reflection.inputs.assign(module.call->arguments.size(), {.type = {.kind = ParameterType::Kind::absent}});

  Builder code(module, module.kernel->body);
  FusedValues values;
  std::map<int, Output> outputs;
  for (std::size_t i = 0; i < stages.size(); ++i) {
    const Fusion::Stage& stage = fusion.stages[i];
    StageLinker(code, values, stage, stages[i]).link();
    for (std::size_t j = 0; j < stage.writes.size(); ++j) outputs[stage.writes[j]] = stages[i].reflection.outputs.at(j);
  }
  for (const int position : fusion.stored) {
    module.results.push_back(values.results.at(position));
    module.results.back()->space = AddressSpace::result;
    module.reflection.outputs.push_back(outputs.at(position));
  }
  explain_fusion(module, fusion);
}

}  // namespace kernelc::passes
