// Memory: typed arrays that share their bytes, as code does that takes a float apart.
//
//   const floats = new Float32Array(1), words = new Uint32Array(floats.buffer);
//
// The buffer is an array of 32-bit words. Each typed array on it is a Store of the same variable, which packs and
// unpacks its own elements.
#include "lower/operators.hpp"

namespace kernelc::lower {
namespace {

constexpr const char* words_key = "(words)";

Expr bits(Op op, Expr a, Expr b) { return arithmetic(op, std::move(a), std::move(b)); }

/// Where an element lies in its buffer.
struct Packing {
  explicit Packing(const Cell& cell)
      : width(static_cast<int>(8 * info(cell.store->typed->element).bytes)), word(cell.indices) {
    if (width == 32) return;
    const Expr index = word.back();
    word.back() = arithmetic(Op::to_index, bits(Op::shift_right, index, ir::number(width == 8 ? 2 : 1)));
    shift = bits(Op::bit_and, index, ir::number(width == 8 ? 3 : 1)) * width;
  }

  int width;
  std::vector<Expr> word;
  Expr shift = ir::number(0);
};

}  // namespace

Value Memory::new_buffer(double bytes, Site site) {
  if (std::fmod(bytes, 4) != 0 || bytes < 4)
    refuse(site.node->span, "a shared buffer must be a whole number of 32-bit words", "make it longer");
  const Site words = inference.fresh_site(site);
  return Record{{words_key},
                ir::list_of<Value>(new_array(static_cast<int>(bytes / 4), script::typed_array_named("Uint32Array"),
                                             scalar(ir::number(0)), words))};
}

Value Memory::buffer_of(const Value& array, Site site) {
  const Cell* cell = array.is<Array>() ? array.parts().front().as<Cell>() : nullptr;
  if (cell == nullptr || cell->store->typed == nullptr || !cell->indices.empty() ||
      !cell->store->variable->is_private()) {
    refuse(site.node->span, "only a typed array that the kernel has made, and keeps in a const, has a buffer here",
           "put the value in one first, as in const floats = new Float32Array(1)");
  }
  if (!cell->store->is_packed) {
    const Finding packed{Finding::packed, cell->store->site};
    if (!inference.holds(packed)) inference.learn(packed);
    refuse(site.node->span, "this typed array is a copy, whose buffer is not that of the original",
           "keep the array in a const");
  }
  return Record{{words_key}, ir::list_of<Value>(array)};
}

std::optional<Value> Memory::view_of_buffer(const Value& buffer, const TypedArray& type, Span span) {
  const Value* words = buffer.is<Record>() ? buffer.as<Record>()->field(words_key) : nullptr;
  if (words == nullptr) return std::nullopt;
  const auto bytes = static_cast<double>(info(type.element).bytes);
  if (bytes > 4)
    refuse(span, "a Float64Array cannot share its buffer in a kernel", "use a Float32Array and its 32 bits");
  Store store = *innermost_cell(*words)->store;
  store.typed = &type;
  store.is_packed = true;
  store.is_unnamed = false;
  const auto length = 4 * store.variable->shape.back() / bytes;
  return array_of(ir::number(length), cell_of(std::move(store)));
}

Expr Memory::read_packed(const Cell& cell, Span span) {
  const TypedArray& type = *cell.store->typed;
  const Packing packing(cell);
  Expr value = bits(Op::shift_right_unsigned, read(cell.store->variable, packing.word, span), packing.shift);
  value = type.element == Element::f32 ? scalar(code.let("asFloat", ir::bitcast(Type::f32, std::move(value)))).expr
                                       : to_element({.element = type.element}, std::move(value), code);
  return module.signature.bounds == Bounds::nan ? ir::select(is_inside(cell), std::move(value), undefined().expr)
                                                : value;
}

void Memory::write_packed(const Cell& place, Expr value, Span span) {
  Cell cell = place;
  for (Expr& index : cell.indices) index = settle(std::move(index), "index");
  const Packing packing(cell);
  const Expr word = read(cell.store->variable, packing.word, span);
  if (cell.store->typed->element == Element::f32)
    value = scalar(code.let("bits", ir::bitcast(Type::u32, std::move(value)))).expr;
  if (packing.width < 32) {
    const Expr mask = settle(bits(Op::shift_left, ir::number((1 << packing.width) - 1), packing.shift), "mask");
    value = (word & arithmetic(Op::bit_not, mask)) | (bits(Op::shift_left, std::move(value), packing.shift) & mask);
  }
  code.add(ir::assignment(word, bits(Op::shift_right_unsigned, std::move(value), ir::number(0)), span));
}

}  // namespace kernelc::lower
