// A JavaScript value that is known before the kernel runs.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "kernelc/element.hpp"

namespace kernelc {

namespace syntax {
struct Node;
}

struct Constant {
  /// The last two come only from a script. A BigInt's items are its words, and a function's are what it has captured.
  enum class Kind { number, boolean, array, object, string, null, undefined, bigint, function };

  Kind kind = Kind::number;
  double number = 0;                 ///< A number, or a boolean as 0 or 1.
  std::vector<Constant> items{};     ///< An array's elements, or an object's values.
  std::vector<std::string> keys{};   ///< An object's keys, one for each item.
  std::optional<Element> element{};  ///< Set on the innermost arrays of a typed array.
  Indexing indexing = Indexing::javascript;
  /// A string, in UTF-8. Of an array, its JavaScript class if that is no plain Array. Of a function with no code, which
  /// stands for anything that a kernel cannot read, what it is.
  std::string text{};
  const syntax::Node* code = nullptr;  ///< Where in its script a function, or an object's class, is written.

  static Constant string(std::string text) { return {.kind = Kind::string, .text = std::move(text)}; }
  static Constant of(double value) { return {.kind = Kind::number, .number = value}; }
  static Constant of(bool value) { return {.kind = Kind::boolean, .number = value ? 1.0 : 0.0}; }

  bool operator==(const Constant&) const = default;
};

using Constants = std::map<std::string, Constant>;

}  // namespace kernelc
