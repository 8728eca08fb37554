// Writes the plain `main`, in which an invocation computes one cell.
//
//   compute:   x = global id; if (x >= outputX) return; threadX = x; kernel(); result[x] = kernelResult
//   fragment:  the cell comes from the pixel, padding is discarded, and the results leave through attachments
#include "kernelc/wording.hpp"
#include "passes/mapping/mapping.hpp"

namespace kernelc::passes {
namespace {

constexpr std::array axis_names{"x", "y", "z"};

std::vector<Expr> result_words(const Module& module) {
  std::vector<Expr> words;
  for (int output = 0; output < std::ssize(module.results); ++output) {
    for (int component = 0; component < module.results[output]->element_count(); ++component) {
      const Expr value = result_component(module, output, component);
      if (value.type != Type::f64 && value.type != Type::wide) {
        words.push_back(value.type == Type::f32 ? bitcast(Type::u32, value) : convert(Type::u32, value));
        continue;
      }
      const Expr bits = value.type == Type::f64 ? make(Op::double_bits, Type::wide, list(value)) : value;
      for (const int half : {0, 1}) words.push_back(lane(bits, half));
    }
  }
  return words;
}

void write_attachments(Builder& code) {
  Module& module = code.module;
  std::vector<Expr> words = result_words(module);
  const auto write = [&](int location, Expr value) {
    Variable* attachment = module.add_variable(location == 0 ? "fragResult" : fmt::format("fragResult{}", location),
                                               value.type, {}, AddressSpace::attachment);
    attachment->index = location;
    code.set(load(attachment), std::move(value));
  };
  if (module.target.rgba8) {
    if (words.size() != 1)
      module.refuse(module.span, "rgba8 packing carries one 32-bit number a thread, and this kernel gives more",
                    fmt::format("leave out {}, or return one number and set {}", spell(Setting::rgba8),
                                spell(Setting::result_type, "f32")));
    const Expr bits = code.let("bits", words.front());
    std::vector<Expr> bytes;
    for (const int shift : {0, 8, 16, 24}) bytes.push_back(convert(Type::f32, (bits >> shift) & 255) * (1.0 / 255));
    return write(0, make(Op::vector, Type::f32x4, std::move(bytes)));
  }
  if (words.size() == 1) return write(0, std::move(words.front()));
  words.resize((words.size() + 3) / 4 * 4, word(0));
  for (auto first = words.begin(); first != words.end(); first += 4) {
    write(static_cast<int>(first - words.begin()) / 4, make(Op::vector, Type::u32x4, {first, first + 4}));
  }
}

void write_fragment_main(Module& module) {
  Builder code(module, start_main(module, {1, 1, 1}));
  const Expr position = code.let("cell", builtin_axis(module, Builtin::pixel, 1) * module.target.limits.texture_row +
                                             builtin_axis(module, Builtin::pixel, 0));
  // In a last row that ends at 2^31, padding is negative.
  code.when(convert(Type::u32, position) >= convert(Type::u32, cell_count(module)),
            [&] { code.add(statement(Stmt::Kind::discard)); });
  run_cell(code, region_cell_at(code, position));
  write_attachments(code);
}

void write_compute_main(Module& module) {
  const int rank = module.reflection.grid_rank;
  const int size = std::min(module.target.limits.max_invocations, 256);
  Builder code(module, start_main(module, rank == 1 ? std::array{size, 1, 1} : std::array{32, size / 32, 1}));
  Cell cell{integer(0), integer(0), integer(0)};
  Expr is_outside = boolean(false);
  for (int axis = 0; axis < rank; ++axis) {
    cell.at(axis) =
        code.let(axis_names.at(axis), first_invocation(module, axis) + builtin_axis(module, Builtin::global_id, axis));
    is_outside = std::move(is_outside) || cell.at(axis) >= extent(module, axis);
  }
  code.give_if(std::move(is_outside));
  run_cell(code, cell);
  store_results(code, position_of(module, cell));
}

}  // namespace

void write_main(Module& module, schedule::Plain /*plain*/) {
  (module.target.stage == Stage::fragment ? write_fragment_main : write_compute_main)(module);
}

}  // namespace kernelc::passes
