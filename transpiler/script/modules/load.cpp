// Finds and parses a project's files. Paths are only text here: the resolver does the reading.
#include <filesystem>
#include <utility>

#include "script/evaluate/shapes.hpp"
#include "script/modules/project.hpp"

namespace kernelc::script {
namespace {

using Path = std::filesystem::path;
using syntax::Language;

constexpr std::size_t max_files = 10'000;

std::string extension_of(const std::string& path) { return syntax::lower_case(Path(path).extension().string()); }

std::string normal(const Path& path) { return path.lexically_normal().generic_string(); }

/// The files that Node, TypeScript or a bundler would try, in order.
std::vector<std::string> candidates(const std::string& path) {
  const std::string extension = extension_of(path);
  if (among(extension, {".js", ".mjs", ".cjs"})) {
    const std::string typescript = path.substr(0, path.size() - 2) + "ts";
    return {path, typescript, typescript + "x"};
  }
  if (among(extension, {".jsx", ".ts", ".tsx", ".mts", ".cts", ".json"})) return {path};
  std::vector<std::string> paths;
  for (const char* ending : {".js", ".ts", ".mjs", ".cjs", ".jsx", ".tsx", ".json", "/index.js", "/index.ts"}) {
    paths.push_back(normal(path + ending));
  }
  return paths;
}

/// A copy of gpu.js holds no kernel of the user's, and takes most of a second to parse.
bool is_gpu_js(const std::string& path) {
  const std::string name = Path(path).filename().string();
  return name.starts_with("gpu-browser") || name.starts_with("gpu-core") || name == "gpu.min.js";
}

bool is_url(std::string_view source) { return source.starts_with("//") || source.find(':') != std::string_view::npos; }

/// The string that an import, an export, `require()` or `import()` takes its module from, or null.
const Node* specifier_of(const Node& node) {
  if (node.is(form::import) || node.is(form::export_list)) return node.children[0];
  const bool is_require = node.kind == Kind::call &&
                          ((node[0].kind == Kind::identifier && node[0].text == "require") || node[0].is("import"));
  return is_require && node.children.size() == 2 && node[1].kind == Kind::string ? &node[1] : nullptr;
}

}  // namespace

Project::Project(std::vector<SourceFile> files, const Resolver& resolver) {
  for (SourceFile& file : files) add_file(std::move(file), Role::script, resolver);
  // NOLINTNEXTLINE(modernize-loop-convert): following a module's imports appends more.
  for (std::size_t i = 0; i < modules_.size(); ++i) follow_imports(modules_[i], resolver);
  syntax::resolve_names(units_, sources_, arena_);
  for (Module& module : modules_) index(module);
}

void Project::add_file(SourceFile file, Role role, const Resolver& resolver) {
  const std::string path = normal(file.name);
  const auto earlier = by_path_.find(path);
  if (earlier != by_path_.end() && sources_.text(earlier->second->program->span) == file.text) return;

  const std::uint32_t number = sources_.add(std::move(file));
  const Span whole{number, 0, static_cast<std::uint32_t>(sources_.file(number).text.size())};
  const std::string extension = extension_of(path);
  if (among(extension, {".html", ".htm"})) return add_page(whole, resolver);

  if (extension == ".tsx") {
    add_tsx(whole, role);
  } else {
    add_module(whole, among(extension, {".ts", ".mts", ".cts"}) ? Language::typescript : Language::javascript, role);
  }
  Module& module = modules_.back();
  by_path_[path] = &module;
  const Node& program = *module.program;
  if (extension == ".json" && program.children.size() == 1 && program[0].kind == Kind::expression_statement)
    module.whole = &program[0][0];
}

/// TypeScript's grammar has no JSX. Importing a component does no harm, until a kernel needs something from its file.
void Project::add_tsx(Span whole, Role role) {
  try {
    add_module(whole, Language::typescript, role);
  } catch (const CompileError& error) {
    const std::string_view text = sources_.text(whole);
    if (text.find("</") == std::string_view::npos && text.find("/>") == std::string_view::npos) throw;
    if (role != Role::import) {
      throw CompileError({{.location = error.diagnostics().front().location,
                           .message = "JSX in a TypeScript file cannot be read",
                           .help = "move the kernel to a .ts file, and import it here"}});
    }
    add_module({.file = whole.file}, Language::typescript, role);
    modules_.back().is_typed_jsx = true;
  }
}

void Project::add_page(Span page, const Resolver& resolver) {
  const std::string& name = sources_.file(page.file).name;
  for (const syntax::PageScript& script : syntax::page_scripts(sources_, page)) {
    const Role role = script.is_module ? Role::module : Role::script;
    if (script.source.empty()) {
      script.is_handler ? add_handler(script.text) : add_module(script.text, script.language, role);
      continue;
    }
    const std::string path = script.source.substr(0, script.source.find_first_of("?#"));
    if (is_url(path) || is_gpu_js(path)) continue;
    // A page that names a script from its site's root is most often at that root.
    if (load(name, "./" + path, role, resolver).empty())
      missing_.push_back({{.file = name}, fmt::format("its script '{}' was not found", path)});
  }
}

/// A browser forgives an attribute that does not parse, and decodes its entities first.
void Project::add_handler(Span code) {
  try {
    add_module(code, Language::javascript, Role::import);
  } catch (const CompileError&) {
    unseen_code_.push_back(&arena_.nodes.emplace_back(Node{.kind = Kind::program, .span = code}));
  }
}

void Project::add_module(Span range, Language language, Role role) {
  Node& program = syntax::parse(sources_, range, language, arena_);
  modules_.push_back({.program = &program,
                      .path = sources_.file(range.file).name,
                      .is_given = role != Role::import,
                      .is_classic = role == Role::script});
  by_program_[&program] = &modules_.back();
  units_.push_back({&program, role == Role::script});
}

std::string Project::load(const std::string& from, const std::string& specifier, Role role, const Resolver& resolver) {
  for (const std::string& path : candidates(normal(Path(from).parent_path() / specifier))) {
    if (by_path_.contains(path)) return path;
    std::optional<std::string> text = resolver ? resolver(path) : std::nullopt;
    if (!text) continue;
    if (modules_.size() > max_files) {
      throw CompileError(
          {{.location = {.file = from}, .message = fmt::format("the imports reach more than {} files", max_files)}});
    }
    add_file({path, std::move(*text)}, role, resolver);
    return path;
  }
  return {};
}

void Project::follow_imports(Module& module, const Resolver& resolver) {
  syntax::walk(*module.program, [&](const Node& node) {
    const Node* specifier = specifier_of(node);
    if (specifier == nullptr || !specifier->text.starts_with('.') || is_gpu_js(specifier->text)) return;
    const std::string path = load(module.path, specifier->text, Role::import, resolver);
    if (path.empty()) {
      missing_.push_back({sources_.locate(specifier->span), fmt::format("'{}' was not found", specifier->text)});
      return;
    }
    imported_[&node] = by_path_.at(path);
    by_path_.at(path)->importers.push_back(&node);
  });
}

const Node& Project::parse_function(const Text& source) {
  if (const auto parsed = parsed_functions_.find(source.text); parsed != parsed_functions_.end())
    return *parsed->second;

  // Text that stands in the file as it is keeps its places there.
  Span range{source.lines.front().file, source.lines.front().begin, source.lines.back().end};
  const bool is_one_run = source.lines.back().file == range.file && range.begin <= range.end;
  std::string in_file(is_one_run ? sources_.text(range) : "");
  std::erase(in_file, '\r');
  if (!is_one_run || in_file != source.text) {
    const Location origin = sources_.locate(source.lines.front());
    range = {sources_.add({fmt::format("{} (the string at line {})", origin.file, origin.line), source.text}), 0, 0};
    range.end = static_cast<std::uint32_t>(sources_.file(range.file).text.size());
  }
  add_module(range, Language::javascript, Role::import);
  syntax::resolve_names({units_.back()}, sources_, arena_);
  index(modules_.back());

  const Node& program = *modules_.back().program;
  const bool has_content = !program.children.empty() && !program[0].children.empty();
  const Node* function = has_content ? program[0].children.back() : nullptr;
  if (function == nullptr || function->kind != Kind::function)
    throw CompileError({sources_.error(source.lines.front(), "this string does not hold a function")});
  return *(parsed_functions_[source.text] = function);
}

}  // namespace kernelc::script
