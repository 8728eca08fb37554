// The JavaScript values that a script's settings, constants and pipelines are made of.
#pragma once

#include <fmt/format.h>

#include <unordered_map>

#include "kernelc/pipeline.hpp"
#include "script/program.hpp"
#include "script/queries.hpp"
#include "syntax/bigint.hpp"

namespace kernelc::script {

struct SourceModule;
struct Collection;

struct Undefined {
  bool is_hole = false;
};
struct Null {};
struct Text {
  std::string text;
  std::vector<Span> lines;  ///< Where each of its lines stands in the user's file.
};
using String = std::shared_ptr<const Text>;
using Reference = std::shared_ptr<Collection>;
using syntax::BigInt;
struct JsValue;
using Captures = std::vector<std::pair<const Binding*, JsValue>>;
/// A function, a class, a kernel or a GPU. Each is known by the node that makes it.
struct Made {
  enum class What { function, class_, kernel, gpu } what;
  const Node* node;
  std::uint64_t frame = 0;  ///< The call in which a function was made, or 0.
  String alias{};           ///< The name that gpu.js's `alias` gave it.
  /// The values of that call's variables which the function reads, if none of them is ever given another.
  std::shared_ptr<const Captures> captures{};
  std::uint64_t serial = 0;  ///< Tells apart the kernels that one node makes.
};
/// A part of JavaScript's library, by its path: "Math", "Array.from".
struct Builtin {
  std::string path;
};
using Namespace = const SourceModule*;
using DeviceArray = std::shared_ptr<const PipelineValue::Handle>;
/// What only running the script would tell, and why. It is thrown where evaluation cannot go on without it, and kept
/// as a value elsewhere, so that the rest of an object can still be read.
using Unknown = std::shared_ptr<const NotConstant>;

struct JsValue {
  std::variant<Undefined, Null, bool, double, String, Reference, Made, Builtin, Namespace, DeviceArray, Unknown, BigInt>
      held;
  /// It can be used but not tested, like a function from a place that the script fills at most once.
  bool is_untestable = false;

  template <typename T>
  [[nodiscard]] const T* as() const {
    return std::get_if<T>(&held);
  }
  template <typename T>
  [[nodiscard]] bool is() const {
    return std::holds_alternative<T>(held);
  }
  [[nodiscard]] bool is_nullish() const { return is<Undefined>() || is<Null>(); }

  // Each of these is null for any other sort of value.
  [[nodiscard]] Collection* collection() const { return is<Reference>() ? as<Reference>()->get() : nullptr; }
  [[nodiscard]] Collection* array() const;
  [[nodiscard]] const Node* made(Made::What what) const;
  [[nodiscard]] const Node* function() const { return made(Made::What::function); }
  [[nodiscard]] const Node* class_() const { return made(Made::What::class_); }
  [[nodiscard]] const Node* kernel() const { return made(Made::What::kernel); }
  [[nodiscard]] const Node* gpu() const { return made(Made::What::gpu); }
};
using JsValues = std::vector<JsValue>;

/// An array or an object.
struct Collection {
  bool is_array = false;
  std::optional<Element> element;  ///< Of a typed array.
  const Node* class_ = nullptr;    ///< Of an object that `new` made.
  bool is_given = false;           ///< By the caller, whose `element` only says how to store it.
  JsValues items;
  std::vector<std::string> keys;                           ///< An object's, one for each item.
  std::unordered_map<std::string, std::size_t> positions;  ///< The index of `keys`, which set() keeps.
  /// Why an object may have more: something unknown was spread into it. With no span, the fault is its reader's.
  Unknown other_keys;

  /// A variable of the script holds it, so a function that is being evaluated may no longer write to it.
  bool is_shared = false;
  bool is_frozen = false;
  Unknown changed;                              ///< Why the script may change any of it...
  std::map<std::string, Unknown> changed_keys;  ///< ...or these fields.
  bool has_escaped = false;                     ///< `changed` is set in it, and in all that it holds.
  std::shared_ptr<const Constant> converted;    ///< So that a kernel gets one table, however often it names it.

  ~Collection();

  /// The field or element, which may be Unknown.
  [[nodiscard]] JsValue get(const std::string& key) const;
  [[nodiscard]] JsValue at(double index) const;
  void set(const std::string& key, JsValue value);
  /// Why its keys and items cannot be listed, or null.
  [[nodiscard]] Unknown doubt() const;
  [[nodiscard]] std::string key(std::size_t i) const { return is_array ? std::to_string(i) : keys[i]; }
  [[nodiscard]] bool is_private(std::size_t i) const { return class_ != nullptr && keys[i].starts_with('#'); }
  /// Where in `items` a field or an element is.
  [[nodiscard]] std::optional<std::size_t> find(const std::string& key) const;
};

/// The number that a key such as "12" spells.
std::optional<std::size_t> as_index(const std::string& key);

template <typename... Parts>
Unknown unknown(Span span, fmt::format_string<const Parts&...> reason, const Parts&... parts) {
  return std::make_shared<const NotConstant>(NotConstant{span, fmt::format(reason, parts...)});
}

inline JsValue make_object() { return {std::make_shared<Collection>()}; }
inline JsValue make_function(const Node& node, std::uint64_t frame = 0) {
  return {Made{Made::What::function, &node, frame}};
}
inline JsValue make_kernel(const Node& site, std::uint64_t serial = 0) {
  return {Made{.what = Made::What::kernel, .node = &site, .serial = serial}};
}
inline JsValue make_device_array(PipelineValue::Handle handle) {
  return {std::make_shared<const PipelineValue::Handle>(std::move(handle))};
}
JsValue make_array(JsValues items = {}, std::optional<Element> element = {});
JsValue make_string(std::string text, Span origin);
JsValue from_constant(const Constant& constant);

/// "a string", "a function"...
std::string describe(const JsValue& value);
/// `{ ...object, ...source }`. An unknown source may replace any field that is already there.
void spread_into(Collection& object, const JsValue& source, Span span);
/// Marks all the arrays and objects in a value as changed.
void mark_escaped(const JsValue& value, const Unknown& why);
/// Visits a collection and, wherever `visit` returns true, those in it.
void for_each_collection(const JsValue& value, const std::function<bool(Collection&)>& visit);
/// What a typed array keeps of a number.
double stored_as(Element element, double value);
bool strictly_equal(const JsValue& left, const JsValue& right);

// The rest throw Unknown: the value itself if it is one, and else a new one at `span` if the value will not do.

inline JsValue known(JsValue value) {
  if (const auto* why = value.as<Unknown>()) throw Unknown(*why);
  return value;
}
JsValue testable(JsValue value, Span span);
/// These refuse the conversions of JavaScript that no constant should rest on.
bool is_truthy(const JsValue& value, Span span);
double to_number(const JsValue& value, Span span);
std::string to_text(const JsValue& value, Span span);
Constant to_constant(const JsValue& value, Span span);
/// An object or array whose keys and items nothing changes.
const Collection& fields_of(const JsValue& value, Span span);
const JsValues& items_of(const JsValue& array, Span span);
/// An object or array that the code being evaluated has made.
Collection& writable(const JsValue& value, Span span);

/// JavaScript's operators, on the host and in doubles: any but the short-circuiting ones.
JsValue apply_unary(std::string_view op, const JsValue& operand, Span span);
JsValue apply_binary(std::string_view op, const JsValue& left, const JsValue& right, Span span);
/// Where an operand is a BigInt; in bigints.cpp.
JsValue apply_to_bigints(std::string_view op, const JsValue& left, const JsValue& right, Span span);
/// A string of all the parts, as text.
JsValue concatenate(const JsValues& parts, Span span);

}  // namespace kernelc::script
