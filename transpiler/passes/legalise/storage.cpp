// Arrays become what the target has, and the reflection gets its bindings. An input or output becomes a flat buffer or
// a packed texture, its narrow elements cut out of words. A local array loses all but one axis.
//
//   before: a[y][x]
//   after:  user_a[y * user_a_length1 + x]
#include <bit>
#include <set>

#include "passes/legalise/builtins/library.hpp"
#include "passes/legalise/legalise.hpp"

namespace kernelc::passes {
namespace {

bool holds_vectors(const Variable& array) { return is_quad(array.type) || (array.is_raw && array.type == Type::wide); }

class StorageLowering {
 public:
  explicit StorageLowering(Routines& routines) : routines_(routines), module_(routines.module) {}

  void run() {
    choose_pool();
    std::set<Variable*> reshaped;
    for_each_mention(module_.entry, [&](Expr& e) {
      Variable& array = *e.variable;
      if (e.op == Op::sample) {
        e.variable = bind(Binding::Kind::sampled, array.index, Type::f32);
      } else if (array.space == AddressSpace::input) {
        read_input(e);
      } else if (array.space == AddressSpace::output) {
        e.variable = bind(Binding::Kind::output, array.index, array.type);
      } else if (array.rank() > 1 && (array.is_private() || array.space == AddressSpace::table)) {
        if (!e.args.empty()) e.args = list(flat_index(module_, array, e.args));
        reshaped.insert(&array);
      }
    });
    for_each_expr(module_.entry, [&](Expr& e) {
      if (e.op == Op::unpack) e = convert(e.type, unpack(static_cast<Element>(e.value), e.args[0], e.args[1]));
    });
    for (Variable* array : reshaped) array->shape = {array->element_count()};
  }

 private:
  [[nodiscard]] bool is_fragment() const { return module_.target.stage == Stage::fragment; }

  /// Where there are more arrays than bindings, the last inputs share one.
  void choose_pool() {
    std::set<int> inputs;
    std::set<std::tuple<AddressSpace, int, Type>> others;
    for_each_mention(module_.entry, [&](const Expr& e) {
      const Variable& array = *e.variable;
      const bool is_input = array.space == AddressSpace::input;
      if (is_input && e.op == Op::load && !array.is_atomic && !holds_vectors(array) && !is_overwritten(array)) {
        inputs.insert(array.index);
      } else if (array.space == AddressSpace::output || (is_input && (e.op != Op::sample || is_fragment()))) {
        others.emplace(array.space, array.index, array.type);
      }
    });
    // A compute shader may yet need a status buffer.
    const int limit = module_.target.limits.max_bindings;
    const auto room = limit - std::ssize(others) - std::ssize(module_.reflection.bindings) - (is_fragment() ? 0 : 1);
    if (room < (inputs.empty() ? 0 : 1)) {
      module_.refuse(
          module_.span,
          fmt::format("this kernel needs more than the device's limit of {} arrays to write or to sample", limit),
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
    if (is_quad(type)) name += "_by4";
    if (type == Type::wide && kind == Binding::Kind::input) name += "_by2";
    const AddressSpace storage = kind == Binding::Kind::sampled                   ? AddressSpace::sampled
                                 : is_fragment() || kind == Binding::Kind::texels ? AddressSpace::texture
                                                                                  : AddressSpace::buffer;
    const int rank = kind == Binding::Kind::sampled ? reflection.inputs.at(index).type.rank : 1;
    variable = module_.add_variable(std::move(name), type, std::vector<int>(rank), storage);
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
    return is_fragment() ? texel_at(words, position) : element(words, std::move(position));
  }

  /// A driver cannot see that the position is never negative, so `%` and `/` would cost it more.
  [[nodiscard]] Expr texel_at(Variable* texture, const Expr& position) const {
    const int row = module_.target.limits.texture_row;
    const int log2_row = std::countr_zero(static_cast<unsigned>(row));
    Expr texel = make(Op::texel, texture->type, list(position & (row - 1), position >> log2_row));
    texel.variable = texture;
    return texel;
  }

  Expr decode(const Variable& input, const Expr& i) {
    const Element element = module_.reflection.inputs.at(input.index).type.element;
    const auto bits = static_cast<int>(info(element).bytes) * 8;
    if (bits == 64) {
      Expr low = word_at(input, i * 2);
      if (input.type == Type::u32) return low;
      Expr high = word_at(input, i * 2 + 1);
      if (input.type == Type::wide)
        return builtins::two_word_operation(routines_, make(Op::bits_double, Type::wide, {builtins::pair(low, high)}));
      if (!module_.target.has_doubles()) return builtins::double_to_float(routines_, std::move(high), std::move(low));
      return builtins::double_of(std::move(low), std::move(high));
    }
    if (bits == 32) return element == Element::f32 ? bitcast(Type::f32, word_at(input, i)) : word_at(input, i);
    const int per_word = 32 / bits;
    const int log2_per_word = per_word / 2;
    return unpack(element, word_at(input, i >> log2_per_word), i & (per_word - 1));
  }

  /// The narrow element at this place in a word.
  Expr unpack(Element element, const Expr& packed, const Expr& place) {
    const auto bits = static_cast<int>(info(element).bytes) * 8;
    const Expr shift = place * bits;
    if (element == Element::i8 || element == Element::i16)
      return convert(Type::i32, packed << (32 - bits - shift)) >> (32 - bits);
    // GLSL 3.30 and 4.00 lack this instruction, and a browser's need not keep NaN or the smallest numbers.
    if (element == Element::f16 && module_.target.dialect == Dialect::glsl_430) {
      const Expr halves = make(Op::unpack_halves, Type::f32x2, list(place.is_constant() ? packed : packed >> shift));
      return lane(halves, place.is(1) ? 1 : 0);
    }
    Expr field = (packed >> shift) & ((1 << bits) - 1);
    if (element == Element::f16) return builtins::half_to_float(routines_, std::move(field));
    return element == Element::unorm8 ? over_255(std::move(field)) : field;
  }

  /// Multiplying a byte by the float nearest 1/255 rounds wrongly for half of them, but 3n × (1/765) is right for all.
  Expr over_255(Expr byte) {
    const Type real = module_.real();
    if (real == Type::f32 && module_.target.has_precise()) return convert(real, std::move(byte) * 3) * (1.0 / 765);
    return builtins::divide(routines_, convert(real, std::move(byte)), constant(real, 255));
  }

  Expr vector_at(const Variable& view, Expr position) {
    const Target& target = module_.target;
    if (is_fragment()) {
      Variable* texture = bind(Binding::Kind::texels, view.index, Type::u32x4);
      return routines_.call(
          view.name + "_texel", view.type, {{"i", std::move(position)}},
          [&](Builder& code, const auto& p) { code.give(bitcast(view.type, texel_at(texture, p[0]))); }, view.index);
    }
    if (!is_quad(view.type) || !target.layouts.reads_texels || !target.features.buffer_textures || is_overwritten(view))
      return element(buffer_of(view, view.type), std::move(position));
    Expr texel = make(Op::texel, Type::u32x4, list(std::move(position)));
    texel.variable = bind(Binding::Kind::texels, view.index, Type::u32x4);
    return bitcast(view.type, std::move(texel));
  }

  void read_input(Expr& access) {
    const Variable& input = *access.variable;
    const Element element = module_.reflection.inputs.at(input.index).type.element;
    if (input.is_atomic) {
      access.variable = buffer_of(input, input.type);
      return;
    }
    Expr position = flat_index(module_, input, access.args);
    const bool is_native = !is_fragment() && !is_pooled(input) &&
                           (info(element).bytes == 4 ||
                            (is_float(input.type) && info(element).bytes == 8 && module_.target.has_doubles()));
    const Type stored = info(element).is_integer ? input.type : element == Element::f32 ? Type::f32 : Type::f64;
    if (holds_vectors(input)) {
      access = vector_at(input, std::move(position));
    } else if (input.is_raw) {
      access = word_at(input, std::move(position));
    } else if (is_native) {
      access = convert(input.type, ir::element(buffer_of(input, stored), std::move(position)));
    } else if (position.is_scalar_load() || position.is_constant()) {
      access = convert(input.type, decode(input, position));
    } else {
      access = routines_.call(
          input.name + "_element", input.type, {{"i", std::move(position)}},
          [&](Builder& code, const auto& p) { code.give(convert(input.type, decode(input, p[0]))); }, input.index);
    }
  }

  Routines& routines_;
  Module& module_;
  std::vector<int> pooled_;
  std::map<std::tuple<Binding::Kind, int, Type>, Variable*> bound_;
};

}  // namespace

Expr flat_index(Module& module, const Variable& array, std::vector<Expr>& indices) {
  Expr position = std::move(indices.front());
  for (int axis = 1; axis < array.rank(); ++axis)
    position = std::move(position) * module.size(array, axis) + std::move(indices[axis]);
  return position;
}

void lower_storage(Routines& routines) { StorageLowering(routines).run(); }

}  // namespace kernelc::passes
