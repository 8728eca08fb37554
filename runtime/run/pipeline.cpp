// Runs a pipeline. Its function is interpreted on the caller's thread, and each kernel that it calls goes to the
// device through a Fuser.
#include <fmt/format.h>

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <utility>

#include "arrays/operations.hpp"
#include "collectives/reduce.hpp"
#include "kernelc/wording.hpp"
#include "run/number_table.hpp"
#include "run/pipeline_arrays.hpp"

namespace kernelc::runtime {

namespace {

/// The position of the argument that an output is, because the kernel changed it in place.
std::optional<std::size_t> changed_argument(const Outputs::Named& output, const Entry& kernel,
                                            const Arguments& arguments) {
  const std::size_t i = std::ranges::find(kernel.parameters, output.first) - kernel.parameters.begin();
  const bool is_changed = i < arguments.positional.size() && arguments.positional[i].array() == output.second;
  return is_changed ? std::optional(i) : std::nullopt;
}

/// Whether no sum of these elements can fail for being past what a double holds exactly.
bool has_safe_sum(DeviceArray& array) {
  if (reduced_element(Reduce::sum, array.element, array.whole_bits()) != Element::i53) return true;
  const int bits =
      info(array.element).is_integer ? static_cast<int>(8 * info(array.element).bytes) : array.whole_bits().load();
  return array.element != Element::i53 && std::ldexp(array.count(), bits) <= std::ldexp(1, DBL_MANT_DIG);
}

class Pipeline final : public PipelineHost {
 public:
  Pipeline(KernelState& kernel, const RunOptions& options, Run::Purpose purpose)
      : kernel_(kernel), device_(Access::device(kernel.device())), options_(options), purpose_(purpose) {}

  Outputs invoke(const Matched& arguments) {
    if (options_.region) throw ArgumentError("a pipeline cannot run on a region of a grid");
    const PipelineValue returned =
        kernel_.script().run_pipeline(kernel_.entry(), values_of(arguments), kernel_.pipeline_constants(), *this);
    fuser_.flush();  // The function has ended, so only what it returned is stored.
    Outputs outputs;
    flatten(returned, "", outputs);
    if (options_.reduce) outputs.arrays = {{"result", reduced(outputs)}};
    deliver(outputs);
    return outputs;
  }

  PipelineValue run(const Entry& kernel, PipelineCall& call, const Location& at) override {
    return at_line<PipelineValue>(
        at, [&] { return call.constants ? run_with_constants(kernel, call) : run_kernel(kernel, call, {}); });
  }

  PipelineValue operate(Collective operation, PipelineValue array, std::optional<int> axis,
                        const Location& at) override {
    return at_line<PipelineValue>(at, [&] {
      const Array values = arrays_.array_of(std::exchange(array, {}), std::string(name_of(operation)));
      return result_of({operation, axis, kernel_.options().precision, at}, values);
    });
  }

  Handle zeros(const Shape& shape, std::optional<Element> element, const Location& at) override {
    return at_line<Handle>(at,
                           [&] { return PipelineArrays::handle_of(device_.zeros(shape, element.value_or(floats()))); });
  }

  Handle copy(const Handle& array, const Location& at) override {
    return at_line<Handle>(at, [&] { return arrays_.copy(array); });
  }

  PipelineValue read(const Handle& element, const Location& at) override {
    return at_line<PipelineValue>(at, [&] { return arrays_.read(element); });
  }

  std::optional<Handle> cell(const Handle& row, const std::string& column, const Location& at) override {
    return at_line<std::optional<Handle>>(at, [&] { return arrays_.cell(row, column); });
  }

  void fill(const Handle& part, double value, const Location& at) override {
    at_line<void>(at, [&] { arrays_.fill(part, value); });
  }

 private:
  [[nodiscard]] bool is_rehearsal() const { return purpose_ == Run::Purpose::rehearsal; }
  [[nodiscard]] Element floats() const {
    return kernel_.options().precision == Precision::double_ ? Element::f64 : Element::f32;
  }

  /// Does what one place in the pipeline asks for, and has any error name that place.
  template <class Result, class Work>
  Result at_line(const Location& at, const Work& work) {
    // The function may loop for ever, and no queued run would end that.
    if (kernel_.device()->shared.cancellations != cancellations_) throw Cancelled();
    try {
      return work();
    } catch (const ArgumentError& error) {
      throw CompileError({{.location = at, .message = error.what()}});
    } catch (const LimitError& error) {
      throw LimitError(fmt::format("{}:{}:{}: {}", at.file, at.line, at.column, error.what()));
    } catch (const RunError& error) {
      std::vector<Diagnostic> faults = error.diagnostics();
      if (const Location& own = faults.front().location; own.line != at.line || own.column != at.column)
        faults.front().notes.push_back({at, "the pipeline needs the result here"});
      throw RunError(std::move(faults));
    }
  }

  [[noreturn]] void refuse(std::string message, std::string help) const {
    throw CompileError(
        {{.location = kernel_.entry().location, .message = std::move(message), .help = std::move(help)}});
  }

  std::vector<PipelineValue> values_of(Matched arguments) {
    arguments.resize(kernel_.entry().parameters.size());
    while (!arguments.empty() && is_absent(arguments.back())) arguments.pop_back();
    std::vector<PipelineValue> values;
    for (std::size_t i = 0; i < arguments.size(); ++i) {
      const std::string& name = kernel_.entry().parameters[i];
      if (is_absent(arguments[i])) {
        throw ArgumentError(fmt::format("the argument '{}' is missing, and a later one is given", name));
      }
      values.push_back(arrays_.value_of(*arguments[i], name));
    }
    return values;
  }

  /// Constants that are on the device are bound, and the others are compiled in.
  PipelineValue run_with_constants(Entry kernel, PipelineCall& call) {
    // The kernel has one stream of random numbers, whatever its constants.
    RunOptions options{.run_number = options_.run_number};
    if (!options.run_number && !is_rehearsal()) options.run_number = kernel_.member(kernel).shaders->runs++;
    Constants constants;
    for (const auto& [name, value] : *call.constants) {
      const auto* constant = std::get_if<Constant>(&value.value);
      constants[name] = constant != nullptr ? *constant : Constant{.kind = Constant::Kind::undefined};
      if (constant == nullptr) options.constants[name] = arrays_.array_of(value, name);
    }
    kernel.constants = std::make_shared<const Constants>(std::move(constants));
    return run_kernel(kernel, call, std::move(options));
  }

  Arguments arguments_of(const Entry& entry, PipelineCall& call, std::vector<PipelineArrays::Passed>& passed) {
    Arguments arguments;
    arguments.positional.reserve(call.arguments.size());
    for (std::size_t i = 0; i < call.arguments.size(); ++i)
      arguments.positional.push_back(arrays_.argument_of(call.arguments[i], entry.parameters[i], passed));
    return arguments;
  }

  /// A whole result has its element type only so that it is exact. Before a kernel changes one, it takes a type that
  /// suits the writes, if that holds its numbers: `Atomics` need i32, and `cdf[i] /= total` needs floats.
  void suit_types_to_writes(const Entry& entry, PipelineCall& call, const RunOptions& options) {
    const auto is_open = [&](const PipelineValue& value) { return arrays_.open_type_of(value).has_value(); };
    if (std::ranges::none_of(call.arguments, is_open)) return;
    const Usage& usage = kernel_.member(entry).shaders->usage();
    std::vector<int> open = usage.changed;
    std::erase_if(open, [&](int i) { return i >= std::ssize(call.arguments) || !is_open(call.arguments[i]); });
    if (open.empty()) return;
    for (const int i : open) {
      const bool takes_atomics = usage.parameters[i].element == Element::i32;
      const bool needs_words = takes_atomics || !kernel_.device()->capabilities().target.has_doubles();
      if (needs_words && arrays_.open_type_of(call.arguments[i]) == Element::i53)
        arrays_.try_to_retype(call.arguments[i], Element::i32);
    }
    std::vector<PipelineArrays::Passed> passed;
    const Arguments arguments = arguments_of(entry, call, passed);
    const auto trial = check_call(kernel_, entry, match_arguments(entry, arguments), options, Run::Purpose::rehearsal);
    for (const int i : open) {
      if (trial.run.variant->plain.reflection().inputs[i].wants_floats)
        arrays_.try_to_retype(call.arguments[i], floats());
    }
  }

  PipelineValue run_kernel(const Entry& entry, PipelineCall& call, RunOptions options) {
    options.grid = call.output ? Grid(*call.output) : grid_for(entry);
    if (!options.run_number) options.run_number = options_.run_number;
    suit_types_to_writes(entry, call, options);
    std::vector<PipelineArrays::Passed> passed;
    const Arguments arguments = arguments_of(entry, call, passed);
    const Matched matched = match_arguments(entry, arguments);
    auto [run, outputs] = check_call(kernel_, entry, matched, options, purpose_);

    const std::size_t own_outputs = run.outputs.size();
    std::vector<PipelineArrays::Passed> changed;
    for (const auto& [name, array] : std::span(outputs.arrays).subspan(own_outputs)) {
      const auto found = std::ranges::find(passed, array, &PipelineArrays::Passed::array);
      if (found == passed.end()) throw InternalError("a kernel changes an array that its pipeline did not pass");
      arrays_.check_change(changed.emplace_back(*found), passed, name);
    }
    run.has_true_inputs = arrays_.are_true();
    // The fuser has no handles to constants, so it must not hold back a run that has some.
    if (!options.constants.empty()) fuser_.flush();
    fuser_.add(std::move(run), matched, outputs);
    if (!options.constants.empty()) fuser_.flush();
    if (outputs.size() > own_outputs) arrays_.note_write();
    for (const PipelineArrays::Passed& array : changed) arrays_.take_change(array);

    if (own_outputs > 0) outputs.arrays.resize(own_outputs);
    if (outputs.size() == 1 && outputs.begin()->first == "result") return {PipelineArrays::handle_of(outputs.result())};
    PipelineValue::Fields fields;
    for (const auto& [name, array] : outputs) fields.push_back({name, {PipelineArrays::handle_of(array)}});
    return {std::move(fields)};
  }

  PipelineValue result_of(Operation operation, const Array& values) {
    const Collective collective = operation.collective;
    const auto rank = static_cast<int>(values.shape().size());
    if (keeps_shape(collective) && operation.axis && *operation.axis != -1 && *operation.axis != rank - 1)
      throw ArgumentError(fmt::format("'{}' works along the last axis, and takes no other", name_of(collective)));
    const bool gives_place = collective == Collective::argmin || collective == Collective::argmax;
    if (!operation.axis && (gives_place || keeps_shape(collective))) operation.axis = -1;

    // The host divides in doubles, as JavaScript does.
    DeviceArray& array = *Access::state(values)->object;
    const bool divides = collective == Collective::mean && !operation.axis && has_safe_sum(array);
    if (divides) operation.collective = Collective::sum;
    const auto count = static_cast<double>(array.count());
    Array result = operation.axis ? Array() : fused(operation.collective, values);
    if (!result) result = applied(operation, values);
    if (!result.shape().empty()) return {PipelineArrays::handle_of(result)};
    const double number = std::get<Constant>(arrays_.read({Access::state(result), {}}).value).number;
    return {Constant::of(divides ? number / count : number)};
  }

  /// The reduction as a part of the run that makes the values, where that gives the same bits. Otherwise, no array.
  Array fused(Collective operation, const Array& values) {
    DeviceArray& array = *Access::state(values)->object;
    const bool is_whole = info(array.element).is_integer || (array.element == Element::f32 && array.whole_bits() != 0);
    if (!is_whole && (array.element != floats() || array.whole_bits() != 0)) return {};
    if (operation == Collective::sum && has_safe_sum(array)) return fuser_.reduce(values, Reduce::sum);
    if (operation != Collective::min && operation != Collective::max) return {};
    return fuser_.reduce(values, operation == Collective::min ? Reduce::min : Reduce::max);
  }

  Array applied(const Operation& operation, const Array& values) {
    fuser_.flush_for(values);
    if (!is_rehearsal()) return apply(operation, values);
    // A rehearsal has left the array unwritten, and a sum of whatever lies there could fail.
    arrays_.note_write();
    const Array stand_in = device_.zeros(values.shape(), values.element());
    Access::state(stand_in)->object->whole_bits() = Access::state(values)->object->whole_bits().load();
    return apply(operation, stand_in);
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

  void flatten(const PipelineValue& value, const std::string& path, Outputs& outputs) {
    const std::string name = path.empty() ? "result" : path;
    const std::string prefix = path.empty() ? "" : path + ".";
    if (const auto* handle = std::get_if<PipelineValue::Handle>(&value.value)) {
      if (handle->shape.empty()) return flatten(arrays_.read(*handle), path, outputs);
      if (arrays_.is_data(*handle))
        refuse(fmt::format("this pipeline returns objects or strings as '{}'", name), "return arrays of numbers");
      outputs.arrays.emplace_back(name, arrays_.array_of(value, name));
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
    if (values.is_split() || answer.is_split()) {
      kernel_.device()->splitter->reduce(*options_.reduce, *from, call, *Access::state(answer)->object);
      return answer;
    }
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
  const std::uint64_t cancellations_ = kernel_.device()->shared.cancellations;
  Fuser fuser_{kernel_};
  PipelineArrays arrays_{kernel_, fuser_, purpose_};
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
    return Pipeline(kernel, options, purpose).invoke(arguments);
  } catch (const EndOfRehearsal&) {
    return {};
  }
}

}  // namespace kernelc::runtime
