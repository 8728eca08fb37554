#include "lower/lower.hpp"

#include "lower/aliases.hpp"
#include "lower/lowerer.hpp"
#include "syntax/source.hpp"

namespace kernelc::lower {
namespace {

/// A driver inlines every call, so what counts is the size with each helper copied.
constexpr std::size_t max_expanded_nodes = 400'000;
constexpr std::size_t max_notes = 6;

/// The host binds one argument for each parameter, so a kernel's own rest parameter could not gather the others.
void refuse_rest_parameter(const Node& last) {
  if (last.kind != Kind::spread) return;
  if (last[0].binding != nullptr && last[0].binding->references.empty()) return;
  refuse(last.span, "a kernel cannot have a rest parameter", "name each parameter, or pass the values as one array");
}

bool needs_doubles(const ir::Module& module) {
  const auto is_double = [](const auto& result) { return result.second == Element::f64; };
  return module.real() == Type::f64 || module.signature.result == Element::f64 ||
         std::ranges::any_of(module.signature.results, is_double);
}

Lowered lower_with(Inference& inference, const script::Program& program, const Entry& kernel, const Request& request) {
  Lowered result;
  inference.run_to_fixed_point([&] {
    const Call* call = request.call ? &*request.call : nullptr;
    result = {std::make_unique<ir::Module>(program.sources(), request.signature, request.target, call)};
    Lowerer(program, kernel, result, inference).run();
  });
  if (!result.errors.empty()) return result;
  try {
    check_aliases(*result.module);
    refuse_certain_failure(*result.module);
  } catch (const CompileError& error) {
    result.errors = error.diagnostics();
  }
  return result;
}

}  // namespace

Lowered lower_in_forms(const Script& script, const Entry& kernel, const Request& request,
                       const std::set<int>& other_forms) {
  Inference cautious(false, other_forms);
  Lowered result = lower_with(cautious, script.program(), kernel, request);
  if (result.errors.empty() || !cautious.has_guesses()) return result;
  // A number that meets an array may be the user's mistake, whose message a bolder guess would hide. So that guess
  // counts only if it leaves no error.
  Inference bold(true, other_forms);
  Lowered second = lower_with(bold, script.program(), kernel, request);
  return second.errors.empty() ? std::move(second) : std::move(result);
}

Lowerer::Lowerer(const script::Program& program, const Entry& entry, Lowered& result, Inference& inference)
    : result_(result),
      module_(*result.module),
      kernel_(program.definition(entry)),
      code_(module_, (module_.kernel = module_.entry = module_.add_function("kernel"))->body),
      memory_(code_, inference),
      inputs_(memory_, entry, *kernel_.function),
      outputs_(memory_, kernel_),
      environments_(memory_),
      outer_(program, entry, memory_, inputs_, environments_) {}

void Lowerer::run() {
  const Node& function = *kernel_.function;
  module_.span = function.span;
  frames_.push_back({.callee = {.source = &function}});
  attempt([&] {
    if (needs_doubles(module_) && !module_.target.has_doubles()) {
      refuse(module_.span, "this target has no 64-bit floats, which double precision and f64 results need",
             "use single precision, or the compute or fragment back end on GL 4");
    }
    std::vector<Value> arguments(function.children.size() - 1);
    if (!arguments.empty()) refuse_rest_parameter(*function.children.back());
    for (int i = 0; i < std::ssize(arguments); ++i) arguments[i] = inputs_.value(i, site(function[i + 1]));
    function_body(function, nullptr, std::move(arguments));
    if (refusals_ != 0) return;
    memory_.finish_views();
    memory_.finish_tables();
    outputs_.finish();
    inputs_.finish();
  });
  module_.tracks_absence = memory_.tracks_absence();
  module_.reflection.grid_rank = inputs_.grid_rank();
  result_.usage.thread_axes = inputs_.thread_axes();
  for (const Input& input : module_.reflection.inputs) {
    if (input.origin != Input::Origin::parameter) continue;
    if (input.changed) result_.usage.changed.push_back(static_cast<int>(result_.usage.parameters.size()));
    result_.usage.parameters.push_back(input.type);
  }
  result_.usage.outputs = outputs_.names();
  const std::vector<Output>& outputs = module_.reflection.outputs;
  result_.usage.returns_one_number = outputs.size() == 1 && outputs.front().components == 0;
}

void Lowerer::enter_scope(const Node& node) {
  frames_.back().scope = &environments_.enter(frames_.back().scope, site(node));
}

bool Lowerer::attempt(const Body& body) {
  Frame& frame = frames_.back();
  Environment* scope = frame.scope;
  const std::size_t targets = frame.targets.size();
  const int depth = expression_depth_;
  bool is_lowered = true;
  try {
    body();
  } catch (const Refusal& refusal) {
    report(refusal);
    frame.targets.resize(targets);
    expression_depth_ = depth;
    is_lowered = false;
  }
  frame.scope = scope;
  return is_lowered;
}

void Lowerer::report(const Refusal& refusal) {
  ++refusals_;
  if (refusal.is_reported || result_.errors.size() == syntax::max_errors) return;
  const Span span = refusal.span.known() ? refusal.span : shown(Node{}).span;
  Diagnostic error = module_.sources.error(span, refusal.message, refusal.help);
  const auto is_same = [&](const Diagnostic& other) {
    return other.message == error.message && other.location.line == error.location.line &&
           other.location.column == error.location.column;
  };
  if (std::ranges::any_of(result_.errors, is_same)) return;
  for (auto frame = frames_.rbegin(); frame->call != nullptr && error.notes.size() < max_notes; ++frame) {
    if (!frame->call->span.known() || frame->call->span == span) continue;
    std::string given;
    for (const Value& argument : frame->arguments) given += (given.empty() ? " with " : ", ") + describe(argument);
    error.notes.push_back(
        {module_.sources.locate(frame->call->span), fmt::format("in '{}', called here{}", frame->callee.name, given)});
  }
  result_.errors.push_back(std::move(error));
}

const Node& Lowerer::shown(const Node& node) const {
  if (node.span.known()) return node;
  const auto is_users = [](const Frame& frame) { return frame.call != nullptr && frame.call->span.known(); };
  const auto frame = std::find_if(frames_.rbegin(), frames_.rend(), is_users);
  return frame != frames_.rend() ? *frame->call : *kernel_.function;
}

void Lowerer::spend(const Node& node) {
  if (++spent_ <= max_expanded_nodes) return;
  const std::string limit = fmt::format("it passes the limit of {} operations", max_expanded_nodes);
  module_.refuse(shown(node).span, "the kernel is too large: with each call replaced by its helper, " + limit,
                 "a GPU inlines every call; turn repeated calls into a loop");
}

}  // namespace kernelc::lower
