// The value of an --arg or a --const: a number, JSON, a file, standard input, or an array that is made on the spot.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cmath>
#include <cstring>
#include <future>
#include <numeric>
#include <thread>

#include "inputs.hpp"
#include "process.hpp"
#include "world.hpp"

namespace kernelc::command {
namespace {

/// MurmurHash3's finaliser: every bit of the input reaches every bit of the result.
constexpr std::uint32_t mix(std::uint32_t bits) {
  bits = (bits ^ (bits >> 16)) * 0x85ebca6bU;
  bits = (bits ^ (bits >> 13)) * 0xc2b2ae35U;
  return bits ^ (bits >> 16);
}

/// Floats in 0..1, or any value of an integer type, up to 24 bits' worth. An element depends only on the seed, the name
/// and its index, so any number of threads or ranks can fill the array. This gives those from index `start` on.
HostArray random_array(Element element, const Shape& shape, std::uint64_t start, const std::string& name,
                       std::uint32_t seed) {
  std::uint32_t key = mix(seed + 1);
  for (const char c : name) key = mix(key + static_cast<unsigned char>(c));
  const ElementInfo& type = info(element);
  const bool is_whole = type.is_integer || element == Element::i53;
  const double whole_values = type.is_integer ? std::min(type.high + 1, 0x1p24) : 0x1p24;
  HostArray array(element, shape);
  const auto fill = [=, &array, bytes = array.bytes().data()](std::size_t first, std::size_t last) {
    for (std::size_t i = first; i < last; ++i) {
      const std::uint64_t index = start + i;
      const std::uint32_t bits = mix(mix(static_cast<std::uint32_t>(index) + key) ^ key ^ mix(index >> 32));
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

HostArray zeros(Element element, const Shape& shape) {
  HostArray array(element, shape);
  std::ranges::fill(array.bytes(), std::byte{0});
  return array;
}

Data generate(const Generated& array, const std::string& name, std::uint32_t seed, bool is_constant) {
  const auto make = [=](Rows rows) {
    Shape shape = array.shape;
    shape.front() = 1;
    const std::uint64_t start =
        std::accumulate(shape.begin(), shape.end(), std::uint64_t(rows.first), std::multiplies<>());
    shape.front() = rows.count();
    return array.is_random ? random_array(array.element, shape, start, name, seed) : zeros(array.element, shape);
  };
  const auto element_bytes = static_cast<double>(info(array.element).bytes);
  if (is_constant ||
      !suits_blocks(std::accumulate(array.shape.begin(), array.shape.end(), element_bytes, std::multiplies<>())))
    return make({0, array.shape.front()});
  return Blocks{array.element, array.shape, make};
}

/// `name` is what --arg-type calls the data.
ReadOptions read_options(const std::string& name, std::optional<Element> element, const Options& options) {
  const bool is_double = options.kernel.precision == Precision::double_;
  // A run of single precision would round f64 to floats, so such data gets the care that data of no type gets.
  const bool runs = options.command == run_command || options.command == bench_command;
  if (element == Element::f64 && runs && !is_double) element.reset();
  return {.element = element,
          .expect_doubles = is_double,
          .how_to_set_element = fmt::format("--arg-type {}={{}}", name),
          .warn = [](const Diagnostic& warning) { say(warning); }};
}

std::string read_standard_input() {
  std::string contents;
  std::array<char, 1 << 16> piece{};
  while (const std::size_t count = std::fread(piece.data(), 1, piece.size(), stdin))
    contents.append(piece.data(), count);
  if (std::ferror(stdin) != 0) throw Error(fmt::format("cannot read standard input: {}", std::strerror(errno)));
  return contents;
}

Data parse_json(std::string_view json, const std::string& origin, const ReadOptions& read) {
  // An array of numbers needs no tree of values.
  if (json.starts_with('"') || json.find('{') != std::string::npos) return parse_constant(json, origin, read);
  return parse_array(json, Format::json, origin, read);
}

Data read_file(const std::string& path, const std::string& origin, const ReadOptions& read) {
  if (path == "-") {
    const std::string contents = from_first_rank(read_standard_input);
    const Format format = format_of_contents(contents);
    if (format == Format::json) return parse_json(contents, origin, read);
    return parse_data(contents, format, origin, read);
  }
  constexpr std::size_t max_tree_bytes = std::size_t{256} << 20;
  std::error_code unreadable;
  if (format_of(path) == Format::json && std::filesystem::file_size(path, unreadable) <= max_tree_bytes)
    return parse_json(read_text(path, max_tree_bytes), origin, read);
  return read_data(path, read);
}

/// One named column or array of the data, and all that it holds.
Columns field_of(const Data& data, const std::string& key, const std::string& origin) {
  Columns columns = std::holds_alternative<Columns>(data) ? std::get<Columns>(data) : Columns(1);
  if (columns.front().type.other_form) columns = other_form_of(std::move(columns));
  const auto fields = columns.front().type.fields;
  const auto found = std::ranges::find(fields, key, &ParameterType::Field::key);
  if (found == fields.end()) {
    const std::vector<std::string> names = columns.front().type.keys();
    throw Error(fmt::format("{} has no column or array '{}'\nhelp: {}", origin, key,
                            names.empty() ? "only a table with a header, a record array and a .npz have names"
                                          : fmt::format("it has '{}'", fmt::join(names, "', '"))));
  }
  Columns field(columns.begin() + found->parameter,
                found + 1 == fields.end() ? columns.end() : columns.begin() + (found + 1)->parameter);
  for (Column& column : field) column.type.shift_fields(-found->parameter);
  return field;
}

/// A lone array or scalar as such. A constant has no second form.
Data simplest(Columns columns, const std::string& origin, bool is_constant) {
  if (is_constant && columns.front().type.other_form) columns.resize(1);
  const Column& first = columns.front();
  const bool is_text = !first.type.strings.empty();
  if (first.type.kind == ParameterType::Kind::unusable || (is_constant && first.type.is_table && is_text))
    throw Error(first.type.strings.at(0));
  if (columns.size() == 1 && first.type.rank == 0 && is_text) return Constant::string(first.type.strings.front());
  if (columns.size() > 1 || is_text) {
    if (!is_constant) return columns;
    throw Error(origin + ": a constant from such a file is one array of numbers\nhelp: choose it with FILE:NAME");
  }
  for (const std::string& caveat : first.type.caveats) say({.severity = Severity::warning, .message = caveat});
  if (first.array) return *first.array;
  return first.type.scalar == ScalarType::boolean ? Constant::of(first.number != 0) : Constant::of(first.number);
}

Data load_file(const DataFile& file, const std::string& origin, const Assignment& given, const Options& options,
               bool is_constant) {
  ReadOptions read = read_options(given.name, given.element, options);
  if (format_of(file.path) == Format::npy && file.field.empty() && given.field_elements.empty() && !is_constant) {
    if (std::optional<Blocks> blocks = open_npy(file.path, read)) return std::move(*blocks);
  }
  if (file.field.empty()) {
    read.of_field = [&](const std::string& key) {
      const auto own = given.field_elements.find(key);
      return read_options(given.name + "." + key, own != given.field_elements.end() ? own->second : given.element,
                          options);
    };
  }
  Data data = read_file(file.path, origin, read);
  for (const auto& [key, element] : given.field_elements) field_of(data, key, origin);
  if (!file.field.empty()) data = field_of(data, file.field, origin);
  return data;
}

Data load_value(const Assignment& given, const std::string& origin, const Options& options, bool is_constant) {
  const std::string& text = given.text;
  if (!given.field_elements.empty())
    throw UsageError(fmt::format("--arg-type names a column of '{}', which comes from no file", given.name));
  if (text == "true" || text == "false") return Constant::of(text == "true");
  if (const auto number = parse_number(text)) {
    if (can_store(given.element.value_or(Element::f64), *number)) return Constant::of(*number);
    throw Error(fmt::format("'{}' is {}, which {} cannot hold", given.name, text, info(*given.element).name));
  }
  if (const auto array = generated(given, options))
    return generate(*array, given.name, options.kernel.seed.value_or(0), is_constant);
  if (text.find_first_of("[{\"") == 0)
    return parse_json(text, origin, read_options(given.name, given.element, options));
  throw UsageError(
      fmt::format("the value of '{}' is not understood: '{}'\n"
                  "help: give a number such as 2.5, true or false, JSON such as [1,2,3] or {{\"k\":2}}, "
                  "a .npy, .npz, .json, .csv, .tsv, .txt, .png or .jpg file, - for standard input, "
                  "zeros:ROWS,COLUMNS or random:ROWS,COLUMNS",
                  given.name, text));
}

}  // namespace

std::optional<DataFile> data_file(const std::string& text) {
  const auto is_file = [](const std::string& path) { return path == "-" || format_of(path); };
  if (is_file(text)) return DataFile{text};
  if (text.find_first_of("[{\"") == 0) return std::nullopt;
  for (std::size_t colon = text.find(':'); colon < text.size() - 1; colon = text.find(':', colon + 1)) {
    if (is_file(text.substr(0, colon))) return DataFile{text.substr(0, colon), text.substr(colon + 1)};
  }
  return std::nullopt;
}

std::optional<Generated> generated(const Assignment& given, const Options& options) {
  const std::string prefix = given.text.substr(0, given.text.find(':') + 1);
  const bool is_random = prefix == "random:";
  if (!is_random && prefix != "zeros:") return std::nullopt;
  // Zeros are for a kernel to add to, so they are as precise as it is, or as is asked.
  const Element real = options.kernel.precision == Precision::double_ ? Element::f64 : Element::f32;
  const Element element = is_random ? read_options(given.name, given.element, options).element.value_or(Element::f32)
                                    : given.element.value_or(real);
  return Generated{is_random, element, parse_sizes(given.text.substr(prefix.size()), prefix)};
}

const Data& LoadedData::load(const Assignment& given, const Options& options, bool is_constant) {
  const std::optional<DataFile> file = data_file(given.text);
  const std::string origin = !file               ? fmt::format("the value of '{}'", given.name)
                             : file->path == "-" ? "standard input"
                                                 : file->path;
  Data& data = (is_constant ? constants : arguments)[given.name];
  data = file ? load_file(*file, origin, given, options, is_constant) : load_value(given, origin, options, is_constant);
  if (auto* columns = std::get_if<Columns>(&data)) {
    const TableHeader& header = columns->front().type.header;
    if (is_constant && !header.columns.empty()) headers[given.name] = header;
    data = simplest(std::move(*columns), origin, is_constant);
  }
  const auto* array = std::get_if<HostArray>(&data);
  const auto* blocks = std::get_if<Blocks>(&data);
  if (array == nullptr && blocks == nullptr) return data;
  const std::size_t axes = array != nullptr ? array->shape().size() : blocks->shape.size();
  if (array != nullptr && (axes == 0 || (is_constant && array->size() <= max_inline_constant)))
    return data = constant_of(*array);
  if (axes > 4) throw Error(fmt::format("{}: it has {} axes, and a kernel takes 1 to 4", origin, axes));
  return data;
}

Argument upload(const Data& data, const Device& device, Precision precision) {
  if (const auto* array = std::get_if<HostArray>(&data)) return device.upload(*array);
  if (const auto* blocks = std::get_if<Blocks>(&data)) {
    Array array = device.empty(blocks->element, blocks->shape);
    blocks->upload_to(array);
    return array;
  }
  if (const auto* columns = std::get_if<Columns>(&data)) return device.upload_data(*columns);
  return device.upload_data(std::get<Constant>(data), precision);
}

ConstantValue as_constant(const Data& data) {
  if (const auto* array = std::get_if<HostArray>(&data)) return *array;
  return std::get<Constant>(data);
}

}  // namespace kernelc::command
