#include "run/invoke.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "collectives/reduce.hpp"

namespace kernelc::runtime {

namespace {

std::string in_words(const Grid& grid) { return fmt::format("{}", fmt::join(grid.sizes(), " x ")); }

void check_grid(const Grid& grid, std::string_view what) {
  for (const std::int64_t size : grid.sizes()) {
    if (size < 1) throw ArgumentError(fmt::format("the {} {} has a size below 1", what, in_words(grid)));
    if (size > max_axis) {
      throw LimitError(
          fmt::format("the {} {} is past the limit of {} threads on an axis", what, in_words(grid), max_axis));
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
      throw ArgumentError(fmt::format("the region {} at ({}) lies outside the grid {}", in_words(region->extent),
                                      fmt::join(region->origin.sizes(), ", "), in_words(grid)));
    }
  }
}

/// Gives whether the run must be split, for having more threads than a dispatch can number.
bool check_threads(const Grid& threads, bool can_split) {
  double count = 1;
  for (const std::int64_t size : threads.sizes()) count *= static_cast<double>(size);
  if (count <= max_elements) return false;
  // A run is split along its outermost axis, into pieces whose list must itself fit in memory.
  constexpr std::int64_t max_split_threads = std::int64_t{1} << 42;
  const bool layer_fits = count / static_cast<double>(threads.sizes().back()) <= max_elements;
  if (can_split && layer_fits && count <= max_split_threads) return true;
  throw LimitError(fmt::format("the grid {} is past the limit of {} threads in one {}", in_words(threads),
                               can_split && layer_fits ? max_split_threads : max_elements,
                               can_split && !layer_fits ? "layer" : "run"));
}

/// An argument counts its fields among its own parts, and a signature counts them among all the parameters.
void place_fields(std::span<ParameterType> types, const Entry& entry, const Matched& arguments) {
  auto first_part = static_cast<int>(entry.parameters.size());
  for (std::size_t i = 0; i < entry.parameters.size(); ++i) {
    const std::size_t parts = arguments[i]->parts().size();
    types[i].shift_fields(first_part);
    for (ParameterType& type : types.subspan(first_part, parts)) type.shift_fields(first_part);
    first_part += static_cast<int>(parts);
  }
}

/// A kernel that takes a table both by name and by position makes sense only with the table's type.
int thread_axes(KernelShaders& shaders, const Entry& entry, const Matched& arguments) {
  if (std::ranges::none_of(arguments, [](const Argument* argument) { return argument->type().is_table; }))
    return shaders.usage().thread_axes;
  std::vector<ParameterType> types;
  for (const Argument* argument : arguments) types.push_back(argument->type());
  place_fields(types, entry, arguments);
  return shaders.thread_axes(types);
}

class Invocation {
 public:
  Invocation(KernelState& kernel, const Entry& entry, const RunOptions& options)
      : kernel_(kernel), device_(*kernel.device()), member_(kernel.member(entry)), entry_(entry), options_(options) {}

  CheckedCall check(const Matched& arguments, Run::Purpose purpose) {
    const auto own = options_.grids.find(entry_.name);
    Grid grid = own != options_.grids.end() ? own->second : options_.grid;
    if (grid.empty()) grid = default_grid(kernel_, entry_, arguments);
    place_threads(run_.call, grid, options_.region);
    const Splitter* splitter = device_.splitter.get();
    run_.is_split = check_threads(options_.region ? options_.region->extent : grid, splitter != nullptr) ||
                    (splitter != nullptr && splitter->is_spread());
    CallTypes types = add_inputs(arguments, grid.rank());
    run_.variant = &member_.shaders->variant_for(types, &run_.call);
    if (note_plain_arrays(types)) run_.variant = &member_.shaders->variant_for(types, &run_.call);
    const Reflection& reflection = run_.variant->plain.reflection();
    if (options_.reduce) {
      add_answer(reflection, types.reduce.has_value());
    } else {
      for (const Output& output : reflection.outputs) {
        Shape shape = output_shape(output, run_.call, grid.rank());
        const std::optional<Element> packed = packed_element(run_, output);
        if (packed && device_.check_shape(output.element, shape, "the result, before it is packed"))
          run_.is_split = true;
        add_output(output.name, packed.value_or(output.element), std::move(shape));
      }
    }
    for (const auto& receiver : options_.into) static_cast<void>(outputs_[receiver.first]);
    add_changed_inputs(reflection, arguments, purpose);
    // A rehearsal changes none of the caller's arrays, but its new ones must have the types that a run's would.
    const bool marks_outputs = purpose == Run::Purpose::run || options_.into.empty();
    for (std::size_t i = 0; marks_outputs && i < run_.outputs.size(); ++i)
      run_.outputs[i]->hold_numbers(options_.reduce ? 0 : reflection.outputs[i].whole_bits);
    set_purpose(purpose);
    return {std::move(run_), std::move(outputs_)};
  }

 private:
  CallTypes add_inputs(const Matched& arguments, int grid_rank) {
    const bool shader_reduces = device_.capabilities().target.stage == Stage::compute;
    CallTypes types{.grid_rank = grid_rank,
                    .regional = options_.region.has_value(),
                    .reduce = shader_reduces ? options_.reduce : std::nullopt};
    const std::size_t count = arguments.size() + member_.bound_constants.size();
    types.parameters.reserve(count);
    run_.inputs.reserve(count);
    run_.call.arguments.reserve(count);
    for (std::size_t i = 0; i < arguments.size(); ++i) {
      const std::string_view name = i < entry_.parameters.size() ? std::string_view(entry_.parameters[i]) : "(a field)";
      types.parameters.push_back(arguments[i]->type());
      if (arguments[i]->array()) {
        add_array(arguments[i]->array(), name);
        types.parameters.back() = run_.inputs.back()->refine(arguments[i]->type());
      } else {
        run_.inputs.push_back(nullptr);
        const bool varies = std::ranges::count(options_.varying, name) > 0;
        run_.call.arguments.push_back({.values = arguments[i]->values(), .varies = varies});
      }
    }
    place_fields(types.parameters, entry_, arguments);
    add_constants(types);
    types.overwrites = overwritten_parameter();
    for (const auto& [name, receiver] : options_.into) {
      if (receiver.element() == Element::f32) types.float_outputs.push_back(name);
    }
    return types;
  }

  /// In the order of Signature::bound_constants, which is that of their names.
  void add_constants(CallTypes& types) {
    std::map<std::string_view, const Argument*> constants;
    for (const auto& [name, constant] : member_.bound_constants) constants[name] = &constant;
    for (const auto& [name, constant] : options_.constants) {
      if (!constant.array()) throw ArgumentError(fmt::format("the constant '{}' of a run must be an array", name));
      constants[name] = &constant;
    }
    for (const auto& [name, constant] : constants) {
      add_array(constant->array(), name);
      if (options_.constants.contains(std::string(name)))
        types.constants[std::string(name)] = run_.inputs.back()->refine(constant->type());
    }
  }

  void add_array(const Array& array, std::string_view name) {
    run_.inputs.push_back(&Access::on_device(array, device_, name));
    run_.is_split = run_.is_split || array.is_split();
    run_.call.arguments.push_back({.shape = array.shape().empty() ? Shape{1} : array.shape()});
  }

  /// Sets ParameterType::is_plain for each such array that the kernel changes, and says whether there was one. Marking
  /// those that it only reads would cost another shader for nothing.
  bool note_plain_arrays(CallTypes& types) const {
    bool has_any = false;
    for (std::size_t i = 0; i < types.parameters.size(); ++i) {
      const DeviceArray* array = run_.inputs[i];
      if (run_.variant->plain.reflection().inputs[i].changed && array->is_plain && info(array->element).is_integer)
        has_any = types.parameters[i].is_plain = true;
    }
    return has_any;
  }

  /// The one argument that is also to receive the kernel's returned value.
  [[nodiscard]] std::optional<int> overwritten_parameter() const {
    const auto receiver = std::ranges::find(options_.into, "result", &Outputs::Named::first);
    if (receiver == options_.into.end() || options_.reduce) return std::nullopt;
    DeviceArray* array = &Access::on_device(receiver->second, device_, receiver->first);
    if (std::ranges::count(run_.inputs, array) != 1) return std::nullopt;
    return static_cast<int>(std::ranges::find(run_.inputs, array) - run_.inputs.begin());
  }

  void add_output(const std::string& name, Element element, Shape shape) {
    const auto receiver = std::ranges::find(options_.into, name, &Outputs::Named::first);
    const bool is_new = receiver == options_.into.end();
    if (!is_new) check_receiver(receiver->second, name, element, shape);
    Array array =
        is_new ? Access::new_array(kernel_.device(), element, std::move(shape), "the result") : receiver->second;
    DeviceArray* output = &Access::on_device(array, device_, name);
    if (is_new) output->is_plain = !kernel_.options().result && !kernel_.options().results.contains(name);
    if (std::ranges::count(run_.outputs, output) > 0) {
      throw ArgumentError(fmt::format("one array cannot receive both '{}' and another output", name));
    }
    run_.is_split = run_.is_split || array.is_split();
    run_.outputs.push_back(output);
    outputs_.arrays.emplace_back(name, std::move(array));
  }

  void add_answer(const Reflection& reflection, bool shader_reduces) {
    const auto& outputs = reflection.outputs;
    if (outputs.empty() || outputs.front().components > 0 || (!shader_reduces && outputs.size() > 1)) {
      throw CompileError(
          {{.location = entry_.location, .message = "a reduction needs a kernel that returns one number"}});
    }
    const Output& values = outputs.front();
    if (!shader_reduces &&
        device_.check_shape(values.element, output_shape(values, run_.call, reflection.grid_rank), "the result"))
      run_.is_split = true;
    auto [element, shape] = answer_type(*options_.reduce, values.element, values.whole_bits, reflection.grid_rank);
    add_output("result", element, std::move(shape));
    run_.reduce = options_.reduce;
  }

  void add_changed_inputs(const Reflection& reflection, const Matched& arguments, Run::Purpose purpose) {
    for (std::size_t i = 0; i < arguments.size(); ++i) {
      const Input& input = reflection.inputs[i];
      if (!input.changed) continue;
      if (std::ranges::count(run_.inputs, run_.inputs[i]) + std::ranges::count(run_.outputs, run_.inputs[i]) > 1) {
        throw ArgumentError(
            fmt::format("the kernel changes '{}', so that array can have no other part in the run; "
                        "pass a copy",
                        input.name));
      }
      if (purpose == Run::Purpose::run) run_.inputs[i]->whole_bits() = input.whole_bits_after;
      outputs_.arrays.emplace_back(input.name, arguments[i]->array());
    }
  }

  void set_purpose(Run::Purpose purpose) {
    run_.seed = kernel_.options().seed.value_or(entry_.seed.value_or(0));
    run_.purpose = purpose;
    run_.cancellations = device_.shared.cancellations;
    if (purpose == Run::Purpose::rehearsal) return;
    run_.run_number = options_.run_number ? *options_.run_number : member_.shaders->runs++;
  }

  KernelState& kernel_;
  DeviceState& device_;
  const Member& member_;
  const Entry& entry_;
  const RunOptions& options_;
  Run run_;
  Outputs outputs_;
};

}  // namespace

Matched match_arguments(const Entry& entry, const Arguments& arguments) {
  const auto& names = entry.parameters;
  if (arguments.positional.size() > names.size()) {
    throw ArgumentError(fmt::format("{} was given {} arguments", call_form(entry), arguments.positional.size()));
  }
  static const Argument absent;
  Matched matched(names.size(), &absent);
  for (std::size_t i = 0; i < arguments.positional.size(); ++i) matched[i] = &arguments.positional[i];
  for (const auto& [name, argument] : arguments.named) {
    const auto found = std::ranges::find(names, name);
    if (found == names.end()) throw ArgumentError(fmt::format("{} has no parameter '{}'", call_form(entry), name));
    if (std::exchange(matched[found - names.begin()], &argument) != &absent) {
      throw ArgumentError(fmt::format("the argument '{}' of {} was given twice", name, call_form(entry)));
    }
  }
  for (std::size_t i = 0; i < entry.required_parameters; ++i) {
    if (is_absent(matched[i])) {
      throw ArgumentError(fmt::format("the argument '{}' of {} is missing", names[i], call_form(entry)));
    }
  }
  for (std::size_t i = 0; i < names.size(); ++i) {
    for (const Argument& part : matched[i]->parts()) matched.push_back(&part);
  }
  return matched;
}

Grid default_grid(KernelState& kernel, const Entry& entry, const Matched& arguments) {
  if (!entry.output.empty()) return Grid(entry.output);
  if (entry.output_error) throw CompileError({*entry.output_error});
  const auto first =
      std::ranges::find_if(arguments, [](const Argument* a) { return a->type().rank > 0 || !a->shape().empty(); });
  if (first - arguments.begin() >= std::ssize(entry.parameters)) {
    throw ArgumentError(
        fmt::format("{} has no output size, and no array to take one from; {}", call_form(entry), grid_remedy()));
  }
  const std::string& name = entry.parameters[first - arguments.begin()];
  const Shape shape = (*first)->shape();
  const int axes = thread_axes(*kernel.member(entry).shaders, entry, arguments);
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

CheckedCall check_call(KernelState& kernel, const Entry& entry, const Matched& arguments, const RunOptions& options,
                       Run::Purpose purpose) {
  return Invocation(kernel, entry, options).check(arguments, purpose);
}

void submit(KernelState& kernel, Run run) {
  if (run.is_split) return kernel.device()->splitter->submit(kernel, std::move(run));
  submit(*kernel.device(), kernel.tuners(), std::move(run));
}

void submit(DeviceState& device, Tuners& tuners, Run run) {
  const bool is_rehearsal = run.purpose == Run::Purpose::rehearsal;
  auto task = [&tuners, run = std::move(run)](Engine& engine) mutable { perform(engine, tuners, std::move(run)); };
  if (is_rehearsal) return device.call(std::move(task));
  device.post(std::move(task));
}

void check_receiver(const Array& array, std::string_view name, Element element, const Shape& shape) {
  if (array.element() == element && array.shape() == shape) return;
  throw ArgumentError(fmt::format("the output '{}' is {} with the shape [{}], but the array for it is {} with [{}]",
                                  name, info(element).name, fmt::join(shape, ", "), info(array.element()).name,
                                  fmt::join(array.shape(), ", ")));
}

}  // namespace kernelc::runtime
