// Functions that the compiler writes. Each is made the first time that it is called, so a shader carries only those
// that it uses.
#pragma once

#include <functional>
#include <map>
#include <string>

#include "ir/build.hpp"

namespace kernelc::passes {

class Routines {
 public:
  using Parameters = std::vector<ir::Expr>;
  using Body = std::function<void(ir::Builder&, const Parameters&)>;

  struct Argument {
    const char* name;
    ir::Expr value;
  };

  explicit Routines(ir::Module& module) : module(module) {}

  /// One routine serves all calls with this name, variant and types.
  ir::Expr call(const std::string& name, ir::Type result, std::vector<Argument> arguments, const Body& body,
                int variant = 0);

  /// A routine of one or two numbers, which gives their type.
  ir::Expr call(const std::string& name, ir::Expr x, const std::function<void(ir::Builder&, const ir::Expr&)>& body);
  ir::Expr call(const std::string& name, ir::Expr a, ir::Expr b,
                const std::function<void(ir::Builder&, const ir::Expr&, const ir::Expr&)>& body, int variant = 0);

  ir::Module& module;

 private:
  std::map<std::string, ir::Function*> made_;
};

}  // namespace kernelc::passes
