// The steps of the writes pass; see ../writes.cpp.
#pragma once

#include "passes/pass.hpp"

namespace kernelc::passes::writes {

inline bool is_changed_argument(const Variable* variable) {
  return variable != nullptr && variable->space == AddressSpace::input && variable->is_mutable;
}

inline bool is_store(const Stmt& stmt) { return stmt.assigns() && is_changed_argument(stmt.target.variable); }

// updates.cpp

/// A store of what one commuting operation makes of the cell's old value and of `operand`.
struct Update {
  Atomic kind;
  const Expr* old;  ///< The read of the cell.
  Expr operand;
};

std::optional<Update> update_in(const Module& module, const Stmt& store);
/// Brings an update whose value nothing uses into one statement, which update_in() then recognises.
void join_updates(Module& module);

// races.cpp

/// The stores that are updates of a cell that another thread may update too. Refuses a kernel whose answer depends on
/// the order of its threads.
std::unordered_set<const Stmt*> find_shared_updates(Module& module);

// exactness.cpp

/// Fails the run where an atomic with this operand would not do as JavaScript's update does in every order.
void check_operand(Builder& code, Expr& atomic);
/// Fails the run where a store would round a whole number, and learns which arrays of floats stay whole.
void keep_whole_numbers(Module& module);

}  // namespace kernelc::passes::writes
