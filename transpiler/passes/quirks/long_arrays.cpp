// Drivers have little room for local arrays. NVIDIA's gives each element a register of four words, and rejects a shader
// that needs more than about 4,000. Mesa 22's llvmpipe takes time in the square of an array's length to compile it: 20
// seconds for 8,000 elements.
//
// So a compute shader's long array gets a part of a storage buffer. The host makes that buffer for a few workgroups,
// and dispatches no more at once. Where there is no such buffer, long arrays are packed, four words to an element.
//
//   before:  float t[6000];  t[i]
//   scratch: uintBitsToFloat(scratch[scratchStart + i * workgroupSize])
//   packed:  uvec4 t[1500];  uintBitsToFloat(t[i >> 2][i & 3])
#include <bit>

#include "passes/mapping/cells.hpp"
#include "passes/quirks/quirks.hpp"

namespace kernelc::passes::quirks {
namespace {

/// The least that OpenGL and WebGPU allow a storage buffer.
constexpr std::int64_t scratch_bytes = std::int64_t{128} << 20;
constexpr std::int64_t word_bytes = 4;
/// Where a driver has no room for all the arrays, it keeps those up to this length.
constexpr int longest_short_array = 256;
/// Arrays with more elements in all are packed, which leaves registers for the rest of a large shader.
constexpr int most_plain_elements = 3500;
/// A shorter array is not packed, since it may be kept in the GPU's real registers.
constexpr int shortest_packed = 64;
constexpr int lanes = 4;

Expr to_word(Expr value) {
  if (value.type == Type::boolean) return select(std::move(value), word(1), word(0));
  return value.type == Type::f32 ? bitcast(Type::u32, std::move(value)) : convert(Type::u32, std::move(value));
}

/// The element whose words `word_at` gives, by their number.
Expr from_words(Type type, const std::function<Expr(int)>& word_at) {
  if (type == Type::wide) return builtins::pair(word_at(0), word_at(1));
  if (type == Type::boolean) return not_equal(word_at(0), 0);
  return type == Type::f32 ? bitcast(type, word_at(0)) : convert(type, word_at(0));
}

/// Replaces each access to an array of one axis with what `read` gives, or with what `write` adds.
void redirect(Module& module, const Variable& array, const std::function<Expr(const Expr& index)>& read,
              const std::function<void(Builder&, const Expr& index, const Expr& value)>& write) {
  for_each_expr(module.entry, [&](Expr& e) {
    if (e.variable == &array) e = read(e.args[0]);
  });
  rewrite(module.entry, [&](Stmt& stmt, Block& out) {
    if (stmt.target.variable != &array) return out.push_back(std::move(stmt));
    Builder code(module, out);
    if (has_effect(stmt.value)) stmt.value = code.let("value", std::move(stmt.value));
    if (!stmt.target.args.empty()) return write(code, stmt.target.args[0], stmt.value);
    // A whole array is given a list of its elements, or nothing where its life starts.
    for (int i = 0; i < std::ssize(stmt.value.args); ++i) write(code, integer(i), stmt.value.args[i]);
  });
}

/// Counts from 0 in each dispatch. One that has several rows of workgroups has whole rows, and likewise for layers.
Expr group_in_dispatch(Module& module) {
  const Reflection& reflection = module.reflection;
  const bool is_flat = reflection.fixed_groups != 0 || reflection.cells_per_group != 0;
  const int last_axis = is_flat ? 0 : reflection.grid_rank - 1;
  Expr group = builtin_axis(module, Builtin::group_id, last_axis);
  for (int axis = last_axis - 1; axis >= 0; --axis) {
    const int size = reflection.workgroup.at(axis);
    const Expr groups = convert(Type::i32, convert(Type::u32, extent(module, axis) + (size - 1)) / size);
    group = std::move(group) * groups + builtin_axis(module, Builtin::group_id, axis);
  }
  return group;
}

/// `word_at` gives the place of one of the words that the array takes. An array of pairs has all its low words first.
void move_to_words(Module& module, const Variable& array,
                   const std::function<Expr(const Expr& index, int offset)>& word_at) {
  const auto read = [&](const Expr& index) {
    return from_words(array.type, [&](int half) { return word_at(index, half * array.element_count()); });
  };
  redirect(module, array, read, [&](Builder& code, const Expr& index, const Expr& value) {
    if (array.type != Type::wide) return code.set(word_at(index, 0), to_word(value));
    const Expr position = code.let("index", index);
    const Expr pair = code.let("value", value);
    for (const int half : {0, 1}) code.set(word_at(position, half * array.element_count()), lane(pair, half));
  });
}

/// Packs one array, and gives the packed array's length.
int pack(Routines& routines, const Variable& array) {
  const int words = words_in(array.type);
  const int length = (array.element_count() * words + lanes - 1) / lanes;
  Variable* packed = routines.module.add_variable(array.name, Type::u32x4, {length}, array.space);
  for (const double value : array.data) {
    if (array.type == Type::wide) {
      for (const Expr& half : builtins::two_word_constant(value).args) packed->data.push_back(half.value);
    } else {
      packed->data.push_back(array.type == Type::f32 ? std::bit_cast<std::uint32_t>(static_cast<float>(value)) : value);
    }
  }
  if (array.space == AddressSpace::table) packed->data.resize(std::size_t{lanes} * length);

  const auto get = [&](Builder& code, const Routines::Parameters& p) {
    const Expr first = code.let("first", p[0] * words);
    const Expr four = code.let("four", element(packed, first >> 2));
    code.give(from_words(array.type, [&](int half) { return make(Op::lane, Type::u32, {four, (first & 3) + half}); }));
  };
  const auto set = [&](Builder& code, const Routines::Parameters& p) {
    const Expr first = code.let("first", p[0] * words);
    const Expr four = code.let("four", element(packed, first >> 2));
    std::vector<Expr> changed(lanes);
    for (int i = 0; i < lanes; ++i)
      changed[i] =
          select(equal(first & 3, i - i % words), words == 2 ? lane(p[1], i % 2) : to_word(p[1]), lane(four, i));
    code.set(element(packed, first >> 2), make(Op::vector, Type::u32x4, std::move(changed)));
  };
  const auto read = [&](const Expr& i) {
    return routines.call(array.name + "_get", array.type, {{"i", i}}, get, array.id);
  };
  redirect(routines.module, array, read, [&](Builder& code, const Expr& i, const Expr& value) {
    code.evaluate(routines.call(array.name + "_set", Type::none, {{"i", i}, {"value", value}}, set, array.id));
  });
  return length;
}

}  // namespace

void move_long_arrays_to_scratch(Module& module) {
  const Target& target = module.target;
  Reflection& reflection = module.reflection;
  // The last binding is kept for the status.
  if (target.stage != Stage::compute || std::ssize(reflection.bindings) + 1 >= target.limits.max_bindings) return;
  const LocalArrays arrays = local_arrays(functions_from(module.entry));
  const int slots = target.quirks.local_array_slots;
  const int longest_kept =
      slots != 0 && total_elements(arrays) > slots ? longest_short_array : target.quirks.max_private_array;
  if (longest_kept == 0) return;

  Variable* start = module.add_variable("scratchStart", Type::i32);
  Variable* buffer = module.add_variable("scratch", Type::u32, {0}, AddressSpace::buffer);
  const int group_size = reflection.workgroup[0] * reflection.workgroup[1];
  int words = 0;  // For each invocation.
  for (const auto& [array, span] : arrays) {
    const int end = words + array->element_count() * words_in(array->type);
    const bool has_room = end * word_bytes * group_size <= scratch_bytes;
    if (array->space != AddressSpace::local || array->element_count() <= longest_kept || !has_room) continue;
    // A workgroup's invocations have their words in turn, so that a GPU fetches theirs together.
    move_to_words(module, *array, [&](const Expr& index, int offset) {
      return element(buffer, load(start) + (index + (words + offset)) * group_size);
    });
    words = end;
  }
  if (words == 0) return;
  buffer->is_mutable = true;
  buffer->index = static_cast<int>(reflection.bindings.size());
  reflection.bindings.push_back({.kind = Binding::Kind::scratch});
  reflection.scratch_bytes = words * word_bytes * group_size;
  reflection.scratch_groups = scratch_bytes / reflection.scratch_bytes;
  prepend(module.entry->body,
          assignment(start, group_in_dispatch(module) * (words * group_size) + local_index(module)));
}

void pack_long_arrays(Routines& routines) {
  Module& module = routines.module;
  const LocalArrays arrays = local_arrays(functions_from(module.entry));
  if (total_elements(arrays) <= most_plain_elements) return;

  const int limit = module.target.quirks.local_array_slots;
  const bool is_page = module.target.is_for_page;
  int slots = 0;
  for (const auto& [array, span] : arrays) {
    slots += array->element_count() < shortest_packed ? array->element_count() : pack(routines, *array);
    if (limit == 0 || slots <= limit) continue;
    module.refuse(span.known() ? span : module.span,
                  fmt::format("this array brings the local arrays to {} bytes, and {} has room for {}",
                              slots * lanes * 4, is_page ? "WebGL" : "this driver", limit * lanes * 4),
                  module.target.stage == Stage::fragment && !is_page ? "use the compute back end, or smaller arrays"
                                                                     : "use fewer arrays, or smaller ones");
  }
}

}  // namespace kernelc::passes::quirks
