#include "lower/errors.hpp"

#include <algorithm>
#include <array>

#include "ir/walk.hpp"
#include "syntax/walk.hpp"

namespace kernelc::lower {
namespace {

struct Explanation {
  std::string_view syntax;  ///< The start of tree-sitter's name for it.
  std::string_view message;
  std::string_view help;
};

constexpr std::array explanations{
    Explanation{"tagged", "a tagged template is not supported in a kernel", "call the function with the values"},
    Explanation{"try", "try is not supported: in a kernel, throw ends the whole run",
                "test for the fault before it happens, or return null for it"},
    Explanation{"for_in", "for...in is not supported in a kernel", "use for...of, or a counter"},
    Explanation{"regex", "a regular expression is not supported in a kernel", "compare characters, with charCodeAt"},
    Explanation{"await", "await is not supported in a kernel", ""},
    Explanation{"yield", "yield is not supported in a kernel", ""},
    Explanation{"jsx", "JSX is not JavaScript, and is not supported in a kernel", ""},
};

const FaultSite& site_of(const ir::Module& module, const ir::Stmt& fault) {
  return module.reflection.faults.at(static_cast<std::size_t>(fault.value.args.front().value));
}

/// A fault that stands under no condition, and after no jump. The kernel's own messages wait for their values.
const ir::Stmt* certain_fault(const ir::Module& module, const ir::Block& block) {
  const auto is_jump = [](const ir::Stmt& stmt) { return stmt.is_jump(); };
  for (const ir::Stmt& stmt : block) {
    if (stmt.kind == ir::Stmt::Kind::fault && !site_of(module, stmt).own) return &stmt;
    if (const auto* fault = stmt.value.op == ir::Op::call ? certain_fault(module, stmt.value.callee->body) : nullptr)
      return fault;
    if (stmt.is_jump() || ir::any_stmt(stmt.body, is_jump) || ir::any_stmt(stmt.other, is_jump)) break;
  }
  return nullptr;
}

}  // namespace

void refuse(ir::Span span, std::string message, std::string help) {
  throw Refusal{span, std::move(message), std::move(help)};
}

void abandon_statement() { throw Refusal{.is_reported = true}; }

void refuse_unsupported(const syntax::Node& node) {
  if (node.kind == syntax::Kind::spread) refuse(node.span, "'...' is not supported here");
  std::string form = node.text;
  for (const Explanation& row : explanations) {
    if (form.starts_with(row.syntax)) refuse(node.span, std::string(row.message), std::string(row.help));
  }
  std::ranges::replace(form, '_', ' ');
  refuse(node.span, fmt::format("this {} is not supported in a kernel", form));
}

void fail(ir::Builder& code, ir::Span span, std::string message, std::string help) {
  code.add(ir::fault(ir::number(code.module.add_fault(span, std::move(message), std::move(help))), ir::number(0)));
  code.block().back().span = span;
}

void fail_if(ir::Builder& code, ir::Expr condition, ir::Span span, std::string message, std::string help) {
  code.when(std::move(condition), [&] { fail(code, span, std::move(message), std::move(help)); });
}

void refuse_certain_failure(const ir::Module& module) {
  const ir::Stmt* fault = certain_fault(module, module.kernel->body);
  if (fault == nullptr) return;
  const FaultSite& site = site_of(module, *fault);
  module.refuse(fault->span, site.message, site.help);
}

}  // namespace kernelc::lower
