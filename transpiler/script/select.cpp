// Chooses the kernel that a user means.
#include <charconv>

#include "kernelc/wording.hpp"
#include "script/reader.hpp"

namespace kernelc::script {
namespace {

using Choices = std::vector<const Runnable*>;

constexpr std::size_t max_listed = 20;

/// A selector for each: its name where that is its own, else its line, else its column too.
std::string selectors_of(const Choices& choices) {
  std::vector<std::string> selectors;
  for (std::size_t i = 0; i < std::min(choices.size(), max_listed); ++i) {
    const Entry& entry = choices[i]->entry;
    const Location& at = entry.location;
    const auto has_name = [&](const Runnable* other) { return other->entry.name == entry.name; };
    const auto has_line = [&](const Runnable* other) { return other->entry.location.line == at.line; };
    const auto has_file = [&](const Runnable* other) { return other->entry.location.file == at.file; };
    std::string selector =
        fmt::format("{}:{}:{}", std::ranges::all_of(choices, has_file) ? "" : at.file, at.line, at.column);
    if (std::ranges::count_if(choices, has_line) == 1) selector = fmt::format(":{}", at.line);
    selectors.push_back(!entry.name.empty() && std::ranges::count_if(choices, has_name) == 1 ? entry.name : selector);
  }
  if (choices.size() > max_listed) selectors.push_back(fmt::format("and {} more", choices.size() - max_listed));
  return fmt::format("{}", fmt::join(selectors, ", "));
}

/// The place that "[FILE]:LINE[:COLUMN]" spells. Its line is 0 for any other selector.
Location place_in(std::string_view selector) {
  Location place{.file = std::string(selector.substr(0, selector.find(':')))};
  const char* rest = selector.data() + place.file.size();
  const char* const end = selector.data() + selector.size();
  for (int* number : {&place.line, &place.column}) {
    if (rest != end && *rest == ':') rest = std::from_chars(rest + 1, end, *number).ptr;
  }
  return rest == end ? place : Location{};
}

/// Its line may be any that the kernel's statement or its function covers.
bool stands_at(const Runnable& kernel, const Location& place) {
  const syntax::Sources& sources = kernel.evaluator->project.sources;
  const auto covers = [&](Span span) {
    return sources.file(span.file).name.ends_with(place.file) && sources.line(span.file, span.begin) <= place.line &&
           place.line <= sources.line(span.file, span.end);
  };
  const Node& whole = end_of_chain(*kernel.site);
  const bool is_named = whole.parent->kind == Kind::declarator || whole.parent->kind == Kind::assign;
  return (place.column == 0 || place.column == kernel.entry.location.column) &&
         (covers(is_named ? whole.parent->span : whole.span) ||
          (kernel.is_readable() && covers(kernel.definition.function->span)));
}

}  // namespace

const Entry& Reader::find(std::string_view selector) const {
  const Location place = place_in(selector);
  // The first tells whether a kernel fits at all. Each of the others decides only where those before it are equal.
  const auto fit = [&](const Runnable* kernel) {
    const bool is_given = project.module_of(*kernel->site).is_given;
    if (selector.empty()) return std::array{kernel->is_root, kernel->is_default, kernel->is_readable(), is_given};
    if (place.line != 0)
      return std::array{stands_at(*kernel, place), kernel->entry.location.line == place.line, is_given, true};
    const bool is_named =
        std::ranges::count(kernel->names, selector) > 0 || (kernel->is_default && selector == "default");
    return std::array{is_named, kernel->entry.name == selector, is_given, true};
  };
  Choices all;
  std::array<bool, 4> best{true};
  for (const Runnable& kernel : runnables) best = std::max(best, fit(all.emplace_back(&kernel)));
  Choices choices = all;
  std::erase_if(choices, [&](const Runnable* kernel) { return fit(kernel) != best; });
  if (choices.size() == 1 && choices[0]->refusal) throw CompileError({*choices[0]->refusal});
  if (choices.size() == 1) return entries_[choices[0]->entry.index];

  Diagnostic error{.location = {.file = sources().size() > 0 ? sources().file(0).name : ""}};
  if (all.empty()) {
    error.message = "no kernel was found";
    error.help = "a kernel is a function at the top of the file, or one that is passed to gpu.createKernel";
  } else if (choices.empty()) {
    std::vector<std::string> names;
    std::ranges::transform(entries_, std::back_inserter(names), &Entry::name);
    const std::optional<std::string> near = syntax::near_miss(selector, names);
    error.message = fmt::format("there is no kernel {} '{}'",
                                selector.find(':') != std::string_view::npos ? "at" : "named", selector);
    error.help = near ? fmt::format("did you mean '{}'?", *near) : "choose one of: " + selectors_of(all);
  } else {
    error.message = "several kernels could be meant: " + selectors_of(choices);
    error.help = "choose one with " + spell(Setting::kernel);
  }
  if (choices.empty()) error.notes = project.missing;
  for (std::size_t i = 0; i < std::min(choices.size(), max_listed); ++i) {
    error.notes.push_back({choices[i]->entry.location, call_form(choices[i]->entry)});
    error.notes.back().location.excerpt.clear();
  }
  throw CompileError({error});
}

}  // namespace kernelc::script
