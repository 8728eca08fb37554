#include "run/pipeline.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "collectives/reduce.hpp"
#include "kernelc/wording.hpp"
#include "run/constants.hpp"

namespace kernelc::runtime {

namespace {

using Handle = PipelineValue::Handle;

Array array_of(const Handle& handle) { return Access::array(std::static_pointer_cast<ArrayState>(handle.array)); }

Handle copy_of(const Handle& handle) { return {Access::state(array_of(handle).copy()), handle.shape, copy_of}; }

PipelineValue value_of(const Array& array) { return {Handle{Access::state(array), array.shape(), copy_of}}; }

/// The position of the argument that an output is, because the kernel changed it in place.
std::optional<std::size_t> changed_argument(const Outputs::Named& output, const Entry& kernel,
                                            const Arguments& arguments) {
  const std::size_t i = std::ranges::find(kernel.parameters, output.first) - kernel.parameters.begin();
  const bool is_changed = i < arguments.positional.size() && arguments.positional[i].array() == output.second;
  return is_changed ? std::optional(i) : std::nullopt;
}

/// The element of the first row stands for all, so rows of several types become plain arrays.
Constant with_one_element(Constant constant) {
  std::vector<Constant*> rows{&constant};
  for (std::size_t i = 0; i < rows.size(); ++i) {
    for (Constant& item : rows[i]->items) {
      if (item.kind == Constant::Kind::array) rows.push_back(&item);
    }
  }
  std::erase_if(rows,
                [](const Constant* row) { return !row->items.empty() && row->items[0].kind == Constant::Kind::array; });
  if (std::ranges::any_of(rows, [&](const Constant* row) { return row->element != rows[0]->element; })) {
    for (Constant* row : rows) row->element.reset();
  }
  return constant;
}

/// The narrowest element in which a kernel at single precision reads these doubles' whole numbers exactly.
/// Among fractions they stay floats.
Element exact_element(const HostArray& doubles) {
  const auto all = [&](const auto& test) {
    for (std::size_t i = 0; i < doubles.size(); ++i) {
      if (!test(doubles.get(i))) return false;
    }
    return true;
  };
  const auto is_whole = [](double value) { return std::isnan(value) || value == std::trunc(value); };
  const auto is_kept = [](double value) { return !(std::abs(value) <= 0x1p53) || static_cast<float>(value) == value; };
  if (!all(is_whole) || all(is_kept)) return Element::f32;
  for (const Element word : {Element::i32, Element::u32}) {
    if (all([&](double value) { return holds(word, value) && (value != 0 || !std::signbit(value)); })) return word;
  }
  return Element::i53;
}

/// Whether floats make two whole numbers past 2^24 equal, as they do time stamps.
bool floats_merge(const HostArray& doubles) {
  std::vector<double> large;
  for (std::size_t i = 0; i < doubles.size(); ++i) {
    const double size = std::abs(doubles.get(i));
    if (size >= 0x1p24 && size <= 0x1p53) large.push_back(doubles.get(i));
  }
  std::ranges::sort(large);
  const auto merge = [](double a, double b) { return b - a >= 1 && static_cast<float>(a) == static_cast<float>(b); };
  return std::ranges::adjacent_find(large, merge) != large.end();
}

class Pipeline {
 public:
  Pipeline(KernelState& kernel, const RunOptions& options, Intent intent)
      : kernel_(kernel), device_(Access::device(kernel.device())), options_(options), intent_(intent) {}

  Outputs run(const Matched& arguments) {
    if (options_.region) throw ArgumentError("a pipeline cannot run on a region of a grid");
    const auto runner = [this](const Entry& entry, std::vector<PipelineValue>& values) { return call(entry, values); };
    Outputs outputs;
    flatten(kernel_.script().run_pipeline(kernel_.entry(), values_of(arguments), kernel_.pipeline_constants(), runner),
            "", outputs);
    if (options_.reduce) outputs.arrays = {{"result", reduced(outputs)}};
    deliver(outputs);
    return outputs;
  }

 private:
  [[nodiscard]] std::vector<PipelineValue> values_of(Matched arguments) const {
    while (!arguments.empty() && arguments.back() == nullptr) arguments.pop_back();
    std::vector<PipelineValue> values;
    for (std::size_t i = 0; i < arguments.size(); ++i) {
      const std::string& name = kernel_.entry().parameters[i];
      if (arguments[i] == nullptr) {
        throw ArgumentError(fmt::format("the argument '{}' is missing, and a later one is given", name));
      }
      values.push_back(value_of_argument(*arguments[i], name));
    }
    return values;
  }

  [[nodiscard]] PipelineValue value_of_argument(const Argument& argument, const std::string& name) const {
    if (argument.array()) {
      Access::storage(argument.array(), *kernel_.device(), name);
      return value_of(argument.array());
    }
    Constant list{.kind = Constant::Kind::array};
    for (const double value : argument.values()) {
      list.items.push_back(argument.type().scalar == ScalarType::boolean ? Constant::of(value != 0)
                                                                         : Constant::of(value));
    }
    return {argument.type().kind == ParameterType::Kind::vector ? list : list.items.front()};
  }

  PipelineValue call(const Entry& entry, std::vector<PipelineValue>& values) {
    Arguments arguments;
    // As in JavaScript, arguments past the last parameter are dropped.
    for (std::size_t i = 0; i < std::min(values.size(), entry.parameters.size()); ++i) {
      arguments.positional.push_back(argument_of(values[i], entry.parameters[i]));
    }
    const RunOptions options{.grid = grid_for(entry), .run_number = options_.run_number};
    Outputs outputs = invoke_kernel(kernel_, entry, match_arguments(entry, arguments), options, intent_);
    // The pipeline's own arrays live on the host, where it may read them, so it waits for what a kernel changes there.
    bool returns_nothing = true;
    for (const Outputs::Named& output : outputs) {
      const std::optional<std::size_t> i = changed_argument(output, entry, arguments);
      returns_nothing &= i.has_value();
      if (i && std::holds_alternative<Constant>(values[*i].value)) values[*i] = {constant_of(output.second.download())};
    }
    if (!returns_nothing) drop_changed_arguments(outputs, entry, arguments);
    if (outputs.size() == 1 && outputs.begin()->first == "result") return value_of(outputs.result());
    PipelineValue::Fields fields;
    for (const auto& [name, array] : outputs) fields.push_back({name, value_of(array)});
    return {std::move(fields)};
  }

  /// The run's grid gives only what the script leaves open: `setOutput([n, 3])` keeps its two axes, and its 3.
  [[nodiscard]] Grid grid_for(const Entry& entry) const {
    if (const auto own = options_.grids.find(entry.name); own != options_.grids.end()) return own->second;
    if (!entry.output.empty()) return {};
    const auto given = options_.grid.sizes();
    std::vector<std::int64_t> sizes = entry.partial_output;
    for (std::size_t axis = 0; axis < std::min(sizes.size(), given.size()); ++axis) {
      if (sizes[axis] == 0) sizes[axis] = given[axis];
    }
    if (entry.output_error && (given.empty() || std::ranges::count(sizes, 0) > 0)) {
      Diagnostic error = *entry.output_error;
      if (!entry.name.empty()) error.help = "give this kernel's grid with " + spell(Setting::kernel_grid, entry.name);
      throw CompileError({error});
    }
    return sizes.empty() ? options_.grid : Grid(sizes);
  }

  /// An array that the pipeline made. Nothing unless it is a box of numbers.
  [[nodiscard]] std::optional<HostArray> host_array(const Constant& constant, const std::string& name) const {
    std::optional<HostArray> doubles = host_array_of(with_one_element(constant), Element::f64);
    if (!doubles || doubles->element() != Element::f64 || kernel_.options().precision != Precision::single)
      return doubles;
    HostArray array(exact_element(*doubles), doubles->shape());
    if (array.element() == Element::f32 && floats_merge(*doubles)) {
      throw CompileError(
          {{.location = kernel_.entry().location,
            .message = fmt::format("this pipeline passes numbers as '{}' that floats cannot tell apart", name),
            .help = "keep the whole numbers in an array of their own, or use " + spell(Setting::double_precision)}});
    }
    for (std::size_t i = 0; i < array.size(); ++i) array.set(i, doubles->get(i));
    return array;
  }

  Argument argument_of(const PipelineValue& value, const std::string& name) {
    if (const auto* handle = std::get_if<PipelineValue::Handle>(&value.value)) return array_of(*handle);
    if (const auto* constant = std::get_if<Constant>(&value.value)) {
      if (constant->kind == Constant::Kind::boolean) return constant->number != 0;
      if (constant->kind == Constant::Kind::number) return Argument::number(constant->number);
      if (const auto array = host_array(*constant, name)) return device_.upload(*array);
    }
    throw CompileError({{.location = kernel_.entry().location,
                         .message = fmt::format("this pipeline passes an object or an uneven list as '{}'", name),
                         .help = "a kernel takes numbers, booleans and arrays; pass one field or one result"}});
  }

  void flatten(const PipelineValue& value, const std::string& path, Outputs& outputs) {
    const std::string name = path.empty() ? "result" : path;
    const std::string prefix = path.empty() ? "" : path + ".";
    if (const auto* handle = std::get_if<PipelineValue::Handle>(&value.value)) {
      outputs.arrays.emplace_back(name, array_of(*handle));
    } else if (const auto* fields = std::get_if<PipelineValue::Fields>(&value.value)) {
      for (const auto& [key, field] : *fields) flatten(field, prefix + key, outputs);
    } else if (const auto& constant = std::get<Constant>(value.value);
               const auto array = host_array_of(with_one_element(constant), Element::f64)) {
      outputs.arrays.emplace_back(name, device_.upload(*array));
    } else {
      for (std::size_t i = 0; i < constant.items.size(); ++i) {
        flatten({constant.items[i]}, prefix + (constant.keys.empty() ? std::to_string(i) : constant.keys[i]), outputs);
      }
    }
  }

  Array reduced(const Outputs& outputs) {
    if (outputs.size() != 1 && outputs.find("result") == nullptr) {
      throw CompileError(
          {{.location = kernel_.entry().location,
            .message = fmt::format("a reduction needs one output, and this pipeline has {}", outputs.size()),
            .help = "return only the array to reduce"}});
    }
    const Array& values = outputs.result();
    const Shape& shape = values.shape();
    if (shape.empty() || shape.size() > 3 || values.size() == 0) {
      throw ArgumentError("a reduction needs a pipeline that returns one number for each cell of a grid");
    }
    const int rank = static_cast<int>(shape.size());
    Call call;
    std::reverse_copy(shape.begin(), shape.end(), call.extent.begin());
    Array answer = new_answer(kernel_.device(), *options_.reduce, values);
    if (intent_ == Intent::prepare) return answer;
    kernel_.device()->post([kind = *options_.reduce, from = Access::state(values)->get(),
                            to = Access::state(answer)->get(), call, rank](Engine& engine) {
      engine.attempt({&to, 1},
                     [&] { to->replace_with(reduce(engine, kind, *from, nullptr, call, rank, to->element)); });
    });
    return answer;
  }

  /// An output may be an argument that is itself about to receive another, so those are copied aside first.
  void deliver(Outputs& outputs) {
    for (const auto& [name, receiver] : options_.into) {
      Access::storage(receiver, *kernel_.device(), name);
      check_receiver(receiver, name, outputs[name].element(), outputs[name].shape());
    }
    if (intent_ == Intent::prepare) return;
    for (auto& output : outputs.arrays) {
      if (std::ranges::count(options_.into, output.second, &Outputs::Named::second) > 0) {
        output.second = output.second.copy();
      }
    }
    for (auto& output : outputs.arrays) {
      const auto receiver = std::ranges::find(options_.into, output.first, &Outputs::Named::first);
      if (receiver == options_.into.end()) continue;
      const Array made = std::exchange(output.second, receiver->second);
      output.second.copy_from(made);
    }
  }

  KernelState& kernel_;
  Device device_;
  const RunOptions& options_;
  Intent intent_;
};

}  // namespace

void drop_changed_arguments(Outputs& outputs, const Entry& kernel, const Arguments& arguments) {
  const auto is_changed = [&](const Outputs::Named& output) {
    return changed_argument(output, kernel, arguments).has_value();
  };
  if (!std::ranges::all_of(outputs.arrays, is_changed)) {
    std::erase_if(outputs.arrays, is_changed);
  } else if (outputs.size() > 1) {
    outputs.arrays.resize(1);
  }
}

Outputs invoke_pipeline(KernelState& kernel, const Matched& arguments, const RunOptions& options, Intent intent) {
  return Pipeline(kernel, options, intent).run(arguments);
}

}  // namespace kernelc::runtime
