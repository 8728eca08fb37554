// The part of JavaScript's library that constants are built with.
#include <numeric>

#include "script/evaluate/evaluator.hpp"

namespace kernelc::script {
namespace {

constexpr double max_length = 1 << 21;
constexpr Undefined hole{.is_hole = true};

JsValue nth(const JsValues& arguments, std::size_t i) { return i < arguments.size() ? known(arguments[i]) : JsValue{}; }

bool is_hole(const JsValue& value) { return value.is<Undefined>() && value.as<Undefined>()->is_hole; }

std::size_t to_length(const JsValue& value, Span span) {
  const double length = to_number(value, span);
  if (length >= 0 && length <= max_length && length == std::floor(length)) return static_cast<std::size_t>(length);
  throw unknown(span, "an array's length is {}; a constant's must be a whole number up to {}", length, max_length);
}

JsValue array_of(JsValues items, std::optional<Element> element, Span span) {
  for (std::size_t i = 0; element && i < items.size(); ++i) items[i] = {stored_as(*element, to_number(items[i], span))};
  return make_array(std::move(items), element);
}

/// Appends the items of those values that are plain arrays, and the others as they are.
JsValue flattened(const JsValues& values, Span span) {
  JsValues result;
  for (const JsValue& value : values) {
    const bool is_plain = known(value).array() != nullptr && !value.array()->element;
    std::ranges::copy(is_plain ? items_of(value, span) : JsValues{value}, std::back_inserter(result));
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

double call_math(const ir::OpInfo& function, const JsValues& arguments, Span span) {
  const auto fold = [&](double total, const JsValue& next) { return function.fold(total, to_number(next, span)); };
  const auto fold_all = [&](double first) { return std::accumulate(arguments.begin(), arguments.end(), first, fold); };
  if (function.op == ir::Op::min) return fold_all(INFINITY);
  if (function.op == ir::Op::max) return fold_all(-INFINITY);
  return function.op == ir::Op::hypot ? fold_all(0) : fold(to_number(nth(arguments, 0), span), nth(arguments, 1));
}

/// The conversions and tests, of one number.
std::optional<JsValue> call_on_number(const std::string& path, double x) {
  if (is_one_of(path, "Number parseFloat")) return JsValue{x};
  if (is_one_of(path, "isNaN Number.isNaN")) return JsValue{std::isnan(x)};
  if (is_one_of(path, "isFinite Number.isFinite")) return JsValue{std::isfinite(x)};
  if (path == "Number.isInteger") return JsValue{std::isfinite(x) && x == std::floor(x)};
  // parseInt reads a number's text, which has an exponent outside this range.
  if (path == "parseInt" && (x == 0 || (std::abs(x) >= 1e-6 && std::abs(x) < 1e21))) return JsValue{std::trunc(x)};
  return std::nullopt;
}

/// Object.keys or Object.values. JavaScript lists the keys that are whole numbers first, in rising order.
JsValue listed_fields(const Collection& object, bool wants_keys, Span span) {
  std::multimap<std::size_t, std::size_t> order;
  for (std::size_t i = 0; i < object.items.size(); ++i) order.emplace(as_index(object.key(i)).value_or(SIZE_MAX), i);
  JsValues list;
  for (const auto& [rank, i] : order) list.push_back(wants_keys ? make_string(object.key(i), span) : object.items[i]);
  return make_array(std::move(list));
}

/// The nested arrays that gpu.js's `input(flat, [x, y, z])` stands for.
JsValue nested_input(const JsValue& flat, const JsValue& sizes, Span span) {
  JsValues level = items_of(flat, span);
  std::optional<Element> element = flat.array()->element;
  for (const JsValue& size : items_of(sizes, span)) {
    const auto length = static_cast<std::ptrdiff_t>(to_length(size, span));
    if (length == 0 || std::ssize(level) % length != 0) break;
    JsValues rows;
    for (auto row = level.begin(); row != level.end(); row += length)
      rows.push_back(make_array({row, row + length}, element));
    level = std::move(rows);
    element.reset();
  }
  if (level.size() != 1) throw unknown(span, "the sizes of its 'input' do not match its array's length");
  return level.front();
}

JsValue new_array(Evaluator& evaluator, const std::string& path, const JsValues& arguments, const Node& site) {
  const std::string type = path.substr(0, path.find('.'));
  const std::string_view method = std::string_view(path).substr(type.size());
  const TypedArray* typed = typed_array_named(type);
  const std::optional<Element> element = typed && !typed->clamps ? std::optional(typed->element) : std::nullopt;
  if ((!element && type != "Array") || !(method.empty() || method == ".of" || method == ".from"))
    throw unknown(site.span, "it comes from {}, which is called only when the script runs", path);
  const JsValue first = nth(arguments, 0);
  const bool is_length = method.empty() && arguments.size() == 1 && first.is<double>();
  if (!is_length && (method == ".of" || (method.empty() && !element))) return array_of(arguments, element, site.span);

  const Collection* like = first.array() == nullptr ? first.collection() : nullptr;  // As in `{ length: 3 }`.
  JsValues items = is_length ? JsValues(to_length(first, site.span), element ? JsValue{0.0} : JsValue{hole})
                   : like ? JsValues(to_length(like->get("length"), site.span))
                             : iterate(evaluator, first, site.span);
  evaluator.spend(items.size() / 4, site.span);
  for (std::size_t i = 0; i < items.size(); ++i) {
    if (like != nullptr) items[i] = like->get(std::to_string(i));
    if (arguments.size() > 1) items[i] = evaluator.call(arguments[1], {items[i], {static_cast<double>(i)}}, site);
  }
  return array_of(std::move(items), element, site.span);
}

/// map, flatMap, filter, forEach and reduce.
JsValue visit_items(Evaluator& evaluator, const JsValue& array, const JsValues& arguments, const Node& call) {
  const std::string& name = call[0].text;
  const bool reduces = name == "reduce";
  const bool starts_at_first = reduces && arguments.size() < 2;
  JsValue total = starts_at_first ? array.array()->at(0) : reduces ? arguments[1] : JsValue{};
  JsValues results;
  if (std::ranges::any_of(array.array()->items, is_hole))
    throw unknown(call.span, "'{}' skips the holes of its array, which stay undefined", name);
  for (std::size_t i = starts_at_first ? 1 : 0, length = array.array()->items.size(); i < length; ++i) {
    const JsValue item = array.array()->items[i];
    JsValues passed{item, {static_cast<double>(i)}, array};
    if (reduces) passed.insert(passed.begin(), std::move(total));
    total = evaluator.call(nth(arguments, 0), std::move(passed), call);
    if (name == "map" || name == "flatMap") results.push_back(total);
    if (name == "filter" && is_truthy(total, call.span)) results.push_back(item);
  }
  if (reduces || name == "forEach") return reduces ? total : JsValue{};
  return name == "flatMap" ? flattened(results, call.span) : array_of(results, array.array()->element, call.span);
}

}  // namespace

JsValue call_builtin(Evaluator& evaluator, const std::string& path, const JsValues& arguments, const Node& site) {
  JsValue first = nth(arguments, 0);
  const ir::OpInfo* math = path.starts_with("Math.") ? math_function(path.substr(path.find('.') + 1)) : nullptr;
  if (math != nullptr && math->fold != nullptr) return {call_math(*math, arguments, site.span)};
  const bool has_radix = path == "parseInt" && arguments.size() > 1;
  if (!has_radix && (first.is<double>() || (path == "Number" && first.is<bool>()))) {
    if (std::optional<JsValue> result = call_on_number(path, to_number(first, site.span))) return *result;
  }
  if (path == "Boolean") return {is_truthy(first, site.span)};
  if (path == "GPU.input") return nested_input(first, nth(arguments, 1), site.span);
  if (path == "GPU.alias" && first.is<String>() && nth(arguments, 1).function() != nullptr)
    return {Made{Made::What::function, arguments[1].function(), arguments[1].as<Made>()->frame, *first.as<String>()}};
  if (is_one_of(path, "Object.freeze Object.seal")) {
    if (first.is<Reference>()) first.collection()->is_frozen = true;
    return first;
  }
  if (path == "Object.assign" && first.array() == nullptr) {
    for (std::size_t i = 1; i < arguments.size(); ++i) spread_into(writable(first, site.span), arguments[i], site.span);
    return first;
  }
  if (!is_one_of(path, "Object.keys Object.values")) return new_array(evaluator, path, arguments, site);
  evaluator.spend(fields_of(first, site.span).items.size(), site.span);
  return listed_fields(*first.collection(), path == "Object.keys", site.span);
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
  evaluator.spend(items.size() / 4, span);
  if (is_one_of(name, "map flatMap filter forEach reduce")) return visit_items(evaluator, array, arguments, call);

  // A negative position counts from the end.
  const auto position = [&](std::size_t i, double absent) {
    const double given = nth(arguments, i).is<Undefined>() ? absent : std::trunc(to_number(arguments[i], span));
    return std::isnan(given) ? 0 : given < 0 ? given + length : given;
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
  if (name == "flat" && arguments.empty()) return flattened(items, span);
  if (name == "join") return joined(items, nth(arguments, 0), span);
  if (name == "concat") {
    JsValues parts = arguments;
    parts.insert(parts.begin(), array);
    return flattened(parts, span);
  }
  if (name != "keys") throw unknown(call[0].span, "kernelc does not evaluate an array's '{}'", name);
  JsValues indices;
  for (std::size_t i = 0; i < items.size(); ++i) indices.push_back({static_cast<double>(i)});
  return make_array(std::move(indices));
}

JsValues iterate(Evaluator& evaluator, const JsValue& source, Span span) {
  JsValues items = items_of(source, span);
  evaluator.spend(items.size(), span);
  std::ranges::replace_if(items, is_hole, JsValue{});
  return items;
}

void store(Evaluator& evaluator, const JsValue& object, const JsValue& key, const JsValue& value, Span span) {
  Collection& collection = writable(object, span);
  if (!collection.is_array) return collection.set(to_text(key, span), storable(value, span));
  const double index = to_number(key, span);
  const bool is_index = index >= 0 && index == std::floor(index);
  const double missing = index + 1 - static_cast<double>(collection.items.size());
  if (collection.element && (!is_index || missing > 0)) return;
  if (!is_index) throw unknown(span, "it writes to an array at {}", index);
  if (missing > 0) {
    evaluator.spend(static_cast<std::size_t>(std::min(missing, 1e9)), span);
    collection.items.resize(static_cast<std::size_t>(index) + 1, {hole});
  }
  collection.items[static_cast<std::size_t>(index)] =
      collection.element ? JsValue{stored_as(*collection.element, to_number(value, span))} : storable(value, span);
}

const JsValue& storable(const JsValue& value, Span span) {
  if (value.is<Made>() && value.as<Made>()->frame != 0) throw unknown(span, "it keeps a closure for later");
  return value;
}

}  // namespace kernelc::script
