#include "passes/legalise/storage.hpp"

#include <fmt/format.h>

#include <bit>
#include <map>
#include <set>

#include "ir/walk.hpp"
#include "passes/legalise/builtins/library.hpp"
#include "passes/legalise/sampling.hpp"

namespace kernelc::passes {

using namespace ir;

namespace {

/// A longer array is filled by a loop.
constexpr int longest_written_fill = 32;

Expr flat_index(Module& module, const Variable& array, std::vector<Expr>& indices) {
  Expr position = std::move(indices.front());
  for (int axis = 1; axis < array.rank(); ++axis)
    position = std::move(position) * module.size(array, axis) + std::move(indices[axis]);
  return position;
}

/// NVIDIA's driver rounds the doubles in a local array to floats, so each element holds a double's two words.
void hold_doubles_as_words(const std::vector<Function*>& functions) {
  const auto to_words = [](Expr& value) { value = builtins::words_of(std::move(value)); };
  const auto retype = [](Expr& e) {
    if (e.op != Op::load || e.type != Type::f64 || !e.variable->is_private() || e.variable->rank() == 0) return false;
    e.type = e.variable->type = Type::wide;
    return true;
  };
  for (Function* function : functions) {
    for_each_expr(function->body, [&](Expr& e) {
      if (retype(e)) e = make(Op::bits_double, Type::f64, list(std::move(e)));
    });
    for_each_stmt(function->body, [&](Stmt& stmt) {
      if (!retype(stmt.target)) return;
      if (!stmt.target.args.empty()) return to_words(stmt.value);
      stmt.value.type = Type::wide;
      std::ranges::for_each(stmt.value.args, to_words);
    });
  }
}

class StorageLowering {
 public:
  explicit StorageLowering(Routines& routines)
      : routines_(routines), module_(routines.module), functions_(functions_from(module_.entry)) {}

  void run() {
    choose_pool();
    std::set<Variable*> reshaped;
    for (Function* function : functions_) {
      for_each_mention(function->body, [&](Expr& e) {
        Variable& array = *e.variable;
        if (e.op == Op::sample) {
          e.variable = bind(Binding::Kind::sampled, array.index, Type::f32);
        } else if (array.storage == Storage::input) {
          read_input(e);
        } else if (array.storage == Storage::output) {
          e.variable = bind(Binding::Kind::output, array.index, array.type);
        } else if (array.storage == Storage::table && array.type == Type::f64) {
          e = read_double_table(array, flat_index(module_, array, e.args));
        } else if (array.is_private() || array.storage == Storage::table) {
          if (!e.args.empty()) e.args = list(safe_index(flat_index(module_, array, e.args)));
          if (array.rank() > 1) reshaped.insert(&array);
        }
      });
    }
    for (Variable* array : reshaped) array->shape = {array->element_count()};
    hold_doubles_as_words(functions_);
    for (Function* function : functions_)
      rewrite(function->body, [&](Stmt& stmt, Block& out) { expand_fill(stmt, out); });
  }

 private:
  [[nodiscard]] bool is_fragment() const { return module_.target.stage == Stage::fragment; }

  /// Mesa 22's llvmpipe may step a loop's counter before an access that is indexed by it. An index that is computed
  /// from the counter is safe.
  Expr safe_index(Expr index) {
    if (!module_.target.quirks.steps_counters_early || index.is_constant()) return index;
    return std::move(index) ^ convert(Type::i32, load(module_.uniform({.kind = Quantity::Kind::zero})));
  }

  /// Where there are more arrays than bindings, the last inputs share one.
  void choose_pool() {
    std::set<int> inputs;
    std::set<std::tuple<Storage, int, Type>> others;
    for (const Function* function : functions_) {
      for_each_mention(function->body, [&](const Expr& e) {
        const Variable& array = *e.variable;
        if (array.storage == Storage::input && e.op == Op::load && !array.is_atomic && array.type != Type::f32x4 &&
            !is_overwritten(array)) {
          inputs.insert(array.index);
        } else if (array.storage == Storage::output ||
                   (array.storage == Storage::input && (e.op != Op::sample || is_fragment()))) {
          others.emplace(array.storage, array.index, array.type);
        }
      });
    }
    // A compute shader may yet need a status buffer.
    const auto room = module_.target.limits.max_bindings - std::ssize(others) - (is_fragment() ? 0 : 1);
    if (room < (inputs.empty() ? 0 : 1)) {
      module_.refuse(
          module_.span,
          fmt::format(
              "this kernel needs more than the device's limit of {} arrays for its outputs, atomics and samples",
              module_.target.limits.max_bindings),
          "put several numbers in one output, as an array");
    }
    if (std::ssize(inputs) > room) pooled_.assign(std::next(inputs.begin(), room - 1), inputs.end());
  }

  [[nodiscard]] bool is_overwritten(const Variable& input) const {
    return module_.reflection.in_place && module_.signature.overwrites == input.index;
  }

  Variable* bind(Binding::Kind kind, int index, Type type) {
    Variable*& variable = bound_[{kind, index, type}];
    if (variable != nullptr) return variable;
    Reflection& reflection = module_.reflection;
    std::string name = kind == Binding::Kind::pool     ? "inputPool"
                       : kind == Binding::Kind::output ? "out_" + reflection.outputs.at(index).name
                                                       : "user_" + reflection.inputs.at(index).name;
    if (type == Type::f32x4) name += "_by4";
    const Storage storage = kind == Binding::Kind::sampled ? Storage::sampled
                            : is_fragment()                ? Storage::texture
                                                           : Storage::buffer;
    variable = module_.add_variable(
        std::move(name), type,
        std::vector<int>(kind == Binding::Kind::sampled ? reflection.inputs.at(index).type.rank : 1), storage);
    variable->index = static_cast<int>(reflection.bindings.size());
    variable->is_atomic = kind == Binding::Kind::input && reflection.inputs.at(index).changed;
    variable->is_mutable = variable->is_atomic || kind == Binding::Kind::output;
    reflection.bindings.push_back(
        {.kind = kind, .index = index, .pooled = kind == Binding::Kind::pool ? pooled_ : std::vector<int>{}});
    return variable;
  }

  [[nodiscard]] bool is_pooled(const Variable& input) const { return std::ranges::count(pooled_, input.index) != 0; }

  Variable* buffer_of(const Variable& input, Type type) {
    if (is_overwritten(input)) return bind(Binding::Kind::output, 0, type);
    return is_pooled(input) ? bind(Binding::Kind::pool, 0, type) : bind(Binding::Kind::input, input.index, type);
  }

  /// `position` is used twice.
  Expr word_at(const Variable& input, Expr position) {
    if (is_pooled(input))
      position =
          load(module_.uniform({.kind = Quantity::Kind::pool_offset, .input = input.index})) + std::move(position);
    Variable* words = buffer_of(input, Type::u32);
    if (!is_fragment()) return element(words, std::move(position));
    const int row = module_.target.limits.texture_row;
    return {.op = Op::texel,
            .type = Type::u32,
            .variable = words,
            .args = list(position % row, position / row),
            .fact = fact_of(Type::u32)};
  }

  Expr decode(const Variable& input, const Expr& i) {
    const Element element = module_.reflection.inputs.at(input.index).type.element;
    const auto bits = static_cast<int>(info(element).bytes) * 8;
    if (bits == 64) {
      Expr low = word_at(input, i * 2);
      if (input.type == Type::u32) return low;
      Expr high = word_at(input, i * 2 + 1);
      if (input.type == Type::wide) {
        return builtins::two_word_operation(
            routines_, make(Op::bits_double, Type::wide, list(builtins::pair(std::move(low), std::move(high)))));
      }
      if (!module_.target.has_doubles()) return builtins::double_to_float(routines_, std::move(high), std::move(low));
      return builtins::double_of(std::move(low), std::move(high));
    }
    if (bits == 32) return element == Element::f32 ? bitcast(Type::f32, word_at(input, i)) : word_at(input, i);
    const int per_word = 32 / bits;
    const int log2_per_word = per_word / 2;
    const Expr whole_word = word_at(input, i >> log2_per_word);
    const Expr shift = (i & (per_word - 1)) * bits;
    if (element == Element::i8 || element == Element::i16)
      return convert(Type::i32, whole_word << (32 - bits - shift)) >> (32 - bits);
    Expr field = (whole_word >> shift) & ((1 << bits) - 1);
    if (element == Element::f16) return builtins::half_to_float(routines_, std::move(field));
    if (element != Element::unorm8) return field;
    return builtins::divide(routines_, convert(input.type, std::move(field)), constant(input.type, 255));
  }

  void read_input(Expr& access) {
    const Variable& input = *access.variable;
    const Element element = module_.reflection.inputs.at(input.index).type.element;
    if (access.op == Op::atomic) {
      access.variable = buffer_of(input, input.type);
      return;
    }
    Expr position = flat_index(module_, input, access.args);
    const bool is_native = !is_fragment() && !is_pooled(input) &&
                           (info(element).bytes == 4 ||
                            (is_float(input.type) && info(element).bytes == 8 && module_.target.has_doubles()));
    const Type stored = input.type == Type::f32x4 || info(element).is_integer ? input.type
                        : element == Element::f32                             ? Type::f32
                                                                              : Type::f64;
    if (is_native) {
      access = convert(input.type, ir::element(buffer_of(input, stored), std::move(position)));
    } else if (position.is_scalar_load() || position.is_constant()) {
      access = convert(input.type, decode(input, position));
    } else {
      access = routines_.call(
          input.name + "_element", input.type, {{"i", std::move(position)}},
          [&](Builder& code, const auto& p) { code.give(convert(input.type, decode(input, p[0]))); }, input.index);
    }
  }

  /// NVIDIA's driver rounds a constant array of doubles to floats, so the table holds their words.
  Expr read_double_table(const Variable& table, Expr position) {
    const auto body = [&](Builder& code, const Routines::Parameters& p) {
      Variable* words = module_.add_variable(table.name, Type::u32, {2 * table.element_count()}, Storage::table);
      for (const double value : table.data) {
        for (const std::uint32_t half : std::bit_cast<std::array<std::uint32_t, 2>>(value)) words->data.push_back(half);
      }
      code.give(builtins::double_of(element(words, p[0] * 2), element(words, p[0] * 2 + 1)));
    };
    return routines_.call(table.name + "_element", Type::f64, {{"i", std::move(position)}}, body, table.id);
  }

  void expand_fill(Stmt& stmt, Block& out) {
    if (stmt.value.op != Op::fill) return out.push_back(std::move(stmt));
    Builder code(module_, out);
    Variable* array = stmt.target.variable;
    const Expr value = code.let("filling", std::move(stmt.value.args[0]));
    const int count = array->element_count();
    if (count <= longest_written_fill)
      return code.add(assignment(array, make(Op::array, value.type, std::vector(count, value))));
    code.count("i", integer(0), integer(count), 1,
               [&](const Expr& i) { code.add(assignment(element(array, safe_index(i)), value, stmt.span)); });
  }

  Routines& routines_;
  Module& module_;
  std::vector<Function*> functions_;
  std::vector<int> pooled_;
  std::map<std::tuple<Binding::Kind, int, Type>, Variable*> bound_;
};

}  // namespace

void lower_storage(Routines& routines) {
  expand_samples(routines);  // It reads inputs, which are lowered next.
  StorageLowering(routines).run();
}

}  // namespace kernelc::passes
