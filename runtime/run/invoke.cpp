#include "run/invoke.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "collectives/reduce.hpp"
#include "shaders/run.hpp"

namespace kernelc::runtime {

namespace {

std::string describe(const Grid& grid) { return fmt::format("{}", fmt::join(grid.sizes(), " x ")); }

void check_grid(const Grid& grid, std::string_view what) {
  for (const std::int64_t size : grid.sizes()) {
    if (size < 1) throw ArgumentError(fmt::format("the {} {} has a size below 1", what, describe(grid)));
    if (size > max_axis) {
      throw LimitError(
          fmt::format("the {} {} is past the limit of {} threads on an axis", what, describe(grid), max_axis));
    }
  }
}

void place_threads(Call& call, const Grid& grid, const std::optional<GridRegion>& region) {
  check_grid(grid, "grid");
  std::ranges::copy(grid.sizes(), call.output.begin());
  call.extent = call.output;
  if (region) {
    if (region->origin.rank() != grid.rank() || region->extent.rank() != grid.rank()) {
      throw ArgumentError(fmt::format("a region's origin and extent need the grid's {} axes", grid.rank()));
    }
    check_grid(region->extent, "region");
    std::ranges::copy(region->origin.sizes(), call.origin.begin());
    std::ranges::copy(region->extent.sizes(), call.extent.begin());
    for (int axis = 0; axis < grid.rank(); ++axis) {
      if (call.origin.at(axis) >= 0 && call.origin.at(axis) <= call.output.at(axis) - call.extent.at(axis)) continue;
      throw ArgumentError(fmt::format("the region {} at ({}) lies outside the grid {}", describe(region->extent),
                                      fmt::join(region->origin.sizes(), ", "), describe(grid)));
    }
  }
  if (call.extent[0] * call.extent[1] > max_elements / call.extent[2]) {
    throw LimitError(fmt::format("the grid {} is past the limit of {} threads in one run",
                                 describe(region ? region->extent : grid), max_elements));
  }
}

std::pair<Element, Shape> answer_type(Reduce kind, Element values, int whole_bits, int grid_rank) {
  if (gives_position(kind)) return {Element::i32, {grid_rank}};
  return {reduced_element(kind, values, whole_bits), {}};
}

class Invocation {
 public:
  Invocation(KernelState& kernel, const Entry& entry, const RunOptions& options)
      : kernel_(kernel), device_(*kernel.device()), member_(kernel.member(entry)), entry_(entry), options_(options) {}

  Outputs run(const Matched& arguments, Intent intent) {
    const Grid grid = options_.grid.empty() ? default_grid(kernel_, entry_, arguments) : options_.grid;
    place_threads(job_.call, grid, options_.region);
    const CallTypes types = add_inputs(arguments, grid.rank());
    job_.variant = &member_.routine->variant_for(types, &job_.call);
    const Reflection& reflection = job_.variant->plain.reflection();
    if (options_.reduce) {
      add_answer(reflection, types.reduce.has_value());
    } else {
      for (const Output& output : reflection.outputs) {
        Shape shape = output_shape(output, job_.call, grid.rank());
        const bool packs = is_packed(types.result) && output.element == Element::i32;
        if (packs) device_.check_shape(output.element, shape, "the result, before it is packed");
        add_output(output.name, packs ? *types.result : output.element, std::move(shape));
      }
    }
    for (const auto& receiver : options_.into) static_cast<void>(outputs_[receiver.first]);
    add_changed_inputs(reflection, arguments);
    for (std::size_t i = 0; intent == Intent::run && i < job_.outputs.size(); ++i)
      job_.outputs[i]->whole_bits() = options_.reduce ? 0 : reflection.outputs[i].whole_bits;
    submit(intent);
    return std::move(outputs_);
  }

 private:
  CallTypes add_inputs(const Matched& arguments, int grid_rank) {
    const bool fuses = device_.capabilities().target.stage == Stage::compute;
    CallTypes types{.grid_rank = grid_rank,
                    .regional = options_.region.has_value(),
                    .result = kernel_.options().result,
                    .precision = kernel_.options().precision,
                    .reduce = fuses ? options_.reduce : std::nullopt};
    const std::size_t count = arguments.size() + member_.bound_constants.size();
    types.parameters.reserve(count);
    job_.inputs.reserve(count);
    job_.call.arguments.reserve(count);
    for (std::size_t i = 0; i < arguments.size(); ++i) {
      const Argument* argument = arguments[i];
      types.parameters.push_back(argument != nullptr ? argument->type() : Argument().type());
      if (argument != nullptr && argument->array()) {
        add_array(argument->array(), entry_.parameters[i]);
        types.parameters.back().whole_bits = job_.inputs.back()->whole_bits();
      } else {
        job_.inputs.push_back(nullptr);
        job_.call.arguments.push_back({.values = argument != nullptr ? argument->values() : std::vector<double>()});
      }
    }
    for (const Array& constant : member_.bound_constants) add_array(constant, "a constant");
    types.overwrites = overwritten_parameter();
    for (const auto& [name, receiver] : options_.into) {
      if (receiver.element() == Element::f32) types.float_outputs.push_back(name);
    }
    return types;
  }

  void add_array(const Array& array, std::string_view name) {
    job_.inputs.push_back(&Access::storage(array, device_, name));
    job_.call.arguments.push_back({.shape = array.shape().empty() ? Shape{1} : array.shape()});
  }

  /// The one argument that is also to receive the kernel's returned value.
  [[nodiscard]] std::optional<int> overwritten_parameter() const {
    const auto receiver = std::ranges::find(options_.into, "result", &Outputs::Named::first);
    if (receiver == options_.into.end() || options_.reduce) return std::nullopt;
    DeviceArray* array = &Access::storage(receiver->second, device_, receiver->first);
    if (std::ranges::count(job_.inputs, array) != 1) return std::nullopt;
    return static_cast<int>(std::ranges::find(job_.inputs, array) - job_.inputs.begin());
  }

  void add_output(const std::string& name, Element element, Shape shape) {
    const auto receiver = std::ranges::find(options_.into, name, &Outputs::Named::first);
    Array array;
    if (receiver == options_.into.end()) {
      device_.check_shape(element, shape, "the result");
      array = Access::new_array(kernel_.device(), element, std::move(shape));
    } else {
      array = receiver->second;
      check_receiver(array, name, element, shape);
    }
    DeviceArray* storage = &Access::storage(array, device_, name);
    if (std::ranges::count(job_.outputs, storage) > 0) {
      throw ArgumentError(fmt::format("one array cannot receive both '{}' and another output", name));
    }
    job_.outputs.push_back(storage);
    outputs_.arrays.emplace_back(name, std::move(array));
  }

  void add_answer(const Reflection& reflection, bool fused) {
    const auto& outputs = reflection.outputs;
    if (outputs.empty() || outputs.front().components > 0 || (!fused && outputs.size() > 1)) {
      throw CompileError(
          {{.location = entry_.location, .message = "a reduction needs a kernel that returns one number"}});
    }
    const Output& values = outputs.front();
    if (!fused)
      device_.check_shape(values.element, output_shape(values, job_.call, reflection.grid_rank), "the result");
    auto [element, shape] = answer_type(*options_.reduce, values.element, values.whole_bits, reflection.grid_rank);
    add_output("result", element, std::move(shape));
    job_.reduce = options_.reduce;
  }

  void add_changed_inputs(const Reflection& reflection, const Matched& arguments) {
    for (std::size_t i = 0; i < arguments.size(); ++i) {
      const Input& input = reflection.inputs[i];
      if (!input.changed) continue;
      if (std::ranges::count(job_.inputs, job_.inputs[i]) + std::ranges::count(job_.outputs, job_.inputs[i]) > 1) {
        throw ArgumentError(
            fmt::format("atomics change '{}', so that array can have no other part in the run; "
                        "pass a copy",
                        input.name));
      }
      outputs_.arrays.emplace_back(input.name, arguments[i]->array());
    }
  }

  void submit(Intent intent) {
    job_.seed = kernel_.options().seed.value_or(entry_.seed.value_or(0));
    job_.cancellations = device_.shared.cancellations;
    if (intent == Intent::prepare) {
      device_.call([&](Engine& engine) { rehearse(engine, std::move(job_)); });
      return;
    }
    job_.run_number = options_.run_number ? *options_.run_number : member_.routine->runs++;
    device_.post([job = std::move(job_)](Engine& engine) mutable { perform(engine, std::move(job)); });
  }

  KernelState& kernel_;
  DeviceState& device_;
  const Member& member_;
  const Entry& entry_;
  const RunOptions& options_;
  Run job_;
  Outputs outputs_;
};

}  // namespace

Matched match_arguments(const Entry& entry, const Arguments& arguments) {
  const auto& names = entry.parameters;
  if (arguments.positional.size() > names.size()) {
    throw ArgumentError(fmt::format("{} was given {} arguments", call_form(entry), arguments.positional.size()));
  }
  Matched matched(names.size());
  for (std::size_t i = 0; i < arguments.positional.size(); ++i) matched[i] = &arguments.positional[i];
  for (const auto& [name, argument] : arguments.named) {
    const auto found = std::ranges::find(names, name);
    if (found == names.end()) throw ArgumentError(fmt::format("{} has no parameter '{}'", call_form(entry), name));
    if (std::exchange(matched[found - names.begin()], &argument) != nullptr) {
      throw ArgumentError(fmt::format("the argument '{}' of {} was given twice", name, call_form(entry)));
    }
  }
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (matched[i] != nullptr && matched[i]->type().kind == ParameterType::Kind::absent) matched[i] = nullptr;
    if (matched[i] == nullptr && i < entry.required_parameters) {
      throw ArgumentError(fmt::format("the argument '{}' of {} is missing", names[i], call_form(entry)));
    }
  }
  return matched;
}

Grid default_grid(KernelState& kernel, const Entry& entry, const Matched& arguments) {
  if (!entry.output.empty()) return Grid(entry.output);
  if (entry.output_error) throw CompileError({*entry.output_error});
  const auto first = std::ranges::find_if(arguments, [](const Argument* a) { return a != nullptr && a->array(); });
  if (first == arguments.end()) {
    throw ArgumentError(
        fmt::format("{} has no output size, and no array to take one from; {}", call_form(entry), grid_remedy()));
  }
  const std::string& name = entry.parameters[first - arguments.begin()];
  const Shape& shape = (*first)->array().shape();
  const int axes = kernel.member(entry).routine->usage().thread_axes;
  if (axes > std::ssize(shape)) {
    throw ArgumentError(fmt::format("{} uses {} thread axes, but its first array, '{}', has {}; {}", call_form(entry),
                                    axes, name, shape.size(), grid_remedy()));
  }
  if (std::count(shape.begin(), shape.begin() + axes, 0) > 0) {
    throw ArgumentError(fmt::format("the first array of {}, '{}', is empty, and so gives no threads; {}",
                                    call_form(entry), name, grid_remedy()));
  }
  Extent sizes{};
  std::reverse_copy(shape.begin(), shape.begin() + axes, sizes.begin());
  return Grid(std::span(sizes).first(axes));
}

Outputs invoke_kernel(KernelState& kernel, const Entry& entry, const Matched& arguments, const RunOptions& options,
                      Intent intent) {
  return Invocation(kernel, entry, options).run(arguments, intent);
}

Array new_answer(const std::shared_ptr<DeviceState>& device, Reduce kind, const Array& values) {
  const int whole_bits = Access::state(values)->get()->whole_bits();
  auto [element, shape] = answer_type(kind, values.element(), whole_bits, static_cast<int>(values.shape().size()));
  return Access::new_array(device, element, std::move(shape));
}

void check_receiver(const Array& array, std::string_view name, Element element, const Shape& shape) {
  if (array.element() == element && array.shape() == shape) return;
  throw ArgumentError(fmt::format("the output '{}' is {} with the shape [{}], but the array for it is {} with [{}]",
                                  name, info(element).name, fmt::join(shape, ", "), info(array.element()).name,
                                  fmt::join(array.shape(), ", ")));
}

}  // namespace kernelc::runtime
