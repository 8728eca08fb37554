#include "script/evaluate/value.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

namespace kernelc::script {
namespace {

constexpr int max_constant_depth = 32;
constexpr std::size_t max_constant_parts = std::size_t{1} << 22;

Constant convert(const Value& value, Span span, int depth, std::size_t& parts) {
  if (const auto* number = value.as<double>()) return Constant::of(*number);
  if (const auto* boolean = value.as<bool>()) return Constant::of(*boolean);
  if (const auto* why = value.as<Unknown>()) throw Stuck(*why);
  const Collection* collection = value.collection();
  if (collection == nullptr) {
    throw Stuck(unknown(span,
                        fmt::format("it {} {}, and a kernel can use only numbers and booleans",
                                    depth == 0 ? "is" : "holds", describe(value)),
                        depth > 0));
  }
  if (const Unknown why = collection->doubt()) throw Stuck(why);
  parts += collection->items.size();
  if (depth > max_constant_depth || parts > max_constant_parts)
    throw Stuck(span, "it is too large or too deeply nested");

  Constant result{.kind = collection->is_array ? Constant::Kind::array : Constant::Kind::object,
                  .keys = collection->keys,
                  .element = collection->element};
  result.items.reserve(collection->items.size());
  for (const Value& item : collection->items) result.items.push_back(convert(item, span, depth + 1, parts));
  return result;
}

}  // namespace

/// Without recursion, since a loop can nest collections to any depth.
Collection::~Collection() {
  while (!items.empty()) {
    const Value last = std::move(items.back());
    items.pop_back();
    const auto* inner = last.as<Reference>();
    if (inner == nullptr || inner->use_count() != 1) continue;
    for (Value& item : (*inner)->items) {
      if (item.is<Reference>()) items.push_back(std::move(item));
    }
  }
}

std::optional<std::size_t> as_index(const std::string& key) {
  std::size_t index = 0;
  std::from_chars(key.data(), key.data() + key.size(), index);
  return key == std::to_string(index) ? std::optional(index) : std::nullopt;
}

std::optional<std::size_t> Collection::find(const std::string& key) const {
  if (is_array) {
    const std::optional<std::size_t> index = as_index(key);
    return index && *index < items.size() ? index : std::nullopt;
  }
  for (; indexed_ < keys.size(); ++indexed_) positions_.try_emplace(keys[indexed_], indexed_);
  const auto found = positions_.find(key);
  return found == positions_.end() ? std::nullopt : std::optional(found->second);
}

Value Collection::get(const std::string& key) const {
  // A typed array keeps its length whatever is written to it.
  if (is_array && key == "length")
    return changed && !element ? Value{changed} : Value{static_cast<double>(items.size())};
  if (const auto write = changed_keys.find(key); write != changed_keys.end()) return {write->second};
  if (changed) return {changed};
  const std::optional<std::size_t> position = find(key);
  if (position) return items[*position];
  return other_keys ? Value{other_keys} : Value{};
}

Value Collection::at(double index) const {
  const bool is_inside = index >= 0 && index < static_cast<double>(items.size()) && index == std::floor(index);
  if (changed) return {changed};
  return is_inside ? items[static_cast<std::size_t>(index)] : Value{};
}

void Collection::set(const std::string& key, Value value) {
  if (const std::optional<std::size_t> position = find(key)) {
    items[*position] = std::move(value);
    return;
  }
  keys.push_back(key);
  items.push_back(std::move(value));
}

Unknown Collection::doubt() const {
  if (changed) return changed;
  return changed_keys.empty() ? other_keys : changed_keys.begin()->second;
}

Stuck::Stuck(Span span, std::string reason) : why(unknown(span, std::move(reason))) {}

Unknown unknown(Span span, std::string reason, bool can_be_given) {
  return std::make_shared<const NotConstant>(NotConstant{span, std::move(reason), can_be_given});
}

Value known(Value value) {
  if (const auto* why = value.as<Unknown>()) throw Stuck(*why);
  return value;
}

Value settled(Value value, Span span) {
  if (value.is_untestable) throw Stuck(span, "it tests what is known only when the script runs");
  return known(std::move(value));
}

Value make_array(std::vector<Value> items, std::optional<Element> element) {
  Value array = make_object();
  array.collection()->is_array = true;
  array.collection()->element = element;
  array.collection()->items = std::move(items);
  return array;
}

Value make_object() { return {std::make_shared<Collection>()}; }

Value make_string(std::string text, Span origin) {
  std::vector<Span> lines(std::ranges::count(text, '\n') + 1, origin);
  return {std::make_shared<const Text>(Text{std::move(text), std::move(lines)})};
}

std::string describe(const Value& value) {
  constexpr std::array<const char*, std::variant_size_v<decltype(value.held)>> names{
      "undefined",       "null",       "a boolean", "a number", "a string", "an object",
      "a function",      "a built-in", "a kernel",  "a GPU",    "a module", "an array on the device",
      "an unknown value"};
  return value.collection() != nullptr && value.collection()->is_array ? "an array" : names.at(value.held.index());
}

bool is_truthy(const Value& value, Span span) {
  if (const auto* text = value.as<String>()) return !(*text)->text.empty();
  if (const auto* number = value.as<double>()) return *number != 0 && !std::isnan(*number);
  if (value.is<bool>() || value.is<Unknown>()) return to_number(value, span) != 0;
  return !settled(value, span).is_nullish();
}

double to_number(const Value& value, Span span) {
  if (const auto* number = value.as<double>()) return *number;
  if (const auto* boolean = value.as<bool>()) return *boolean ? 1 : 0;
  if (value.is_nullish()) return value.is<Null>() ? 0 : NAN;
  throw Stuck(span, "{} is used as a number", describe(known(value)));
}

std::string to_text(const Value& value, Span span) {
  if (const auto* text = value.as<String>()) return (*text)->text;
  if (const auto* boolean = value.as<bool>()) return *boolean ? "true" : "false";
  if (const auto* number = value.as<double>(); number != nullptr && std::isfinite(*number))
    return fmt::format("{}", *number + 0.0);
  throw Stuck(span, "{} is used as text", describe(known(value)));
}

Constant to_constant(const Value& value, Span span) {
  std::size_t parts = 0;
  return convert(value, span, 0, parts);
}

Value from_constant(const Constant& constant) {
  if (constant.kind == Constant::Kind::number) return {constant.number};
  if (constant.kind == Constant::Kind::boolean) return {constant.number != 0};
  Value result = constant.kind == Constant::Kind::array ? make_array({}, constant.element) : make_object();
  result.collection()->keys = constant.keys;
  for (const Constant& item : constant.items) result.collection()->items.push_back(from_constant(item));
  return result;
}

const std::vector<Value>& items_of(const Value& value, Span span) {
  if (!value.is<Reference>() || !value.collection()->is_array)
    throw Stuck(span, "{} is used as an array of constants", describe(known(value)));
  return fields_of(value, span).items;
}

const Collection& fields_of(const Value& value, Span span) {
  const Collection* object = value.collection();
  if (object == nullptr) throw Stuck(span, "{} is used as an object", describe(known(value)));
  if (const Unknown why = object->doubt()) throw Stuck(why);
  return *object;
}

Collection& writable(const Value& value, Span span) {
  Collection* collection = value.collection();
  if (collection == nullptr) throw Stuck(span, "it writes into {}", describe(known(value)));
  if (collection->is_frozen) throw Stuck(span, "it changes a frozen array or object");
  if (collection->is_shared) throw Stuck(span, "it changes an array or object that was made elsewhere");
  return *collection;
}

void spread_into(Collection& object, const Value& source, Span span) {
  const Collection* from = source.collection();
  Unknown doubt = source.is<Unknown>() ? *source.as<Unknown>() : nullptr;
  if (source.is<Namespace>()) doubt = unknown(span, "it is spread from a module");
  if (from != nullptr) doubt = from->changed ? from->changed : from->other_keys;
  if (doubt) {
    object.other_keys = doubt;
    for (Value& earlier : object.items) earlier = {doubt};
  }
  if (from == nullptr) return;
  for (std::size_t i = 0; i < from->items.size(); ++i) object.set(from->key(i), from->get(from->key(i)));
  for (const auto& [key, why] : from->changed_keys) object.set(key, {why});
}

void mark_escaped(const Value& value, const Unknown& why) {
  for_each_collection(value, [&](Collection& collection) {
    if (!collection.changed) collection.changed = why;
    return !std::exchange(collection.has_escaped, true);
  });
}

void for_each_collection(const Value& value, const std::function<bool(Collection&)>& visit) {
  std::vector<Collection*> pending{value.collection()};
  while (!pending.empty()) {
    Collection* collection = pending.back();
    pending.pop_back();
    if (collection == nullptr || !visit(*collection)) continue;
    for (const Value& item : collection->items) {
      if (item.is<Reference>()) pending.push_back(item.collection());
    }
  }
}

}  // namespace kernelc::script
