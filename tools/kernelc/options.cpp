#include "options.hpp"

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>
#include <set>

namespace kernelc::command {
namespace {

std::vector<std::string> split(const std::string& text, char separator) { return CLI::detail::split(text, separator); }

Assignment parse_assignment(const std::string& text, const std::string& flag, std::string_view form) {
  const std::size_t equals = text.find('=');
  if (equals == 0 || equals == std::string::npos || equals + 1 == text.size()) {
    throw UsageError(fmt::format("{} takes {}, not '{}'", flag, form, text));
  }
  return {CLI::detail::trim_copy(text.substr(0, equals)), CLI::detail::trim_copy(text.substr(equals + 1))};
}

/// `count` finite numbers separated by colons.
std::vector<double> parse_range(const std::string& text, std::size_t count, std::string_view usage) {
  const std::vector<std::string> parts = split(text, ':');
  std::vector<double> numbers;
  for (const std::string& part : parts) {
    if (const auto number = parse_number(part); number && std::isfinite(*number)) numbers.push_back(*number);
  }
  if (parts.size() != count || numbers.size() != count) throw UsageError(fmt::format("{}, not '{}'", usage, text));
  return numbers;
}

std::int64_t parse_whole(const std::string& text, const std::string& flag, double low, double high) {
  const auto number = parse_number(text);
  if (!number || *number != std::trunc(*number) || *number < low || *number > high) {
    throw UsageError(fmt::format("{} takes a whole number from {:.0f} to {:.0f}, not '{}'", flag, low, high, text));
  }
  return static_cast<std::int64_t>(*number);
}

Sweep parse_sweep(const std::string& text) {
  const Assignment sweep = parse_assignment(text, "--sweep", "NAME=FIRST:LAST:COUNT");
  const std::vector<double> range = parse_range(sweep.text, 3, "--sweep takes NAME=FIRST:LAST:COUNT");
  return {sweep.name, range[0], range[1], parse_whole(split(sweep.text, ':')[2], "--sweep's COUNT", 1, 0x1p30)};
}

Element parse_element(const std::string& name) {
  if (const auto element = element_named(name)) return *element;
  std::array<std::string_view, element_table.size()> names;
  std::ranges::transform(element_table, names.begin(), &ElementInfo::name);
  throw UsageError(fmt::format("unknown element type '{}'\nhelp: the types are {}", name, fmt::join(names, ", ")));
}

void check_typed_names(const Options& options) {
  for (const auto& typed : options.element_types) {
    const auto is_it = [&](const Assignment& given) { return given.name == typed.first; };
    if (std::ranges::none_of(options.arguments, is_it) && std::ranges::none_of(options.constants, is_it)) {
      throw UsageError(fmt::format("--arg-type names '{}', which no --arg or --const gives", typed.first));
    }
  }
}

/// Of two flags that set one argument at each step, one would be ignored.
void check_stepped_names(const Options& options) {
  const std::string& counter = options.stepping.counter;
  std::set<std::string> names{counter};
  for (const Assignment& feed : options.stepping.feeds) {
    if (!names.insert(feed.name).second) throw UsageError(fmt::format("'{}' is fed or counted twice", feed.name));
  }
  if (options.sweep && options.sweep->name == counter) {
    throw UsageError(fmt::format("--sweep and --counter both give '{}'", counter));
  }
  const auto first = std::ranges::find(options.arguments, counter, &Assignment::name);
  if (first != options.arguments.end() && parse_number(first->text) != 0) {
    throw UsageError(fmt::format("--arg and --counter both give '{}', and a counter starts from 0", counter));
  }
}

/// Adds the flags of one subcommand.
class Flags {
 public:
  Flags(CLI::App& app, Options& options, Command command, const std::string& name, const std::string& about)
      : app_(*app.add_subcommand(name, about)), options_(options) {
    app_.callback([&options, command] { options.command = command; });
  }

  /// `value` describes the values that --arg takes.
  Flags& kernel(const std::string& value) {
    Options& o = options_;
    app_.add_option("FILE", o.files, "Source files (.js, .ts or .html), which share one scope")->required();
    group_ = "The kernel";
    one("--kernel", "NAME|:LINE", "Which kernel or pipeline of the file", [&o](const auto& text) { o.kernel = text; });
    assignments("--arg", o.arguments, "An argument: " + value);
    assignments("--const", o.constants, "A value for this.constants; KERNEL.NAME reaches one kernel of a pipeline");
    many("--arg-type", "NAME=TYPE", "The element type of an argument's or a constant's data, such as i32",
         [&o](const auto& text) {
           const Assignment type = parse_assignment(text, "--arg-type", "NAME=TYPE");
           const Element element = parse_element(type.text);
           if (o.element_types.emplace(type.name, element).first->second != element) {
             throw UsageError(fmt::format("--arg-type gives '{}' twice", type.name));
           }
         });
    many("--size", "[KERNEL=]X[,Y[,Z]]", "The grid; by default the script's, or the first array's leading axes",
         [&o](const std::string& text) {
           const bool is_named = text.find('=') != std::string::npos;
           const Assignment given = is_named ? parse_assignment(text, "--size", "KERNEL=X,Y,Z") : Assignment{"", text};
           const Shape size = parse_sizes(given.text, "--size");
           if (size.size() > 3) throw UsageError("--size takes at most three sizes: X,Y,Z");
           if (o.sizes.emplace(given.name, size).first->second != size) throw UsageError("--size gives one grid twice");
         });
    choice<Element>("--result-type", o.result,
                    "By default the precision's float, or a type that keeps whole results exact",
                    {{"f32", Element::f32},
                     {"i32", Element::i32},
                     {"u32", Element::u32},
                     {"i53", Element::i53},
                     {"f64", Element::f64}});
    choice<Precision>("--precision", o.precision, "Of numbers that are not whole",
                      {{"single", Precision::single}, {"double", Precision::double_}});
    choice<Bounds>("--bounds", o.bounds, "What a read outside an array gives",
                   {{"nan", Bounds::nan}, {"zero", Bounds::zero}, {"clamp", Bounds::clamp}, {"error", Bounds::error}});
    whole("--seed", o.seed, 0, 4294967295.0, "Of Math.random() and of random: arguments");
    choice<Reduce>("--reduce", o.reduce, "Give one value for the whole grid",
                   {{"sum", Reduce::sum},
                    {"min", Reduce::min},
                    {"max", Reduce::max},
                    {"argmin", Reduce::argmin},
                    {"argmax", Reduce::argmax}});
    whole("--turn-limit", o.turn_limit, 0, 4294967295.0, "Fail a thread that runs more loop turns than this");
    group_ = "The shader";
    choice<Tune>("--tune", o.tune, "When to use the optimiser",
                 {{"off", Tune::off}, {"auto", Tune::automatic}, {"always", Tune::always}, {"search", Tune::search}});
    app_.add_flag("--explain", o.explain, "Print what the optimiser did, or why not, by source line")->group(group_);
    choice<bool>("--packing", o.rgba8, "How a fragment shader's one number leaves it",
                 {{"words", false}, {"rgba8", true}});
    return *this;
  }

  Flags& target(const std::string& about) {
    choice<std::string>("--target", options_.target, about,
                        {{"fragment", "fragment"}, {"compute", "compute"}, {"webgl2", "webgl2"}, {"wgsl", "wgsl"}});
    return *this;
  }

  Flags& emit() {
    choice<Emit>("--emit", options_.emit, "What to print",
                 {{"shader", Emit::shader}, {"ir", Emit::ir}, {"reflection", Emit::reflection}});
    one("-o,--output", "FILE", "Where to write it; a .mjs file gets an ES module for --target wgsl or webgl2",
        [&o = options_](const auto& text) { o.outputs = {text}; });
    return *this;
  }

  Flags& device() {
    Options& o = options_;
    group_ = "The device";
    choice<Backend>("--backend", o.backend, "auto takes compute where there is one",
                    {{"auto", Backend::automatic},
                     {"fragment", Backend::fragment},
                     {"compute", Backend::compute},
                     {"webgpu", Backend::webgpu}});
    whole("--device", o.device, 0, 1024, "A number from 'kernelc devices'; by default the first real GPU");
    choice<GlVersion>("--gl", o.gl, "An older context, for the fragment back end",
                      {{"auto", GlVersion::automatic}, {"3.3", GlVersion::gl_3_3}, {"es3.0", GlVersion::es_3_0}});
    seconds("--timeout", o.timeout_seconds, "End the command with status 1 after this long");
    return *this;
  }

  Flags& outputs_and_steps() {
    Options& o = options_;
    group_ = "Results";
    many("-o,--output", "[NAME=]FILE", "A .npy, .json, .csv, .tsv, .txt or .png file, for the result or a named output",
         [&o](const auto& text) { o.outputs.push_back(text); });
    one("--range", "LOW:HIGH", "The values that a .png shows as darkest and lightest", [&o](const auto& text) {
      const std::vector<double> ends = parse_range(text, 2, "--range takes LOW:HIGH");
      o.colour_range = {ends[0], ends[1]};
    });
    group_ = "Stepping";
    whole("--steps", o.stepping.steps, 1, 2147483647, "Run N times; named outputs feed the arguments of their names");
    many("--feed", "ARG[=OUTPUT]", "The argument that receives each step's result", [&o](const std::string& text) {
      const bool is_pair = text.find('=') != std::string::npos;
      o.stepping.feeds.push_back(is_pair ? parse_assignment(text, "--feed", "ARG[=OUTPUT]") : Assignment{text, ""});
    });
    one("--counter", "ARG", "The argument that receives the step's number, from 0",
        [&o](const auto& text) { o.stepping.counter = text; });
    whole("--every", o.stepping.every, 1, 2147483647, "Every N steps, write the outputs whose names hold %d or %05d");
    one("--sweep", "ARG=FIRST:LAST:COUNT", "Run a scalar over a range, and stack the results on a new first axis",
        [&o](const auto& text) { o.sweep = parse_sweep(text); });
    return *this;
  }

  Flags& timing() {
    group_ = "Timing";
    seconds("--warmup", options_.warmup_seconds, "Run this long before timing (1)");
    seconds("--duration", options_.timing_seconds, "Time runs for this long (0.5)");
    return *this;
  }

  Flags& json() {
    app_.add_flag("--json", options_.json, "Print one JSON object");
    return *this;
  }

 private:
  using Take = std::function<void(const std::string&)>;

  void many(const std::string& name, const std::string& form, const std::string& about, const Take& take) {
    const auto take_all = [take](const CLI::results_t& texts) {
      for (const std::string& text : texts) take(text);
      return true;
    };
    app_.add_option(name, take_all, about)->type_name(form)->group(group_)->take_all();
  }

  /// A second value would replace the first in silence. That is wanted only where the answer stays the same, so that a
  /// wrapper's choice of device or of timing can be overridden.
  void one(const std::string& name, const std::string& form, const std::string& about, const Take& take) {
    constexpr std::array overridable{"--backend", "--device", "--gl", "--tune", "--timeout", "--warmup", "--duration"};
    const bool last_wins = std::ranges::count(overridable, name) > 0;
    many(name, form, about, [=, first = std::optional<std::string>()](const std::string& text) mutable {
      if (first && first != text && !last_wins) {
        throw UsageError(fmt::format("{} takes one value, and is given '{}' and '{}'", name.substr(0, name.find(',')),
                                     *first, text));
      }
      first = text;
      take(text);
    });
  }

  void assignments(const std::string& name, std::vector<Assignment>& list, const std::string& about) {
    many(name, "NAME=VALUE", about, [name, &list](const std::string& text) {
      const Assignment given = parse_assignment(text, name, "NAME=VALUE");
      if (std::ranges::find(list, given.name, &Assignment::name) != list.end()) {
        throw UsageError(fmt::format("{} gives '{}' twice", name, given.name));
      }
      list.push_back(given);
    });
  }

  template <class Value, class Field>
  void choice(const std::string& name, Field& field, const std::string& about,
              std::initializer_list<std::pair<std::string, Value>> list) {
    std::string form;
    for (const auto& entry : list) form += (form.empty() ? "" : "|") + entry.first;
    one(name, form, about, [name, form, &field, values = std::vector(list)](const std::string& text) {
      for (const auto& entry : values) {
        if (entry.first != text) continue;
        field = entry.second;
        return;
      }
      throw UsageError(fmt::format("{} takes {}, not '{}'", name, form, text));
    });
  }

  template <class Field>
  void whole(const std::string& name, Field& field, double low, double high, const std::string& about) {
    one(name, "N", about, [=, &field](const std::string& text) { field = parse_whole(text, name, low, high); });
  }

  void seconds(const std::string& name, double& field, const std::string& about) {
    one(name, "SECONDS", about, [name, &field](const std::string& text) {
      field = parse_number(text).value_or(-1);
      if (!(field >= 0 && field <= 1e9)) throw UsageError(fmt::format("{} takes seconds, not '{}'", name, text));
    });
  }

  CLI::App& app_;
  Options& options_;
  std::string group_ = "Options";
};

}  // namespace

double Sweep::at(std::int64_t index) const {
  if (index == 0) return first;
  if (index == count - 1) return last;
  // Multiplying first keeps whole values whole.
  return first + (last - first) * static_cast<double>(index) / static_cast<double>(count - 1);
}

std::optional<double> parse_number(const std::string& text) {
  char* end = nullptr;
  const double value = std::strtod(text.c_str(), &end);
  if (text.empty() || *end != '\0') return std::nullopt;
  return value;
}

std::vector<std::int64_t> parse_sizes(const std::string& text, const std::string& flag) {
  std::vector<std::int64_t> sizes;
  for (const std::string& part : split(text, ',')) {
    const double size = parse_number(CLI::detail::trim_copy(part)).value_or(0);
    if (!(size >= 1 && size <= 0x1p62) || size != std::trunc(size)) {
      throw UsageError(fmt::format("{} takes whole numbers from 1 up, separated by commas, not '{}'", flag, text));
    }
    sizes.push_back(static_cast<std::int64_t>(size));
  }
  return sizes;
}

Shape size_for(const std::string& kernel, const Options& options) {
  const auto found = options.sizes.find(options.sizes.contains(kernel) ? kernel : "");
  return found == options.sizes.end() ? Shape{} : found->second;
}

std::optional<Options> parse_options(int argc, char** argv) {
  Options options;
  CLI::App app("Runs gpu.js-style JavaScript kernels on a GPU, with JavaScript's answers.", "kernelc");
  app.set_version_flag("--version", "kernelc " KERNELC_VERSION);
  app.require_subcommand(0, 1);
  app.get_formatter()->column_width(44);

  const std::string value = "a number, true or false, JSON, a data or image file, or random:ROWS,COLUMNS";
  const std::string type = "a type such as f32, i32 or u8[][], or a value as for 'run'";
  Flags(app, options, Command::run, "run", "Run a kernel, and print or save its result")
      .kernel(value)
      .device()
      .outputs_and_steps();
  Flags(app, options, Command::compile, "compile", "Print a kernel's shader")
      .kernel(type)
      .target("By default, fragment")
      .emit();
  Flags(app, options, Command::check, "check", "List a file's kernels, and report their errors")
      .kernel(type)
      .target("By default, compute")
      .json();
  Flags(app, options, Command::bench, "bench", "Time a kernel on resident data")
      .kernel(value)
      .device()
      .outputs_and_steps()
      .timing()
      .json();
  Flags(app, options, Command::devices, "devices", "List the devices and their limits").json();

  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& answer) {
    app.exit(answer);
    return std::nullopt;
  } catch (const CLI::ParseError& error) {
    const std::string command = app.get_subcommands().empty() ? "" : app.get_subcommands()[0]->get_name() + " ";
    throw UsageError(fmt::format("{}\nhelp: see 'kernelc {}--help'", error.what(), command));
  }
  if (app.get_subcommands().empty()) throw UsageError("no command is given\n\n" + app.help());
  check_typed_names(options);
  check_stepped_names(options);
  return options;
}

}  // namespace kernelc::command
