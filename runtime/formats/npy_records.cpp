// NumPy's record arrays, whose items hold their fields end to end. The header lists those as Python writes them:
//
//   [('id', '<i4'), ('', '|V4'), ('position', '<f8', (3,)), ('cell', [('i', '<i2'), ('j', '<i2')])]
#include <utf8proc.h>

#include <array>
#include <charconv>
#include <cstring>

#include "kernelc/reflection.hpp"
#include "npy.hpp"

namespace kernelc::formats {
namespace {

constexpr int max_nesting = 16;

[[noreturn]] void refuse_fields(const Source& source) {
  source.fail("the header is damaged: its dtype is not a list of fields");
}

/// A Python string or number, or a list or tuple of them.
struct Literal {
  std::string text;
  std::vector<Literal> items;
};

Literal take_literal(std::string_view& rest, const Source& source, int depth = 0) {
  Literal literal;
  if (rest.empty() || depth > max_nesting) refuse_fields(source);
  const char first = rest.front();
  if (first == '[' || first == '(') {
    for (rest = trim(rest.substr(1)); rest.find_first_of("])") != 0; rest = trim(rest, "L, "))
      literal.items.push_back(take_literal(rest, source, depth + 1));
    rest.remove_prefix(1);
    return literal;
  }
  const std::size_t quotes = first == '\'' || first == '"' ? 1 : 0;
  const std::size_t end = quotes != 0 ? rest.find(first, 1) : rest.find_first_not_of(digits);
  if (end == 0 || end == npos) refuse_fields(source);
  literal.text = rest.substr(quotes, end - quotes);
  rest.remove_prefix(end + quotes);
  return literal;
}

std::int64_t leading_number(std::string_view text) {
  std::int64_t number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number);
  return std::clamp<std::int64_t>(number, 0, max_axis);
}

/// A field, or a whole item.
struct Dtype {
  std::string name;
  std::string descr;  ///< Empty if it has fields.
  std::vector<Dtype> fields;
  Shape shape;  ///< Of the small array that each item has here.
  double element_bytes = 0;

  [[nodiscard]] char kind() const { return descr.empty() ? '\0' : descr[1]; }
  [[nodiscard]] double bytes() const {
    double total = element_bytes;
    for (const std::int64_t length : shape) total *= static_cast<double>(length);
    return total;
  }
};

Dtype dtype_of(const Literal& type, const Source& source) {
  Dtype dtype{.descr = type.text};
  if (type.items.empty()) {
    if (type.text.size() < 2) refuse_fields(source);
    if (dtype.kind() == 'O') {
      source.fail("it has a field of Python objects, so the whole file is a pickle",
                  "drop that field, or make it text with a dtype such as 'U16'");
    }
    dtype.element_bytes = static_cast<double>(leading_number(type.text.substr(2)) * (dtype.kind() == 'U' ? 4 : 1));
  }
  for (const Literal& entry : type.items) {
    if (entry.items.size() < 2) refuse_fields(source);
    Dtype& field = dtype.fields.emplace_back(dtype_of(entry.items[1], source));
    const Literal& name = entry.items[0];  // A field with a title has a pair here.
    field.name = name.items.empty() ? name.text : name.items.back().text;
    if (entry.items.size() > 2) {
      for (const Literal& length : entry.items[2].items) field.shape.push_back(leading_number(length.text));
    }
    dtype.element_bytes += field.bytes();
  }
  return dtype;
}

Column strings_of(const Dtype& dtype, std::span<const std::byte> items, const Shape& shape, const Source& source) {
  const auto width = static_cast<std::size_t>(dtype.element_bytes);
  Tags tags;
  for (std::size_t start = 0; start < items.size(); start += width) {
    std::string text;
    if (dtype.kind() == 'S') text.assign(reinterpret_cast<const char*>(&items[start]), width);
    for (std::size_t at = start; dtype.kind() == 'U' && at < start + width; at += 4) {
      std::uint32_t code = 0;
      std::memcpy(&code, &items[at], sizeof code);
      append_utf8(text, static_cast<std::int32_t>(dtype.descr[0] == '>' ? __builtin_bswap32(code) : code));
    }
    tags.add(text.substr(0, text.find_last_not_of('\0') + 1));
  }
  return tags.column(shape, source);
}

/// `items` has the bytes of `shape` elements of this type, end to end.
Columns split_items(const Dtype& dtype, std::span<const std::byte> items, const Shape& shape, const Source& source) {
  if (dtype.element_bytes == 0) source.fail("its items are empty");
  if (dtype.kind() == 'S' || dtype.kind() == 'U') return {strings_of(dtype, items, shape, source)};
  if (dtype.fields.empty()) {
    HostArray stored = source.allocate(stored_element(dtype.descr, source), shape);
    std::ranges::copy(items, stored.bytes().begin());
    return {Column::of(decode_numbers(stored, dtype.descr, source, /*keeps_booleans=*/true))};
  }
  Columns records = new_object(static_cast<int>(shape.size()));
  const auto stride = static_cast<std::size_t>(dtype.element_bytes);
  std::size_t offset = 0;
  for (const Dtype& field : dtype.fields) {
    const auto width = static_cast<std::size_t>(field.bytes());
    std::vector<std::byte> own(items.size() / stride * width);
    for (std::size_t i = 0; i * width < own.size(); ++i)
      std::memcpy(&own[i * width], &items[i * stride + offset], width);
    offset += width;
    if (field.name.empty()) continue;  // It is padding.
    Shape own_shape = shape;
    own_shape.insert(own_shape.end(), field.shape.begin(), field.shape.end());
    const auto split = [&](const Source& part) { return split_items(field, own, own_shape, part); };
    add_field(records, field.name, defer_faults("", source.name(), options_of_field(source, field.name), split));
  }
  return records;
}

}  // namespace

void append_utf8(std::string& text, std::int32_t code_point) {
  std::array<utf8proc_uint8_t, 4> bytes{};
  text.append(bytes.begin(), bytes.begin() + utf8proc_encode_char(code_point, bytes.data()));
}

Columns read_records(const NpyHeader& header, const Source& source) {
  std::string_view list = header.descr;
  const Dtype dtype = dtype_of(list.starts_with('[') ? take_literal(list, source) : Literal{header.descr}, source);
  if (dtype.element_bytes > static_cast<double>(max_axis)) refuse_fields(source);
  check_length(header, dtype.element_bytes, source);
  Shape shape = header.shape;
  shape.push_back(static_cast<std::int64_t>(dtype.element_bytes));
  HostArray stored = source.allocate(Element::u8, shape);
  source.read(stored.bytes(), "data");
  const HostArray items = to_c_order(stored, header);
  return split_items(dtype, items.bytes(), header.shape, source);
}

}  // namespace kernelc::formats
