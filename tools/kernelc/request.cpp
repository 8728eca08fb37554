#include "request.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "inputs.hpp"
#include "kernelc/argument.hpp"

namespace kernelc::command {
namespace {

constexpr std::array<std::pair<std::string_view, ScalarType>, 6> scalar_types{{
    {"bool", ScalarType::boolean},
    {"f32", ScalarType::real},
    {"f64", ScalarType::real},
    {"i32", ScalarType::i32},
    {"u32", ScalarType::u32},
    {"i53", ScalarType::i53},
}};

/// An axis of length 0 is one whose length is not given.
Described describe_array(Element element, const Shape& shape) {
  if (shape.size() > 4) throw Error(fmt::format("an array has {} axes, and a kernel takes 1 to 4", shape.size()));
  Described array{{.kind = ParameterType::Kind::array,
                   .element = element,
                   .rank = static_cast<int>(shape.size()),
                   .last_axis = shape.back() <= max_short_axis ? static_cast<int>(shape.back()) : 0}};
  if (std::ranges::count(shape, 0) == 0) array.known = Call::Argument{.shape = shape};
  return array;
}

std::optional<Described> parse_type(const std::string& text) {
  const std::string name = text.substr(0, text.find('['));
  const auto element = element_named(name);
  if (name == text) {
    for (const auto& [word, scalar] : scalar_types) {
      if (word == name) return Described{{.scalar = scalar}};
    }
    if (element) return Described{{.scalar = info(*element).is_integer ? ScalarType::i32 : ScalarType::real}};
  }
  if (!element) return std::nullopt;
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

Described describe(const Value& value) {
  if (const auto* array = std::get_if<HostArray>(&value)) return describe_array(array->element(), array->shape());
  const Argument scalar = to_argument(std::get<Constant>(value));
  return {scalar.type(), Call::Argument{.values = scalar.values()}};
}

Described describe_argument(const Assignment& given, const Options& options) {
  if (const auto type = parse_type(given.text)) return *type;
  if (const auto shape = random_shape(given.text)) {
    return describe_array(element_asked_for(given.name, options).value_or(Element::f32), *shape);
  }
  return describe(load_argument(given, options));
}

/// "NAME" reaches every kernel, and "KERNEL.NAME" overrides it in one.
template <class T>
std::map<std::string, T> reaching(const Entry& kernel, const std::map<std::string, T>& all) {
  const std::string prefix = kernel.name + ".";
  std::map<std::string, T> reached;
  for (const auto& [name, value] : all) {
    if (name.starts_with(prefix)) reached.insert_or_assign(name.substr(prefix.size()), value);
    if (name.find('.') == std::string::npos) reached.emplace(name, value);
  }
  return reached;
}

}  // namespace

RequestBuilder::RequestBuilder(const Options& options, const std::string& default_target)
    : options_(options), target_(target_named(options.target.empty() ? default_target : options.target).value()) {
  target_.rgba8 = options.rgba8;
  if (target_.rgba8 && target_.stage != Stage::fragment) {
    throw UsageError("--packing rgba8 is for --target fragment and webgl2");
  }
  for (const Assignment& given : options.arguments) arguments_[given.name] = describe_argument(given, options);
  for (const Assignment& given : options.constants) {
    if (const auto type = parse_type(given.text); type && type->type.kind == ParameterType::Kind::array) {
      bound_constants_[given.name] = *type;
      continue;
    }
    const Value value = load_constant(given, options);
    const auto* array = std::get_if<HostArray>(&value);
    if (array != nullptr && array->size() > max_inline_constant) {
      bound_constants_[given.name] = describe(value);
    } else {
      constants_[given.name] = array != nullptr ? constant_of(*array) : std::get<Constant>(value);
    }
  }
}

Signature RequestBuilder::signature(const Entry& kernel) const {
  Signature signature{.constants = reaching(kernel, constants_),
                      .grid_rank = static_cast<int>(size_for(kernel.name, options_).size()),
                      .result = options_.result,
                      .precision = options_.precision,
                      .bounds = options_.bounds,
                      .reduce = options_.reduce,
                      .turn_limit = options_.turn_limit};
  for (const auto& [name, array] : reaching(kernel, bound_constants_)) signature.bound_constants[name] = array.type;
  for (const std::string& name : kernel.parameters) {
    const auto given = arguments_.find(name);
    signature.parameters.push_back(given == arguments_.end() ? std::nullopt : std::optional(given->second.type));
  }
  return signature;
}

/// Nothing unless the flags give every size and scalar. If they do, `signature` is completed to match.
std::optional<Call> RequestBuilder::call(const Script& script, const Entry& kernel, Signature& signature) const {
  Call call;
  for (const std::string& name : kernel.parameters) {
    const auto given = arguments_.find(name);
    const bool takes_default = given == arguments_.end() && call.arguments.size() >= kernel.required_parameters;
    if (!takes_default && (given == arguments_.end() || !given->second.known)) return std::nullopt;
    call.arguments.push_back(takes_default ? Call::Argument{} : *given->second.known);
  }
  Shape grid = size_for(kernel.name, options_);
  if (grid.empty()) grid = kernel.output;
  const auto first_array = std::ranges::find_if(call.arguments, [](const auto& given) { return !given.shape.empty(); });
  if (grid.empty() && first_array != call.arguments.end() && !kernel.output_error) {
    const Shape& shape = first_array->shape;
    const std::size_t axes = infer_usage(script, kernel, signature).thread_axes;
    if (axes <= shape.size()) grid.assign(shape.rend() - static_cast<std::ptrdiff_t>(axes), shape.rend());
  }
  if (grid.empty()) return std::nullopt;
  for (const auto& [name, array] : reaching(kernel, bound_constants_)) {
    if (!array.known) return std::nullopt;
    call.arguments.push_back(*array.known);
  }

  double cells = 1;
  for (const std::int64_t size : grid) cells *= static_cast<double>(size);
  if (cells > static_cast<double>(max_elements) || std::ranges::max(grid) > max_axis) {
    throw Error(fmt::format("a grid of {} is too large: the limit is {} threads, and {} on one axis",
                            fmt::join(grid, " x "), max_elements, max_axis));
  }
  std::ranges::copy(grid, call.output.begin());
  call.extent = call.output;
  signature.grid_rank = static_cast<int>(grid.size());
  for (auto& parameter : signature.parameters) {
    if (!parameter) parameter = ParameterType{.kind = ParameterType::Kind::absent};
    parameter->last_axis = 0;  // The Call gives it, and the shader assumes it only if it must.
  }
  return call;
}

Request RequestBuilder::build(const Script& script, const Entry& kernel) const {
  Request request{.signature = signature(kernel), .target = target_, .keep_ir = options_.emit == Emit::ir};
  request.call = call(script, kernel, request.signature);
  if (options_.tune ? *options_.tune == Tune::off : !options_.explain) return request;
  if (!request.call) {
    throw UsageError(
        fmt::format("{} can be tuned only for known sizes\n"
                    "help: give --size, each scalar's value, and each array as a file or as a type with "
                    "lengths, such as f32[512][512]",
                    call_form(kernel)));
  }
  request.schedule = 0;
  request.force_schedule = options_.tune == Tune::always;
  return request;
}

std::string spell(const ParameterType& type) {
  if (type.kind == ParameterType::Kind::absent) return "absent";
  const bool is_array = type.kind == ParameterType::Kind::array;
  const auto* const scalar =
      std::ranges::find_if(scalar_types, [&](auto entry) { return entry.second == type.scalar; });
  std::string text(is_array ? info(type.element).name : scalar->first);
  if (type.kind == ParameterType::Kind::scalar) return text;
  for (int axis = 1; is_array && axis < type.rank; ++axis) text += "[]";
  return text + (type.last_axis > 0 ? fmt::format("[{}]", type.last_axis) : "[]");
}

}  // namespace kernelc::command
