// Memory: values that are one of several, chosen at run time.
#include <numeric>

#include "lower/memory.hpp"

namespace kernelc::lower {
namespace {

using Each = std::function<Expr(const Value&)>;

/// Whether a choice's selector numbers one of the parts from `first` up to `end`.
Expr selects(const Expr& selector, std::size_t first, std::size_t end) {
  if (end == first + 1) return ir::equal(selector, static_cast<double>(first));
  return selector >= static_cast<double>(first) && selector < static_cast<double>(end);
}

Expr either(Expr test, Expr yes, Expr no) {
  if (yes.is_constant() && ir::same_code(yes, no)) return no;
  return ir::select(std::move(test), std::move(yes), std::move(no));
}

Expr either_by_logic(Expr test, Expr yes, Expr no) {
  if (ir::same_code(yes, no)) return no;
  if (yes.is_constant()) return yes.is(1) ? std::move(test) || std::move(no) : !std::move(test) && std::move(no);
  if (no.is_constant()) return no.is(1) ? !std::move(test) || std::move(yes) : std::move(test) && std::move(yes);
  return ir::select(std::move(test), std::move(yes), std::move(no));
}

/// `each` of the chosen part, if that is among those from `first` up to `end`.
Expr join_parts(const Choice& choice, const Each& each, Expr (*join)(Expr, Expr, Expr), std::size_t first,
                std::size_t end) {
  if (end - first > most_tests_in_turn) {
    const std::size_t middle = std::midpoint(first, end);
    Expr lower = join_parts(choice, each, join, first, middle);
    return join(selects(choice.selector, first, middle), std::move(lower), join_parts(choice, each, join, middle, end));
  }
  Expr result = each(choice.parts[end - 1]);
  for (std::size_t i = end - 1; i-- > first;)
    result = join(selects(choice.selector, i, i + 1), each(choice.parts[i]), std::move(result));
  return result;
}

}  // namespace

Expr Memory::select_among(const Value& value, const Each& each) {
  if (!value.is<Choice>()) return each(value);
  return join_parts(
      *value.as<Choice>(), [&](const Value& part) { return select_among(part, each); }, either, 0,
      value.parts().size());
}

Expr Memory::test_among(const Value& value, const Each& each) {
  if (!value.is<Choice>()) return each(value);
  return join_parts(
      *value.as<Choice>(), [&](const Value& part) { return test_among(part, each); }, either_by_logic, 0,
      value.parts().size());
}

Value Memory::narrowed(Value value, const Test& test) {
  auto* choice = value.as<Choice>();
  if (choice == nullptr || !any_option(value, test) || !any_option(value, std::not_fn(test))) return value;
  Choice positions{choice->selector};
  Choice kept;
  for (Value& part : choice->parts) {
    if (any_option(part, test)) kept.parts.push_back(narrowed(std::move(part), test));
    // A part that is dropped is never chosen, so any position will do for it.
    positions.parts.emplace_back(scalar(ir::number(std::max(static_cast<double>(kept.parts.size()) - 1, 0.0))));
  }
  if (kept.parts.size() == 1) return std::move(kept.parts.front());
  // Where only the last parts go, the others keep their numbers.
  const bool keeps_numbers =
      positions.parts[kept.parts.size() - 1].as<Scalar>()->expr.is(static_cast<double>(kept.parts.size() - 1));
  kept.selector =
      keeps_numbers ? positions.selector : select_among(positions, [](const Value& v) { return v.as<Scalar>()->expr; });
  return kept;
}

Scalar Memory::merge_scalars(const Choice& choice, Span span) {
  Scalar merged{.is_absent = std::ranges::all_of(choice.parts, &Value::is_absent),
                .guess = as_scalar(choice.parts.front(), span).guess};
  const auto is_boolean = [&](const Value& part) { return as_scalar(part, span).expr.type == Type::boolean; };
  const bool all_boolean = std::ranges::count_if(choice.parts, is_boolean) == std::ssize(choice.parts);
  const auto among_parts = [&](const Each& each) { return join_parts(choice, each, either, 0, choice.parts.size()); };
  merged.expr = among_parts(
      [&](const Value& v) { return ir::convert(all_boolean ? Type::boolean : Type::number, v.as<Scalar>()->expr); });
  for (const Tag tag : all_tags) {
    const auto tag_of = [&](const Value& v) { return v.as<Scalar>()->tags[tag]; };
    merged.tags[tag] = among_parts(tag_of);
    const bool is_known =
        std::ranges::all_of(choice.parts, is_kept, tag_of) && (keeps(tag) || merged.tags[tag].is_constant());
    if (!is_known) merged.tags[tag] = ir::any(Type::boolean);
  }
  return merged;
}

Value Memory::chosen_holder(Expr selector, std::span<const Value> holders, Span span) {
  Choice choice{std::move(selector), {holders.begin(), holders.end()}};
  // Beside an array or object, a scalar holder can only hold null or undefined.
  for (Value& holder : choice.parts) {
    if (const auto* cell = holder.as<Cell>()) holder = absent(tag_in(*cell, Tag::null, span));
  }
  return fetch(std::move(choice), span);
}

void Memory::for_each_alternative(const Value& value, const std::function<void(const Value&)>& emit) {
  if (!value.is<Choice>()) return emit(value);
  const Expr selector = settle(value.as<Choice>()->selector, "which");
  const std::function<void(std::size_t, std::size_t)> among = [&](std::size_t first, std::size_t end) {
    if (end == first + 1) return for_each_alternative(value.parts()[first], emit);
    const std::size_t middle = end - first > most_tests_in_turn ? std::midpoint(first, end) : first + 1;
    code.when(
        selects(selector, first, middle), [&] { among(first, middle); }, [&] { among(middle, end); });
  };
  among(0, value.parts().size());
}

}  // namespace kernelc::lower
