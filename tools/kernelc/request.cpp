// Turns the command line into a Request. Here --arg may give a type in place of a value.
#include <fmt/format.h>

#include <algorithm>

#include "inputs.hpp"
#include "kernelc/columns.hpp"
#include "reducer.hpp"

namespace kernelc::command {
namespace {

/// What one --arg or --const says: a type, and perhaps its sizes or its value.
struct Described {
  ParameterType type;
  std::optional<Call::Argument> known{};
  std::optional<Constant> compiled_in{};  ///< For a constant that the host need not bind.
  TableHeader header{};                   ///< Of a constant.
  std::vector<Described> parts{};         ///< Of an object, as Argument::parts().
};

/// An axis of length 0 is one whose length is not given.
Described describe_array(Element element, const Shape& shape, Booleans booleans = Booleans::none) {
  if (shape.size() > 4) throw Error(fmt::format("an array has {} axes, and a kernel takes 1 to 4", shape.size()));
  Described array{{.kind = ParameterType::Kind::array,
                   .element = element,
                   .rank = static_cast<int>(shape.size()),
                   .last_axis = shape.back() <= max_short_axis ? static_cast<int>(shape.back()) : 0,
                   .booleans = booleans}};
  if (std::ranges::count(shape, 0) == 0) array.known = Call::Argument{.shape = shape};
  return array;
}

std::optional<Described> parse_type(const std::string& text) {
  if (text == "bool") return Described{{.scalar = ScalarType::boolean}};
  if (text == "u32") return Described{{.scalar = ScalarType::u32}};
  if (text == "i53") return Described{{.scalar = ScalarType::i53}};
  const std::string name = text.substr(0, text.find('['));
  const auto element = element_named(name);
  if (!element) return std::nullopt;
  if (name == text) return Described{{.scalar = info(*element).is_integer ? ScalarType::i32 : ScalarType::real}};
  Shape shape;
  for (std::size_t at = name.size(); at < text.size(); at = text.find(']', at) + 1) {
    const std::size_t end = text.find(']', at);
    if (text[at] != '[' || end == std::string::npos) {
      throw UsageError(fmt::format("'{}' is not a type\nhelp: write it like u8[][], f32[][4] or f32[512][512]", text));
    }
    shape.push_back(end == at + 1 ? 0 : parse_sizes(text.substr(at + 1, end - at - 1), "an axis of a type")[0]);
  }
  return describe_array(*element, shape);
}

Described describe_columns(Columns columns) {
  std::vector<Described> parts;
  for (Column& column : columns) {
    if (column.type.scalar != ScalarType::boolean) column.type.scalar = Argument::number(column.number).type().scalar;
    column.type.shift_fields(-1);
    parts.push_back({column.type, column.array ? Call::Argument{.shape = column.array->shape()}
                                               : Call::Argument{.values = {column.number}}});
  }
  Described whole = parts.front();
  whole.parts.assign(parts.begin() + 1, parts.end());
  // A kernel that takes a row or a pixel as a whole suits the array only if that has a known length.
  if (const auto& array = columns.front().array; array && array->shape().back() <= max_short_axis)
    whole.type.last_axis = static_cast<int>(array->shape().back());
  // An array of objects has the leading axes of its fields.
  const auto column =
      std::ranges::find_if(whole.parts, [](const Described& part) { return !part.known->shape.empty(); });
  if (column != whole.parts.end() && !columns.front().array)
    whole.known->shape.assign(column->known->shape.begin(), column->known->shape.begin() + whole.type.rank);
  return whole;
}

Described describe(const Data& data, const Options& options, bool is_constant) {
  if (const auto* array = std::get_if<HostArray>(&data))
    return describe_array(array->element(), array->shape(), array->booleans());
  if (const auto* blocks = std::get_if<Blocks>(&data)) return describe_array(blocks->element, blocks->shape);
  if (const auto* columns = std::get_if<Columns>(&data)) return describe_columns(*columns);
  if (is_constant) return {.compiled_in = std::get<Constant>(data)};
  return describe_columns(columns_of(std::get<Constant>(data), options.kernel.precision));
}

Described describe_constant(const LoadedData& data, const std::string& name, const Options& options) {
  Described constant = describe(data.constants.at(name), options, true);
  if (data.headers.contains(name)) constant.header = data.headers.at(name);
  return constant;
}

/// Nothing if the flag has data to read.
std::optional<Described> describe_unread(const Assignment& given, const Options& options, bool is_constant) {
  auto type = parse_type(given.text);
  if (type && (!is_constant || type->type.kind == ParameterType::Kind::array)) return type;
  const auto array = generated(given, options);
  if (array && !is_constant) return describe_array(array->element, array->shape);
  return std::nullopt;
}

/// The flags' files are read once, for all of a script's kernels.
struct Descriptions {
  std::map<std::string, Described> arguments;
  std::map<std::string, Described> constants;
};

/// What the flags give one kernel, by plain names. "NAME" reaches every kernel, and "KERNEL.NAME" overrides it in one.
template <class Map>
Map reaching(const Entry& kernel, const Map& given) {
  Map reached;
  for (const auto& [name, value] : given) {
    if (name.starts_with(kernel.name + ".")) reached.insert_or_assign(name.substr(kernel.name.size() + 1), value);
    if (name.find('.') == std::string::npos) reached.emplace(name, value);
  }
  return reached;
}

/// Puts the types into the signature. Gives the arguments of a Call too, if the flags have every size and scalar.
std::optional<Call> add_inputs(Signature& signature, const Entry& kernel, const Descriptions& given) {
  Call call;
  bool is_known = true;
  const auto add = [&](const Described& input) {
    is_known = is_known && input.known;
    call.arguments.push_back(input.known.value_or(Call::Argument{}));
    return input.type;
  };
  for (const std::string& name : kernel.parameters) {
    const auto found = given.arguments.find(name);
    if (found != given.arguments.end()) {
      signature.parameters.emplace_back(add(found->second));
    } else {
      is_known = is_known && call.arguments.size() >= kernel.required_parameters;
      call.arguments.emplace_back();
      signature.parameters.emplace_back();
    }
  }
  for (std::size_t i = 0; i < kernel.parameters.size(); ++i) {
    if (!given.arguments.contains(kernel.parameters[i])) continue;
    const auto first_part = static_cast<int>(signature.parameters.size());
    signature.parameters[i]->shift_fields(first_part);
    for (const Described& part : given.arguments.at(kernel.parameters[i]).parts)
      signature.parameters.emplace_back(add(part))->shift_fields(first_part);
  }
  for (const auto& [name, constant] : reaching(kernel, given.constants)) {
    if (!constant.header.columns.empty()) signature.constant_headers[name] = constant.header;
    if (constant.compiled_in) {
      signature.constants[name] = *constant.compiled_in;
    } else {
      signature.bound_constants[name] = add(constant);
    }
  }
  return is_known ? std::optional(call) : std::nullopt;
}

Signature signature_from_flags(const Entry& kernel, const Options& options) {
  return {.result = options.kernel.result,
          .results = reaching(kernel, options.kernel.results),
          .precision = options.kernel.precision,
          .bounds = options.kernel.bounds,
          .turn_limit = options.kernel.turn_limit,
          .capacity = options.kernel.capacity,
          .traps_nan = options.kernel.trap_nan};
}

Usage usage_of(const Script& script, const Entry& kernel, const Descriptions& given, const Options& options) {
  Signature signature = signature_from_flags(kernel, options);
  add_inputs(signature, kernel, given);
  return infer_usage(script, kernel, signature);
}

/// A shader's host has each argument in one form, so the reflection should have only the one that the kernel takes.
void keep_one_form(Descriptions& given, const LoadedData& data, const Entry& kernel, const Usage& usage) {
  for (const auto& [name, value] : reaching(kernel, data.arguments)) {
    const auto* columns = std::get_if<Columns>(&value);
    if (columns == nullptr || !columns->front().type.other_form) continue;
    const auto position = std::ranges::find(kernel.parameters, name) - kernel.parameters.begin();
    // The kernel may lack this parameter, or have been given a type of its own for it.
    if (position == std::ssize(kernel.parameters) || !given.arguments.at(name).type.other_form) continue;
    Column array = columns->front();
    array.type.other_form.reset();
    const bool takes_other = std::ranges::count(usage.other_forms, position) != 0;
    given.arguments[name] = describe_columns(takes_other ? other_form_of(*columns) : Columns{array});
  }
}

/// The leading axes of the first array argument, x first, as many as the kernel uses; empty if there are none such.
Shape grid_from_arguments(const Script& script, const Entry& kernel, const Request& request) {
  for (std::size_t i = 0; i < kernel.parameters.size() && !kernel.output_error; ++i) {
    const Shape& shape = request.call->arguments[i].shape;
    if (shape.empty()) continue;
    const int axes = infer_usage(script, kernel, request.signature).thread_axes;
    return axes <= std::ssize(shape) ? Shape(shape.rend() - axes, shape.rend()) : Shape{};
  }
  return {};
}

/// Completes the request's Call with its grid, and the signature to match.
void set_grid(Request& request, const Shape& grid) {
  double cells = 1;
  for (const std::int64_t size : grid) cells *= static_cast<double>(size);
  if (cells > static_cast<double>(max_elements) || std::ranges::max(grid) > max_axis) {
    throw Error(fmt::format("a grid of {} is too large: the limit is {} threads, and {} on one axis",
                            fmt::join(grid, " x "), max_elements, max_axis));
  }
  std::ranges::copy(grid, request.call->output.begin());
  request.call->extent = request.call->output;
  request.signature.grid_rank = static_cast<int>(grid.size());
  for (auto& parameter : request.signature.parameters) {
    if (!parameter) parameter = ParameterType{.kind = ParameterType::Kind::absent};
    parameter->last_axis = 0;  // The Call gives it, and the shader assumes it only if it must.
  }
}

/// `request` has what all the script's kernels share.
Request request_for(const Script& script, const Entry& kernel, Request request, const Descriptions& given,
                    const Options& options) {
  Shape grid = given_grid(kernel, options);
  request.signature = signature_from_flags(kernel, options);
  request.signature.reduce = fused_reduction(options);
  request.signature.grid_rank = static_cast<int>(grid.size());
  request.call = add_inputs(request.signature, kernel, given);
  // A run reduces several outputs one by one, after the kernel.
  if (request.signature.reduce && options.command == check_command &&
      !usage_of(script, kernel, given, options).returns_one_number)
    request.signature.reduce.reset();
  if (request.call && grid.empty()) grid = grid_from_arguments(script, kernel, request);
  if (grid.empty()) request.call.reset();
  if (request.call) set_grid(request, grid);
  if (request.call || request.optimise == Optimise::off) return request;
  throw UsageError(
      fmt::format("{} can be tuned only for known sizes\n"
                  "help: give --size, each scalar's value, and each array as a file or as a type with "
                  "lengths, such as f32[512][512]",
                  call_form(kernel)));
}

/// The kernels that a flag's "NAME" or "KERNEL.NAME" is for, and that NAME. Throws if there is no such KERNEL.
std::pair<std::vector<Entry>, std::string> addressed(const std::vector<Entry>& entries, const std::string& name,
                                                     std::string_view flag) {
  const std::size_t dot = name.rfind('.');
  if (dot == std::string::npos) return {entries, name};
  const auto kernel = std::ranges::find(entries, name.substr(0, dot), &Entry::name);
  if (kernel == entries.end())
    throw Error(fmt::format("{} names '{}', but no kernel '{}' is being compiled", flag, name, name.substr(0, dot)));
  return {{*kernel}, name.substr(dot + 1)};
}

}  // namespace

Shape given_grid(const Entry& kernel, const Options& options) {
  const auto own = options.run.grids.find(kernel.name);
  const Grid& grid = own != options.run.grids.end() ? own->second : options.run.grid;
  return grid.empty() ? kernel.output : Shape(grid.sizes().begin(), grid.sizes().end());
}

Usage usage_with(const Script& script, const Entry& kernel, const LoadedData& data, const Options& options) {
  Descriptions given;
  for (const auto& [name, value] : data.arguments) given.arguments[name] = describe(value, options, false);
  for (const auto& [name, value] : data.constants) given.constants[name] = describe_constant(data, name, options);
  return usage_of(script, kernel, given, options);
}

std::vector<Request> requests_for(const Script& script, const std::vector<Entry>& entries, const Options& options) {
  for (const Assignment& flag : options.arguments) {
    const auto [kernels, name] = addressed(entries, flag.name, "--arg");
    require_parameter(kernels, name, "--arg");
  }
  for (const auto& [name, type] : options.kernel.results) addressed(entries, name, "--result-type");
  Request common{.target = target_named(options.target).value(),
                 .keep_ir = options.emit == Emit::ir,
                 .ir_after = options.after_pass};
  const Tune tune = options.tune.value_or(options.explain ? Tune::automatic : Tune::off);
  if (tune != Tune::off) common.optimise = tune == Tune::always ? Optimise::always : Optimise::if_faster;
  common.target.rgba8 = options.device.rgba8;
  if (common.target.rgba8 && common.target.stage != Stage::fragment)
    throw UsageError("--packing rgba8 is for --target fragment and webgl2");

  Descriptions given;
  LoadedData data;
  for (const bool is_constant : {false, true}) {
    for (const Assignment& flag : is_constant ? options.constants : options.arguments) {
      std::optional<Described> described = describe_unread(flag, options, is_constant);
      if (!described) {
        const Data& value = data.load(flag, options, is_constant);
        described = is_constant ? describe_constant(data, flag.name, options) : describe(value, options, false);
      }
      (is_constant ? given.constants : given.arguments)[flag.name] = *described;
    }
  }
  const auto has_columns = [](const auto& argument) { return std::holds_alternative<Columns>(argument.second); };
  std::vector<Request> requests;
  for (const Entry& entry : entries) {
    Descriptions own{.arguments = reaching(entry, given.arguments), .constants = given.constants};
    if (options.command == compile_command && std::ranges::any_of(data.arguments, has_columns))
      keep_one_form(own, data, entry, usage_of(script, entry, own, options));
    const bool is_kernel = entry.kind == Entry::Kind::kernel;
    requests.push_back(is_kernel ? request_for(script, entry, common, own, options) : Request{});
  }
  return requests;
}

}  // namespace kernelc::command
