#include "stream.hpp"

#include <algorithm>

#include "arrays/rows.hpp"
#include "platform/platform.hpp"

namespace kernelc::binding {
namespace {

Argument argument_for(const Program& program, const Operand& operand, Array array) {
  if (program.is_file) return {std::move(array), Indexing::javascript};
  const bool has_vectors = operand.declares_vectors || operand.array->has_components;
  return {std::move(array), has_vectors ? Indexing::gpujs_vectors : Indexing::gpujs_numbers};
}

Argument argument_for(const Program& program, const Operand& operand) {
  if (!operand.array) return operand.scalar;
  const FutureArray& given = *operand.array;
  if (given.data) return *given.data;
  if (given.fields) {
    Argument::Fields fields;
    for (const auto& [key, field] : *given.fields) fields.emplace_back(key, argument_for(program, field));
    return Argument::object(fields);
  }
  const Argument array = argument_for(program, operand, given.get());
  const bool is_typed = given.typed_array != "Float32Array" || array.type().element == Element::f32;
  return program.tells_arrays_apart && is_typed ? array.as_typed_array(given.typed_array) : array;
}

bool is_known(const Operand& operand) {
  if (!operand.array || operand.array->data) return true;
  if (!operand.array->fields) return operand.array->is_ready && operand.array->array;
  return std::ranges::all_of(*operand.array->fields, [](const auto& field) { return is_known(field.second); });
}

/// The types of an object's parts are added to `parameters`.
std::optional<ParameterType> known_type(const Program& program, const Operand& operand,
                                        std::vector<std::optional<ParameterType>>& parameters) {
  if (!is_known(operand)) return std::nullopt;
  const Argument argument = argument_for(program, operand);
  const auto first_part = static_cast<int>(parameters.size());
  const auto type_of = [&](const Argument& part) {
    ParameterType type = part.type();
    type.shift_fields(first_part);
    if (part.array()) type.last_axis = static_cast<int>(part.array().shape().back());
    return type;
  };
  std::ranges::transform(argument.parts(), std::back_inserter(parameters), type_of);
  return type_of(argument);
}

void run_kernel(const Program& program, const KernelCall& call, const std::vector<Future>& outputs) {
  const Usage& usage = program.usage;
  auto operand = call.operands.begin();
  Arguments arguments;
  arguments.positional.resize(program.kernel.entry().parameters.size());
  for (Argument& argument : arguments.positional) argument = argument_for(program, *operand++);
  RunOptions options{.grid = call.grid, .run_number = call.run_number};
  for (const std::string& name : program.bound_constants) options.constants[name] = argument_for(program, *operand++);
  // Others may share an array, so the kernel changes a copy.
  std::vector<Array> copies;
  for (const int position : usage.changed) {
    Argument& argument = arguments.positional.at(position);
    const Array& copy = copies.emplace_back(argument.array().copy());
    argument = usage.outputs.empty() && !program.is_file ? Argument(copy, Indexing::gpujs_numbers)
                                                         : argument_for(program, call.operands[position], copy);
  }

  const Outputs made = program.kernel.run(arguments, options);
  for (const auto& [name, array] : made) {
    if (std::ranges::count(usage.outputs, name) + std::ranges::count(copies, array) == 0)
      throw ArgumentError("these arguments give the kernel other outputs than it had; make a second kernel for them");
  }
  auto output = outputs.begin();
  for (const std::string& name : usage.outputs) {
    (*output)->array = made[name];
    (*output++)->has_components = std::ssize(made[name].shape()) > call.grid.rank();
  }
  for (std::size_t i = 0; i < copies.size(); ++i) {
    (*output)->array = copies[i];
    (*output++)->has_components = call.operands[usage.changed[i]].array->has_components;
  }
}

/// Any upload makes the array forget this.
void declare(Array& array, const ArrayForm& form) {
  if (form.whole_bits != 0) array.declare_whole(form.whole_bits);
  array.declare_booleans(form.booleans);
}

}  // namespace

const Array& FutureArray::get() const {
  if (!is_ready) throw InternalError("an array was used before it was made");
  if (error) std::rethrow_exception(error);
  return array;
}

Program described(Program program, const KernelCall& call) {
  auto operand = call.operands.begin();
  Signature signature{.grid_rank = call.grid.rank()};
  signature.parameters.resize(program.kernel.entry().parameters.size());
  for (std::size_t i = 0; i < program.kernel.entry().parameters.size(); ++i) {
    auto type = known_type(program, *operand++, signature.parameters);
    signature.parameters[i] = std::move(type);
  }
  const ParameterType any_array{.kind = ParameterType::Kind::array, .rank = call.grid.rank()};
  for (const std::string& name : program.bound_constants)
    signature.bound_constants[name] = known_type(program, *operand++, signature.parameters).value_or(any_array);
  program.usage = infer_usage(program.script, program.kernel.entry(), signature);

  // A thread's own copy of a vector is of no use to a kernel that gives nothing, so its writes are meant for the array.
  bool has_vectors = false;
  for (std::optional<ParameterType>& type : signature.parameters) {
    if (!type || type->indexing != Indexing::gpujs_vectors) continue;
    type->indexing = Indexing::gpujs_numbers;
    has_vectors = true;
  }
  if (!has_vectors) return program;
  Usage writing = infer_usage(program.script, program.kernel.entry(), signature);
  if (writing.outputs.empty() && !writing.changed.empty()) program.usage = std::move(writing);
  return program;
}

Stream::~Stream() {
  executor_->stop();
  device_.cancel();
}

Future Stream::allocate(const ArrayForm& form) {
  auto future = std::make_shared<FutureArray>();
  future->array = device_.empty(form.element, form.shape);
  declare(future->array, form);
  future->has_components = form.element == Element::unorm8;
  future->typed_array = form.typed_array;
  future->is_ready = true;
  return future;
}

Future Stream::upload(const ArrayForm& form, std::span<const std::span<const std::byte>> pieces, When when) {
  Future future = allocate(form);
  Array& array = future->array;
  // The bytes must be copied before this returns. An idle device takes them as fast as a snapshot would.
  if (when == When::now || (executor_->is_idle() && is_device_idle_)) {
    array.upload_pieces(pieces);
    declare(array, form);
    return future;
  }
  HostArray snapshot(form.element, form.shape);
  std::span<std::byte> rest = snapshot.bytes();
  for (const std::span<const std::byte> piece : pieces) {
    if (piece.size() * pieces.size() != snapshot.bytes().size())
      throw ArgumentError("the data does not fill its shape");
    rest = {std::ranges::copy(piece, rest.begin()).out, rest.end()};
  }
  perform(when, [array, snapshot, form]() mutable {
    array.upload_async(std::move(snapshot));
    declare(array, form);
  });
  return future;
}

std::vector<Future> Stream::run(std::shared_ptr<const Program> program, KernelCall call, When when) {
  std::vector<Future> outputs(program->usage.outputs.size() + program->usage.changed.size());
  if (outputs.empty()) throw InternalError("a kernel was run before it was described");
  std::ranges::generate(outputs, [] { return std::make_shared<FutureArray>(); });
  produce(outputs, when, [this, program = std::move(program), call = std::move(call)](const auto& to) {
    is_device_idle_ = false;
    run_kernel(*program, call, to);
  });
  return outputs;
}

/// Like an upload, it is ready at once, so a kernel that takes it can be described with its type.
Future Stream::zeros(Element element, const Shape& shape, When when) {
  auto future = std::make_shared<FutureArray>();
  future->array = device_.empty(element, shape);
  future->is_ready = true;
  perform(when, [array = future->array]() mutable { array.fill(0); });
  return future;
}

Future Stream::zeros_like(Future model, When when) {
  return produce_one(when, [this, model = std::move(model)](FutureArray& made) {
    made.array = device_.zeros(model->get().shape(), model->get().element());
    made.has_components = model->has_components;
  });
}

Future Stream::operate(runtime::Operation operation, Future array, When when) {
  return produce_one(when, [this, operation = std::move(operation), array = std::move(array)](FutureArray& made) {
    is_device_idle_ = false;
    made.array = runtime::apply(operation, array->get());
  });
}

Future Stream::row(Future array, Shape indices, When when) {
  return produce_one(when, [array = std::move(array), indices = std::move(indices)](FutureArray& made) {
    made.array = runtime::copy_of({array->get(), indices});
    made.has_components = array->has_components && made.array.shape().size() > 1;
  });
}

Future Stream::with_row(Future array, Shape indices, std::variant<Future, double> contents, When when) {
  return produce_one(when, [array = std::move(array), indices = std::move(indices),
                            contents = std::move(contents)](FutureArray& made) {
    made.array = array->get().copy();
    made.has_components = array->has_components;
    if (const double* number = std::get_if<double>(&contents)) return runtime::fill_row({made.array, indices}, *number);
    runtime::copy_row({std::get<Future>(contents)->get()}, {made.array, indices});
  });
}

void Stream::settle(Future array, Done done) {
  consume([array = std::move(array)] { static_cast<void>(array->get()); }, std::move(done));
}

void Stream::wait(Future array, Done done) {
  const auto work = [this, array = std::move(array)] {
    array->get().wait();
    is_device_idle_ = true;
  };
  consume(work, std::move(done));
}

void Stream::download(Future array, std::span<std::byte> bytes, Done done) {
  const auto work = [this, array = std::move(array), bytes] {
    array->get().download_bytes(bytes);
    is_device_idle_ = true;
  };
  consume(work, std::move(done));
}

void Stream::submit() {
  if (!held_.empty()) executor_->post(std::exchange(held_, {}));
}

void Stream::drop(std::shared_ptr<const void> object) {
  if (last_ == When::now || object.use_count() > 1) return object.reset();
  std::vector<Executor::Task> tasks;
  tasks.emplace_back([object = std::move(object)] {});
  executor_->post(std::move(tasks));
}

void Stream::perform(When when, Executor::Task task) {
  if (when == When::deferred) {
    last_ = when;
    return held_.push_back(std::move(task));
  }
  if (std::exchange(last_, when) == When::deferred) {
    submit();
    executor_->wait();
  }
  task();
}

void Stream::produce(std::vector<Future> outputs, When when, std::function<void(const std::vector<Future>&)> work) {
  perform(when, [outputs = std::move(outputs), when, work = std::move(work)] {
    try {
      work(outputs);
    } catch (const runtime::NotReady&) {
      throw;  // No array has changed, since arrays are values, so the operation can start again.
    } catch (...) {
      if (when == When::now) throw;
      for (const Future& output : outputs) {
        output->array = {};
        output->error = std::current_exception();
      }
    }
    for (const Future& output : outputs) output->is_ready = true;
  });
}

Future Stream::produce_one(When when, std::function<void(FutureArray&)> work) {
  auto output = std::make_shared<FutureArray>();
  produce({output}, when, [work = std::move(work)](const std::vector<Future>& to) { work(*to.front()); });
  return output;
}

void Stream::consume(std::function<void()> work, Done done) {
  if (!done) return perform(When::now, std::move(work));
  perform(When::deferred, [work = std::move(work), done = std::move(done)] {
    std::exception_ptr error;
    try {
      work();
    } catch (const runtime::NotReady&) {
      throw;
    } catch (...) {
      error = std::current_exception();
    }
    done(error);
  });
  submit();
}

}  // namespace kernelc::binding
