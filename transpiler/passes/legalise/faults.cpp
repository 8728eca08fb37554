// A shader cannot throw, so one that can fail gets a status output: a buffer on compute, one more attachment on
// fragment. The first fault is the one that is kept.
//
//   before: fault site, detail
//   after:  fail(site, detail), which records both unless a fault is there already
#include "passes/legalise/builtins/library.hpp"
#include "passes/legalise/legalise.hpp"

namespace kernelc::passes {
namespace {

void record_in_buffer(Builder& code, const Expr& site, const Expr& detail) {
  Module& module = code.module;
  Variable* status = module.add_variable("faultStatus", Type::i32, {0}, AddressSpace::buffer);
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
  for (int axis = 0; axis < module.reflection.grid_rank; ++axis)
    code.evaluate(atomic(Atomic::exchange, status, list(integer(2 + axis), load(module.thread.at(axis)))));
}

void record_in_attachment(Builder& code, const Expr& site, const Expr& detail) {
  Module& module = code.module;
  Variable* first = module.add_variable("firstFault", Type::wide);
  code.when(equal(lane(load(first), 0), 0),
            [&] { code.set(load(first), builtins::pair(convert(Type::u32, site + 1), convert(Type::u32, detail))); });

  Variable* attachment = module.add_variable("fragStatus", Type::u32x4, {}, AddressSpace::attachment);
  int words = 0;
  for (const Output& output : module.reflection.outputs) words += output.words();
  attachment->index = (words + 3) / 4;
  Block& main = module.entry->body;
  prepend(main, assignment(first, builtins::pair(word(0), word(0))));
  main.push_back(assignment(
      attachment, make(Op::vector, Type::u32x4, list(lane(load(first), 0), lane(load(first), 1), word(0), word(0)))));
}

}  // namespace

void report_faults(Routines& routines) {
  Module& module = routines.module;
  if (!has_stmt(functions_from(module.entry), Stmt::Kind::fault)) return module.reflection.faults.clear();
  const auto record = module.target.stage == Stage::fragment ? record_in_attachment : record_in_buffer;
  const auto fail = [&](std::vector<Expr> site_and_detail) {
    return routines.call("fail", Type::none, builtins::named({"site", "detail"}, std::move(site_and_detail)),
                         [&](Builder& code, const auto& p) { record(code, p[0], p[1]); });
  };
  // Making the routine changes main, so that is done before anything walks it.
  fail({integer(0), integer(0)});
  for_each_stmt(module.entry, [&](Stmt& stmt) {
    if (stmt.kind == Stmt::Kind::fault) stmt = statement(Stmt::Kind::evaluate, fail(std::move(stmt.value.args)));
  });
}

}  // namespace kernelc::passes
