// Indexes a project's modules: their exports, their calls, and the uses of each name.
#include "script/modules/project.hpp"

#include <algorithm>

#include "script/evaluate/shapes.hpp"

namespace kernelc::script {
namespace {

/// The name of the class that an expression may be, or be an instance of. An import most often keeps that name.
std::string class_of(const Node& node) {
  if (is_class(node)) return node.children[0] != nullptr ? node[0].text : "class";
  if (node.kind == Kind::this_) {
    const Node& owner = owner_of_this(node);
    const bool is_method = owner.kind == Kind::function && owner.parent->kind == Kind::property;
    return class_of(is_method ? *owner.parent->parent : owner);
  }
  if (node.binding == nullptr || node.binding->reassigned) return "";
  if (node.binding->value != nullptr && node.binding->value->kind == Kind::new_) return (*node.binding->value)[0].text;
  return node.binding->kind == Binding::Kind::other ? node.text : "";
}

/// Whether a name makes code out of text, or hands on the global object and so every `var`.
bool hides_uses(const Node& name) {
  const Node& parent = *name.parent;
  if (is_global_object(name)) return parent.kind != Kind::member && parent.kind != Kind::unary && parent.text != "in";
  const Node* first = !callee_name(parent).empty() && is_first_child(name) ? argument(parent, 0) : nullptr;
  const bool takes_text = first != nullptr && (first->kind == Kind::string || first->kind == Kind::binary ||
                                               first->is(form::template_string));
  return name.text == "eval" || (is_one_of(name.text, "Function constructor") && first != nullptr) ||
         (among(name.text, {"setTimeout", "setInterval"}) && takes_text);
}

}  // namespace

const Module& Project::module_of(const Node& node) const {
  const Node* root = &node;
  while (root->parent != nullptr) root = root->parent;
  return *by_program_.at(root);
}

const Module* Project::imported_by(const Node& site) const {
  const auto found = imported_.find(&site);
  return found == imported_.end() ? nullptr : found->second;
}

const Project::Name& Project::name(const std::string& text) const {
  static const Name none;
  const auto found = names_.find(text);
  return found == names_.end() ? none : found->second;
}

bool Project::is_replaced(const std::string& object, std::string_view key) const {
  return replaced_.contains(object + "." + std::string(key)) || replaced_.contains(object + ".");
}

std::vector<const Node*> Project::references(const Node& variable) const {
  const Binding* binding = variable.binding;
  std::vector<const Node*> all = binding != nullptr ? binding->references : std::vector<const Node*>();
  for (const Node* global : name(variable.text).globals) {
    if (binding == nullptr || global->binding != nullptr) all.push_back(global);
  }
  const bool is_windows =
      binding == nullptr || (binding->scope->kind == Kind::program && binding->kind != Binding::Kind::let &&
                             binding->kind != Binding::Kind::const_);
  for (const Node* member : name(variable.text).members) {
    if (is_windows && is_global_object((*member)[0])) all.push_back(member);
  }
  return all;
}

const Node* Project::unseen_use(const Node& variable) const {
  const Binding* binding = variable.binding;
  const bool is_shared =
      binding == nullptr || (binding->scope->kind == Kind::program && module_of(*binding->scope).is_classic);
  const auto found = std::ranges::find_if(unseen_code_, [&](const Node* code) {
    if (code->is("with_statement")) return code->span.contains(variable.span);
    if (code->kind != Kind::program && is_global_object(*code))
      return is_shared && (binding == nullptr || binding->kind == Binding::Kind::var);
    return is_shared || (is_global(*code, "eval") && binding->scope->span.contains(code->span));
  });
  return found == unseen_code_.end() ? nullptr : *found;
}

std::vector<const Node*> Project::uses_in(const Node& function, const std::string& word) const {
  std::vector<const Node*> uses;
  for (const Node* use : name(word).globals) {
    if (function.span.contains(use->span) && &owner_of_this(*use) == &function) uses.push_back(use);
  }
  return uses;
}

bool Project::are_apart(const Node& a, const Node& b) const {
  const Name& one = name(class_of(a));
  const Name& other = name(class_of(b));
  return &one != &other && one.is_class && other.is_class && !one.is_base && !other.is_base;
}

const Node* Project::only_value_of(const Node& member, bool is_own) const {
  const Node& object = member[0];
  const auto is_here = [&](const Store& store) {
    if (is_own) return object.binding != nullptr && store.object->binding == object.binding;
    return name(class_of(object)).is_class && name(class_of(*store.object)).is_class &&
           !are_apart(object, *store.object);
  };
  std::vector<Store> stores = name(member.text).stores;
  std::erase_if(stores, [&](const Store& store) { return are_apart(object, *store.object); });
  const bool is_only = stores.size() == 1 && is_here(stores[0]) && std::ranges::none_of(name("").stores, is_here);
  return is_only ? stores[0].value : nullptr;
}

const Node& Project::renamed(const Node& function, const std::string& name) {
  Node& copy = arena_.nodes.emplace_back(function);
  copy.text = name;
  return copy;
}

void Project::index_store(const Node& object, const std::optional<std::string>& key, const Node* value) {
  // `this.kernel = null` only clears the place.
  if (value == nullptr || !(value->is("null") || is_placeholder(*value)))
    names_[key.value_or("")].stores.push_back({&object, value});
  const bool is_window = is_global_object(object);
  if (is_window ? key.has_value() : !global_path(object).empty())
    replaced_.insert((is_window ? "" : global_path(object)) + "." + key.value_or(""));
}

void Project::index_member(const Node& member) {
  const std::optional<std::string> key = literal_key(member);
  const Node& parent = *member.parent;
  if (key) names_[*key].members.push_back(&member);
  if (is_written(member))
    index_store(member[0], key, parent.kind == Kind::assign && parent.text == "=" ? &parent[1] : nullptr);
  if (hides_uses(member) && (is_global_object(member[0]) || key == "constructor")) unseen_code_.push_back(&member);
}

void Project::index_name(Module& module, const Node& node) {
  Name& own = names_[node.text];
  own.is_variable = true;
  if (const Binding* binding = node.binding) {
    if (binding->declaration == &node && node.parent->kind == Kind::property)
      names_[node.parent->text].destructured.push_back(&node);
    if (binding->scope == binding->value) own.recursions.push_back(&node);
    if (binding->kind == Binding::Kind::other && binding->reassigned) own.globals.push_back(&node);
    return;
  }
  own.globals.push_back(&node);
  if (is_written(node)) replaced_.insert("." + node.text);
  if (among(node.text, {"module", "exports"})) module.own_exports.push_back(&node);
  if (node.text == "require" && is_callee(node)) module.is_classic = false;
  if (hides_uses(node)) unseen_code_.push_back(&node);
}

void Project::index(Module& module) {
  syntax::walk(*module.program, [&](const Node& node) {
    switch (node.kind) {
      case Kind::call:
        calls_.push_back(&node);
        if (node.children.size() > 2 &&
            is_one_of(global_path(node[0]), "Object.assign Object.defineProperty Reflect.set"))
          index_store(node[1], node[2].kind == Kind::string ? std::optional(node[2].text) : std::nullopt, nullptr);
        break;
      case Kind::function: names_[function_name(node)].is_function = true; break;
      case Kind::member:
      case Kind::index: index_member(node); break;
      case Kind::property:
        if (is_class(*node.parent)) index_store(*node.parent, literal_key(node), &node[0]);
        break;
      case Kind::identifier: index_name(module, node); break;
      case Kind::this_: names_["this"].globals.push_back(&node); break;
      case Kind::assign:
        if (!is_placeholder(node[1])) index_exports(module, node);
        break;
      case Kind::update: index_exports(module, node); break;
      case Kind::other:
        if (node.is("with_statement")) unseen_code_.push_back(&node);
        if (is_class(node)) names_[class_of(node)].is_class = true;
        if (is_class(node) && node.children[1] != nullptr)
          syntax::walk(*node.children[1], [&](const Node& base) { names_[base.text].is_base |= !base.text.empty(); });
        if (node.is(form::import) || node.text.starts_with("export_")) module.is_classic = false;
        // An `export` further in is a TypeScript namespace's.
        if (node.parent == module.program) index_exports(module, node);
        break;
      default: break;
    }
  });
}

void Project::index_exports(Module& module, const Node& node) {
  const auto name_of = [](const Node& exported) -> const Node* {
    const bool is_declaration = exported.kind == Kind::function_declaration || exported.is(form::class_declaration);
    return is_declaration ? exported.children[0] : nullptr;
  };
  if (node.kind == Kind::assign || node.kind == Kind::update) {
    // The write itself stands for an export that is set twice, and has no constant value.
    const auto set = [&](const Node*& slot) { slot = slot == nullptr && node.text == "=" ? &node[1] : &node; };
    const auto sets_exports = [](const Node& other) { return other.kind == Kind::assign && is_exports(other[0]); };
    if (is_exports(node[0]))
      module.has_lost_exports = !sets_exports(*node.parent) && !sets_exports(*node.children.back());
    if (global_path(node[0]) == "module.exports") {
      set(module.whole);
      module.exports.clear();
    } else if (node[0].kind == Kind::member && is_exports(node[0][0]) &&
               (node[0][0].kind == Kind::member || !module.has_lost_exports)) {
      set(module.exports[node[0].text]);
      module.is_commonjs = true;
    }
  } else if (node.is(form::export_default)) {
    module.exports["default"] = name_of(node[0]) != nullptr ? name_of(node[0]) : &node[0];
  } else if (node.is(form::export_declaration)) {
    if (const Node* name = name_of(node[0])) module.exports[name->text] = name;
    if (node[0].kind != Kind::declaration) return;
    for (const Node* declarator : node[0].children) {
      syntax::for_each_target(*declarator->children[0], [&](const Node& name) { module.exports[name.text] = &name; });
    }
  } else if (node.is(form::export_list)) {
    if (node.children.size() == 1) module.re_exports.push_back(&node);
    for (std::size_t i = 1; i < node.children.size(); ++i) {
      module.exports[node[i].text] = node.children[0] == nullptr ? &node[i][0] : &node[i];
    }
  }
}

}  // namespace kernelc::script
