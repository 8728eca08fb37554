// Spells WGSL.
#include <set>

#include "emit/printer.hpp"
#include "passes/legalise/legalise.hpp"

namespace kernelc::emit {

using namespace ir;

namespace {

bool is_compare_exchange(const Expr& e) { return e.op == Op::atomic && atomic_kind(e) == Atomic::compare_exchange; }

class WgslPrinter final : public Printer {
 public:
  using Printer::Printer;

 private:
  void print_header() override {
    const Reflection& reflection = module_.reflection;
    if (!reflection.uniforms.empty()) {
      line("struct Uniforms {");
      for (const Variable* v : passes::module_variables(module_)) {
        if (v->space == AddressSpace::uniform) line(fmt::format("  {}: {},", v->name, type_name(v->type)));
      }
      line("}");
      line("");
      line(fmt::format("{} var<uniform> uniforms: Uniforms;", binding(static_cast<int>(reflection.bindings.size()))));
    }
    if (!reflection.bindings.empty() && reflection.bindings.back().kind == Binding::Kind::sampler) {
      line(fmt::format("{} var {}: sampler;", binding(static_cast<int>(reflection.bindings.size()) - 1),
                       reflection.bindings.back().name));
    }
  }

  static std::string binding(int number) { return fmt::format("@group(0) @binding({})", number); }

  std::string type_of(const Variable& v) {
    std::string element = v.is_atomic ? fmt::format("atomic<{}>", type_name(v.type)) : type_name(v.type);
    if (v.rank() == 0) return element;
    return v.space == AddressSpace::buffer ? fmt::format("array<{}>", element)
                                           : fmt::format("array<{}, {}>", element, v.element_count());
  }

  std::string global(const Variable& v) override {
    switch (v.space) {
      case AddressSpace::buffer:
        return fmt::format("{} var<storage, {}> {}: {};", binding(v.index), v.is_mutable ? "read_write" : "read",
                           v.name, type_of(v));
      case AddressSpace::sampled:
        return fmt::format("{} var {}: texture_{}d<f32>;", binding(v.index), v.name, std::max(v.rank(), 2));
      case AddressSpace::table: return fmt::format("const {} = {};", v.name, table_values(v));
      case AddressSpace::shared: return fmt::format("var<workgroup> {}: {};", v.name, type_of(v));
      case AddressSpace::global: return fmt::format("var<private> {}: {};", v.name, type_of(v));
      default: return "";
    }
  }

  /// WGSL spells only the weak form, which may fail for no reason.
  void print_before_functions() override {
    std::set<std::string> printed;
    for_each_expr(module_.entry, [&](const Expr& e) {
      if (!is_compare_exchange(e) || !printed.insert(e.variable->name).second) return;
      line(fmt::format(R"(
fn swap_{0}(i: i32, expected: {1}, value: {1}) -> {1} {{
  var swap = atomicCompareExchangeWeak(&{0}[i], expected, value);
  while (!swap.exchanged && swap.old_value == expected) {{
    swap = atomicCompareExchangeWeak(&{0}[i], expected, value);
  }}
  return swap.old_value;
}})",
                       e.variable->name, type_name(e.type)));
    });
  }

  std::string function_head(const Function& function) override {
    std::string parameters;
    const auto add = [&](const std::string& parameter) {
      parameters.append(parameters.empty() ? "" : ", ").append(parameter);
    };
    for (const Variable* parameter : function.parameters)
      add(fmt::format("{}: {}", parameter->name, type_of(*parameter)));
    if (&function != module_.entry) {
      return fmt::format("fn {}({}){}", function.name, parameters,
                         function.result != nullptr ? " -> " + type_name(function.result->type) : "");
    }
    for (const Variable* v : passes::module_variables(module_)) {
      if (v->space != AddressSpace::builtin) continue;
      constexpr std::array names{"", "global_invocation_id", "workgroup_id", "local_invocation_index"};
      add(fmt::format("@builtin({}) {}: {}", names.at(v->index), v->name, v->rank() == 0 ? "u32" : "vec3<u32>"));
    }
    const auto& size = module_.reflection.workgroup;
    return fmt::format("@compute @workgroup_size({}, {})\nfn main({})", size[0], size[1], parameters);
  }

  std::string type_name(Type type, int array_length = 0) override {
    constexpr std::array names{"", "bool",      "",          "i32",       "u32",       "f32",
                               "", "vec2<u32>", "vec2<f32>", "vec3<f32>", "vec4<f32>", "vec4<u32>"};
    const char* name = names.at(static_cast<std::size_t>(type));
    return array_length == 0 ? name : fmt::format("array<{}, {}>", name, array_length);
  }

  std::string declaration(const Variable& v, const std::string& value) override {
    return fmt::format("{} {}: {}{}", v.is_mutable ? "var" : "let", v.name, type_of(v),
                       value.empty() ? "" : " = " + value);
  }

  void print_loop(const Stmt& loop, const std::string& initialiser) override {
    // Only a loop with no condition is known not to end by it.
    const std::string condition = loop.value.is(1) ? "" : expression(loop.value);
    if (loop.other.size() == 1)
      return print_body(fmt::format("for ({}; {}; {})", initialiser, condition, simple_statement(loop.other.front())),
                        loop.body);
    if (loop.other.empty())
      return print_body(condition.empty() ? "loop" : fmt::format("while ({})", condition), loop.body);
    line("loop {");
    ++depth_;
    print_body(condition.empty() ? "" : fmt::format("if (!({})) {{ break; }}", condition), loop.body);
    print_body("continuing", loop.other);
    --depth_;
    line("}");
  }

  std::string special_statement(const Stmt& stmt) override {
    if (stmt.kind == Stmt::Kind::barrier) return "workgroupBarrier()";
    return (stmt.value.type == Type::none ? "" : "_ = ") + expression(stmt.value);
  }

  std::string variable(const Expr& load) override {
    const Variable& v = *load.variable;
    if (v.space == AddressSpace::uniform) return "uniforms." + v.name;
    // A shared scalar is a workgroup's vote. A barrier may depend on it only if WGSL knows that all read one value.
    if (v.space == AddressSpace::shared && v.rank() == 0) return fmt::format("workgroupUniformLoad(&{})", v.name);
    if (load.args.empty()) return v.name;
    if (v.space == AddressSpace::builtin) return fmt::format("{}.{}", v.name, axis_letter(load));
    const std::string element = fmt::format("{}[{}]", v.name, expression(load.args[0]));
    return v.is_atomic ? fmt::format("atomicLoad(&{})", element) : element;
  }

  std::string assigned(const Expr& target) override {
    return target.args.empty() ? target.variable->name : variable(target);
  }

  std::string literal(Type type, double value) override {
    if (type == Type::i32) return "i32(-2147483648)";
    // The shortest digits of the largest float lie just above it, which WGSL refuses.
    return std::abs(value) > 3e38 ? float_digits(Type::f64, value) : float_digits(type, value);
  }

  /// In `f(a < b, c > d)`, WGSL would read a template list.
  std::string arguments(const std::vector<Expr>& args) override {
    std::string text;
    for (const Expr& arg : args) {
      const bool has_angle = arg.type == Type::boolean || arg.op == Op::shift_left;
      text.append(text.empty() ? "" : ", ").append(has_angle && &arg != &args.back() ? tight(arg) : expression(arg));
    }
    return text;
  }

  std::string special(const Expr& e) override {
    switch (e.op) {
      case Op::select: return fmt::format("select({})", arguments({e.args[2], e.args[1], e.args[0]}));
      case Op::bitcast: return fmt::format("bitcast<{}>({})", type_name(e.type), arguments(e.args));
      case Op::inverse_sqrt: return fmt::format("inverseSqrt({})", arguments(e.args));
      case Op::sample:
        return fmt::format("textureSampleLevel({}, linearSampler, vec{}<f32>({}), 0.0).r", e.variable->name,
                           e.args.size(), arguments(e.args));
      case Op::atomic: {
        if (is_compare_exchange(e)) return fmt::format("swap_{}({})", e.variable->name, arguments(e.args));
        constexpr std::array names{"Add", "", "And", "Or", "Xor", "Exchange", "", "", "Store", "Min", "Max"};
        return fmt::format("atomic{}(&{}[{}], {})", names.at(static_cast<std::size_t>(e.value)), e.variable->name,
                           expression(e.args[0]), expression(e.args[1]));
      }
      default: return "";
    }
  }
};

}  // namespace

std::string print_wgsl(Module& module) { return WgslPrinter(module).print(); }

}  // namespace kernelc::emit
