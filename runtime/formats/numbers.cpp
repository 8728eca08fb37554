// Numbers between text and element types. A value that changes on the way is never changed in silence.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "codecs.hpp"

namespace kernelc::formats {
namespace {

template <class ValueAt>
HostArray fill(Element element, const Shape& shape, const Source& source, const ValueAt& value_at) {
  HostArray array = source.allocate(element, shape);
  for (std::size_t i = 0; i < array.size(); ++i) {
    const double value = value_at(i);
    if (!holds(element, value)) {
      source.fail(
          fmt::format("element {} is {}, which {} cannot hold", subscripts(shape, i), value, info(element).name));
    }
    array.set(i, value);
  }
  return array;
}

Element exact_type(const std::vector<double>& values) {
  for (const Element element : {Element::i32, Element::u32}) {
    if (std::ranges::all_of(values, [&](double value) { return holds(element, value); })) return element;
  }
  return Element::f64;
}

void warn_of_rounding(const Numbers& numbers, const Source& source) {
  const bool expect_doubles = source.options().expect_doubles;
  const auto rounded = std::ranges::find_if(numbers.values, [&](double value) {
    const double stored = static_cast<float>(value);
    if (stored == value || std::isnan(value)) return false;
    // Past 2^53 every number is whole, and none is a count or an identifier.
    return expect_doubles || std::isinf(stored) || (value == std::trunc(value) && std::abs(value) <= 0x1p53);
  });
  if (rounded == numbers.values.end()) return;
  source.warn(fmt::format("element {} is {}, which a 32-bit float holds only as {}",
                          subscripts(numbers.shape, rounded - numbers.values.begin()), *rounded,
                          static_cast<double>(static_cast<float>(*rounded))),
              fmt::format("keep it exact with {}", source.recommend(exact_type(numbers.values))));
}

template <class Float>
void append_float(std::string& text, Float value) {
  std::array<char, 32> digits{};
  const bool plain = std::abs(value) >= 1e-4 && std::abs(value) < 1e10;  // 100000, and not 1e+05.
  char* const last = digits.data() + digits.size();
  const auto written = plain ? std::to_chars(digits.data(), last, value, std::chars_format::fixed)
                             : std::to_chars(digits.data(), last, value);
  text.append(digits.data(), written.ptr);
}

}  // namespace

std::string subscripts(const Shape& shape, std::size_t index) {
  std::string text;
  for (std::size_t axis = shape.size(); axis-- > 0;) {
    text.insert(0, fmt::format("[{}]", index % shape[axis]));
    index /= shape[axis];
  }
  return text.empty() ? "0" : text;
}

HostArray to_array(const Numbers& numbers, const Source& source) {
  // A lone number is a scalar, which keeps all its digits.
  const Element untyped = numbers.shape.empty() ? Element::f64 : Element::f32;
  if (!source.options().element && untyped == Element::f32) warn_of_rounding(numbers, source);
  return fill(source.options().element.value_or(untyped), numbers.shape, source,
              [&](std::size_t i) { return numbers.values[i]; });
}

HostArray convert(HostArray array, const Source& source) {
  const Element from = array.element();
  const Element to = source.options().element.value_or(from);
  if (to == from) return array;
  // u8 and unorm8 are two readings of the same byte.
  if (from == Element::u8 && to == Element::unorm8) {
    return fill(to, array.shape(), source, [&](std::size_t i) { return array.get(i) / 255; });
  }
  if (from == Element::unorm8 && info(to).is_integer) {
    return fill(to, array.shape(), source, [&](std::size_t i) { return std::to_integer<int>(array.bytes()[i]); });
  }
  return fill(to, array.shape(), source, [&](std::size_t i) { return array.get(i); });
}

void append_number(std::string& text, const HostArray& array, std::size_t index) {
  const Element element = array.element();
  const double value = element == Element::unorm8 ? std::to_integer<int>(array.bytes()[index]) : array.get(index);
  if (std::isnan(value)) {
    text += "NaN";
  } else if (std::isinf(value)) {
    text += value > 0 ? "Infinity" : "-Infinity";
  } else if (element == Element::f32 || element == Element::f16) {
    append_float(text, static_cast<float>(value));
  } else {
    append_float(text, value);
  }
}

}  // namespace kernelc::formats
