// One name may serve for several variables in turn, as `var` invites. Each can then have a shape of its own:
//
//   for (...) { var v = [1, 2]; ... }
//   for (...) { var v = [4, 5, 6]; ... }
#include "lower/environment.hpp"
#include "syntax/walk.hpp"

namespace kernelc::lower {
namespace {

using Position = decltype(syntax::Span::begin);

/// A statement that gives the variable a value. Every path to the rest of its `holder` goes through it.
struct Definition {
  Position end;
  const Node* holder;
};

std::optional<Definition> definition_at(const Node& name) {
  const Node& parent = *name.parent;
  const bool declares = parent.kind == Kind::declarator && parent.children.size() > 1 && parent.children[1] != nullptr;
  const bool assigns =
      parent.kind == Kind::assign && parent.text == "=" && parent.parent->kind == Kind::expression_statement;
  if (!syntax::is_first_child(name) || !(declares || assigns)) return std::nullopt;
  const Node& statement = *parent.parent;
  const Node& holder = *statement.parent;
  const bool dominates = holder.kind == Kind::block || holder.kind == Kind::case_ ||
                         (holder.kind == Kind::for_ && syntax::is_first_child(statement));
  return dominates ? std::optional(Definition{parent.span.end, &holder}) : std::nullopt;
}

/// The last place in `holder` from which a value can reach the read. In a loop, that is the loop's end.
Position reach_of(const Node& read, const Node& holder) {
  Position last = read.span.begin;
  for (const Node* around = &read; around != &holder;) {
    around = around->parent;
    if (syntax::is_loop(*around)) last = around->span.end;
  }
  return last;
}

}  // namespace

bool starts_live_range(const Node& name) {
  const auto own = name.kind == Kind::identifier ? definition_at(name) : std::nullopt;
  if (!own) return false;
  const Binding& binding = *name.binding;
  const Node* function = syntax::enclosing_function(*binding.declaration);
  std::vector<Definition> definitions{{function->span.begin, function}};
  std::vector<const Node*> reads;
  if (const auto first = definition_at(*binding.declaration)) definitions.push_back(*first);
  for (const Node* use : binding.references) {
    // A nested function may be called from anywhere.
    if (syntax::enclosing_function(*use) != function) return false;
    if (const auto definition = definition_at(*use)) {
      definitions.push_back(*definition);
    } else {
      reads.push_back(use);
    }
  }
  std::ranges::sort(definitions, {}, &Definition::end);

  // A read sees the nearest definition that dominates it, and any other that lies between that one and its reach.
  return std::ranges::none_of(reads, [&](const Node* read) {
    auto nearest = std::ranges::upper_bound(definitions, read->span.begin, {}, &Definition::end) - 1;
    while (nearest->holder->span.end < read->span.end) --nearest;
    return nearest->end < own->end && own->end <= reach_of(*read, *nearest->holder);
  });
}

}  // namespace kernelc::lower
