// Memory: values that are one of several, chosen at run time.
#include <fmt/format.h>

#include <algorithm>

#include "lower/memory.hpp"

namespace kernelc::lower {
namespace {

using Kind = Value::Kind;

bool is_all_owned(const Value& value) { return !value.borrowed && std::ranges::all_of(value.children, is_all_owned); }

void require_same_length(const std::string& subject, const Value& first, const Value& second, Span span) {
  const auto length = [](const Value& v) {
    return v.kind == Kind::tuple ? static_cast<double>(v.children.size()) : v.expr.value;
  };
  if (first.is_list() && second.is_list() && !first.is_input() && !second.is_input() &&
      length(first) != length(second)) {
    refuse(span,
           fmt::format("{} an array of {} on one path and of {} on another", subject, length(first), length(second)),
           "a local array's length is fixed: give both the same length");
  }
}

bool is_same_kind(const std::string& first, const std::string& second) {
  const auto is_scalar = [](const std::string& kind) { return kind == "a number" || kind == "a boolean"; };
  return first == second || first == "undefined" || second == "undefined" || (is_scalar(first) && is_scalar(second));
}

void require_same_kind(const std::string& subject, const std::string& first, const std::string& second, Span span) {
  if (is_same_kind(first, second)) return;
  refuse(span, fmt::format("{} {} on one path and {} on another", subject, first, second),
         "use one shape on every path, or separate variables");
}

}  // namespace

Slot Memory::open_slot(Site site, const std::string& name) {
  Slot slot{.site = site, .name = name, .first_kind = "undefined"};
  if (const auto known = lessons_.holders.find(site); known != lessons_.holders.end()) {
    for (const Value& like : known->second) add_holder(slot, like);
  }
  return slot;
}

Value Memory::add_holder(Slot& slot, const Value& like) {
  slot.holders.push_back(allocate(like, slot.site, "user_" + slot.name));
  if (slot.holders.size() == 2) {
    slot.selector = code_.module.add_variable(fmt::format("user_{}_which", slot.name), Type::number);
    slot.selector->is_mutable = true;
  }
  return slot.holders.back();
}

Value Memory::place_of(const Slot& slot) {
  if (slot.holders.size() == 1) return slot.holders.front();
  Value choice{.kind = Kind::choice, .expr = read(slot.selector), .children = slot.holders};
  // Beside an array, a scalar holder can only hold undefined.
  std::ranges::replace_if(
      choice.children, [](const Value& holder) { return holder.kind == Kind::cell; }, undefined());
  return choice;
}

bool Memory::is_new_shape(const Slot& slot, const Value& value) {
  const Value& sample = value.kind == Kind::choice ? first_defined(value) : value;
  if (slot.first_kind == "undefined" || sample.is_undefined) return false;
  return !is_same_kind(slot.first_kind, describe(sample)) ||
         std::ranges::none_of(slot.holders, [&](const Value& holder) { return fits(holder, sample); });
}

void Memory::assign(Slot& slot, Value value, Site site, Span span) {
  const std::string subject = fmt::format("'{}' holds", slot.name);
  for (const Value& holder : slot.holders) guess_alike(holder, value);
  require_same_kind(subject, slot.first_kind, describe(value), span);
  if (slot.first_kind == "undefined") slot.first_kind = describe(value);
  if (lessons_.tested.contains(slot.site)) value = if_present(value, value, span);
  for_each_alternative(value, [&](const Value& option) {
    auto holder = std::ranges::find_if(slot.holders, [&](const Value& candidate) { return fits(candidate, option); });
    if (holder == slot.holders.end()) {
      for (const Value& other : slot.holders) require_same_length(subject, other, option, span);
      add_holder(slot, option);
      holder = slot.holders.end() - 1;
      if (!fits(*holder, option))
        refuse(span, fmt::format("{} values of different shapes", subject), "use one shape on every path");
      if (slot.holders.size() > 1) {
        lessons_.holders[slot.site] = slot.holders;
        lessons_.is_new = true;
      }
    }
    if (holder->kind == Kind::cell) {
      write(*holder, option, span);
    } else {
      overwrite(*holder, option, whole_variable, site, span);
    }
    if (slot.selector != nullptr) {
      code_.add(ir::assignment(slot.selector, ir::number(static_cast<double>(holder - slot.holders.begin()))));
    }
  });
}

void Memory::merge_in(Merge& merge, Value value, Site site, Span span) {
  if (const auto defined = std::ranges::find(merge.alternatives, false, &Value::is_undefined);
      defined != merge.alternatives.end()) {
    guess_alike(*defined, value);
    require_same_kind("this is", describe(*defined), describe(value), span);
  }
  std::size_t chosen = merge.alternatives.size();
  if (is_all_literal(value)) {
    for (const std::size_t i : merge.owned) chosen = fits(merge.alternatives[i], value) ? i : chosen;
  }
  if (chosen < merge.alternatives.size()) {
    // The first literal's storage is set up only on its own path.
    for_each_cell(merge.alternatives[chosen], [&](const Value& cell, int /*height*/) {
      code_.add(ir::assignment(cell.store->variable, ir::any(cell.store->variable->type)));
    });
    fill_in(merge.alternatives[chosen], std::move(value), whole_variable, site, span);
  } else {
    const bool is_literal = value.literal.has_value();
    merge.alternatives.push_back(is_literal ? materialise(std::move(value), merge.name)
                                            : hold(std::move(value), site, merge.name));
    if (is_literal && is_all_owned(merge.alternatives.back())) merge.owned.push_back(chosen);
  }
  if (merge.selector == nullptr) merge.selector = code_.module.add_variable(merge.name + "_which", Type::number);
  code_.add(ir::assignment(merge.selector, ir::number(static_cast<double>(chosen))));
}

Value Memory::merged(Merge merge) {
  if (merge.alternatives.size() == 1) return std::move(merge.alternatives.front());
  return {.kind = Kind::choice, .expr = read(merge.selector), .children = std::move(merge.alternatives)};
}

}  // namespace kernelc::lower
