// The JavaScript values that a script's settings, constants and pipelines are made of.
#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <exception>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <variant>
#include <vector>

#include "script/program.hpp"

namespace kernelc::script {

using syntax::Binding;
using syntax::Kind;
using syntax::Node;
using syntax::Span;

struct Module;
struct Collection;

struct Undefined {
  bool is_hole = false;
};
struct Null {};
struct Text {
  std::string text;
  std::vector<Span> lines;  ///< Where each of its lines stands in the user's file.
};
struct Function {
  const Node* node = nullptr;
  std::uint64_t frame = 0;              ///< The call in which it was made, or 0.
  std::shared_ptr<const Text> alias{};  ///< The name that gpu.js's `alias` gave it.
};
/// A part of JavaScript's library, by its path: "Math", "Array.from".
struct Builtin {
  std::string path;
};
/// What a call of createKernel or one of its kin gives.
struct Kernel {
  const Node* site = nullptr;
};
/// What `new GPU()` gives.
struct Gpu {
  const Node* site = nullptr;
};
struct Namespace {
  const Module* module = nullptr;
};
using Handle = std::shared_ptr<const PipelineValue::Handle>;
using Reference = std::shared_ptr<Collection>;
using String = std::shared_ptr<const Text>;
/// Stands for what only running the script would tell, so that the rest of an object can still be read.
using Unknown = std::shared_ptr<const NotConstant>;

struct Value {
  std::variant<Undefined, Null, bool, double, String, Reference, Function, Builtin, Kernel, Gpu, Namespace, Handle,
               Unknown>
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
  /// Null unless it is an array or an object.
  [[nodiscard]] Collection* collection() const { return is<Reference>() ? as<Reference>()->get() : nullptr; }
  [[nodiscard]] bool is_code() const { return is<Function>() || is<Kernel>() || is<Gpu>(); }
  [[nodiscard]] bool is_nullish() const { return is<Undefined>() || is<Null>(); }
};

/// An array or an object.
struct Collection {
  bool is_array = false;
  std::optional<Element> element;  ///< Of a typed array.
  std::vector<Value> items;
  std::vector<std::string> keys;  ///< An object's, one for each item. Keys are added, and never moved.
  Unknown other_keys;             ///< Why an object may have more: something unknown was spread into it.

  /// A variable of the script holds it, so a function that is being evaluated may no longer write to it.
  bool is_shared = false;
  bool is_frozen = false;
  Unknown changed;                              ///< Why the script may change any of it...
  std::map<std::string, Unknown> changed_keys;  ///< ...or these fields.
  bool has_escaped = false;                     ///< `changed` is set in it, and in all that it holds.

  Collection() = default;
  Collection(const Collection&) = delete;
  Collection& operator=(const Collection&) = delete;
  ~Collection();

  /// The field or element, which may be Unknown.
  [[nodiscard]] Value get(const std::string& key) const;
  [[nodiscard]] Value at(double index) const;
  void set(const std::string& key, Value value);
  /// Why its keys and items cannot be listed, or null.
  [[nodiscard]] Unknown doubt() const;
  [[nodiscard]] std::string key(std::size_t i) const { return is_array ? std::to_string(i) : keys[i]; }
  /// Where in `items` a field or an element is.
  [[nodiscard]] std::optional<std::size_t> find(const std::string& key) const;

 private:
  mutable std::unordered_map<std::string, std::size_t> positions_;  ///< Of the first `indexed_` keys.
  mutable std::size_t indexed_ = 0;
};

/// The number that a key such as "12" spells.
std::optional<std::size_t> as_index(const std::string& key);

/// Thrown where evaluation cannot go on.
struct Stuck : std::exception {
  explicit Stuck(Unknown reason) : why(std::move(reason)) {}
  Stuck(Span span, std::string reason);
  template <typename First, typename... Rest>
  Stuck(Span span, fmt::format_string<const First&, const Rest&...> reason, const First& first, const Rest&... rest)
      : Stuck(span, fmt::format(reason, first, rest...)) {}
  Unknown why;
};

Unknown unknown(Span span, std::string reason, bool can_be_given = true);
/// Throws Stuck for an Unknown.
Value known(Value value);
/// Throws Stuck for an untestable value too.
Value settled(Value value, Span span);

Value make_array(std::vector<Value> items = {}, std::optional<Element> element = {});
Value make_object();
Value make_string(std::string text, Span origin);

/// "a string", "a function"...
std::string describe(const Value& value);

/// These throw Stuck, at `span`, where JavaScript would convert in a way that no constant should rest on.
bool is_truthy(const Value& value, Span span);
double to_number(const Value& value, Span span);
std::string to_text(const Value& value, Span span);
Constant to_constant(const Value& value, Span span);
Value from_constant(const Constant& constant);

/// The items of an array that nothing changes. Throws Stuck.
const std::vector<Value>& items_of(const Value& value, Span span);

/// An object or array whose keys and items nothing changes. Throws Stuck.
const Collection& fields_of(const Value& value, Span span);

/// An object or array that the code being evaluated has made. Throws Stuck.
Collection& writable(const Value& value, Span span);

/// `{ ...object, ...source }`. An unknown source may replace any field that is already there.
void spread_into(Collection& object, const Value& source, Span span);

/// Marks all the arrays and objects in a value as changed.
void mark_escaped(const Value& value, const Unknown& why);

/// Visits a collection and, wherever `visit` returns true, those in it.
void for_each_collection(const Value& value, const std::function<bool(Collection&)>& visit);

// JavaScript's operators and Math, on the host and in doubles. All of them may throw Stuck.
Value apply_unary(std::string_view op, const Value& operand, Span span);
/// Any but the short-circuiting ones.
Value apply_binary(std::string_view op, const Value& left, const Value& right, Span span);
bool strictly_equal(const Value& left, const Value& right);
/// A string of all the parts, as text.
Value concatenate(const std::vector<Value>& parts, Span span);

/// What a typed array keeps of a number.
double stored_as(Element element, double value);

/// `Math.PI`, `Number.MAX_SAFE_INTEGER` and the like, by path.
std::optional<double> library_constant(std::string_view path);
/// Nothing for Math.random, and for a name that Math lacks.
std::optional<double> apply_math(std::string_view name, std::vector<double> arguments);

}  // namespace kernelc::script
