// Finds and parses a project's files. Paths are only text here: the resolver does the reading.
#include <filesystem>

#include "script/modules/project.hpp"
#include "syntax/parse.hpp"

namespace kernelc::script {
namespace {

using Path = std::filesystem::path;
using syntax::Language;

constexpr std::size_t max_files = 10'000;

enum class Role : std::uint8_t {
  script,  ///< Given by the user or by their page. All such share one scope.
  module,  ///< A page's `type="module"`: given, with a scope of its own.
  import,
};

std::string extension_of(const std::string& path) { return syntax::lower_case(Path(path).extension().string()); }

std::string normal(const Path& path) { return path.lexically_normal().generic_string(); }

/// The files that Node, TypeScript or a bundler would try, in order.
std::vector<std::string> files_to_try(const std::string& path) {
  const std::string stem = path.substr(0, path.size() - 2);
  if (is_one_of(extension_of(path), ".js .mjs .cjs")) return {path, stem + "ts", stem + "tsx"};
  if (is_one_of(extension_of(path), ".jsx .ts .tsx .mts .cts .json")) return {path};
  std::vector<std::string> paths;
  for (const char* ending : {".js", ".ts", ".mjs", ".cjs", ".jsx", ".tsx", ".json", "/index.js", "/index.ts"})
    paths.push_back(normal(path + ending));
  return paths;
}

/// A copy of gpu.js holds no kernel of the user's, and takes most of a second to parse.
bool is_gpu_js_file(const std::string& path) {
  const std::string name = Path(path).filename().string();
  return name.starts_with("gpu-browser") || name.starts_with("gpu-core") || name == "gpu.min.js";
}

/// The string that an import, an export, `require()` or `import()` takes its module from, or null.
const Node* specifier_of(const Node& node) {
  if (node.is(form::import) || node.is(form::export_list)) return node.children[0];
  const bool is_require = node.kind == Kind::call && (global_path(node[0]) == "require" || node[0].is("import"));
  return is_require && node.children.size() == 2 && node[1].kind == Kind::string ? &node[1] : nullptr;
}

SourceModule& add_module(Project& project, Span range, Language language, Role role) {
  Node& program = syntax::parse(project.sources, range, language, project.arena);
  const std::string& path = project.sources.file(range.file).name;
  project.modules.push_back(
      {.program = &program, .path = path, .is_given = role != Role::import, .is_classic = role == Role::script});
  project.by_program[&program] = &project.modules.back();
  return project.modules.back();
}

Span add_source(syntax::Sources& sources, SourceFile file) {
  const std::uint32_t number = sources.add(std::move(file));
  return {number, 0, static_cast<std::uint32_t>(sources.file(number).text.size())};
}

struct Loader {
  Project& project;
  const Resolver& resolver;
  std::map<std::string, SourceModule*> by_path{};

  SourceModule* add_file(SourceFile file, Role role) {
    SourceModule*& module = by_path[normal(file.name)];
    if (module != nullptr && project.sources.text(module->program->span) == file.text) return module;
    const std::string extension = extension_of(file.name);
    const Span whole = add_source(project.sources, std::move(file));
    const Language language = is_one_of(extension, ".ts .mts .cts .tsx") ? Language::typescript : Language::javascript;
    try {
      module = &add_module(project, whole, language, role);
    } catch (const CompileError& error) {
      // TypeScript's grammar has no JSX. Importing a component does no harm, until a kernel needs something from it.
      const std::string_view text = project.sources.text(whole);
      if (extension != ".tsx" || std::min(text.find("</"), text.find("/>")) == std::string_view::npos) throw;
      if (role != Role::import) {
        throw CompileError({{.location = error.diagnostics().front().location,
                             .message = "JSX in a TypeScript file cannot be read",
                             .help = "move the kernel to a .ts file, and import it here"}});
      }
      module = &add_module(project, {.file = whole.file}, language, role);
      module->is_typed_jsx = true;
    }
    const Node& program = *module->program;
    if (extension == ".json" && program.children.size() == 1 && program[0].kind == Kind::expression_statement)
      module->whole = &program[0][0];
    return module;
  }

  void add_page(Span page) {
    const std::string& name = project.sources.file(page.file).name;
    for (const syntax::PageScript& script : syntax::page_scripts(project.sources, page)) {
      const Role role = script.is_module ? Role::module : Role::script;
      if (script.source.empty()) {
        script.is_handler ? add_handler(script.text) : void(add_module(project, script.text, script.language, role));
        continue;
      }
      const std::string path = script.source.substr(0, script.source.find_first_of("?#"));
      const bool is_url = path.starts_with("//") || path.find(':') != std::string::npos;
      // A page that names a script from its site's root is most often at that root.
      if (!is_url && !is_gpu_js_file(path) && load(name, "./" + path, role) == nullptr)
        project.missing.push_back({{.file = name}, fmt::format("its script '{}' was not found", path)});
    }
  }

  /// A browser forgives an attribute that does not parse, and decodes its entities first.
  void add_handler(Span code) {
    try {
      add_module(project, code, Language::javascript, Role::import);
    } catch (const CompileError&) {
      project.unseen_code.push_back(&project.arena.nodes.emplace_back(Node{.kind = Kind::program, .span = code}));
    }
  }

  /// The file that `specifier` names from the file `from`, or null.
  SourceModule* load(const std::string& from, const std::string& specifier, Role role) {
    for (const std::string& path : files_to_try(normal(Path(from).parent_path() / specifier))) {
      if (by_path.contains(path)) return by_path.at(path);
      std::optional<std::string> text = resolver ? resolver(path) : std::nullopt;
      if (!text) continue;
      if (project.modules.size() <= max_files) return add_file({path, std::move(*text)}, role);
      throw CompileError(
          {{.location = {.file = from}, .message = fmt::format("the imports reach more than {} files", max_files)}});
    }
    return nullptr;
  }

  void follow_import(const std::string& from, const Node& site) {
    const Node* specifier = specifier_of(site);
    if (specifier == nullptr || !specifier->text.starts_with('.') || is_gpu_js_file(specifier->text)) return;
    if (SourceModule* module = load(from, specifier->text, Role::import)) {
      project.imported[&site] = module;
      module->importers.push_back(&site);
    } else {
      project.missing.push_back(
          {project.sources.locate(specifier->span), fmt::format("'{}' was not found", specifier->text)});
    }
  }
};

}  // namespace

Project::Project(std::vector<SourceFile> files, const Resolver& resolver) {
  Loader loader{*this, resolver};
  for (SourceFile& file : files) {
    if (is_one_of(extension_of(file.name), ".html .htm")) {
      loader.add_page(add_source(sources, std::move(file)));
    } else {
      loader.add_file(std::move(file), Role::script);
    }
  }
  std::vector<syntax::Unit> units;
  while (units.size() < modules.size()) {  // Following a module's imports appends more.
    const SourceModule& module = modules[units.size()];
    units.push_back({module.program, module.is_classic});
    syntax::walk(*module.program, [&](const Node& node) { loader.follow_import(module.path, node); });
  }
  syntax::resolve_names(units, sources, arena);
  for (SourceModule& module : modules) index(module);
}

const Node& Project::parse_function(const Text& source) {
  const Node*& function = parsed_functions[source.text];
  if (function != nullptr) return *function;

  // Text that stands in the file as it is keeps its places there.
  Span range{source.lines.front().file, source.lines.front().begin, source.lines.back().end};
  const bool is_one_run = source.lines.back().file == range.file && range.begin <= range.end;
  std::string in_file(is_one_run ? sources.text(range) : "");
  std::erase(in_file, '\r');
  if (in_file != source.text) {
    const Location origin = sources.locate(source.lines.front());
    range = add_source(sources, {fmt::format("{} (the string at line {})", origin.file, origin.line), source.text});
  }
  SourceModule& module = add_module(*this, range, Language::javascript, Role::import);
  syntax::resolve_names({{module.program, false}}, sources, arena);
  index(module);

  const Node& program = *module.program;
  if (!program.children.empty() && !program[0].children.empty()) function = program[0].children.back();
  if (function != nullptr && function->kind == Kind::function) return *function;
  throw CompileError({sources.error(source.lines.front(), "this string does not hold a function")});
}

}  // namespace kernelc::script
