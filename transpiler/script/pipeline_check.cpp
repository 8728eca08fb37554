// Finds what a pipeline calls and the script lacks, on all its paths and without running it.
#include "script/reader.hpp"

namespace kernelc::script {

std::vector<Diagnostic> unknown_callees(const Reader& reader, const Runnable& pipeline) {
  const std::lock_guard lock(reader.mutex);
  std::vector<std::string> kernels;
  std::ranges::transform(reader.entries(), std::back_inserter(kernels), &Entry::name);
  std::vector<Diagnostic> errors;
  std::vector<const Node*> code{pipeline.make, pipeline.definition.function};
  std::set<const Node*> seen;
  const auto check = [&](const Node& node) {
    const bool is_called = is_callee(node) && node.parent != pipeline.make;
    const bool is_undeclared = is_global(node, node.text);
    if (!(is_called || is_undeclared) || !seen.insert(&node).second) return false;
    const JsValue value = pipeline.evaluator->constant(node);
    if (value.function() != nullptr && seen.insert(value.function()).second) code.push_back(value.function());
    // A parameter, or a method of what a run makes, is known only then.
    const JsValue object = node.kind == Kind::member ? pipeline.evaluator->constant(node[0]) : JsValue{};
    const std::optional<std::string> near = syntax::near_miss(node.text, kernels);
    const bool is_unseen = is_undeclared && is_called && !is_one_of(node.text, "require input alias String Error");
    const bool is_misspelt = near && (is_undeclared || (object.is<Reference>() && object.array() == nullptr));
    if (!value.is<Unknown>() || !(is_misspelt || is_unseen || object.is<Namespace>())) return false;
    errors.push_back(
        reader.sources().error(node.span, fmt::format("'{}' is no kernel or function that kernelc can read", node.text),
                               near ? fmt::format("did you mean '{}'?", *near)
                                    : "declare it once, in the script or in a file that it imports"));
    return false;
  };
  for (std::size_t i = 0; i < code.size(); ++i) syntax::any_node(*code[i], check);  // NOLINT(*-loop-convert): it grows.
  return errors;
}

}  // namespace kernelc::script

void kernelc::Script::check_pipeline(const Entry& pipeline) const {
  const script::Reader& reader = script::Reader::of(*this);
  std::vector<Diagnostic> errors = script::unknown_callees(reader, reader.runnables.at(pipeline.index));
  if (!errors.empty()) throw CompileError(std::move(errors));
}
