// Memory: storing a number in an array that the kernel was given. Here it is a plain assignment, as in one thread's
// JavaScript. passes/meaning/writes.cpp later decides what it means among all the threads.
#include "kernelc/wording.hpp"
#include "lower/aliases.hpp"
#include "lower/memory.hpp"
#include "lower/operators.hpp"

namespace kernelc::lower {
namespace {

void require_changeable(const ir::Module& module, const Input& input, Span span) {
  const auto because = [&](std::string_view reason, std::string help) {
    refuse(span, fmt::format("'{}' is read-only: {}", input.name, reason), std::move(help));
  };
  const std::string as_floats = suggest_element(input.name, "f32");
  const ParameterType& type = input.type;
  if (input.origin == Input::Origin::field)
    because("it is a field of an object", "pass it as an argument of its own; or copy the object, as in { ...record }");
  if (input.origin != Input::Origin::parameter)
    because("it is a constant that all threads share", "pass it as an argument; or copy it, as in [...values]");
  if (!type.strings.empty() || type.booleans == Booleans::some)
    because("it holds more than numbers", "pass an array of numbers");
  if (type.element == Element::f16 || type.element == Element::unorm8)
    because(fmt::format("a kernel cannot write elements of {}", info(type.element).name), as_floats);
  if (module.target.stage == Stage::fragment)
    because("a thread of the fragment back end can only return its own cell", "use " + spell(Setting::compute_backend));
  if (info(type.element).bytes == sizeof(double) && !module.target.has_doubles())
    because("its elements have 64 bits, and this target has no 64-bit floats", as_floats);
}

}  // namespace

void Memory::write_argument(const Cell& cell, Value value, Span span) {
  const Store& store = *cell.store;
  require_changeable(module, module.reflection.inputs.at(store.variable->index), span);
  inference.learn({Finding::changed, {}, store.variable->index});
  if (store.holds[Tag::boolean] && category_of(value) != Category::boolean) {
    refuse(span, fmt::format("'{}' holds booleans, and cannot be given {}", store.name, describe(value)),
           "store true or false; or pass an array of numbers");
  }
  Expr stored = to_number(std::move(value), span);
  if (store.species != nullptr && store.species->clamps) stored = to_element(*store.species, std::move(stored), code);
  borrows.note_write(store.variable);
  code.add(overwrite_note(cell, 0, span));
  code.add(ir::assignment(read(store.variable, cell.indices, span), std::move(stored), span));
}

}  // namespace kernelc::lower
