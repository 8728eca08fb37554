#include "script/evaluate/escape.hpp"

#include <algorithm>
#include <set>
#include <span>
#include <tuple>
#include <utility>

#include "script/evaluate/evaluator.hpp"
#include "script/evaluate/shapes.hpp"
#include "script/evaluate/typed_array.hpp"

namespace kernelc::script {
namespace {

using Key = std::optional<std::string>;  ///< None stands for any key.

const char* const passed = "the script passes it to a function that may change it";
constexpr std::size_t max_steps = 1'000'000;
constexpr std::size_t max_path = 8;  ///< `list = { next: list }` would lengthen one for ever.

/// From an object to a field, from an array to an item, or from a function to its result.
enum class Link : std::uint8_t { field, item, result };

/// What an expression has to do with the value: with an empty path, it is the value. The last link is the outermost.
struct Held {
  Value value;
  std::vector<std::pair<Link, Key>> path{};

  [[nodiscard]] Collection* collection() const { return path.empty() ? value.collection() : nullptr; }
  [[nodiscard]] bool is_in(Link link) const { return !path.empty() && path.back().first == link; }
  [[nodiscard]] Held inner() const { return {value, {path.begin(), path.end() - 1}}; }
  [[nodiscard]] Held in(Link link, Key key = {}) const {
    Held outer = *this;
    outer.path.emplace_back(link, std::move(key));
    return outer;
  }
};

std::span<const Value> own_items(const Held& held, const Key& key) {
  if (held.collection() == nullptr) return {};
  const std::span<const Value> items = held.collection()->items;
  const std::optional<std::size_t> position = key ? held.collection()->find(*key) : std::nullopt;
  return position ? items.subspan(*position, 1) : items.first(key ? 0 : items.size());
}

/// The function or kernel that an expression is by its text alone; else undefined.
Value evident_code(const Node* node) {
  if (node != nullptr && node->binding != nullptr && !node->binding->reassigned) node = node->binding->value;
  while (node != nullptr && is_setter(callee_name(*node))) node = receiver_of(*node);
  if (node != nullptr && makes_kernel(*node)) return {Kernel{node}};
  return node != nullptr && node->kind == Kind::function ? Value{Function{node}} : Value{};
}

/// Of an argument or an element. After a spread it is unknown, and far down a long list it is not worth counting.
std::optional<std::size_t> position_of(const Node& node) {
  constexpr std::size_t furthest = 256;
  const std::vector<Node*>& siblings = node.parent->children;
  for (std::size_t i = 0; i < furthest && (siblings[i] == nullptr || siblings[i]->kind != Kind::spread); ++i) {
    if (siblings[i] == &node) return i;
  }
  return std::nullopt;
}

Key index_of(const Node& element) {
  const std::optional<std::size_t> position = position_of(element);
  return position ? Key(std::to_string(*position)) : std::nullopt;
}

/// A kernel's members that lead to none of its settings, and the settings whose uses setters.cpp looks at.
constexpr std::string_view kernel_members =
    "output constants graphical canvas context texture built immutable pipeline precision loopMaxIterations debug "
    "argumentTypes getPixels getCanvas getWebGl destroy toString build run exec call apply";

class Analysis {
 public:
  Analysis(const Project& project, Evaluator* callees, const Node* factory, const Node* factory_call)
      : project_(project), callees_(callees), factory_(factory), factory_call_(factory_call) {}

  Uses run(const Node& origin, const Held& held) {
    if (origin.binding != nullptr && origin.binding->declaration == &origin) bind(origin, held);
    const bool is_module = origin.kind == Kind::program;
    if (is_module || project_.module_of(origin).whole == &origin) exported(origin, held);
    if (!is_module) follow(origin, held);
    while (!pending_.empty() && seen_.size() < max_steps) {
      const auto [node, next] = std::move(pending_.back());
      pending_.pop_back();
      step(*node, next);
    }
    if (!pending_.empty()) escape(held, origin, "it has too many uses to follow");
    return std::move(uses_);
  }

 private:
  bool is_new(const Node& node, const Held& held) {
    if (held.path.size() > max_path) escape(held, node);
    return held.path.size() <= max_path && seen_.emplace(&node, held.value.collection(), held.path).second;
  }

  void follow(const Node& expression, const Held& held) {
    if (is_new(expression, held)) pending_.emplace_back(&expression, held);
  }
  void follow(const Node& expression, const std::vector<Held>& parts) {
    for (const Held& part : parts) follow(expression, part);
  }
  void follow(const std::vector<const Node*>& expressions, const Held& held) {
    for (const Node* expression : expressions) follow(*expression, held);
  }

  void escape(const Held& held, const Node& at, std::string reason = "it is handed on where kernelc cannot follow it") {
    const Unknown why = unknown(at.span, std::move(reason));
    if (!uses_.doubt) uses_.doubt = why;
    mark_escaped(held.value, why);
  }

  [[nodiscard]] Value value_of(const Node* expression) const {
    return callees_ != nullptr && expression != nullptr ? callees_->constant(*expression) : evident_code(expression);
  }

  /// What reading a key of the expression may give.
  std::vector<Held> parts_of(const Held& held, const Key& key, const Node& at) {
    if (!held.path.empty()) {
      const auto& [link, own] = held.path.back();
      const bool matches = !key || (own ? key == own : link == Link::field || as_index(*key).has_value());
      return matches && link != Link::result ? std::vector{held.inner()} : std::vector<Held>{};
    }
    if (held.value.is<Kernel>() && key != "canvas" && key != "context") escape(held, at);
    if (held.collection() != nullptr && held.collection()->element && key == "buffer")
      escape(held, at, "the script may change it through its buffer");
    std::vector<Held> parts;
    for (const Value& item : own_items(held, key)) {
      if (item.is<Reference>()) parts.push_back({item});
    }
    return parts;
  }

  /// The same parts, in a new array or object.
  std::vector<Held> copy_of(const Held& held, Link link, const Node& at) {
    if (link == Link::field && held.is_in(Link::field)) return {held};
    std::vector<Held> parts;
    if (const Collection* object = held.collection(); object != nullptr && link == Link::field) {
      for (std::size_t i = 0; i < object->items.size(); ++i) {
        if (object->items[i].is<Reference>()) parts.push_back(Held{object->items[i]}.in(link, object->key(i)));
      }
      return parts;
    }
    for (const Held& part : parts_of(held, {}, at)) parts.push_back(part.in(link));
    return parts;
  }

  /// One use: from an expression to the one around it.
  void step(const Node& node, const Held& held) {
    const Node& parent = *node.parent;
    const bool is_first = is_first_child(node);
    if (node.kind == Kind::object && has_implicit_calls(node)) escape(held, node, "a setter may change it");
    if (node.kind == Kind::function) follow(project_.name(node.text).recursions, held);
    switch (parent.kind) {
      case Kind::member:
      case Kind::index: return is_first ? access(parent, held) : void();
      case Kind::call:
      case Kind::new_:
        if (!is_first) return pass(parent, position_of(node), held);
        if (held.path.empty()) uses_.nodes.push_back(&parent);
        return held.is_in(Link::result) ? follow(parent, held.inner()) : void();
      case Kind::function_declaration:
      case Kind::declarator: return is_first ? void() : bind(parent[0], held);
      case Kind::assign:
        if (!is_first) bind(parent[0], held);
        return is_first && parent.text == "=" ? void() : follow(parent, held);
      case Kind::for_of:
        for (const Held& item : is_first ? std::vector<Held>() : parts_of(held, {}, parent))
          bind(parent[0].kind == Kind::declaration ? parent[0][0][0] : parent[0], item);
        return;
      case Kind::binary:
        if (parent.text == "instanceof" && is_first && global_path(parent[1]).empty()) escape(held, parent);
        return among(parent.text, {"&&", "||", "??"}) ? follow(parent, held) : void();
      case Kind::conditional:
      case Kind::sequence: return is_first ? void() : follow(parent, held);
      case Kind::array: return follow(parent, held.in(Link::item, index_of(node)));
      case Kind::property:
        if (parent.parent->is(form::export_list)) return exported(parent, held.in(Link::field, parent.text));
        return is_first ? store(*parent.parent, literal_key(parent), held, parent) : void();
      case Kind::spread: return step_into_spread(parent, held);
      case Kind::return_:
      case Kind::function: return is_first ? returned(enclosing_function(node), held) : void();
      case Kind::other: break;
      default: return;  // Any other operator or statement only looks at its operands.
    }
    if (parent.is(form::await) || parent.is(form::optional_chain)) return follow(parent, held);
    if (parent.is(form::export_default)) return exported(parent, held.in(Link::field, "default"));
    const bool is_text = parent.is(form::template_string) && !parent.parent->is("tagged_template");
    if (!is_text && !(parent.is(form::for_in) && !parent.is_coroutine)) escape(held, node);
  }

  void step_into_spread(const Node& spread, const Held& held) {
    const Node& whole = *spread.parent;
    if (whole.kind == Kind::array || whole.kind == Kind::object)
      return follow(whole, copy_of(held, whole.kind == Kind::array ? Link::item : Link::field, spread));
    if (whole.kind != Kind::call && whole.kind != Kind::new_) return escape(held, spread);
    for (const Held& item : parts_of(held, {}, spread)) pass(whole, std::nullopt, item);
  }

  void returned(const Node* function, const Held& held) {
    if (function != nullptr && function == factory_) return follow(*factory_call_, held);
    if (function != nullptr) follow(*function, held.in(Link::result));
  }

  void access(const Node& member, const Held& held) {
    const Key key = literal_key(member);
    const Node* call = is_callee(member) ? member.parent : nullptr;
    if (held.is_in(Link::result) || (held.path.empty() && held.value.is<Function>()))
      return key && is_one_of(*key, "name length toString") ? void() : escape(held, member);
    if (held.path.empty()) uses_.nodes.push_back(&member);
    if (held.path.empty() && held.value.is<Kernel>()) {
      if (call != nullptr && key && (is_setter(*key) || key == "bind")) return follow(*call, held);
      if (call != nullptr && key == "toJSON") return follow(*call, held.in(Link::field, "settings"));
      if (key == "kernel") return follow(member, held);
      return key && is_one_of(*key, kernel_members) ? void() : escape(held, member);
    }
    if (held.is_in(Link::item) && member.kind == Kind::member && is_written(member)) escape(held, member);
    Collection* collection = held.collection();
    if (collection != nullptr && is_written(member)) {
      const Unknown why = unknown(member.span, "the script changes it");
      if (!uses_.doubt) uses_.doubt = why;
      const bool is_field = key && !collection->is_array && key != "__proto__";
      Unknown& mark = is_field ? collection->changed_keys[*key] : collection->changed;
      if (!mark) mark = why;
    }
    follow(member, parts_of(held, key, member));
    if (call != nullptr) call_method(*call, key, held);
  }

  void bind(const Node& target, const Held& held) {
    if (target.kind == Kind::assign) return bind(target[0], held);
    if (target.kind == Kind::member || target.kind == Kind::index)
      return store(target[0], literal_key(target), held, target);
    if (target.kind == Kind::identifier) return bind_name(target, held);
    for (const Node* part : target.children) {
      if (part == nullptr) continue;
      const bool is_field = part->kind == Kind::property;
      const bool is_rest = part->kind == Kind::spread;
      for (const Held& item : is_rest ? copy_of(held, target.kind == Kind::array ? Link::item : Link::field, *part)
                                      : parts_of(held, is_field ? literal_key(*part) : index_of(*part), *part)) {
        bind(is_field || is_rest ? (*part)[0] : *part, item);
      }
    }
  }

  void bind_name(const Node& variable, const Held& held) {
    const Binding* binding = variable.binding;
    follow(project_.references(variable), held);
    if (const Node* unseen = project_.unseen_use(variable)) escape(held, *unseen, "unseen code may reach it");
    if (binding == nullptr || binding->scope->kind != Kind::program) return;
    const auto& exports = project_.module_of(*binding->scope).exports;
    for (const std::string& name : {binding->name, std::string("default")}) {
      if (exports.contains(name) && exports.at(name) == binding->declaration)
        exported(*binding->scope, held.in(Link::field, name));
    }
  }

  /// `object[key] = ...`
  void store(const Node& object, const Key& key, const Held& held, const Node& at) {
    if (is_global(object, "module") && key == "exports") return exported(at, held);
    if (is_exports(object)) return exported(at, held.in(Link::field, key));
    const Node* literal = object.binding != nullptr && !object.binding->reassigned ? object.binding->value : &object;
    if (literal == nullptr || (literal->kind != Kind::object && literal->kind != Kind::array))
      return store_by_name(object, key, held, at);
    follow(*literal, held.in(literal->kind == Kind::object ? Link::field : Link::item, key));
  }

  /// A kernel's settings change only by names that setters.cpp can look for, so it alone may be kept in any object.
  void store_by_name(const Node& object, const Key& key, const Held& held, const Node& at) {
    if (!held.value.is<Kernel>()) return escape(held, at, "it is stored where the script may change it");
    uses_.is_stored = true;
    if (!key) return;
    const Project::Name& name = project_.name(*key);
    for (const Node* member : name.members) {
      if (!project_.are_apart(object, (*member)[0])) follow(*member, held);
    }
    for (const Node* variable : name.destructured) bind(*variable, held);
    if (is_global_object(object)) follow(name.globals, held);
  }

  /// `all` stands for the whole of a module's exports.
  void exported(const Node& site, const Held& all) {
    const Module& module = project_.module_of(site);
    if (!is_new(*module.program, all)) return;
    if (module.is_given && all.value.is<Function>()) escape(all, site, "it is exported");
    for (const Node* require : project_.name("require").globals) {
      const Node* path = is_callee(*require) ? argument(*require->parent, 0) : nullptr;
      if (!module.is_given && path != nullptr && path->kind != Kind::string)
        escape(all, *path, "the file that this requires may change it");
    }
    for (const Node* own : module.own_exports) {
      if (own->text == "module") follow(*own, all.in(Link::field, "exports"));
      if (own->text == "exports" && !(module.has_lost_exports && all.collection() != nullptr)) follow(*own, all);
    }
    for (const Node* importer : module.importers) {
      if (importer->kind == Kind::call) {
        (*importer)[0].kind == Kind::identifier ? follow(*importer, all) : escape(all, *importer);
        continue;
      }
      const bool is_import = importer->is(form::import);
      if (!is_import && importer->children.size() == 1) exported(*importer, all);
      for (std::size_t i = 1; i < importer->children.size(); ++i) {
        const Node& specifier = (*importer)[i];
        const std::string& wanted = is_import ? specifier.text : specifier[0].text;
        std::vector<Held> taken = parts_of(all, wanted, specifier);
        if (wanted == "*" || (wanted == "default" && !module.exports.contains(wanted))) taken.push_back(all);
        for (const Held& part : taken)
          is_import ? bind(specifier[0], part) : exported(specifier, part.in(Link::field, specifier.text));
      }
    }
  }

  /// The object of a method's call is the method's `this`.
  void call_method(const Node& call, const Key& name, const Held& held) {
    const bool is_array = held.collection() != nullptr ? held.collection()->is_array : held.is_in(Link::item);
    if (is_array && name && call_array_method(call, *name, held)) return;

    std::vector<Value> methods{value_of(&call[0])};
    if (!methods[0].is_code()) {
      // Any that the object was made with, or that the script puts in a field of that name.
      methods.assign(own_items(held, name).begin(), own_items(held, name).end());
      for (const Store& store : project_.name(name.value_or("")).stores) {
        if (name && held.path.empty() && !is_array && !is_class(*store.object))
          methods.push_back(evident_code(store.value));
      }
    }
    if (methods.empty() && !name && held.value.is<Kernel>()) return store_by_name(call, {}, held, call);
    if (methods.empty() ? name != "hasOwnProperty" : !std::ranges::all_of(methods, &Value::is_code))
      return escape(held, call[0], fmt::format("its method '{}' may change it", name.value_or("[...]")));
    for (const Value& method : methods) {
      if (method.is<Function>()) follow(project_.uses_in(*method.as<Function>()->node, "this"), held);
    }
  }

  /// False for any but the methods that leave an array as it is.
  bool call_array_method(const Node& call, const std::string& name, const Held& held) {
    const bool picks = is_one_of(name, "at find findLast reduce reduceRight");
    const bool copies = is_one_of(name, "slice concat filter values toReversed");
    const bool calls_back =
        is_one_of(name, "map flatMap forEach filter some every find findLast findIndex reduce reduceRight");
    const bool flattens = name == "flat" && argument(call, 0) == nullptr;
    // An array that only holds the value may grow.
    const bool reads =
        is_one_of(name, "indexOf lastIndexOf includes join keys toString") || (name == "push" && !held.path.empty());
    if (!(picks || copies || calls_back || flattens || reads) || project_.is_replaced("Array.prototype", name))
      return false;
    for (const Held& item : parts_of(held, {}, call)) {
      if (picks) follow(call, item);
      if (copies || flattens) follow(call, item.in(Link::item));
      if (flattens) follow(call, copy_of(item, Link::item, call));
    }
    if (calls_back) call_back(argument(call, 0), held, call);
    return true;
  }

  /// A callback is given each item, its index and the array; that of `reduce` gets a total first.
  void call_back(const Node* callback, const Held& array, const Node& call) {
    if (callback == nullptr || only_reads(*callback)) return;
    const Value callee = value_of(callback);
    if (!callee.is<Function>()) return escape(array, *callback, passed);
    const Node& function = *callee.as<Function>()->node;
    const std::size_t first = callee_name(call).starts_with("reduce") ? 2 : 1;
    for (const Held& item : parts_of(array, {}, call)) {
      if (first == 2 && argument(call, 1) == nullptr) pass_to_function(function, 1, item);
      pass_to_function(function, first, item);
    }
    pass_to_function(function, first + 2, array);
  }

  /// `position` counts from 1, as a call's children and a function's do; a spread leaves it unknown.
  void pass(const Node& call, std::optional<std::size_t> position, const Held& held) {
    Value callee = value_of(&call[0]);
    if (const auto* kernel = callee.as<Kernel>()) {
      callee = value_of(makes_kernel(*kernel->site) ? function_argument(*kernel->site) : nullptr);
      // Only a pipeline or an atomic can change an argument.
      if (!callee.is<Function>() && project_.name("Atomics").globals.empty() && held.value.is<Reference>()) return;
    }
    if (callee.is<Function>()) return pass_to_function(*callee.as<Function>()->node, position, held);
    if (is_gpu_js(call) && !held.value.is<Function>())
      return makes_input(call) ? follow(call, held.in(Link::field)) : void();
    if (position ? pass_to_library(call, *position, held) : only_reads(call[0])) return;
    escape(held, call, passed);
  }

  void pass_to_function(const Node& function, std::optional<std::size_t> position, const Held& held) {
    follow(project_.uses_in(function, "arguments"), held.in(Link::item));
    for (std::size_t i = 1; i < function.children.size(); ++i) {
      if (function[i].kind == Kind::spread) {
        if (position.value_or(i) >= i) bind(function[i][0], held.in(Link::item));
      } else if (position.value_or(i) == i) {
        bind(function[i], held);
      }
    }
  }

  /// gpu.js only reads what it is given. A method of the script's own may have one of its names.
  [[nodiscard]] bool is_gpu_js(const Node& call) const {
    const std::string_view name = callee_name(call);
    const Node* receiver = receiver_of(call);
    const bool is_free = !project_.name(std::string(name)).is_function;
    if (is_one_of(name, "setOutput setDimensions setConstants setFunctions setNativeFunctions addFunction"))
      return is_free || value_of(receiver).is<Kernel>() || value_of(receiver).is<Gpu>();
    if (makes_kernel(call) || name == "GPU") return is_free || callees_ != nullptr;
    const bool is_kernels = is_one_of(name, "color sample") && receiver != nullptr && receiver->kind == Kind::this_;
    return is_free && (is_kernels || makes_input(call) || name == "alias");
  }

  /// "Array.from" for a function of JavaScript's library that the script leaves in its place; else empty.
  [[nodiscard]] std::string library_path(const Node& callee) const {
    const std::string object = callee.kind == Kind::member ? global_path(callee[0]) : "";
    return project_.is_replaced(object, callee.text) ? "" : global_path(callee);
  }

  [[nodiscard]] bool only_reads(const Node& callee) const {
    const std::string path = library_path(callee);
    return path.starts_with("console.") || path.starts_with("Math.") || typed_array_named(path) != nullptr ||
           is_one_of(path, "Number String Boolean isNaN structuredClone Array.isArray Object.keys");
  }

  bool pass_to_library(const Node& call, std::size_t position, const Held& held) {
    const std::string path = library_path(call[0]);
    const Node* second = argument(call, 1);
    const Node* receiver = receiver_of(call);
    const bool is_from =
        path.ends_with(".from") && (path == "Array.from" || typed_array_named(receiver->text) != nullptr);
    const auto is_on_array = [&](std::string_view names) {
      if (!is_one_of(callee_name(call), names) || project_.is_replaced("Array.prototype", callee_name(call)))
        return false;
      const Value array = value_of(receiver);
      return array.is<Reference>() && array.collection()->is_array;
    };
    if (is_one_of(path, "Object.freeze Object.seal") ||
        (position == 1 && path == "Object.assign" && !held.path.empty())) {
      follow(call, held);
    } else if (position == 1 && (is_from || path == "Object.values")) {
      if (second == nullptr) follow(call, copy_of(held, Link::item, call));
      call_back(second, held, call);
    } else if (held.is_in(Link::result) && ((position == 2 && is_from) || is_on_array("map forEach"))) {
      follow(call, held.inner().in(Link::item));
    } else if (position > 1 && path == "Object.assign") {
      for (const Held& field : copy_of(held, Link::field, call))
        store(call[1], field.path.back().second, field.inner(), call);
    } else if (is_on_array("concat")) {
      follow(call, held.in(Link::item));
      follow(call, copy_of(held, Link::item, call));
    } else if (is_on_array("push")) {
      store(*receiver, {}, held, call);
    } else {
      const bool marks_module = path == "Object.defineProperty" && second != nullptr && second->text == "__esModule";
      const bool runs_it_later =
          is_one_of(path, "setTimeout setInterval requestAnimationFrame") ||
          (callee_name(call) == "addEventListener" && !project_.name("addEventListener").is_function);
      return only_reads(call[0]) || marks_module || (runs_it_later && held.path.empty() && held.value.is<Kernel>()) ||
             (path == "JSON.stringify" && (second == nullptr || second->is("null")));
    }
    return true;
  }

  const Project& project_;
  Evaluator* callees_;
  const Node* factory_;
  const Node* factory_call_;
  std::vector<std::pair<const Node*, Held>> pending_;
  std::set<std::tuple<const Node*, const Collection*, decltype(Held::path)>> seen_;
  Uses uses_;
};

}  // namespace

Uses follow(const Project& project, Evaluator* callees, const Node& origin, const Value& value,
            const Node* factory_call) {
  const Node* factory = factory_call != nullptr ? enclosing_function(origin) : nullptr;
  return Analysis(project, callees, factory, factory_call).run(origin, {value});
}

}  // namespace kernelc::script
