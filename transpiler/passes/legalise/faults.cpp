// A shader cannot throw, so one that can fail gets a status output: a buffer on compute, one more attachment on
// fragment. The first fault is the one that is kept.
//
//   before: fault site, detail
//   after:  fail(site, detail), which records both unless a fault is there already
#include "kernelc/wording.hpp"
#include "passes/legalise/builtins/library.hpp"
#include "passes/legalise/legalise.hpp"

namespace kernelc::passes {
namespace {

Variable* add_status(Module& module) {
  Variable* status = module.add_variable("faultStatus", Type::i32, {0}, AddressSpace::buffer);
  status->index = static_cast<int>(module.reflection.bindings.size());
  status->is_atomic = status->is_mutable = true;
  module.reflection.bindings.push_back({.kind = Binding::Kind::status});
  return status;
}

void record_in_buffer(Builder& code, Variable* status, const std::vector<Expr>& details) {
  Module& module = code.module;
  const Expr& site = details[0];
  if (module.fault_mode != nullptr) {
    code.when(not_equal(load(module.fault_mode), mode_constant(FaultMode::report)), [&] {
      code.set(load(module.fault_mode), mode_constant(FaultMode::noted));
      code.give();
    });
  }
  code.give_if(not_equal(
      code.let("earlier", atomic(Atomic::compare_exchange, status, list(integer(0), integer(0), site + 1))), 0));
  code.evaluate(atomic(Atomic::exchange, status, list(integer(1), details[1])));
  for (int axis = 0; axis < module.reflection.grid_rank; ++axis)
    code.evaluate(atomic(Atomic::exchange, status, list(integer(2 + axis), load(module.thread.at(axis)))));
  for (int i = 2; i < std::ssize(details); ++i)
    code.evaluate(atomic(Atomic::exchange, status, list(integer(status_header_words + i - 2), details[i])));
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

std::vector<Routines::Argument> fault_details(std::vector<Expr> words) {
  std::vector<Routines::Argument> details;
  details.reserve(words.size());
  for (Expr& word : words) details.push_back({details.empty() ? "site" : "detail", std::move(word)});
  return details;
}

void report_faults(Routines& routines) {
  Module& module = routines.module;
  if (!has_stmt(functions_from(module.entry), Stmt::Kind::fault)) {
    if (module.reflection.log_words == 0) module.reflection.faults.clear();
    return;
  }
  const bool is_fragment = module.target.stage == Stage::fragment;
  Variable* status = is_fragment ? nullptr : add_status(module);
  const auto fail = [&](std::vector<Expr> details) {
    return routines.call("fail", Type::none, fault_details(std::move(details)), [&](Builder& code, const auto& p) {
      is_fragment ? record_in_attachment(code, p[0], p[1]) : record_in_buffer(code, status, p);
    });
  };
  // Making the routine changes main, so that is done before anything walks it.
  fail({integer(0), integer(0)});
  for_each_stmt(module.entry, [&](Stmt& stmt) {
    if (stmt.kind != Stmt::Kind::fault) return;
    if (is_fragment && stmt.value.args.size() > 2) {
      module.refuse(stmt.span, "a fragment shader has room for only one 32-bit number in an error's message",
                    "show fewer, or use " + spell(Setting::compute_backend));
    }
    if (const int most = status_words - status_header_words + 1; std::ssize(stmt.value.args) - 1 > most)
      module.refuse(stmt.span, fmt::format("an error's message can have at most {} numbers", most),
                    "log them before the throw");
    stmt = statement(Stmt::Kind::evaluate, fail(std::move(stmt.value.args)));
  });
}

}  // namespace kernelc::passes
