// `kernelc run` and `kernelc bench`.
#include <fmt/format.h>

#include <algorithm>
#include <chrono>

#include "commands.hpp"
#include "console.hpp"
#include "job.hpp"
#include "reports.hpp"
#include "sources.hpp"

namespace kernelc::command {
namespace {

template <class Work>
double milliseconds(const Work& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
}

NamedArrays download(const Results& results, const Answer& answer) {
  return narrowed(results.download(answer.outputs), answer.untyped);
}

class Bench {
 public:
  Bench(const Options& options, const Sources& sources)
      : options_(options), results_(options, sources.files), job_(options, sources.script) {}

  Timings measure() {
    job_.device().wait();
    Timings timings{.device = job_.device().info(), .compile_ms = milliseconds([&] { job_.prepare(); })};

    // The first run gives the result, before atomics or random draws have had a second turn.
    const double first = milliseconds([&] { last_ = job_.simulate(results_); });
    const double waited = milliseconds([&] { job_.device().wait(); });
    const NamedArrays result = results_.has_files() ? download(results_, last_) : NamedArrays{};
    results_.finish_snapshots();

    repeat(options_.warmup_seconds * 1000 - first - waited, 0);
    std::vector<double> times = repeat(options_.timing_seconds * 1000, 1);
    std::ranges::sort(times);
    timings.runs = times.size();
    timings.min_ms = times.front();
    timings.median_ms = times[times.size() / 2];
    const std::size_t batch = std::min<std::size_t>(times.size() / 4, 10000);
    timings.queued_ms = batch > 1 ? time(batch) / static_cast<double>(batch) : timings.median_ms;

    for (const Build& build : job_.kernel().builds()) {
      timings.transpile_ms += build.transpile_ms;
      if (!build.schedule.empty()) timings.schedule = build.schedule;
    }
    if (results_.has_files()) results_.write(result);
    return timings;
  }

 private:
  /// Snapshots are downloaded within the time, and may be written after it.
  double time(std::size_t runs) {
    const double elapsed = milliseconds([&] {
      for (std::size_t run = 0; run < runs; ++run) last_ = job_.simulate(results_);
      job_.device().wait();
    });
    results_.finish_snapshots();
    return elapsed;
  }

  std::vector<double> repeat(double budget_ms, std::size_t at_least) {
    std::vector<double> times;
    while (budget_ms > 0 || times.size() < at_least) budget_ms -= milliseconds([&] { times.push_back(time(1)); });
    return times;
  }

  const Options& options_;
  Results results_;
  Job job_;
  Answer last_;
};

std::string describe(const Timings& timings) {
  return fmt::format(
      "device    {}\nback end  {}\nschedule  {}\ncompile   {:.1f} ms\n"
      "run       {:.4g} ms (median of {}, each waited for; least {:.4g} ms)\nqueued    {:.4g} ms a run, back to back\n",
      timings.device.name, name_of(timings.device.backend),
      timings.schedule.empty() ? "one cell per invocation" : timings.schedule, timings.compile_ms, timings.median_ms,
      timings.runs, timings.min_ms, timings.queued_ms);
}

}  // namespace

int run_command(const Options& options) {
  const Sources sources = load_sources(options);
  Results results(options, sources.files);
  const Job job(options, sources.script);
  if (options.explain) job.prepare();
  const NamedArrays arrays = options.sweep ? job.sweep(results) : download(results, job.simulate(results));
  job.device().wait();  // An earlier step may have failed, even where the last did not read its result.
  results.finish_snapshots();
  show_progress(1);
  results.write(arrays);
  return 0;
}

int bench_command(const Options& options) {
  if (options.sweep) throw UsageError("bench times one set of arguments, and takes no --sweep");
  const Timings timings = Bench(options, load_sources(options)).measure();
  print(options.json ? to_json(timings) : describe(timings));
  return 0;
}

}  // namespace kernelc::command
