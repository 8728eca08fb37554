// Finds a gpu.js script's kernels and pipelines, wherever they stand.
#include <fmt/core.h>

#include <algorithm>
#include <iterator>

#include "script/runnable.hpp"
#include "script/setters.hpp"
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
  if (kernel.is_readable()) names.push_back(function_name(*kernel.definition.function));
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
void read_function(Project& project, Runnable& kernel) {
  const Node& make = *kernel.make;
  const Node* given = function_argument(make);
  const Value value = given != nullptr ? known(kernel.evaluator->constant(*given)) : Value{};
  const Node* function = function_in(project, value);
  if (function == nullptr) throw Stuck(make.span, fmt::format("it is given {}", describe(value)));
  if (callee_name(make) == "createKernelMap") read_parts(project, kernel);
  if (among(callee_name(make), {"combineKernels", "createPipeline"})) kernel.entry.kind = Entry::Kind::pipeline;
  kernel.definition.function = function;
}

Runnable read_kernel(Project& project, const Node& make, const Node& site, Evaluator& evaluator) {
  Runnable kernel{.site = &site, .make = &make, .evaluator = &evaluator};
  Span name = site[0].span;
  name.begin = name.end - std::min<std::uint32_t>(callee_name(site).size(), name.end - name.begin);
  kernel.entry.location = project.sources().locate(name);
  try {
    read_function(project, kernel);
  } catch (const Stuck& stuck) {
    kernel.refusal = {.location = kernel.entry.location,
                      .message = fmt::format("this call's function cannot be read: {}", stuck.why->reason),
                      .help = "kernelc never runs the script: write the function here, or give it by a constant's name",
                      .notes = project.missing()};
  }
  kernel.other_names = names_of(kernel);
  if (!kernel.other_names.empty()) kernel.entry.name = kernel.other_names.front();
  return kernel;
}

/// `const make = (f) => gpu.createKernel(f)` has a kernel for each of its calls. Returns whether it is such a factory.
bool read_factory(Project& project, const Node& make, Catalogue& catalogue) {
  const Node* factory = syntax::enclosing_function(make);
  const auto calls = factory != nullptr ? direct_calls(*factory) : std::nullopt;
  std::vector<Runnable> kernels;
  for (const Node* call : calls.value_or(std::vector<const Node*>{})) {
    const Evaluator::Options options{
        .pinned_call = call, .kernel_sites = &catalogue.factory_calls, .flow = &catalogue.evaluators.front()->flow()};
    catalogue.evaluators.push_back(std::make_unique<Evaluator>(project, options));
    kernels.push_back(read_kernel(project, make, *call, *catalogue.evaluators.back()));
    if (kernels.back().is_readable()) catalogue.factory_calls.insert(call);
  }
  if (std::ranges::none_of(kernels, &Runnable::is_readable)) return false;
  std::ranges::move(kernels, std::back_inserter(catalogue.runnables));
  return true;
}

/// A call in a wrapper's own `createKernel` makes no kernel but its caller's.
bool only_forwards(const Node& make) {
  const Node* function = syntax::enclosing_function(make);
  return function != nullptr && is_kernel_maker(function_name(*function));
}

/// A bundle holds a copy of gpu.js, which makes kernels for itself in these methods. Minifiers keep their names.
bool is_gpu_js_own(const Node& make) {
  const Node* function = syntax::enclosing_function(make);
  return function != nullptr && (among(name_given_to(*function),
                                       {"splitHTMLImageToRGB", "splitRGBAToCanvases", "_cloneKernel", "_uploadArg"}) ||
                                 is_gpu_js_own(*function));
}

/// Whether a call that Flow led no kernel to may set one's output or constants all the same: `all.get(0).setOutput(n)`.
bool is_stray_setter(const Project& project, const Node& call) {
  const Node* receiver = receiver_of(call);
  if (receiver == nullptr || !among(callee_name(call), {"setOutput", "setConstants"})) return false;
  // Not if the script has its own method of that name, or shows what it puts in the member that is called on.
  return project.uses(callee_name(call)).stores.empty() && project.field(*receiver).stores.empty();
}

void read_all_settings(Project& project, std::vector<Runnable>& kernels) {
  std::vector<Setters> setters(kernels.begin(), kernels.end());
  std::unordered_set<const Node*> owned;
  for (const Setters& own : setters) {
    for (const Node* call : own.calls()) owned.insert(call);
  }
  std::vector<const Node*> gpu_calls;
  std::map<std::string_view, const Node*> strays;
  for (const Node* call : project.calls()) {
    const std::string_view name = callee_name(*call);
    if (owned.contains(call)) continue;
    if (among(name, {"addFunction", "addNativeFunction", "setFunctions", "setNativeFunctions", "injectNative"})) {
      gpu_calls.push_back(call);
    }
    if (is_stray_setter(project, *call)) strays.emplace(name, call);
  }
  for (std::size_t i = 0; i < kernels.size(); ++i) {
    if (!kernels[i].is_readable()) continue;
    for (const auto& [name, call] : strays) setters[i].suspect(*call);
    read_settings(project, setters[i], kernels[i]);
    read_added_functions(project, setters[i], gpu_calls, kernels[i]);
  }
}

}  // namespace

void find_gpu_kernels(Project& project, Catalogue& catalogue) {
  // A copy: a kernel that is given as a string adds its own calls.
  for (const Node* call : std::vector(project.calls())) {
    if (!makes_kernel(*call) || is_gpu_js_own(*call)) continue;
    Runnable kernel = read_kernel(project, *call, *call, *catalogue.evaluators.front());
    if (!kernel.is_readable() && (read_factory(project, *call, catalogue) || only_forwards(*call))) continue;
    catalogue.runnables.push_back(std::move(kernel));
  }
  read_all_settings(project, catalogue.runnables);
}

}  // namespace kernelc::script
