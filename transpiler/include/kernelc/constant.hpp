// A JavaScript value that is known before the kernel runs.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "kernelc/element.hpp"

namespace kernelc {

struct Constant {
  enum class Kind { number, boolean, array, object };

  Kind kind = Kind::number;
  double number = 0;                 ///< A number, or a boolean as 0 or 1.
  std::vector<Constant> items{};     ///< An array's elements, or an object's values.
  std::vector<std::string> keys{};   ///< An object's keys, one for each item.
  std::optional<Element> element{};  ///< Set on the innermost arrays of a typed array.
  Indexing indexing = Indexing::javascript;

  static Constant of(double value) { return {.kind = Kind::number, .number = value}; }
  static Constant of(bool value) { return {.kind = Kind::boolean, .number = value ? 1.0 : 0.0}; }

  bool operator==(const Constant&) const = default;
};

using Constants = std::map<std::string, Constant>;

}  // namespace kernelc
