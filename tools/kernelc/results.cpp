#include "results.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <utility>

#include "process.hpp"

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
  if (!format || format == Format::jpeg) {
    throw UsageError(fmt::format("-o takes a .npy, .json, .csv, .tsv, .txt or .png file, not '{}'", destination.path));
  }
  destination.format = *format;
  destination.numbered = with_number(destination.path, 0) != destination.path;
  if (destination.numbered && stepping.every == 0) {
    throw UsageError(fmt::format("'{}' has a place for a step's number, which needs --every", destination.path));
  }
  return destination;
}

template <class Named>
std::string names_of(const std::vector<Named>& arrays) {
  std::string names;
  for (const Named& array : arrays) names += (names.empty() ? "" : ", ") + array.first;
  return names;
}

/// The one array that goes to a destination; null where JSON takes them all, with their names.
template <class Named>
const Named* choose(const Destination& to, const std::vector<Named>& arrays) {
  if (!to.output.empty()) {
    const auto found = std::ranges::find(arrays, to.output, &Named::first);
    if (found != arrays.end()) return &*found;
    throw UsageError(
        fmt::format("-o names the output '{}', but the outputs are: {}\nhelp: for a file with '=' in its "
                    "name, write -o ./{}={}",
                    to.output, names_of(arrays), to.output, to.path));
  }
  if (arrays.size() == 1 && (arrays[0].first == "result" || to.format != Format::json)) return arrays.data();
  if (to.format == Format::json) return nullptr;
  throw UsageError(
      fmt::format("{} can hold one array, but the outputs are: {}\nhelp: choose with -o NAME=FILE, once for "
                  "each, or write them all to a .json file",
                  to.path, names_of(arrays)));
}

/// The library widens a result that a float may not hold. This gives floats back, if they hold every value after all.
HostArray as_floats_if_exact(const HostArray& result) {
  const Element element = result.element();
  if (element == Element::f32 || info(element).bytes < sizeof(float)) return result;
  HostArray floats(Element::f32, result.shape());
  for (std::size_t i = 0; i < result.size(); ++i) {
    const double value = result.get(i);
    if (static_cast<float>(value) != value && !std::isnan(value)) return result;
    floats.set(i, value);
  }
  return floats;
}

}  // namespace

void refuse_to_overwrite(const std::vector<std::filesystem::path>& sources, const std::string& output) {
  for (const std::filesystem::path& source : sources) {
    if (!is_same_file(source, output)) continue;
    throw UsageError(fmt::format("-o {} would overwrite {}, a source of the kernel\nhelp: write to another file",
                                 output, source.string()));
  }
}

NamedArrays narrowed(NamedArrays arrays, const std::set<std::string>& untyped) {
  for (auto& [name, array] : arrays) {
    if (untyped.contains(name)) array = as_floats_if_exact(array);
  }
  return arrays;
}

Results::Results(const Options& options, std::vector<std::filesystem::path> sources)
    : options_(options), sources_(std::move(sources)) {
  for (const std::string& text : options.outputs) destinations_.push_back(parse_destination(text, options.stepping));
  check_overwriting(options.stepping.steps);
  for (const Destination& to : destinations_) {
    const std::string first_path = with_number(to.path, options.stepping.every);
    std::error_code unknown;
    if (std::filesystem::is_fifo(first_path, unknown)) continue;  // Opening a pipe would end its reader.
    WatchedFiles().open(first_path);
  }
  if (options.stepping.every > 0 && std::ranges::none_of(destinations_, &Destination::numbered)) {
    throw UsageError("--every needs a file with a place for the step's number, such as -o u_%05d.png");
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

void Results::check(const Outputs& outputs) const {
  for (const Destination& to : destinations_) {
    const Outputs::Named* const chosen = choose(to, outputs.arrays);
    if (chosen == nullptr) continue;
    Shape shape = chosen->second.shape();
    if (options_.sweep) shape.insert(shape.begin(), options_.sweep->count);
    try {
      check_writable(to.format, shape);
    } catch (const Error& error) {
      throw Error(fmt::format("cannot write {}: {}", to.path, error.what()));
    }
  }
}

bool Results::is_wanted(const std::string& output, bool numbered) const {
  return destinations_.empty() || std::ranges::any_of(destinations_, [&](const Destination& to) {
           return to.numbered == numbered && (to.output.empty() || to.output == output);
         });
}

NamedArrays Results::download(const Answer& answer) const {
  NamedArrays arrays;
  for (const auto& [name, array] : answer.outputs) {
    if (is_wanted(name, false)) arrays.emplace_back(name, array.download());
  }
  return narrowed(arrays, answer.untyped);
}

void Results::snapshot(const Answer& answer, std::int64_t step) {
  check_overwriting(step);
  std::vector<std::pair<std::string, std::future<HostArray>>> downloads;
  std::size_t bytes = 0;
  for (const auto& [name, array] : answer.outputs) {
    if (!is_wanted(name, true)) continue;
    downloads.emplace_back(name, array.download_async());
    bytes += array.size() * info(array.element()).bytes;
  }
  auto task = [this, step, untyped = answer.untyped, downloads = std::move(downloads)]() mutable {
    NamedArrays arrays;
    for (auto& [name, download] : downloads) arrays.emplace_back(name, download.get());
    const std::lock_guard turn(writers_);
    write(narrowed(arrays, untyped), step);
  };
  pending_.push_back(std::async(std::launch::async, std::move(task)));
  finish_snapshots(std::min(max_pending_snapshots, max_pending_bytes / (bytes + 1) + 1));
}

void Results::finish_snapshots(std::size_t leave) {
  for (; pending_.size() > leave; pending_.pop_front()) {
    // While the steps wait for a snapshot, the writers may have every core.
    if (pending_.front().wait_for(std::chrono::seconds(0)) != std::future_status::ready) writers_.set_lifted(true);
    pending_.front().get();
  }
  writers_.set_lifted(false);
}

void Results::write(const NamedArrays& arrays, std::optional<std::int64_t> step) const {
  if (destinations_.empty()) {
    OutputFile out = OutputFile::standard_output();
    write_file(out, "", {}, arrays);
    return out.commit();
  }
  WatchedFiles files;
  for (const Destination& to : destinations_) {
    if (to.numbered != step.has_value()) continue;
    const std::string path = with_number(to.path, step.value_or(0));
    OutputFile& file = files.open(path);
    write_file(file, path, to, arrays);
    file.close();
  }
  files.commit();
}

void Results::write_file(OutputFile& file, const std::string& path, const Destination& to,
                         const NamedArrays& arrays) const {
  const auto* const chosen = choose(to, arrays);
  if (chosen == nullptr) return write_json_tree(file, arrays);
  const HostArray& array = chosen->second;
  const bool has_bytes = array.element() == Element::unorm8 && array.shape().size() > 2;
  if (to.format != Format::png || has_bytes) return write_array(file, to.format, array);
  const std::string report = write_picture(file, array, options_.colour_range, path);
  const bool is_repeated = options_.command == bench_command && to.numbered;  // It writes each snapshot many times.
  if (!report.empty() && !is_repeated) say(report);
}

}  // namespace kernelc::command
