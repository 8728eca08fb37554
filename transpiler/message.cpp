// A kernel's message as text, with its numbers as JavaScript writes them.
#include <fmt/format.h>

#include <bit>
#include <cmath>

#include "kernelc/reflection.hpp"

namespace kernelc {
namespace {

/// The shortest digits that tell the value from its neighbours. JavaScript has an exponent only outside 1e-6 to 1e21.
std::string number_text(double value, bool is_single) {
  if (!std::isfinite(value)) return std::isnan(value) ? "NaN" : value > 0 ? "Infinity" : "-Infinity";
  if (value <= 0) return value == 0 ? "0" : "-" + number_text(-value, is_single);
  std::string digits = is_single ? fmt::format("{}", static_cast<float>(value)) : fmt::format("{}", value);
  const std::size_t e = digits.find('e');
  if (e == std::string::npos) return digits;
  const int exponent = std::stoi(digits.substr(e + 1));
  digits.resize(e);
  if (exponent < -6 || exponent > 20) return fmt::format("{}e{:+}", digits, exponent);
  std::erase(digits, '.');
  return exponent < 0 ? "0." + std::string(-exponent - 1, '0') + digits : fmt::format("{:0<{}}", digits, exponent + 1);
}

/// `toFixed` sends a tie away from zero, where fmt sends it to the even digit.
std::string fixed_text(double value, int decimals) {
  const bool is_tie = std::fmod(std::ldexp(std::abs(value), decimals + 1), 2) == 1;
  return fmt::format("{:.{}f}", is_tie ? std::nextafter(value, 2 * value) : value + 0.0, decimals);
}

}  // namespace

std::string to_text(const Message& message, std::span<const std::uint32_t> words) {
  std::vector<double> values;
  auto word = words.begin();
  for (const Uniform::Type type : message.values) {
    const std::uint32_t low = *word++;
    switch (type) {
      case Uniform::Type::i32: values.push_back(static_cast<std::int32_t>(low)); break;
      case Uniform::Type::u32: values.push_back(low); break;
      case Uniform::Type::f32: values.push_back(std::bit_cast<float>(low)); break;
      default: values.push_back(std::bit_cast<double>(std::uint64_t{*word++} << 32 | low));
    }
  }
  std::string text;
  for (const Message::Piece& piece : message.pieces) {
    if (piece.shown_if && values.at(*piece.shown_if) == 0) continue;
    const double value = piece.value ? values.at(*piece.value) : 0;
    if (!piece.value) {
      text += piece.text;
    } else if (!piece.strings.empty()) {
      const bool is_known = value >= 0 && value < static_cast<double>(piece.strings.size());
      text += is_known ? piece.strings[static_cast<std::size_t>(value)] : "undefined";
    } else if (piece.decimals && std::abs(value) < 1e21) {
      text += fixed_text(value, *piece.decimals);
    } else {
      text += number_text(value, message.values[*piece.value] == Uniform::Type::f32);
    }
  }
  return text;
}

}  // namespace kernelc
