// The steps of the numbers pass. Each says why it exists where it is defined.
#pragma once

#include "passes/meaning/numbers/typing.hpp"
#include "passes/routines.hpp"

namespace kernelc::passes::numbers {

/// Gives every expression a fresh fact, and every loop its Stmt::max_turns.
void analyse_with_turns(Module& module);

// These expect fresh facts, and leave them so.
void find_remainders(Module& module);
void assume_natural_exponents(Module& module);
void assume_integer_reads_inside(Module& module);
void choose_assumptions(Module& module);
void reduce_whole_angles(Module& module);
void check_counters(Module& module);
void check_quotients(Module& module);

/// Later passes change expressions in place, which would leave the marks untrue.
void forget_remainders(Module& module);

void check_mixed_arrays(Module& module);
void split_whole_variables(Module& module);
void retype(Module& module, const Typing& typing);

/// The reflection's outputs, as the present facts would have them.
std::vector<Output> choose_outputs(const Module& module);
/// Whether this is `sin`, `cos` or `tan` of a whole number that a float may not hold.
bool takes_large_angle(const Expr& e);
/// Whether the operation needs every whole digit of an operand that is a large quotient.
bool reads_large_quotient(const Expr& e);

/// A call of a new function of `number`s, which is typed with the user's code. What fails in it is reported at `span`.
inline Expr call_new_helper(Module& module, const std::string& name, std::vector<Expr> arguments, Span span,
                            const Routines::Body& body) {
  const std::vector<Routines::Argument> parameters(arguments.size(), {"given", any(Type::number)});
  Function* helper = Routines(module).call(name, Type::number, parameters, body).callee;
  for_each_expr(helper->body, [&](Expr& e) { e.span = span; });
  return call(helper, std::move(arguments), span);
}

}  // namespace kernelc::passes::numbers
