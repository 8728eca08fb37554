// Parses the command line.
#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>
#include <set>

#include "command_line.hpp"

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

/// Finite numbers between separators. If there is a `count`, there must be that many.
std::vector<double> parse_numbers(const std::string& text, char separator, std::optional<std::size_t> count,
                                  std::string_view usage) {
  const std::vector<std::string> parts = split(text, separator);
  std::vector<double> numbers;
  for (const std::string& part : parts) {
    const auto number = parse_number(CLI::detail::trim_copy(part));
    if (number && std::isfinite(*number)) numbers.push_back(*number);
  }
  if (numbers.size() != parts.size() || numbers.size() != count.value_or(parts.size()))
    throw UsageError(fmt::format("{}, not '{}'", usage, text));
  return numbers;
}

std::int64_t parse_whole(const std::string& text, const std::string& flag, double low, double high) {
  const auto number = parse_number(text);
  if (!number || *number != std::trunc(*number) || *number < low || *number > high) {
    throw UsageError(fmt::format("{} takes a whole number from {:.0f} to {:.0f}, not '{}'", flag, low, high, text));
  }
  return static_cast<std::int64_t>(*number);
}

/// `form` has a word for each of the `values`, as in "single|double".
template <class Value>
Value parse_choice(const std::string& text, const std::string& flag, const std::string& form,
                   const std::vector<Value>& values) {
  const std::vector<std::string> words = split(form, '|');
  const auto found = std::ranges::find(words, text);
  if (found == words.end()) throw UsageError(fmt::format("{} takes {}, not '{}'", flag, form, text));
  return values.at(found - words.begin());
}

/// [NAME=]TEXT.
Assignment parse_optional_name(const std::string& text, const std::string& flag, std::string_view form) {
  return text.find('=') == std::string::npos ? Assignment{"", text} : parse_assignment(text, flag, form);
}

Sweep parse_sweep(const std::string& text) {
  const std::string form = "NAME=FIRST:LAST:COUNT or NAME=A,B,C";
  const Assignment given = parse_assignment(text, "--sweep", form);
  const std::string& values = given.text;
  if (values.find(':') == std::string::npos) {
    const std::vector<double> list =
        parse_numbers(CLI::detail::trim_copy(values, "[]"), ',', {}, "--sweep takes " + form);
    return {given.name, list, std::ssize(list)};
  }
  const std::vector<double> range = parse_numbers(values, ':', 3, "--sweep takes " + form);
  return {given.name, {range[0], range[1]}, parse_whole(split(values, ':')[2], "--sweep's COUNT", 1, 0x1p30)};
}

void add_reduction(const std::string& text, std::vector<Reduction>& reductions) {
  const Assignment given = parse_optional_name(text, "--reduce", "[OUTPUT=]HOW");
  using enum Statistic;
  const Reduction reduction{given.name,
                            parse_choice(given.text, "--reduce", "sum|mean|min|max|argmin|argmax",
                                         std::vector{sum, mean, min, max, argmin, argmax}),
                            given.name.empty() ? "" : given.name + "_" + given.text};
  if (std::ranges::find(reductions, reduction) != reductions.end()) return;
  if (!reductions.empty() && (given.name.empty() || reductions.front().output.empty())) {
    throw UsageError(
        "--reduce takes one value for all the outputs\n"
        "help: for several, name the output in each, as in --reduce result=min --reduce result=max");
  }
  reductions.push_back(reduction);
}

void add_result_type(const std::string& text, KernelOptions& kernel) {
  const Assignment given = parse_optional_name(text, "--result-type", "[OUTPUT=]TYPE");
  using enum Element;
  const Element type = parse_choice(given.text, "--result-type", "u8|i8|u16|i16|u32|i32|i53|f32|f64",
                                    std::vector{u8, i8, u16, i16, u32, i32, i53, f32, f64});
  if (given.name.empty() && !kernel.result) kernel.result = type;
  if (type != (given.name.empty() ? *kernel.result : kernel.results.emplace(given.name, type).first->second))
    throw UsageError(fmt::format("--result-type takes one value for {}", given.name.empty() ? "all" : given.name));
}

void choose_devices(const std::string& text, Options& options) {
  options.uses_all_gpus = text == "all";
  options.device.devices.clear();
  if (options.uses_all_gpus) return;
  for (const std::string& number : split(text, ',')) {
    if (!parse_number(CLI::detail::trim_copy(number)))
      throw UsageError(fmt::format("--device takes a number, several such as 0,1, or all; not '{}'", text));
    options.device.devices.push_back(
        static_cast<int>(parse_whole(CLI::detail::trim_copy(number), "--device", 0, 1024)));
  }
}

Element parse_element(const std::string& name) {
  if (const auto element = element_named(name)) return *element;
  std::array<std::string_view, element_table.size()> names;
  std::ranges::transform(element_table, names.begin(), &ElementInfo::name);
  throw UsageError(fmt::format("unknown element type '{}'\nhelp: the types are {}", name, fmt::join(names, ", ")));
}

/// Gives each --arg-type to the --arg or --const of its name, or to a column of an --arg.
void attach_types(const std::map<std::string, Element>& types, Options& options) {
  for (const auto& [name, element] : types) {
    const auto argument = std::ranges::find(options.arguments, name, &Assignment::name);
    const auto constant = std::ranges::find(options.constants, name, &Assignment::name);
    if (argument == options.arguments.end() && constant == options.constants.end()) {
      const std::size_t dot = name.find('.');
      const auto table = std::ranges::find(options.arguments, name.substr(0, dot), &Assignment::name);
      if (table == options.arguments.end())
        throw UsageError(fmt::format("--arg-type names '{}', which no --arg or --const gives", name));
      table->field_elements[name.substr(dot + 1)] = element;
    }
    if (argument != options.arguments.end()) argument->element = element;
    if (constant != options.constants.end()) constant->element = element;
  }
}

/// Of two flags that set one argument at each step, one would be ignored.
void check_stepped_names(const Options& options) {
  const std::string& counter = options.stepping.counter;
  std::set<std::string> names{counter};
  for (const auto& [name, output] : options.stepping.feeds) {
    if (!names.insert(name).second) throw UsageError(fmt::format("'{}' is fed or counted twice", name));
  }
  if (options.sweep && options.sweep->name == counter) {
    throw UsageError(fmt::format("--sweep and --counter both give '{}'", counter));
  }
  const auto first = std::ranges::find(options.arguments, counter, &Assignment::name);
  if (first != options.arguments.end() && parse_number(first->text) != 0) {
    throw UsageError(fmt::format("--arg and --counter both give '{}', and a counter starts from 0", counter));
  }
}

void complete_checkpoints(Options& options) {
  if (options.checkpoint_folder.empty()) {
    if (options.checkpoint_every > 0) throw UsageError("--checkpoint-every needs --checkpoint FOLDER");
    return;
  }
  if (options.sweep) throw UsageError("--checkpoint cannot be used with --sweep");
  if (options.checkpoint_every == 0) options.checkpoint_every = options.stepping.every;
  if (options.checkpoint_every == 0) throw UsageError("--checkpoint needs --every N or --checkpoint-every N");
}

void check_standard_input(const Options& options) {
  const auto reads_it = [](const Assignment& given) { return given.text == "-" || given.text.starts_with("-:"); };
  if (std::ranges::count_if(options.arguments, reads_it) + std::ranges::count_if(options.constants, reads_it) > 1)
    throw UsageError("only one value can come from standard input");
}

/// Adds subcommands, each followed by its groups of flags. Parsing then fills `options` and `types`.
class Flags {
 public:
  Options options;
  std::map<std::string, Element> types;

  Flags& add(CLI::App& app, const std::string& name, Subcommand command, const std::string& about) {
    app_ = app.add_subcommand(name, about)->callback([this, command] { options.command = command; });
    group_ = "Options";
    return *this;
  }

  /// `value` describes the values that --arg takes.
  Flags& kernel(const std::string& value) {
    app_->add_option("FILE", options.files, "Source files (.js, .ts or .html), which share one scope")->required();
    group_ = "The kernel";
    if (app_->get_name() == "compile") {
      many("--kernel", "NAME|:LINE", "Which kernel of the file; a .mjs file takes several", [this](const auto& text) {
        if (std::ranges::count(options.selectors, text) == 0) options.selectors.push_back(text);
      });
    } else {
      word("--kernel", "NAME|:LINE", options.kernel.kernel, "Which kernel or pipeline of the file");
    }
    assignments("--arg", options.arguments, "An argument: " + value);
    assignments("--const", options.constants, "A value for this.constants; KERNEL.NAME reaches one kernel of several");
    many("--arg-type", "NAME[.COLUMN]=TYPE", "The element type of an argument's or a constant's data, such as i32",
         [this](const auto& text) {
           const Assignment type = parse_assignment(text, "--arg-type", "NAME=TYPE");
           const Element element = parse_element(type.text);
           if (types.emplace(type.name, element).first->second != element) {
             throw UsageError(fmt::format("--arg-type gives '{}' twice", type.name));
           }
         });
    many("--size", "[KERNEL=]X[,Y[,Z]]", "The grid; by default the script's, or the first array's leading axes",
         [this](const std::string& text) {
           const Assignment given = parse_optional_name(text, "--size", "KERNEL=X,Y,Z");
           const Shape size = parse_sizes(given.text, "--size");
           if (size.size() > 3) throw UsageError("--size takes at most three sizes: X,Y,Z");
           Grid& grid = given.name.empty() ? options.run.grid : options.run.grids[given.name];
           if (!grid.empty() && grid != Grid(size)) throw UsageError("--size gives one grid twice");
           grid = Grid(size);
         });
    many("--result-type", "[OUTPUT=]TYPE",
         "u8, i8, u16, i16, u32, i32, i53, f32 or f64; by default floats, or a type that keeps whole results exact",
         [this](const std::string& text) { add_result_type(text, options.kernel); });
    choice("--precision", "single|double", options.kernel.precision, "Of numbers that are not whole",
           {Precision::single, Precision::double_});
    choice("--bounds", "nan|zero|clamp|error", options.kernel.bounds, "What a read outside an array gives",
           {Bounds::nan, Bounds::zero, Bounds::clamp, Bounds::error});
    whole("--seed", options.kernel.seed, 0, 4294967295.0, "Of Math.random() and of random: arguments");
    many("--reduce", "[OUTPUT=]HOW", "One value for the whole grid: its sum, mean, min, max, argmin or argmax",
         [this](const std::string& text) { add_reduction(text, options.reductions); });
    whole("--turn-limit", options.kernel.turn_limit, 0, 4294967295.0,
          "Fail a thread that runs more loop turns than this");
    whole("--capacity", options.kernel.capacity, 1, 16384,
          "Room in an array that grows, where the kernel sets no bound");
    app_->add_flag("--trap-nan", options.kernel.trap_nan, "Fail at the operation that first makes a NaN")
        ->group(group_);
    group_ = "The shader";
    choice("--tune", "off|auto|always|search", options.tune, "When to use the optimiser",
           {Tune::off, Tune::automatic, Tune::always, Tune::search});
    app_->add_flag("--explain", options.explain, "Print what the optimiser did, or why not, by source line")
        ->group(group_);
    choice("--packing", "words|rgba8", options.device.rgba8, "How a fragment shader's one number leaves it",
           {false, true});
    return *this;
  }

  Flags& target(const std::string& usual) {
    app_->preparse_callback([this, usual](std::size_t) { options.target = usual; });
    choice("--target", "fragment|compute|webgl2|wgsl", options.target, "By default, " + usual,
           {"fragment", "compute", "webgl2", "wgsl"});
    return *this;
  }

  Flags& emit() {
    choice("--emit", "shader|ir|reflection", options.emit, "What to print", {Emit::shader, Emit::ir, Emit::reflection});
    word("--after", "PASS", options.after_pass, "With --emit ir: the pass after which to print it (mapping)");
    one("-o,--output", "FILE", "Where to write it; a .mjs file gets an ES module for --target wgsl or webgl2",
        [this](const auto& text) { options.outputs = {text}; });
    return *this;
  }

  Flags& running() {
    group_ = "The device";
    choice("--backend", "auto|fragment|compute|webgpu", options.device.backend, "auto takes compute where there is one",
           {Backend::automatic, Backend::fragment, Backend::compute, Backend::webgpu});
    one("--device", "N[,N...]|all",
        "Numbers from 'kernelc devices', which share the run; by default the first real GPU",
        [this](const std::string& text) { choose_devices(text, options); });
    choice("--gl", "auto|3.3|es3.0", options.device.gl, "An older context, for the fragment back end",
           {GlVersion::automatic, GlVersion::gl_3_3, GlVersion::es_3_0});
    seconds("--timeout", options.timeout_seconds, "End the command with status 1 after this long");
    group_ = "Results";
    many("-o,--output", "[NAME=]FILE",
         "A .npy, .npz, .json, .csv, .tsv, .txt, .png or .jpg file, for all outputs or one",
         [this](const auto& text) { options.outputs.push_back(text); });
    group_ = "Pictures";
    one("--range", "LOW:HIGH", "The values at the two ends of the colour scale", [this](const auto& text) {
      const std::vector<double> ends = parse_numbers(text, ':', 2, "--range takes LOW:HIGH");
      options.picture.range = {ends[0], ends[1]};
    });
    const std::string maps = "sequential|heat|diverging|grey";
    one("--colour-map,--color-map", maps, "How plain numbers are drawn", [this, maps](const std::string& text) {
      using enum ColourMap;
      options.picture.map = parse_choice(text == "gray" ? "grey" : text, "--colour-map", maps,
                                         std::vector{sequential, heat, diverging, grey});
    });
    choice("--depth", "8|16", options.picture.depth, "The bits in each channel of a .png", {8, 16});
    whole("--quality", options.picture.quality, 1, 100, fmt::format("Of a .jpg ({})", default_jpeg_quality));
    group_ = "Stepping";
    whole("--steps", options.stepping.steps, 1, 2147483647,
          "Run N times; named outputs feed the arguments of their names");
    many("--feed", "ARG[=OUTPUT]", "The argument that receives each step's result", [this](const std::string& text) {
      const bool is_pair = text.find('=') != std::string::npos;
      const Assignment feed = is_pair ? parse_assignment(text, "--feed", "ARG[=OUTPUT]") : Assignment{text, ""};
      options.stepping.feeds.push_back({feed.name, feed.text});
    });
    word("--counter", "ARG", options.stepping.counter, "The argument that receives the step's number, from 0");
    whole("--every", options.stepping.every, 1, 2147483647,
          "Every N steps, write the files whose names hold %d or %05d, and add a row to --reduce's time series");
    app_->add_flag("--stop-on-nan", options.stop_on_nan, "Fail at the first step whose outputs hold a NaN")
        ->group(group_);
    one("--sweep", "ARG=FIRST:LAST:COUNT|A,B,C", "Run for each value of a scalar, and stack the results",
        [this](const std::string& text) { options.sweep = parse_sweep(text); });
    return *this;
  }

  Flags& checkpoints() {
    word("--checkpoint", "FOLDER", options.checkpoint_folder,
         "Save the run's state there with each snapshot; and go on from the state that is there, if any");
    whole("--checkpoint-every", options.checkpoint_every, 1, 2147483647, "Save it every N steps instead");
    return *this;
  }

  Flags& timing() {
    group_ = "Timing";
    seconds("--warmup", options.warmup_seconds, "Run this long before timing (1)");
    seconds("--duration", options.timing_seconds, "Time runs for this long (0.5)");
    return *this;
  }

  Flags& json() {
    app_->add_flag("--json", options.json, "Print one JSON object");
    return *this;
  }

 private:
  using Take = std::function<void(const std::string&)>;

  void many(const std::string& name, const std::string& form, const std::string& about, const Take& take) {
    const auto take_all = [take](const CLI::results_t& texts) {
      for (const std::string& text : texts) take(text);
      return true;
    };
    app_->add_option(name, take_all, about)->type_name(form)->group(group_)->take_all();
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

  void word(const std::string& name, const std::string& form, std::string& field, const std::string& about) {
    one(name, form, about, [&field](const std::string& text) { field = text; });
  }

  template <class Field, class Value>
  void choice(const std::string& name, const std::string& form, Field& field, const std::string& about,
              std::initializer_list<Value> values) {
    one(name, form, about, [=, &field, values = std::vector(values)](const std::string& text) {
      field = parse_choice(text, name, form, values);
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

  CLI::App* app_ = nullptr;
  std::string group_;
};

}  // namespace

std::optional<double> parse_number(const std::string& text) {
  char* end = nullptr;
  const double value = std::strtod(text.c_str(), &end);
  if (text.empty() || *end != '\0') return std::nullopt;
  return value;
}

Shape parse_sizes(const std::string& text, const std::string& flag) {
  Shape sizes;
  for (const std::string& part : split(text, ',')) {
    const double size = parse_number(CLI::detail::trim_copy(part)).value_or(0);
    if (!(size >= 1 && size <= 0x1p62) || size != std::trunc(size)) {
      throw UsageError(fmt::format("{} takes whole numbers from 1 up, separated by commas, not '{}'", flag, text));
    }
    sizes.push_back(static_cast<std::int64_t>(size));
  }
  return sizes;
}

std::optional<Options> parse_options(int argc, char** argv) {
  CLI::App app("Runs gpu.js-style JavaScript kernels on a GPU, with JavaScript's answers.", "kernelc");
  app.set_version_flag("--version", "kernelc " KERNELC_VERSION);
  app.require_subcommand(0, 1);
  app.get_formatter()->column_width(44);

  const std::string value = "a number, true or false, JSON, FILE[:COLUMN], - for stdin, zeros:SHAPE or random:SHAPE";
  const std::string type = "a type such as f32, i32 or u8[][], or a value as for 'run'";
  Flags flags;
  flags.add(app, "run", run_command, "Run a kernel, and print or save its result")
      .kernel(value)
      .running()
      .checkpoints();
  flags.add(app, "compile", compile_command, "Print a kernel's shader").kernel(type).target("fragment").emit();
  flags.add(app, "check", check_command, "List a file's kernels, and report their errors")
      .kernel(type)
      .target("compute")
      .json();
  flags.add(app, "bench", bench_command, "Time a kernel on resident data").kernel(value).running().timing().json();
  flags.add(app, "devices", devices_command, "List the devices and their limits").json();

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
  Options& options = flags.options;
  if (!options.after_pass.empty() && options.emit != Emit::ir) throw UsageError("--after needs --emit ir");
  attach_types(flags.types, options);
  check_stepped_names(options);
  check_standard_input(options);
  complete_checkpoints(options);
  return options;
}

}  // namespace kernelc::command
