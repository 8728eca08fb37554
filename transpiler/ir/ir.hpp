// The IR: structured statements over expression trees. validate() holds every pass to these rules.
//
//  - An expression has no effect, so its operands may be evaluated in any order. The exceptions, an atomic and a call
//    of a function that is not pure, stand only at the root of a statement's value. JavaScript's order of evaluation
//    is therefore the order of the statements.
//  - There are no references and no recursion. Any function may name any variable; the scopes pass finds where each
//    can be declared. No value is read that was not first assigned, and a variable that keeps its value from one turn
//    of a loop to the next is assigned before that loop.
//  - Until the builtins pass, each function has one call, so whatever is learnt about the call holds in the body.
//  - What else may stand in a module depends on its Phase.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <vector>

#include "ir/analysis/fact.hpp"
#include "ir/op.hpp"
#include "kernelc/reflection.hpp"
#include "kernelc/target.hpp"
#include "syntax/source.hpp"

namespace kernelc::ir {

using syntax::Span;

/// `wide` is a whole number in two words, for targets with no doubles; also any pair of words.
enum class Type : std::uint8_t { none, boolean, number, i32, u32, f32, f64, wide, f32x2, f32x3, f32x4, u32x4 };

constexpr bool is_word(Type type) { return type == Type::i32 || type == Type::u32; }
constexpr bool is_float(Type type) { return type == Type::f32 || type == Type::f64; }
constexpr bool is_quad(Type type) { return type == Type::f32x4 || type == Type::u32x4; }

enum class AddressSpace : std::uint8_t {
  local,
  parameter,
  result,   ///< A cell's output.
  table,    ///< A constant array, in Variable::data.
  input,    ///< The host's array, with its own axes.
  uniform,  ///< Variable::quantity.
  thread,   ///< A coordinate of the cell, set before the kernel runs.

  // What the optimiser and the storage pass turn those into.
  global,  ///< A local that several functions name.
  shared,  ///< Among a workgroup.
  output,  ///< Every cell's results, end to end.
  buffer,
  texture,
  sampled,
  attachment,
  builtin,  ///< A Builtin, with its axis as a constant index.
};

enum class Builtin : std::uint8_t { pixel, global_id, group_id, local_index };

struct Variable {
  int id = 0;  ///< Dense, and in order of creation.
  std::string name;
  Type type = Type::number;
  AddressSpace space = AddressSpace::local;
  std::vector<int> shape;     ///< Empty for a scalar. An axis that only the host knows is 0.
  Fact fact;                  ///< Of the values that come from outside: an input's, a table's, a uniform's, a thread's.
  bool is_mutable = false;    ///< It may change after it is first set.
  bool is_atomic = false;     ///< Other threads may change it, as they may any input that the kernel writes.
  bool holds_counts = false;  ///< Floats to which threads only add whole constants, so a sum must not pass 2^24.
  bool is_precise = false;    ///< The driver may not regroup the arithmetic that is assigned to it.
  bool is_raw = false;        ///< A view of an array's words, or of vectors of them, whatever its elements are.
  bool is_window = false;     ///< An input that has only some of its array's rows; see passes/mapping/windows.cpp.
  int index = 0;              ///< Of an input, a binding or an attachment; a thread's axis; a Builtin.
  Quantity quantity;
  std::vector<double> data;

  [[nodiscard]] int rank() const { return static_cast<int>(shape.size()); }
  [[nodiscard]] int element_count() const;
  /// For a uniform: `i < n` then gives i the limit n - 1.
  void make_own_limit() {
    fact.limit = this;
    fact.is_at_limit = true;
  }
  /// Each invocation has its own, and the kernel's code assigns it.
  [[nodiscard]] bool is_private() const {
    return space == AddressSpace::local || space == AddressSpace::parameter || space == AddressSpace::result;
  }
};

struct Function;

struct Expr {
  Op op = Op::any;
  Type type = Type::none;
  bool is_inside = false;  ///< A load or an atomic whose indices need no guard.
  bool is_update = false;  ///< An atomic for `a[i] += v` or its kin. Outside its array it is dropped, as a store is.
  Span span;
  /// A constant's. On a subtraction, it says that this is a whole number's remainder by so much; see remainders.cpp.
  double value = 0;
  Variable* variable = nullptr;
  Function* callee = nullptr;
  std::vector<Expr> args;
  Fact fact;  ///< Set by analyse_ranges(), and kept by later rewrites where they can.

  [[nodiscard]] bool is_constant() const { return op == Op::constant; }
  [[nodiscard]] bool is(double constant) const { return op == Op::constant && value == constant; }
  [[nodiscard]] bool is_scalar_load() const { return op == Op::load && args.empty(); }
  [[nodiscard]] bool exists() const { return op != Op::any || type != Type::none; }
};

inline Atomic atomic_kind(const Expr& e) { return static_cast<Atomic>(e.value); }
inline bool is_whole_array(const Expr& e) { return e.op == Op::array || e.op == Op::fill; }

struct Stmt;
using Block = std::vector<Stmt>;

struct Stmt {
  enum class Kind : std::uint8_t {
    assign,    ///< target = value. The target is a load; with no indices on an array, the whole of it.
    declare,   ///< Likewise, and the variable's scope starts here. Only the scopes pass makes these.
    evaluate,  ///< value
    if_,       ///< value ? body : other
    loop,      ///< while (value) { body; other }. A `continue` goes to `other`.
    break_,
    continue_,
    block,  ///< body, which a `leave` with the same label ends.
    leave,
    return_,  ///< value, if it exists.
    fault,    ///< Fails the run, or logs; the value is an array of the site and its details. The thread goes on.
    barrier,
    discard,
    // Notes from lowering to the check of its copies; see lower/aliases.hpp.
    overwrite,
    share,
  };

  Kind kind = Kind::evaluate;
  bool is_reached = true;   ///< Cleared by analyse_ranges().
  bool starts_for = false;  ///< A declaration that only the loop after it uses.
  bool is_counted = false;  ///< A loop that the optimiser made to count from 0 up to a constant.
  int label = 0;            ///< Names a block, on the block and on each `leave` of it.
  int height = 0;           ///< Of a note: how many levels of arrays and objects it is about.
  Span span;
  Expr target;
  Expr value;
  Block body;
  Block other;
  double max_turns = infinity;  ///< A loop turns at most this often each time that it is entered.

  [[nodiscard]] bool is_jump() const {
    return kind == Kind::break_ || kind == Kind::continue_ || kind == Kind::leave || kind == Kind::return_;
  }
  [[nodiscard]] bool assigns() const { return kind == Kind::assign || kind == Kind::declare; }
};

struct Function {
  std::string name;
  std::vector<Variable*> parameters;
  Variable* result = nullptr;  ///< Stands for the returned value, whose type it has. Null if there is none.
  Block body;
  bool is_pure = false;        ///< A call changes nothing that is named outside it.
  bool is_array_glue = false;  ///< It is one of the array methods, or a function that one calls.
};

/// A tuned invocation runs several cells in step, and cannot tell which one failed. So it only notes that one may have,
/// and then repeats its cells through the plain kernel, which names the thread.
enum class FaultMode : std::uint8_t { report, note, noted };

/// The user's own GLSL.
struct Native {
  std::string name;
  std::string source;
  std::vector<Span> lines;
};

/// How far a module has come, and so what it may hold. validate.cpp has the exact rules.
enum class Phase : std::uint8_t {
  lowered,  ///< One cell's JavaScript, in `boolean`s and `number`s.
  typed,    ///< There is no `number`, and every conversion is explicit.
  mapped,   ///< The entry gives each invocation its cells. The target's own forms then come in, a pass at a time.
  legal,    ///< Only what a printer can spell is left.
};

/// One kernel, compiled for one signature and target. It owns its variables and functions; those that the entry
/// function does not reach are as good as gone.
class Module {
 public:
  Module(const syntax::Sources& sources, const Signature& signature, const Target& target, const Call* call);
  Module(Module&&) = default;

  /// A deep copy, which shares only the sources, the signature, the target and the call.
  [[nodiscard]] Module clone() const;
  /// This module's copy of a variable of the module that it was cloned from.
  Variable* counterpart(const Variable* original) { return original != nullptr ? &variables_[original->id] : nullptr; }

  Variable* add_variable(std::string name, Type type, std::vector<int> shape = {},
                         AddressSpace space = AddressSpace::local);
  /// A local scalar that is assigned more than once.
  Variable* add_mutable(std::string name, Type type);
  Variable* copy_variable(const Variable& original);
  Function* add_function(std::string name) { return &functions_.emplace_back(Function{.name = std::move(name)}); }
  int add_label() { return ++labels_; }
  int add_fault(Span span, std::string message, std::string help = {});

  /// The one variable for a quantity.
  Variable* uniform(const Quantity& quantity);
  Variable* builtin(Builtin which);
  /// A u32 that is 0, which no driver can know.
  Expr hidden_zero();
  /// The length of an axis of any array.
  Expr length(const Variable& array, int axis);
  /// An integer uniform, or its value if the shader assumes just one.
  Expr size(const Quantity& quantity);
  Expr size(const Variable& array, int axis);
  /// Narrows what the shader may take a uniform to be.
  void assume(const Quantity& quantity, double low, double high);

  [[nodiscard]] Type real() const { return signature.precision == Precision::single ? Type::f32 : Type::f64; }
  /// The type of a whole number past 32 bits.
  [[nodiscard]] Type wide() const { return target.has_doubles() ? Type::f64 : Type::wide; }
  [[nodiscard]] std::size_t variable_count() const { return variables_.size(); }
  [[nodiscard]] const std::map<Quantity, Variable*>& uniforms() const { return uniforms_; }
  [[noreturn]] void refuse(Span span, std::string message, std::string help = {}) const;
  void report(Severity severity, Span span, std::string message, std::string help = {});

  const syntax::Sources& sources;
  const Signature& signature;
  const Target& target;
  const Call* call;  ///< A run that the shader must serve, if one is known.

  Phase phase = Phase::lowered;
  Function* kernel = nullptr;  ///< Computes one cell.
  Function* entry = nullptr;   ///< The kernel, until a pass gives each invocation its cells.
  Span span;                   ///< The kernel's.
  std::array<Variable*, 3> thread{};
  std::vector<Variable*> results;    ///< One for each of reflection.outputs.
  std::size_t returned_outputs = 0;  ///< How many of them, from the first, a `return` of the kernel gives.
  Variable* fault_mode = nullptr;    ///< A FaultMode, in a tuned shader that can fail.
  bool tracks_absence = false;       ///< The kernel tests for undefined, so it may mean to read outside an array.
  std::vector<Native> natives;
  Reflection reflection;  ///< Filled in as the passes decide.
  std::vector<Diagnostic> diagnostics;

 private:
  Module(const Module&) = default;

  std::deque<Variable> variables_;
  std::deque<Function> functions_;
  std::map<Quantity, Variable*> uniforms_;
  std::map<Builtin, Variable*> builtins_;
  int labels_ = 0;
};

/// Checks the rules at the top of this file and those of the module's phase, so that a broken pass is named here and
/// not by a driver. Throws InternalError.
void validate(const Module& module, std::string_view pass);

// The text form, for tests and for `--emit ir`.
std::string_view name_of(Type type);
std::string to_text(const Expr& e);
std::string to_text(const Module& module);

}  // namespace kernelc::ir
