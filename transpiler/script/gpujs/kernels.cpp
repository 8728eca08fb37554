// Finds a gpu.js script's kernels and pipelines, wherever they stand.
#include "script/reader.hpp"

namespace kernelc::script {
namespace {

/// The calls that may reach a function.
std::vector<const Node*> calls_of(const Node* function, Evaluator& evaluator) {
  return function != nullptr ? evaluator.uses_of(*function, make_function(*function)).nodes
                             : std::vector<const Node*>();
}

/// The variable or property that it is given to comes first, then its function's name, then its factory's.
std::vector<std::string> names_of(const Runnable& kernel) {
  const Node* whole = &end_of_chain(*kernel.site);
  // A helper may set it up and return it.
  while (whole->parent->kind == Kind::call && !is_callee(*whole) &&
         kernel.evaluator->constant(*whole->parent).kernel() == kernel.site)
    whole = &end_of_chain(*whole->parent);
  const bool is_returned = whole->parent->kind == Kind::return_ || whole->parent->kind == Kind::function;
  const Node* factory = is_returned ? enclosing_function(*whole) : nullptr;
  const std::vector<const Node*> calls = calls_of(factory, *kernel.evaluator);
  return {name_given_to(*whole), calls.size() == 1 ? name_given_to(end_of_chain(*calls.front())) : "",
          kernel.is_readable() ? function_name(*kernel.definition.function) : "",
          factory ? function_name(*factory) : ""};
}

void refuse_kernel(Runnable& kernel, const Unknown& why) {
  kernel.refusal = {.location = kernel.entry.location,
                    .message = "this call's function cannot be read: " + why->reason,
                    .help = "kernelc never runs the script: write the function here, or give it by a constant's name",
                    .notes = kernel.evaluator->project.missing};
}

Runnable read_kernel(Project& project, const Node& make, const Node& site, Evaluator& evaluator) {
  Runnable kernel{.site = &site, .make = &make, .evaluator = &evaluator};
  Span name = site[0].span;
  name.begin = name.end - std::min<std::uint32_t>(callee_name(site).size(), name.end - name.begin);
  kernel.entry.location = project.sources.locate(name);
  try {
    const JsValue value = function_argument(make) != nullptr ? evaluator.constant(*function_argument(make)) : JsValue{};
    const Node* function = function_in(project, known(value));
    if (function == nullptr) throw unknown(make.span, "it is given {}", describe(value));
    if (callee_name(make) == "createKernelMap") add_parts(project, kernel, evaluator.constant(make[1]), make[1].span);
    if (is_one_of(callee_name(make), "combineKernels createPipeline")) kernel.entry.kind = Entry::Kind::pipeline;
    kernel.definition.function = function;
  } catch (const Unknown& why) {
    refuse_kernel(kernel, why);
  }
  kernel.names = names_of(kernel);
  return kernel;
}

/// Whether a function surely returns the kernel that it makes.
bool returns_kernel(const Node& factory, const Node& make, Evaluator& evaluator) {
  const Node* last = factory[0].kind == Kind::block ? factory[0].children.back() : nullptr;
  const Node* result = last == nullptr ? &factory[0] : last->kind == Kind::return_ ? last->children[0] : nullptr;
  return result != nullptr && runs_surely(*result, factory[0]) && evaluator.constant(*result).kernel() == &make;
}

/// `const make = (f) => gpu.createKernel(f)` has a kernel for each of its calls. Returns whether it is such a factory.
bool read_factory(Reader& reader, const Node& make) {
  const Node* factory = enclosing_function(make);
  std::vector<Runnable> kernels;
  for (const Node* call : calls_of(factory, reader.shared)) {
    if (reader.shared.constant((*call)[0]).function() != factory) continue;
    reader.in_factories.emplace_back(reader.project,
                                     Evaluator::Options{.callees = &reader.callees, .calling_context = call});
    kernels.push_back(read_kernel(reader.project, make, *call, reader.in_factories.back()));
    if (kernels.back().is_readable() && returns_kernel(*factory, make, reader.shared))
      reader.project.factory_calls.insert(call);
  }
  if (std::ranges::none_of(kernels, &Runnable::is_readable)) return false;
  std::ranges::move(kernels, std::back_inserter(reader.runnables));
  return true;
}

/// A bundle holds a copy of gpu.js, which makes kernels for itself in these methods. Minifiers keep their names.
bool is_gpu_js_own(const Node& node) {
  constexpr std::string_view methods = "splitHTMLImageToRGB splitRGBAToCanvases _cloneKernel _uploadArg";
  const Node* function = enclosing_function(node);
  return function != nullptr && (is_one_of(name_given_to(*function), methods) || is_gpu_js_own(*function));
}

}  // namespace

void find_gpu_kernels(Reader& reader) {
  Unknown wrapped;
  // A copy: a kernel that is given as a string adds its own calls.
  for (const Node* call : std::vector(reader.project.calls)) {
    if (!makes_kernel(*call) || is_gpu_js_own(*call) || reader.shared.is_own_call(*call)) continue;
    Runnable kernel = read_kernel(reader.project, *call, *call, reader.shared);
    if (!kernel.is_readable() && read_factory(reader, *call)) continue;
    // A call in a wrapper's own `createKernel` makes no kernel but its caller's.
    const Node* around = enclosing_function(*call);
    if (kernel.is_readable() || around == nullptr || !is_one_of(function_name(*around), kernel_makers)) {
      reader.runnables.push_back(std::move(kernel));
    } else if (receiver_of(*call) == nullptr || receiver_of(*call)->kind != Kind::this_) {  // As gpu.js's own does.
      wrapped = unknown(call->span, "it may be made by this wrapper, which may change its settings");
    }
  }

  // Of these calls, those that are not surely on a kernel may be on any GPU.
  constexpr std::string_view adders = "addFunction addNativeFunction setFunctions setNativeFunctions injectNative";
  std::vector<const Node*> gpu_calls = reader.project.calls;
  std::erase_if(gpu_calls, [&](const Node* call) { return !is_one_of(callee_name(*call), adders); });
  const std::vector<Span> pipelines = reader.pipeline_functions();
  for (Runnable& kernel : reader.runnables) {
    find_uses(kernel, pipelines);
    std::erase_if(gpu_calls, [&](const Node* call) { return kernel.sure_uses.contains(&(*call)[0]); });
    const Node* gpu = receiver_of(*kernel.make);
    if (wrapped && (gpu == nullptr || !kernel.evaluator->constant(*gpu).gpu())) kernel.uses.doubt = wrapped;
  }
  for (Runnable& kernel : reader.runnables) {
    if (!kernel.is_readable()) continue;
    try {
      read_settings(kernel);
      read_functions(reader, kernel, gpu_calls);
    } catch (const Unknown& why) {
      refuse_kernel(kernel, why);
    }
  }
}

}  // namespace kernelc::script
