#include "script/setters.hpp"

#include <algorithm>
#include <tuple>

#include "script/flow.hpp"
#include "script/operators.hpp"
#include "script/shapes.hpp"
#include "syntax/walk.hpp"

namespace kernelc::script {
namespace {

const Node* settings_argument(const Node& make) {
  if (callee_name(make) == "combineKernels") return nullptr;
  return argument(make, callee_name(make) == "createKernelMap" ? 2 : 1);
}

/// The block or program in which an expression runs whenever the statements before it have. Null if it may be skipped.
const Node* straight_line_of(const Node& expression) {
  const Node* node = expression.parent;
  while (node->kind == Kind::member || node->kind == Kind::call || node->kind == Kind::sequence ||
         node->kind == Kind::assign || node->kind == Kind::declarator || node->kind == Kind::declaration ||
         node->kind == Kind::expression_statement || node->kind == Kind::return_ || node->kind == Kind::object ||
         node->kind == Kind::property || node->is(syntax::form::export_declaration) ||
         node->is(syntax::form::optional_chain)) {
    node = node->parent;
  }
  return node->kind == Kind::block || node->kind == Kind::program ? node : nullptr;
}

/// `kernel.output = ...`, `kernel.constants.n = ...` and the like.
bool is_written_through(const Node& member) {
  const Node* path = &member;
  while ((path->parent->kind == Kind::member || path->parent->kind == Kind::index) && syntax::is_first_child(*path)) {
    path = path->parent;
  }
  return syntax::is_written(*path) || (path != &member && syntax::is_callee(*path) && path->text == "push");
}

}  // namespace

Setters::Setters(const Runnable& kernel)
    : kernel_(kernel), chain_(end_of_chain(*kernel.make).span), line_(straight_line_of(*kernel.site)) {
  Flow& flow = kernel.evaluator->flow();
  uses_ = flow.uses_of_kernel(*kernel.site).nodes;
  escapes_ = flow.uses_of_kernel(*kernel.site).escapes;
  // In a factory, setters are called before the kernel is returned to the call that stands for it.
  if (kernel.site != kernel.make) {
    const Node* factory = syntax::enclosing_function(*kernel.make);
    for (const Node* use : flow.uses_of_kernel(*kernel.make).nodes) {
      if (factory->span.contains(use->span)) uses_.push_back(use);
    }
  }
  std::ranges::sort(uses_, {},
                    [&](const Node* use) { return std::tuple(!is_chained(*use), use->span.file, use->span.end); });
  for (const Node* use : uses_) {
    if (use->kind == Kind::call && line_ != nullptr && line_->span.contains(use->span) &&
        syntax::enclosing_function(*use) == syntax::enclosing_function(*line_)) {
      first_run_ = std::min(first_run_, use->span.end);
    }
  }
}

std::vector<Given> Setters::values(const std::string& name) const {
  std::vector<Given> first;  // What holds when the kernel first runs. A later setter replaces it.
  std::vector<Given> rivals;
  if (const Node* object = settings_argument(*kernel_.make)) {
    const Value all = kernel_.evaluator->constant(*object);
    const Value value = all.is_nullish() ? all : kernel_.evaluator->field(all, name, object->span);
    if (!value.is_nullish()) first.push_back({value, object->span});
  }
  const std::string setter = "set" + std::string(1, static_cast<char>(name[0] - 'a' + 'A')) + name.substr(1);
  for (const Node* use : uses_) {
    if (use->kind != Kind::member) continue;
    if (use->text == name && is_written_through(*use)) {
      (is_before_any_run(*use) ? first : rivals).push_back({{unknown(use->span, "the script changes it")}, use->span});
    }
    const Node* value = use->text == setter && syntax::is_callee(*use) ? argument(*use->parent, 0) : nullptr;
    if (value == nullptr) continue;
    if (is_before_any_run(*use)) first.clear();
    (is_before_any_run(*use) ? first : rivals).push_back({kernel_.evaluator->constant(*value), value->span});
  }
  for (const Node* call : suspects_) {
    if (callee_name(*call) != setter) continue;
    rivals.push_back({{unknown(call->span, "the script sets it on a kernel that may be this one")}, call->span});
  }
  rivals.insert(rivals.begin(), first.begin(), first.end());
  return rivals;
}

std::vector<const Node*> Setters::calls() const {
  std::vector<const Node*> calls;
  for (const Node* use : uses_) {
    if (use->kind == Kind::member && is_setter(use->text) && syntax::is_callee(*use)) calls.push_back(use->parent);
  }
  return calls;
}

void Setters::suspect(const Node& call) {
  if (escapes_) suspects_.push_back(&call);
}

bool Setters::is_chained(const Node& use) const { return chain_.contains(use.span) && use.span.begin == chain_.begin; }

/// Whether a use surely takes effect before the kernel runs.
bool Setters::is_before_any_run(const Node& use) const {
  if (is_chained(use)) return true;
  if (line_ == nullptr || straight_line_of(use) != line_ || use.span.begin > first_run_) return false;
  // Flow says only that it may be on this kernel, as in `(big ? a : b).setOutput(size)`.
  return strictly_equal(kernel_.evaluator->constant(use[0]), {Kernel{kernel_.site}});
}

}  // namespace kernelc::script
