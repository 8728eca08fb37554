// Gives everything a name that every dialect accepts and that is its own. A user's name keeps its ASCII letters and
// digits, behind `user_`; nothing else of the user's text reaches the shader. Also lists the uniforms, and names the
// bindings, in the reflection.
//
//   before: user_a__b, user_a$b, user_θ
//   after:  user_a_b, user_a_b_2, user_ceb8
#include <cctype>

#include "passes/legalise/legalise.hpp"

namespace kernelc::passes {
namespace {

constexpr std::size_t longest_name = 48;

/// GLSL reserves every name with two underscores in a row.
std::string sanitised(const std::string& name) {
  std::string clean;
  for (const unsigned char c : name) {
    if (c >= 0x80) {
      clean += fmt::format("{:02x}", c);
    } else if (std::isalnum(c) != 0) {
      clean += static_cast<char>(c);
    } else if (!clean.empty() && clean.back() != '_') {
      clean += '_';
    }
  }
  clean.resize(std::min(clean.size(), longest_name));
  if (clean.ends_with('_')) clean.pop_back();
  return clean;
}

class Namer {
 public:
  explicit Namer(const Namer* outer = nullptr) : outer_(outer) {}

  void rename(std::string& name) {
    const std::string stem = sanitised(name);
    int& count = counts_[stem];
    do {
      name = ++count == 1 ? stem : fmt::format("{}_{}", stem, count);
    } while ((outer_ != nullptr && outer_->taken_.contains(name)) || !taken_.insert(name).second);
  }

  void reserve(const std::string& name) { taken_.insert(name); }

 private:
  const Namer* outer_;
  std::unordered_set<std::string> taken_;
  std::unordered_map<std::string, int> counts_;
};

Uniform::Type uniform_type(Type type) {
  switch (type) {
    case Type::i32: return Uniform::Type::i32;
    case Type::u32: return Uniform::Type::u32;
    case Type::f32: return Uniform::Type::f32;
    case Type::f64: return Uniform::Type::f64;
    default: return Uniform::Type::two_words;
  }
}

void reflect(Module& module, const Variable& variable) {
  Reflection& reflection = module.reflection;
  const AddressSpace space = variable.space;
  if (space == AddressSpace::buffer || space == AddressSpace::texture || space == AddressSpace::sampled)
    reflection.bindings.at(variable.index).name = variable.name;
  if (space != AddressSpace::uniform) return;
  reflection.uniforms.push_back(
      {.name = variable.name, .type = uniform_type(variable.type), .source = variable.quantity});
  if (module.target.dialect != Dialect::wgsl) return;
  const int size = variable.type == Type::wide ? 8 : 4;
  reflection.uniforms.back().offset = (reflection.uniform_bytes + size - 1) / size * size;
  reflection.uniform_bytes = reflection.uniforms.back().offset + size;
}

}  // namespace

std::vector<Variable*> module_variables(const Module& module) {
  std::vector<Variable*> found;
  VariableSet seen;
  for_each_mention(module.entry, [&](const Expr& e) {
    if (!e.variable->is_private() && seen.insert(e.variable).second) found.push_back(e.variable);
  });
  std::ranges::sort(found, {}, [](const Variable* v) {
    constexpr std::array order{AddressSpace::buffer,  AddressSpace::texture,    AddressSpace::sampled,
                               AddressSpace::uniform, AddressSpace::attachment, AddressSpace::table,
                               AddressSpace::shared};
    return std::tuple(std::ranges::find(order, v->space) - order.begin(), v->quantity, v->id);
  });
  return found;
}

void assign_names(Module& module) {
  Reflection& reflection = module.reflection;
  Namer globals;
  for (const Native& native : module.natives) globals.reserve(native.name);
  for (Variable* variable : module_variables(module)) {
    globals.rename(variable->name);
    reflect(module, *variable);
  }
  const bool samples = std::ranges::count(reflection.bindings, Binding::Kind::sampled, &Binding::kind) != 0;
  if (samples && module.target.dialect == Dialect::wgsl)
    reflection.bindings.push_back({.kind = Binding::Kind::sampler, .name = "linearSampler"});
  reflection.uniform_bytes = (reflection.uniform_bytes + 15) / 16 * 16;

  const auto functions = functions_from(module.entry);
  for (Function* function : functions) globals.rename(function->name);
  for (Function* function : functions) {
    Namer locals(&globals);
    for (Variable* parameter : function->parameters) locals.rename(parameter->name);
    for_each_stmt(function->body, [&](const Stmt& stmt) {
      if (stmt.kind == Stmt::Kind::declare) locals.rename(stmt.target.variable->name);
    });
  }
}

}  // namespace kernelc::passes
