// The functions that gpu.js gives a kernel by name: added ones, native ones and a kernel map's parts.
#include "script/reader.hpp"

namespace kernelc::script {
namespace {

/// What one GPU or one kernel is given. A name may be given more than once.
struct AddedFunctions {
  Project& project;
  Evaluator& evaluator;
  std::map<std::string, std::vector<const Node*>> functions{};
  std::map<std::string, std::vector<SettingValue>> natives{};  ///< Their sources.
  String injected{};                                           ///< GLSL that native functions may use.

  void add_function(const Node* function) {
    if (function != nullptr) functions[function_name(*function)].push_back(function);
  }

  void add_native(const JsValue& name, const JsValue& source, Span span) {
    if (name.is<String>()) natives[to_text(name, span)].push_back({source, span});
  }

  /// `how` is the name of a setting or of a method, or "GPU" for the object that makes one.
  void add(std::string_view how, const JsValue& value, Span span) {
    if (how == "addFunction") add_function(function_in(project, value));
    if (is_one_of(how, "injectNative injectedNative") && value.is<String>()) injected = *value.as<String>();
    const Collection* list = value.collection();
    for (std::size_t i = 0; list != nullptr && i < list->items.size(); ++i) {
      const JsValue item = list->get(list->key(i));
      if (how == "GPU" && list->key(i) != how) add(list->key(i), item, span);
      if (is_one_of(how, "functions setFunctions")) add_function(function_in(project, item));
      if (!is_one_of(how, "nativeFunctions setNativeFunctions")) continue;
      // A list of `{ name, source }`, or an object of sources by name.
      if (const Collection* native = item.collection()) {
        add_native(native->get("name"), native->get("source"), span);
      } else {
        add_native(make_string(list->key(i), span), item, span);
      }
    }
  }

  void add(const Node& call) {
    const auto given = [&](std::size_t i) { return argument(call, i) ? evaluator.constant(call[i + 1]) : JsValue{}; };
    if (callee_name(call) == "addNativeFunction") add_native(given(0), given(1), call.span);
    add(callee_name(call), given(0), call.span);
  }
};

constexpr const char* is_added_twice = "the script adds more than one function of that name";

Outer only_function(const std::vector<const Node*>& functions) {
  const auto rival =
      std::ranges::find_if(functions, [&](const Node* other) { return other->span != functions[0]->span; });
  return rival == functions.end() ? Outer{functions[0]} : NotConstant{(*rival)->span, is_added_twice};
}

Outer only_native(Reader& reader, const std::string& name, const std::vector<SettingValue>& sources,
                  const String& injected) try {
  for (const auto& [source, span, is_sure] : sources) {
    if (!known(source).is<String>()) throw unknown(span, "a native function's source must be a string of GLSL");
    if (!strictly_equal(source, sources[0].value)) return NotConstant{span, is_added_twice};
  }
  return &reader.natives.emplace_back(read_native(name, **sources[0].value.as<String>(), injected));
} catch (const Unknown& why) {
  return *why;
}

}  // namespace

const Node* function_in(Project& project, const JsValue& value) {
  if (value.function() != nullptr && value.as<Made>()->alias) {
    // Under another name, it is another function to gpu.js.
    Node& renamed = project.arena.nodes.emplace_back(*value.function());
    renamed.text = value.as<Made>()->alias->text;
    return &renamed;
  }
  // Other libraries have an `addFunction` too, and give it a name.
  if (value.is<String>() && to_text(value, {}).find_first_of("(=") != std::string::npos)
    return &project.parse_function(**value.as<String>());
  const JsValue source = value.is<Reference>() ? value.collection()->get("source") : JsValue{};
  return source.is<Made>() || source.is<String>() ? function_in(project, source) : value.function();
}

void add_parts(Project& project, Runnable& kernel, const JsValue& list, Span span) {
  const Collection* parts = list.collection();
  if (parts == nullptr) throw unknown(span, "its parts are not a constant object or array");
  for (std::size_t i = 0; i < parts->items.size(); ++i) {
    const JsValue part = known(parts->get(parts->key(i)));
    const Node* function = function_in(project, part);
    if (function == nullptr) throw unknown(span, "its part '{}' is not a function", parts->key(i));
    const JsValue key = kernel.evaluator->field(part, "property", span);
    kernel.definition.parts.push_back({key.is<String>() ? to_text(key, span) : parts->key(i), function});
  }
}

void read_functions(Reader& reader, Runnable& kernel, const std::vector<const Node*>& gpu_calls) {
  Evaluator& evaluator = *kernel.evaluator;
  AddedFunctions own{reader.project, evaluator};
  for (const SettingValue& list : values_of(kernel, "subKernels")) {
    if (list.value.is<Reference>()) add_parts(reader.project, kernel, list.value, list.span);
  }
  for (const auto& [key, function] : kernel.definition.parts) own.functions[function_name(*function)] = {function};
  for (const char* setting : {"functions", "nativeFunctions", "injectedNative"}) {
    for (const SettingValue& given : values_of(kernel, setting)) own.add(setting, given.value, given.span);
  }
  for (const Node* use : kernel.uses.nodes) {
    if (kernel.sure_uses.contains(use) && is_one_of(use->text, "addFunction addNativeFunction")) own.add(*use->parent);
  }

  AddedFunctions inherited{reader.project, evaluator};
  const auto object_of = [&](const Node& call) {
    return receiver_of(call) ? evaluator.constant(call[0][0]) : JsValue{};
  };
  const Node* gpu = object_of(*kernel.make).gpu();
  if (gpu != nullptr) inherited.add(*gpu);
  for (const Node* call : gpu_calls) {
    const JsValue object = object_of(*call);
    const bool is_other_kernel = object.kernel() != nullptr && object.kernel() != kernel.site;
    const bool is_other_gpu = object.gpu() != nullptr && gpu != nullptr && object.gpu() != gpu;
    if (!is_other_kernel && !is_other_gpu) inherited.add(*call);
  }

  // A kernel's own hide its GPU's, and a native function hides one that the script keeps for gpu.js's CPU mode.
  const String injected = own.injected ? own.injected : inherited.injected;
  for (const AddedFunctions* added : {&inherited, &own}) {
    for (const auto& [name, nodes] : added->functions) kernel.functions[name] = only_function(nodes);
    for (const auto& [name, sources] : added->natives)
      kernel.functions[name] = only_native(reader, name, sources, injected);
  }
  for (const auto& named : kernel.functions) kernel.definition.function_names.push_back(named.first);
}

}  // namespace kernelc::script
