#include "inputs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <future>
#include <thread>

#include "process.hpp"

namespace kernelc::command {
namespace {

/// MurmurHash3's finaliser: every bit of the input reaches every bit of the result.
constexpr std::uint32_t mix(std::uint32_t bits) {
  bits = (bits ^ (bits >> 16)) * 0x85ebca6bU;
  bits = (bits ^ (bits >> 13)) * 0xc2b2ae35U;
  return bits ^ (bits >> 16);
}

/// Floats in 0..1, or any value of an integer type, up to 24 bits' worth. An element depends only on the seed, the name
/// and its index, so any number of threads can fill the array.
HostArray random_array(Element element, const Shape& shape, const std::string& name, std::uint32_t seed) {
  std::uint32_t key = mix(seed + 1);
  for (const char c : name) key = mix(key + static_cast<unsigned char>(c));
  const ElementInfo& type = info(element);
  const bool is_whole = type.is_integer || element == Element::i53;
  const double whole_values = type.is_integer ? std::min(type.high + 1, 0x1p24) : 0x1p24;
  HostArray array(element, shape);
  const auto fill = [=, &array, bytes = array.bytes().data()](std::size_t first, std::size_t last) {
    for (std::size_t i = first; i < last; ++i) {
      const std::uint32_t bits = mix(mix(static_cast<std::uint32_t>(i) + key) ^ key);
      const float value = static_cast<float>(static_cast<std::int32_t>(bits >> 8)) * 0x1p-24F;
      if (element == Element::f32) {
        std::memcpy(bytes + i * sizeof value, &value, sizeof value);
      } else {
        array.set(i, is_whole ? std::floor(value * whole_values) : value);
      }
    }
  };
  const std::size_t parts = std::clamp<std::size_t>(array.size() >> 20, 1, std::thread::hardware_concurrency() + 1);
  std::vector<std::future<void>> fills;
  for (std::size_t i = 0; i < parts; ++i)
    fills.push_back(std::async(std::launch::async, fill, array.size() * i / parts, array.size() * (i + 1) / parts));
  for (auto& part : fills) part.get();
  return array;
}

std::string origin_of(const Assignment& given) {
  return format_of(given.text) ? given.text : fmt::format("the value of '{}'", given.name);
}

ReadOptions read_options(const Assignment& given, const Options& options) {
  const bool is_double = options.kernel.precision == Precision::double_;
  std::optional<Element> element = given.element;
  // A run of single precision would round f64 to floats, so such data gets the care that data of no type gets.
  const bool runs = options.command == run_command || options.command == bench_command;
  if (element == Element::f64 && runs && !is_double) element.reset();
  return {.element = element,
          .expect_doubles = is_double,
          .how_to_set_element = fmt::format("--arg-type {}={{}}", given.name),
          .warn = [](const Diagnostic& warning) { say(warning); }};
}

HostArray load_array(const Assignment& given, const Options& options) {
  const std::string& text = given.text;
  const ReadOptions read = read_options(given, options);
  if (const auto shape = random_shape(text))
    return random_array(read.element.value_or(Element::f32), *shape, given.name, options.kernel.seed.value_or(0));
  if (format_of(text)) return read_array(text, read);
  if (text.find_first_of("[{\"") == 0) return parse_array(text, Format::json, origin_of(given), read);
  throw UsageError(
      fmt::format("the value of '{}' is not understood: '{}'\n"
                  "help: give a number such as 2.5, true or false, JSON such as [1,2,3] or {{\"k\":2}}, "
                  "a .npy, .json, .csv, .tsv, .txt, .png or .jpg file, or random:ROWS,COLUMNS",
                  given.name, text));
}

/// The JSON that the text is or names, if it has an object or is one string. Any other is read as an array of numbers,
/// which needs no tree of values.
std::string json_with_objects(const std::string& text) {
  constexpr std::size_t max_bytes = std::size_t{256} << 20;
  if (!format_of(text)) return text.starts_with('"') || text.find('{') != std::string::npos ? text : "";
  std::error_code unreadable;
  if (format_of(text) != Format::json || std::filesystem::file_size(text, unreadable) > max_bytes) return "";
  std::string json = read_text(text, max_bytes);
  return json.find('{') != std::string::npos ? json : "";
}

}  // namespace

Sources load_sources(const Options& options) {
  const std::vector<std::filesystem::path> given(options.files.begin(), options.files.end());
  std::vector<std::filesystem::path> files = given;
  Script script = read_script(given, [&](const std::string& path) {
    std::optional<std::string> text = read_import(path);
    if (text) files.emplace_back(path);
    return text;
  });
  for (const auto& [kernel, grid] : options.run.grids) {
    if (std::ranges::count(script.entries(), kernel, &Entry::name) == 0)
      throw Error(fmt::format("--size names '{}', which is no kernel of the script", kernel));
  }
  return {std::move(script), std::move(files)};
}

Data load_data(const Assignment& given, const Options& options, bool is_constant) {
  const std::string& text = given.text;
  if (text == "true" || text == "false") return Constant::of(text == "true");
  if (const auto number = parse_number(text)) {
    if (can_store(given.element.value_or(Element::f64), *number)) return Constant::of(*number);
    throw Error(fmt::format("'{}' is {}, which {} cannot hold", given.name, text, info(*given.element).name));
  }
  if (const std::string json = json_with_objects(text); !json.empty())
    return parse_constant(json, origin_of(given), read_options(given, options));

  HostArray array = load_array(given, options);
  const std::size_t axes = array.shape().size();
  if (axes == 0 || (is_constant && array.size() <= max_inline_constant)) return constant_of(array);
  if (axes > 4) throw Error(fmt::format("{}: it has {} axes, and a kernel takes 1 to 4", origin_of(given), axes));
  return array;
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
