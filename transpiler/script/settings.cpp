// Reads a kernel's settings: those in its object, those chained onto it, and those set later.
#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <cmath>

#include "script/flow.hpp"
#include "script/native.hpp"
#include "script/operators.hpp"
#include "script/runnable.hpp"
#include "script/shapes.hpp"
#include "syntax/walk.hpp"

namespace kernelc::script {
namespace {

const Node* settings_argument(const Node& make) {
  if (callee_name(make) == "combineKernels") return nullptr;
  return argument(make, callee_name(make) == "createKernelMap" ? 2 : 1);
}

/// The block or program in which an expression runs whenever the statements before it have. Null if it may be skipped.
const Node* straight_line_of(const Node& expression) {
  const Node* node = expression.parent;
  while (node->kind == Kind::member || node->kind == Kind::call || node->kind == Kind::sequence ||
         node->kind == Kind::assign || node->kind == Kind::declarator || node->kind == Kind::declaration ||
         node->kind == Kind::expression_statement || node->kind == Kind::return_ || node->kind == Kind::object ||
         node->kind == Kind::property || node->is(syntax::form::export_declaration)) {
    node = node->parent;
  }
  return node->kind == Kind::block || node->kind == Kind::program ? node : nullptr;
}

/// `kernel.output = ...`, `kernel.constants.n = ...` and the like.
bool is_written_through(const Node& member) {
  const Node* path = &member;
  while ((path->parent->kind == Kind::member || path->parent->kind == Kind::index) && syntax::is_first_child(*path)) {
    path = path->parent;
  }
  return syntax::is_written(*path) || (path != &member && syntax::is_callee(*path) && path->text == "push");
}

std::vector<std::int64_t> grid_of(const Given& output) {
  std::vector<Value> sizes;
  const Collection* object = output.value.collection();
  if (object != nullptr && !object->is_array) {
    for (const char* axis : {"x", "y", "z"}) sizes.push_back(known(object->get(axis)));
    while (!sizes.empty() && sizes.back().is<Undefined>()) sizes.pop_back();
  } else {
    sizes = items_of(output.value, output.span);
  }
  std::vector<std::int64_t> grid;
  for (const Value& value : sizes) {
    const double size = to_number(value, output.span);
    if (!(size >= 1 && size < 0x1p53 && size == std::floor(size))) throw Stuck(output.span, "a size is not whole");
    grid.push_back(static_cast<std::int64_t>(size));
  }
  if (grid.empty() || grid.size() > 3) throw Stuck(output.span, "a grid has one to three axes");
  return grid;
}

class Settings {
 public:
  explicit Settings(Runnable& kernel) : kernel_(kernel), uses_(kernel.evaluator->flow().uses_of_kernel(*kernel.site)) {
    // In a factory, setters are called before the kernel is returned to the call that stands for it.
    if (kernel.site != kernel.make) {
      const Node* factory = syntax::enclosing_function(*kernel.make);
      for (const Node* use : kernel.evaluator->flow().uses_of_kernel(*kernel.make)) {
        if (factory->span.contains(use->span)) uses_.push_back(use);
      }
    }
    std::ranges::sort(uses_, {},
                      [&](const Node* use) { return std::tuple(!is_chained(*use), use->span.file, use->span.end); });
  }

  /// The values that a setting may have when the kernel runs.
  [[nodiscard]] std::vector<Given> values(const std::string& name) const {
    std::vector<Given> rivals;
    if (const Node* object = settings_argument(*kernel_.make)) {
      const Value all = kernel_.evaluator->constant(*object);
      const Value value = all.is_nullish() ? all : kernel_.evaluator->field(all, name, object->span);
      if (!value.is_nullish()) rivals.push_back({value, object->span});
    }
    const std::string setter = "set" + std::string(1, static_cast<char>(std::toupper(name[0]))) + name.substr(1);
    for (const Node* use : uses_) {
      if (use->kind != Kind::member) continue;
      if (use->text == name && is_written_through(*use))
        rivals.push_back({{unknown(use->span, "the script changes it")}, use->span});
      const Node* value = use->text == setter && syntax::is_callee(*use) ? argument(*use->parent, 0) : nullptr;
      if (value == nullptr) continue;
      if (replaces_earlier(*use))
        std::erase_if(rivals, [&](const Given& rival) { return is_earlier(rival.span, *use); });
      rivals.push_back({kernel_.evaluator->constant(*value), value->span});
    }
    return rivals;
  }

  [[nodiscard]] std::vector<const Node*> setter_calls() const {
    std::vector<const Node*> calls;
    for (const Node* use : uses_) {
      if (use->kind == Kind::member && is_setter(use->text) && syntax::is_callee(*use)) calls.push_back(use->parent);
    }
    return calls;
  }

 private:
  [[nodiscard]] bool is_chained(const Node& use) const {
    return chain().contains(use.span) && use.span.begin == chain().begin;
  }
  [[nodiscard]] Span chain() const { return end_of_chain(*kernel_.make).span; }

  [[nodiscard]] bool is_earlier(Span value, const Node& setter) const {
    return chain().contains(value) || std::ranges::any_of(uses_, [&](const Node* use) {
             return use->parent->span.contains(value) && use->span.end < setter.span.end && replaces_earlier(*use);
           });
  }

  /// A setter that surely runs before the kernel does.
  [[nodiscard]] bool replaces_earlier(const Node& setter) const {
    if (is_chained(setter)) return true;
    const Node* line = straight_line_of(setter);
    if (line == nullptr || line != straight_line_of(*kernel_.site)) return false;
    return std::ranges::none_of(uses_, [&](const Node* use) {
      return use->kind == Kind::call && line->span.contains(use->span) && use->span.end < setter.span.begin &&
             syntax::enclosing_function(*use) == syntax::enclosing_function(setter);
    });
  }

  Runnable& kernel_;
  std::vector<const Node*> uses_;
};

void read_output(const Project& project, const std::vector<Given>& outputs, Entry& entry) {
  for (const Given& output : outputs) {
    try {
      const std::vector<std::int64_t> grid = grid_of(output);
      if (!entry.output.empty() && grid != entry.output) throw Stuck(output.span, "it is set more than once");
      entry.output = grid;
    } catch (const Stuck& stuck) {
      entry.output.clear();
      entry.computed_output =
          project.sources().locate(output.span.contains(stuck.why->span) ? stuck.why->span : output.span);
      return;
    }
  }
}

bool is_same(const Constant& a, const Constant& b) {
  return a.kind == b.kind && a.number == b.number && a.keys == b.keys && a.element == b.element &&
         std::ranges::equal(a.items, b.items, is_same);
}

void add(Runnable& kernel, const std::string& name, Runnable::Added added, Span span) {
  const auto [slot, is_new] = kernel.functions.try_emplace(name, added);
  const auto* const* earlier = std::get_if<const Node*>(&slot->second);
  const auto* const* later = std::get_if<const Node*>(&added);
  if (earlier != nullptr && later != nullptr && *earlier != *later) {
    slot->second = NotConstant{span, "the script adds more than one function of that name"};
  } else if (later == nullptr) {
    slot->second = std::move(added);
  }
}

void add_function(Project& project, const Value& value, Runnable& kernel) {
  if (const Node* function = function_in(project, value))
    add(kernel, function_name(*function), function, function->span);
}

void add_native(const Value& name, const Value& source, Span span, Runnable& kernel) {
  if (!name.is<String>()) return;
  const std::string key = to_text(name, span);
  try {
    if (!known(source).is<String>()) throw Stuck(span, "a native function's source must be a string of GLSL");
    add(kernel, key, std::make_shared<const NativeFunction>(read_native(key, **source.as<String>())), span);
  } catch (const Stuck& stuck) {
    add(kernel, key, *stuck.why, span);
  }
}

void add_functions(Project& project, const Value& list, Runnable& kernel) {
  if (list.collection() == nullptr) return;
  for (const Value& item : list.collection()->items) add_function(project, item, kernel);
}

/// A kernel map's parts as gpu.js holds them: a list of `{ source, property }`.
void add_parts(Project& project, const Value& list, Runnable& kernel) {
  for (std::size_t i = 0; list.collection() != nullptr && i < list.collection()->items.size(); ++i) {
    const Value& part = list.collection()->items[i];
    const Node* function = function_in(project, part);
    if (function == nullptr) continue;
    const Value key = kernel.evaluator->field(part, "property", function->span);
    kernel.definition.parts.push_back({key.is<String>() ? to_text(key, {}) : std::to_string(i), function});
    kernel.functions[function_name(*function)] = function;
  }
}

/// A list of `{ name, source }`, or an object of sources by name.
void add_natives(const Value& list, Span span, Runnable& kernel) {
  const Collection* natives = list.collection();
  for (std::size_t i = 0; natives != nullptr && i < natives->items.size(); ++i) {
    const Value item = natives->get(natives->key(i));
    if (const Collection* native = item.collection()) {
      add_native(native->get("name"), native->get("source"), span, kernel);
    } else {
      add_native(make_string(natives->key(i), span), item, span, kernel);
    }
  }
}

}  // namespace

const Node* function_in(Project& project, const Value& value) {
  if (const auto* function = value.as<Function>()) return function->node;
  if (const auto* source = value.as<String>()) {
    // Other libraries have an `addFunction` too, and give it a name.
    return (*source)->text.find_first_of("(=") == std::string::npos ? nullptr : &project.parse_function(**source);
  }
  const Value source = value.collection() != nullptr ? value.collection()->get("source") : Value{};
  return source.is<Function>() || source.is<String>() ? function_in(project, source) : nullptr;
}

void read_added_functions(Project& project, const Node& call, Runnable& kernel) {
  const auto given = [&](std::size_t i) {
    return argument(call, i) != nullptr ? kernel.evaluator->constant(call[i + 1]) : Value{};
  };
  const std::string_view name = callee_name(call);
  if (name == "addFunction") add_function(project, given(0), kernel);
  if (name == "addNativeFunction") add_native(given(0), given(1), call.span, kernel);
  if (const Value glsl = name == "injectNative" ? given(0) : Value{}; glsl.is<String>())
    kernel.injected = *glsl.as<String>();
  if (name == "setFunctions") add_functions(project, given(0), kernel);
  if (name == "setNativeFunctions") add_natives(given(0), call.span, kernel);
  if (const Value settings = name == "GPU" ? given(0) : Value{}; settings.collection() != nullptr) {
    add_functions(project, settings.collection()->get("functions"), kernel);
    add_natives(settings.collection()->get("nativeFunctions"), call.span, kernel);
  }
}

std::vector<const Node*> read_settings(Project& project, Runnable& kernel) {
  const Settings settings(kernel);
  kernel.constants = settings.values("constants");
  if (kernel.entry.kind == Entry::Kind::kernel) read_output(project, settings.values("output"), kernel.entry);
  for (const Given& graphical : settings.values("graphical")) {
    kernel.definition.graphical = !graphical.value.is<Unknown>() && is_truthy(graphical.value, graphical.span);
  }
  const std::vector<Given> seeds = settings.values("randomSeed");
  if (!seeds.empty() && seeds.front().value.is<double>()) {
    kernel.entry.seed = static_cast<std::uint32_t>(stored_as(Element::u32, *seeds.front().value.as<double>()));
  }
  for (const Given& list : settings.values("functions")) add_functions(project, list.value, kernel);
  for (const Given& list : settings.values("nativeFunctions")) add_natives(list.value, list.span, kernel);

  for (const Given& glsl : settings.values("injectedNative")) {
    if (glsl.value.is<String>()) kernel.injected = *glsl.value.as<String>();
  }
  for (const Given& list : settings.values("subKernels")) add_parts(project, list.value, kernel);

  std::vector<const Node*> calls = settings.setter_calls();
  for (const Node* call : calls) {
    if (callee_name(*call).starts_with("add")) read_added_functions(project, *call, kernel);
  }
  return calls;
}

Value constant_of(const Runnable& runnable, const std::string& name) {
  Value agreed;
  try {
    for (const Given& constants : runnable.constants) {
      const Value value = known(runnable.evaluator->field(constants.value, name, constants.span));
      if (value.is<Undefined>()) continue;
      if (!agreed.is<Undefined>() &&
          !is_same(to_constant(agreed, constants.span), to_constant(value, constants.span))) {
        throw Stuck(constants.span, "the script sets it more than once, to different values");
      }
      agreed = value;
    }
  } catch (const Stuck& stuck) {
    return {stuck.why};
  }
  return agreed;
}

std::vector<std::string> constant_names_of(const Runnable& runnable) {
  std::vector<std::string> names;
  for (const Given& constants : runnable.constants) {
    const Collection* object = constants.value.collection();
    if (object != nullptr) names.insert(names.end(), object->keys.begin(), object->keys.end());
  }
  return names;
}

}  // namespace kernelc::script
