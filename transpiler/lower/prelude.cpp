#include "lower/prelude.hpp"

#include "script/queries.hpp"
#include "syntax/parse.hpp"

namespace kernelc::lower {
namespace {

constexpr std::string_view bigint_class = "Int96";

constexpr const char* arrays_text =
#include "arrays.js.inc"
    ;
constexpr const char* bigints_text =
#include "bigints.js.inc"
    ;
constexpr const char* errors_text =
#include "errors.js.inc"
    ;

struct ParsedFile {
  explicit ParsedFile(const char* text) {
    syntax::Sources sources;
    const Span whole{sources.add({"prelude.js", text}), 0, static_cast<std::uint32_t>(std::string_view(text).size())};
    program = &syntax::parse(sources, whole, syntax::Language::javascript, arena);
    syntax::resolve_names({{program}}, sources, arena);
    for (Node& node : arena.nodes) node.span.file = syntax::prelude_file;
  }

  syntax::Arena arena;
  Node* program;
};

/// Most kernels need no file, so each is parsed when it is first asked for.
template <const char* const& text>
const Node& parsed() {
  static const ParsedFile file(text);
  return *file.program;
}

}  // namespace

std::optional<Callable> prelude(Prelude file, std::string_view name) {
  const Node& program = file == Prelude::arrays    ? parsed<arrays_text>()
                        : file == Prelude::bigints ? parsed<bigints_text>()
                                                   : parsed<errors_text>();
  for (const Binding* binding : program.declared) {
    if (binding->name == name && binding->declaration->parent->parent->is(syntax::form::export_declaration))
      return Callable{binding->name, binding->value};
  }
  return std::nullopt;
}

Value prelude_variable(const Binding& binding) {
  if (binding.value == nullptr) return Builtin{"intrinsic." + binding.name};
  return binding.value->kind == Kind::number ? Value(scalar(ir::number(binding.value->number)))
                                             : Callable{binding.name, binding.value};
}

bool is_array_method(const Callable& code) {
  if (!is_prelude(code)) return false;
  const Node* top = code.source;
  while (top->parent != nullptr) top = top->parent;
  return top == &parsed<arrays_text>();
}

bool is_bigint(const Value& value) {
  const auto* record = value.as<Record>();
  return record != nullptr && record->class_ && is_prelude(*record->class_) && record->class_->name == bigint_class;
}

Value bigint_of(std::vector<Value> words) {
  words.emplace_back(scalar(ir::number(0)));
  return Record{.keys = {"low", "middle", "high", "loss"},
                .parts = std::move(words),
                .class_ = prelude(Prelude::bigints, bigint_class)};
}

std::string class_name(const Node& definition) {
  return definition.children[0] != nullptr ? definition[0].text : script::name_given_to(definition);
}

}  // namespace kernelc::lower
