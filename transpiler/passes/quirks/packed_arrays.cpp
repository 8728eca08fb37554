#include "passes/quirks/packed_arrays.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cstdint>
#include <iterator>
#include <map>
#include <utility>
#include <vector>

#include "ir/walk.hpp"
#include "passes/legalise/builtins/library.hpp"
#include "passes/quirks/local_arrays.hpp"

namespace kernelc::passes {

using namespace ir;

namespace {

/// This leaves registers for the rest of a large shader.
constexpr int most_plain_elements = 3500;
/// A shorter array may be kept in the GPU's real registers.
constexpr int shortest_packed = 64;
constexpr int lanes = 4;

std::vector<double> words_of_table(const Variable& table) {
  std::vector<double> words;
  for (const double value : table.data) {
    if (table.type == Type::wide) {
      const Expr pair = builtins::two_word_constant(value);
      for (const Expr& half : pair.args) words.push_back(half.value);
    } else {
      words.push_back(table.type == Type::f32 ? std::bit_cast<std::uint32_t>(static_cast<float>(value)) : value);
    }
  }
  return words;
}

class Packer {
 public:
  explicit Packer(Routines& routines) : routines_(routines) {}

  /// Gives the packed array's length.
  int add(const Variable& array) {
    const int length = (array.element_count() * words_in(array.type) + lanes - 1) / lanes;
    Variable* packed = packed_[&array] =
        routines_.module.add_variable(array.name, Type::u32x4, {length}, array.storage);
    if (array.storage == Storage::table) {
      packed->data = words_of_table(array);
      packed->data.resize(std::size_t{lanes} * length);
    }
    return length;
  }

  void rewrite_accesses(Block& code) {
    for_each_expr(code, [&](Expr& e) {
      if (packed_.contains(e.variable)) e = read(*e.variable, std::move(e.args[0]));
    });
    rewrite(code, [&](Stmt& stmt, Block& out) {
      if (!packed_.contains(stmt.target.variable)) return out.push_back(std::move(stmt));
      const Variable& array = *stmt.target.variable;
      Builder builder(routines_.module, out);
      if (has_effect(stmt.value)) stmt.value = builder.let("value", std::move(stmt.value));
      if (!stmt.target.args.empty())
        return builder.evaluate(write(array, std::move(stmt.target.args[0]), std::move(stmt.value)));
      // A whole array is given a list of its elements, or nothing where its life starts.
      for (int i = 0; i < std::ssize(stmt.value.args); ++i)
        builder.evaluate(write(array, integer(i), std::move(stmt.value.args[i])));
    });
  }

 private:
  Expr read(const Variable& array, Expr index) {
    const auto body = [&](Builder& code, const Routines::Parameters& p) {
      const Expr first = code.let("first", p[0] * words_in(array.type));
      const Expr four = code.let("four", element(packed_.at(&array), first >> 2));
      const auto word_at = [&](int offset) { return make(Op::lane, Type::u32, list(four, (first & 3) + offset)); };
      code.give(array.type == Type::wide ? builtins::pair(word_at(0), word_at(1)) : from_word(array.type, word_at(0)));
    };
    return routines_.call(array.name + "_get", array.type, {{"i", std::move(index)}}, body, array.id);
  }

  Expr write(const Variable& array, Expr index, Expr value) {
    const auto body = [&](Builder& code, const Routines::Parameters& p) {
      const int words = words_in(array.type);
      const Expr first = code.let("first", p[0] * words);
      const Expr place = element(packed_.at(&array), first >> 2);
      const Expr four = code.let("four", place);
      std::vector<Expr> changed(lanes);
      for (int i = 0; i < lanes; ++i) {
        changed[i] =
            select(equal(first & 3, i - i % words), words == 2 ? lane(p[1], i % 2) : to_word(p[1]), lane(four, i));
      }
      code.set(place, make(Op::vector, Type::u32x4, std::move(changed)));
    };
    return routines_.call(array.name + "_set", Type::none, {{"i", std::move(index)}, {"value", std::move(value)}}, body,
                          array.id);
  }

  Routines& routines_;
  std::map<const Variable*, Variable*> packed_;
};

}  // namespace

void pack_long_arrays(Routines& routines) {
  Module& module = routines.module;
  const auto functions = functions_from(module.entry);
  const LocalArrays arrays = local_arrays(functions);
  if (total_elements(arrays) <= most_plain_elements) return;

  Packer packer(routines);
  const int limit = module.target.quirks.local_array_slots;
  const bool is_page = module.target.is_for_page;
  int slots = 0;
  for (const auto& [array, span] : arrays) {
    slots += array->element_count() < shortest_packed ? array->element_count() : packer.add(*array);
    if (limit == 0 || slots <= limit) continue;
    module.refuse(span.known() ? span : module.span,
                  fmt::format("this array brings the local arrays to {} bytes, and {} has room for {}",
                              slots * lanes * 4, is_page ? "WebGL" : "this driver", limit * lanes * 4),
                  module.target.stage == Stage::fragment && !is_page ? "use the compute back end, or smaller arrays"
                                                                     : "use fewer arrays, or smaller ones");
  }
  for (Function* function : functions) packer.rewrite_accesses(function->body);
}

}  // namespace kernelc::passes
