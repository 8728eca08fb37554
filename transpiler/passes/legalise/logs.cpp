// A line that a thread logs goes to the next free place in its bucket of the log binding; see log_layout.
//
//   before: fault site, word...        for a site that logs
//   after:  log(site, word...)
#include "passes/legalise/builtins/library.hpp"
#include "passes/legalise/legalise.hpp"

namespace kernelc::passes {
namespace {

void write_line(Builder& code, Variable* log, const std::vector<Expr>& site_and_words) {
  Module& module = code.module;
  const int rank = module.reflection.grid_rank;
  Expr number = load(module.thread.at(rank - 1));
  for (int axis = rank - 2; axis >= 0; --axis)
    number =
        std::move(number) * module.size({.kind = Quantity::Kind::output, .axis = axis}) + load(module.thread.at(axis));
  const Expr bucket = code.let("bucket", 32 - apply(Op::clz32, std::move(number)));
  const Expr line = code.let("lineNumber", atomic(Atomic::add, log, list(bucket * 2, integer(1))));
  code.when(equal(line, -1), [&] { code.evaluate(atomic(Atomic::add, log, list(bucket * 2 + 1, integer(1)))); });
  code.give_if(line < 0 || line >= log_layout::bucket_lines);

  std::vector<Expr> words = site_and_words;
  for (int axis = 0; axis < 3; ++axis)
    words.insert(words.begin() + 1 + axis, axis < rank ? load(module.thread.at(axis)) : integer(0));
  const Expr start = code.let(
      "start", (bucket * log_layout::bucket_lines + line) * module.reflection.log_words + log_layout::header_words);
  for (int i = 0; i < std::ssize(words); ++i) code.evaluate(atomic(Atomic::exchange, log, list(start + i, words[i])));
}

}  // namespace

void write_logs(Routines& routines) {
  constexpr int most_words = 128;
  Module& module = routines.module;
  Reflection& reflection = module.reflection;
  for_each_stmt(module.entry, [&](const Stmt& stmt) {
    if (!is_log(module, stmt)) return;
    const int words = static_cast<int>(stmt.value.args.size()) - 1;
    if (words > most_words)
      module.refuse(stmt.span, fmt::format("one line of a log can have {} numbers, and this has {}", most_words, words),
                    "log it in parts");
    reflection.log_words = std::max(reflection.log_words, log_layout::line_header_words + words);
  });
  if (reflection.log_words == 0) return;

  Variable* log = module.add_variable("logLines", Type::i32, {0}, AddressSpace::buffer);
  log->index = static_cast<int>(reflection.bindings.size());
  log->is_atomic = log->is_mutable = true;
  reflection.bindings.push_back({.kind = Binding::Kind::log});
  for_each_stmt(module.entry, [&](Stmt& stmt) {
    if (!is_log(module, stmt)) return;
    stmt =
        statement(Stmt::Kind::evaluate, routines.call("logLine", Type::none, fault_details(std::move(stmt.value.args)),
                                                      [&](Builder& code, const auto& p) { write_line(code, log, p); }));
  });
}

}  // namespace kernelc::passes
