#include "script/evaluate/device_arrays.hpp"

#include "script/evaluate/arrays.hpp"

namespace kernelc::script {
namespace {

using Handle = PipelineValue::Handle;

bool has_index(const Handle& array, double index, Span span) {
  return index >= 0 && index < static_cast<double>(device_length(array, span)) && index == std::floor(index);
}

Handle part_of(const Handle& array, double index) {
  Handle part{array.array, {array.shape.begin() + 1, array.shape.end()}, array.indices};
  part.indices.push_back(static_cast<std::int64_t>(index));
  return part;
}

PipelineValue read_element(Evaluator& evaluator, const Handle& element, Span span) {
  RunningPipeline& pipeline = evaluator.turn_to_host();
  return pipeline.host().read(element, pipeline.locate(span));
}

/// A row or an object stays a handle, so that it shows what is written to the array later.
JsValue value_at(Evaluator& evaluator, Handle part, Span span) {
  if (!part.shape.empty()) return make_device_array(std::move(part));
  const PipelineValue element = read_element(evaluator, part, span);
  const auto* constant = std::get_if<Constant>(&element.value);
  return constant != nullptr ? from_constant(*constant) : make_device_array(std::move(part));
}

void fill_numbers(Evaluator& evaluator, const Handle& part, const JsValue& value, Span span) {
  if (!value.is<double>()) throw unknown(span, "it writes {} into an array on the device", describe(known(value)));
  RunningPipeline& pipeline = evaluator.turn_to_host();
  pipeline.host().fill(part, *value.as<double>(), pipeline.locate(span));
}

void check_is_last_axis(const Handle& array, Span span) {
  if (array.shape.size() != 1)
    throw unknown(span, "it replaces a row or a field of an array on the device, where only numbers can be written");
}

}  // namespace

std::size_t device_length(const Handle& array, Span span) {
  if (array.shape.empty()) throw unknown(span, "an object is used as an array");
  return static_cast<std::size_t>(array.shape.front());
}

JsValue device_item(Evaluator& evaluator, const Handle& array, double index, Span span) {
  return has_index(array, index, span) ? value_at(evaluator, part_of(array, index), span) : JsValue{};
}

JsValue device_field(Evaluator& evaluator, const Handle& whole, const std::string& key, Span span) {
  if (!whole.indices.empty() && !as_index(key)) {
    RunningPipeline& pipeline = evaluator.turn_to_host();
    if (auto cell = pipeline.host().cell(whole, key, pipeline.locate(span)))
      return value_at(evaluator, std::move(*cell), span);
  }
  if (!whole.shape.empty()) {
    if (key == "length") return {static_cast<double>(whole.shape.front())};
    if (const auto index = as_index(key)) return device_item(evaluator, whole, static_cast<double>(*index), span);
    throw unknown(span, "it reads '{}' of an array on the device", key);
  }
  const PipelineValue object = read_element(evaluator, whole, span);
  const auto& fields = std::get<PipelineValue::Fields>(object.value);
  const auto field = std::ranges::find(fields, key, &PipelineValue::Field::key);
  if (field == fields.end()) return evaluator.field(make_object(), key, span);
  const auto* handle = std::get_if<Handle>(&field->value.value);
  return handle != nullptr ? value_at(evaluator, *handle, span) : from_constant(std::get<Constant>(field->value.value));
}

JsValues device_items(Evaluator& evaluator, const Handle& array, Span span) {
  JsValues items(to_length({static_cast<double>(device_length(array, span))}, span));
  for (std::size_t i = 0; i < items.size(); ++i) items[i] = device_item(evaluator, array, static_cast<double>(i), span);
  return items;
}

void store_on_device(Evaluator& evaluator, const Handle& array, const JsValue& key, const JsValue& value, Span span) {
  check_is_last_axis(array, span);
  const double index = to_number(key, span);
  if (!has_index(array, index, span))
    throw unknown(span, "it writes at {} to an array on the device, whose length is {}", index, array.shape.front());
  fill_numbers(evaluator, part_of(array, index), value, span);
}

JsValue call_device_method(Evaluator& evaluator, const JsValue& array, const JsValues& arguments, const Node& call) {
  const Handle& handle = **array.as<DeviceArray>();
  const std::string& name = call[0].text;
  const Span span = call.span;
  const auto length = static_cast<double>(device_length(handle, span));
  // These three are those of gpu.js's textures.
  if (name == "delete") return {.held = array.held, .is_untestable = true};
  if (is_one_of(name, "clone toArray")) {
    RunningPipeline& pipeline = evaluator.turn_to_host();
    return make_device_array(pipeline.host().copy(handle, pipeline.locate(span)));
  }

  if (evaluator.project.is_replaced("Array.prototype", name))
    throw unknown(call[0].span, "the script replaces this method");
  if (is_one_of(name, visiting_methods)) return visit_items(evaluator, array, arguments, call);
  if (name == "at") {
    const double index = position_in(length, nth(arguments, 0), 0, span);
    return device_item(evaluator, handle, index, span);
  }
  if (is_one_of(name, "push pop shift")) throw unknown(call[0].span, "an array on the device cannot change its length");
  const bool changes = is_one_of(name, "fill sort reverse");
  if (changes) check_is_last_axis(handle, call[0].span);
  if (name == "fill" && arguments.size() == 1) {
    fill_numbers(evaluator, handle, arguments[0], span);
    return array;
  }

  // Any other method works on the host's copy of the items.
  const JsValue copy = make_array(device_items(evaluator, handle, span));
  JsValue result = call_array_method(evaluator, copy, arguments, call);
  if (!changes) return result;
  for (std::size_t i = 0; i < copy.array()->items.size(); ++i)
    fill_numbers(evaluator, part_of(handle, static_cast<double>(i)), copy.array()->items[i], span);
  return array;
}

}  // namespace kernelc::script
