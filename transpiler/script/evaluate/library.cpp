// The part of JavaScript's library that constants are built with.
#include <algorithm>
#include <cmath>
#include <map>

#include "script/evaluate/evaluator.hpp"
#include "script/evaluate/shapes.hpp"
#include "script/evaluate/typed_array.hpp"

namespace kernelc::script {
namespace {

using Values = Evaluator::Values;

constexpr double max_length = 1 << 21;

Value nth(const Values& arguments, std::size_t i) { return i < arguments.size() ? known(arguments[i]) : Value{}; }

bool is_hole(const Value& value) { return value.is<Undefined>() && value.as<Undefined>()->is_hole; }

std::size_t to_length(const Value& value, Span span) {
  const double length = to_number(value, span);
  if (length >= 0 && length <= max_length && length == std::floor(length)) return static_cast<std::size_t>(length);
  throw Stuck(span, "an array's length is {}; a constant's must be a whole number up to {}", length, max_length);
}

/// A bound of `slice` or `fill`: negative ones count from the end.
std::ptrdiff_t to_bound(const Value& value, std::size_t size, std::size_t fallback, Span span) {
  if (value.is<Undefined>()) return static_cast<std::ptrdiff_t>(fallback);
  const double bound = std::trunc(to_number(value, span));
  const auto length = static_cast<double>(size);
  return std::isnan(bound) ? 0
                           : static_cast<std::ptrdiff_t>(std::clamp(bound < 0 ? bound + length : bound, 0.0, length));
}

Value array_of(Values items, std::optional<Element> element, Span span) {
  if (element)
    for (Value& item : items) item = {stored_as(*element, to_number(item, span))};
  return make_array(std::move(items), element);
}

/// Appends the items of those values that are plain arrays, and the others as they are.
Values flattened(const Values& values, Span span) {
  Values result;
  for (const Value& value : values) {
    const Collection* inner = known(value).collection();
    if (inner == nullptr || !inner->is_array || inner->element) {
      result.push_back(value);
    } else {
      const Values& items = items_of(value, span);
      result.insert(result.end(), items.begin(), items.end());
      to_length({static_cast<double>(result.size())}, span);
    }
  }
  return result;
}

std::optional<Value> number_function(const std::string& path, const Values& arguments, Span span) {
  if (path.starts_with("Math.")) {
    std::vector<double> numbers;
    for (const Value& argument : arguments) numbers.push_back(to_number(argument, span));
    const std::optional<double> result = apply_math(path.substr(path.find('.') + 1), numbers);
    return result ? std::optional(Value{*result}) : std::nullopt;
  }
  const auto number = [&] { return to_number(nth(arguments, 0), span); };
  if (path == "Boolean") return Value{is_truthy(nth(arguments, 0), span)};
  if (path == "Number") return Value{arguments.empty() ? 0 : number()};
  if (path == "isNaN") return Value{std::isnan(number())};
  if (path == "isFinite") return Value{std::isfinite(number())};
  if (arguments.size() != 1 || !arguments[0].is<double>()) return std::nullopt;
  const double x = number();
  if (path == "Number.isNaN") return Value{std::isnan(x)};
  if (path == "Number.isFinite") return Value{std::isfinite(x)};
  if (path == "Number.isInteger") return Value{std::isfinite(x) && x == std::floor(x)};
  if (path == "parseFloat") return Value{x};
  // parseInt reads a number's text, which has an exponent outside this range.
  if (path == "parseInt" && (x == 0 || (std::abs(x) >= 1e-6 && std::abs(x) < 1e21))) return Value{std::trunc(x)};
  return std::nullopt;
}

/// Object.keys or Object.values. JavaScript lists the keys that are whole numbers first, in rising order.
Value listed(const Collection& object, bool wants_keys, Span span) {
  std::vector<std::pair<std::size_t, std::size_t>> order;
  for (std::size_t i = 0; i < object.items.size(); ++i)
    order.emplace_back(as_index(object.key(i)).value_or(SIZE_MAX), i);
  std::ranges::sort(order);
  Values list;
  for (const auto& [rank, i] : order) list.push_back(wants_keys ? make_string(object.key(i), span) : object.items[i]);
  return make_array(std::move(list));
}

Value joined(const Values& items, const Value& separator, Span span) {
  const Value between = separator.is<Undefined>() ? make_string(",", span) : separator;
  Values parts;
  for (const Value& item : items) {
    if (!parts.empty()) parts.push_back(between);
    parts.push_back(item);
  }
  return concatenate(parts, span);
}

}  // namespace

/// A loop's variables have one place for all its turns, so a closure that outlived its turn would see a later value.
void Evaluator::refuse_closure(const Value& value, Span span) {
  if (value.is<Function>() && value.as<Function>()->frame != 0) throw Stuck(span, "it keeps a closure for later");
}

Value Evaluator::call_builtin(const std::string& path, const Values& arguments, const Node& site) {
  if (std::optional<Value> result = number_function(path, arguments, site.span)) return *result;
  if (path == "Object.freeze" || path == "Object.seal") {
    if (Collection* object = nth(arguments, 0).collection()) object->is_frozen = true;
    return nth(arguments, 0);
  }
  if (path == "Object.assign") {
    Collection& target = writable(nth(arguments, 0), site.span);
    for (std::size_t i = 1; i < arguments.size() && !target.is_array; ++i) spread_into(target, arguments[i], site.span);
    if (!target.is_array) return arguments[0];
  }
  if (path == "Object.keys" || path == "Object.values") {
    const Collection& object = fields_of(nth(arguments, 0), site.span);
    spend(object.items.size(), site.span);
    return listed(object, path == "Object.keys", site.span);
  }
  return new_array(path, arguments, site);
}

Value Evaluator::new_array(const std::string& path, const Values& arguments, const Node& site) {
  const std::string type = path.substr(0, path.find('.'));
  const std::string_view method = std::string_view(path).substr(type.size());
  const TypedArray* typed = typed_array_named(type);
  const std::optional<Element> element =
      typed != nullptr && !typed->clamps ? std::optional(typed->element) : std::nullopt;
  if ((!element && type != "Array") || !among(method, {"", ".of", ".from"}))
    throw Stuck(site.span, "it comes from {}, which is called only when the script runs", path);
  const Value first = nth(arguments, 0);
  if (method.empty() && arguments.size() == 1 && first.is<double>()) {
    const std::size_t length = to_length(first, site.span);
    spend(length / 4, site.span);
    return make_array(Values(length, element ? Value{0.0} : Value{Undefined{.is_hole = true}}), element);
  }
  if (method == ".of" || (method.empty() && !element)) return array_of(arguments, element, site.span);

  const Collection* source = first.collection();
  Values items = source != nullptr && !source->is_array ? Values(to_length(known(source->get("length")), site.span))
                                                        : iterate(first, site.span);
  spend(items.size() / 4, site.span);
  for (std::size_t i = 0; source != nullptr && source->keys.size() > 1 && i < items.size(); ++i)
    items[i] = source->get(std::to_string(i));
  for (std::size_t i = 0; i < items.size() && arguments.size() > 1; ++i) {
    items[i] = call(arguments[1], {items[i], {static_cast<double>(i)}}, site);
  }
  return array_of(std::move(items), element, site.span);
}

/// The nested arrays that gpu.js's `input(flat, [x, y, z])` stands for.
Value Evaluator::nested_input(const Values& arguments, Span span) {
  Values level = items_of(nth(arguments, 0), span);
  std::optional<Element> element = arguments[0].collection()->element;
  for (const Value& size : items_of(nth(arguments, 1), span)) {
    const auto length = static_cast<std::ptrdiff_t>(to_length(size, span));
    if (length == 0 || std::ssize(level) % length != 0) break;
    Values rows;
    for (auto first = level.begin(); first != level.end(); first += length)
      rows.push_back(make_array({first, first + length}, element));
    level = std::move(rows);
    element.reset();
  }
  if (level.size() != 1) throw Stuck(span, "the sizes of its 'input' do not match its array's length");
  return level.front();
}

Values Evaluator::iterate(const Value& source, Span span) {
  Values items = items_of(source, span);
  spend(items.size(), span);
  std::ranges::replace_if(items, is_hole, Value{});
  return items;
}

Value Evaluator::array_method(const Value& array, const std::string& name, const Values& arguments, const Node& site) {
  const Span span = site.span;
  const Values& items = items_of(array, span);
  const std::optional<Element> element = array.collection()->element;
  if (name == "push" && !element) {
    for (const Value& value : arguments) refuse_closure(value, span);
    Values& own = writable(array, span).items;
    own.insert(own.end(), arguments.begin(), arguments.end());
    return {static_cast<double>(own.size())};
  }
  spend(items.size() / 4, span);
  if (std::optional<Value> result = visit_items(array, name, arguments, site)) return *result;
  if (name == "fill") {
    const Value filler = array_of({nth(arguments, 0)}, element, span).collection()->items[0];
    const std::ptrdiff_t begin = to_bound(nth(arguments, 1), items.size(), 0, span);
    const std::ptrdiff_t end = to_bound(nth(arguments, 2), items.size(), items.size(), span);
    std::fill_n(writable(array, span).items.begin() + begin, end - begin, filler);
    return array;
  }
  if (name == "reverse") {
    std::ranges::reverse(writable(array, span).items);
    return array;
  }
  if (name == "slice") {
    const std::ptrdiff_t begin = to_bound(nth(arguments, 0), items.size(), 0, span);
    const std::ptrdiff_t end = std::max(begin, to_bound(nth(arguments, 1), items.size(), items.size(), span));
    return make_array({items.begin() + begin, items.begin() + end}, element);
  }
  if (name == "concat") {
    Values parts = arguments;
    parts.insert(parts.begin(), array);
    return make_array(flattened(parts, span));
  }
  if (name == "flat" && arguments.empty()) return make_array(flattened(items, span));
  if (name == "join") return joined(items, nth(arguments, 0), span);
  if (name == "at") {
    const double index = std::trunc(to_number(nth(arguments, 0), span));
    return known(array.collection()->at(index < 0 ? index + static_cast<double>(items.size()) : index));
  }
  if (name == "keys") {
    Values indices;
    for (std::size_t i = 0; i < items.size(); ++i) indices.push_back({static_cast<double>(i)});
    return make_array(std::move(indices));
  }
  throw Stuck(site[0].span, "kernelc does not evaluate an array's '{}'", name);
}

/// The methods that take a function. Nothing for any other.
std::optional<Value> Evaluator::visit_items(const Value& array, const std::string& name, const Values& arguments,
                                            const Node& site) {
  if (!among(name, {"map", "flatMap", "filter", "forEach", "reduce"})) return std::nullopt;
  const Collection& source = *array.collection();
  Values results;
  std::optional<Value> total = arguments.size() > 1 ? std::optional(arguments[1]) : std::nullopt;
  for (std::size_t i = 0, length = source.items.size(); i < length; ++i) {
    const Value item = source.items[i];
    Values passed{item, {static_cast<double>(i)}, array};
    if (is_hole(item)) {
      if (name == "map") results.push_back(item);
    } else if (name == "reduce") {
      if (total) passed.insert(passed.begin(), *std::exchange(total, std::nullopt));
      total = passed.size() > 3 ? call(nth(arguments, 0), std::move(passed), site) : item;
    } else {
      const Value result = call(nth(arguments, 0), std::move(passed), site);
      if (name == "map" || name == "flatMap") results.push_back(result);
      if (name == "filter" && is_truthy(result, site.span)) results.push_back(item);
    }
  }
  if (name == "reduce" || name == "forEach") return name == "reduce" ? total.value_or(Value{}) : Value{};
  return array_of(name == "flatMap" ? flattened(results, site.span) : results, source.element, site.span);
}

}  // namespace kernelc::script
