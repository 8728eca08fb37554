// Functions that the compiler writes. Each is made the first time that it is called, so a shader carries only those
// that it uses.
#pragma once

#include "passes/pass.hpp"

namespace kernelc::passes {

class Routines {
 public:
  using Parameters = std::vector<Expr>;
  using Body = std::function<void(Builder&, const Parameters&)>;

  struct Argument {
    const char* name;
    Expr value;
  };

  explicit Routines(Module& module) : module(module) {}

  /// One routine serves all calls with this name, variant and types.
  Expr call(const std::string& name, Type result, std::vector<Argument> arguments, const Body& body, int variant = 0);

  /// A routine of one or two numbers, which gives their type.
  Expr call(const std::string& name, Expr x, const std::function<void(Builder&, const Expr&)>& body);
  Expr call(const std::string& name, Expr a, Expr b,
            const std::function<void(Builder&, const Expr&, const Expr&)>& body, int variant = 0);

  Module& module;

 private:
  std::map<std::string, Function*> made_;
};

}  // namespace kernelc::passes
