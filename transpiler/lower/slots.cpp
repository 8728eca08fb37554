#include "lower/slots.hpp"

namespace kernelc::lower {
namespace {

bool is_all_owned(const Value& value) { return !value.borrowed && std::ranges::all_of(value.parts(), is_all_owned); }

/// As in `total = add(total, v)`, where `add` changes its argument and returns it.
bool is_same_place(const Value& holder, const Value& value) {
  return holder.home == value.home && value.is<List>() && own_cell(holder)->store == own_cell(value)->store;
}

bool is_absence(Category category) { return category == Category::undefined || category == Category::null; }

bool can_share_place(Category first, Category second) {
  const auto is_scalar = [](Category c) {
    return c == Category::number || c == Category::boolean || c == Category::string;
  };
  return first == second || is_absence(first) || is_absence(second) || (is_scalar(first) && is_scalar(second));
}

void require_category(const std::string& subject, Category first, const Value& second, Span span) {
  if (can_share_place(first, category_of(second))) return;
  refuse(span, fmt::format("{} {} on one path and {} on another", subject, describe(first), describe(second)),
         "use one shape on every path, or separate variables");
}

void require_same_length(const std::string& subject, std::optional<int> first, std::optional<int> second, Span span) {
  if (!first || !second || first == second) return;
  refuse(span, fmt::format("{} an array of {} on one path and of {} on another", subject, *first, *second),
         "give both the same length, or keep one array and change it with push and pop");
}

}  // namespace

Slot::Slot(Memory& memory, Site site, std::string name)
    : memory_(&memory), site_(site), name_(std::move(name)), since_(memory.borrows.now()) {
  for (const Value& like : memory.inference.shapes_of({site})) add_holder(like);
}

void Slot::add_holder(const Value& like) {
  holders_.push_back(memory_->allocate(like, site_, "user_" + name_));
  if (holders_.size() == 2) selector_ = memory_->module.add_mutable(fmt::format("user_{}_which", name_), Type::number);
}

Value Slot::read(Span span) const {
  if (holders_.size() != 1) return memory_->chosen_holder(lower::read(selector_), holders_, span);
  Value value = memory_->fetch(holders_.front(), span);
  // What holds only null and undefined is absent, though only the run knows which.
  auto* held = value.as<Scalar>();
  if (held != nullptr && !held->is_absent && is_absence(category_) && memory_->tracks_absence())
    held->is_absent = !memory_->inference.holds({Finding::given_scalar, site_});
  return value;
}

bool Slot::is_new_shape(const Value& value) const {
  const Value& sample = first_defined(value);
  if (is_absence(category_) || sample.is_absent()) return false;
  return !can_share_place(category_, category_of(sample)) ||
         std::ranges::none_of(holders_, [&](const Value& holder) { return memory_->fits(holder, sample); });
}

void Slot::assign(Value value, Site site) {
  Memory& memory = *memory_;
  const Span span = site.node->span;
  const std::string subject = fmt::format("'{}' holds", name_);
  for (const Value& holder : holders_) memory.inference.guess_alike(holder, value);
  require_category(subject, category_, value, span);
  if (is_absence(category_)) category_ = category_of(value);
  if (value.is<Scalar>() && !value.is_absent()) memory.inference.learn({Finding::given_scalar, site_});
  memory.require_lasting(value, since_, span);
  if (memory.inference.holds({Finding::tested, site_})) value = memory.if_present(value, value, span);
  memory.for_each_alternative(value, [&](const Value& option) {
    const auto fits = [&](const Value& holder) { return memory.fits(holder, option); };
    const auto chosen = std::ranges::find_if(holders_, fits) - holders_.begin();
    if (chosen == std::ssize(holders_)) {
      for (const Value& other : holders_) require_same_length(subject, local_length(other), local_length(option), span);
      add_holder(option);
      if (!fits(holders_.back())) refuse(span, subject + " values of different shapes", "use one shape on every path");
      // The assignments so far did not set the selector, so the next round starts with every holder.
      if (chosen > 0) {
        memory.sample_of(option, site);  // Refuses shapes that would grow from round to round.
        memory.inference.learn_shapes({site_}, holders_);
      }
    }
    if (const auto* cell = holders_[chosen].as<Cell>()) {
      memory.write(*cell, option, span);
    } else if (!is_same_place(holders_[chosen], option)) {
      memory.overwrite(holders_[chosen], option, whole_variable, site);
    }
    if (selector_ == nullptr) return;
    memory.code.add(ir::assignment(selector_, ir::number(static_cast<double>(chosen))));
    memory.borrows.note_write(selector_);
  });
}

void Merge::add(Value value, Site site) {
  const auto defined = std::ranges::find(alternatives_, false, &Value::is_absent);
  if (defined != alternatives_.end()) {
    memory_.inference.guess_alike(*defined, value);
    require_category("this is", category_of(*defined), value, site.node->span);
  }
  std::size_t chosen = alternatives_.size();
  if (value.is_all_literal() && memory_.inference.growth_of(value) == nullptr) {
    for (const std::size_t i : owned_) chosen = memory_.fits(alternatives_[i], value) ? i : chosen;
  }
  if (chosen < alternatives_.size()) {
    // The first literal's storage is set up only on its own path.
    for_each_cell(alternatives_[chosen], [&](const Cell& cell, int /*height*/) {
      memory_.code.add(ir::assignment(cell.store->variable, ir::any(cell.store->variable->type)));
    });
    memory_.fill_in(alternatives_[chosen], std::move(value), whole_variable, site);
  } else if (value.literal) {
    alternatives_.push_back(memory_.materialise(std::move(value), name_));
    if (is_all_owned(alternatives_.back())) owned_.push_back(chosen);
  } else {
    alternatives_.push_back(memory_.hold(std::move(value), site, name_));
  }
  if (selector_ == nullptr) selector_ = memory_.module.add_variable(name_ + "_which", Type::number);
  memory_.code.add(ir::assignment(selector_, ir::number(static_cast<double>(chosen))));
}

Value Merge::value() const {
  if (std::ranges::all_of(alternatives_, &Value::is_undefined)) return undefined();
  if (alternatives_.size() == 1) return alternatives_.front();
  Choice choice{read(selector_), alternatives_};
  return has_reference() ? Value(std::move(choice)) : memory_.merge_scalars(choice, {});
}

}  // namespace kernelc::lower
