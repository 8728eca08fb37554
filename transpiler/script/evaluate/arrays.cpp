// The methods of an array that constants are built with.
#include "script/evaluate/arrays.hpp"

#include <list>

#include "script/evaluate/device_arrays.hpp"

namespace kernelc::script {
namespace {

constexpr double max_length = 1 << 21;

/// Appends the items of those values that are plain arrays, and the others as they are.
JsValue flattened(Evaluator& evaluator, const JsValues& values, Span span) {
  JsValues result;
  for (const JsValue& value : values) {
    const auto* on_device = known(value).is<DeviceArray>() ? value.as<DeviceArray>()->get() : nullptr;
    if (on_device != nullptr && !on_device->shape.empty()) {
      std::ranges::move(device_items(evaluator, *on_device, span), std::back_inserter(result));
    } else if (value.array() != nullptr && !value.array()->element) {
      std::ranges::copy(items_of(value, span), std::back_inserter(result));
    } else {
      result.push_back(value);
    }
    to_length({static_cast<double>(result.size())}, span);
  }
  return make_array(std::move(result));
}

JsValue joined(const JsValues& items, const JsValue& separator, Span span) {
  JsValues parts;
  for (const JsValue& item : items) {
    if (!parts.empty()) parts.push_back(separator.is<Undefined>() ? make_string(",", span) : separator);
    parts.push_back(item);
  }
  return concatenate(parts, span);
}

/// indexOf, lastIndexOf and includes, of which only the last finds NaN.
JsValue search(const JsValues& items, const JsValue& wanted, const std::string& name, Span span) {
  const auto equals = [&](const JsValue& a, const JsValue& b) { return *apply_binary("===", a, b, span).as<bool>(); };
  const auto matches = [&](const JsValue& item) {
    return equals(item, wanted) || (name == "includes" && !equals(item, item) && !equals(wanted, wanted));
  };
  if (name == "lastIndexOf")
    return {static_cast<double>(items.rend() - std::find_if(items.rbegin(), items.rend(), matches) - 1)};
  const auto found = std::ranges::find_if(items, matches);
  if (name == "includes") return {found != items.end()};
  return {found == items.end() ? -1.0 : static_cast<double>(found - items.begin())};
}

JsValues sorted(Evaluator& evaluator, const JsValues& items, const JsValue& compare, const Node& call) {
  const auto precedes = [&](const JsValue& a, const JsValue& b) {
    if (a.is<Undefined>() || b.is<Undefined>()) return !a.is<Undefined>();
    const double order = to_number(evaluator.call(compare, {a, b}, call), call.span);
    // Where a comparison contradicts itself, the result depends on the engine's own way of sorting.
    if (std::isnan(order) || (order > 0) != (to_number(evaluator.call(compare, {b, a}, call), call.span) < 0))
      throw unknown(call.span, "the function given to '{}' does not put the items in one order", call[0].text);
    return order < 0;
  };
  std::list<JsValue> list(items.begin(), items.end());  // Its sort is stable, and safe with any comparison.
  list.sort(precedes);
  return {list.begin(), list.end()};
}

}  // namespace

std::size_t to_length(const JsValue& value, Span span) {
  const double length = to_number(value, span);
  if (length >= 0 && length <= max_length && length == std::floor(length)) return static_cast<std::size_t>(length);
  throw unknown(span, "an array's length is {}; a constant's must be a whole number up to {}", length, max_length);
}

JsValue array_of(JsValues items, std::optional<Element> element, Span span) {
  for (std::size_t i = 0; element && i < items.size(); ++i) items[i] = {stored_as(*element, to_number(items[i], span))};
  return make_array(std::move(items), element);
}

double position_in(double length, const JsValue& argument, double absent, Span span) {
  const double given = argument.is<Undefined>() ? absent : std::trunc(to_number(argument, span));
  return std::isnan(given) ? 0 : given < 0 ? given + length : given;
}

JsValue visit_items(Evaluator& evaluator, const JsValue& array, const JsValues& arguments, const Node& call) {
  const std::string& name = call[0].text;
  const Collection* own = array.array();
  const std::size_t length = length_of(array, call.span);
  const bool reduces = name.starts_with("reduce");
  const bool starts_at_first = reduces && arguments.size() < 2;
  if (starts_at_first && length == 0) throw unknown(call.span, "it reduces an empty array");
  JsValue total = reduces && !starts_at_first ? arguments[1] : JsValue{};
  JsValues results;
  for (std::size_t turn = 0; turn < length; ++turn) {
    if (own != nullptr && own->items.size() < length)
      throw unknown(call.span, "the function given to '{}' shortens its array", name);
    const std::size_t i = name == "reduceRight" || name.starts_with("findLast") ? length - 1 - turn : turn;
    const JsValue item = item_of(evaluator, array, i, call.span);
    const JsValue index{static_cast<double>(i)};
    JsValues passed{item, index, array};
    if (reduces) passed.insert(passed.begin(), std::move(total));
    total = starts_at_first && turn == 0 ? item : evaluator.call(nth(arguments, 0), std::move(passed), call);
    if (name == "map" || name == "flatMap") results.push_back(total);
    if (name == "filter" && is_truthy(total, call.span)) results.push_back(item);
    if (name.starts_with("find") && is_truthy(total, call.span)) return name.ends_with("Index") ? index : known(item);
    if (is_one_of(name, "some every") && is_truthy(total, call.span) == (name == "some")) return {name == "some"};
  }
  if (is_one_of(name, "some every")) return {name == "every"};
  if (name.starts_with("find")) return name.ends_with("Index") ? JsValue{-1.0} : JsValue{};
  if (reduces || name == "forEach") return reduces ? total : JsValue{};
  return name == "flatMap" ? flattened(evaluator, results, call.span)
                           : array_of(results, own != nullptr ? own->element : std::nullopt, call.span);
}

JsValue call_array_method(Evaluator& evaluator, const JsValue& array, const JsValues& arguments, const Node& call) {
  const std::string& name = call[0].text;
  const Span span = call.span;
  if (evaluator.project.is_replaced("Array.prototype", name))
    throw unknown(call[0].span, "the script replaces this method");
  const JsValues& items = items_of(array, span);
  const auto length = static_cast<double>(items.size());
  const std::optional<Element> element = array.array()->element;
  if (name == "push" && !element) {
    for (const JsValue& value : arguments) writable(array, span).items.push_back(storable(value, span));
    return {static_cast<double>(items.size())};
  }
  if (is_one_of(name, "pop shift") && !element) {
    JsValues& rest = writable(array, span).items;
    if (rest.empty()) return {};
    const auto end = name == "pop" ? rest.end() - 1 : rest.begin();
    evaluator.spend(static_cast<std::size_t>(rest.end() - end) / 4, span);
    const JsValue taken = is_hole(*end) ? JsValue{} : *end;
    rest.erase(end);
    return known(taken);
  }
  evaluator.spend(items.size() / 4, span);
  const bool calls_back = is_one_of(name, visiting_methods);
  const bool searches = is_one_of(name, "indexOf lastIndexOf includes") && arguments.size() == 1;
  const bool sorts = is_one_of(name, "sort toSorted") && !nth(arguments, 0).is<Undefined>();
  if ((calls_back || searches || sorts) && std::ranges::any_of(items, is_hole))
    throw unknown(span, "'{}' skips the holes of its array, which stay undefined", name);
  if (calls_back) return visit_items(evaluator, array, arguments, call);
  if (searches) return search(items, nth(arguments, 0), name, span);
  if (sorts) {
    JsValues result = sorted(evaluator, items, arguments[0], call);
    if (name == "toSorted") return make_array(std::move(result), element);
    writable(array, span).items = std::move(result);
    return array;
  }

  const auto position = [&](std::size_t i, double absent) {
    return position_in(length, nth(arguments, i), absent, span);
  };
  if (name == "at") return known(array.array()->at(position(0, 0)));
  if (name == "slice" || name == "fill") {
    const std::size_t first = name == "fill" ? 1 : 0;
    const auto begin = static_cast<std::ptrdiff_t>(std::clamp(position(first, 0), 0.0, length));
    const auto end = static_cast<std::ptrdiff_t>(std::clamp<double>(position(first + 1, length), begin, length));
    if (name == "slice") return make_array({items.begin() + begin, items.begin() + end}, element);
    const JsValue filler = array_of({nth(arguments, 0)}, element, span).array()->items[0];
    std::fill_n(writable(array, span).items.begin() + begin, end - begin, filler);
    return array;
  }
  if (name == "reverse") {
    std::ranges::reverse(writable(array, span).items);
    return array;
  }
  if (name == "flat" && arguments.empty()) return flattened(evaluator, items, span);
  if (name == "join") return joined(items, nth(arguments, 0), span);
  if (name == "concat") {
    JsValues parts = arguments;
    parts.insert(parts.begin(), array);
    return flattened(evaluator, parts, span);
  }
  if (name != "keys") throw unknown(call[0].span, "kernelc does not evaluate an array's '{}'", name);
  JsValues indices;
  for (std::size_t i = 0; i < items.size(); ++i) indices.push_back({static_cast<double>(i)});
  return make_array(std::move(indices));
}

}  // namespace kernelc::script
