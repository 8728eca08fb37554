// Follows an array, an object, a kernel or a module forwards through the script: into variables, literals, parameters,
// results and importers. That tells what may change a value, and where a kernel's settings are set.
//
//   const a = [1, 2];  const b = { a };  scale(b.a);  function scale(v) { v[0] *= 2; }    marks a as changed
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "script/evaluator.hpp"

namespace kernelc::script {

class Flow {
 public:
  Flow(const Project& project, const std::unordered_set<const Node*>* kernel_sites);

  /// Marks the collections in `value` that the script may write to, or hands to code that cannot be followed.
  void mark_changes(const Node& expression, const Value& value);

  struct Uses {
    std::vector<const Node*> nodes;  ///< The calls of it, and the members that are taken of it.
    bool escapes = false;            ///< It is handed on too, so there may be more.
  };
  /// Of the kernel that is made at `site`.
  const Uses& uses_of_kernel(const Node& site);

  /// Where an importer writes over one of a module's exports, as CommonJS allows; or null.
  const Node* write_to_export(const Module& module, const std::string& name);

  /// The script's function that a call reaches, or null.
  const Node* function_called(const Node& call);

 private:
  using Key = std::optional<std::string>;  ///< None stands for any key.

  // flow.cpp
  Uses finish(const Value& value, const Node& origin);
  bool is_new(const Node& node, const Value& value);
  void follow(const Node& expression, const Value& value);
  void step(const Node& node, const Value& value);
  void step_into_literal(const Node& node, const Value& value);
  void step_into_other(const Node& node, const Value& value);
  void access(const Node& node, const Value& value);
  void bind(const Node& target, const Value& value);
  void store(const Node& target, const Value& value);
  void exported(const Node& site, const Key& name, const Value& value);
  /// A stand-in for a collection that holds `value`.
  Value wrap(const Key& key, const Value& value, const Node& at);
  /// A stand-in for a shallow copy.
  static Value copy_of(const Value& value, bool keeps_keys);
  static std::vector<Value> parts_of(const Value& value, const Key& key);
  void escape(const Value& value, const Node& at, const std::string& reason);

  // flow_calls.cpp
  Value guess(const Node& expression);
  void call_method(const Node& call, const Value& object);
  void call_back(const Node* callback, const Value& array, const Node& call);
  void pass(const Node& call, std::optional<std::size_t> position, const Value& value);
  bool pass_to_library(const Node& call, std::optional<std::size_t> position, const Value& value);
  void pass_to_function(const Node& function, std::optional<std::size_t> position, const Value& value,
                        const Node& call);
  void returned(const Node& function, const Value& value);

  const Project& project_;
  Evaluator guesses_;
  std::optional<std::unordered_map<const Node*, std::vector<const Node*>>> callers_;
  std::unordered_map<const Node*, Uses> kernel_uses_;
  std::unordered_map<const Module*, std::map<Key, const Node*>> export_writes_;

  // The state of one run.
  std::vector<std::pair<const Node*, Value>> pending_;
  std::set<std::pair<const Node*, const void*>> seen_;
  std::vector<Value> kept_;  ///< So that no address in `seen_` is reused.
  std::unordered_map<const Collection*, int> wrappings_;
  Uses uses_;
};

}  // namespace kernelc::script
