// The part of JavaScript's library that constants are built with.
#include <numeric>

#include "script/evaluate/arrays.hpp"
#include "script/evaluate/device_arrays.hpp"

namespace kernelc::script {
namespace {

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
  for (const auto& [rank, i] : order) {
    if (!object.is_private(i)) list.push_back(wants_keys ? make_string(object.key(i), span) : object.items[i]);
  }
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

}  // namespace

JsValue call_builtin(Evaluator& evaluator, const std::string& path, const JsValues& arguments, const Node& site) {
  JsValue first = nth(arguments, 0);
  const ir::OpInfo* math = path.starts_with("Math.") ? math_function(path.substr(path.find('.') + 1)) : nullptr;
  if (math != nullptr && math->fold != nullptr) return {call_math(*math, arguments, site.span)};
  const bool has_radix = path == "parseInt" && arguments.size() > 1;
  if (!has_radix && (first.is<double>() || (path == "Number" && first.is<bool>()))) {
    if (std::optional<JsValue> result = call_on_number(path, to_number(first, site.span))) return *result;
  }
  if (const auto* big = first.as<BigInt>(); big != nullptr && path == "Number") return {static_cast<double>(*big)};
  if (const auto* x = first.as<double>(); x && path == "BigInt" && *x == std::trunc(*x) && std::abs(*x) < 0x1p100)
    return {static_cast<BigInt>(*x)};
  if (path == "Boolean") return {is_truthy(first, site.span)};
  if (path == "GPU.input") return nested_input(first, nth(arguments, 1), site.span);
  if (path == "GPU.alias" && first.is<String>() && nth(arguments, 1).function() != nullptr)
    return {Made{Made::What::function, arguments[1].function(), arguments[1].as<Made>()->frame, *first.as<String>()}};
  if (is_one_of(path, "Object.freeze Object.seal")) {
    if (first.is<Reference>()) first.collection()->is_frozen = true;
    return first;
  }
  if (path == "Object.assign" && first.array() == nullptr) {
    const Node* definition = writable(first, site.span).class_;
    for (std::size_t i = 1; definition != nullptr && i < arguments.size(); ++i) {
      for (const std::string& key : fields_of(arguments[i], site.span).keys)
        store(evaluator, first, make_string(key, {}), {}, site.span);
    }
    for (std::size_t i = 1; i < arguments.size(); ++i) spread_into(writable(first, site.span), arguments[i], site.span);
    return first;
  }
  if (!is_one_of(path, "Object.keys Object.values")) return new_array(evaluator, path, arguments, site);
  evaluator.spend(fields_of(first, site.span).items.size(), site.span);
  return listed_fields(*first.collection(), path == "Object.keys", site.span);
}

std::size_t length_of(const JsValue& array, Span span) {
  return array.is<DeviceArray>() ? device_length(**array.as<DeviceArray>(), span) : items_of(array, span).size();
}

JsValue item_of(Evaluator& evaluator, const JsValue& array, std::size_t index, Span span) {
  if (array.array() != nullptr) return array.array()->items[index];
  return device_item(evaluator, **array.as<DeviceArray>(), static_cast<double>(index), span);
}

JsValues iterate(Evaluator& evaluator, const JsValue& source, Span span) {
  if (const auto* array = source.as<DeviceArray>()) return device_items(evaluator, **array, span);
  JsValues items = items_of(source, span);
  evaluator.spend(items.size(), span);
  std::ranges::replace_if(items, is_hole, JsValue{});
  return items;
}

void store(Evaluator& evaluator, const JsValue& object, const JsValue& key, const JsValue& value, Span span) {
  if (const auto* array = object.as<DeviceArray>()) return store_on_device(evaluator, **array, key, value, span);
  Collection& collection = writable(object, span);
  if (collection.class_ != nullptr && evaluator.has_accessor(collection.class_, to_text(key, span)))
    throw unknown(span, "it assigns through a setter");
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
