#include "passes/legalise/faults.hpp"

#include "ir/walk.hpp"
#include "passes/legalise/builtins/library.hpp"
#include "passes/legalise/draws.hpp"
#include "passes/pass.hpp"

namespace kernelc::passes {

using namespace ir;

namespace {

void record_in_buffer(Builder& code, const Expr& site, const Expr& detail) {
  Module& module = code.module;
  Variable* status = module.add_variable("faultStatus", Type::i32, {0}, Storage::buffer);
  status->index = static_cast<int>(module.reflection.bindings.size());
  status->is_atomic = status->is_mutable = true;
  module.reflection.bindings.push_back({.kind = Binding::Kind::status});
  if (module.fault_mode != nullptr) {
    code.when(not_equal(load(module.fault_mode), mode_constant(FaultMode::report)), [&] {
      code.set(load(module.fault_mode), mode_constant(FaultMode::noted));
      code.give();
    });
  }
  code.give_if(not_equal(
      code.let("earlier", atomic(Atomic::compare_exchange, status, list(integer(0), integer(0), site + 1))), 0));
  code.evaluate(atomic(Atomic::exchange, status, list(integer(1), detail)));
  for (int axis = 0; axis < module.reflection.grid_rank; ++axis) {
    code.evaluate(atomic(Atomic::exchange, status, list(integer(2 + axis), load(module.thread.at(axis)))));
  }
}

int attachment_count(const Module& module) {
  int words = 0;
  for (const Output& output : module.reflection.outputs) words += output.words();
  return (words + 3) / 4;
}

void record_in_attachment(Builder& code, const Expr& site, const Expr& detail) {
  Module& module = code.module;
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

void record_faults(Routines& routines) {
  Module& module = routines.module;
  const bool is_fragment = module.target.stage == Stage::fragment;
  const auto fail = [&](Expr site, Expr detail) {
    return routines.call("fail", Type::none, {{"site", std::move(site)}, {"detail", std::move(detail)}},
                         [&](Builder& code, const auto& p) {
                           (is_fragment ? record_in_attachment : record_in_buffer)(code, p[0], p[1]);
                         });
  };
  const auto functions = functions_from(module.entry);
  const auto is_fault = [](const Stmt& stmt) { return stmt.kind == Stmt::Kind::fault; };
  const bool can_fail = std::ranges::any_of(functions, [&](const Function* f) { return any_stmt(f->body, is_fault); });
  if (!can_fail) return module.reflection.faults.clear();
  // Making the routine changes main, so that is done before anything walks it.
  fail(integer(0), integer(0));
  for (Function* function : functions) {
    for_each_stmt(function->body, [&](Stmt& stmt) {
      if (is_fault(stmt))
        stmt = statement(Stmt::Kind::evaluate, fail(std::move(stmt.value.args[0]), std::move(stmt.value.args[1])));
    });
  }
}

}  // namespace

void report_faults(Routines& routines) {
  record_faults(routines);
  split_into_draws(routines.module);  // The status is the last attachment that a shader gets.
}

}  // namespace kernelc::passes
