// Escape analysis. A value is trusted only if each of its uses is one of the few that are understood in full here.
//
// It is followed into variables, literals, parameters, results and importers. Anywhere else it escapes, and the script
// may then have done anything to it.
//
//   const a = [1, 2], b = { a };   sum(b.a)      `a` is constant, if `sum` is the script's and only reads it
//                                  b.a[0] = 3    it is changed
//                                  lib.draw(b)   it escapes
#pragma once

#include <vector>

#include "script/modules/project.hpp"

namespace kernelc::script {

class Evaluator;

struct Uses {
  /// Of a kernel, a function or a module: what may be its calls, and the members that may be taken of it.
  std::vector<const Node*> nodes;
  Unknown doubt;  ///< Its first escape or, for an array or an object, change.
  /// A kernel was put in an object that cannot be followed, such as `this`. Only the field's name was followed on.
  bool is_stored = false;
};

/// Follows the value of `origin`, and marks the arrays and objects in it that are changed or escape. A module is
/// followed from its program.
///
/// `callees` tells which function a call reaches; with none, an argument escapes. A kernel that a factory returns
/// goes only to `factory_call`.
Uses follow(const Project& project, Evaluator* callees, const Node& origin, const Value& value,
            const Node* factory_call = nullptr);

}  // namespace kernelc::script
