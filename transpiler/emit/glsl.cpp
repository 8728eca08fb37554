// Spells GLSL: 4.30 for compute shaders, and 4.00, 3.30 or ES 3.00 for fragment shaders.
#include <bit>

#include "emit/printer.hpp"
#include "passes/quirks/quirks.hpp"

namespace kernelc::emit {

using namespace ir;

namespace {

class GlslPrinter final : public Printer {
 public:
  using Printer::Printer;

 private:
  void print_header() override {
    line(glsl_preamble(module_.target.dialect));
    if (any_expr(module_.entry->body, [](const Expr& e) { return e.op == Op::shuffle_xor; }))
      line("#extension GL_KHR_shader_subgroup_shuffle : require");
    for (const Type type : {Type::f32, Type::f64}) {
      if (any_expr(module_.entry, [&](const Expr& e) { return e.op == Op::atomic && e.type == type; }))
        line(fmt::format("#extension GL_NV_shader_atomic_float{} : require", type == Type::f64 ? "64" : ""));
    }
    if (module_.target.stage == Stage::compute) {
      const auto& size = module_.reflection.workgroup;
      line(fmt::format("layout(local_size_x = {}{}) in;", size[0],
                       size[1] == 1 ? "" : fmt::format(", local_size_y = {}", size[1])));
    }
  }

  std::string global(const Variable& v) override {
    const std::string_view precision = module_.target.dialect == Dialect::glsl_es_300 ? "highp " : "";
    switch (v.space) {
      case AddressSpace::buffer:
        return fmt::format("layout(std430, binding = {0}) {1}buffer Binding{0} {{ {2} {3}[]; }};", v.index,
                           v.is_mutable ? "" : "readonly ", type_name(v.type), v.name);
      case AddressSpace::texture:
        return fmt::format("uniform {}usampler{} {};", precision,
                           module_.target.stage == Stage::compute ? "Buffer" : "2D", v.name);
      case AddressSpace::sampled:
        return fmt::format("uniform {}sampler{}D {};", precision, std::max(v.rank(), 2), v.name);
      case AddressSpace::uniform: return fmt::format("uniform {};", typed_name(v));
      case AddressSpace::attachment: return fmt::format("layout(location = {}) out {};", v.index, typed_name(v));
      case AddressSpace::table: return fmt::format("const {} = {};", typed_name(v), table_values(v));
      case AddressSpace::shared: return fmt::format("shared {};", typed_name(v));
      case AddressSpace::global: return declaration(v, "") + ";";
      default: return "";
    }
  }

  void print_before_functions() override {
    for (const Native& native : module_.natives) {
      line("");
      NativeCode& code = module_.reflection.native_code.emplace_back(NativeCode{.first_line = next_line_number()});
      for (const Span span : native.lines) code.lines.push_back(module_.sources.locate(span));
      line(native.source);
    }
  }

  std::string function_head(const Function& function) override {
    std::string parameters;
    for (const Variable* parameter : function.parameters)
      parameters.append(parameters.empty() ? "" : ", ").append(typed_name(*parameter));
    return fmt::format("{} {}({})", type_name(function.result != nullptr ? function.result->type : Type::none),
                       function.name, parameters);
  }

  std::string type_name(Type type, int array_length = 0) override {
    constexpr std::array names{"void",   "bool",  "",     "int",  "uint", "float",
                               "double", "uvec2", "vec2", "vec3", "vec4", "uvec4"};
    const char* name = names.at(static_cast<std::size_t>(type));
    return array_length == 0 ? name : fmt::format("{}[{}]", name, array_length);
  }

  std::string typed_name(const Variable& v) {
    return fmt::format("{} {}{}", type_name(v.type), v.name,
                       v.rank() == 0 ? "" : fmt::format("[{}]", v.element_count()));
  }

  std::string declaration(const Variable& v, const std::string& value) override {
    const std::string head = (v.is_precise ? "precise " : "") + typed_name(v);
    if (!value.empty()) return head + " = " + value;
    const Expr initial = passes::quirks::initial_value(v);
    return head + (initial.exists() ? " = " + expression(initial) : "");
  }

  void print_loop(const Stmt& loop, const std::string& initialiser) override {
    std::string step;
    for (const Stmt& stmt : loop.other) step.append(step.empty() ? "" : ", ").append(simple_statement(stmt));
    const std::string condition = expression(loop.value);
    print_body(step.empty() ? fmt::format("while ({})", condition)
                            : fmt::format("for ({}; {}; {})", initialiser, condition, step),
               loop.body);
  }

  std::string special_statement(const Stmt& stmt) override {
    if (stmt.kind == Stmt::Kind::barrier) return std::string(passes::quirks::glsl_barrier(module_.target));
    return stmt.kind == Stmt::Kind::discard ? "discard" : expression(stmt.value);
  }

  std::string variable(const Expr& load) override {
    const Variable& v = *load.variable;
    if (v.space != AddressSpace::builtin)
      return load.args.empty() ? v.name : fmt::format("{}[{}]", v.name, expression(load.args[0]));
    const char* name =
        std::array{"gl_FragCoord", "gl_GlobalInvocationID", "gl_WorkGroupID", "gl_LocalInvocationIndex"}.at(v.index);
    return load.args.empty() ? name : fmt::format("{}.{}", name, axis_letter(load));
  }

  std::string literal(Type type, double value) override {
    if (type == Type::i32) return "int(0x80000000u)";
    if (type == Type::f64) return double_literal(value);
    if (std::isfinite(value)) return float_digits(type, value);
    return fmt::format("uintBitsToFloat(0x{:08x}u)",
                       std::isnan(value) ? 0x7fc00000 : std::bit_cast<std::uint32_t>(static_cast<float>(value)));
  }

  static std::string double_literal(double value) {
    if (passes::quirks::is_safe_double_literal(value)) return float_digits(Type::f64, value) + "lf";
    const auto bits = std::bit_cast<std::uint64_t>(std::isnan(value) ? not_a_number : value);
    return fmt::format("packDouble2x32(uvec2(0x{:08x}u, 0x{:08x}u) /* {} */)", bits & 0xffffffff, bits >> 32, value);
  }

  std::string special(const Expr& e) override {
    switch (e.op) {
      case Op::select: {
        const auto arm = [&](const Expr& part) { return part.op == Op::select ? tight(part) : expression(part); };
        return fmt::format("{} ? {} : {}", arm(e.args[0]), arm(e.args[1]), expression(e.args[2]));
      }
      case Op::bitcast:
        return fmt::format("{}({})",
                           e.type == Type::f32 || e.type == Type::f32x4 ? "uintBitsToFloat" : "floatBitsToUint",
                           arguments(e.args));
      case Op::native:
        return fmt::format("{}({})", module_.natives.at(static_cast<std::size_t>(e.value)).name, arguments(e.args));
      case Op::texel:
        if (e.args.size() == 1) return fmt::format("texelFetch({}, {})", e.variable->name, arguments(e.args));
        return fmt::format("texelFetch({}, ivec2({}), 0){}", e.variable->name, arguments(e.args),
                           is_quad(e.type) ? "" : ".r");
      case Op::sample:
        return fmt::format("textureLod({}, vec{}({}), 0.0).r", e.variable->name, e.args.size(), arguments(e.args));
      case Op::atomic: {
        if (atomic_kind(e) == Atomic::fence) return "memoryBarrierBuffer()";
        constexpr std::array names{"Add", "", "And", "Or", "Xor", "Exchange", "CompSwap", "", "", "Min", "Max"};
        return fmt::format("atomic{}({}[{}], {})", names.at(static_cast<std::size_t>(e.value)), e.variable->name,
                           expression(e.args[0]), arguments({e.args.begin() + 1, e.args.end()}));
      }
      default: return "";
    }
  }
};

}  // namespace

std::string print_glsl(Module& module) { return GlslPrinter(module).print(); }

}  // namespace kernelc::emit
