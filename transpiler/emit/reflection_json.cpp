#include <algorithm>
#include <nlohmann/json.hpp>

#include "kernelc/export.hpp"

namespace kernelc {
namespace {

using Json = nlohmann::ordered_json;

/// `names` are in the order of the enumeration.
template <class Enum>
const char* json_name(Enum value, std::initializer_list<const char*> names) {
  if (static_cast<std::size_t>(value) >= names.size()) throw InternalError("a value has no name in JSON");
  return names.begin()[static_cast<std::size_t>(value)];
}

const char* kind_name(const ParameterType& type) {
  return json_name(type.kind, {"scalar", "vector", "array", "absent", "null", "object", "unusable"});
}

/// "i32", "u8[][]", "unorm8[][][4]".
std::string type_text(const ParameterType& type) {
  if (type.kind >= ParameterType::Kind::absent) return kind_name(type);
  const bool is_array = type.kind == ParameterType::Kind::array;
  std::string text(is_array ? info(type.element).name : json_name(type.scalar, {"bool", "f32", "i32", "u32", "i53"}));
  if (type.kind == ParameterType::Kind::scalar) return text;
  for (int axis = 1; is_array && axis < type.rank; ++axis) text += "[]";
  return text + "[" + (type.last_axis > 0 ? std::to_string(type.last_axis) : "") + "]";
}

}  // namespace

// nlohmann finds each to_json() in the namespace of its type, so these are static and not in the unnamed one.
static void to_json(Json& json, const Quantity& quantity) {
  json = {{"kind", json_name(quantity.kind, {"scalar", "length", "output", "origin", "extent", "first_cell",
                                             "window_rows", "last_row", "rows_skipped", "first_invocation", "seed",
                                             "run", "zero", "pool_offset", "sample_scale", "sample_bias"})},
          {"input", quantity.input},
          {"axis", quantity.axis}};
}

static void to_json(Json& json, const Input& input) {
  const ParameterType& type = input.type;
  json = {{"name", input.name},
          {"origin", json_name(input.origin, {"parameter", "field", "constant", "table"})},
          {"kind", kind_name(type)},
          {"type", type_text(type)}};
  if (type.kind == ParameterType::Kind::array) {
    json.update({{"element", info(type.element).name},
                 {"rank", type.rank},
                 {"last_axis", type.last_axis},
                 {"changed", input.changed}});
  }
  if (input.origin == Input::Origin::table) {
    std::vector<std::uint32_t> words(divide_up(input.data.size(), 4));
    std::ranges::copy(input.data, reinterpret_cast<std::byte*>(words.data()));
    json["words"] = words;
  }
}

static void to_json(Json& json, const Output& output) {
  json = {{"name", output.name},
          {"element", info(output.element).name},
          {"components", output.components},
          {"words", output.words()}};
}

static void to_json(Json& json, const Binding& binding) {
  json = {{"kind", json_name(binding.kind,
                             {"input", "pool", "sampled", "sampler", "output", "status", "log", "scratch", "texels"})},
          {"name", binding.name},
          {"index", binding.index}};
  if (binding.kind == Binding::Kind::pool) json["pooled"] = binding.pooled;
}

static void to_json(Json& json, const Uniform& uniform) {
  json = {{"name", uniform.name},
          {"type", json_name(uniform.type, {"i32", "u32", "f32", "f64", "two_words"})},
          {"source", uniform.source},
          {"offset", uniform.offset}};
}

/// An infinite bound becomes null.
static void to_json(Json& json, const Assumption& assumption) {
  json = {{"quantity", assumption.quantity}, {"low", assumption.low}, {"high", assumption.high}};
}

static void to_json(Json& json, const Message::Piece& piece) {
  json = piece.value ? Json{{"value", *piece.value}} : Json{{"text", piece.text}};
  if (piece.shown_if) json["shown_if"] = *piece.shown_if;
  if (piece.decimals) json["decimals"] = *piece.decimals;
  if (!piece.strings.empty()) json["strings"] = piece.strings;
}

static void to_json(Json& json, const FaultSite& site) {
  const Location& at = site.location;
  json = {{"file", at.file},     {"line", at.line},         {"column", at.column},
          {"length", at.length}, {"message", site.message}, {"help", site.help}};
  if (!site.own) return;
  json["pieces"] = site.own->pieces;
  json["values"] = Json::array();
  for (const Uniform::Type type : site.own->values)
    json["values"].push_back(json_name(type, {"i32", "u32", "f32", "f64"}));
}

std::string reflection_json(const Reflection& reflection, int indent) {
  const Json json = {{"inputs", reflection.inputs},
                     {"outputs", reflection.outputs},
                     {"bindings", reflection.bindings},
                     {"uniforms", reflection.uniforms},
                     {"uniform_bytes", reflection.uniform_bytes},
                     {"assumptions", reflection.assumptions},
                     {"faults", reflection.faults},
                     {"grid_rank", reflection.grid_rank},
                     {"texture_row", reflection.texture_row},
                     {"workgroup", reflection.workgroup},
                     {"cells_per_group", reflection.cells_per_group},
                     {"fixed_groups", reflection.fixed_groups}};
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

}  // namespace kernelc
