// Indexes a project's modules: their exports, their calls, and the uses of each name.
#include "script/project.hpp"

#include <unordered_set>

#include "script/shapes.hpp"
#include "syntax/walk.hpp"

namespace kernelc::script {
namespace {

namespace form = syntax::form;

/// After `const { sin } = Math` or `const sin = Math.sin`, rewrites each `sin` as `Math.sin`. No later stage then
/// needs functions as values.
void expand_math_alias(const Node& declarator, syntax::Arena& arena) {
  const auto expand = [&](const Node& name, const std::string& member) {
    if (name.kind != Kind::identifier || name.binding->reassigned || name.binding->declaration != &name) return;
    std::erase_if(name.binding->references, [&](const Node* reference) {
      if (!syntax::is_callee(*reference)) return false;
      Node& use = *reference->parent->children[0];
      Node& math =
          arena.nodes.emplace_back(Node{.kind = Kind::identifier, .span = use.span, .text = "Math", .parent = &use});
      use = {.kind = Kind::member, .span = use.span, .text = member, .parent = use.parent, .children = {&math}};
      return true;
    });
  };
  const Node* value = declarator.children[1];
  if (value == nullptr) return;
  if (value->kind == Kind::member && syntax::is_global((*value)[0], "Math")) expand(declarator[0], value->text);
  if (declarator[0].kind != Kind::object || !syntax::is_global(*value, "Math")) return;
  for (const Node* part : declarator[0].children) {
    if (part->kind == Kind::property && part->children[1] == nullptr) expand((*part)[0], part->text);
  }
}

const Node* enclosing_class(const Node& node) {
  const Node* above = node.parent;
  while (above != nullptr && !is_class(*above)) above = above->parent;
  return above;
}

bool names_native(const Node& string) {
  const Node& parent = *string.parent;
  return callee_name(parent) == "addNativeFunction" || (parent.kind == Kind::property && parent.text == "name");
}

/// tsc begins a module with `exports.a = exports.b = void 0`.
bool is_placeholder(const Node& value) {
  return value.kind == Kind::assign ? is_placeholder(value[1]) : value.kind == Kind::unary && value.text == "void";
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

const Project::Uses& Project::uses(std::string_view name) const {
  static const Uses none;
  const auto found = uses_.find(name);
  return found == uses_.end() ? none : found->second;
}

std::optional<Project::FieldKey> Project::key_of(const Node& place) {
  if (place.kind == Kind::this_) return FieldKey{enclosing_class(place), ""};
  if (place.kind == Kind::property) return FieldKey{place.parent, "." + place.text};
  if (place.kind == Kind::identifier) {
    if (place.binding == nullptr) return FieldKey{nullptr, place.text};
    const Node* declarer = place.binding->declaration->parent;
    return is_class(*declarer) ? FieldKey{declarer, ""} : FieldKey{place.binding, ""};
  }
  std::optional<FieldKey> key = place.kind == Kind::member ? key_of(place[0]) : std::nullopt;
  if (key) key->second += "." + place.text;
  return key;
}

const Project::Field& Project::field(const Node& place) const {
  static const Field none;
  const std::optional<FieldKey> key = key_of(place);
  const auto found = key ? fields_.find(*key) : fields_.end();
  return found == fields_.end() ? none : found->second;
}

bool Project::is_overridden(const Node& member) const {
  std::vector<const Node*> pending{member[0].kind == Kind::this_ ? enclosing_class(member) : nullptr};
  std::unordered_set<const Node*> seen{pending.front()};
  while (!pending.empty()) {
    const Node* base = pending.back();
    pending.pop_back();
    if (base == nullptr || base->children[0] == nullptr) continue;
    for (const Node* derived : uses((*base)[0].text).subclasses) {
      if (!seen.insert(derived).second) continue;
      const auto own = fields_.find({derived, "." + member.text});
      if (own != fields_.end() && !own->second.stores.empty()) return true;
      pending.push_back(derived);
    }
  }
  return false;
}

void Project::index_member(const Node& member) {
  uses_[member.text].members.push_back(&member);
  if (const std::optional<FieldKey> key = key_of(member)) fields_[*key].members.push_back(&member);
}

void Project::index_store(const Store& store) {
  uses_[store.place->text].stores.push_back(store);
  if (const std::optional<FieldKey> key = key_of(*store.place)) fields_[*key].stores.push_back(store);
}

/// Goes by the base's name, which an import most often keeps.
void Project::index_base(const Node& derived) {
  if (derived.children[1] == nullptr) return;
  syntax::walk(*derived.children[1], [&](const Node& name) {
    if (name.kind == Kind::identifier || name.kind == Kind::member) uses_[name.text].subclasses.push_back(&derived);
  });
}

void Project::index(Module& module) {
  syntax::walk(*module.program, [&](const Node& node) {
    switch (node.kind) {
      case Kind::call: calls_.push_back(&node); break;
      case Kind::declarator: expand_math_alias(node, arena_); break;
      case Kind::function: uses_[node.text].functions.push_back(&node); break;
      case Kind::member: index_member(node); break;
      case Kind::identifier:
        if (node.binding != nullptr) break;
        uses_[node.text].globals.push_back(&node);
        if (syntax::is_written(node)) uses_[node.text].global_writes.push_back(&node);
        break;
      case Kind::string:
        if (names_native(node)) uses_[node.text].may_be_native = true;
        break;
      case Kind::property:
        if (is_class(*node.parent)) index_store({&node, &node[0]});
        break;
      case Kind::assign:
        if (node[0].kind != Kind::member || is_placeholder(node[1])) break;
        // `this.kernel = null` only clears the place.
        if (!node[1].is("null")) index_store({&node[0], &node[1]});
        index_exports(module, node);
        break;
      case Kind::update: index_exports(module, node); break;
      case Kind::other:
        if (is_class(node)) index_base(node);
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
    if (global_path(node[0]) == "module.exports") {
      set(module.whole);
      module.exports.clear();
    } else if (node[0].kind == Kind::member && is_exports(node[0][0])) {
      set(module.exports[node[0].text]);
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
