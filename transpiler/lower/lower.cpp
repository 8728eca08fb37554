#include "lower/lower.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "lower/aliases.hpp"
#include "lower/failures.hpp"
#include "lower/lowerer.hpp"

namespace kernelc::lower {
namespace {

/// A driver inlines every call, so what counts is the size with each helper copied.
constexpr std::size_t max_expanded_nodes = 400'000;
constexpr std::size_t max_errors = 20;
constexpr std::size_t max_notes = 6;

Lowered lower_in_rounds(const script::Program& program, const Entry& kernel, const Request& request, Lessons& lessons) {
  // Lessons point into the modules of earlier rounds.
  std::vector<std::unique_ptr<ir::Module>> earlier;
  while (true) {
    Lowered result{std::make_unique<ir::Module>(program.sources(), request.signature, request.target,
                                                request.call ? &*request.call : nullptr)};
    Lowerer lowerer(program, kernel, *result.module, lessons);
    lowerer.run();
    // The shapes that variables took under an earlier guess no longer hold.
    if (std::exchange(lessons.has_new_guess, false)) lessons.holders.clear();
    if (std::exchange(lessons.is_new, false)) {
      earlier.push_back(std::move(result.module));
      continue;
    }
    result.errors = lowerer.errors();
    result.usage.thread_axes = lowerer.thread_axes();
    for (const Input& input : result.module->reflection.inputs) {
      if (input.origin == Input::Origin::parameter) result.usage.parameters.push_back(input.type);
    }
    try {
      if (result.errors.empty()) {
        check_aliases(*result.module);
        refuse_certain_failure(*result.module);
      }
    } catch (const CompileError& error) {
      result.errors = error.diagnostics();
    }
    return result;
  }
}

}  // namespace

Lowerer::Lowerer(const script::Program& program, const Entry& entry, ir::Module& module, Lessons& lessons)
    : program_(program),
      entry_(entry),
      module_(module),
      lessons_(lessons),
      code_(module, (module.kernel = module.entry = module.add_function("kernel"))->body),
      memory_(code_, lessons) {}

void Lowerer::run() {
  const script::KernelDefinition& definition = program_.definition(entry_);
  const Node& function = *definition.function;
  lessons_.is_graphical = lessons_.is_graphical || definition.graphical;
  module_.span = function.span;
  frames_.push_back({.function = &function});
  draws_ = code_.var("draws", ir::number(0)).variable;
  try {
    if ((module_.real() == Type::f64 || module_.signature.result == Element::f64) && !module_.target.has_doubles()) {
      refuse(module_.span, "this target has no 64-bit floats, which double precision and f64 results need",
             "use single precision, or the compute or fragment back end on GL 4");
    }
    declare_inputs();
    std::vector<Value> arguments;
    for (std::size_t i = 1; i < function.children.size(); ++i)
      arguments.push_back(input_value(static_cast<int>(i) - 1, site(function[i])));
    bind_parameters(function, std::move(arguments));
    function_body(function);
    if (reports_ == 0) finish_results();
  } catch (const Refusal& refusal) {
    report(refusal);
  }
  memory_.review_captures();
}

void Lowerer::report(const Refusal& refusal) {
  ++reports_;
  if (refusal.message.empty() || errors_.size() == max_errors) return;
  Diagnostic error =
      program_.sources().error(refusal.span.known() ? refusal.span : module_.span, refusal.message, refusal.help);
  const auto is_same = [&](const Diagnostic& other) {
    return other.message == error.message && other.location.line == error.location.line &&
           other.location.column == error.location.column;
  };
  if (std::ranges::any_of(errors_, is_same)) return;
  for (auto frame = frames_.rbegin(); frame->call != nullptr && error.notes.size() < max_notes; ++frame) {
    error.notes.push_back({program_.sources().locate(frame->call->span),
                           fmt::format("in '{}', called here{}", frame->name, frame->arguments)});
  }
  errors_.push_back(std::move(error));
}

void Lowerer::spend(const Node& node) {
  if (++spent_ <= max_expanded_nodes) return;
  module_.refuse(
      node.span,
      fmt::format(
          "the kernel is too large: with each call replaced by its helper, it passes the limit of {} operations",
          max_expanded_nodes),
      "a GPU inlines every call; turn repeated calls into a loop");
}

std::string Lowerer::text_of(const Node& node) const { return std::string(program_.sources().text(node.span)); }

Lowered lower(const Script& script, const Entry& kernel, const Request& request) {
  Lessons lessons;
  Lowered result = lower_in_rounds(script.program(), kernel, request, lessons);
  if (result.errors.empty() || lessons.guesses.empty()) return result;
  // A number that meets an array may be the user's mistake, whose message a bolder guess would hide. So that guess
  // counts only if it leaves no error.
  Lessons bolder{.guesses_from_other_paths = true};
  Lowered second = lower_in_rounds(script.program(), kernel, request, bolder);
  return second.errors.empty() ? std::move(second) : std::move(result);
}

}  // namespace kernelc::lower
