#include "collectives/blocks.hpp"

#include "kernelc/plan.hpp"

namespace kernelc::collectives {

BlockMain::BlockMain(Module& module, const BlockShader& shader, int lane_count, Type type)
    : code(module, passes::start_main(module, {lane_count, 1, 1})),
      lanes(lane_count),
      values(add_array("values", shader.element, type)),
      length(add_integer("length")),
      local(code.let("local", passes::local_index(module))),
      group(code.let("group", passes::group_number(module))),
      blocks(code.let("blocks", (length + (shader.block - 1)) / shader.block)),
      row(code.let("row", group / blocks)),
      block(code.let("block", group - row * blocks)),
      row_start(code.let("rowStart", row * length)),
      start(code.let("start", row_start + block * shader.block)),
      size(code.let("size", length - block * shader.block)) {
  module.kernel = module.entry;
  module.reflection.cells_per_group = 1;
}

Variable* BlockMain::add_array(const std::string& name, Element element, Type type) {
  std::vector<Input>& inputs = code.module.reflection.inputs;
  Variable* array = code.module.add_variable(name, type, {0}, AddressSpace::input);
  array->index = static_cast<int>(inputs.size());
  inputs.push_back({.name = name, .type = {.kind = ParameterType::Kind::array, .element = element, .rank = 1}});
  return array;
}

Expr BlockMain::add_integer(const std::string& name) {
  std::vector<Input>& inputs = code.module.reflection.inputs;
  inputs.push_back({.name = name, .type = {.scalar = ScalarType::i32}});
  Variable* uniform =
      code.module.uniform({.kind = Quantity::Kind::scalar, .input = static_cast<int>(inputs.size()) - 1});
  uniform->type = Type::i32;
  return load(uniform);
}

Variable* BlockMain::add_output(const std::string& name, Element element, Type type) {
  std::vector<Output>& outputs = code.module.reflection.outputs;
  outputs.push_back({.name = name, .element = element});
  return passes::output_array(code.module, static_cast<int>(outputs.size()) - 1, type);
}

Expr BlockMain::read(Variable* array, const Expr& place) const {
  return element(array, start + minimum(place, size - 1));
}

std::vector<Expr> BlockMain::to_blocked(const passes::PaddedArray& tile,
                                        const std::function<Expr(const Expr& place)>& value_at) {
  // All the loads come first, so that they are in flight together.
  std::vector<Expr> held(values_each);
  for (int i = 0; i < values_each; ++i) held[i] = code.let("loaded", value_at(striped(i)));
  for (int i = 0; i < values_each; ++i) code.set(tile[striped(i)], held[i]);
  code.barrier();
  for (int i = 0; i < values_each; ++i) held[i] = code.let("value", tile[blocked(i)]);
  return held;
}

Type type_for(Element computed) {
  if (info(computed).bytes == 8) return Type::f64;
  return computed == Element::u32 ? Type::u32 : info(computed).is_integer ? Type::i32 : Type::f32;
}

void write_reduce(Module& module, const BlockShader& shader) {
  constexpr int lanes = passes::WorkgroupFold::lanes;
  const Type type = type_for(shader.computed);
  BlockMain main(module, shader, lanes, type_for(shader.element));
  const auto value_at = [&](const Expr& place) { return element(main.values, main.row_start + place); };
  const Expr answer = passes::WorkgroupFold(main.code, shader.reduce, type, shader.block / lanes, value_at)
                          .fold(main.block, main.length)
                          .back();
  Variable* result =
      main.add_output("result", gives_position(shader.reduce) ? Element::i32 : shader.computed, answer.type);
  main.code.when(equal(main.local, 0), [&] { main.code.set(element(result, main.group), answer); });
}

void write_block_shader(Module& module, const BlockShader& shader) {
  switch (shader.kind) {
    case BlockShader::Kind::reduce: return write_reduce(module, shader);
    case BlockShader::Kind::scan: return write_scan(module, shader);
    case BlockShader::Kind::count_digits: return write_count_digits(module, shader);
    case BlockShader::Kind::place_by_digit: return write_place_by_digit(module, shader);
  }
}

}  // namespace kernelc::collectives
