// Finds a gpu.js script's kernels and pipelines, wherever they stand.
#include <fmt/core.h>

#include "script/native.hpp"
#include "script/runnable.hpp"
#include "script/shapes.hpp"
#include "syntax/walk.hpp"

namespace kernelc::script {
namespace {

const Node* function_argument(const Node& make) {
  if (callee_name(make) == "combineKernels") return make.children.back();
  return argument(make, callee_name(make) == "createKernelMap" ? 1 : 0);
}

/// The variable or property that it is given to comes first, then its function's name, then its factory's.
std::vector<std::string> names_of(const Runnable& kernel) {
  const Node& whole = end_of_chain(*kernel.site);
  std::vector<std::string> names{name_given_to(whole)};
  const bool is_returned = whole.parent->kind == Kind::return_ || whole.parent->kind == Kind::function;
  const Node* factory = is_returned ? syntax::enclosing_function(whole) : nullptr;
  const auto calls = factory != nullptr ? direct_calls(*factory) : std::nullopt;
  if (calls && calls->size() == 1) names.push_back(name_given_to(end_of_chain(*calls->front())));
  names.push_back(function_name(*kernel.definition.function));
  if (factory != nullptr) names.push_back(function_name(*factory));
  std::erase(names, "");
  return names;
}

void read_parts(Project& project, Runnable& kernel) {
  const Node& argument = (*kernel.make)[1];
  const Value value = kernel.evaluator->constant(argument);
  const Collection* parts = value.collection();
  if (parts == nullptr) throw Stuck(argument.span, "its parts are not a constant object or array");
  for (std::size_t i = 0; i < parts->items.size(); ++i) {
    const Node* function = function_in(project, known(parts->get(parts->key(i))));
    if (function == nullptr) throw Stuck(argument.span, fmt::format("its part '{}' is not a function", parts->key(i)));
    kernel.definition.parts.push_back({parts->key(i), function});
    kernel.functions[function_name(*function)] = function;
  }
}

/// Throws Stuck where only running the script would tell the kernel's function.
Runnable read_kernel(Project& project, const Node& make, const Node& site, Evaluator& evaluator) {
  const Node* given = function_argument(make);
  const Value value = given != nullptr ? known(evaluator.constant(*given)) : Value{};
  Runnable kernel{
      .definition = {.function = function_in(project, value)}, .site = &site, .make = &make, .evaluator = &evaluator};
  if (kernel.definition.function == nullptr) throw Stuck(make.span, fmt::format("it is given {}", describe(value)));
  if (among(callee_name(make), {"combineKernels", "createPipeline"})) kernel.entry.kind = Entry::Kind::pipeline;
  if (callee_name(make) == "createKernelMap") read_parts(project, kernel);

  kernel.other_names = names_of(kernel);
  if (!kernel.other_names.empty()) kernel.entry.name = kernel.other_names.front();
  Span name = site[0].span;
  name.begin = name.end - std::min<std::uint32_t>(callee_name(site).size(), name.end - name.begin);
  kernel.entry.location = project.sources().locate(name);
  return kernel;
}

/// `const make = (f) => gpu.createKernel(f)` has a kernel for each of its calls. Returns whether it found one.
bool read_factory(Project& project, const Node& make, Catalogue& catalogue) {
  const Node* factory = syntax::enclosing_function(make);
  const auto calls = factory != nullptr ? direct_calls(*factory) : std::nullopt;
  const std::size_t before = catalogue.runnables.size();
  for (const Node* call : calls.value_or(std::vector<const Node*>{})) {
    auto evaluator = std::make_unique<Evaluator>(
        project, Evaluator::Options{.pinned_call = call, .kernel_sites = &catalogue.factory_calls});
    try {
      catalogue.runnables.push_back(read_kernel(project, make, *call, *evaluator));
      catalogue.factory_calls.insert(call);
      catalogue.evaluators.push_back(std::move(evaluator));
    } catch (const Stuck&) {
      continue;
    }
  }
  return catalogue.runnables.size() > before;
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
  if (gpu != nullptr) read_added_functions(project, *gpu, kernel);
  for (const Node* call : gpu_calls) {
    const Node* other = gpu_of(*call, *kernel.evaluator);
    if (gpu == nullptr || other == nullptr || other == gpu) read_added_functions(project, *call, kernel);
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

void find_gpu_kernels(Project& project, Catalogue& catalogue) {
  std::vector<const Node*> gpu_calls;
  // A copy: a kernel that is given as a string adds its own calls.
  for (const Node* call : std::vector(project.calls())) {
    if (among(callee_name(*call),
              {"addFunction", "addNativeFunction", "setFunctions", "setNativeFunctions", "injectNative"}))
      gpu_calls.push_back(call);
    if (!makes_kernel(*call)) continue;
    try {
      catalogue.runnables.push_back(read_kernel(project, *call, *call, *catalogue.evaluators.front()));
    } catch (const Stuck& stuck) {
      if (read_factory(project, *call, catalogue)) continue;
      catalogue.unreadable.push_back({project.sources().locate((*call)[0].span),
                                      fmt::format("this call's function cannot be read: {}", stuck.why->reason)});
    }
  }
  for (Runnable& kernel : catalogue.runnables) {
    for (const Node* own : read_settings(project, kernel)) std::erase(gpu_calls, own);
  }
  for (Runnable& kernel : catalogue.runnables) inherit_functions(project, gpu_calls, kernel);
}

}  // namespace kernelc::script
