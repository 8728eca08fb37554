// Chooses the element type of data that comes with none, so that no id or time stamp is rounded in silence.
// A float holds every whole number up to 2^24, so only larger values need a second look.
#include <charconv>
#include <cmath>
#include <cstring>
#include <limits>

#include "codecs.hpp"
#include "kernelc/time_stamps.hpp"
#include "kernelc/wording.hpp"

namespace kernelc::formats {
namespace {

bool is_large(double value) { return std::abs(value) > 0x1p24 && std::isfinite(value); }
double as_float(double value) { return static_cast<float>(value); }

/// Whether the value is a float, or has no more digits than any float keeps. 149600000000 is such a magnitude, and the
/// time stamp 1700003600 is not.
bool names_a_float(double value) {
  if (as_float(value) == value) return true;
  const std::string printed = fmt::format("{:.0f}", std::abs(value));
  return printed.find_last_not_of('0') < std::numeric_limits<float>::digits10;
}

Spelling spelling_of(std::string_view text, double value) {
  text.remove_prefix(std::min(text.find_first_not_of("+-0"), text.size()));
  const std::size_t mark = std::min(text.find_first_not_of(digits), text.size());
  const bool is_plain = mark == text.size() || text.find_first_not_of('0', mark + 1) == npos;
  if (mark == 0 || !is_plain || text.find_first_of("eE") != npos) return Spelling::other;
  if (std::abs(value) < max_whole) return Spelling::whole;
  // A program that prints a large double in full pads it with zeros, and such a number is a magnitude.
  const std::string_view significant = text.substr(0, text.find_last_not_of('0', mark - 1) + 1);
  std::string printed = fmt::format("{:.{}e}", std::abs(value), significant.size() - 1);
  std::erase(printed, '.');
  return printed.starts_with(significant) ? Spelling::other : Spelling::whole_past_doubles;
}

/// Text that is rounded to a double, and that to a float, can miss its nearest float: the double may lie just halfway
/// between two. Such a double is moved by one step, towards the side that the text is on.
double break_tie(double value, std::string_view text) {
  const double mirrored = 2 * value - as_float(value);
  const bool is_whole = value == std::trunc(value) && std::abs(value) < max_whole;
  if (mirrored == value || as_float(mirrored) != mirrored || is_whole) return value;
  std::string number(text.substr(text.starts_with('+') ? 1 : 0));
  std::ranges::replace(number, ',', '.');
  auto nearest = static_cast<float>(value);
  std::from_chars(number.data(), number.data() + number.size(), nearest);
  return nearest == as_float(value) ? value : std::nextafter(value, static_cast<double>(nearest));
}

/// i32, u32 or i53, if all the values are whole or missing and f32 would round one.
std::optional<Element> whole_type(std::span<const double> values) {
  const auto is_lost = [](double value) { return is_large(value) && as_float(value) != value; };
  if (std::ranges::none_of(values, is_lost)) return std::nullopt;
  double low = 0;
  double high = 0;
  bool is_integer = true;
  for (const double value : values) {
    if (!std::isfinite(value) || (value == 0 && std::signbit(value))) {
      is_integer = false;
    } else if (value != std::trunc(value) || std::abs(value) >= max_whole) {
      return std::nullopt;
    } else {
      low = std::min(low, value);
      high = std::max(high, value);
    }
  }
  return is_integer ? narrowest_whole_element(low, high) : Element::i53;
}

/// The words that tell the user how to choose `element`.
std::string recommend(Element element, const Source& source) {
  std::string words = source.options().how_to_set_element;
  if (const std::size_t at = words.rfind("{}"); at != npos) words.replace(at, 2, info(element).name);
  return words;
}

[[noreturn]] void refuse_past_doubles(const Place& place, double nearest, const Source& source) {
  source.fail(
      fmt::format("{} is a whole number past 2^53, which even a double holds only as {:.0f}", place.words, nearest),
      fmt::format("save smaller numbers, such as times since the first; or accept rounding with {}",
                  recommend(source.options().expect_doubles ? Element::f64 : Element::f32, source)),
      place.line);
}

[[noreturn]] void refuse_as_float(const Place& place, const std::string& fault, const Source& source) {
  source.fail(fmt::format("{} {}", place.words, fault),
              fmt::format("keep its digits with {}, or accept rounding with {}", spell(Setting::double_data),
                          recommend(Element::f32, source)),
              place.line);
}

/// Fails if f32 would make a value infinite, or time stamps equal.
void check_as_floats(std::span<const double> values, const Locator& locate, const Source& source) {
  const auto overflows = [](double value) { return is_large(value) && std::isinf(as_float(value)); };
  if (const auto found = std::ranges::find_if(values, overflows); found != values.end()) {
    const Place place = locate(found - values.begin());
    source.fail(fmt::format("{} is {}, which is too large for a 32-bit float", place.words, *found),
                fmt::format("compute in doubles, with {}", spell(Setting::double_data)), place.line);
  }
  if (const auto merged = find_merged_time_stamps(values)) {
    refuse_as_float(locate(merged->second),
                    fmt::format("is {}, which a 32-bit float cannot tell from the {} before it", values[merged->second],
                                values[merged->first]),
                    source);
  }
}

/// 64-bit integers become the first of i32, u32 and i53 that holds them all, unless another type was asked for.
template <class Integer>
HostArray narrow(HostArray array, const Source& source) {
  const std::optional<Element> wanted = source.options().element;
  const Locator locate = by_subscripts(array.shape());
  double low = 0;
  double high = 0;
  std::size_t largest = 0;
  for (std::size_t i = 0; i < array.size(); ++i) {
    Integer exact = 0;
    std::memcpy(&exact, &array.bytes()[i * sizeof exact], sizeof exact);
    const auto value = static_cast<double>(exact);
    const bool is_exact =
        value < static_cast<double>(std::numeric_limits<Integer>::max()) && static_cast<Integer>(value) == exact;
    if (!is_exact && !wanted) refuse_past_doubles(locate(i), value, source);
    if (std::abs(value) > std::max(-low, high)) largest = i;
    low = std::min(low, value);
    high = std::max(high, value);
    array.set(i, value);
  }
  if (wanted || array.shape().empty()) return array;
  if (std::max(-low, high) < max_whole) {
    HostArray narrowed = convert(array, narrowest_whole_element(low, high), source);
    narrowed.mark_plain();
    return narrowed;
  }
  if (source.options().expect_doubles) return array;
  refuse_as_float(locate(largest), fmt::format("is {:.0f}, a whole number past 2^53", array.get(largest)), source);
}

}  // namespace

void Numbers::add(double value, std::string_view text, const ReadOptions& options) {
  const bool becomes_float = options.element ? options.element == Element::f32 : !options.expect_doubles;
  values.push_back(becomes_float ? break_tie(value, text) : value);
  spellings.push_back(is_large(value) ? spelling_of(text, value) : Spelling::other);
}

HostArray keep_exact(const HostArray& raw, std::string_view code, const Source& source) {
  if (code == "i8") return narrow<std::int64_t>(raw, source);
  if (code == "u8") return narrow<std::uint64_t>(raw, source);
  if (source.options().element || source.options().expect_doubles || raw.shape().empty()) return raw;
  const std::span values(reinterpret_cast<const double*>(raw.bytes().data()), raw.size());
  if (std::ranges::none_of(values, is_large)) return raw;
  // A kernel of single precision reads f64 as floats, and i53 exactly.
  if (whole_type(values)) return convert(raw, Element::i53, source);
  check_as_floats(values, by_subscripts(raw.shape()), source);
  return raw;
}

Element choose_element(const Numbers& numbers, const Source& source) {
  const std::optional<Element> wanted = source.options().element;
  if (wanted && wanted != Element::i53) return *wanted;
  const std::vector<double>& values = numbers.values;
  const std::vector<Spelling>& spellings = numbers.spellings;
  if (const auto found = std::ranges::find(spellings, Spelling::whole_past_doubles); found != spellings.end()) {
    const std::size_t index = found - spellings.begin();
    refuse_past_doubles(numbers.locate(index), values[index], source);
  }
  if (wanted) return *wanted;
  if (numbers.shape.empty()) return Element::f64;  // A lone number is a scalar, which keeps all its digits.
  if (const auto whole = whole_type(values)) return *whole;
  if (source.options().expect_doubles) return Element::f64;

  for (std::size_t i = 0; i < values.size(); ++i) {
    if (spellings[i] != Spelling::whole || names_a_float(values[i])) continue;
    refuse_as_float(numbers.locate(i),
                    fmt::format("is {:.0f}, which among numbers that need floats would become {:.0f}", values[i],
                                as_float(values[i])),
                    source);
  }
  check_as_floats(values, numbers.locate, source);
  return Element::f32;
}

}  // namespace kernelc::formats
