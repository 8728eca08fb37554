// Makes IR. The operators let a pass write the code that it generates much as that code will read.
#pragma once

#include "ir/walk.hpp"

namespace kernelc::ir {

/// Rounds or wraps the value to the type.
Expr constant(Type type, double value);
inline Expr number(double value) { return constant(Type::number, value); }
inline Expr integer(std::int64_t value) { return constant(Type::i32, static_cast<double>(value)); }
inline Expr word(std::uint32_t value) { return constant(Type::u32, value); }
inline Expr boolean(bool value) { return constant(Type::boolean, value ? 1 : 0); }
inline Expr mode_constant(FaultMode mode) { return integer(static_cast<int>(mode)); }
inline Expr any(Type type) { return {.op = Op::any, .type = type}; }

/// All that a type can hold.
Fact fact_of(Type type);
/// What is still known of a value in that type. A wrapped word no longer has the range of the number that it stands
/// for.
Fact stored_in(Type type, const Fact& fact);
/// The word that holds every value, an i32 where both do; `otherwise` if neither does.
Type narrowest_word(const Fact& fact, Type otherwise);

/// Moves its arguments into a vector, which a braced list would copy.
template <typename T, typename... Items>
std::vector<T> list_of(Items... items) {
  std::vector<T> result;
  result.reserve(sizeof...(items));
  (result.push_back(std::move(items)), ...);
  return result;
}

template <typename... Exprs>
std::vector<Expr> list(Exprs... exprs) {
  return list_of<Expr>(std::move(exprs)...);
}

/// Folds constants, and drops an operation that cannot change its operand. Float arithmetic is left to the GPU.
Expr simplified(Expr expr);
Expr make(Op op, Type type, std::vector<Expr> args, Span span = {});

Expr load(Variable* variable, std::vector<Expr> indices = {}, Span span = {});
/// A load that needs no guard.
Expr element(Variable* array, Expr index);
Expr call(Function* callee, std::vector<Expr> args, Span span = {});
/// An atomic whose index, the first operand, needs no guard.
Expr atomic(Atomic kind, Variable* array, std::vector<Expr> operands);
Expr select(Expr condition, Expr yes, Expr no);
Expr convert(Type type, Expr value);
inline Expr bitcast(Type type, Expr value) { return make(Op::bitcast, type, list(std::move(value))); }
Expr lane(Expr vector, int which);
inline Expr with_fact(Expr value, const Fact& fact) {
  value.fact = fact;
  return value;
}
/// An operation whose result has its operands' type.
Expr apply(Op op, Expr a);
Expr apply(Op op, Expr a, Expr b);

/// An expression, or a C++ number that takes the type of the other operand.
struct Operand {
  Operand(Expr expr) : expr(std::move(expr)) {}                     // NOLINT(google-explicit-constructor)
  Operand(double value) : expr(number(value)), is_literal(true) {}  // NOLINT(google-explicit-constructor)

  Expr expr;
  bool is_literal = false;
};

Expr binary(Op op, Operand a, Operand b);

inline Expr operator+(Operand a, Operand b) { return binary(Op::add, std::move(a), std::move(b)); }
inline Expr operator-(Operand a, Operand b) { return binary(Op::subtract, std::move(a), std::move(b)); }
inline Expr operator*(Operand a, Operand b) { return binary(Op::multiply, std::move(a), std::move(b)); }
inline Expr operator/(Operand a, Operand b) { return binary(Op::divide, std::move(a), std::move(b)); }
inline Expr operator%(Operand a, Operand b) { return binary(Op::remainder, std::move(a), std::move(b)); }
inline Expr operator&(Operand a, Operand b) { return binary(Op::bit_and, std::move(a), std::move(b)); }
inline Expr operator|(Operand a, Operand b) { return binary(Op::bit_or, std::move(a), std::move(b)); }
inline Expr operator^(Operand a, Operand b) { return binary(Op::bit_xor, std::move(a), std::move(b)); }
inline Expr operator<(Operand a, Operand b) { return binary(Op::less, std::move(a), std::move(b)); }
inline Expr operator<=(Operand a, Operand b) { return binary(Op::less_equal, std::move(a), std::move(b)); }
inline Expr operator>(Operand a, Operand b) { return binary(Op::greater, std::move(a), std::move(b)); }
inline Expr operator>=(Operand a, Operand b) { return binary(Op::greater_equal, std::move(a), std::move(b)); }
inline Expr equal(Operand a, Operand b) { return binary(Op::equal, std::move(a), std::move(b)); }
inline Expr not_equal(Operand a, Operand b) { return binary(Op::not_equal, std::move(a), std::move(b)); }
inline Expr minimum(Operand a, Operand b) { return binary(Op::min, std::move(a), std::move(b)); }
inline Expr maximum(Operand a, Operand b) { return binary(Op::max, std::move(a), std::move(b)); }
inline Expr operator&&(Expr a, Expr b) { return apply(Op::and_, std::move(a), std::move(b)); }
inline Expr operator||(Expr a, Expr b) { return apply(Op::or_, std::move(a), std::move(b)); }
inline Expr operator!(Expr a) { return apply(Op::not_, std::move(a)); }
inline Expr operator-(Expr a) { return apply(Op::negate, std::move(a)); }
/// The count is a u32, as WGSL requires.
inline Expr shift_count(Operand count) { return convert(Type::u32, std::move(count.expr)); }
inline Expr operator<<(Expr a, Operand n) { return apply(Op::shift_left, std::move(a), shift_count(std::move(n))); }
inline Expr operator>>(Expr a, Operand n) { return apply(Op::shift_right, std::move(a), shift_count(std::move(n))); }

Stmt assignment(Expr target, Expr value, Span span = {});
Stmt assignment(Variable* target, Expr value, Span span = {});
Stmt branch(Expr condition, Block yes, Block no = {}, Span span = {});
Stmt statement(Stmt::Kind kind, Expr value = {}, Span span = {});
inline Stmt labelled(int id, Block body) { return {.kind = Stmt::Kind::block, .label = id, .body = std::move(body)}; }
inline Stmt leave(int label, Span span = {}) { return {.kind = Stmt::Kind::leave, .label = label, .span = span}; }
Stmt fault(Expr site, Expr detail);
Stmt break_unless(Expr condition);
inline Block block_of(Stmt stmt) { return list_of<Stmt>(std::move(stmt)); }
inline void append(Block& block, Block more) { std::ranges::move(more, std::back_inserter(block)); }
inline void prepend(Block& block, Stmt first) { block.insert(block.begin(), std::move(first)); }

/// Appends statements to a block.
class Builder {
 public:
  using Body = std::function<void()>;

  Builder(Module& module, Block& block) : module(module), block_(&block) {}

  void add(Stmt stmt) { block_->push_back(std::move(stmt)); }
  void add(Block more) { append(*block_, std::move(more)); }
  /// Names a value, unless it is a constant or has a name already.
  Expr let(std::string name, Expr value);
  /// A variable, for set() to change.
  Expr var(std::string name, Expr value);
  void set(Expr target, Operand value);
  void when(Expr condition, const Body& yes, const Body& no = {});
  void give(Expr value = {}) { add(statement(Stmt::Kind::return_, std::move(value))); }
  void give_if(Expr condition, Expr value = {});
  void evaluate(Expr value) { add(statement(Stmt::Kind::evaluate, std::move(value))); }
  /// Fails the run, with this message at this place.
  void fail(Span span, std::string message, std::string help = {});
  void barrier() { add(statement(Stmt::Kind::barrier)); }
  void repeat_while(Expr condition, double max_turns, const Body& body);
  /// for (name = first; name < end; name += step)
  void count(std::string name, Expr first, Expr end, int step, const std::function<void(const Expr&)>& body);

  /// What `body` adds, as a block of its own.
  Block collect(const Body& body);
  [[nodiscard]] Block& block() const { return *block_; }

  Module& module;

 private:
  Block* block_;
};

/// Lets `insert` add statements before each one, inner ones first. It may change that one too.
template <typename Code>
void insert_before_each(Module& module, Code& where, const std::function<void(Stmt&, Builder&)>& insert) {
  rewrite(where, [&](Stmt& stmt, Block& out) {
    Builder code(module, out);
    insert(stmt, code);
    code.add(std::move(stmt));
  });
}

}  // namespace kernelc::ir
