#include "values.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <initializer_list>

#include "kernelc/time_stamps.hpp"

namespace kernelc::addon {
namespace {

std::string text_of(const Napi::Value& value) { return value.As<Napi::String>(); }

/// The enumerator at the position of this name.
template <class Enum>
Enum named(const Napi::Value& value, std::initializer_list<std::string_view> names) {
  const std::string name = text_of(value);
  const auto* found = std::ranges::find(names, name);
  if (found == names.end()) throw InternalError(fmt::format("the addon has no setting '{}'", name));
  return static_cast<Enum>(found - names.begin());
}

template <class Convert>
auto list_from(const Napi::Value& value, const Convert& convert) {
  const auto array = value.As<Napi::Array>();
  std::vector<std::invoke_result_t<Convert, Napi::Value>> items(array.Length());
  for (std::uint32_t i = 0; i < items.size(); ++i) items[i] = convert(array.Get(i));
  return items;
}

/// From a list of [name, value].
template <class Convert>
auto map_from(const Napi::Value& value, const Convert& convert) {
  std::map<std::string, std::invoke_result_t<Convert, Napi::Value>> map;
  for (const Napi::Object& pair : list_from(value, [](const Napi::Value& item) { return item.As<Napi::Object>(); }))
    map[text_of(pair.Get(0U))] = convert(pair.Get(1U));
  return map;
}

SourceFile source_from(const Napi::Value& value) {
  const auto source = value.As<Napi::Object>();
  return {text_of(source.Get("key")), text_of(source.Get("text"))};
}

LiveKernel::Function function_from(const Napi::Value& value) {
  const auto function = value.As<Napi::Object>();
  const Napi::Value part = function.Get("part");
  return {texts_from(function.Get("names")), source_from(function.Get("source")),
          part.IsString() ? std::optional(text_of(part)) : std::nullopt};
}

/// As in ../../src/call.ts.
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

/// Throws if floats would make different time stamps equal. See `large` in ../../src/host-arrays.ts.
void refuse_time_stamps(const Napi::Object& large) {
  const auto numbers = large.Get("values").As<Napi::Float64Array>();
  const auto merged = find_merged_time_stamps({numbers.Data(), numbers.ElementLength()});
  if (!merged) return;
  throw CompileError(
      {{.message = fmt::format("{} is read as 32-bit floats, which cannot tell its {} from {}",
                               text_of(large.Get("what")), numbers[merged->first], numbers[merged->second]),
        .help = "subtract an offset first, set doubles: true, or accept the rounding with a Float32Array"}});
}

Napi::Object remark_at(Napi::Env env, const Location& location, const std::string& message) {
  auto place = Napi::Object::New(env);
  place["file"] = location.file;
  place["line"] = location.line;
  place["column"] = location.column;
  place["length"] = location.length;
  place["excerpt"] = location.excerpt;
  place["excerptColumn"] = location.excerpt_column;
  auto remark = Napi::Object::New(env);
  remark["location"] = place;
  remark["message"] = message;
  return remark;
}

}  // namespace

Constant constant_from(const Napi::Value& value) {
  if (value.IsString()) return Constant::string(text_of(value));
  if (value.IsNull() || value.IsUndefined())
    return {.kind = value.IsNull() ? Constant::Kind::null : Constant::Kind::undefined};
  if (value.IsBoolean()) return Constant::of(value.As<Napi::Boolean>().Value());
  if (value.IsNumber()) return Constant::of(value.As<Napi::Number>().DoubleValue());
  const auto collection = value.As<Napi::Object>();
  if (collection.Has("unusable"))
    return {.kind = Constant::Kind::function, .text = text_of(collection.Get("unusable"))};
  Constant constant{
      .kind = Constant::Kind::array,
      .items = list_from(collection.Get("items"), constant_from),
      .indexing = collection.Get("declaresVectors").ToBoolean() ? Indexing::gpujs_vectors : Indexing::gpujs_numbers};
  if (collection.Has("element")) constant.element = element_from(collection.Get("element"));
  if (collection.Has("typedArray")) constant.text = text_of(collection.Get("typedArray"));
  if (collection.Has("keys")) {
    constant.kind = Constant::Kind::object;
    constant.keys = texts_from(collection.Get("keys"));
  }
  return constant;
}

DeviceOptions device_options_from(const Napi::Object& settings) {
  DeviceOptions options{.backend = named<Backend>(settings.Get("backend"), {"auto", "fragment", "compute", "webgpu"})};
  if (settings.Get("device").IsNumber()) options.device = settings.Get("device").As<Napi::Number>().Int32Value();
  return options;
}

KernelOptions kernel_options_from(const Napi::Object& definition) {
  return {.precision = definition.Get("doubles").ToBoolean() ? Precision::double_ : Precision::single,
          .bounds = named<Bounds>(definition.Get("bounds"), {"nan", "zero", "clamp", "error"}),
          .seed = definition.Get("seed").As<Napi::Number>().Uint32Value(),
          .tune = named<Tune>(definition.Get("tune"), {"off", "auto", "always", "search"}),
          .capacity = definition.Get("capacity").As<Napi::Number>().Int32Value(),
          .trap_nan = definition.Get("trapNaN").ToBoolean()};
}

LiveKernel live_kernel_from(const Napi::Object& definition) {
  const Napi::Value injected = definition.Get("injected");
  return {.name = text_of(definition.Get("name")),
          .source = source_from(definition.Get("source")),
          .functions = list_from(definition.Get("functions"), function_from),
          .native_functions = list_from(definition.Get("nativeFunctions"), function_from),
          .injected = injected.IsObject() ? std::optional(source_from(injected)) : std::nullopt,
          .constants = map_from(definition.Get("constants"), constant_from),
          .unusable_constants = map_from(definition.Get("unusableConstants"), text_of),
          .graphical = definition.Get("graphical").ToBoolean()};
}

std::vector<std::string> texts_from(const Napi::Value& list) { return list_from(list, text_of); }

KernelCall call_from(const Napi::Value& record, const Program& program, const Handles& handles) {
  const auto numbers = record.As<Napi::Float64Array>();
  const std::size_t count = program.kernel.entry().parameters.size() + program.bound_constants.size();
  if (numbers.ElementLength() != call_header + 2 * count) throw InternalError("a call does not fit its kernel");
  Extent sizes{};
  std::ranges::copy_n(&numbers[2], std::ssize(sizes), sizes.begin());
  KernelCall call{.grid = Grid(std::span(sizes).first(static_cast<std::size_t>(numbers[1]))),
                  .run_number = static_cast<std::uint32_t>(numbers[0])};
  call.operands.reserve(count);
  for (std::size_t at = call_header; at < numbers.ElementLength(); at += 2)
    call.operands.push_back(
        operand_from(static_cast<OperandKind>(static_cast<int>(numbers[at])), numbers[at + 1], handles));
  return call;
}

Future object_from(const Napi::Value& keys, const Napi::Value& record, const Handles& handles) {
  const auto numbers = record.As<Napi::Float64Array>();
  const std::vector<std::string> names = texts_from(keys);
  if (numbers.ElementLength() != call_header + 2 * names.size()) throw InternalError("an object does not fit its keys");
  auto object = std::make_shared<FutureArray>();
  auto& fields = object->fields.emplace();
  for (const std::string& key : names) {
    const std::size_t at = call_header + 2 * fields.size();
    fields.emplace_back(
        key, operand_from(static_cast<OperandKind>(static_cast<int>(numbers[at])), numbers[at + 1], handles));
  }
  return object;
}

std::span<std::byte> bytes_from(const Napi::Value& view) {
  // The wrapper's ArrayBuffer() would refuse a SharedArrayBuffer.
  void* data = nullptr;
  if (napi_get_typedarray_info(view.Env(), view, nullptr, nullptr, &data, nullptr, nullptr) != napi_ok)
    throw Napi::Error::New(view.Env());
  return {static_cast<std::byte*>(data), view.As<Napi::TypedArray>().ByteLength()};
}

Element element_from(const Napi::Value& name) { return element_named(text_of(name)).value(); }

Shape shape_from(const Napi::Value& list) {
  return list_from(list, [](const Napi::Value& size) { return size.As<Napi::Number>().Int64Value(); });
}

runtime::Operation operation_from(const Napi::Object& operation) {
  const auto position = std::ranges::find(collective_names, text_of(operation.Get("name"))) - collective_names.begin();
  const Napi::Value axis = operation.Get("axis");
  return {static_cast<Collective>(position),
          axis.IsNumber() ? std::optional(axis.As<Napi::Number>().Int32Value()) : std::nullopt,
          operation.Get("doubles").ToBoolean() ? Precision::double_ : Precision::single};
}

Upload upload_from(const Napi::Object& array) {
  const auto piece_from = [](const Napi::Value& view) { return std::span<const std::byte>(bytes_from(view)); };
  if (const Napi::Value large = array.Get("large"); large.IsObject()) refuse_time_stamps(large.As<Napi::Object>());
  const Napi::Value bits = array.Get("wholeBits");
  const Napi::Value booleans = array.Get("booleans");
  return {element_from(array.Get("element")),
          shape_from(array.Get("shape")),
          list_from(array.Get("pieces"), piece_from),
          bits.IsNumber() ? bits.As<Napi::Number>().Int32Value() : 0,
          booleans.IsString() ? named<Booleans>(booleans, {"none", "some", "all"}) : Booleans::none,
          array.Has("typedArray") ? text_of(array.Get("typedArray")) : ""};
}

Napi::Value to_js(Napi::Env env, const Diagnostic& diagnostic) {
  Napi::Object object = remark_at(env, diagnostic.location, diagnostic.message);
  object["severity"] = diagnostic.severity == Severity::error ? "error" : "warning";
  object["help"] = diagnostic.help;
  auto notes = Napi::Array::New(env);
  for (const Note& note : diagnostic.notes) notes.Set(notes.Length(), remark_at(env, note.location, note.message));
  object["notes"] = notes;
  return object;
}

Napi::Value to_js(Napi::Env env, const std::exception_ptr& error) {
  try {
    std::rethrow_exception(error);
  } catch (const Napi::Error& thrown) {
    return thrown.Value();
  } catch (const std::exception& thrown) {
    const auto* placed = dynamic_cast<const SourceError*>(&thrown);
    const Napi::Object converted = Napi::Error::New(env, thrown.what()).Value();
    converted.Set("diagnostics", to_js(env, placed != nullptr ? placed->diagnostics()
                                                              : std::vector<Diagnostic>{{.message = thrown.what()}}));
    return converted;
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
    case Setting::capacity: return "the setting capacity";
    case Setting::compute_backend: return "backend: 'compute' or 'webgpu'";
    default: return cpp_wording(remedy);  // The others are for calls that the package never makes.
  }
}

}  // namespace kernelc::addon
