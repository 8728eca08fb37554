// What each array is read and written for.
#pragma once

#include "ir/walk.hpp"

namespace kernelc::ir {

struct ArrayAccess {
  enum class Kind : std::uint8_t {
    read,
    sample,
    write,        ///< Of one element, or with no indices of them all.
    update,       ///< An atomic whose result nothing uses.
    read_update,  ///< Any other atomic.
  };

  Kind kind;
  Stmt* stmt;
  Expr* node;  ///< The load, the target or the atomic.
};

struct ArrayUse {
  Variable* array;
  std::vector<ArrayAccess> accesses;
};

/// The place of an access among all the elements of a local array or a table, if its indices are constants and inside.
std::optional<int> constant_position(const Expr& access);

/// Every array that `root` reaches, in the order of first mention. The pointers last until code is moved.
std::vector<ArrayUse> array_uses(Function* root);

}  // namespace kernelc::ir
