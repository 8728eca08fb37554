#include "kernelc/kernel.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "run/invoke.hpp"

namespace kernelc {

using namespace runtime;

namespace {

KernelState& checked(const std::shared_ptr<KernelState>& state) {
  if (!state) throw ArgumentError("this Kernel is empty: it was default-constructed or moved from");
  return *state;
}

bool is_pipeline(const KernelState& kernel) { return kernel.entry().kind == Entry::Kind::pipeline; }

std::vector<KernelShaders*> kernels_of(KernelState& state) {
  std::vector<KernelShaders*> kernels;
  for (const Entry& entry : state.script().entries()) {
    if (entry.kind == Entry::Kind::kernel) kernels.push_back(state.member(entry).shaders);
  }
  return kernels;
}

Outputs invoke(KernelState& kernel, const Arguments& arguments, const RunOptions& options, Run::Purpose purpose) {
  const Matched matched = match_arguments(kernel.entry(), arguments);
  for (const auto& [name, grid] : options.grids) {
    const auto is_named = [&name = name](const Entry& entry) {
      return entry.kind == Entry::Kind::kernel && entry.name == name;
    };
    if (std::ranges::none_of(kernel.script().entries(), is_named))
      throw ArgumentError(fmt::format("a grid is given for a kernel '{}', which the script lacks", name));
  }
  if (is_pipeline(kernel) && !options.constants.empty())
    throw ArgumentError("RunOptions::constants is for a kernel; give a pipeline its constants in KernelOptions");
  if (is_pipeline(kernel)) return invoke_pipeline(kernel, matched, options, purpose);
  CheckedCall call = check_call(kernel, kernel.entry(), matched, options, purpose);
  submit(kernel, std::move(call.run));
  return std::move(call.outputs);
}

}  // namespace

Kernel Device::compile(std::string_view source, const KernelOptions& options) const {
  return compile(Script({{options.file_name, std::string(source)}}, options.resolver), options);
}

Kernel Device::compile(const Script& script, const KernelOptions& options) const {
  Kernel kernel;
  kernel.state_ = std::make_shared<KernelState>(state_, script, options);
  return kernel;
}

Outputs Kernel::run(const Arguments& arguments, const RunOptions& options) const {
  return invoke(checked(state_), arguments, options, Run::Purpose::run);
}

Array Kernel::call(const Arguments& arguments, const Grid& grid) const {
  Outputs outputs = run(arguments, {.grid = grid});
  if (!is_pipeline(*state_)) drop_changed_arguments(outputs, entry(), arguments);
  return outputs.result();
}

void Kernel::prepare(const Arguments& arguments, const RunOptions& options) const {
  invoke(checked(state_), arguments, options, Run::Purpose::rehearsal);
}

void Kernel::prepare_for(const std::vector<ParameterType>& types, int grid_rank) const {
  KernelState& kernel = checked(state_);
  if (is_pipeline(kernel)) throw ArgumentError("a pipeline's shaders depend on its arguments; call prepare()");
  const std::size_t count = entry().parameters.size();
  if (types.size() < entry().required_parameters || types.size() > count) {
    throw ArgumentError(fmt::format("the kernel has {} parameters, and was given {} types", count, types.size()));
  }
  if (grid_rank < 1 || grid_rank > 3) throw ArgumentError(fmt::format("a grid has 1 to 3 axes, not {}", grid_rank));
  CallTypes call_types{.parameters = types, .grid_rank = grid_rank};
  call_types.parameters.resize(count, Argument().type());
  Variant& variant = kernel.member(entry()).shaders->variant_for(call_types, nullptr);
  kernel.device()->call([&](Engine& engine) { variant.plain.executable(engine); });
}

Device Kernel::device() const { return runtime::Access::device(checked(state_).device()); }

const Entry& Kernel::entry() const { return checked(state_).entry(); }

std::vector<Parameter> Kernel::parameters() const {
  KernelState& kernel = checked(state_);
  std::vector<Parameter> parameters;
  for (const std::string& name : entry().parameters) {
    const std::size_t index = parameters.size();
    const int rank = is_pipeline(kernel) ? 0 : kernel.member(entry()).shaders->usage().parameters.at(index).rank;
    parameters.push_back({.name = name, .rank = rank, .has_default = index >= entry().required_parameters});
  }
  return parameters;
}

Grid Kernel::default_grid(const Arguments& arguments) const {
  KernelState& kernel = checked(state_);
  if (is_pipeline(kernel)) throw ArgumentError("a pipeline has no grid of its own");
  Entry lenient = entry();
  lenient.required_parameters = 0;
  return runtime::default_grid(kernel, entry(), match_arguments(lenient, arguments));
}

std::vector<std::uint32_t> Kernel::run_counts() const {
  std::vector<std::uint32_t> counts;
  for (const KernelShaders* shaders : kernels_of(checked(state_))) counts.push_back(shaders->runs);
  return counts;
}

void Kernel::set_run_counts(const std::vector<std::uint32_t>& counts) const {
  const std::vector<KernelShaders*> kernels = kernels_of(checked(state_));
  if (counts.size() != kernels.size())
    throw ArgumentError(fmt::format("{} counts of runs are given for {} kernels", counts.size(), kernels.size()));
  for (std::size_t i = 0; i < counts.size(); ++i) kernels[i]->runs = counts[i];
}

std::vector<Build> Kernel::builds() const {
  const BuildLog& log = checked(state_).builds();
  return state_->device()->call([&](Engine&) { return std::vector<Build>(log.begin(), log.end()); });
}

}  // namespace kernelc
