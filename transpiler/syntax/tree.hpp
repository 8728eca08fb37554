// tree-sitter's concrete tree, with C++ ownership and our spans.
#pragma once

#include <tree_sitter/api.h>

#include <initializer_list>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "syntax/parse.hpp"
#include "syntax/source.hpp"

namespace kernelc::syntax {

/// A node of the concrete tree, or none.
class Piece {
 public:
  Piece(TSNode node, Span origin) : node_(node), origin_(origin) {}

  explicit operator bool() const { return !ts_node_is_null(node_); }
  /// The grammar's name for it, or a keyword's or punctuation's own text. Empty for none.
  [[nodiscard]] std::string_view type() const { return *this ? ts_node_type(node_) : ""; }
  [[nodiscard]] bool is_named() const { return ts_node_is_named(node_); }
  [[nodiscard]] Span span() const;

  [[nodiscard]] Piece field(std::string_view name) const;
  /// With keywords and punctuation, and without comments.
  [[nodiscard]] std::vector<Piece> children() const;
  [[nodiscard]] std::vector<Piece> named_children() const;
  /// The first child of a type, or none.
  [[nodiscard]] Piece child(std::string_view type) const;
  /// The first named child, or none.
  [[nodiscard]] Piece operand() const;

 private:
  TSNode node_;
  Span origin_;
};

/// A byte that is read as another, to steer the grammar round one of its faults. Every span stays as it is.
struct Patch {
  std::uint32_t offset = 0;
  char byte = ' ';
};

class Tree {
 public:
  /// Parses part of a file. Throws CompileError where tree-sitter cannot recover from errors in good time.
  Tree(const Sources& sources, Span range, Language language, const std::vector<Patch>& patches);

  [[nodiscard]] Piece root() const { return {ts_tree_root_node(tree_.get()), range_}; }
  [[nodiscard]] bool has_error() const { return ts_node_has_error(ts_tree_root_node(tree_.get())); }

  /// The pieces of these types, wherever they stand.
  [[nodiscard]] std::vector<Piece> all(std::initializer_list<std::string_view> types) const;
  /// The tokens that stand in the text, without comments.
  [[nodiscard]] std::vector<Piece> tokens() const;

  /// The offsets after which the text stopped making sense. The tree's ERROR nodes do not tell: they hold whatever
  /// recovery gave up, which may be the whole file.
  [[nodiscard]] std::vector<std::uint32_t> failures() const;

 private:
  template <typename Test>
  [[nodiscard]] std::vector<Piece> select(Test test) const;

  std::string text_;
  Span range_;
  Language language_;
  std::unique_ptr<TSTree, decltype(&ts_tree_delete)> tree_;
};

}  // namespace kernelc::syntax
