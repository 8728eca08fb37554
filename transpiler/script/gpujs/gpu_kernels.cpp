// Finds a gpu.js script's kernels and pipelines, wherever they stand.
#include <algorithm>
#include <iterator>

#include "script/evaluate/shapes.hpp"
#include "script/runnable.hpp"

namespace kernelc::script {
namespace {

/// The calls that may reach a function.
std::vector<const Node*> calls_of(const Node* function, Evaluator& evaluator) {
  return function != nullptr ? evaluator.uses_of(*function, {Function{function}}).nodes : std::vector<const Node*>();
}

/// The variable or property that it is given to comes first, then its function's name, then its factory's.
std::vector<std::string> names_of(const Runnable& kernel) {
  const Node* whole = &end_of_chain(*kernel.site);
  // A helper may set it up and return it.
  while (whole->parent->kind == Kind::call && !is_callee(*whole) &&
         strictly_equal(kernel.evaluator->constant(*whole->parent), {Kernel{kernel.site}}))
    whole = &end_of_chain(*whole->parent);
  std::vector<std::string> names{name_given_to(*whole)};
  const bool is_returned = whole->parent->kind == Kind::return_ || whole->parent->kind == Kind::function;
  const Node* factory = is_returned ? enclosing_function(*whole) : nullptr;
  const std::vector<const Node*> calls = calls_of(factory, *kernel.evaluator);
  if (calls.size() == 1) names.push_back(name_given_to(end_of_chain(*calls.front())));
  if (kernel.is_readable()) names.push_back(function_name(*kernel.definition.function));
  if (factory != nullptr) names.push_back(function_name(*factory));
  std::erase(names, "");
  return names;
}

/// Throws Stuck where only running the script would tell the kernel's function.
void read_function(Project& project, Runnable& kernel) {
  const Node& make = *kernel.make;
  const Node* given = function_argument(make);
  const Value value = given != nullptr ? known(kernel.evaluator->constant(*given)) : Value{};
  const Node* function = function_in(project, value);
  if (function == nullptr) throw Stuck(make.span, "it is given {}", describe(value));
  if (callee_name(make) == "createKernelMap")
    add_parts(project, {kernel.evaluator->constant(make[1]), make[1].span}, kernel);
  if (among(callee_name(make), {"combineKernels", "createPipeline"})) kernel.entry.kind = Entry::Kind::pipeline;
  kernel.definition.function = function;
}

void refuse(const Project& project, const NotConstant& why, Runnable& kernel) {
  kernel.refusal = {.location = kernel.entry.location,
                    .message = fmt::format("this call's function cannot be read: {}", why.reason),
                    .help = "kernelc never runs the script: write the function here, or give it by a constant's name",
                    .notes = project.missing()};
}

Runnable read_kernel(Project& project, const Node& make, const Node& site, Evaluator& evaluator) {
  Runnable kernel{.site = &site, .make = &make, .evaluator = &evaluator};
  Span name = site[0].span;
  name.begin = name.end - std::min<std::uint32_t>(callee_name(site).size(), name.end - name.begin);
  kernel.entry.location = project.sources().locate(name);
  try {
    read_function(project, kernel);
  } catch (const Stuck& stuck) {
    refuse(project, *stuck.why, kernel);
  }
  kernel.other_names = names_of(kernel);
  if (!kernel.other_names.empty()) kernel.entry.name = kernel.other_names.front();
  return kernel;
}

/// Whether a function surely returns the kernel that it makes.
bool returns_kernel(const Node& factory, const Node& make, Evaluator& evaluator) {
  const Node* last = factory[0].kind == Kind::block ? factory[0].children.back() : nullptr;
  const Node* result = last == nullptr ? &factory[0] : last->kind == Kind::return_ ? last->children[0] : nullptr;
  return result != nullptr && runs_surely(*result, factory[0]) &&
         strictly_equal(evaluator.constant(*result), {Kernel{&make}});
}

/// `const make = (f) => gpu.createKernel(f)` has a kernel for each of its calls. Returns whether it is such a factory.
bool read_factory(Project& project, const Node& make, Catalogue& catalogue) {
  const Node* factory = enclosing_function(make);
  Evaluator& shared = *catalogue.evaluators.front();
  std::vector<Runnable> kernels;
  for (const Node* call : calls_of(factory, shared)) {
    if (!strictly_equal(shared.constant((*call)[0]), {Function{factory}})) continue;
    const Evaluator::Options options{.pinned_call = call, .kernel_sites = &catalogue.factory_calls};
    catalogue.evaluators.push_back(std::make_unique<Evaluator>(project, options, &shared));
    kernels.push_back(read_kernel(project, make, *call, *catalogue.evaluators.back()));
    if (kernels.back().is_readable() && returns_kernel(*factory, make, shared)) catalogue.factory_calls.insert(call);
  }
  if (std::ranges::none_of(kernels, &Runnable::is_readable)) return false;
  std::ranges::move(kernels, std::back_inserter(catalogue.runnables));
  return true;
}

/// A call in a wrapper's own `createKernel` makes no kernel but its caller's.
bool only_forwards(const Node& make) {
  const Node* function = enclosing_function(make);
  return function != nullptr && is_kernel_maker(function_name(*function));
}

/// A bundle holds a copy of gpu.js, which makes kernels for itself in these methods. Minifiers keep their names.
bool is_gpu_js_own(const Node& make) {
  const Node* function = enclosing_function(make);
  return function != nullptr &&
         (is_one_of(name_given_to(*function), "splitHTMLImageToRGB splitRGBAToCanvases _cloneKernel _uploadArg") ||
          is_gpu_js_own(*function));
}

void read_all_settings(Project& project, std::vector<Runnable>& kernels, const Unknown& wrapped) {
  std::unordered_set<const Node*> owned;
  for (Runnable& kernel : kernels) {
    find_uses(project, kernel);
    owned.insert(kernel.sure_uses.begin(), kernel.sure_uses.end());
    const Node* gpu = receiver_of(*kernel.make);
    if (wrapped && (gpu == nullptr || !kernel.evaluator->constant(*gpu).is<Gpu>())) kernel.uses.doubt = wrapped;
  }
  std::vector<const Node*> gpu_calls;
  for (const Node* call : project.calls()) {
    const bool adds =
        is_one_of(callee_name(*call), "addFunction addNativeFunction setFunctions setNativeFunctions injectNative");
    if (adds && !owned.contains(&(*call)[0])) gpu_calls.push_back(call);
  }
  for (Runnable& kernel : kernels) {
    if (!kernel.is_readable()) continue;
    read_settings(project, kernel);
    try {
      read_added_functions(project, gpu_calls, kernel);
    } catch (const Stuck& stuck) {
      refuse(project, *stuck.why, kernel);
    }
  }
}

}  // namespace

void find_gpu_kernels(Catalogue& catalogue) {
  Project& project = catalogue.project;
  Evaluator& evaluator = *catalogue.evaluators.front();
  Unknown wrapped;
  // A copy: a kernel that is given as a string adds its own calls.
  for (const Node* call : std::vector(project.calls())) {
    if (!makes_kernel(*call) || is_gpu_js_own(*call) || evaluator.is_own_call(*call)) continue;
    Runnable kernel = read_kernel(project, *call, *call, evaluator);
    if (!kernel.is_readable() && read_factory(project, *call, catalogue)) continue;
    if (kernel.is_readable() || !only_forwards(*call)) {
      catalogue.runnables.push_back(std::move(kernel));
    } else if (receiver_of(*call) == nullptr || receiver_of(*call)->kind != Kind::this_) {  // As gpu.js's own does.
      wrapped = unknown(call->span, "it may be made by this wrapper, which may change its settings");
    }
  }
  read_all_settings(project, catalogue.runnables, wrapped);
}

}  // namespace kernelc::script
