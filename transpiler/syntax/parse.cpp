#include "syntax/parse.hpp"

#include "syntax/converter.hpp"
#include "syntax/early_errors.hpp"
#include "syntax/syntax_errors.hpp"
#include "syntax/tree.hpp"

namespace kernelc::syntax {

Node& parse(const Sources& sources, Span range, Language language, Arena& arena) {
  const Tree tree(sources, range, language);
  if (tree.has_error()) throw CompileError(syntax_errors(sources, tree));

  ErrorList errors(sources);
  Node& program = Converter(sources, arena, errors).program(tree.root());
  program.span = range;
  find_early_errors(program, errors);
  errors.throw_if_any();
  return program;
}

}  // namespace kernelc::syntax
