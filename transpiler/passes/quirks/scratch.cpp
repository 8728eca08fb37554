#include "passes/quirks/scratch.hpp"

#include <cstdint>
#include <unordered_map>
#include <utility>

#include "ir/build.hpp"
#include "ir/walk.hpp"
#include "passes/legalise/builtins/library.hpp"
#include "passes/mapping/cells.hpp"
#include "passes/quirks/local_arrays.hpp"

namespace kernelc::passes {

using namespace ir;

namespace {

/// The least that OpenGL and WebGPU allow a storage buffer.
constexpr std::int64_t scratch_bytes = std::int64_t{128} << 20;
constexpr std::int64_t word_bytes = 4;
/// Where a driver has no room for all the arrays, it keeps those up to this length.
constexpr int longest_short_array = 256;

/// Counts from 0 in each dispatch. One that has several rows of workgroups has whole rows, and likewise for layers.
Expr group_in_dispatch(Module& module) {
  const Reflection& reflection = module.reflection;
  const bool is_flat = reflection.fixed_groups != 0 || reflection.cells_per_group != 0;
  const int last_axis = is_flat ? 0 : reflection.grid_rank - 1;
  Expr group = builtin_axis(module, Builtin::group_id, last_axis);
  for (int axis = last_axis - 1; axis >= 0; --axis) {
    const int size = reflection.workgroup.at(axis);
    const Expr groups = convert(Type::i32, convert(Type::u32, extent(module, axis) + (size - 1)) / size);
    group = std::move(group) * groups + builtin_axis(module, Builtin::group_id, axis);
  }
  return group;
}

class Scratch {
 public:
  explicit Scratch(Module& module)
      : module_(module), group_size_(module.reflection.workgroup[0] * module.reflection.workgroup[1]) {}

  void run() {
    const Target& target = module_.target;
    const auto functions = functions_from(module_.entry);
    const LocalArrays arrays = local_arrays(functions);
    const bool lacks_room =
        target.quirks.local_array_slots != 0 && total_elements(arrays) > target.quirks.local_array_slots;
    const int longest_kept = lacks_room ? longest_short_array : target.quirks.max_private_array;
    for (const auto& [array, span] : arrays) {
      if (array->storage == Storage::local && longest_kept != 0 && array->element_count() > longest_kept) place(*array);
    }
    if (offsets_.empty()) return;
    bind();
    for (Function* function : functions) {
      for_each_expr(function->body, [&](Expr& e) {
        if (offsets_.contains(e.variable)) e = read(*e.variable, e.args.front());
      });
      rewrite(function->body, [&](Stmt& stmt, Block& out) { write(stmt, out); });
    }
    Expr start = group_in_dispatch(module_) * (words_ * group_size_) +
                 convert(Type::i32, load(module_.builtin(Builtin::local_index)));
    module_.entry->body.insert(module_.entry->body.begin(), assignment(start_, std::move(start)));
  }

 private:
  /// An array for which not even one workgroup has room stays where it is.
  void place(const Variable& array) {
    const int end = words_ + array.element_count() * words_in(array.type);
    if (end * word_bytes * group_size_ <= scratch_bytes) offsets_[&array] = std::exchange(words_, end);
  }

  void bind() {
    Reflection& reflection = module_.reflection;
    start_ = module_.add_variable("scratchStart", Type::i32);
    buffer_ = module_.add_variable("scratch", Type::u32, {0}, Storage::buffer);
    buffer_->is_mutable = true;
    buffer_->index = static_cast<int>(reflection.bindings.size());
    reflection.bindings.push_back({.kind = Binding::Kind::scratch});
    reflection.scratch_bytes = words_ * word_bytes * group_size_;
    reflection.scratch_groups = scratch_bytes / reflection.scratch_bytes;
  }

  /// A workgroup's invocations have their words in turn, so that a GPU fetches theirs together. An array of pairs has
  /// all its low words first.
  Expr word_of(const Variable& array, Expr index, int half) {
    const int first = offsets_.at(&array) + half * array.element_count();
    return element(buffer_, load(start_) + (std::move(index) + first) * group_size_);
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
  int group_size_;
  std::unordered_map<const Variable*, int> offsets_;
  int words_ = 0;  ///< For each invocation.
  Variable* buffer_ = nullptr;
  Variable* start_ = nullptr;
};

}  // namespace

void move_long_arrays_to_scratch(Module& module) {
  const Target& target = module.target;
  // The last binding is kept for the status.
  const bool has_binding = std::ssize(module.reflection.bindings) + 1 < target.limits.max_bindings;
  if (target.stage == Stage::compute && has_binding) Scratch(module).run();
}

}  // namespace kernelc::passes
