#include "results.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "process.hpp"
#include "world.hpp"

namespace kernelc::command {
namespace {

// The device waits for the disk only when this much is unwritten.
constexpr std::size_t max_pending_snapshots = 32;
constexpr std::size_t max_pending_bytes = std::size_t{512} << 20;

/// The path with the step's number in place of its %d or %05d, if it has one.
std::string with_number(std::string path, std::int64_t step) {
  const std::size_t percent = path.rfind('%');
  if (percent == std::string::npos) return path;
  const std::size_t end = path.find_first_not_of("0123456789", percent + 1);
  if (end == std::string::npos || path[end] != 'd' || end - percent > 3) return path;
  const int width = std::stoi("0" + path.substr(percent + 1, end - percent - 1));
  return path.replace(percent, end + 1 - percent, fmt::format("{:0{}}", step, std::max(width, 1)));
}

Destination parse_destination(const std::string& text, const Stepping& stepping) {
  Destination destination{.path = text};
  if (const std::size_t end = text.find_first_of("=/"); end != std::string::npos && text[end] == '=') {
    destination = {text.substr(0, end), text.substr(end + 1)};
  }
  const auto format = format_of(destination.path);
  if (!format) {
    throw UsageError(
        fmt::format("-o takes a .npy, .npz, .json, .csv, .tsv, .txt, .png or .jpg file, not '{}'", destination.path));
  }
  destination.format = *format;
  destination.numbered = with_number(destination.path, 0) != destination.path;
  if (destination.numbered && stepping.every == 0) {
    throw UsageError(fmt::format("'{}' has a place for a step's number, which needs --every", destination.path));
  }
  return destination;
}

/// The name of a sweep's values or of the steps, which gives way to an output's.
std::string key_among(const NamedArrays& outputs, std::string key) {
  while (std::ranges::count(outputs, key, &NamedArrays::value_type::first) != 0) key += '_';
  return key;
}

/// Prints a row of the time series as soon as it is known, so that a long run can be watched.
void print_row(std::int64_t step, NamedArrays values, bool is_first) {
  HostArray number(Element::i32, {});
  number.set(0, static_cast<double>(step));
  values.emplace(values.begin(), key_among(values, "step"), number);
  OutputFile out = OutputFile::standard_output();
  write_table(out, Format::csv, as_columns(values, /*is_stacked=*/false, /*is_reduced=*/true), is_first);
  out.commit();
}

}  // namespace

void refuse_to_overwrite(const std::vector<std::filesystem::path>& sources, const std::string& output) {
  for (const std::filesystem::path& source : sources) {
    if (!is_same_file(source, output)) continue;
    throw UsageError(fmt::format("-o {} would overwrite {}, a source of the kernel\nhelp: write to another file",
                                 output, source.string()));
  }
}

Results::Results(const Options& options, std::vector<std::filesystem::path> sources,
                 std::vector<std::string> parameters)
    : options_(options), sources_(std::move(sources)), parameters_(std::move(parameters)) {
  for (const std::string& text : options.outputs) destinations_.push_back(parse_destination(text, options.stepping));
  check_overwriting(options.stepping.steps);
  for (const Destination& to : destinations_) {
    const std::string first_path = with_number(to.path, options.stepping.every);
    std::error_code unknown;
    // Opening a pipe would end its reader.
    if (std::filesystem::is_fifo(first_path, unknown) || !is_first_rank()) continue;
    WatchedFiles().open(first_path);
  }
  const auto is_jpeg = [](const Destination& to) { return to.format == Format::jpeg; };
  if (options.picture.depth == 16 && std::ranges::any_of(destinations_, is_jpeg))
    say("warning: --depth 16 does not apply to a JPEG, which has 8 bits\n");
  const std::int64_t every = options.stepping.every;
  for (const Reduction& reduction : options.reductions) {
    if (reduction.output.empty() || is_wanted(reduction.name, false) || is_wanted(reduction.name, true)) continue;
    say(fmt::format("warning: no file takes '{0}'\nhelp: add -o {0}=FILE\n", reduction.name));
  }
  if (every > 0 && !options.reductions.empty()) {
    series_.emplace("step", Element::i32, divide_up(options.stepping.steps, every));
  } else if (every > 0 && options.checkpoint_folder.empty() &&
             std::ranges::none_of(destinations_, &Destination::numbered)) {
    throw UsageError(
        "--every needs a file with a place for the step's number, such as -o u_%05d.png, or --reduce for a time "
        "series");
  }
}

/// No file that is written for this step, or at the end, may be a source or another of them.
void Results::check_overwriting(std::int64_t step) const {
  std::vector<std::string> paths;
  for (const Destination& to : destinations_) {
    const std::string path = with_number(to.path, step);
    refuse_to_overwrite(sources_, path);
    for (const std::string& earlier : paths) {
      if (is_same_file(earlier, path))
        throw UsageError(fmt::format("-o names one file twice: {} and {}", earlier, path));
    }
    paths.push_back(path);
  }
}

bool Results::is_set_aside(const std::string& output) const {
  const std::vector<Reduction>& reductions = options_.reductions;
  return !reductions.empty() && !reductions.front().output.empty() &&
         std::ranges::count(reductions, output, &Reduction::name) == 0;
}

/// The paths that are written `in_blocks` need no download.
bool Results::is_wanted(const std::string& output, bool numbered,
                        const std::map<std::string, std::string>& in_blocks) const {
  if (destinations_.empty()) return !numbered && !is_set_aside(output);
  return std::ranges::any_of(destinations_, [&](const Destination& to) {
    return to.numbered == numbered && !in_blocks.contains(to.path) &&
           (to.output.empty() ? !is_set_aside(output) : to.output == output);
  });
}

template <class Named>
Results::Contents Results::contents_of(const Destination& to, const std::vector<Named>& arrays) const {
  Contents contents;
  const Named* first = nullptr;
  for (const Named& array : arrays) {
    if (to.output.empty() ? is_set_aside(array.first) : array.first != to.output) continue;
    contents.outputs.push_back(array.first);
    if (first == nullptr) first = &array;
  }
  if (first == nullptr && !to.output.empty()) {
    throw UsageError(
        fmt::format("-o names the output '{}', but the outputs are: {}\nhelp: for a file with '=' in its "
                    "name, write -o ./{}={}",
                    to.output, names_of(arrays), to.output, to.path));
  }
  if (first == nullptr && to.format != Format::json) throw Error(fmt::format("there is no output for {}", to.path));
  const bool is_series = first != nullptr && !to.numbered && is_in_series(first->first);
  const bool is_one = contents.outputs.size() == 1;
  contents.is_stacked = is_series || options_.sweep;
  if (to.format == Format::npz) {
    contents.has_names = true;
  } else if (to.format == Format::json) {
    contents.has_names = to.output.empty() && (is_series || !is_one || first->first != "result");
  } else if (is_table(to.format)) {
    // A lone array has a header only if it is a column, and the kernel gave it a name of its own.
    const bool is_bare = is_one && (first->first == "result" || first->second.shape().size() > 1 ||
                                    std::ranges::count(parameters_, first->first) != 0);
    contents.has_names = is_series || (to.output.empty() && (options_.sweep || !is_bare));
  } else if (!is_one) {
    throw UsageError(
        fmt::format("{} can hold one array, but the outputs are: {}\nhelp: choose with -o NAME=FILE, once for "
                    "each, or write them all to a .npz, .json or .csv file",
                    to.path, fmt::join(contents.outputs, ", ")));
  }
  return contents;
}

void Results::check(const Outputs& outputs, std::optional<int> grid_rank) const {
  for (const Destination& to : destinations_) {
    const Contents contents = contents_of(to, outputs.arrays);
    NamedShapes shapes;
    for (const std::string& name : contents.outputs) shapes.emplace_back(name, outputs[name].shape());
    try {
      if (!contents.has_names) {
        Shape& shape = shapes.front().second;
        // The stack would have three axes, and a short last one would be taken for colours.
        const bool is_row_of_colours = grid_rank == 1 || outputs[shapes.front().first].element() == Element::unorm8;
        if (is_picture(to.format) && contents.is_stacked && shape.size() == 2 && !is_row_of_colours)
          throw Error("a picture has two axes, and the sweep adds a third\nhelp: write it to .npy or .json");
        if (contents.is_stacked)
          shape.insert(shape.begin(), series_ ? series_->key().second.size() : options_.sweep->count);
        check_writable(to.format, shape);
      } else if (is_table(to.format)) {
        rows_of_run(shapes, !options_.reductions.empty());
      }
    } catch (const Error& error) {
      throw Error(fmt::format("cannot write {}: {}", to.path, error.what()));
    }
  }
}

Download Results::download(const Answer& answer, bool numbered) const {
  std::map<std::string, std::string> in_blocks;
  for (const Destination& to : destinations_) {
    if (to.numbered != numbered || to.format != Format::npy) continue;
    const Contents contents = contents_of(to, answer.outputs.arrays);
    const Array& array = answer.outputs[contents.outputs.front()];
    if (!contents.is_stacked && array.is_split() && !array.shape().empty())
      in_blocks[to.path] = contents.outputs.front();
  }
  const auto is_needed = [&](const std::string& output) {
    return is_wanted(output, numbered, in_blocks) && (numbered || !is_in_series(output));
  };
  return {answer, is_needed, in_blocks};
}

void Results::snapshot(const Answer& answer, std::int64_t step) {
  if (series_) {
    rows_.emplace_back(step, Download(answer, [&](const std::string& output) { return is_in_series(output); }));
    take_rows();
  }
  if (std::ranges::none_of(destinations_, &Destination::numbered)) return;
  check_overwriting(step);
  Download started = download(answer, /*numbered=*/true);
  const std::size_t bytes = started.bytes();
  const bool reads_device = !started.kept_by_path().empty();
  auto task = [this, step, download = std::move(started)]() mutable {
    const NamedArrays arrays = download.get();
    const std::lock_guard turn(writers_);
    write_files(narrowed(arrays, download.untyped()), nullptr, step, &download);
  };
  if (reads_device) return task();
  pending_.push_back(std::async(std::launch::async, std::move(task)));
  wait_for_files(std::min(max_pending_snapshots, max_pending_bytes / (bytes + 1) + 1));
}

void Results::take_rows(std::size_t leave) {
  while (!rows_.empty() && (rows_.size() > leave || rows_.front().second.has_arrived())) {
    auto [step, download] = std::move(rows_.front());
    rows_.pop_front();
    const NamedArrays values = download.get();
    const std::int64_t index = (step - 1) / options_.stepping.every;
    if (destinations_.empty() && options_.command == run_command) {
      print_row(step, values, index == 0);
    } else {
      series_->put(index, static_cast<double>(step), values);
    }
  }
}

void Results::wait_for_files(std::size_t leave) {
  while (pending_.size() > leave) {
    std::future<void> oldest = std::move(pending_.front());
    pending_.pop_front();
    // While the steps wait for a snapshot, the writers may have every core.
    if (!is_ready(oldest)) writers_.set_lifted(true);
    oldest.get();
  }
  writers_.set_lifted(false);
}

void Results::finish_snapshots() {
  take_rows(0);
  wait_for_files(0);
}

NamedArrays Results::series_so_far(std::int64_t steps_done) const {
  return series_ ? series_->first_places(steps_done / options_.stepping.every) : NamedArrays{};
}

void Results::resume_series(const NamedArrays& rows) {
  for (std::int64_t i = 0; series_ && !rows.empty() && i < rows.front().second.shape().front(); ++i)
    series_->put(i, static_cast<double>((i + 1) * options_.stepping.every), layers_at(rows, i));
}

void Results::write(Download last) const {
  NamedArrays arrays = last.get();
  if (series_ && destinations_.empty()) return;  // Its rows have been printed.
  if (series_) arrays.insert(arrays.begin(), series_->arrays().begin(), series_->arrays().end());
  write_files(narrowed(arrays, last.untyped()), series_ ? &*series_ : nullptr, std::nullopt, &last);
}

void Results::write(const Stack& sweep, const std::set<std::string>& untyped) const {
  write_files(narrowed(sweep.arrays(), untyped), &sweep, std::nullopt, nullptr);
}

/// Writes a step's numbered files, or else the others, all or none.
void Results::write_files(const NamedArrays& arrays, const Stack* stack, std::optional<std::int64_t> step,
                          const Download* source) const {
  if (destinations_.empty()) {
    if (!is_first_rank()) return;
    OutputFile out = OutputFile::standard_output();
    write_file(out, {}, arrays, stack);
    return out.commit();
  }
  WatchedFiles files;
  for (const Destination& to : destinations_) {
    if (to.numbered != step.has_value()) continue;
    const std::string path = with_number(to.path, step.value_or(0));
    if (source != nullptr && source->kept_by_path().contains(to.path)) {
      source->write_in_blocks(files, path, source->kept_by_path().at(to.path));
    } else if (is_first_rank()) {
      OutputFile& file = files.open(path);
      write_file(file, to, arrays, stack);
      file.close();
    }
  }
  files.commit();
  // Until the files have their places, the other ranks' watchdogs stand in for that of rank 0.
  if (source != nullptr && !source->kept_by_path().empty()) wait_for_ranks();
}

void Results::write_file(OutputFile& file, const Destination& to, const NamedArrays& arrays, const Stack* stack) const {
  const Contents contents = contents_of(to, arrays);
  NamedArrays chosen;
  for (const std::string& name : contents.outputs)
    chosen.push_back(*std::ranges::find(arrays, name, &NamedArrays::value_type::first));
  if (is_picture(to.format)) {
    const std::string report = write_picture(file, to.format, chosen.front().second, options_.picture);
    const bool is_repeated = options_.command == bench_command && to.numbered;  // It writes each snapshot many times.
    if (!report.empty() && !is_repeated) say(report);
    return;
  }
  if (!contents.has_names) return write_array(file, to.format, chosen.front().second);

  // A sweep's JSON is just the stacked result, as it is printed.
  if (contents.is_stacked && (series_ || to.format != Format::json)) {
    NamedArrays::value_type key = stack->key();
    key.first = key_among(chosen, key.first);
    chosen.insert(chosen.begin(), std::move(key));
  }
  if (to.format == Format::json) return write_json_tree(file, chosen);
  if (to.format == Format::npz) return write_archive(file, chosen);
  write_table(file, to.format, as_columns(chosen, contents.is_stacked, !options_.reductions.empty()));
}

}  // namespace kernelc::command
