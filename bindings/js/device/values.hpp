// Between JavaScript's values and the library's. ../src/device.ts has the type of each.
#pragma once

#include <exception>
#include <type_traits>

#include "handles.hpp"
#include "js.hpp"
#include "kernelc/wording.hpp"

namespace kernelc::binding {

inline Handle handle_from(js::Value number) { return static_cast<Handle>(number.number()); }
inline When when_from(js::Value is_deferred) { return is_deferred.is_truthy() ? When::deferred : When::now; }
inline Precision precision_from(js::Value doubles) {
  return doubles.is_truthy() ? Precision::double_ : Precision::single;
}

template <class Convert>
auto list_from(js::Value array, const Convert& convert) {
  std::vector<std::invoke_result_t<Convert, js::Value>> items(array.length());
  for (std::size_t i = 0; i < items.size(); ++i) items[i] = convert(array.at(i));
  return items;
}

DeviceOptions device_options_from(js::Value settings);
/// Whether its source is a whole file, and not one function.
bool is_file(js::Value definition);
KernelOptions kernel_options_from(js::Value definition);
Script script_from(js::Value definition);
std::vector<std::string> texts_from(js::Value list);
Constant constant_from(js::Value value);
/// `record` is a call's, with an operand for each key.
Future object_from(js::Value keys, js::Value record, const Handles& handles);
/// From the numbers of a Call.
KernelCall call_from(js::Value record, const Program& program, const Handles& handles);
Element element_from(js::Value name);
Shape shape_from(js::Value list);
runtime::Operation operation_from(js::Value operation);
/// All of a HostArray but its pieces.
ArrayForm form_from(js::Value array);

js::Value to_js(js::Engine engine, const Diagnostic& diagnostic);
js::Value to_js(js::Engine engine, const Build& build);
/// An Error with `diagnostics`, which the package places in the user's files.
js::Value to_js(js::Engine engine, const std::exception_ptr& error);
inline js::Value to_js(js::Engine engine, const std::string& text) { return engine.text(text); }
inline js::Value to_js(js::Engine engine, std::int64_t number) { return engine.number(static_cast<double>(number)); }

template <class T>
js::Value to_js(js::Engine engine, const std::vector<T>& items) {
  const js::Value array = engine.array();
  for (std::size_t i = 0; i < items.size(); ++i) array.set_at(i, to_js(engine, items[i]));
  return array;
}

/// Words a remedy as a setting of the package.
std::string js_wording(const Remedy& remedy);

}  // namespace kernelc::binding
