#include "reports.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "request.hpp"

namespace kernelc::command {
namespace {

using Json = nlohmann::ordered_json;

/// `names` are in the order of the enumeration.
template <class Enum>
const char* name(Enum value, std::initializer_list<const char*> names) {
  if (static_cast<std::size_t>(value) >= names.size()) throw InternalError("a value has no name in JSON");
  return names.begin()[static_cast<std::size_t>(value)];
}

std::string dump(const Json& json, int indent = 2) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace) + (indent < 0 ? "" : "\n");
}

Json placed(const Location& at, const Json& fields) {
  Json json = {{"file", at.file}, {"line", at.line}, {"column", at.column}, {"length", at.length}};
  json.update(fields);
  return json;
}

template <class T>
Json list_of(const std::vector<T>& items);

Json json_of(const Note& note) { return placed(note.location, {{"message", note.message}}); }

Json json_of(const Diagnostic& diagnostic) {
  return placed(diagnostic.location, {{"severity", name(diagnostic.severity, {"error", "warning", "remark"})},
                                      {"message", diagnostic.message},
                                      {"help", diagnostic.help},
                                      {"notes", list_of(diagnostic.notes)}});
}

Json json_of(const CheckedEntry& checked) {
  const Entry& entry = checked.entry;
  return {{"name", entry.name},
          {"kind", name(entry.kind, {"kernel", "pipeline"})},
          {"file", entry.location.file},
          {"line", entry.location.line},
          {"parameters", entry.parameters},
          {"output", entry.output},
          {"ok", checked.ok}};
}

Json json_of(const DeviceInfo& device) {
  const Limits& limits = device.limits;
  return {{"number", device.number},
          {"name", device.name},
          {"backend", name_of(device.backend)},
          {"driver", device.driver},
          {"software", device.software},
          {"limits",
           {{"array_bytes", limits.array_bytes},
            {"texture_2d", limits.texture_2d},
            {"texture_3d", limits.texture_3d},
            {"bindings", limits.bindings},
            {"workgroup_invocations", limits.workgroup_invocations},
            {"shared_bytes", limits.shared_bytes},
            {"loop_turns", limits.loop_turns},
            {"doubles", limits.doubles},
            {"filters_f32", limits.filters_f32}}}};
}

Json json_of(const Quantity& quantity) {
  return {{"kind", name(quantity.kind, {"scalar", "length", "output", "origin", "extent", "first_invocation", "seed",
                                        "run", "zero", "pool_offset", "sample_scale", "sample_bias"})},
          {"input", quantity.input},
          {"axis", quantity.axis}};
}

Json json_of(const Input& input) {
  const ParameterType& type = input.type;
  Json json = {{"name", input.name},
               {"origin", name(input.origin, {"parameter", "constant", "table"})},
               {"kind", name(type.kind, {"scalar", "vector", "array", "absent"})},
               {"type", spell(type)}};
  if (type.kind == ParameterType::Kind::array) {
    json.update({{"element", info(type.element).name},
                 {"rank", type.rank},
                 {"last_axis", type.last_axis},
                 {"changed", input.changed}});
  }
  if (input.origin == Input::Origin::table) {
    std::vector<std::uint32_t> words((input.data.size() + 3) / 4);
    std::ranges::copy(input.data, reinterpret_cast<std::byte*>(words.data()));
    json["words"] = words;
  }
  return json;
}

Json json_of(const Output& output) {
  return {{"name", output.name},
          {"element", info(output.element).name},
          {"components", output.components},
          {"words", output.words()}};
}

Json json_of(const Binding& binding) {
  Json json = {{"kind", name(binding.kind, {"input", "pool", "sampled", "sampler", "output", "status", "scratch"})},
               {"name", binding.name},
               {"index", binding.index}};
  if (binding.kind == Binding::Kind::pool) json["pooled"] = binding.pooled;
  return json;
}

Json json_of(const Uniform& uniform) {
  return {{"name", uniform.name},
          {"type", name(uniform.type, {"i32", "u32", "f32", "f64", "two_words"})},
          {"source", json_of(uniform.source)},
          {"offset", uniform.offset}};
}

/// An infinite bound becomes null.
Json json_of(const Assumption& assumption) {
  return {{"quantity", json_of(assumption.quantity)}, {"low", assumption.low}, {"high", assumption.high}};
}

Json json_of(const FaultSite& site) { return placed(site.location, {{"message", site.message}, {"help", site.help}}); }

template <class T>
Json list_of(const std::vector<T>& items) {
  Json list = Json::array();
  for (const T& item : items) list.push_back(json_of(item));
  return list;
}

}  // namespace

std::string to_json(const std::vector<CheckedEntry>& entries, const std::vector<Diagnostic>& diagnostics) {
  return dump({{"ok", std::ranges::count(diagnostics, Severity::error, &Diagnostic::severity) == 0},
               {"kernels", list_of(entries)},
               {"diagnostics", list_of(diagnostics)}});
}

std::string to_json(const Timings& timings) {
  return dump({{"device", timings.device.name},
               {"driver", timings.device.driver},
               {"software", timings.device.software},
               {"backend", name_of(timings.device.backend)},
               {"schedule", timings.schedule},
               {"compile_ms", timings.compile_ms},
               {"transpile_ms", timings.transpile_ms},
               {"median_ms", timings.median_ms},
               {"min_ms", timings.min_ms},
               {"queued_ms", timings.queued_ms},
               {"runs", timings.runs}});
}

std::string to_json(const DeviceList& list) {
  return dump({{"devices", list_of(list.devices)}, {"problems", list.problems}});
}

std::string to_json(const Reflection& reflection, int indent) {
  return dump({{"inputs", list_of(reflection.inputs)},
               {"outputs", list_of(reflection.outputs)},
               {"bindings", list_of(reflection.bindings)},
               {"uniforms", list_of(reflection.uniforms)},
               {"uniform_bytes", reflection.uniform_bytes},
               {"assumptions", list_of(reflection.assumptions)},
               {"faults", list_of(reflection.faults)},
               {"grid_rank", reflection.grid_rank},
               {"texture_row", reflection.texture_row},
               {"workgroup", reflection.workgroup},
               {"cells_per_group", reflection.cells_per_group},
               {"fixed_groups", reflection.fixed_groups}},
              indent);
}

}  // namespace kernelc::command
