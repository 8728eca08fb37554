// Escape analysis. A value is trusted only if each of its uses is one of the few that are understood in full here.
//
// It is followed into variables, literals, parameters, results and importers. Anywhere else it escapes, and the script
// may then have done anything to it.
//
//   const a = [1, 2], b = { a };   sum(b.a)      `a` is constant, if `sum` is the script's and only reads it
//                                  b.a[0] = 3    it is changed
//                                  lib.draw(b)   it escapes
#include "script/evaluate/evaluator.hpp"

namespace kernelc::script {
namespace {

constexpr std::size_t max_followed_uses = 1'000'000;
constexpr std::size_t max_path = 8;  ///< `list = { next: list }` would lengthen one for ever.
constexpr const char* is_passed = "the script passes it to a function that may change it";

/// A kernel's members that lead to none of its settings, and the settings whose uses settings.cpp looks at.
constexpr std::string_view kernel_members =
    "output constants graphical canvas context texture built immutable pipeline precision loopMaxIterations debug "
    "argumentTypes getPixels getCanvas getWebGl destroy toString build run exec call apply";

/// A link of a path is a field's key, empty for any field, or one of these.
constexpr const char* an_item = "[]";
constexpr const char* a_result = "()";

/// What an expression has to do with the value. With no path it is the value, and `() => ({ a: [value] })` has the
/// path an_item, "a", a_result.
struct Holder {
  JsValue value;
  std::vector<std::string> path{};

  [[nodiscard]] JsValue itself() const { return path.empty() ? value : JsValue{}; }
  [[nodiscard]] bool is_in(std::string_view link) const { return !path.empty() && path.back() == link; }
  [[nodiscard]] Holder inner() const { return {value, {path.begin(), path.end() - 1}}; }
  [[nodiscard]] Holder in(const std::string& link) const {
    Holder outer = *this;
    outer.path.push_back(link);
    return outer;
  }
};
using Holders = std::vector<Holder>;

/// The items of an array or an object that a key may give.
std::span<const JsValue> items_at(const Collection* collection, const std::string& key) {
  if (collection == nullptr || (!key.empty() && !collection->find(key))) return {};
  return key.empty() ? collection->items : std::span(collection->items).subspan(*collection->find(key), 1);
}

/// The function or kernel that an expression is by its text alone; else undefined.
JsValue evident_code(const Node* node) {
  if (node != nullptr && node->binding != nullptr && !node->binding->reassigned) node = node->binding->value;
  while (node != nullptr && is_setter(callee_name(*node))) node = receiver_of(*node);
  if (node != nullptr && makes_kernel(*node)) return make_kernel(*node);
  return node != nullptr && node->kind == Kind::function ? make_function(*node) : JsValue{};
}

/// An argument's place, from 1. It is 0, for any, after a spread and far down a long list.
std::size_t position_of(const Node& node) {
  constexpr std::size_t furthest = 256;
  for (std::size_t i = 1; i < furthest && (*node.parent)[i].kind != Kind::spread; ++i) {
    if (&(*node.parent)[i] == &node) return i;
  }
  return 0;
}

struct EscapeAnalysis {
  const Project& project;
  Evaluator* callees;
  const Node* factory = nullptr;
  const Node* factory_call = nullptr;
  std::vector<std::pair<const Node*, Holder>> pending{};
  std::set<std::tuple<const Node*, const Collection*, std::vector<std::string>>> seen{};
  Uses uses{};

  Uses run(const Node& origin, const Holder& held) {
    if (origin.binding != nullptr && origin.binding->declaration == &origin) bind(origin, held);
    if (origin.kind == Kind::program || project.module_of(origin).whole == &origin) exported(origin, held);
    if (origin.kind != Kind::program) follow(origin, held);
    while (!pending.empty() && seen.size() < max_followed_uses) {
      const auto [node, next] = std::move(pending.back());
      pending.pop_back();
      step(*node, next);
    }
    if (!pending.empty()) escape(held, origin, "it has too many uses to follow");
    return std::move(uses);
  }

  bool is_new(const Node& node, const Holder& held) {
    if (held.path.size() > max_path) escape(held, node);
    return held.path.size() <= max_path && seen.emplace(&node, held.value.collection(), held.path).second;
  }

  void follow(const Node& expression, const Holder& held) {
    if (is_new(expression, held)) pending.emplace_back(&expression, held);
  }
  void follow(const Node& expression, const Holders& parts) {
    for (const Holder& part : parts) follow(expression, part);
  }
  void follow(const std::vector<const Node*>& expressions, const Holder& held) {
    for (const Node* expression : expressions) follow(*expression, held);
  }

  void escape(const Holder& held, const Node& at,
              std::string_view reason = "it is handed on where kernelc cannot follow it") {
    const Unknown why = unknown(at.span, "{}", reason);
    if (!uses.doubt) uses.doubt = why;
    mark_escaped(held.value, why);
  }

  [[nodiscard]] JsValue value_of(const Node* expression) const {
    return callees != nullptr && expression != nullptr ? callees->constant(*expression) : evident_code(expression);
  }

  /// What reading a key of the expression may give.
  Holders parts_of(const Holder& held, const std::string& key, const Node& at) {
    if (!held.path.empty()) {
      const bool may_match = key.empty() || held.is_in("") || (held.is_in(an_item) && as_index(key));
      return held.is_in(key) || (may_match && !held.is_in(a_result)) ? Holders{held.inner()} : Holders{};
    }
    if (held.value.kernel() != nullptr && key != "canvas" && key != "context") escape(held, at);
    if (held.value.array() != nullptr && key == "buffer")
      escape(held, at, "the script may change it through its buffer");
    Holders parts;
    for (const JsValue& item : items_at(held.value.collection(), key)) {
      if (item.is<Reference>()) parts.push_back({item});
    }
    return parts;
  }

  /// The same parts, in a new array or object.
  Holders copy_of(const Holder& held, Kind copy, const Node& at) {
    if (copy == Kind::object && !held.path.empty()) return {held};
    const bool keeps_keys = copy == Kind::object && held.value.is<Reference>() && held.value.array() == nullptr;
    Holders parts;
    for (const std::string& key : keeps_keys ? held.value.collection()->keys : std::vector<std::string>{""}) {
      for (const Holder& part : parts_of(held, key, at)) parts.push_back(part.in(copy == Kind::array ? an_item : key));
    }
    return parts;
  }

  /// One use: from an expression to the one around it.
  void step(const Node& node, const Holder& held) {
    const Node& parent = *node.parent;
    const bool is_first = syntax::is_first_child(node);
    if (is_class(node) && node.children[0] != nullptr) bind_name(node[0], held);
    if (is_class(node)) follow_this(node, true, held);
    if (node.is(form::class_declaration)) return;
    // A class has the static members of its base, and runs that one's constructor.
    if (is_class(parent)) return is_first ? void() : follow(parent, held);
    if (node.kind == Kind::object && has_implicit_calls(node)) escape(held, node, "a setter may change it");
    if (node.kind == Kind::function) follow(project.name(node.text).recursions, held);
    switch (parent.kind) {
      case Kind::member:
      case Kind::index: return is_first ? access(parent, held) : void();
      case Kind::call:
      case Kind::new_:
        if (!is_first) return pass(parent, position_of(node), held);
        if (held.path.empty()) uses.nodes.push_back(&parent);
        return held.is_in(a_result) ? follow(parent, held.inner()) : void();
      case Kind::function_declaration:
      case Kind::declarator: return is_first ? void() : bind(parent[0], held);
      case Kind::assign:
        if (!is_first) bind(parent[0], held);
        return is_first && parent.text == "=" ? void() : follow(parent, held);
      case Kind::for_of:
        for (const Holder& item : is_first ? Holders() : parts_of(held, "", parent))
          bind(parent[0].kind == Kind::declaration ? parent[0][0][0] : parent[0], item);
        return;
      case Kind::binary:
        if (parent.text == "instanceof" && is_first && global_path(parent[1]).empty() && !value_of(&parent[1]).class_())
          escape(held, parent);
        return is_one_of(parent.text, "&& || ??") ? follow(parent, held) : void();
      case Kind::conditional:
      case Kind::sequence: return is_first ? void() : follow(parent, held);
      case Kind::array: return follow(parent, held.in(an_item));
      case Kind::property:
        if (parent.parent->is(form::export_list)) return exported(parent, held.in(parent.text));
        return is_first ? store(*parent.parent, literal_key(parent), held, parent) : void();
      case Kind::spread: return spread(*parent.parent, held, parent);
      case Kind::return_:
      case Kind::function: return is_first ? returned(enclosing_function(node), held) : void();
      case Kind::other: break;
      default: return;  // Any other operator or statement only looks at its operands.
    }
    if (parent.is(form::await) || parent.is(form::optional_chain)) return follow(parent, held);
    if (parent.is(form::export_default)) return exported(parent, held.in("default"));
    const bool is_text = parent.is(form::template_string) && !parent.parent->is("tagged_template");
    if (!is_text && !(parent.is(form::for_in) && !parent.is_coroutine)) escape(held, node);
  }

  void spread(const Node& whole, const Holder& held, const Node& at) {
    if (whole.kind == Kind::function) return;  // A rest parameter only declares.
    if (whole.kind == Kind::array || whole.kind == Kind::object) return follow(whole, copy_of(held, whole.kind, at));
    if (whole.kind != Kind::call && whole.kind != Kind::new_) return escape(held, at);
    for (const Holder& item : parts_of(held, "", at)) pass(whole, 0, item);
  }

  void returned(const Node* function, const Holder& held) {
    if (function != nullptr && function == factory) return follow(*factory_call, held);
    if (function == nullptr) return;
    const Node* member = syntax::enclosing_member(*function);
    if (member == nullptr || &syntax::function_of(*member) != function || !held.value.is<Reference>())
      return follow(*function, held.in(a_result));
    // What a method or a getter returns comes out wherever its name is used.
    const bool is_getter = syntax::role_of(*member) == syntax::Role::getter;
    follow_on_host(project.name(member->text).members, is_getter ? held : held.in(a_result));
    for (const Node* variable : project.name(member->text).destructured)
      bind(*variable, is_getter ? held : held.in(a_result));
  }

  void access(const Node& member, const Holder& held) {
    const std::string key = literal_key(member);
    const Node* call = is_callee(member) ? member.parent : nullptr;
    if (held.is_in(a_result) || held.itself().function() != nullptr)
      return is_one_of(key, "name length toString") ? void() : escape(held, member);
    if (held.path.empty()) uses.nodes.push_back(&member);
    if (held.itself().class_() != nullptr) return access_class(member, key, held);
    if (held.itself().kernel() == nullptr) follow_into_accessors(key, held);
    if (held.itself().kernel() != nullptr) {
      if (call != nullptr && (is_setter(key) || key == "bind")) return follow(*call, held);
      if (call != nullptr && key == "toJSON") return follow(*call, held.in("settings"));
      if (key == "kernel") return follow(member, held);
      return is_one_of(key, kernel_members) ? void() : escape(held, member);
    }
    if (held.is_in(an_item) && member.kind == Kind::member && is_written(member)) escape(held, member);
    if (Collection* collection = held.itself().collection(); collection != nullptr && is_written(member)) {
      const bool is_field = !key.empty() && !collection->is_array && key != "__proto__";
      Unknown& mark = is_field ? collection->changed_keys[key] : collection->changed;
      if (!mark) mark = unknown(member.span, "the script changes it");
      if (!uses.doubt) uses.doubt = mark;
    }
    follow(member, parts_of(held, key, member));
    const bool is_array = held.itself().array() != nullptr || held.is_in(an_item);
    if (call != nullptr && !(is_array && call_array_method(*call, key, held))) call_method(*call, key, held);
  }

  /// The script may add a static member, which a kernel then cannot read, but it may replace none.
  void access_class(const Node& member, const std::string& key, const Holder& held) {
    const auto is_declared = [](const FieldStore& store) { return is_class(*store.object); };
    const bool replaces =
        is_written(member) && (key.empty() || std::ranges::any_of(project.name(key).stores, is_declared));
    if (replaces || key == "prototype") escape(held, member, "the script changes its class");
  }

  /// Any class's getter or setter of this key may be given the holder as its `this`.
  void follow_into_accessors(const std::string& key, const Holder& held) {
    if (held.is_in(an_item) || (held.path.empty() && (!held.value.is<Reference>() || !held.value.collection()->class_)))
      return;
    for (const Node* definition : project.classes) {
      for (const Node* member : syntax::members_of(*definition)) {
        if (member->kind == Kind::property && (*member)[0].is(form::accessor) && (key.empty() || member->text == key))
          follow_on_host(project.uses_in(syntax::function_of(*member), "this"), held);
      }
    }
  }

  /// Each `this` in a class's static members, or in its others.
  void follow_this(const Node& definition, bool is_static, const Holder& held) {
    std::vector<const Node*> selves = project.name("this").globals;
    std::erase_if(selves, [&](const Node* use) {
      const Node* member = definition.span.contains(use->span) ? syntax::enclosing_member(*use) : nullptr;
      return member == nullptr || member->parent != &definition || member->is_static != is_static;
    });
    follow_on_host(selves, held);
  }

  /// A class's member stores the value in a field of `this`: the class itself, or any of its instances.
  void store_in_class(const Node& member, const Holder& holder) {
    const Node& definition = *member.parent;
    if (member.is_static) return follow(definition, holder);
    if (!is_new(member, holder)) return;
    const Uses of_class = EscapeAnalysis{project, callees}.run(definition, {{Made{Made::What::class_, &definition}}});
    if (of_class.doubt) escape(holder, member, "it is stored where the script may change it");
    for (const Node* use : of_class.nodes) {
      if (use->kind == Kind::new_) follow(*use, holder);
    }
    for (const Node* own_class : project.name("constructor").members) {
      if (own_class->parent->kind == Kind::new_) follow_on_host({own_class->parent}, holder);
    }
    for (const Node* other : project.classes) {
      if (other == &definition || !project.are_apart(*other, definition)) follow_this(*other, false, holder);
    }
  }

  void follow_on_host(const std::vector<const Node*>& expressions, const Holder& held) {
    for (const Node* expression : expressions) {
      if (!runs_only_in_kernels(project, *expression)) follow(*expression, held);
    }
  }

  void bind(const Node& target, const Holder& held) {
    if (target.kind == Kind::assign || target.kind == Kind::property || target.kind == Kind::spread)
      return bind(target[0], held);
    if (target.kind == Kind::member || target.kind == Kind::index)
      return store(target[0], literal_key(target), held, target);
    if (target.kind == Kind::identifier) return bind_name(target, held);
    for (const Node* part : target.children) {
      if (part == nullptr) continue;
      const std::string key = part->kind == Kind::property ? literal_key(*part) : "";
      for (const Holder& item :
           part->kind == Kind::spread ? copy_of(held, target.kind, *part) : parts_of(held, key, *part))
        bind(*part, item);
    }
  }

  void bind_name(const Node& variable, const Holder& held) {
    const Binding* binding = variable.binding;
    // A kernel's own variable may hold an argument, which atomics can change.
    const bool is_data = held.value.is<Reference>() || held.value.class_() != nullptr;
    const bool is_around_kernels = is_data && !runs_only_in_kernels(project, variable);
    is_around_kernels ? follow_on_host(project.references(variable), held) : follow(project.references(variable), held);
    if (const Node* unseen = project.unseen_use(variable)) escape(held, *unseen, "unseen code may reach it");
    if (binding == nullptr || binding->scope->kind != Kind::program) return;
    const auto& exports = project.module_of(*binding->scope).exports;
    for (const std::string& name : {binding->name, std::string("default")}) {
      if (exports.contains(name) && exports.at(name) == binding->declaration) exported(*binding->scope, held.in(name));
    }
  }

  /// `object[key] = ...`
  void store(const Node& object, const std::string& key, const Holder& held, const Node& at) {
    if (is_global(object, "module") && key == "exports") return exported(at, held);
    if (is_exports(object)) return exported(at, held.in(key));
    const Node* member = is_class(object) || object.kind == Kind::this_ ? syntax::enclosing_member(at) : nullptr;
    const bool is_own_this =
        member != nullptr && (is_class(object) || &owner_of_this(object) == &syntax::function_of(*member));
    if (is_own_this && held.value.is<Reference>()) return store_in_class(*member, held.in(key));
    const Node* literal = object.binding != nullptr && !object.binding->reassigned ? object.binding->value : &object;
    if (literal != nullptr && (literal->kind == Kind::object || literal->kind == Kind::array))
      return follow(*literal, held.in(literal->kind == Kind::object ? key : an_item));

    // A kernel's settings change only by names that settings.cpp can look for, so it alone may be kept in any object.
    if (held.value.kernel() == nullptr) return escape(held, at, "it is stored where the script may change it");
    uses.is_stored = true;
    if (key.empty()) return;
    for (const Node* member : project.name(key).members) {
      if (!project.are_apart(object, (*member)[0])) follow(*member, held);
    }
    for (const Node* variable : project.name(key).destructured) bind(*variable, held);
    if (is_global_object(object)) follow(project.name(key).globals, held);
  }

  /// `all` stands for the whole of a module's exports.
  void exported(const Node& site, const Holder& all) {
    const SourceModule& module = project.module_of(site);
    if (!is_new(*module.program, all)) return;
    if (module.is_given && all.value.function() != nullptr) escape(all, site, "it is exported");
    if (!module.is_given && project.computed_require != nullptr)
      escape(all, *project.computed_require, "the file that this requires may change it");
    for (const Node* own : module.own_exports) follow(*own, own->text == "module" ? all.in("exports") : all);
    for (const Node* importer : module.importers) {
      if (importer->kind == Kind::call) {
        is_global((*importer)[0], "require") ? follow(*importer, all) : escape(all, *importer);
        continue;
      }
      const bool is_import = importer->is(form::import);
      if (!is_import && importer->children.size() == 1) exported(*importer, all);
      for (const Node* specifier : std::span(importer->children).subspan(1)) {
        const std::string& wanted = is_import ? specifier->text : (*specifier)[0].text;
        const bool takes_all = wanted == "*" || (wanted == "default" && !module.exports.contains(wanted));
        for (const Holder& part : takes_all ? Holders{all} : parts_of(all, wanted, *specifier))
          is_import ? bind(*specifier, part) : exported(*specifier, part.in(specifier->text));
      }
    }
  }

  /// An object that only holds the value may be of any class.
  static bool may_be_instance(const Holder& held) {
    return held.value.is<Reference>() &&
           (held.path.empty() ? held.value.collection()->class_ != nullptr : !held.is_in(an_item));
  }

  [[nodiscard]] JsValues class_methods(const std::string& name) const {
    JsValues methods;
    for (const FieldStore& put : project.name(name).stores) {
      if (is_class(*put.object) && !name.empty()) methods.push_back(evident_code(put.value));
    }
    return methods;
  }

  /// The object of a method's call is the method's `this`.
  void call_method(const Node& call, const std::string& name, const Holder& held) {
    JsValues methods{value_of(&call[0])};
    if (!methods[0].is<Made>()) {
      // Any that the object was made with, or that the script puts in a field of that name.
      const std::span<const JsValue> own = items_at(held.itself().collection(), name);
      methods.assign(own.begin(), own.end());
      for (const FieldStore& put : project.name(name).stores) {
        if (!name.empty() && held.path.empty() && held.value.array() == nullptr && !is_class(*put.object))
          methods.push_back(evident_code(put.value));
      }
      if (may_be_instance(held)) std::ranges::copy(class_methods(name), std::back_inserter(methods));
    }
    if (name.empty() && methods.empty() && held.value.kernel() != nullptr) return store(call, "", held, call);
    if (methods.empty() ? name != "hasOwnProperty" : !std::ranges::all_of(methods, &JsValue::is<Made>))
      return escape(held, call[0], fmt::format("its method '{}' may change it", name.empty() ? "[...]" : name));
    for (const JsValue& method : methods) {
      if (method.function() != nullptr) follow(project.uses_in(*method.function(), "this"), held);
    }
  }

  /// False for any but the methods that leave an array as it is.
  bool call_array_method(const Node& call, const std::string& name, const Holder& held) {
    // An array that only holds the value may grow, shrink and be put in order.
    const bool only_holds = !held.path.empty();
    const bool sorts = name == "toSorted" || (only_holds && name == "sort");
    const bool picks =
        is_one_of(name, "at find findLast reduce reduceRight") || (only_holds && is_one_of(name, "pop shift"));
    const bool flattens = name == "flat" && argument(call, 0) == nullptr;
    const bool copies = flattens || sorts || is_one_of(name, "slice concat filter values toReversed");
    const bool calls_back = is_one_of(
        name, "map flatMap forEach filter some every find findLast findIndex findLastIndex reduce reduceRight");
    const bool reads =
        is_one_of(name, "indexOf lastIndexOf includes join keys toString") || (only_holds && name == "push");
    if (!(picks || copies || calls_back || reads) || project.is_replaced("Array.prototype", name)) return false;
    for (const Holder& item : parts_of(held, "", call)) {
      if (picks || copies) follow(call, picks ? item : item.in(an_item));
      if (flattens) follow(call, copy_of(item, Kind::array, call));
    }
    if (calls_back || sorts) call_back(call, argument(call, 0), held);
    return true;
  }

  /// A callback is given each item, its index and the array; that of `reduce` gets a total first, and that of
  /// `sort` two items.
  void call_back(const Node& call, const Node* callback, const Holder& array) {
    if (callback == nullptr || only_reads(*callback)) return;
    const Node* function = value_of(callback).function();
    if (function == nullptr) return escape(array, *callback, is_passed);
    const bool compares = is_one_of(callee_name(call), "sort toSorted");
    const std::size_t first = compares || callee_name(call).starts_with("reduce") ? 2 : 1;
    for (const Holder& item : parts_of(array, "", call)) {
      if (compares || (first == 2 && argument(call, 1) == nullptr)) pass_to_function(*function, 1, item);
      pass_to_function(*function, first, item);
    }
    pass_to_function(*function, first + 2, array);
  }

  void pass(const Node& call, std::size_t position, const Holder& held) {
    JsValue callee = value_of(&call[0]);
    if (const Node* kernel = callee.kernel()) {
      callee = value_of(makes_kernel(*kernel) ? function_argument(*kernel) : nullptr);
      if (!callee.function() && held.value.is<Reference>() && !may_kernels_write()) return;
    }
    if (callee.function() != nullptr) return pass_to_function(*callee.function(), position, held);
    if (held.value.is<Reference>() && pass_to_class(call, callee, position, held)) return;
    if (is_gpu_js(call) && held.value.function() == nullptr)
      return makes_input(call) ? follow(call, held.in("")) : void();
    if (!only_reads(call[0]) && !(position != 0 && pass_to_library(call, position, held)))
      escape(held, call, is_passed);
  }

  /// Whether a kernel whose function is not evident might change an argument.
  [[nodiscard]] bool may_kernels_write() const {
    const auto is_in_kernel = [&](const FieldStore& put) { return runs_only_in_kernels(project, *put.object); };
    const auto writes = [&](const auto& name) { return std::ranges::any_of(name.second.stores, is_in_kernel); };
    return !project.name("Atomics").globals.empty() || std::ranges::any_of(project.names, writes);
  }

  /// False unless the call is of one of the script's constructors, or gives an instance to one of its methods.
  bool pass_to_class(const Node& call, const JsValue& callee, std::size_t position, const Holder& held) {
    const Node* caller = call[0].is("super") ? syntax::enclosing_member(call) : nullptr;
    const Node* definition = caller != nullptr ? value_of(caller->parent->children[1]).class_() : callee.class_();
    if (definition != nullptr) {
      const Node* constructor = nullptr;
      for (; definition != nullptr && constructor == nullptr; definition = value_of(definition->children[1]).class_())
        constructor = syntax::find_member(*definition, "constructor", syntax::Role::method);
      if (constructor != nullptr) pass_to_function((*constructor)[0], position, held);
      return true;
    }
    // The receiver is not known. Within a class it is taken for one of the script's, unless it could be a collection.
    const JsValues methods = class_methods(std::string(callee_name(call)));
    const bool may_be_kept = is_one_of(callee_name(call), "push unshift splice fill concat") ||
                             !project.name("Set").globals.empty() || !project.name("Map").globals.empty();
    if (receiver_of(call) == nullptr || syntax::enclosing_member(call) == nullptr || may_be_kept || methods.empty() ||
        !held.path.empty() || !may_be_instance(held) || !std::ranges::all_of(methods, &JsValue::function))
      return false;
    for (const JsValue& method : methods) pass_to_function(*method.function(), position, held);
    return true;
  }

  void pass_to_function(const Node& function, std::size_t position, const Holder& held) {
    follow(project.uses_in(function, "arguments"), held.in(an_item));
    for (std::size_t i = 1; i < function.children.size(); ++i) {
      const bool is_rest = function[i].kind == Kind::spread;
      if (position == 0 || position == i || (is_rest && position > i))
        bind(function[i], is_rest ? held.in(an_item) : held);
    }
  }

  /// gpu.js only reads what it is given. A method of the script's own may have one of its names.
  [[nodiscard]] bool is_gpu_js(const Node& call) const {
    const std::string_view name = callee_name(call);
    const Node* receiver = receiver_of(call);
    if (is_operation(name) && (is_pipeline_operation(call) || value_of(receiver).gpu() != nullptr)) return true;
    const bool is_free = !project.name(std::string(name)).is_function;
    if (is_one_of(name, "setOutput setDimensions setConstants setFunctions setNativeFunctions addFunction"))
      return is_free || value_of(receiver).kernel() != nullptr || value_of(receiver).gpu() != nullptr;
    if (makes_kernel(call) || name == "GPU") return is_free || callees != nullptr;
    const bool is_kernels = is_one_of(name, "color sample") && receiver != nullptr && receiver->kind == Kind::this_;
    return is_free && (is_kernels || makes_input(call) || name == "alias");
  }

  /// "Array.from" for a function of JavaScript's library that the script leaves in its place; else empty.
  [[nodiscard]] std::string library_path(const Node& callee) const {
    return project.is_replaced(callee.kind == Kind::member ? global_path(callee[0]) : "", callee.text)
               ? ""
               : global_path(callee);
  }

  [[nodiscard]] bool only_reads(const Node& callee) const {
    const std::string path = library_path(callee);
    return path.starts_with("console.") || path.starts_with("Math.") || typed_array_named(path) != nullptr ||
           is_one_of(path, "Number String Boolean isNaN structuredClone Array.isArray Object.keys");
  }

  /// False for any but the functions that are understood.
  bool pass_to_library(const Node& call, std::size_t position, const Holder& held) {
    const std::string path = library_path(call[0]);
    const Node* second = argument(call, 1);
    const bool is_from = path.ends_with(".from") && (path == "Array.from" || typed_array_named(call[0][0].text));
    const auto is_on_array = [&](std::string_view names) {
      return is_one_of(callee_name(call), names) && !project.is_replaced("Array.prototype", callee_name(call)) &&
             value_of(receiver_of(call)).array() != nullptr;
    };
    if (is_one_of(path, "Object.freeze Object.seal")) {
      follow(call, held);
    } else if (path == "Object.assign" && (position > 1 || call[1].kind == Kind::object)) {
      for (const Holder& field : copy_of(held, Kind::object, call))
        store(call[1], field.path.back(), field.inner(), call);
      if (position == 1) follow(call, held);
    } else if (position == 1 && (is_from || path == "Object.values")) {
      second != nullptr ? call_back(call, second, held) : follow(call, copy_of(held, Kind::array, call));
    } else if (held.is_in(a_result) && ((position == 2 && is_from) || is_on_array("map forEach"))) {
      follow(call, held.inner().in(an_item));
    } else if (is_on_array("concat")) {
      follow(call, held.in(an_item));
      follow(call, copy_of(held, Kind::array, call));
    } else if (is_on_array("push")) {
      store(call[0][0], "", held, call);
    } else {
      const bool marks_module = path == "Object.defineProperty" && second != nullptr && second->text == "__esModule";
      const bool calls_it_later =
          is_one_of(path, "setTimeout setInterval requestAnimationFrame") ||
          (callee_name(call) == "addEventListener" && !project.name("addEventListener").is_function);
      return marks_module || (calls_it_later && held.itself().kernel() != nullptr) ||
             (path == "JSON.stringify" && (second == nullptr || second->is("null")));
    }
    return true;
  }
};

}  // namespace

Uses Evaluator::follow(const Node& origin, const JsValue& value, const Node* factory_call) const {
  const Node* factory = factory_call != nullptr ? enclosing_function(origin) : nullptr;
  return EscapeAnalysis{project, options.callees, factory, factory_call}.run(origin, {value});
}

const Uses& Evaluator::uses_of(const Node& origin, const JsValue& value) {
  if (!uses_.contains(&origin)) uses_.emplace(&origin, follow(origin, value));
  return uses_.at(&origin);
}

}  // namespace kernelc::script
