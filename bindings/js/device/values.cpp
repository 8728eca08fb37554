#include "values.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <initializer_list>

#include "kernelc/time_stamps.hpp"

namespace kernelc::binding {
namespace {

using js::Type;
using js::Value;

std::string text_of(Value value) { return value.text(); }
int int_from(Value value) { return static_cast<int>(value.number()); }

std::optional<int> optional_int_from(Value value) {
  return value.type() == Type::number ? std::optional(int_from(value)) : std::nullopt;
}

/// The enumerator at the position of this name.
template <class Enum>
Enum named(Value value, std::initializer_list<std::string_view> names) {
  const std::string name = text_of(value);
  const auto* found = std::ranges::find(names, name);
  if (found == names.end()) throw InternalError(fmt::format("the binding has no setting '{}'", name));
  return static_cast<Enum>(found - names.begin());
}

/// From a list of [name, value].
template <class Convert>
auto map_from(Value pairs, const Convert& convert) {
  std::map<std::string, std::invoke_result_t<Convert, Value>> map;
  for (const Value pair : list_from(pairs, [](Value item) { return item; }))
    map[pair.at(0).text()] = convert(pair.at(1));
  return map;
}

SourceFile source_from(Value source) { return {source["key"].text(), source["text"].text()}; }

LiveKernel::Function function_from(Value function) {
  const Value part = function["part"];
  return {texts_from(function["names"]), source_from(function["source"]),
          part.type() == Type::string ? std::optional(part.text()) : std::nullopt};
}

/// As in ../src/call.ts.
enum class OperandKind { absent, number, boolean, array, vectors };
constexpr std::size_t call_header = 5;

Operand operand_from(OperandKind kind, double value, const Handles& handles) {
  switch (kind) {
    case OperandKind::absent: return {};
    case OperandKind::number: return {Argument::number(value)};
    case OperandKind::boolean: return {value != 0};
    default:
      return {.array = handles.get<FutureArray>(static_cast<Handle>(value)),
              .declares_vectors = kind == OperandKind::vectors};
  }
}

/// Throws if floats would make different time stamps equal. See `large` in ../src/host-arrays.ts.
void refuse_time_stamps(Value large) {
  const std::vector<double> numbers = large["values"].doubles();
  const auto merged = find_merged_time_stamps(numbers);
  if (!merged) return;
  throw CompileError(
      {{.message = fmt::format("{} is read as 32-bit floats, which cannot tell its {} from {}", text_of(large["what"]),
                               numbers[merged->first], numbers[merged->second]),
        .help = "subtract an offset first, set doubles: true, or accept the rounding with a Float32Array"}});
}

Value remark_at(js::Engine engine, const Location& location, const std::string& message) {
  const Value place = engine.object();
  place.set("file", engine.text(location.file));
  place.set("line", engine.number(location.line));
  place.set("column", engine.number(location.column));
  place.set("length", engine.number(location.length));
  place.set("excerpt", engine.text(location.excerpt));
  place.set("excerptColumn", engine.number(location.excerpt_column));
  const Value remark = engine.object();
  remark.set("location", place);
  remark.set("message", engine.text(message));
  return remark;
}

}  // namespace

Constant constant_from(Value value) {
  switch (value.type()) {
    case Type::string: return Constant::string(value.text());
    case Type::null: return {.kind = Constant::Kind::null};
    case Type::undefined: return {.kind = Constant::Kind::undefined};
    case Type::boolean: return Constant::of(value.is_truthy());
    case Type::number: return Constant::of(value.number());
    default: break;
  }
  if (const Value unusable = value["unusable"]; unusable.is_truthy())
    return {.kind = Constant::Kind::function, .text = unusable.text()};
  Constant constant{
      .kind = Constant::Kind::array,
      .items = list_from(value["items"], constant_from),
      .indexing = value["declaresVectors"].is_truthy() ? Indexing::gpujs_vectors : Indexing::gpujs_numbers};
  if (const Value element = value["element"]; element.is_truthy()) constant.element = element_from(element);
  if (const Value typed_array = value["typedArray"]; typed_array.is_truthy()) constant.text = typed_array.text();
  if (const Value keys = value["keys"]; keys.is_truthy()) {
    constant.kind = Constant::Kind::object;
    constant.keys = texts_from(keys);
  }
  return constant;
}

DeviceOptions device_options_from(Value settings) {
  return {.backend = named<Backend>(settings["backend"], {"auto", "fragment", "compute", "webgpu"}),
          .device = optional_int_from(settings["device"])};
}

bool is_file(Value definition) { return definition["entry"].type() == Type::string; }

KernelOptions kernel_options_from(Value definition) {
  KernelOptions options{.precision = precision_from(definition["doubles"]),
                        .bounds = named<Bounds>(definition["bounds"], {"nan", "zero", "clamp", "error"}),
                        .seed = static_cast<std::uint32_t>(definition["seed"].number()),
                        .turn_limit = static_cast<std::uint32_t>(definition["turnLimit"].number()),
                        .tune = named<Tune>(definition["tune"], {"off", "auto", "always", "search"}),
                        .capacity = int_from(definition["capacity"]),
                        .trap_nan = definition["trapNaN"].is_truthy()};
  if (is_file(definition)) {
    options.kernel = definition["entry"].text();
    for (auto& [name, constant] : map_from(definition["constants"], constant_from))
      options.constants[name] = std::move(constant);
  }
  return options;
}

Script script_from(Value definition) {
  if (is_file(definition)) return Script({source_from(definition["source"])});
  const Value injected = definition["injected"];
  return Script(LiveKernel{.name = definition["name"].text(),
                           .source = source_from(definition["source"]),
                           .functions = list_from(definition["functions"], function_from),
                           .native_functions = list_from(definition["nativeFunctions"], function_from),
                           .injected = injected.is_truthy() ? std::optional(source_from(injected)) : std::nullopt,
                           .constants = map_from(definition["constants"], constant_from),
                           .unusable_constants = map_from(definition["unusableConstants"], text_of),
                           .graphical = definition["graphical"].is_truthy()});
}

std::vector<std::string> texts_from(Value list) { return list_from(list, text_of); }

KernelCall call_from(Value record, const Program& program, const Handles& handles) {
  const std::vector<double> numbers = record.doubles();
  const std::size_t count = program.kernel.entry().parameters.size() + program.bound_constants.size();
  if (numbers.size() != call_header + 2 * count) throw InternalError("a call does not fit its kernel");
  Extent sizes{};
  std::ranges::copy_n(numbers.begin() + 2, std::ssize(sizes), sizes.begin());
  KernelCall call{.grid = Grid(std::span(sizes).first(static_cast<std::size_t>(numbers[1]))),
                  .run_number = static_cast<std::uint32_t>(numbers[0])};
  call.operands.reserve(count);
  for (std::size_t at = call_header; at < numbers.size(); at += 2)
    call.operands.push_back(
        operand_from(static_cast<OperandKind>(static_cast<int>(numbers[at])), numbers[at + 1], handles));
  return call;
}

Future object_from(Value keys, Value record, const Handles& handles) {
  const std::vector<double> numbers = record.doubles();
  const std::vector<std::string> names = texts_from(keys);
  if (numbers.size() != call_header + 2 * names.size()) throw InternalError("an object does not fit its keys");
  auto object = std::make_shared<FutureArray>();
  auto& fields = object->fields.emplace();
  for (const std::string& key : names) {
    const std::size_t at = call_header + 2 * fields.size();
    fields.emplace_back(
        key, operand_from(static_cast<OperandKind>(static_cast<int>(numbers[at])), numbers[at + 1], handles));
  }
  return object;
}

Element element_from(Value name) { return element_named(text_of(name)).value(); }

Shape shape_from(Value list) {
  return list_from(list, [](Value size) { return static_cast<std::int64_t>(size.number()); });
}

runtime::Operation operation_from(Value operation) {
  const auto position = std::ranges::find(collective_names, text_of(operation["name"])) - collective_names.begin();
  return {static_cast<Collective>(position), optional_int_from(operation["axis"]),
          precision_from(operation["doubles"])};
}

ArrayForm form_from(Value array) {
  if (const Value large = array["large"]; large.is_truthy()) refuse_time_stamps(large);
  const Value bits = array["wholeBits"];
  const Value booleans = array["booleans"];
  const Value typed_array = array["typedArray"];
  return {element_from(array["element"]), shape_from(array["shape"]), bits.is_truthy() ? int_from(bits) : 0,
          booleans.is_truthy() ? named<Booleans>(booleans, {"none", "some", "all"}) : Booleans::none,
          typed_array.is_truthy() ? typed_array.text() : ""};
}

Value to_js(js::Engine engine, const Diagnostic& diagnostic) {
  constexpr std::array severities{"error", "warning", "remark"};
  const Value object = remark_at(engine, diagnostic.location, diagnostic.message);
  object.set("severity", engine.text(severities.at(static_cast<std::size_t>(diagnostic.severity))));
  object.set("help", engine.text(diagnostic.help));
  const Value notes = engine.array();
  std::size_t count = 0;
  for (const Note& note : diagnostic.notes) notes.set_at(count++, remark_at(engine, note.location, note.message));
  object.set("notes", notes);
  return object;
}

Value to_js(js::Engine engine, const Build& build) {
  const Value object = engine.object();
  object.set("shader", engine.text(build.shader));
  object.set("schedule", engine.text(build.schedule));
  object.set("remarks", to_js(engine, build.remarks));
  return object;
}

Value to_js(js::Engine engine, const std::exception_ptr& error) {
  const auto convert = [&](const std::exception& thrown, const std::vector<Diagnostic>& diagnostics) {
    const Value converted = engine.error(thrown.what());
    converted.set("diagnostics", to_js(engine, diagnostics));
    return converted;
  };
  try {
    std::rethrow_exception(error);
  } catch (const SourceError& thrown) {
    return convert(thrown, thrown.diagnostics());
  } catch (const std::exception& thrown) {
    return convert(thrown, {{.message = thrown.what()}});
  }
}

std::string js_wording(const Remedy& remedy) {
  switch (remedy.setting) {
    case Setting::constant: return fmt::format("the setting constants: {{ {} }}", remedy.first);
    case Setting::argument_type:
      return fmt::format("{} for '{}'", remedy.second == "i32" ? "an Int32Array" : "a typed array", remedy.first);
    case Setting::grid: return "the setting output";
    case Setting::double_precision:
    case Setting::double_data: return "doubles: true";
    case Setting::bounds: return "the setting bounds";
    case Setting::kernel: return "the setting entry";
    case Setting::turn_limit: return "the setting turnLimit";
    case Setting::capacity: return "the setting capacity";
    case Setting::compute_backend: return "backend: 'compute' or 'webgpu'";
    default: return cpp_wording(remedy);  // The others are for calls that the package never makes.
  }
}

}  // namespace kernelc::binding
