// The two shaders of one pass of a radix sort. One counts each block's digits. The other sorts a block by its digits in
// shared memory, so that the keys of one digit leave as a stretch of neighbours.
#include "collectives/blocks.hpp"

namespace kernelc::collectives {
namespace {

constexpr int digit_values = 1 << BlockShader::digit_bits;
constexpr int sorting_lanes = BlockShader::keys_per_block / BlockMain::values_each;
static_assert(digit_values == BlockMain::values_each, "a block's counters take the place of its keys in shared memory");

/// A block of keys. They are moved as words, so that each keeps its bits.
class Keys : public BlockMain {
 public:
  Keys(Module& module, const BlockShader& shader)
      : BlockMain(module, shader, sorting_lanes, Type::u32), element_(shader.element), shift_(add_integer("shift")) {
    values->is_raw = true;
  }

  /// Past the row's end stands a key that sorts last: NaN, or the greatest integer.
  [[nodiscard]] Expr key_at(const Expr& place) {
    const Expr key = code.let("key", read(values, place));
    return select(place < size, key, word(element_ == Element::u32 ? UINT32_MAX : INT32_MAX));
  }

  Expr digit_of(const Expr& key) {
    return code.let("digit", convert(Type::i32, (in_unsigned_order(key) >> shift_) & (digit_values - 1)));
  }

  /// The place of one of this block's digits among the counts.
  [[nodiscard]] Expr count_position(const Expr& digit) const { return (row * digit_values + digit) * blocks + block; }

 private:
  /// A word that orders as the key does. Both zeros give the same, as do all NaNs, so that they keep their order.
  Expr in_unsigned_order(const Expr& key) {
    constexpr std::uint32_t sign = 0x80000000;
    constexpr std::uint32_t infinite = 0x7f800000;
    if (element_ != Element::f32) return element_ == Element::i32 ? key ^ sign : key;
    const Expr magnitude = code.let("magnitude", key & ~sign);
    return select(magnitude > infinite, word(UINT32_MAX), select(key >= sign, sign - magnitude, sign + magnitude));
  }

  Element element_;
  Expr shift_;
};

/// Where each of a lane's keys stands once the block is sorted by their digits. It leaves in `tile`, for each digit and
/// then each lane, the place of the first such key.
std::vector<Expr> rank_in_block(Keys& main, const passes::PaddedArray& tile, const std::vector<Expr>& keys) {
  Builder& code = main.code;
  for (int digit = 0; digit < digit_values; ++digit) code.set(tile[main.striped(digit)], 0);
  std::vector<Expr> counters;
  std::vector<Expr> ranks;
  for (const Expr& key : keys) {
    counters.push_back(tile[code.let("counter", main.digit_of(key) * main.lanes + main.local)]);
    ranks.push_back(code.let("rankInLane", counters.back()));
    code.set(counters.back(), ranks.back() + 1);
  }
  code.barrier();
  std::vector<Expr> counts(digit_values);
  for (int i = 0; i < digit_values; ++i) counts[i] = code.let("count", tile[main.blocked(i)]);
  const std::vector<Expr> before = exclusive_sums(main, counts, word(0));
  for (int i = 0; i < digit_values; ++i) code.set(tile[main.blocked(i)], before[i]);
  code.barrier();
  for (std::size_t i = 0; i < ranks.size(); ++i)
    ranks[i] = code.let("rank", convert(Type::i32, ranks[i] + counters[i]));
  return ranks;
}

}  // namespace

void write_count_digits(Module& module, const BlockShader& shader) {
  // Each digit has a counter in each bank of shared memory, so the lanes of a subgroup never wait for each other.
  constexpr int banks = 32;
  Keys main(module, shader);
  Builder& code = main.code;
  Variable* counts = main.add_output("result", Element::i32, Type::i32);
  Variable* counters = module.add_variable("counters", Type::i32, {digit_values * banks}, AddressSpace::shared);
  counters->is_atomic = true;

  std::vector<Expr> keys(BlockMain::values_each);
  for (int i = 0; i < BlockMain::values_each; ++i) keys[i] = code.let("key", main.read(main.values, main.striped(i)));
  for (int i = 0; i < digit_values * banks / main.lanes; ++i)
    code.evaluate(atomic(Atomic::store, counters, list(main.striped(i), integer(0))));
  code.barrier();
  for (int i = 0; i < BlockMain::values_each; ++i) {
    const Expr counter = main.digit_of(keys[i]) * banks + (main.local & (banks - 1));
    code.evaluate(atomic(Atomic::add, counters, list(counter, convert(Type::i32, main.striped(i) < main.size))));
  }
  code.barrier();
  code.when(main.local < digit_values, [&] {
    Expr count = integer(0);
    for (int bank = 0; bank < banks; ++bank)
      count = std::move(count) + element(counters, main.local * banks + ((main.local + bank) & (banks - 1)));
    code.set(element(counts, main.count_position(main.local)), std::move(count));
  });
}

void write_place_by_digit(Module& module, const BlockShader& shader) {
  Keys main(module, shader);
  Builder& code = main.code;
  Variable* offsets = main.add_array("offsets", Element::i32, Type::i32);
  const passes::PaddedArray tile(module, "tile", Type::u32, shader.block);
  // From a key's place in the sorted block to its position in the array, for each digit.
  Variable* moves = module.add_variable("moves", Type::i32, {digit_values}, AddressSpace::shared);

  const Expr own_digit = main.local & (digit_values - 1);
  const Expr offset = code.let("offset", main.row_start + element(offsets, main.count_position(own_digit)));
  const std::vector<Expr> keys = main.to_blocked(tile, [&](const Expr& place) { return main.key_at(place); });
  code.barrier();
  const std::vector<Expr> ranks = rank_in_block(main, tile, keys);
  code.when(main.local < digit_values,
            [&] { code.set(element(moves, own_digit), offset - convert(Type::i32, tile[own_digit * main.lanes])); });

  const auto sort_in_tile = [&](const std::vector<Expr>& words) {
    code.barrier();
    for (int i = 0; i < BlockMain::values_each; ++i) code.set(tile[ranks[i]], words[i]);
    code.barrier();
  };
  std::vector<Expr> positions(BlockMain::values_each);
  const auto store = [&](Variable* array, int i, const Expr& word) {
    code.when(main.striped(i) < main.size, [&] { code.set(element(array, positions[i]), word); });
  };
  sort_in_tile(keys);
  Variable* sorted = main.add_output("result", shader.element, Type::u32);
  for (int i = 0; i < BlockMain::values_each; ++i) {
    const Expr key = code.let("key", tile[main.striped(i)]);
    positions[i] = code.let("position", element(moves, main.digit_of(key)) + main.striped(i));
    store(sorted, i, key);
  }
  if (!shader.gives_places) return;

  std::vector<Expr> places(BlockMain::values_each);
  if (shader.has_last_argument) {
    Variable* earlier = main.add_array("places", Element::u32, Type::u32);
    code.barrier();
    places = main.to_blocked(tile, [&](const Expr& place) { return main.read(earlier, place); });
  } else {
    for (int i = 0; i < BlockMain::values_each; ++i)
      places[i] = convert(Type::u32, main.block * shader.block + main.blocked(i));
  }
  sort_in_tile(places);
  Variable* moved = main.add_output("places", Element::i32, Type::u32);
  for (int i = 0; i < BlockMain::values_each; ++i) store(moved, i, tile[main.striped(i)]);
}

}  // namespace kernelc::collectives
