#include "inputs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <future>
#include <thread>

#include "console.hpp"
#include "kernelc/formats.hpp"

namespace kernelc::command {
namespace {

/// A longer constant is read as an array, which needs no tree of values.
constexpr std::size_t max_object_bytes = std::size_t{16} << 20;

/// MurmurHash3's finaliser: every bit of the input reaches every bit of the result.
constexpr std::uint32_t mix(std::uint32_t bits) {
  bits = (bits ^ (bits >> 16)) * 0x85ebca6bU;
  bits = (bits ^ (bits >> 13)) * 0xc2b2ae35U;
  return bits ^ (bits >> 16);
}

/// An element depends only on the seed, the name and its index, so any number of threads can fill the array.
HostArray random_array(const Shape& shape, const std::string& name, std::uint32_t seed) {
  std::uint32_t key = mix(seed + 1);
  for (const char c : name) key = mix(key + static_cast<unsigned char>(c));
  HostArray array(Element::f32, shape);
  const auto fill = [key, bytes = array.bytes().data()](std::size_t first, std::size_t last) {
    for (std::size_t i = first; i < last; ++i) {
      const std::uint32_t bits = mix(mix(static_cast<std::uint32_t>(i) + key) ^ key);
      const float value = static_cast<float>(static_cast<std::int32_t>(bits >> 8)) * 0x1p-24F;
      std::memcpy(bytes + i * sizeof value, &value, sizeof value);
    }
  };
  const std::size_t parts = std::clamp<std::size_t>(array.size() >> 20, 1, std::thread::hardware_concurrency() + 1);
  std::vector<std::future<void>> others;
  for (std::size_t part = 1; part < parts; ++part) {
    others.push_back(
        std::async(std::launch::async, fill, array.size() * part / parts, array.size() * (part + 1) / parts));
  }
  fill(0, array.size() / parts);
  for (auto& other : others) other.get();
  return array;
}

/// Random floats in 0..1 become any value of an integer type, up to 24 bits' worth.
HostArray spread_over(const HostArray& floats, Element element) {
  const ElementInfo& type = info(element);
  const bool is_whole = type.is_integer || element == Element::i53;
  const double values = type.is_integer ? std::min(type.high + 1, 0x1p24) : 0x1p24;
  HostArray array(element, floats.shape());
  for (std::size_t i = 0; i < array.size(); ++i) {
    array.set(i, is_whole ? std::floor(floats.get(i) * values) : floats.get(i));
  }
  return array;
}

Value scalar_or_array(const HostArray& array) {
  if (array.shape().empty()) return Constant::of(array.get(0));
  return array;
}

void check_scalar(const Assignment& given, double value, const Options& options) {
  const Element element = element_asked_for(given.name, options).value_or(Element::f64);
  if (can_store(element, value)) return;
  throw Error(fmt::format("'{}' is {}, which {} cannot hold", given.name, given.text, info(element).name));
}

std::string describe(const Assignment& given) {
  return format_of(given.text) ? given.text : fmt::format("the value of '{}'", given.name);
}

ReadOptions read_options(const Assignment& given, const Options& options) {
  const bool is_double = options.precision == Precision::double_;
  std::optional<Element> element = element_asked_for(given.name, options);
  // A run of single precision would round f64 to floats, so such data gets the care that data of no type gets.
  const bool runs = options.command == Command::run || options.command == Command::bench;
  if (element == Element::f64 && runs && !is_double) element.reset();
  return {.element = element,
          .expect_doubles = is_double,
          .how_to_set_element = fmt::format("--arg-type {}={{}}", given.name),
          .warn = [](const Diagnostic& warning) { say(warning); }};
}

Value load_value(const Assignment& given, const Options& options) {
  const std::string& text = given.text;
  if (text == "true" || text == "false") return Constant::of(text == "true");
  if (const auto number = parse_number(text)) {
    check_scalar(given, *number, options);
    return Constant::of(*number);
  }

  const ReadOptions read = read_options(given, options);
  if (const auto shape = random_shape(text)) {
    const HostArray floats = random_array(*shape, given.name, options.seed.value_or(0));
    return read.element.value_or(Element::f32) == Element::f32 ? floats : spread_over(floats, *read.element);
  }
  if (format_of(text)) return scalar_or_array(read_array(text, read));
  if (text.starts_with('[') || text.starts_with('{') || text.starts_with('"')) {
    return scalar_or_array(parse_array(text, Format::json, describe(given), read));
  }
  throw UsageError(
      fmt::format("the value of '{}' is not understood: '{}'\n"
                  "help: give a number such as 2.5, true or false, JSON such as [1,2,3], "
                  "a .npy, .json, .csv, .tsv, .txt, .png or .jpg file, or random:ROWS,COLUMNS",
                  given.name, text));
}

void check_rank(const HostArray& array, const Assignment& given) {
  if (array.shape().size() <= 4) return;
  throw Error(fmt::format("{}: it has {} axes, and a kernel takes 1 to 4", describe(given), array.shape().size()));
}

}  // namespace

Value load_argument(const Assignment& given, const Options& options) {
  Value value = load_value(given, options);
  if (const auto* array = std::get_if<HostArray>(&value)) check_rank(*array, given);
  return value;
}

Value load_constant(const Assignment& given, const Options& options) {
  std::error_code unreadable;
  const bool is_file = format_of(given.text).has_value();
  const bool may_hold_object =
      format_of(given.text) == Format::json && std::filesystem::file_size(given.text, unreadable) <= max_object_bytes;
  const std::string json = may_hold_object ? read_text(given.text, max_object_bytes) : is_file ? "" : given.text;
  if (json.find('{') != std::string::npos) return parse_constant(json, describe(given), read_options(given, options));
  Value value = load_value(given, options);
  const auto* array = std::get_if<HostArray>(&value);
  if (array != nullptr && array->size() > max_inline_constant) check_rank(*array, given);
  return value;
}

Argument to_argument(const Constant& scalar) {
  return scalar.kind == Constant::Kind::boolean ? Argument(scalar.number != 0) : Argument::number(scalar.number);
}

std::optional<Element> element_asked_for(const std::string& name, const Options& options) {
  const auto found = options.element_types.find(name);
  return found == options.element_types.end() ? std::nullopt : std::optional(found->second);
}

std::optional<Shape> random_shape(const std::string& text) {
  constexpr std::string_view prefix = "random:";
  if (!text.starts_with(prefix)) return std::nullopt;
  return parse_sizes(text.substr(prefix.size()), std::string(prefix));
}

void require_parameter(const std::vector<Entry>& entries, const std::string& name, const std::string& flag) {
  std::vector<std::string> forms;
  for (const Entry& entry : entries) {
    if (std::ranges::find(entry.parameters, name) != entry.parameters.end()) return;
    forms.push_back(call_form(entry));
  }
  throw Error(fmt::format("{} names '{}', which is not a parameter of {}", flag, name, fmt::join(forms, " or ")));
}

}  // namespace kernelc::command
