// Writes the IR of a BlockShader. These have no kernel, and so start where a kernel's mapping ends.
#pragma once

#include "kernelc/collective.hpp"
#include "passes/mapping/workgroup_fold.hpp"

namespace kernelc::collectives {

using namespace ir;

/// The `main` of a block shader, with the workgroup's place in the array worked out.
class BlockMain {
 public:
  /// Values that a lane of a scan or a sort holds in registers.
  static constexpr int values_each = 16;

  /// The array's elements are read as `type`.
  BlockMain(Module& module, const BlockShader& shader, int lane_count, Type type);

  // These declare the next argument or output.
  Variable* add_array(const std::string& name, Element element, Type type);
  Expr add_integer(const std::string& name);
  Variable* add_output(const std::string& name, Element element, Type type);

  /// The place in the block of a lane's value number `i`, where neighbouring lanes have neighbouring values. Memory is
  /// read and written in this order.
  [[nodiscard]] Expr striped(int i) const { return local + i * lanes; }
  /// The same where each lane has a run of neighbouring values.
  [[nodiscard]] Expr blocked(int i) const { return local * values_each + i; }
  /// The element at a place in the block. Past the row's end, that is the row's last.
  [[nodiscard]] Expr read(Variable* array, const Expr& place) const;
  /// Moves each lane's values from striped places to blocked ones, through `tile`.
  std::vector<Expr> to_blocked(const passes::PaddedArray& tile, const std::function<Expr(const Expr& place)>& value_at);

  Builder code;
  int lanes;
  Variable* values;
  Expr length;     ///< Of a row.
  Expr local;      ///< The lane's number.
  Expr group;      ///< The block's number in the array.
  Expr blocks;     ///< In a row.
  Expr row;        ///< Its number.
  Expr block;      ///< The block's number in its row.
  Expr row_start;  ///< The position in the array of the row's first element.
  Expr start;      ///< Likewise, of the block's.
  Expr size;       ///< The elements of the row from there on, which may be more or fewer than a block's.
};

/// The machine type of a sum or a comparison of these elements.
Type type_for(Element computed);

/// For each of a lane's values, `start` plus all the values before it in the block. Lanes are in blocked order.
std::vector<Expr> exclusive_sums(BlockMain& main, const std::vector<Expr>& values, Expr start);

void write_reduce(Module& module, const BlockShader& shader);
void write_scan(Module& module, const BlockShader& shader);
void write_count_digits(Module& module, const BlockShader& shader);
void write_place_by_digit(Module& module, const BlockShader& shader);

/// Calls the one of those four that the shader's kind names.
void write_block_shader(Module& module, const BlockShader& shader);

}  // namespace kernelc::collectives
