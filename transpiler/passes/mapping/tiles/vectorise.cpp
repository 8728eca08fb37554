// Within a stretch of straight code, reads each element once, and four adjacent ones as a vector where their addresses
// are known to be aligned. Adjacent results are written as vectors too.
//
//   before: s0 += a[4 * i]; s1 += a[4 * i + 1]; s0 += a[4 * i + 1]
//   after:  quad = a_by4[i]; s0 += quad.x; s1 += quad.y; s0 += quad.y
#include <set>

#include "ir/analysis/affine.hpp"
#include "passes/mapping/tiles/tiles.hpp"

namespace kernelc::passes {
namespace {

/// An element, or four: the array, the address's variables as they stand at that point, and its constant.
using AccessKey = std::tuple<int, std::vector<std::array<std::int64_t, 3>>, std::int64_t>;

bool is_aligned(const Affine& address) {
  return std::ranges::all_of(address.terms, [](const auto& term) { return term.second % 4 == 0; });
}

Expr quad_index(Affine address) {
  for (auto& [variable, factor] : address.terms) factor /= 4;
  address.constant >>= 2;
  return address.to_expr();
}

class Vectoriser {
 public:
  Vectoriser(Module& module, const TileStorage& tiles) : module_(module), tiles_(tiles) {
    // A view of vectors takes a binding of its own.
    const Reflection& reflection = module.reflection;
    const auto arrays = std::ranges::count_if(
        reflection.inputs, [](const Input& input) { return input.type.kind == ParameterType::Kind::array; });
    has_bindings_ = 2 * (arrays + std::ssize(reflection.outputs)) < module.target.limits.max_bindings;
  }

  void visit(Block& block) {
    for (Stmt& stmt : block) {
      visit(stmt.body);
      if (stmt.kind != Stmt::Kind::loop) visit(stmt.other);
    }
    members_.clear();
    held_.clear();
    const auto note_use = [&](const Expr& access, const Affine& address, bool is_certain) {
      if (is_certain) members_[key_of(access, address, 4)].insert(address.constant & 3);
    };
    for_each_access(block, note_use, [](Stmt& /*stmt*/) {});
    Block out;
    Builder code(module_, out);
    const auto replace = [&](Expr& access, const Affine& address, bool is_certain) {
      if (access.variable->space != AddressSpace::output) replace_read(code, access, address, is_certain);
    };
    for_each_access(block, replace, [&](Stmt& stmt) { add_statement(code, stmt); });
    block = std::move(out);
  }

 private:
  /// An access is certain unless it stands behind `&&`, `||` or `?`. `finish` follows each statement's accesses.
  template <typename Visit, typename Finish>
  void for_each_access(Block& block, const Visit& on_access, const Finish& finish) {
    versions_.clear();
    const std::function<void(Expr&, bool)> walk = [&](Expr& e, bool is_certain) {
      for (std::size_t i = 0; i < e.args.size(); ++i) walk(e.args[i], is_certain && (i == 0 || !is_lazy(e.op)));
      const bool is_access =
          e.op == Op::load && e.is_inside && !e.args.empty() && e.type == e.variable->type && e.type != Type::f32x4;
      if (!is_access || e.variable->is_private() || e.variable->space == AddressSpace::table) return;
      if (const auto address = address_of(module_, e)) on_access(e, *address, is_certain);
    };
    for (Stmt& stmt : block) {
      // A loop's condition is evaluated again after its body has run.
      if (stmt.kind != Stmt::Kind::loop) walk(stmt.value, true);
      walk(stmt.target, true);
      VariableSet written;
      collect_writes(stmt, written);
      const bool has_barrier = stmt.kind == Stmt::Kind::barrier || (!stmt.assigns() && !tiles_.empty());
      finish(stmt);
      for (const Variable* variable : written) ++versions_[variable];
      for (const auto& [floats, vectors] : tiles_) versions_[floats] += has_barrier ? 1 : 0;
    }
  }

  AccessKey key_of(const Expr& access, const Affine& address, int width) {
    std::vector<std::array<std::int64_t, 3>> terms{
        {access.variable->space == AddressSpace::shared ? versions_[access.variable] : 0, width, 0}};
    for (const auto& [variable, factor] : address.terms) terms.push_back({variable->id, versions_[variable], factor});
    return {access.variable->id, std::move(terms), width == 4 ? address.constant >> 2 : address.constant};
  }

  /// The array as vectors of four floats, or null.
  Variable* vectors_of(const Variable& array) {
    if (array.space == AddressSpace::shared) return tiles_.at(&array);
    const Reflection& reflection = module_.reflection;
    const bool is_output = array.space == AddressSpace::output;
    const Element element =
        is_output ? reflection.outputs.at(array.index).element : reflection.inputs.at(array.index).type.element;
    // WebGPU lets no buffer be bound twice if it is written.
    const bool is_written = is_output || (reflection.in_place && module_.signature.overwrites == array.index);
    if (!has_bindings_ || element != Element::f32 || array.type != Type::f32 ||
        (is_written && module_.target.dialect == Dialect::wgsl))
      return nullptr;
    Variable*& view = views_[&array];
    if (view == nullptr) (view = module_.add_variable(array.name, Type::f32x4, {0}, array.space))->index = array.index;
    return view;
  }

  void replace_read(Builder& code, Expr& read, const Affine& address, bool is_certain) {
    const bool is_tile = read.variable->space == AddressSpace::shared;
    const AccessKey quad = key_of(read, address, 4);
    Variable* vectors =
        is_aligned(address) && (is_tile || members_[quad].size() > 1) ? vectors_of(*read.variable) : nullptr;
    const AccessKey key = vectors != nullptr ? quad : key_of(read, address, 1);
    Expr value = held_.contains(key) ? held_[key] : fetched(read, address, vectors);
    if (is_certain || is_tile) value = held_[key] = code.let(read.variable->name + "_read", std::move(value));
    if (vectors != nullptr) value = lane(std::move(value), static_cast<int>(address.constant & 3));
    read = with_fact(std::move(value), read.fact);
  }

  /// The vector that holds the element, if there are `vectors`, and otherwise the element.
  Expr fetched(Expr read, const Affine& address, Variable* vectors) {
    if (vectors != nullptr) return element(vectors, quad_index(address));
    const Expr position = address.to_expr();
    if (read.variable->space == AddressSpace::shared)
      return make(Op::lane, Type::f32, list(element(vectors_of(*read.variable), position >> 2), position & 3));
    Variable*& flat = flat_views_[read.variable];
    if (flat == nullptr) (flat = module_.copy_variable(*read.variable))->shape = {0};
    read.variable = flat;
    read.args = list(position);
    return read;
  }

  /// Holds back a result until the other three of its vector are there.
  void add_statement(Builder& code, Stmt& stmt) {
    const auto address = stmt.assigns() && stmt.target.variable->space == AddressSpace::output
                             ? address_of(module_, stmt.target)
                             : std::nullopt;
    if (!address) return code.add(std::move(stmt));
    const AccessKey quad = key_of(stmt.target, *address, 4);
    Variable* vectors =
        is_aligned(*address) && members_[quad].size() == 4 ? vectors_of(*stmt.target.variable) : nullptr;
    if (vectors == nullptr)
      return code.add(assignment(element(stmt.target.variable, address->to_expr()), std::move(stmt.value)));
    std::vector<Expr>& lanes = waiting_.try_emplace(quad, 4).first->second;
    lanes.at(address->constant & 3) = std::move(stmt.value);
    if (std::ranges::all_of(lanes, &Expr::exists))
      code.set(element(vectors, quad_index(*address)), make(Op::vector, Type::f32x4, std::move(lanes)));
  }

  Module& module_;
  const TileStorage& tiles_;
  bool has_bindings_;
  std::map<const Variable*, Variable*> views_;
  std::map<const Variable*, Variable*> flat_views_;
  std::map<const Variable*, int> versions_;              ///< How often each has been written so far.
  std::map<AccessKey, std::set<std::int64_t>> members_;  ///< Which of a vector's four elements are used.
  std::map<AccessKey, Expr> held_;                       ///< What has been read already.
  std::map<AccessKey, std::vector<Expr>> waiting_;       ///< The results so far of a vector that is yet to be stored.
};

}  // namespace

void vectorise_accesses(Module& module, Block& code, const TileStorage& tiles) {
  Vectoriser(module, tiles).visit(code);
}

}  // namespace kernelc::passes
