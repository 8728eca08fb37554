// Runs a pipeline. Its function is interpreted on the caller's thread, and each kernel that it calls goes to the
// device through a Fuser.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "collectives/reduce.hpp"
#include "kernelc/columns.hpp"
#include "kernelc/wording.hpp"
#include "run/fuser.hpp"

namespace kernelc::runtime {

namespace {

using Handle = PipelineValue::Handle;

Array array_of(const Handle& handle) { return Access::array(std::static_pointer_cast<ArrayState>(handle.array)); }

/// The position of the argument that an output is, because the kernel changed it in place.
std::optional<std::size_t> changed_argument(const Outputs::Named& output, const Entry& kernel,
                                            const Arguments& arguments) {
  const std::size_t i = std::ranges::find(kernel.parameters, output.first) - kernel.parameters.begin();
  const bool is_changed = i < arguments.positional.size() && arguments.positional[i].array() == output.second;
  return is_changed ? std::optional(i) : std::nullopt;
}

/// A pipeline's number, or its nested lists of numbers whose rows are equally long.
struct NumberTable {
  static std::optional<NumberTable> of(const Constant& constant) {
    NumberTable table;
    for (const Constant* list = &constant; list->kind == Constant::Kind::array; list = list->items.data()) {
      table.shape.push_back(std::ssize(list->items));
      if (list->items.empty()) break;
    }
    return table.add(constant, 0) ? std::optional(std::move(table)) : std::nullopt;
  }

  bool add(const Constant& item, std::size_t axis) {
    if (axis == shape.size()) {
      values.push_back(item.number);
      booleans.push_back(item.kind == Constant::Kind::boolean);
      return item.kind == Constant::Kind::number || item.kind == Constant::Kind::boolean;
    }
    if (axis + 1 == shape.size()) row_elements.insert(item.element.value_or(Element::f64));
    return item.kind == Constant::Kind::array && std::ssize(item.items) == shape[axis] &&
           std::ranges::all_of(item.items, [&](const Constant& inner) { return add(inner, axis + 1); });
  }

  /// Plain rows, and typed rows of several types, are doubles.
  [[nodiscard]] Element element() const { return row_elements.size() == 1 ? *row_elements.begin() : Element::f64; }

  [[nodiscard]] HostArray as(Element element) const {
    HostArray array(element, shape);
    for (std::size_t i = 0; i < values.size(); ++i) array.set(i, values[i]);
    array.mark_booleans(booleans);
    return array;
  }

  Shape shape;
  std::vector<double> values;
  std::vector<bool> booleans;
  std::set<Element> row_elements;
};

/// Ends a rehearsal at a kernel that changes a host array. It does not run, and the pipeline might loop on its result.
struct EndOfRehearsal {};

class Pipeline {
 public:
  Pipeline(KernelState& kernel, const RunOptions& options, Run::Purpose purpose)
      : kernel_(kernel), device_(Access::device(kernel.device())), options_(options), purpose_(purpose) {}

  Outputs run(const Matched& arguments) {
    if (options_.region) throw ArgumentError("a pipeline cannot run on a region of a grid");
    const auto runner = [this](const Entry& entry, std::vector<PipelineValue>& values) { return call(entry, values); };
    const PipelineValue returned =
        kernel_.script().run_pipeline(kernel_.entry(), values_of(arguments), kernel_.pipeline_constants(), runner);
    fuser_.flush();  // The function has ended, so only what it returned is stored.
    Outputs outputs;
    flatten(returned, "", outputs);
    if (options_.reduce) outputs.arrays = {{"result", reduced(outputs)}};
    deliver(outputs);
    return outputs;
  }

 private:
  [[nodiscard]] bool is_rehearsal() const { return purpose_ == Run::Purpose::rehearsal; }

  Handle handle_of(const Array& array) {
    const auto copy = [this](const Handle& original) {
      fuser_.flush();
      if (is_rehearsal()) has_true_arrays_ = false;
      return handle_of(array_of(original).copy());
    };
    return {Access::state(array), array.shape(), copy};
  }

  PipelineValue value_of(const Array& array) { return {handle_of(array)}; }

  std::vector<PipelineValue> values_of(Matched arguments) {
    arguments.resize(kernel_.entry().parameters.size());
    while (!arguments.empty() && is_absent(arguments.back())) arguments.pop_back();
    std::vector<PipelineValue> values;
    for (std::size_t i = 0; i < arguments.size(); ++i) {
      const std::string& name = kernel_.entry().parameters[i];
      if (is_absent(arguments[i])) {
        throw ArgumentError(fmt::format("the argument '{}' is missing, and a later one is given", name));
      }
      values.push_back(value_of_argument(*arguments[i], *arguments[i], name));
    }
    return values;
  }

  /// `argument` is `whole`, or one of its parts.
  PipelineValue value_of_argument(const Argument& argument, const Argument& whole, const std::string& name) {
    const ParameterType& type = argument.type();
    if (type.kind == ParameterType::Kind::object && type.rank == 0) {
      PipelineValue::Fields fields;
      for (const ParameterType::Field& field : type.fields) {
        if (field.absences)
          throw ArgumentError(
              fmt::format("a pipeline cannot take '{}.{}', which has null among its elements", name, field.key));
        fields.push_back({field.key, value_of_argument(whole.parts().at(field.parameter), whole, name)});
      }
      return {std::move(fields)};
    }
    if (type.kind == ParameterType::Kind::object || type.kind == ParameterType::Kind::unusable ||
        (argument.array() && !type.strings.empty())) {
      // The function can only pass it on to a kernel, or take its length.
      const auto opaque = std::make_shared<Argument>(whole.part(argument));
      opaque_.insert(opaque);
      return {Handle{opaque, opaque->shape()}};
    }
    if (!type.strings.empty()) return {Constant::string(type.strings.front())};
    if (type.kind == ParameterType::Kind::null || is_absent(&argument))
      return {Constant{.kind = is_absent(&argument) ? Constant::Kind::undefined : Constant::Kind::null}};
    if (argument.array()) {
      Access::on_device(argument.array(), *kernel_.device(), name);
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
    const Matched matched = match_arguments(entry, arguments);
    auto [run, outputs] = check_call(kernel_, entry, matched, options, purpose_);
    run.has_true_inputs = has_true_arrays_;
    fuser_.add(std::move(run), matched, outputs);
    // The pipeline's own arrays live on the host, where it may read them, so it waits for what a kernel changes there.
    bool returns_nothing = true;
    for (const Outputs::Named& output : outputs) {
      const std::optional<std::size_t> i = changed_argument(output, entry, arguments);
      returns_nothing &= i.has_value();
      if (i && is_rehearsal()) has_true_arrays_ = false;
      if (!i || !std::holds_alternative<Constant>(values[*i].value)) continue;
      if (is_rehearsal()) throw EndOfRehearsal{};
      values[*i] = {constant_of(output.second.download())};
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

  /// An array that the pipeline made, as its kernels are to read it.
  [[nodiscard]] HostArray host_array(const NumberTable& table, const std::string& name) const {
    const auto element =
        table.element() != Element::f64 ? table.element() : element_for(table.values, kernel_.options().precision);
    if (!element) {
      refuse(fmt::format("this pipeline passes numbers as '{}' that floats cannot tell apart", name),
             "keep the whole numbers in an array of their own, or use " + spell(Setting::double_precision));
    }
    return table.as(*element);
  }

  [[noreturn]] void refuse(std::string message, std::string help) const {
    throw CompileError(
        {{.location = kernel_.entry().location, .message = std::move(message), .help = std::move(help)}});
  }

  Argument argument_of(const PipelineValue& value, const std::string& name) {
    if (const auto* handle = std::get_if<PipelineValue::Handle>(&value.value))
      return opaque_.contains(handle->array) ? *std::static_pointer_cast<Argument>(handle->array) : array_of(*handle);
    if (const auto* constant = std::get_if<Constant>(&value.value)) {
      if (constant->kind == Constant::Kind::boolean) return constant->number != 0;
      if (constant->kind == Constant::Kind::number) return Argument::number(constant->number);
      if (const auto table = NumberTable::of(*constant))
        return Argument(device_.upload(host_array(*table, name))).as_typed_array(constant->text);
      return device_.upload_data(*constant, kernel_.options().precision);
    }
    Argument::Fields fields;
    for (const auto& [key, field] : std::get<PipelineValue::Fields>(value.value))
      fields.emplace_back(key, argument_of(field, name));
    return Argument::object(fields);
  }

  void flatten(const PipelineValue& value, const std::string& path, Outputs& outputs) {
    const std::string name = path.empty() ? "result" : path;
    const std::string prefix = path.empty() ? "" : path + ".";
    if (const auto* handle = std::get_if<PipelineValue::Handle>(&value.value)) {
      if (opaque_.contains(handle->array))
        refuse(fmt::format("this pipeline returns objects or strings as '{}'", name), "return arrays of numbers");
      outputs.arrays.emplace_back(name, array_of(*handle));
    } else if (const auto* fields = std::get_if<PipelineValue::Fields>(&value.value)) {
      for (const auto& [key, field] : *fields) flatten(field, prefix + key, outputs);
    } else if (const auto& constant = std::get<Constant>(value.value); const auto table = NumberTable::of(constant)) {
      outputs.arrays.emplace_back(name, device_.upload(table->as(table->element())));
    } else if (constant.kind != Constant::Kind::array && constant.kind != Constant::Kind::object) {
      refuse(fmt::format("this pipeline returns what is no number or array as '{}'", name),
             "return the results of its kernels");
    } else {
      for (std::size_t i = 0; i < constant.items.size(); ++i) {
        flatten({constant.items[i]}, prefix + (constant.keys.empty() ? std::to_string(i) : constant.keys[i]), outputs);
      }
    }
  }

  Array reduced(const Outputs& outputs) {
    if (outputs.size() != 1 && outputs.find("result") == nullptr) {
      refuse(fmt::format("a reduction needs one output, and this pipeline has {}", outputs.size()),
             "return only the array to reduce");
    }
    const Array& values = outputs.result();
    const Shape& shape = values.shape();
    if (shape.empty() || shape.size() > 3 || values.size() == 0) {
      throw ArgumentError("a reduction needs a pipeline that returns one number for each cell of a grid");
    }
    const int rank = static_cast<int>(shape.size());
    Call call;
    std::reverse_copy(shape.begin(), shape.end(), call.extent.begin());
    DeviceArray* from = Access::state(values)->object;
    const auto [element, answer_shape] = answer_type(*options_.reduce, from->element, from->whole_bits(), rank);
    Array answer = device_.empty(element, answer_shape);
    if (is_rehearsal()) return answer;
    kernel_.device()->post(
        [kind = *options_.reduce, from, to = Access::state(answer)->object, call, rank](Engine& engine) {
          engine.attempt({&to, 1}, [&] { to->replace_with(reduce(engine, kind, *from, call, rank, to->element)); });
        });
    return answer;
  }

  /// An output may be an argument that is itself about to receive another, so those are copied aside first.
  void deliver(Outputs& outputs) {
    for (const auto& [name, receiver] : options_.into) {
      Access::on_device(receiver, *kernel_.device(), name);
      check_receiver(receiver, name, outputs[name].element(), outputs[name].shape());
    }
    if (is_rehearsal()) return;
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
  Run::Purpose purpose_;
  bool has_true_arrays_ = true;  ///< A rehearsal skips atomics, and what it copies may never have been written.
  std::set<std::shared_ptr<void>> opaque_;  ///< The handles that hold an Argument, and no array.
  Fuser fuser_{kernel_};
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

Outputs invoke_pipeline(KernelState& kernel, const Matched& arguments, const RunOptions& options,
                        Run::Purpose purpose) {
  try {
    return Pipeline(kernel, options, purpose).run(arguments);
  } catch (const EndOfRehearsal&) {
    return {};
  }
}

}  // namespace kernelc::runtime
