// How lowering says no. JavaScript that cannot be given its meaning is refused. Where only some values have no meaning,
// lowering tests for those and fails the run; the range analysis later removes each test that can never hold.
#pragma once

#include <fmt/format.h>

#include <string>

#include "ir/build.hpp"
#include "syntax/ast.hpp"

namespace kernelc::lower {

/// Ends the statement that is being lowered. Lowering reports it and goes on, so that one compile finds many errors.
struct Refusal {
  ir::Span span;
  std::string message;
  std::string help;
  bool is_reported = false;
};

[[noreturn]] void refuse(ir::Span span, std::string message, std::string help = {});
/// Ends the statement with no message, because the cause has had one.
[[noreturn]] void abandon_statement();
/// Refuses syntax that no kernel may use, saying what to write instead.
[[noreturn]] void refuse_unsupported(const syntax::Node& node);

/// The thread goes on, with results that nobody will see.
void fail(ir::Builder& code, ir::Span span, std::string message, std::string help);
void fail_if(ir::Builder& code, ir::Expr condition, ir::Span span, std::string message, std::string help);
/// Throws CompileError for a failure that every thread must reach, so that the user need not run to see it.
void refuse_certain_failure(const ir::Module& module);

}  // namespace kernelc::lower
