// What to say of syntax that no kernel may use.
#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "lower/lowerer.hpp"
#include "syntax/walk.hpp"

namespace kernelc::lower {
namespace {

struct Explanation {
  std::string_view syntax;  ///< The start of tree-sitter's name for it.
  std::string_view message;
  std::string_view help;
};

constexpr Explanation no_strings{"template", "a kernel has no strings",
                                 "use numbers; pass text as an array of its bytes"};
constexpr std::array explanations{
    no_strings,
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

}  // namespace

void refuse_unsupported(const Node& node) {
  if (node.kind == Kind::spread) refuse(node.span, "'...' is not supported here");
  const auto* known = node.kind == Kind::string ? explanations.begin()
                                                : std::ranges::find_if(explanations, [&](const Explanation& row) {
                                                    return node.text.starts_with(row.syntax);
                                                  });
  if (known != explanations.end()) refuse(node.span, std::string(known->message), std::string(known->help));
  std::string words = node.text;
  std::ranges::replace(words, '_', ' ');
  refuse(node.span, fmt::format("this {} is not supported in a kernel", words));
}

void refuse_function_value(const Value& function, Span span) {
  const std::string subject = function.name == unnamed_function ? "this" : fmt::format("'{}'", function.name);
  refuse(span, subject + " is a function, and a kernel cannot use functions as values",
         "call it by name; to choose between two, put an if around the calls");
}

void require_comparable(const Node& operand, Span span) {
  if (syntax::is_global(operand, "undefined") || (operand.kind == Kind::unary && operand.text == "void")) {
    refuse(span, "a kernel cannot compare with undefined, which is NaN here",
           "test the index against the length, or use isNaN(x)");
  }
}

}  // namespace kernelc::lower
