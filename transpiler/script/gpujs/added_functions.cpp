// The functions that gpu.js gives a kernel by name: added ones, native ones and a kernel map's parts.
#include <utility>

#include "script/evaluate/shapes.hpp"
#include "script/runnable.hpp"

namespace kernelc::script {
namespace {

void add(Runnable& kernel, const std::string& name, const Outer& added, Span span) {
  Outer& slot = kernel.functions.try_emplace(name, added).first->second;
  const auto* earlier = std::get_if<const NativeFunction*>(&slot);
  const auto* later = std::get_if<const NativeFunction*>(&added);
  const auto* const* function = std::get_if<const Node*>(&slot);
  // A native function hides one in JavaScript, which the script keeps for gpu.js's CPU mode.
  if (function != nullptr && !std::holds_alternative<const Node*>(added)) {
    slot = added;
  } else if (function != nullptr ? (*function)->span != span
                                 : earlier != nullptr && later != nullptr && (*earlier)->source != (*later)->source) {
    slot = NotConstant{span, "the script adds more than one function of that name"};
  }
}

void add_function(Project& project, const Value& value, Runnable& kernel) {
  if (const Node* function = function_in(project, value))
    add(kernel, function_name(*function), function, function->span);
}

void add_native(const Value& name, const Value& source, Span span, Runnable& kernel) {
  if (!name.is<String>()) return;
  const std::string key = to_text(name, span);
  try {
    if (!known(source).is<String>()) throw Stuck(span, "a native function's source must be a string of GLSL");
    kernel.natives.push_back(std::make_shared<NativeFunction>(read_native(key, **source.as<String>())));
    add(kernel, key, kernel.natives.back().get(), span);
  } catch (const Stuck& stuck) {
    add(kernel, key, *stuck.why, span);
  }
}

void add_functions(Project& project, const Value& list, Runnable& kernel) {
  if (list.collection() == nullptr || list.collection()->doubt()) return;
  for (const Value& item : list.collection()->items) add_function(project, item, kernel);
}

/// A list of `{ name, source }`, or an object of sources by name.
void add_natives(const Value& list, Span span, Runnable& kernel) {
  const Collection* natives = list.collection();
  for (std::size_t i = 0; natives != nullptr && i < natives->items.size(); ++i) {
    const Value item = natives->get(natives->key(i));
    if (const Collection* native = item.collection()) {
      add_native(native->get("name"), native->get("source"), span, kernel);
    } else {
      add_native(make_string(natives->key(i), span), item, span, kernel);
    }
  }
}

/// `new GPU`, or a call of addFunction, addNativeFunction, injectNative or their setters.
void add_from_call(Project& project, const Node& call, Runnable& kernel) {
  const auto given = [&](std::size_t i) {
    return argument(call, i) != nullptr ? kernel.evaluator->constant(call[i + 1]) : Value{};
  };
  const std::string_view name = callee_name(call);
  if (name == "addFunction") add_function(project, given(0), kernel);
  if (name == "addNativeFunction") add_native(given(0), given(1), call.span, kernel);
  if (const Value glsl = name == "injectNative" ? given(0) : Value{}; glsl.is<String>())
    kernel.injected = *glsl.as<String>();
  if (name == "setFunctions") add_functions(project, given(0), kernel);
  if (name == "setNativeFunctions") add_natives(given(0), call.span, kernel);
  if (const Value settings = name == "GPU" ? given(0) : Value{}; settings.collection() != nullptr) {
    add_functions(project, settings.collection()->get("functions"), kernel);
    add_natives(settings.collection()->get("nativeFunctions"), call.span, kernel);
  }
}

/// A kernel has the functions of its GPU, under its own.
void inherit_functions(Project& project, const std::vector<const Node*>& gpu_calls, Runnable& kernel) {
  auto own = std::exchange(kernel.functions, {});
  const String own_prelude = kernel.injected;
  const auto object_of = [&](const Node& call) {
    return receiver_of(call) != nullptr ? kernel.evaluator->constant(*receiver_of(call)) : Value{};
  };
  const Value gpu = object_of(*kernel.make);
  if (gpu.is<Gpu>()) add_from_call(project, *gpu.as<Gpu>()->site, kernel);
  for (const Node* call : gpu_calls) {
    const Value object = object_of(*call);
    const bool is_other = object.is<Kernel>()
                              ? object.as<Kernel>()->site != kernel.site
                              : object.is<Gpu>() && gpu.is<Gpu>() && object.as<Gpu>()->site != gpu.as<Gpu>()->site;
    if (!is_other) add_from_call(project, *call, kernel);
  }
  own.merge(kernel.functions);
  kernel.functions = std::move(own);

  const String prelude = own_prelude ? own_prelude : kernel.injected;
  for (const auto& native : kernel.natives) {
    if (prelude) add_prelude(*native, *prelude);
  }
}

}  // namespace

const Node* function_in(Project& project, const Value& value) {
  if (const auto* function = value.as<Function>())
    return function->alias ? &project.renamed(*function->node, function->alias->text) : function->node;
  if (const auto* source = value.as<String>()) {
    // Other libraries have an `addFunction` too, and give it a name.
    return (*source)->text.find_first_of("(=") == std::string::npos ? nullptr : &project.parse_function(**source);
  }
  const Value source = value.collection() != nullptr ? value.collection()->get("source") : Value{};
  return source.is<Function>() || source.is<String>() ? function_in(project, source) : nullptr;
}

void add_parts(Project& project, const Given& list, Runnable& kernel) {
  const Collection* parts = list.value.collection();
  if (parts == nullptr) throw Stuck(list.span, "its parts are not a constant object or array");
  for (std::size_t i = 0; i < parts->items.size(); ++i) {
    const Value part = known(parts->get(parts->key(i)));
    const Node* function = function_in(project, part);
    if (function == nullptr) throw Stuck(list.span, "its part '" + parts->key(i) + "' is not a function");
    const Value key = kernel.evaluator->field(part, "property", list.span);
    kernel.definition.parts.push_back({key.is<String>() ? to_text(key, {}) : parts->key(i), function});
    kernel.functions[function_name(*function)] = function;
  }
}

void read_added_functions(Project& project, const std::vector<const Node*>& gpu_calls, Runnable& kernel) {
  for (const Given& list : values_of(project, kernel, "functions")) add_functions(project, list.value, kernel);
  for (const Given& list : values_of(project, kernel, "nativeFunctions")) add_natives(list.value, list.span, kernel);
  for (const Given& glsl : values_of(project, kernel, "injectedNative")) {
    if (glsl.value.is<String>()) kernel.injected = *glsl.value.as<String>();
  }
  for (const Given& list : values_of(project, kernel, "subKernels")) {
    if (list.value.is<Reference>()) add_parts(project, list, kernel);
  }
  for (const Node* use : kernel.uses.nodes) {
    if (kernel.sure_uses.contains(use) && use->text.starts_with("add")) add_from_call(project, *use->parent, kernel);
  }
  inherit_functions(project, gpu_calls, kernel);
}

}  // namespace kernelc::script
