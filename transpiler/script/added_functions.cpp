// The functions that gpu.js gives a kernel by name: added ones, native ones and a kernel map's parts.
#include <utility>

#include "script/native.hpp"
#include "script/runnable.hpp"
#include "script/setters.hpp"
#include "script/shapes.hpp"

namespace kernelc::script {
namespace {

void add(Runnable& kernel, const std::string& name, Runnable::Added added, Span span) {
  const auto [slot, is_new] = kernel.functions.try_emplace(name, added);
  const auto* const* earlier = std::get_if<const Node*>(&slot->second);
  const auto* const* later = std::get_if<const Node*>(&added);
  if (earlier != nullptr && later != nullptr && *earlier != *later) {
    slot->second = NotConstant{span, "the script adds more than one function of that name"};
  } else if (later == nullptr) {
    slot->second = std::move(added);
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
    add(kernel, key, std::make_shared<const NativeFunction>(read_native(key, **source.as<String>())), span);
  } catch (const Stuck& stuck) {
    add(kernel, key, *stuck.why, span);
  }
}

void add_functions(Project& project, const Value& list, Runnable& kernel) {
  if (list.collection() == nullptr) return;
  for (const Value& item : list.collection()->items) add_function(project, item, kernel);
}

/// A kernel map's parts as gpu.js holds them: a list of `{ source, property }`.
void add_parts(Project& project, const Value& list, Runnable& kernel) {
  for (std::size_t i = 0; list.collection() != nullptr && i < list.collection()->items.size(); ++i) {
    const Value& part = list.collection()->items[i];
    const Node* function = function_in(project, part);
    if (function == nullptr) continue;
    const Value key = kernel.evaluator->field(part, "property", function->span);
    kernel.definition.parts.push_back({key.is<String>() ? to_text(key, {}) : std::to_string(i), function});
    kernel.functions[function_name(*function)] = function;
  }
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

/// The `new GPU()` that a method is called on, where the script shows it.
const Node* gpu_of(const Node& call, Evaluator& evaluator) {
  const Value receiver = receiver_of(call) != nullptr ? evaluator.constant(*receiver_of(call)) : Value{};
  return receiver.is<Gpu>() ? receiver.as<Gpu>()->site : nullptr;
}

/// A kernel has the functions of its GPU, under its own.
void inherit_functions(Project& project, const std::vector<const Node*>& gpu_calls, Runnable& kernel) {
  auto own = std::exchange(kernel.functions, {});
  const String own_prelude = kernel.injected;
  const Node* gpu = gpu_of(*kernel.make, *kernel.evaluator);
  if (gpu != nullptr) add_from_call(project, *gpu, kernel);
  for (const Node* call : gpu_calls) {
    const Node* other = gpu_of(*call, *kernel.evaluator);
    if (gpu == nullptr || other == nullptr || other == gpu) add_from_call(project, *call, kernel);
  }
  own.merge(kernel.functions);
  kernel.functions = std::move(own);

  const String prelude = own_prelude ? own_prelude : kernel.injected;
  for (auto& [name, added] : kernel.functions) {
    auto* native = std::get_if<std::shared_ptr<const NativeFunction>>(&added);
    if (native != nullptr && prelude)
      *native = std::make_shared<const NativeFunction>(with_prelude(**native, *prelude));
  }
}

}  // namespace

const Node* function_in(Project& project, const Value& value) {
  if (const auto* function = value.as<Function>()) return function->node;
  if (const auto* source = value.as<String>()) {
    // Other libraries have an `addFunction` too, and give it a name.
    return (*source)->text.find_first_of("(=") == std::string::npos ? nullptr : &project.parse_function(**source);
  }
  const Value source = value.collection() != nullptr ? value.collection()->get("source") : Value{};
  return source.is<Function>() || source.is<String>() ? function_in(project, source) : nullptr;
}

void read_added_functions(Project& project, const Setters& setters, const std::vector<const Node*>& gpu_calls,
                          Runnable& kernel) {
  for (const Given& list : setters.values("functions")) add_functions(project, list.value, kernel);
  for (const Given& list : setters.values("nativeFunctions")) add_natives(list.value, list.span, kernel);
  for (const Given& glsl : setters.values("injectedNative")) {
    if (glsl.value.is<String>()) kernel.injected = *glsl.value.as<String>();
  }
  for (const Given& list : setters.values("subKernels")) add_parts(project, list.value, kernel);
  for (const Node* call : setters.calls()) {
    if (callee_name(*call).starts_with("add")) add_from_call(project, *call, kernel);
  }
  inherit_functions(project, gpu_calls, kernel);
}

}  // namespace kernelc::script
