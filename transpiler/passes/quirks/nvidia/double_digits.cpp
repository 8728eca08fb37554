// NVIDIA's driver loses digits of doubles. It rounds those in a local array or a table to floats, and can misread the
// last bit of a long literal. So all of these are held as their two words, and to be safe so is a shared array.
//
//   before: double t[9];  t[i] = x;  y = t[j]
//   after:  uvec2 t[9];  t[i] = unpackDouble2x32(x);  y = packDouble2x32(t[j])
#include <bit>

#include "passes/quirks/quirks.hpp"

namespace kernelc::passes::quirks {
namespace {

bool is_held(const Variable& array) { return array.is_private() || array.space == AddressSpace::shared; }

Expr read_double_table(Routines& routines, const Variable& table, Expr index) {
  const auto body = [&](Builder& code, const Routines::Parameters& p) {
    Variable* words = code.module.add_variable(table.name, Type::u32, {2 * table.element_count()}, AddressSpace::table);
    for (const double value : table.data) {
      for (const std::uint32_t half : std::bit_cast<std::array<std::uint32_t, 2>>(value)) words->data.push_back(half);
    }
    code.give(builtins::double_of(element(words, p[0] * 2), element(words, p[0] * 2 + 1)));
  };
  return routines.call(table.name + "_element", Type::f64, {{"i", std::move(index)}}, body, table.id);
}

}  // namespace

void hold_doubles_as_words(Routines& routines) {
  const auto names_doubles = [](const Expr& e) {
    return e.op == Op::load && e.type == Type::f64 && e.variable->rank() > 0;
  };
  for_each_expr(routines.module.entry, [&](Expr& e) {
    if (!names_doubles(e)) return;
    if (e.variable->space == AddressSpace::table) {
      e = read_double_table(routines, *e.variable, std::move(e.args[0]));
    } else if (is_held(*e.variable)) {
      e.type = e.variable->type = Type::wide;
      e = make(Op::bits_double, Type::f64, list(std::move(e)));
    }
  });
  const auto to_words = [](Expr& value) { value = builtins::words_of(std::move(value)); };
  for_each_stmt(routines.module.entry, [&](Stmt& stmt) {
    if (!names_doubles(stmt.target) || !is_held(*stmt.target.variable)) return;
    stmt.target.type = stmt.target.variable->type = Type::wide;
    if (!stmt.target.args.empty()) return to_words(stmt.value);
    stmt.value.type = Type::wide;
    std::ranges::for_each(stmt.value.args, to_words);
  });
}

bool is_safe_double_literal(double value) { return std::abs(value) <= u32_max && std::floor(value * 16) == value * 16; }

}  // namespace kernelc::passes::quirks
