#include "passes/faults.hpp"

#include <array>

#include "ir/walk.hpp"
#include "passes/builtins/library.hpp"
#include "passes/draws.hpp"
#include "passes/support.hpp"

namespace kernelc::passes {

using namespace ir;

namespace {

constexpr std::array operand_names{"site", "detail", "x", "y", "z"};
constexpr int first_coordinate = 2;

void record_in_buffer(Builder& code, const Routines::Parameters& operands) {
  Module& module = code.module;
  const Expr& site = operands.front();
  Variable* status = module.add_variable("faultStatus", Type::i32, {0}, Storage::buffer);
  status->index = static_cast<int>(module.reflection.bindings.size());
  status->is_atomic = status->is_mutable = true;
  module.reflection.bindings.push_back({.kind = Binding::Kind::status});
  code.give_if(not_equal(
      code.let("earlier", atomic(Atomic::compare_exchange, status, list(integer(0), integer(0), site + 1))), 0));
  for (int i = 1; i < std::ssize(operands); ++i)
    code.evaluate(atomic(Atomic::exchange, status, list(integer(i), operands[i])));
}

int attachment_count(const Module& module) {
  int words = 0;
  for (const Output& output : module.reflection.outputs) words += output.words();
  return (words + 3) / 4;
}

void record_in_attachment(Builder& code, const Routines::Parameters& operands) {
  Module& module = code.module;
  const Expr& site = operands[0];
  const Expr& detail = operands[1];
  Variable* first = module.add_variable("firstFault", Type::wide);
  code.when(equal(lane(load(first), 0), 0),
            [&] { code.set(load(first), builtins::pair(convert(Type::u32, site + 1), convert(Type::u32, detail))); });

  Variable* attachment = module.add_variable("fragStatus", Type::u32x4, {}, Storage::attachment);
  attachment->index = attachment_count(module);
  Block& main = module.entry->body;
  main.insert(main.begin(), assignment(first, builtins::pair(word(0), word(0))));
  main.push_back(assignment(
      attachment, make(Op::vector, Type::u32x4, list(lane(load(first), 0), lane(load(first), 1), word(0), word(0)))));
}

/// A call of the routine that records a fault statement's operands.
Expr fail(Routines& routines, std::vector<Expr> operands) {
  Module& module = routines.module;
  const bool is_fragment = module.target.stage == Stage::fragment;
  // A fragment's pixel says which thread it is.
  const int count = first_coordinate + (is_fragment ? 0 : module.reflection.grid_rank);
  std::vector<Routines::Argument> arguments;
  arguments.reserve(count);
  for (int i = 0; i < count; ++i) {
    arguments.push_back({operand_names.at(i), i < std::ssize(operands) ? convert(Type::i32, std::move(operands[i]))
                                                                       : load(module.thread.at(i - first_coordinate))});
  }
  return routines.call("fail", Type::none, std::move(arguments), is_fragment ? record_in_attachment : record_in_buffer);
}

void record_faults(Routines& routines) {
  Module& module = routines.module;
  const auto functions = functions_from(module.entry);
  const auto is_fault = [](const Stmt& stmt) { return stmt.kind == Stmt::Kind::fault; };
  if (std::ranges::none_of(functions, [&](const Function* f) { return any_stmt(f->body, is_fault); }))
    return module.reflection.faults.clear();
  // Making the routine changes main, so that is done before anything walks it.
  fail(routines, list(integer(0), integer(0)));
  for (Function* function : functions) {
    for_each_stmt(function->body, [&](Stmt& stmt) {
      if (is_fault(stmt)) stmt = statement(Stmt::Kind::evaluate, fail(routines, std::move(stmt.value.args)));
    });
  }
}

}  // namespace

void report_faults(Routines& routines) {
  record_faults(routines);
  split_into_draws(routines.module);  // The status is the last attachment that a shader gets.
}

}  // namespace kernelc::passes
