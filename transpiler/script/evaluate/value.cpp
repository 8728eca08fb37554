#include "script/evaluate/value.hpp"

#include <charconv>
#include <utility>

#include "script/builtins.hpp"

namespace kernelc::script {
namespace {

constexpr int max_constant_depth = 32;
constexpr std::size_t max_constant_parts = std::size_t{1} << 22;
constexpr std::size_t max_text_bytes = std::size_t{1} << 20;

Constant convert(const JsValue& value, Span span, int depth, std::size_t& parts);

/// A variable that the function has captured and that is no constant is left out, to be looked for in the script.
Constant convert_code(const Made& code, Span span, int depth, std::size_t& parts) {
  Constant result{.kind = Constant::Kind::function, .code = code.node};
  for (const auto& [binding, captured] : code.captures ? *code.captures : Captures{}) {
    try {
      result.items.push_back(convert(captured, span, depth + 1, parts));
      result.keys.push_back(binding->name);
    } catch (const Unknown&) {
      continue;
    }
  }
  return result;
}

Constant convert(const JsValue& value, Span span, int depth, std::size_t& parts) {
  if (const auto* number = value.as<double>()) return Constant::of(*number);
  if (const auto* boolean = value.as<bool>()) return Constant::of(*boolean);
  if (const auto* text = value.as<String>(); text != nullptr && !value.is_untestable)
    return Constant::string((*text)->text);
  if (value.is_nullish()) return {.kind = value.is<Null>() ? Constant::Kind::null : Constant::Kind::undefined};
  if (value.function() != nullptr || value.class_() != nullptr)
    return convert_code(*value.as<Made>(), span, depth, parts);
  if (const auto* big = value.as<BigInt>()) {
    if (!syntax::fits_three_words(*big)) throw unknown(span, "it is a BigInt past 2^{}", syntax::bigint_bits - 1);
    Constant words{.kind = Constant::Kind::bigint};
    for (const double word : syntax::words_of(*big)) words.items.push_back(Constant::of(word));
    return words;
  }
  if (!known(value).is<Reference>()) {
    const std::string reason =
        fmt::format("it {} {}, which a kernel cannot use", depth == 0 ? "is" : "holds", describe(value));
    throw std::make_shared<const NotConstant>(NotConstant{.span = span, .reason = reason, .can_be_given = depth > 0});
  }
  const Collection& collection = fields_of(value, span);
  parts += collection.items.size();
  if (depth > max_constant_depth || parts > max_constant_parts)
    throw unknown(span, "it is too large or too deeply nested");
  Constant result{.kind = collection.is_array ? Constant::Kind::array : Constant::Kind::object,
                  .keys = collection.keys,
                  .element = collection.element,
                  .code = collection.class_};
  for (const TypedArray& type : typed_arrays) {
    if (type.element == collection.element && !type.clamps && !collection.is_given) result.text = type.name;
  }
  for (const JsValue& item : collection.items) result.items.push_back(convert(item, span, depth + 1, parts));
  return result;
}

bool loosely_equal(const JsValue& left, const JsValue& right, Span span) {
  if (left.is_nullish() || right.is_nullish()) return left.is_nullish() && right.is_nullish();
  if (left.held.index() == right.held.index()) return strictly_equal(left, right);
  return to_number(left, span) == to_number(right, span);
}

}  // namespace

Collection* JsValue::array() const { return is<Reference>() && collection()->is_array ? collection() : nullptr; }

const Node* JsValue::made(Made::What what) const {
  return is<Made>() && as<Made>()->what == what ? as<Made>()->node : nullptr;
}

/// Without recursion, since a loop can nest collections to any depth.
Collection::~Collection() {
  while (!items.empty()) {
    const JsValue last = std::move(items.back());
    items.pop_back();
    if (last.is<Reference>() && last.as<Reference>()->use_count() == 1)
      std::ranges::move(last.collection()->items, std::back_inserter(items));
  }
}

std::optional<std::size_t> as_index(const std::string& key) {
  std::size_t index = 0;
  std::from_chars(key.data(), key.data() + key.size(), index);
  return key == std::to_string(index) ? std::optional(index) : std::nullopt;
}

std::optional<std::size_t> Collection::find(const std::string& key) const {
  if (is_array) return as_index(key) < items.size() ? as_index(key) : std::nullopt;
  return positions.contains(key) ? std::optional(positions.at(key)) : std::nullopt;
}

JsValue Collection::get(const std::string& key) const {
  // A typed array keeps its length whatever is written to it.
  if (is_array && key == "length" && (element || !changed)) return {static_cast<double>(items.size())};
  if (changed_keys.contains(key)) return {changed_keys.at(key)};
  if (changed) return {changed};
  if (const std::optional<std::size_t> position = find(key)) return items[*position];
  return other_keys ? JsValue{other_keys} : JsValue{};
}

JsValue Collection::at(double index) const {
  const bool is_inside = index >= 0 && index < static_cast<double>(items.size()) && index == std::floor(index);
  return changed ? JsValue{changed} : is_inside ? items[static_cast<std::size_t>(index)] : JsValue{};
}

void Collection::set(const std::string& key, JsValue value) {
  if (positions.try_emplace(key, keys.size()).second) keys.push_back(key);
  items.resize(keys.size());
  items[positions.at(key)] = std::move(value);
}

Unknown Collection::doubt() const {
  return changed ? changed : changed_keys.empty() ? other_keys : changed_keys.begin()->second;
}

JsValue make_array(JsValues items, std::optional<Element> element) {
  const Reference array = std::make_shared<Collection>();
  array->is_array = true;
  array->element = element;
  array->items = std::move(items);
  return {array};
}

JsValue make_string(std::string text, Span origin) {
  std::vector<Span> lines(std::ranges::count(text, '\n') + 1, origin);
  return {std::make_shared<const Text>(Text{std::move(text), std::move(lines)})};
}

JsValue from_constant(const Constant& constant) {
  if (constant.kind == Constant::Kind::number) return {constant.number};
  if (constant.kind == Constant::Kind::boolean) return {constant.number != 0};
  if (constant.kind == Constant::Kind::string) return make_string(constant.text, {});
  if (constant.kind == Constant::Kind::null) return {Null{}};
  if (constant.kind != Constant::Kind::array && constant.kind != Constant::Kind::object) return {};
  JsValues items;
  std::ranges::transform(constant.items, std::back_inserter(items), from_constant);
  if (constant.kind == Constant::Kind::array) {
    JsValue array = make_array(std::move(items), constant.element);
    array.array()->is_given = true;
    return array;
  }
  JsValue object = make_object();
  for (std::size_t i = 0; i < items.size(); ++i) object.collection()->set(constant.keys[i], items[i]);
  return object;
}

std::string describe(const JsValue& value) {
  constexpr std::array<const char*, std::variant_size_v<decltype(value.held)>> names{
      "undefined",        "null",       "a boolean",  "a number", "a string",
      "an object",        "a function", "a built-in", "a module", "an array on the device",
      "an unknown value", "a BigInt"};
  if (value.class_() != nullptr) return "a class";
  return value.array() ? "an array" : value.kernel() ? "a kernel" : value.gpu() ? "a GPU" : names[value.held.index()];
}

void spread_into(Collection& object, const JsValue& source, Span span) {
  const Collection* from = source.collection();
  Unknown doubt = source.is<Unknown>() ? *source.as<Unknown>() : nullptr;
  if (source.is<Namespace>()) doubt = unknown(span, "it is spread from a module");
  if (from != nullptr) doubt = from->changed ? from->changed : from->other_keys;
  if (doubt) {
    object.other_keys = doubt;
    std::ranges::fill(object.items, JsValue{doubt});
  }
  if (from == nullptr) return;
  for (std::size_t i = 0; i < from->items.size(); ++i) object.set(from->key(i), from->get(from->key(i)));
  for (const auto& [key, why] : from->changed_keys) object.set(key, {why});
}

void mark_escaped(const JsValue& value, const Unknown& why) {
  for_each_collection(value, [&](Collection& collection) {
    if (!collection.changed) collection.changed = why;
    return !std::exchange(collection.has_escaped, true);
  });
}

void for_each_collection(const JsValue& value, const std::function<bool(Collection&)>& visit) {
  for (std::vector pending{value.collection()}; !pending.empty();) {
    Collection* collection = pending.back();
    pending.pop_back();
    if (collection == nullptr || !visit(*collection)) continue;
    for (const JsValue& item : collection->items) pending.push_back(item.collection());
  }
}

double stored_as(Element element, double value) {
  const ElementInfo& type = info(element);
  if (!type.is_integer) return element == Element::f64 ? value : static_cast<float>(value);
  const double count = type.high - type.low + 1;
  const double wrapped = std::fmod(static_cast<std::uint32_t>(ir::to_int32(value)), count);
  return wrapped > type.high ? wrapped - count : wrapped;
}

bool strictly_equal(const JsValue& left, const JsValue& right) {
  if (left.held.index() != right.held.index()) return false;
  if (left.is<double>() || left.is<bool>()) return to_number(left, {}) == to_number(right, {});
  if (left.is<String>()) return to_text(left, {}) == to_text(right, {});
  if (left.is<BigInt>()) return *left.as<BigInt>() == *right.as<BigInt>();
  if (left.is<Made>())
    return left.as<Made>()->node == right.as<Made>()->node && left.as<Made>()->frame == right.as<Made>()->frame;
  if (left.is<Builtin>()) return left.as<Builtin>()->path == right.as<Builtin>()->path;
  if (left.is<DeviceArray>()) return **left.as<DeviceArray>() == **right.as<DeviceArray>();
  return left.is_nullish() || (left.is<Reference>() && left.collection() == right.collection());
}

JsValue testable(JsValue value, Span span) {
  if (value.is_untestable) throw unknown(span, "it tests what is known only when the script runs");
  return known(std::move(value));
}

bool is_truthy(const JsValue& value, Span span) {
  if (const auto* text = value.as<String>()) return !(*text)->text.empty();
  if (value.is<BigInt>()) return *value.as<BigInt>() != 0;
  if (value.is<double>() || value.is<bool>()) return std::abs(to_number(value, span)) > 0;
  return !testable(value, span).is_nullish();
}

double to_number(const JsValue& value, Span span) {
  if (const auto* number = value.as<double>()) return *number;
  if (const auto* boolean = value.as<bool>()) return *boolean ? 1 : 0;
  if (value.is_nullish()) return value.is<Null>() ? 0 : NAN;
  throw unknown(span, "{} is used as a number", describe(known(value)));
}

std::string to_text(const JsValue& value, Span span) {
  if (const auto* text = value.as<String>()) return (*text)->text;
  if (const auto* boolean = value.as<bool>()) return *boolean ? "true" : "false";
  if (value.is<double>() && std::isfinite(*value.as<double>())) return fmt::format("{}", *value.as<double>() + 0.0);
  throw unknown(span, "{} is used as text", describe(known(value)));
}

Constant to_constant(const JsValue& value, Span span) {
  std::size_t parts = 0;
  return convert(value, span, 0, parts);
}

const Collection& fields_of(const JsValue& value, Span span) {
  if (!value.is<Reference>()) throw unknown(span, "{} is used as an object", describe(known(value)));
  if (const Unknown why = value.collection()->doubt()) throw Unknown(why);
  return *value.collection();
}

const JsValues& items_of(const JsValue& array, Span span) {
  if (array.array() == nullptr) throw unknown(span, "{} is used as an array of constants", describe(known(array)));
  return fields_of(array, span).items;
}

Collection& writable(const JsValue& value, Span span) {
  if (!value.is<Reference>()) throw unknown(span, "it writes into {}", describe(known(value)));
  if (value.collection()->is_frozen) throw unknown(span, "it changes a frozen array or object");
  if (value.collection()->is_shared) throw unknown(span, "it changes an array or object that was made elsewhere");
  return *value.collection();
}

JsValue apply_unary(std::string_view op, const JsValue& operand, Span span) {
  if (op == "!") return {!is_truthy(operand, span)};
  if (const auto* big = operand.as<BigInt>(); big != nullptr && is_one_of(op, "- ~"))
    return {op == "-" ? -*big : ~*big};
  if (op == "-") return {-to_number(operand, span)};
  if (op == "+") return {to_number(operand, span)};
  if (op == "~") return {static_cast<double>(~ir::to_int32(to_number(operand, span)))};
  if (op == "void") return {};
  if (op == "typeof" && testable(operand, span).is<DeviceArray>()) return make_string("object", span);
  // In the order of JsValue's first alternatives.
  constexpr std::array types{"undefined", "object", "boolean", "number", "string", "object", "function"};
  if (op == "typeof" && testable(operand, span).held.index() < types.size() && operand.gpu() == nullptr)
    return make_string(types[operand.held.index()], span);
  throw unknown(span, "'{}' is not evaluated before the script runs", op);
}

JsValue apply_binary(std::string_view op, const JsValue& left, const JsValue& right, Span span) {
  if (op == "===" || op == "!==") return {strictly_equal(testable(left, span), testable(right, span)) == (op == "===")};
  if (op == "==" || op == "!=")
    return {loosely_equal(testable(left, span), testable(right, span), span) == (op == "==")};
  if (op == "+" && (left.is<String>() || right.is<String>())) return concatenate({left, right}, span);
  if (left.is<BigInt>() || right.is<BigInt>()) return apply_to_bigints(op, left, right, span);
  const Operator* row = row_named(binary_operators, op);
  if (row == nullptr) throw unknown(span, "'{}' is not evaluated before the script runs", op);
  const double a = to_number(left, span);
  const double result = ir::info(row->op).fold(a, to_number(right, span));
  return ir::has(row->op, ir::trait::comparison) ? JsValue{result != 0} : JsValue{result};
}

JsValue concatenate(const JsValues& parts, Span span) {
  Text whole{.lines = {span}};
  for (const JsValue& part : parts) {
    const String tail = *(part.is<String>() ? part : make_string(to_text(part, span), span)).as<String>();
    // The line that the two share stands where its text begins.
    if (whole.text.empty() || whole.text.ends_with('\n')) whole.lines.back() = tail->lines.front();
    whole.lines.insert(whole.lines.end(), tail->lines.begin() + 1, tail->lines.end());
    whole.text += tail->text;
    if (whole.text.size() > max_text_bytes) throw unknown(span, "this string is too long");
  }
  return {std::make_shared<const Text>(std::move(whole))};
}

}  // namespace kernelc::script
