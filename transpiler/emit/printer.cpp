#include "emit/printer.hpp"

#include "passes/legalise/builtins/library.hpp"
#include "passes/legalise/legalise.hpp"

namespace kernelc::emit {

using namespace ir;

namespace {

enum class Level { select, logic, bits, comparison, sum, product, prefix, tight };

Level level_of(const Expr& e) {
  switch (e.op) {
    case Op::constant: return std::signbit(e.value) ? Level::prefix : Level::tight;
    case Op::select: return Level::select;
    case Op::and_:
    case Op::or_: return Level::logic;
    case Op::bit_and:
    case Op::bit_or:
    case Op::bit_xor:
    case Op::shift_left:
    case Op::shift_right: return Level::bits;
    case Op::add:
    case Op::subtract: return Level::sum;
    case Op::multiply:
    case Op::divide:
    case Op::remainder: return Level::product;
    case Op::negate:
    case Op::not_:
    case Op::bit_not: return Level::prefix;
    default: return is_comparison(e.op) ? Level::comparison : Level::tight;
  }
}

/// WGSL gives bit operators, and && beside ||, no precedence at all. Its rule reads well in GLSL too.
bool needs_parentheses(const Expr& parent, std::size_t which) {
  const Expr& child = parent.args[which];
  const Level outer = level_of(parent);
  const Level inner = level_of(child);
  const bool is_shift = parent.op == Op::shift_left || parent.op == Op::shift_right;
  if (outer == Level::bits) return inner < Level::prefix && (child.op != parent.op || which != 0 || is_shift);
  if (outer == Level::logic) return inner == Level::select || (inner == Level::logic && child.op != parent.op);
  return inner < outer || (inner == outer && (which != 0 || outer == Level::comparison || outer == Level::prefix));
}

}  // namespace

std::string Printer::print() {
  print_header();
  AddressSpace section = AddressSpace::local;
  for (const Variable* variable : passes::module_variables(module_)) {
    const std::string text = global(*variable);
    if (text.empty()) continue;
    if (std::exchange(section, variable->space) != variable->space) line("");
    line(text);
  }
  print_before_functions();
  for (const Function* function : functions_from(module_.entry)) {
    line("");
    print_body(function_head(*function), function->body);
  }
  return std::move(text_);
}

void Printer::line(std::string_view text) {
  if (!text.empty()) text_.append(2 * static_cast<std::size_t>(depth_), ' ');
  text_.append(text).push_back('\n');
}

int Printer::next_line_number() const { return static_cast<int>(std::ranges::count(text_, '\n')) + 1; }

void Printer::print_body(const std::string& head, const Block& body) {
  line(head + " {");
  print_statements(body);
  line("}");
}

void Printer::print_statements(const Block& block) {
  ++depth_;
  for (auto stmt = block.begin(); stmt != block.end(); ++stmt) {
    const bool starts_for =
        stmt->starts_for && stmt + 1 != block.end() && stmt[1].kind == Stmt::Kind::loop && stmt[1].other.size() == 1;
    if (starts_for) {
      const std::string initialiser = simple_statement(*stmt++);
      print_loop(*stmt, initialiser);
    } else if (stmt->kind == Stmt::Kind::loop) {
      print_loop(*stmt, "");
    } else if (stmt->kind == Stmt::Kind::if_) {
      print_if(*stmt, "");
    } else {
      line(simple_statement(*stmt) + ";");
    }
  }
  --depth_;
}

void Printer::print_if(const Stmt& stmt, std::string_view prefix) {
  line(fmt::format("{}if ({}) {{", prefix, expression(stmt.value)));
  print_statements(stmt.body);
  if (stmt.other.size() == 1 && stmt.other.front().kind == Stmt::Kind::if_)
    return print_if(stmt.other.front(), "} else ");
  if (!stmt.other.empty()) {
    line("} else {");
    print_statements(stmt.other);
  }
  line("}");
}

std::string Printer::simple_statement(const Stmt& stmt) {
  const Expr& value = stmt.value;
  switch (stmt.kind) {
    case Stmt::Kind::declare: return declaration(*stmt.target.variable, value.op == Op::any ? "" : expression(value));
    case Stmt::Kind::assign: {
      const std::string target = assigned(stmt.target);
      const bool is_compound = level_of(value) >= Level::bits && level_of(value) <= Level::product &&
                               !is_comparison(value.op) && stmt.target.args.empty() &&
                               same_code(value.args[0], stmt.target);
      if (!is_compound) return fmt::format("{} = {}", target, expression(value));
      if (level_of(value) == Level::sum && is_word(value.type) && value.args[1].is(1))
        return target + (value.op == Op::add ? "++" : "--");
      return fmt::format("{} {}= {}", target, info(value.op).spelling, expression(value.args[1]));
    }
    case Stmt::Kind::break_: return "break";
    case Stmt::Kind::continue_: return "continue";
    case Stmt::Kind::return_: return value.exists() ? "return " + expression(value) : "return";
    default: return special_statement(stmt);
  }
}

std::string Printer::tight(const Expr& e) {
  return level_of(e) == Level::tight ? expression(e) : "(" + expression(e) + ")";
}

std::string Printer::operand(const Expr& parent, std::size_t which) {
  return needs_parentheses(parent, which) ? "(" + expression(parent.args[which]) + ")" : expression(parent.args[which]);
}

std::string Printer::arguments(const std::vector<Expr>& args) {
  std::string text;
  for (const Expr& arg : args) text.append(text.empty() ? "" : ", ").append(expression(arg));
  return text;
}

std::string Printer::table_values(const Variable& table) {
  Expr values{.op = Op::array, .type = table.type};
  for (auto next = table.data.begin(); next != table.data.end();) {
    if (table.type == Type::u32x4) {
      Expr& vector = values.args.emplace_back(Expr{.op = Op::vector, .type = table.type});
      while (vector.args.size() < 4) vector.args.push_back(constant(Type::u32, *next++));
    } else {
      values.args.push_back(table.type == Type::wide ? passes::builtins::two_word_constant(*next)
                                                     : constant(table.type, *next));
      ++next;
    }
  }
  return expression(values);
}

std::string Printer::float_digits(Type type, double value) {
  const std::string digits =
      type == Type::f32 ? fmt::format("{}", static_cast<float>(value)) : fmt::format("{}", value);
  return digits.find_first_of(".e") == std::string::npos ? digits + ".0" : digits;
}

char Printer::axis_letter(const Expr& load) {
  return std::string_view("xyz").at(static_cast<std::size_t>(load.args[0].value));
}

std::string Printer::expression(const Expr& e) {
  if (std::string text = special(e); !text.empty()) return text;
  const std::string_view spelling = info(e.op).spelling;
  switch (e.op) {
    case Op::constant: {
      if (e.type == Type::boolean) return e.is(1) ? "true" : "false";
      if (!is_word(e.type) || e.is(i32_min)) return literal(e.type, e.value);
      const auto whole = static_cast<std::int64_t>(e.value);
      if (e.type == Type::i32) return std::to_string(whole);
      return whole > 0xffffff ? fmt::format("0x{:08x}u", whole) : fmt::format("{}u", whole);
    }
    case Op::any: return type_name(e.type) + "(0)";
    case Op::load: return variable(e);
    case Op::call: return fmt::format("{}({})", e.callee->name, arguments(e.args));
    case Op::array: return fmt::format("{}({})", type_name(e.type, static_cast<int>(e.args.size())), arguments(e.args));
    case Op::vector:
    case Op::convert: return fmt::format("{}({})", type_name(e.type), arguments(e.args));
    case Op::lane:
      if (e.args.size() == 2) return fmt::format("{}[{}]", tight(e.args[0]), expression(e.args[1]));
      return fmt::format("{}.{}", tight(e.args[0]), std::string_view("xyzw").at(static_cast<std::size_t>(e.value)));
    default: break;
  }
  if (spelling.empty()) throw InternalError("no pass gave a meaning to " + to_text(e));
  if (level_of(e) == Level::tight) return fmt::format("{}({})", spelling, arguments(e.args));
  if (level_of(e) == Level::prefix) return fmt::format("{}{}", spelling, operand(e, 0));
  return fmt::format("{} {} {}", operand(e, 0), spelling, operand(e, 1));
}

}  // namespace kernelc::emit
