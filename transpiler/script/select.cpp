// Chooses the kernel that a user means.
#include <fmt/format.h>

#include <charconv>
#include <functional>

#include "kernelc/wording.hpp"
#include "script/evaluate/shapes.hpp"
#include "script/runnable.hpp"

namespace kernelc {
namespace {

using namespace script;
using Choices = std::vector<const Runnable*>;

constexpr std::size_t max_listed = 20;

Choices where(const Catalogue& catalogue, const std::function<bool(const Runnable&)>& test) {
  Choices choices;
  for (const Runnable& kernel : catalogue.runnables) {
    if (test(kernel)) choices.push_back(&kernel);
  }
  return choices;
}

/// Keeps those that pass a test, if any do.
void prefer(Choices& choices, const std::function<bool(const Runnable*)>& test) {
  if (std::ranges::any_of(choices, test)) std::erase_if(choices, std::not_fn(test));
}

/// What to give --kernel for each: its name where that is its own, else its line, else its column too.
std::string listed(const Choices& choices) {
  std::vector<std::string> selectors;
  for (std::size_t i = 0; i < std::min(choices.size(), max_listed); ++i) {
    const Entry& entry = choices[i]->entry;
    const auto count = [&](auto same) {
      return std::ranges::count_if(choices, [&](const Runnable* other) { return same(other->entry); });
    };
    if (!entry.name.empty() && count([&](const Entry& other) { return other.name == entry.name; }) == 1) {
      selectors.push_back(entry.name);
    } else if (count([&](const Entry& other) { return other.location.line == entry.location.line; }) == 1) {
      selectors.push_back(fmt::format(":{}", entry.location.line));
    } else {
      const bool is_file_needed = entry.location.file != choices[0]->entry.location.file ||
                                  entry.location.file != choices.back()->entry.location.file;
      selectors.push_back(fmt::format("{}:{}:{}", is_file_needed ? entry.location.file : "", entry.location.line,
                                      entry.location.column));
    }
  }
  if (choices.size() > max_listed) selectors.push_back(fmt::format("and {} more", choices.size() - max_listed));
  return fmt::format("{}", fmt::join(selectors, ", "));
}

/// "[FILE]:LINE[:COLUMN]". A line may be any that the kernel's statement or its function covers.
Choices at_place(const Project& project, const Catalogue& catalogue, std::string_view selector) {
  const std::string_view file = selector.substr(0, selector.find(':'));
  const char* const end = selector.data() + selector.size();
  int line = 0;
  int column = 0;
  const char* rest = std::from_chars(selector.data() + file.size() + 1, end, line).ptr;
  if (rest != end && *rest == ':') rest = std::from_chars(rest + 1, end, column).ptr;
  if (rest != end) return {};

  const syntax::Sources& sources = project.sources();
  const auto covers = [&](Span span) {
    return sources.file(span.file).name.ends_with(file) && sources.line(span.file, span.begin) <= line &&
           line <= sources.line(span.file, span.end);
  };
  Choices choices = where(catalogue, [&](const Runnable& kernel) {
    if (column != 0 && kernel.entry.location.column != column) return false;
    const Node& whole = end_of_chain(*kernel.site);
    const bool is_named = whole.parent->kind == Kind::declarator || whole.parent->kind == Kind::assign;
    return covers(is_named ? whole.parent->span : whole.span) ||
           (kernel.is_readable() && covers(kernel.definition.function->span));
  });
  prefer(choices, [&](const Runnable* kernel) { return kernel->entry.location.line == line; });
  prefer(choices, [&](const Runnable* kernel) { return project.module_of(*kernel->site).is_given; });
  return choices;
}

Choices named(const Project& project, const Catalogue& catalogue, std::string_view name) {
  Choices choices = where(catalogue, [&](const Runnable& kernel) {
    return std::ranges::find(kernel.other_names, name) != kernel.other_names.end() ||
           (kernel.is_default && name == "default");
  });
  prefer(choices, [&](const Runnable* kernel) { return kernel->entry.name == name; });
  prefer(choices, [&](const Runnable* kernel) { return project.module_of(*kernel->site).is_given; });
  return choices;
}

Location whole_file(const Project& project) {
  return {.file = project.sources().size() > 0 ? project.sources().file(0).name : ""};
}

[[noreturn]] void refuse_none(const Project& project, const Catalogue& catalogue, std::string_view selector) {
  Diagnostic error{.location = whole_file(project), .notes = project.missing()};
  if (catalogue.runnables.empty()) {
    error.message = "no kernel was found";
    error.help = "a kernel is a function at the top of the file, or one that is passed to gpu.createKernel";
    throw CompileError({error});
  }
  const bool is_place = selector.find(':') != std::string_view::npos;
  error.message = fmt::format("there is no kernel {} '{}'", is_place ? "at" : "named", selector);
  std::vector<std::string> names;
  for (const Runnable& kernel : catalogue.runnables) names.push_back(kernel.entry.name);
  const std::optional<std::string> near = syntax::near_miss(selector, names);
  error.help = near ? fmt::format("did you mean '{}'?", *near)
                    : fmt::format("choose one of: {}", listed(where(catalogue, [](const Runnable&) { return true; })));
  throw CompileError({error});
}

[[noreturn]] void refuse_several(const Project& project, const Choices& choices) {
  Diagnostic error{.location = whole_file(project),
                   .message = fmt::format("several kernels could be meant: {}", listed(choices)),
                   .help = "choose one with " + spell(Setting::kernel)};
  for (std::size_t i = 0; i < std::min(choices.size(), max_listed); ++i) {
    const Entry& entry = choices[i]->entry;
    Location place = entry.location;
    place.excerpt.clear();
    error.notes.push_back({place, call_form(entry)});
  }
  throw CompileError({error});
}

}  // namespace

std::vector<Entry> Script::roots() const {
  std::vector<Entry> roots;
  for (const Runnable& kernel : catalogue_of(*program_).runnables) {
    if (kernel.is_root || kernel.is_default) roots.push_back(kernel.entry);
  }
  return roots;
}

const Entry& script::Reader::find(std::string_view selector) const {
  const Catalogue& catalogue = *catalogue_;
  const Project& project = catalogue.project;
  Choices choices;
  if (selector.empty()) {
    choices = where(catalogue, [](const Runnable& kernel) { return kernel.is_root || kernel.is_default; });
    prefer(choices, [](const Runnable* kernel) { return kernel->is_default; });
    prefer(choices, &Runnable::is_readable);
    prefer(choices, [&](const Runnable* kernel) { return project.module_of(*kernel->site).is_given; });
  } else {
    choices = named(project, catalogue, selector);
    if (choices.empty() && selector.find(':') != std::string_view::npos)
      choices = at_place(project, catalogue, selector);
  }
  if (choices.empty()) refuse_none(project, catalogue, selector);
  if (choices.size() > 1) refuse_several(project, choices);
  if (choices.front()->refusal) throw CompileError({*choices.front()->refusal});
  return catalogue.entries[choices.front()->entry.index];
}

}  // namespace kernelc
