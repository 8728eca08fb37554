#include "passes/scratch.hpp"

#include <cstdint>
#include <unordered_map>
#include <utility>

#include "ir/build.hpp"
#include "ir/walk.hpp"
#include "passes/builtins/library.hpp"
#include "passes/cells.hpp"

namespace kernelc::passes {

using namespace ir;

namespace {

/// The least that OpenGL and WebGPU allow a storage buffer.
constexpr std::int64_t scratch_bytes = std::int64_t{128} << 20;
constexpr std::int64_t word_bytes = 4;

int words_in(Type element) { return element == Type::wide ? 2 : 1; }

Expr to_word(Expr value) {
  if (value.type == Type::boolean) return select(std::move(value), word(1), word(0));
  return value.type == Type::f32 ? bitcast(Type::u32, std::move(value)) : convert(Type::u32, std::move(value));
}

Expr from_word(Type type, Expr bits) {
  if (type == Type::boolean) return not_equal(std::move(bits), 0);
  return type == Type::f32 ? bitcast(type, std::move(bits)) : convert(type, std::move(bits));
}

/// Counts from 0 in each dispatch. One that has several rows of workgroups has whole rows, and likewise for layers.
Expr invocation_number(Module& module) {
  const Reflection& reflection = module.reflection;
  const bool is_flat = reflection.fixed_groups != 0 || reflection.cells_per_group != 0;
  const int last_axis = is_flat ? 0 : reflection.grid_rank - 1;
  Expr group = builtin_axis(module, Builtin::group_id, last_axis);
  for (int axis = last_axis - 1; axis >= 0; --axis) {
    const int size = reflection.workgroup.at(axis);
    const Expr groups = convert(Type::i32, convert(Type::u32, extent(module, axis) + (size - 1)) / size);
    group = std::move(group) * groups + builtin_axis(module, Builtin::group_id, axis);
  }
  return std::move(group) * (reflection.workgroup[0] * reflection.workgroup[1]) +
         convert(Type::i32, load(module.builtin(Builtin::local_index)));
}

class Scratch {
 public:
  explicit Scratch(Module& module)
      : module_(module),
        group_bytes_per_word_(word_bytes * module.reflection.workgroup[0] * module.reflection.workgroup[1]) {}

  void run() {
    const auto functions = functions_from(module_.entry);
    for (const Function* function : functions)
      for_each_mention(function->body, [&](const Expr& e) { place(*e.variable); });
    if (offsets_.empty()) return;
    bind();
    for (Function* function : functions) {
      for_each_expr(function->body, [&](Expr& e) {
        if (offsets_.contains(e.variable)) e = read(*e.variable, e.args.front());
      });
      rewrite(function->body, [&](Stmt& stmt, Block& out) { write(stmt, out); });
    }
    module_.entry->body.insert(module_.entry->body.begin(), assignment(start_, invocation_number(module_) * words_));
  }

 private:
  /// An array for which not even one workgroup has room stays where it is.
  void place(const Variable& array) {
    if (array.storage != Storage::local || array.element_count() <= module_.target.max_private_array) return;
    const int end = words_ + array.element_count() * words_in(array.type);
    if (end * group_bytes_per_word_ <= scratch_bytes && offsets_.try_emplace(&array, words_).second) words_ = end;
  }

  void bind() {
    Reflection& reflection = module_.reflection;
    start_ = module_.add_variable("scratchStart", Type::i32);
    buffer_ = module_.add_variable("scratch", Type::u32, {0}, Storage::buffer);
    buffer_->is_mutable = true;
    buffer_->index = static_cast<int>(reflection.bindings.size());
    reflection.bindings.push_back({.kind = Binding::Kind::scratch});
    reflection.scratch_bytes = words_ * group_bytes_per_word_;
    reflection.scratch_groups = scratch_bytes / reflection.scratch_bytes;
  }

  /// An array of pairs has all its low words first.
  Expr word_of(const Variable& array, Expr index, int half) {
    return element(buffer_, load(start_) + (offsets_.at(&array) + half * array.element_count()) + std::move(index));
  }

  Expr read(const Variable& array, const Expr& index) {
    if (array.type != Type::wide) return from_word(array.type, word_of(array, index, 0));
    return builtins::pair(word_of(array, index, 0), word_of(array, index, 1));
  }

  void store(Builder& code, const Variable& array, Expr index, Expr value) {
    if (array.type != Type::wide) return code.set(word_of(array, std::move(index), 0), to_word(std::move(value)));
    index = code.let("index", std::move(index));
    value = code.let("value", std::move(value));
    for (const int half : {0, 1}) code.set(word_of(array, index, half), lane(value, half));
  }

  void write(Stmt& stmt, Block& out) {
    if (!offsets_.contains(stmt.target.variable)) return out.push_back(std::move(stmt));
    const Variable& array = *stmt.target.variable;
    Builder code(module_, out);
    if (has_effect(stmt.value)) stmt.value = code.let("value", std::move(stmt.value));
    if (!stmt.target.args.empty())
      return store(code, array, std::move(stmt.target.args.front()), std::move(stmt.value));
    // A whole array is given a list of its elements, or nothing where its life starts.
    for (int i = 0; i < std::ssize(stmt.value.args); ++i) store(code, array, integer(i), std::move(stmt.value.args[i]));
  }

  Module& module_;
  std::int64_t group_bytes_per_word_;
  std::unordered_map<const Variable*, int> offsets_;
  int words_ = 0;  ///< For each invocation.
  Variable* buffer_ = nullptr;
  Variable* start_ = nullptr;
};

}  // namespace

void move_long_arrays_to_scratch(Module& module) {
  const Target& target = module.target;
  // The last binding is kept for the status.
  const bool has_binding = std::ssize(module.reflection.bindings) + 1 < target.max_bindings;
  if (target.stage == Stage::compute && target.max_private_array != 0 && has_binding) Scratch(module).run();
}

}  // namespace kernelc::passes
