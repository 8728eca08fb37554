#include "passes/routines.hpp"

namespace kernelc::passes {

Expr Routines::call(const std::string& name, Type result, std::vector<Argument> arguments, const Body& body,
                    int variant) {
  std::string key = fmt::format("{} {} {}", name, variant, name_of(result));
  for (const Argument& argument : arguments) key += name_of(argument.value.type);
  Function*& function = made_[key];
  if (function == nullptr) {
    const bool is_double = !arguments.empty() && arguments.front().value.type == Type::f64;
    function = module.add_function(is_double ? name + "Double" : name);
    function->is_pure = result != Type::none;
    if (function->is_pure) function->result = module.add_variable("result", result);
    Parameters parameters;
    for (const Argument& argument : arguments) {
      function->parameters.push_back(
          module.add_variable(argument.name, argument.value.type, {}, AddressSpace::parameter));
      parameters.push_back(load(function->parameters.back()));
    }
    Builder code(module, function->body);
    body(code, parameters);
  }
  std::vector<Expr> values(arguments.size());
  std::ranges::transform(arguments, values.begin(), [](Argument& argument) { return std::move(argument.value); });
  return ir::call(function, std::move(values));
}

Expr Routines::call(const std::string& name, Expr x, const std::function<void(Builder&, const Expr&)>& body) {
  const Type type = x.type;
  return call(name, type, list_of<Argument>(Argument{"x", std::move(x)}),
              [&](Builder& code, const Parameters& p) { body(code, p[0]); });
}

Expr Routines::call(const std::string& name, Expr a, Expr b,
                    const std::function<void(Builder&, const Expr&, const Expr&)>& body, int variant) {
  const Type type = a.type;
  return call(
      name, type, list_of<Argument>(Argument{"a", std::move(a)}, Argument{"b", std::move(b)}),
      [&](Builder& code, const Parameters& p) { body(code, p[0], p[1]); }, variant);
}

}  // namespace kernelc::passes
