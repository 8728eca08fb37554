// Within a stretch of straight code, reads each element once, and adjacent ones together where their addresses are
// known to be aligned: up to four words at a time, which is 4 floats, 8 f16s or 16 bytes. Adjacent results are written
// as vectors too.
//
//   before: s0 += a[4 * i]; s1 += a[4 * i + 1]; s0 += a[4 * i + 1]
//   after:  quad = a_by4[i]; s0 += quad.x; s1 += quad.y; s0 += quad.y
#include <bit>
#include <set>

#include "ir/analysis/affine.hpp"
#include "passes/mapping/tiles/tiles.hpp"

namespace kernelc::passes {
namespace {

/// One element or several: the array, the address's variables as they stand at that point, and its constant.
using AccessKey = std::tuple<int, std::vector<std::array<std::int64_t, 3>>, std::int64_t>;

int log2_of(int power_of_two) { return std::countr_zero(static_cast<unsigned>(power_of_two)); }

bool is_aligned(const Affine& address, int width) {
  return std::ranges::all_of(address.terms, [&](const auto& term) { return term.second % width == 0; });
}

/// The part of an address that is not whole groups of `width` elements. It is often a constant, or the same in each
/// turn of a loop.
Affine unaligned_part(Affine address, int width) {
  std::erase_if(address.terms, [&](const auto& term) { return term.second % width == 0; });
  address.constant &= width - 1;
  return address;
}

/// Which group holds an address. Only its unaligned part is shifted, so that a driver can still step the rest.
Expr group_index(Affine address, int width) {
  const Affine rest = unaligned_part(address, width);
  address.add(rest, -1);
  for (auto& [variable, factor] : address.terms) factor /= width;
  address.constant /= width;
  return (rest.to_expr() >> log2_of(width)) + address.to_expr();
}

class Vectoriser {
 public:
  Vectoriser(Module& module, const TileStorage& tiles) : module_(module), tiles_(tiles) {
    // Each view of vectors takes a binding of its own, and the status and scratch buffers may need two more.
    int room = module.target.limits.max_bindings - 2 - 2 * static_cast<int>(module.reflection.outputs.size());
    int narrow_arrays = 0;
    for (const Input& input : module.reflection.inputs) {
      if (input.type.kind != ParameterType::Kind::array) continue;
      room -= 2;
      narrow_arrays += info(input.type.element).bytes < 4 ? 1 : 0;
    }
    has_quads_ = room >= 0;
    has_pairs_ = room >= narrow_arrays;
  }

  void visit(Block& block) {
    for (Stmt& stmt : block) {
      visit(stmt.body);
      if (stmt.kind != Stmt::Kind::loop) visit(stmt.other);
    }
    members_.clear();
    held_.clear();
    const auto note_use = [&](const Expr& access, const Affine& address, bool is_certain) {
      if (!is_certain) return;
      const int each = per_word(*access.variable);
      for (const int words : {2, 4})
        members_[key_of(access, address, words * each)].insert(address.constant >> log2_of(each));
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
      const bool is_access = e.op == Op::load && e.is_inside && !e.args.empty() && !is_quad(e.type) &&
                             (e.type == e.variable->type || e.type == Type::f32);
      if (!is_access || e.variable->is_private() || e.variable->is_raw || e.variable->space == AddressSpace::table)
        return;
      if (e.variable->space == AddressSpace::shared && !tiles_.contains(e.variable)) return;
      if (const auto address = address_of(module_, e)) on_access(e, *address, is_certain);
    };
    for (Stmt& stmt : block) {
      // A loop's condition is evaluated again after its body has run.
      if (stmt.kind != Stmt::Kind::loop) walk(stmt.value, true);
      // A store to a tile stays as it is.
      if (!stmt.assigns() || stmt.target.variable->space != AddressSpace::shared) walk(stmt.target, true);
      VariableSet written;
      collect_writes(stmt, written);
      const bool has_barrier = stmt.kind == Stmt::Kind::barrier || (!stmt.assigns() && !tiles_.empty());
      finish(stmt);
      for (const Variable* variable : written) ++versions_[variable];
      for (const auto& [floats, vectors] : tiles_) versions_[floats] += has_barrier ? 1 : 0;
    }
  }

  AccessKey key_of(const Expr& access, const Affine& address, int width) {
    // One element may be read both as an integer and as a float.
    const Type type = width == 1 ? access.type : Type::none;
    std::vector<std::array<std::int64_t, 3>> terms{
        {access.variable->space == AddressSpace::shared ? versions_[access.variable] : 0, width,
         static_cast<int>(type)}};
    for (const auto& [variable, factor] : address.terms) terms.push_back({variable->id, versions_[variable], factor});
    return {access.variable->id, std::move(terms), address.constant >> log2_of(width)};
  }

  /// How many of the array's elements a word holds; 1 for doubles too.
  [[nodiscard]] int per_word(const Variable& array) const {
    if (array.space != AddressSpace::input) return 1;
    return std::max(1, 4 / static_cast<int>(info(element_of(array)).bytes));
  }

  [[nodiscard]] Element element_of(const Variable& input) const {
    return module_.reflection.inputs.at(input.index).type.element;
  }

  /// The type of four of the array's words, or `none` if it cannot be accessed so.
  [[nodiscard]] Type quad_type(const Variable& array) const {
    const bool is_output = array.space == AddressSpace::output;
    // WebGPU lets no buffer be bound twice if it is written.
    const bool is_written = is_output || (module_.reflection.in_place && module_.signature.overwrites == array.index);
    if (!has_quads_ || (is_written && module_.target.dialect == Dialect::wgsl)) return Type::none;
    if (!is_output && info(element_of(array)).bytes > 4) return Type::none;
    if (is_word(array.type) || per_word(array) > 1) return Type::u32x4;
    return array.type == Type::f32 ? Type::f32x4 : Type::none;
  }

  /// The array as words, pairs of words or quads.
  Variable* view_of(const Variable& array, int words) {
    if (array.space == AddressSpace::shared) return tiles_.at(&array);
    Variable*& view = views_[{&array, words}];
    if (view != nullptr) return view;
    view = module_.add_variable(array.name,
                                words == 4   ? quad_type(array)
                                : words == 2 ? Type::wide
                                             : Type::u32,
                                {0}, array.space);
    view->index = array.index;
    view->is_raw = true;
    return view;
  }

  /// The fewest words that bring in as many of the wanted ones as a quad would.
  int words_to_read(const Expr& read, const Affine& address) {
    const Variable& array = *read.variable;
    if (array.space == AddressSpace::shared) return is_aligned(address, 4) && view_of(array, 4) != nullptr ? 4 : 1;
    if (quad_type(array) == Type::none) return 1;
    const auto wanted_in = [&](int words) {
      const int width = words * per_word(array);
      return is_aligned(address, width) ? members_[key_of(read, address, width)].size() : 0;
    };
    const std::size_t in_pair = has_pairs_ && per_word(array) > 1 ? wanted_in(2) : 0;
    return wanted_in(4) > std::max<std::size_t>(in_pair, 1) ? 4 : in_pair > 1 ? 2 : 1;
  }

  void replace_read(Builder& code, Expr& read, const Affine& address, bool is_certain) {
    const Variable& array = *read.variable;
    // The `width` elements around the one that is read, which are fetched unless they are held already.
    const auto hold = [&](int width, const std::function<Expr()>& fetch) {
      const AccessKey key = key_of(read, address, width);
      if (held_.contains(key)) return held_[key];
      if (!is_certain && array.space != AddressSpace::shared) return fetch();
      Expr named = code.let(array.name + "_read", fetch());
      return held_[key] = std::move(named);
    };
    const int each = per_word(array);
    const int words = words_to_read(read, address);
    const auto word = [&] {
      const int width = words * each;
      if (width == 1) return scalar_at(*read.variable, address.to_expr());
      if (!is_aligned(address, width)) return element(view_of(array, 1), group_index(address, each));
      Expr group = hold(width, [&] { return element(view_of(array, words), group_index(address, width)); });
      return words == 1 ? group : lane(std::move(group), static_cast<int>(address.constant & (width - 1)) / each);
    };
    const auto value = [&] {
      Expr result = word();
      if (each > 1) {
        // unpack_late() may move this past a change to the address, so its operands are named.
        Expr place = unaligned_part(address, each).to_expr() & (each - 1);
        if (is_certain && !place.is_constant()) {
          result = code.let(array.name + "_word", std::move(result));
          place = code.let("place", std::move(place));
        }
        result = make(Op::unpack, array.type, list(std::move(result), std::move(place)));
        result.value = static_cast<double>(element_of(array));
      }
      return with_fact(convert(read.type, convert(array.type, std::move(result))), read.fact);
    };
    const bool is_lane = words == 4 && each == 1 && read.type == Type::f32 && array.type == Type::f32;
    read = with_fact(is_lane ? value() : hold(1, value), read.fact);
  }

  Expr scalar_at(Variable& array, const Expr& position) {
    if (array.space == AddressSpace::shared) {
      if (view_of(array, 4) == nullptr) return element(&array, position);
      return make(Op::lane, Type::f32, list(element(view_of(array, 4), position >> 2), position & 3));
    }
    Variable*& flat = flat_views_[&array];
    if (flat == nullptr) (flat = module_.copy_variable(array))->shape = {0};
    return element(flat, position);
  }

  /// Holds back a result until the other three of its vector are there.
  void add_statement(Builder& code, Stmt& stmt) {
    const auto address = stmt.assigns() && stmt.target.variable->space == AddressSpace::output
                             ? address_of(module_, stmt.target)
                             : std::nullopt;
    if (!address) return code.add(std::move(stmt));
    Variable* output = stmt.target.variable;
    const AccessKey quad = key_of(stmt.target, *address, 4);
    const Type type = quad_type(*output);
    if (type == Type::none || !is_aligned(*address, 4) || members_[quad].size() < 4)
      return code.add(assignment(element(output, address->to_expr()), std::move(stmt.value)));
    std::vector<Expr>& lanes = waiting_.try_emplace(quad, 4).first->second;
    lanes.at(address->constant & 3) = convert(type == Type::f32x4 ? Type::f32 : Type::u32, std::move(stmt.value));
    if (std::ranges::all_of(lanes, &Expr::exists))
      code.set(element(view_of(*output, 4), group_index(*address, 4)), make(Op::vector, type, std::move(lanes)));
  }

  Module& module_;
  const TileStorage& tiles_;
  bool has_quads_ = false;
  bool has_pairs_ = false;
  std::map<std::pair<const Variable*, int>, Variable*> views_;
  std::map<const Variable*, Variable*> flat_views_;
  std::map<const Variable*, int> versions_;              ///< How often each has been written so far.
  std::map<AccessKey, std::set<std::int64_t>> members_;  ///< Which of a vector's words are used.
  std::map<AccessKey, Expr> held_;                       ///< What has been read already.
  std::map<AccessKey, std::vector<Expr>> waiting_;       ///< The results so far of a vector that is yet to be stored.
};

}  // namespace

void read_integers_as_floats(Block& code) {
  for_each_expr(code, [](Expr& e) {
    if (e.op != Op::convert || e.type != Type::f32) return;
    Expr& read = e.args[0];
    if (read.op != Op::load || !read.is_inside || read.variable->space != AddressSpace::input || !is_word(read.type) ||
        read.type != read.variable->type || read.variable->is_raw)
      return;
    read.type = Type::f32;
    e = with_fact(std::move(read), e.fact);
  });
}

void vectorise_accesses(Module& module, Block& code, const TileStorage& tiles) {
  read_integers_as_floats(code);
  Vectoriser(module, tiles).visit(code);
  unpack_late(module, code);
}

}  // namespace kernelc::passes
