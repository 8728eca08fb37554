#include "collectives/lines.hpp"

#include <cfloat>
#include <cmath>

namespace kernelc::runtime {

namespace {

constexpr int least_block = 1024;
/// The chunk of a long line whose elements lie apart. With 16, the partial results would cost an eighth of the time.
constexpr int long_chunk_size = 64;

bool has_doubles(const Engine& engine) { return engine.capabilities.target.has_doubles(); }

/// The type in which a workgroup adds or compares.
Element computed_element(const Lines& lines, const Fold& fold) {
  return gives_position(fold.kind) ? lines.array->element : fold.result;
}

DeviceArray best_of_chunks(Engine& engine, const Lines& lines, Reduce kind, const Lines* winners) {
  const Comparable compared(engine, lines);
  const Operand greatest(kind == Reduce::argmax ? 1 : 0, ScalarType::boolean);
  std::vector<Operand> operands{compared.order, compared.values, lines.length, lines.step, greatest};
  if (winners != nullptr) operands.insert(operands.end(), {winners->length, winners->values()});
  const std::int64_t chunks = divide_up(winners != nullptr ? winners->length : lines.length, chunk_size);
  return run_library(engine, winners != nullptr ? "laterRound" : "firstRound",
                     {lines.count() * chunks, Element::i32, compared.precision}, operands);
}

}  // namespace

bool suits_workgroups(const Engine& engine, const Lines& lines) {
  return engine.capabilities.target.stage == Stage::compute && lines.step == 1 && lines.length > least_block / 4;
}

bool needs_check(const Lines& lines, const Fold& fold, std::int64_t terms) {
  if (fold.must_be_exact == nullptr || fold.kind != Reduce::sum || fold.result != Element::i53) return false;
  const ElementInfo& element = info(lines.array->element);
  if (!element.is_integer && lines.whole_bits == 0) return true;
  const double largest = element.is_integer ? element.high + 1 : std::exp2(lines.whole_bits);
  return largest * static_cast<double>(terms) > std::exp2(DBL_MANT_DIG);
}

int block_size(const Engine& engine, const Lines& lines, const Fold& fold, int most) {
  const auto is_native = [&](Element element) { return info(element).bytes <= word_bytes || has_doubles(engine); };
  const bool can = suits_workgroups(engine, lines) && is_native(lines.array->element) &&
                   is_native(computed_element(lines, fold)) && !needs_check(lines, fold, most);
  return !can ? chunk_size : lines.length < most ? least_block : most;
}

DeviceArray fold_blocks(Engine& engine, const Lines& lines, const Fold& fold, int block) {
  const std::int64_t blocks = lines.count() * divide_up(lines.length, block);
  if (block >= least_block) {
    const BlockShader shader{BlockShader::Kind::reduce, block, lines.array->element, computed_element(lines, fold),
                             fold.kind};
    return std::move(run_blocks(engine, shader, blocks, blocks, {lines.values(), lines.length}).front());
  }
  if (gives_position(fold.kind)) return best_of_chunks(engine, lines, fold.kind, nullptr);
  std::string_view combiner = needs_check(lines, fold, block) ? "addExactly" : "add";
  if (fold.kind != Reduce::sum) combiner = fold.kind == Reduce::min ? "min" : "max";
  return run_library(engine, block == chunk_size ? "fold16" : "fold64",
                     {.threads = blocks, .result = fold.result, .caller = fold.must_be_exact},
                     {combiner, lines.values(), lines.length, lines.step});
}

DeviceArray reduce_lines(Engine& engine, const Lines& lines, const Fold& fold) {
  if (fold.kind != Reduce::sum && !gives_position(fold.kind) && fold.result == Element::f64 && !has_doubles(engine)) {
    DeviceArray places = reduce_lines(engine, lines, {fold.kind == Reduce::min ? Reduce::argmin : Reduce::argmax});
    return take(engine, lines, places, 1);
  }
  constexpr int largest_block = 8192;
  int block = block_size(engine, lines, fold, largest_block);
  // The longer kernel takes longer to compile, so a small array does without it.
  const bool is_large = lines.length >= long_chunk_size && lines.array->count() >= (1 << 22);
  if (block == chunk_size && is_large && fold.result == Element::f32 && !gives_position(fold.kind))
    block = long_chunk_size;

  DeviceArray partials = fold_blocks(engine, lines, fold, block);
  std::int64_t left = divide_up(lines.length, block);
  if (!gives_position(fold.kind))
    return left == 1 ? std::move(partials) : reduce_lines(engine, lines.in(partials, left), fold);
  for (; left > 1; left = divide_up(left, chunk_size)) {
    const Lines winners = lines.in(partials, left);
    partials = best_of_chunks(engine, lines, fold.kind, &winners);
  }
  return partials;
}

Comparable::Comparable(const Engine& engine, const Lines& lines) : order("numbers"), values(lines.values()) {
  if (lines.array->element != Element::f64) return;
  if (has_doubles(engine)) {
    precision = Precision::double_;
  } else {
    order = {"words"};
    values = {*lines.array, Element::u32, {lines.array->count(), 2}};
  }
}

DeviceArray take(Engine& engine, const Lines& lines, DeviceArray& places, std::int64_t count) {
  const auto words = static_cast<std::int64_t>(info(lines.array->element).bytes / word_bytes);
  const Operand source(*lines.array, Element::u32, {lines.array->count() * words});
  return run_library(engine, "take", {lines.count() * count * words, Element::u32},
                     {source, lines.length, lines.step * words, places, count, words / 2});
}

}  // namespace kernelc::runtime
