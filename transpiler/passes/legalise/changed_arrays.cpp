// A GPU stores whole words, and has atomics only for integers. So each array that threads change becomes a flat array
// of what the GPU can change, and each write that it lacks becomes a routine that retries until no other thread has
// come between its read and its write.
//
//   before: atomic min of floats on a[y][x], with v
//   after:  user_a_min(y * user_a_length1 + x, v), which compares and swaps the cell's word
#include "ir/analysis/accesses.hpp"
#include "kernelc/wording.hpp"
#include "passes/legalise/builtins/library.hpp"
#include "passes/legalise/legalise.hpp"

namespace kernelc::passes {
namespace {

class ChangedArray {
 public:
  ChangedArray(Routines& routines, const ArrayUse& use)
      : routines_(routines), module_(routines.module), array_(*use.array), element_(element_of(array_)) {
    const auto needs_words = [&](const ArrayAccess& access) { return !is_native(*access.node); };
    in_words_ = std::ranges::any_of(use.accesses, needs_words);
    cells_ = module_.copy_variable(array_);
    cells_->shape = {array_.element_count()};
    cells_->type = in_words_ ? Type::u32 : held_type();
    cells_->fact = {};
  }

  /// `position` counts elements.
  Expr read(Expr position) {
    if (!in_words_) return convert(array_.type, element(cells_, std::move(position)));
    const auto body = [&](Builder& code, const Routines::Parameters& p) {
      code.give(element_bits() == 64 ? builtins::double_of(element(cells_, p[0] * 2), element(cells_, p[0] * 2 + 1))
                                     : value_in(element(cells_, word_of(p[0])), p[0]));
    };
    return convert(array_.type, routines_.call(array_.name + "_element", held_type(), {{"i", std::move(position)}},
                                               body, array_.id));
  }

  /// For a store, or an atomic whose result nothing uses.
  void write(Builder& code, Atomic kind, Expr position, Expr value, Span span) {
    value = convert(held_type(), std::move(value));
    if (kind == Atomic::store && element_bits() >= 32) return store(code, std::move(position), std::move(value));
    if (!in_words_ && !array_.holds_counts)
      return code.evaluate(atomic(kind, cells_, list(std::move(position), std::move(value))));
    const auto body = [&](Builder& routine, const Routines::Parameters& p) {
      if (!in_words_) return check_count(routine, routine.let("old", atomic(kind, cells_, p)), p[1], span);
      if (element_bits() == 64) return update_under_lock(routine, kind, p[0], p[1]);
      if (element_ == Element::f32 && kind == Atomic::add) return add_by_exchange(routine, p[0], p[1], span);
      compare_and_swap(routine, kind, p[0], p[1]);
    };
    const std::string_view verb = kind == Atomic::store ? "store" : info(commuting_operation(kind).value()).name;
    code.evaluate(routines_.call(fmt::format("{}_{}", array_.name, verb), Type::none,
                                 {{"i", std::move(position)}, {"value", std::move(value)}}, body, array_.id));
  }

  /// For `Atomics`, whose integers need no routine.
  [[nodiscard]] Variable* cells() const { return cells_; }

 private:
  [[nodiscard]] Element element_of(const Variable& array) const {
    if (array.space == AddressSpace::input) return module_.reflection.inputs.at(array.index).type.element;
    return array.type == Type::f32 ? Element::f32 : array.type == Type::u32 ? Element::u32 : Element::i32;
  }

  [[nodiscard]] int element_bits() const { return static_cast<int>(info(element_).bytes) * 8; }

  /// The type of an element as it is stored, whatever the kernel's precision.
  [[nodiscard]] Type held_type() const {
    return info(element_).is_integer ? array_.type : element_ == Element::f32 ? Type::f32 : Type::f64;
  }

  [[nodiscard]] bool is_native(const Expr& access) const {
    if (info(element_).is_integer) return element_bits() == 32;
    // In WGSL, whatever two threads may write must be an atomic integer.
    if (module_.target.dialect == Dialect::wgsl) return false;
    if (access.op != Op::atomic || atomic_kind(access) == Atomic::store) return true;
    const Target::Features& features = module_.target.features;
    return atomic_kind(access) == Atomic::add &&
           (element_ == Element::f32 ? features.float_atomics : features.double_atomics);
  }

  [[nodiscard]] int elements_per_word() const { return 32 / element_bits(); }
  [[nodiscard]] Expr word_of(const Expr& position) const { return position / elements_per_word(); }
  [[nodiscard]] Expr place_in_word(const Expr& position) const { return position & (elements_per_word() - 1); }

  [[nodiscard]] Expr value_in(const Expr& packed, const Expr& position) const {
    if (element_ == Element::f32) return bitcast(Type::f32, packed);
    Expr value = make(Op::unpack, Type::i32, list(packed, place_in_word(position)));
    value.value = static_cast<double>(element_);
    return value;
  }

  /// The word with another value for the element at `position`.
  Expr with_value(Builder& code, const Expr& packed, const Expr& position, Expr value) const {
    if (element_ == Element::f32) return bitcast(Type::u32, std::move(value));
    const Expr shift = code.let("shift", place_in_word(position) * element_bits());
    const Expr mask = word((1U << element_bits()) - 1) << shift;
    return packed ^ ((packed ^ (convert(Type::u32, std::move(value)) << shift)) & mask);
  }

  Expr combined(Builder& code, Atomic kind, Expr old, const Expr& value) {
    if (kind == Atomic::store) return value;
    const Op op = commuting_operation(kind).value();
    old = code.let("old", std::move(old));
    if (!is_bit_operator(op) || !is_float(old.type)) return builtins::expand(routines_, apply(op, old, value));
    const Expr bits = builtins::expand(routines_, make(Op::to_int32, Type::i32, list(old)));
    return convert(old.type, apply(op, bits, convert(Type::i32, value)));
  }

  void store(Builder& code, Expr position, Expr value) {
    if (element_bits() == 64 && in_words_) {
      position = code.let("position", std::move(position));
      const Expr words = code.let("words", builtins::words_of(std::move(value)));
      for (const int half : {0, 1}) code.set(element(cells_, position * 2 + half), lane(words, half));
      return;
    }
    if (in_words_) value = bitcast(Type::u32, std::move(value));
    if (module_.target.dialect != Dialect::wgsl)
      return code.set(element(cells_, std::move(position)), std::move(value));
    code.evaluate(atomic(Atomic::store, cells_, list(std::move(position), std::move(value))));
  }

  void compare_and_swap(Builder& code, Atomic kind, const Expr& position, const Expr& value) {
    const Expr seen = code.var("seen", element(cells_, word_of(position)));
    code.repeat_while(boolean(true), infinity, [&] {
      const Expr wanted =
          code.let("wanted", with_value(code, seen, position, combined(code, kind, value_in(seen, position), value)));
      code.add(break_unless(not_equal(wanted, seen)));
      const Expr found =
          code.let("found", atomic(Atomic::compare_exchange, cells_, list(word_of(position), seen, wanted)));
      code.add(break_unless(not_equal(found, seen)));
      code.set(seen, found);
    });
  }

  /// A thread takes the sum out, leaving 0, and puts it back with its own value. What others have left there meanwhile
  /// is its next value. So every turn makes progress, where of all the threads that compare and swap only one would.
  void add_by_exchange(Builder& code, const Expr& position, const Expr& value, Span span) {
    const Expr carried = code.var("carried", bitcast(Type::u32, value));
    code.repeat_while(not_equal(carried, 0), infinity, [&] {
      const Expr taken =
          bitcast(Type::f32, code.let("taken", atomic(Atomic::exchange, cells_, list(position, word(0)))));
      check_count(code, taken, bitcast(Type::f32, carried), span);
      const Expr sum = code.let("sum", taken + bitcast(Type::f32, carried));
      code.set(carried, atomic(Atomic::exchange, cells_, list(position, bitcast(Type::u32, sum))));
    });
  }

  /// No atomic spans a double's two words. So its high word is a lock, held while it has a NaN that no operation makes.
  /// The holder stays inside the loop until it is done, since the lanes that run in step with it cannot leave before.
  void update_under_lock(Builder& code, Atomic kind, const Expr& position, const Expr& value) {
    constexpr std::uint32_t locked = 0xfff5a5a5;
    const auto swap = [&](int half, Expr with) {
      return atomic(Atomic::exchange, cells_, list(position * 2 + half, std::move(with)));
    };
    const Expr high = code.var("high", word(locked));
    code.repeat_while(equal(high, locked), infinity, [&] {
      code.set(high, swap(1, word(locked)));
      code.when(not_equal(high, locked), [&] {
        code.evaluate(atomic(Atomic::fence, cells_, {}));
        const Expr low = code.let("low", swap(0, word(0)));
        const Expr words =
            code.let("words", builtins::words_of(combined(code, kind, builtins::double_of(low, high), value)));
        code.evaluate(swap(0, lane(words, 0)));
        code.evaluate(atomic(Atomic::fence, cells_, {}));
        code.evaluate(swap(1, lane(words, 1)));
      });
    });
  }

  /// Past 2^24, adding 1 to a float changes nothing, so the count would be wrong by any amount.
  void check_count(Builder& code, const Expr& old, const Expr& added, Span span) {
    if (!array_.holds_counts) return;
    const std::string& name = module_.reflection.inputs.at(array_.index).name;
    code.when(builtins::abs(old) <= f32_whole_max && builtins::abs(old + added) >= f32_whole_max, [&] {
      code.fail(span, fmt::format("a count in '{}' reaches 2^24, where 32-bit floats stop counting", name),
                suggest_element(name, "i32"));
    });
  }

  Routines& routines_;
  Module& module_;
  const Variable& array_;
  Element element_;
  bool in_words_ = false;  ///< Its cells are u32s, which hold the elements' bits.
  Variable* cells_ = nullptr;
};

}  // namespace

void expand_changed_arrays(Routines& routines) {
  Module& module = routines.module;
  std::map<const Variable*, ChangedArray> arrays;
  for (const ArrayUse& use : array_uses(module.entry)) {
    const bool is_kernels = use.array->space == AddressSpace::input || use.array->space == AddressSpace::shared;
    if (use.array->is_atomic && is_kernels) arrays.try_emplace(use.array, routines, use);
  }
  if (arrays.empty()) return;
  rewrite(module.entry, [&](Stmt& stmt, Block& out) {
    for_each_own_expr(stmt, [&](Expr& e) {
      if (e.op == Op::load && arrays.contains(e.variable))
        e = with_fact(arrays.at(e.variable).read(flat_index(module, *e.variable, e.args)), e.fact);
    });
    Builder code(module, out);
    if (stmt.value.op == Op::atomic && arrays.contains(stmt.value.variable)) {
      Expr& e = stmt.value;
      ChangedArray& array = arrays.at(e.variable);
      Expr position = flat_index(module, *e.variable, e.args);
      if (e.is_update) return array.write(code, atomic_kind(e), std::move(position), std::move(e.args.back()), e.span);
      e.args.erase(e.args.begin() + 1, e.args.begin() + e.variable->rank());
      e.args.front() = std::move(position);
      e.variable = array.cells();
    }
    if (!stmt.assigns() || !arrays.contains(stmt.target.variable)) return code.add(std::move(stmt));
    Expr& target = stmt.target;
    if (has_effect(stmt.value)) stmt.value = code.let("value", std::move(stmt.value));
    arrays.at(target.variable)
        .write(code, Atomic::store, flat_index(module, *target.variable, target.args), std::move(stmt.value),
               target.span);
  });
}

}  // namespace kernelc::passes
