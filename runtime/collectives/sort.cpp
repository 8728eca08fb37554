// Stable sorts: by radix for long rows of words, and otherwise by merging.
#include "collectives/lines.hpp"

namespace kernelc::runtime {

namespace {

bool sorts_by_radix(const Engine& engine, const Lines& rows) {
  return suits_workgroups(engine, rows) && info(rows.array->element).bytes == word_bytes;
}

/// Sorts by each digit in turn, the lowest first. Gives the sorted keys, or the places that they came from.
DeviceArray radix_sort(Engine& engine, const Lines& rows, bool gives_places) {
  constexpr int key_bits = 32;
  constexpr int block = BlockShader::keys_per_block;
  const std::int64_t blocks = divide_up(rows.length, block);
  const std::int64_t counts_in_row = blocks << BlockShader::digit_bits;
  std::vector<DeviceArray> sorted;  // The keys so far, and then any places.
  for (std::int64_t shift = 0; shift < key_bits; shift += BlockShader::digit_bits) {
    std::vector<Operand> operands{sorted.empty() ? *rows.array : sorted.front(), rows.length, shift};
    BlockShader shader{BlockShader::Kind::count_digits, block, rows.array->element};
    auto counts = run_blocks(engine, shader, rows.outer * blocks, rows.outer * counts_in_row, operands);
    DeviceArray offsets =
        running_totals(engine, rows.in(counts.front(), counts_in_row), {.result = Element::i32}, false);

    operands.emplace_back(offsets);
    shader.kind = BlockShader::Kind::place_by_digit;
    shader.gives_places = gives_places;
    shader.has_last_argument = sorted.size() > 1;
    if (shader.has_last_argument) operands.emplace_back(sorted.back());
    sorted = run_blocks(engine, shader, rows.outer * blocks, rows.array->count(), operands);
  }
  return std::move(sorted.back());
}

}  // namespace

DeviceArray argsort_rows(Engine& engine, const Lines& rows) {
  if (sorts_by_radix(engine, rows)) return radix_sort(engine, rows, true);
  const Comparable compared(engine, rows);
  const LibraryOptions options{rows.array->count(), Element::i32, compared.precision};
  DeviceArray places = run_library(engine, "placeInRow", options, {rows.length, rows.values()});
  for (std::int64_t width = 1; width < rows.length; width *= 2)
    places = run_library(engine, "mergeRuns", options, {compared.order, compared.values, rows.length, places, width});
  return places;
}

DeviceArray sort_rows(Engine& engine, const Lines& rows) {
  if (sorts_by_radix(engine, rows)) return radix_sort(engine, rows, false);
  DeviceArray places = argsort_rows(engine, rows);
  return take(engine, rows, places, rows.length);
}

}  // namespace kernelc::runtime
