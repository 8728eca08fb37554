// JSON, which has no NaN or infinities: the strings "NaN", "Infinity" and "-Infinity" stand for them, as do those
// words without quotes.
#include <cmath>
#include <map>
#include <nlohmann/json.hpp>
#include <utility>

#include "codecs.hpp"

namespace kernelc {
namespace formats {
namespace {

using Json = nlohmann::ordered_json;
constexpr std::size_t max_depth = 32;

std::optional<double> number_named(std::string_view word) {
  if (word == "NaN") return NAN;
  if (word == "Infinity") return HUGE_VAL;
  if (word == "-Infinity") return -HUGE_VAL;
  return std::nullopt;
}

/// `count` is how many bytes the parser had read when it stopped.
[[noreturn]] void fail_syntax(const Source& source, std::string_view text, std::size_t count) {
  const std::string_view read =
      count > text.size() ? text.substr(0, text.find_last_not_of(" \t\r\n") + 1) : text.substr(0, count);
  const std::string_view last_line = read.substr(read.rfind('\n') + 1);
  const std::string_view end = trim(last_line.substr(last_line.size() - std::min<std::size_t>(last_line.size(), 30)));
  source.fail(fmt::format("it is not valid JSON: {} at line {}, column {}, with {:?}",
                          count > text.size() ? "it ends too soon" : "it goes wrong",
                          std::ranges::count(read, '\n') + 1, last_line.size(), end),
              "put commas between values and none after the last, close every bracket, and put names in double quotes");
}

/// The file's text, with quotes around the bare NaN and Infinity that Python writes, since the parser takes only JSON.
std::string read_strict_json(const Source& source) {
  std::string text = source.read_utf8();
  if (text.find("NaN") == npos && text.find("Infinity") == npos) return text;
  std::string strict;
  bool in_string = false;
  for (std::string_view rest = text; !rest.empty();) {
    std::size_t length = in_string && rest[0] == '\\' ? 2 : 1;
    for (const std::string_view word : {"NaN", "Infinity", "-Infinity"}) {
      if (!in_string && rest.starts_with(word)) length = word.size();
    }
    const std::string_view token = rest.substr(0, length);
    const std::string_view quote = !in_string && length > 1 ? "\"" : "";
    strict.append(quote).append(token).append(quote);
    // No string spans lines, so a lone quote in a comment misleads no further.
    if (token == "\"" || token == "\n") in_string = token == "\"" && !in_string;
    rest.remove_prefix(token.size());
  }
  return strict;
}

/// Takes the parser's events, so that a large array is never held as a tree.
class ArrayReader final : public nlohmann::json_sax<Json> {
 public:
  explicit ArrayReader(const Source& source) : source_(source), text_(read_strict_json(source)) {}

  Numbers read() {
    Json::sax_parse(text_, this, Json::input_format_t::json, /*strict=*/true, /*ignore_comments=*/true);
    numbers_.locate = by_subscripts(numbers_.shape);
    return std::move(numbers_);
  }

  bool null() override {
    if (!std::exchange(seen_null_, true)) source_.warn(fmt::format("{} is null; every null is read as NaN", place()));
    return add(NAN);
  }
  bool boolean(bool value) override {
    numbers_.booleans.resize(numbers_.values.size());
    numbers_.booleans.push_back(true);
    return add(value ? 1 : 0);
  }
  // The parser calls this only for a number with a minus sign.
  bool number_integer(number_integer_t value) override {
    return add(-std::abs(static_cast<double>(value)), std::to_string(value));
  }
  bool number_unsigned(number_unsigned_t value) override {
    return add(static_cast<double>(value), std::to_string(value));
  }
  bool number_float(number_float_t value, const string_t& text) override { return add(value, text); }
  bool string(string_t& text) override {
    if (const auto value = number_named(text)) return add(*value);
    source_.fail(fmt::format("{} is the string {:?}, not a number", place(), text.substr(0, 40)),
                 "write numbers without quotes");
  }

  bool start_array(std::size_t /*size*/) override {
    if (!numbers_.values.empty() && at_.size() == numbers_.shape.size()) fail_mixed("an array", "numbers");
    if (at_.size() == max_depth) source_.fail(fmt::format("arrays are nested more than {} deep", max_depth));
    at_.push_back(0);
    if (numbers_.shape.size() < at_.size()) numbers_.shape.push_back(unknown);
    return true;
  }

  bool end_array() override {
    const std::int64_t length = at_.back();
    at_.pop_back();
    std::int64_t& expected = numbers_.shape[at_.size()];
    if (expected == unknown) expected = length;
    if (length != expected) {
      source_.fail(fmt::format("the array is ragged: {} has length {}, and those before it have length {}", place(),
                               length, expected));
    }
    return advance();
  }

  bool start_object(std::size_t /*size*/) override {
    source_.fail(fmt::format("{} is an object, where a number or an array of numbers is needed", place()),
                 "give each field as an argument of its own, and save a typed array as Array.from(values)");
  }
  bool key(string_t& /*name*/) override { return false; }
  bool end_object() override { return false; }
  bool binary(binary_t& /*bytes*/) override { return false; }
  bool parse_error(std::size_t count, const std::string& token, const Json::exception& error) override {
    if (dynamic_cast<const Json::parse_error*>(&error) != nullptr) fail_syntax(source_, text_, count);
    source_.fail(fmt::format("{} is {}, which overflows even a double", place(), token.substr(0, 40)));
  }

 private:
  static constexpr std::int64_t unknown = -1;

  [[nodiscard]] std::string place() const {
    return at_.empty() ? "the value" : fmt::format("element [{}]", fmt::join(at_, "]["));
  }

  [[noreturn]] void fail_mixed(std::string_view is, std::string_view others) const {
    source_.fail(fmt::format("the array is ragged: {} is {}, and those before it are {}", place(), is, others));
  }

  bool add(double value, std::string_view text = {}) {
    if (at_.size() < numbers_.shape.size()) fail_mixed("a number", "arrays");
    numbers_.add(value, text, source_.options());
    return advance();
  }

  bool advance() {
    if (!at_.empty()) ++at_.back();
    return true;
  }

  const Source& source_;
  std::string text_;
  Numbers numbers_;
  Shape at_;  ///< The indices of the next value.
  bool seen_null_ = false;
};

/// Turns a tree of JSON into a Constant. Numbers whose paths differ only in their indices, such as those of a matrix or
/// of one field in a list of records, are one array to a kernel, and so are kept exact or refused together.
class ConstantReader {
 public:
  explicit ConstantReader(const Source& source) : source_(source) {}

  Constant read(const Json& json) {
    Constant constant;
    fill(constant, json, "the value", "");
    for (auto& [path, group] : groups_) {
      const bool is_array = path.find("[]") != npos;
      if (is_array) group.numbers.shape = {std::ssize(group.places)};
      group.numbers.locate = [&places = group.places](std::size_t index) { return Place{places[index]}; };
      const Element element = choose_element(group.numbers, source_);
      if (source_.options().element || !is_whole_type(element)) continue;
      for (Constant* list : group.lists) list->element = element;
    }
    return constant;
  }

 private:
  struct Group {
    Numbers numbers;
    std::vector<std::string> places;
    std::vector<Constant*> lists;  ///< The arrays that hold nothing but these numbers.
  };

  void fill(Constant& constant, const Json& json, const std::string& place, const std::string& path) {
    // JSON has no NaN or Infinity, so a string may stand for one.
    if (json.is_null() || (json.is_string() && !is_number_in_quotes(json.get<std::string>()))) {
      constant = json.is_null() ? Constant{.kind = Constant::Kind::null} : Constant::string(json.get<std::string>());
      return;
    }
    if (!json.is_structured()) {
      constant = json.is_boolean()
                     ? Constant::of(json.get<bool>())
                     : Constant::of(json.is_number() ? json.get<double>() : *number_named(json.get<std::string>()));
      Group& group = groups_[path];
      group.numbers.add(constant.number, json.is_number_integer() ? json.dump() : "", source_.options());
      group.places.push_back(place);
      return;
    }
    constant.kind = json.is_array() ? Constant::Kind::array : Constant::Kind::object;
    constant.items.reserve(json.size());  // The groups point into it.
    for (const auto& item : json.items()) {
      if (json.is_object()) constant.keys.push_back(item.key());
      fill(constant.items.emplace_back(), item.value(), fmt::format("{}[{}]", place, item.key()),
           path + (json.is_object() ? "." + item.key() : "[]"));
    }
    const auto is_number = [](const Constant& item) { return item.kind == Constant::Kind::number; };
    if (json.is_array() && std::ranges::all_of(constant.items, is_number))
      groups_[path + "[]"].lists.push_back(&constant);
  }

  static bool is_number_in_quotes(const std::string& text) {
    return text == "NaN" || text == "Infinity" || text == "-Infinity";
  }

  const Source& source_;
  std::map<std::string, Group> groups_;
};

/// Groups neighbouring arrays by the part of their names before the first dot, and leaves them the rest.
std::vector<std::pair<std::string, NamedArrays>> split_names(const NamedArrays& arrays) {
  std::vector<std::pair<std::string, NamedArrays>> fields;
  for (const auto& [name, array] : arrays) {
    const std::string head = name.substr(0, name.find('.'));
    if (fields.empty() || fields.back().first != head) fields.emplace_back(head, NamedArrays{});
    fields.back().second.emplace_back(name.substr(std::min(head.size() + 1, name.size())), array);
  }
  return fields;
}

/// Appends the part of an array that starts at element `next`, and has the axes from `axis` on.
void append_axis(OutputFile& file, std::string& text, const HostArray& array, std::size_t axis, std::size_t& next) {
  if (axis == array.shape().size()) {
    const std::string_view quote = std::isfinite(array.get(next)) ? "" : "\"";
    append_number(file, text += quote, array, next++);
    text += quote;
    return;
  }
  text += '[';
  for (std::int64_t i = 0; i < array.shape()[axis]; ++i) {
    if (i > 0) text += ',';
    append_axis(file, text, array, axis + 1, next);
  }
  text += ']';
}

void append_fields(OutputFile& file, std::string& text, const NamedArrays& arrays) {
  std::size_t next = 0;
  if (arrays.size() == 1 && arrays[0].first.empty()) return append_axis(file, text, arrays[0].second, 0, next);
  const auto fields = split_names(arrays);
  bool is_list = !fields.empty();
  for (std::size_t i = 0; i < fields.size(); ++i) is_list = is_list && fields[i].first == std::to_string(i);
  text += is_list ? '[' : '{';
  for (std::size_t i = 0; i < fields.size(); ++i) {
    if (i > 0) text += ',';
    if (!is_list) text += Json(fields[i].first).dump(-1, ' ', false, Json::error_handler_t::replace) + ':';
    append_fields(file, text, fields[i].second);
  }
  text += is_list ? ']' : '}';
}

}  // namespace

Numbers read_json(const Source& source) { return ArrayReader(source).read(); }

}  // namespace formats

void write_json_tree(OutputFile& file, const NamedArrays& arrays) {
  std::string text;
  formats::append_fields(file, text, arrays);
  file.write(text + '\n');
}

Constant parse_constant(std::string_view json, const std::string& name, const ReadOptions& options) {
  using namespace formats;
  const Source source(json, name, options);
  const std::string text = read_strict_json(source);
  const auto limit_depth = [&](int depth, Json::parse_event_t /*event*/, Json& /*value*/) {
    if (depth > static_cast<int>(max_depth)) source.fail(fmt::format("values are nested more than {} deep", max_depth));
    return true;
  };
  try {
    return ConstantReader(source).read(
        Json::parse(text, limit_depth, /*allow_exceptions=*/true, /*ignore_comments=*/true));
  } catch (const Json::parse_error& error) {
    fail_syntax(source, text, error.byte);
  } catch (const Json::out_of_range&) {
    source.fail("it has a number that overflows even a double");
  }
}

}  // namespace kernelc
