// tree-sitter's concrete syntax tree, with C++ ownership and our spans.
#pragma once

#include <tree_sitter/api.h>

#include <memory>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "syntax/parse.hpp"

namespace kernelc::syntax {

class Tree;

/// A node of the concrete syntax tree, or none. None has no type, no text and no children.
class Cst {
 public:
  Cst(TSNode node, const Tree& tree) : node_(node), tree_(&tree) {}

  explicit operator bool() const { return !ts_node_is_null(node_); }
  /// The grammar's name for it, or a keyword's or punctuation's own text.
  [[nodiscard]] std::string_view type() const { return *this ? ts_node_type(node_) : ""; }
  [[nodiscard]] bool is_named() const { return ts_node_is_named(node_); }
  [[nodiscard]] bool is_token() const { return ts_node_child_count(node_) == 0; }
  [[nodiscard]] Span span() const;
  [[nodiscard]] std::string_view text() const;

  [[nodiscard]] Cst field(std::string_view name) const;
  /// With keywords and punctuation, and without comments.
  [[nodiscard]] std::vector<Cst> children() const;
  [[nodiscard]] std::vector<Cst> named_children() const;
  /// The first child of a type; with no type, the first named child.
  [[nodiscard]] Cst child(std::string_view type = {}) const;
  /// What is left, in source order, once each node that `is_opened` has been replaced by its children.
  [[nodiscard]] std::vector<Cst> flatten(bool (*is_opened)(const Cst&)) const;

 private:
  TSNode node_;
  const Tree* tree_;
};

class Tree {
 public:
  /// Parses part of a file. Throws CompileError where tree-sitter cannot recover from errors in good time.
  Tree(const Sources& sources, Span range, Language language);

  [[nodiscard]] Cst root() const { return {ts_tree_root_node(tree_.get()), *this}; }
  [[nodiscard]] bool has_error() const { return ts_node_has_error(ts_tree_root_node(tree_.get())); }
  /// The offsets in the file after which the text stopped making sense.
  [[nodiscard]] const std::vector<std::uint32_t>& failures() const { return failures_; }

 private:
  friend class Cst;

  const Sources& sources_;
  Span range_;
  /// tree-sitter's own search for a field's name is linear, and would take a third of the time to convert a tree.
  std::unordered_map<std::string_view, TSFieldId> fields_;
  std::vector<std::uint32_t> failures_;
  int patience_ = 300;
  std::unique_ptr<TSTree, decltype(&ts_tree_delete)> tree_{nullptr, ts_tree_delete};
};

}  // namespace kernelc::syntax
