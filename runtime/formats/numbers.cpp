// Numbers between text and element types. A value that changes on the way is never changed in silence.
#include <array>
#include <charconv>
#include <cmath>
#include <utility>

#include "codecs.hpp"

bool kernelc::can_store(Element element, double value) {
  if (!holds(element, value)) return false;
  if (!std::isfinite(value)) return true;
  switch (element) {
    case Element::f16: return std::abs(value) < 65520;  // Halfway from the greatest half float to 2^16.
    case Element::f32: return std::isfinite(static_cast<float>(value));
    case Element::i53: return std::abs(value) < formats::max_whole;
    default: return true;
  }
}

namespace kernelc::formats {
namespace {

template <class ValueAt>
HostArray fill(Element element, const Shape& shape, const Locator& locate, const Source& source,
               const ValueAt& value_at) {
  HostArray array = source.allocate(element, shape);
  for (std::size_t i = 0; i < array.size(); ++i) {
    const double value = value_at(i);
    if (!can_store(element, value)) {
      const Place place = locate(i);
      source.fail(fmt::format("{} is {}, which {} cannot hold", place.words, value, info(element).name), "",
                  place.line);
    }
    array.set(i, value);
  }
  return array;
}

/// A unorm8 as its byte, and any other element as its value.
double stored_value(const HostArray& array, std::size_t index) {
  return array.element() == Element::unorm8 ? std::to_integer<int>(array.bytes()[index]) : array.get(index);
}

template <class Float>
void append_float(std::string& text, Float value) {
  std::array<char, 32> buffer{};
  // A whole number has all its digits: the float 2^40 is not 1.0995116e+12 to a reader that keeps whole numbers exact.
  const bool plain = std::abs(value) >= 1e-4 && std::abs(value) <= max_whole;
  char* const last = buffer.data() + buffer.size();
  const auto written = plain ? std::to_chars(buffer.data(), last, value, std::chars_format::fixed)
                             : std::to_chars(buffer.data(), last, value);
  text.append(buffer.data(), written.ptr);
}

}  // namespace

Locator by_subscripts(const Shape& shape) {
  return [shape](std::size_t index) {
    std::string text;
    for (std::size_t axis = shape.size(); axis-- > 0;) {
      text.insert(0, fmt::format("[{}]", index % shape[axis]));
      index /= shape[axis];
    }
    return Place{text.empty() ? "the value" : "element " + text};
  };
}

HostArray to_array(const Numbers& numbers, const Source& source) {
  HostArray array = fill(choose_element(numbers, source), numbers.shape, numbers.locate, source,
                         [&](std::size_t i) { return numbers.values[i]; });
  if (!source.options().element) array.mark_plain();
  // An element type that was asked for makes booleans numbers, as a typed array does.
  if (numbers.booleans.empty() || source.options().element) return array;
  std::vector<bool> marks = numbers.booleans;
  marks.resize(array.size());
  array.mark_booleans(std::move(marks));
  return array;
}

HostArray convert(const HostArray& array, Element to, const Source& source) {
  if (to == array.element()) return array;
  // u8 and unorm8 are two readings of the same byte.
  const double scale = array.element() == Element::u8 && to == Element::unorm8 ? 255 : 1;
  return fill(to, array.shape(), by_subscripts(array.shape()), source,
              [&](std::size_t i) { return is_whole_type(to) ? stored_value(array, i) : array.get(i) / scale; });
}

void append_number(OutputFile& file, std::string& text, const HostArray& array, std::size_t index) {
  if (text.size() >= 1 << 16) file.write(std::exchange(text, {}));
  const double value = stored_value(array, index);
  if (std::isnan(value)) {
    text += "NaN";
  } else if (std::isinf(value)) {
    text += value > 0 ? "Infinity" : "-Infinity";
  } else if (array.element() == Element::f32 || array.element() == Element::f16) {
    append_float(text, static_cast<float>(value));
  } else {
    append_float(text, value);
  }
}

}  // namespace kernelc::formats
