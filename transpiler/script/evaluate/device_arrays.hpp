// A pipeline's arrays that are on the device, as JavaScript sees them. Taking a length or a row only makes another
// handle, and the host is asked for nothing but single elements. All of these throw Unknown.
#pragma once

#include "script/evaluate/evaluator.hpp"

namespace kernelc::script {

/// Throws for what is not an array, such as one of an array's objects.
std::size_t device_length(const PipelineValue::Handle& array, Span span);
/// `array[index]`
JsValue device_item(Evaluator& evaluator, const PipelineValue::Handle& array, double index, Span span);
/// `array.length`, or a field of one of an array's objects.
JsValue device_field(Evaluator& evaluator, const PipelineValue::Handle& whole, const std::string& key, Span span);
/// The rows, or the elements as they are now.
JsValues device_items(Evaluator& evaluator, const PipelineValue::Handle& array, Span span);
/// `array[key] = value`
void store_on_device(Evaluator& evaluator, const PipelineValue::Handle& array, const JsValue& key, const JsValue& value,
                     Span span);
JsValue call_device_method(Evaluator& evaluator, const JsValue& array, const JsValues& arguments, const Node& call);

}  // namespace kernelc::script
