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
    Explanation{"template", "a kernel has no strings", "use numbers; pass text as an array of its bytes"},
    Explanation{"null", "null is not supported in a kernel", "use NaN, or a number such as -1, for \"no value\""},
    Explanation{"class", "a class is not supported in a kernel", "use plain objects and functions"},
    Explanation{"throw", "throw is not supported: a kernel has no exceptions",
                "return NaN, or a number that stands for the fault"},
    Explanation{"try", "try is not supported: a kernel has no exceptions", "remove it; nothing in a kernel throws"},
    Explanation{"for_in", "for...in is not supported: its keys are strings", "use for...of, or a counter"},
    Explanation{"regex", "a regular expression is not supported: a kernel has no strings", ""},
    Explanation{"await", "await is not supported in a kernel", ""},
    Explanation{"yield", "yield is not supported in a kernel", ""},
    Explanation{"optional", "'?.' is not supported: a kernel has no null", "use '.' or an index"},
    Explanation{"bigint", "a BigInt is not supported in a kernel", "drop the n: whole numbers are exact up to 2^53"},
    Explanation{"jsx", "JSX is not JavaScript, and is not supported in a kernel", ""},
};

/// A fault that stands under no condition, and after no jump.
const ir::Stmt* certain_fault(const ir::Block& block) {
  const auto is_jump = [](const ir::Stmt& stmt) { return stmt.is_jump(); };
  for (const ir::Stmt& stmt : block) {
    if (stmt.kind == ir::Stmt::Kind::fault) return &stmt;
    if (const auto* fault = stmt.value.op == ir::Op::call ? certain_fault(stmt.value.callee->body) : nullptr)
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
  std::string form = node.kind == syntax::Kind::string ? "template" : node.text;
  for (const Explanation& row : explanations) {
    if (form.starts_with(row.syntax)) refuse(node.span, std::string(row.message), std::string(row.help));
  }
  std::ranges::replace(form, '_', ' ');
  refuse(node.span, fmt::format("this {} is not supported in a kernel", form));
}

void require_comparable(const syntax::Node& operand, ir::Span span) {
  if (syntax::is_global(operand, "undefined") || (operand.kind == syntax::Kind::unary && operand.text == "void")) {
    refuse(span, "a kernel cannot compare with undefined, which is NaN here",
           "test the index against the length, or use isNaN(x)");
  }
}

void fail_if(ir::Builder& code, ir::Expr condition, ir::Span span, std::string message, std::string help) {
  code.when(std::move(condition), [&] {
    code.add(ir::fault(ir::number(code.module.add_fault(span, std::move(message), std::move(help))), ir::number(0)));
    code.block().back().span = span;
  });
}

void refuse_certain_failure(const ir::Module& module) {
  const ir::Stmt* fault = certain_fault(module.kernel->body);
  if (fault == nullptr) return;
  const FaultSite& site = module.reflection.faults.at(static_cast<std::size_t>(fault->value.args.front().value));
  module.refuse(fault->span, site.message, site.help);
}

}  // namespace kernelc::lower
