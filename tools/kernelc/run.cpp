// `kernelc run`, and the runs that `kernelc bench` times.
#include <algorithm>
#include <chrono>

#include "nan_watch.hpp"
#include "process.hpp"
#include "simulation.hpp"
#include "world.hpp"

namespace kernelc::command {
namespace {

void run_once(Simulation& simulation, Results& results) {
  Download last = results.download(simulation.run());
  simulation.wait();  // An earlier step may have failed, even where the last did not read its result.
  results.finish_snapshots();
  show_progress(1);
  results.write(std::move(last));
}

void run_sweep(Simulation& simulation, const Results& results, const Sweep& sweep) {
  Stack stack(sweep.name, Element::f64, sweep.count);
  Download running = results.download(simulation.run(0));
  for (std::int64_t index = 0; index < sweep.count; ++index) {
    const NamedArrays layers = running.get();
    if (index + 1 < sweep.count) running = results.download(simulation.run(index + 1));  // It runs during the copy.
    stack.put(index, sweep.value(index), layers);
    show_progress(static_cast<double>(index + 1) / static_cast<double>(sweep.count));
  }
  simulation.wait();
  results.write(stack, running.untyped());
}

/// All ranks get the same time, and so make as many runs.
template <class Work>
double milliseconds(const Work& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return greatest_of_ranks(std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count());
}

}  // namespace

int run_command(const Options& options) {
  const Sources sources = load_sources(options);
  Results results(options, sources.files, sources.script.find(options.kernel.kernel).parameters);
  Simulation simulation(options, sources, results);
  if (options.explain) simulation.prepare();
  try {
    if (options.sweep) {
      run_sweep(simulation, results, *options.sweep);
    } else {
      run_once(simulation, results);
    }
  } catch (const NanFound&) {
    results.finish_snapshots();  // Those of the steps before it show how it came about.
    throw;
  }
  return 0;
}

Timings time_runs(const Options& options) {
  if (options.sweep) throw UsageError("bench times one set of arguments, and takes no --sweep");
  const Sources sources = load_sources(options);
  Results results(options, sources.files, sources.script.find(options.kernel.kernel).parameters);
  Simulation simulation(options, sources, results);
  simulation.wait();
  const double compile_ms = milliseconds([&] { simulation.prepare(); });

  // Snapshots are downloaded within the time, and may be written after it.
  Answer last;
  const auto time = [&](std::size_t runs) {
    // Dropping the last result lets the next one have its memory. Fresh memory can take as long as hundreds of runs.
    last = {};
    const double elapsed = milliseconds([&] {
      for (std::size_t run = 1; run < runs; ++run) static_cast<void>(simulation.run());
      last = simulation.run();
      simulation.wait();
    });
    results.finish_snapshots();
    return elapsed;
  };

  // The first run gives the result, before atomics or random draws have had a second turn.
  double warmup_ms = options.warmup_seconds * 1000 - time(1);
  if (last.verdict) last.verdict();
  std::optional<Download> first;
  if (!options.outputs.empty()) {
    // A split array is read only when it is written out, and by then later runs may have changed it.
    for (auto& [name, array] : last.outputs.arrays) array = array.is_split() ? array.copy() : array;
    first = results.download(last);
  }
  simulation.wait();
  while (warmup_ms > 0) warmup_ms -= milliseconds([&] { time(1); });

  std::vector<double> times;
  double left_ms = options.timing_seconds * 1000;
  while (left_ms > 0 || times.empty()) left_ms -= milliseconds([&] { times.push_back(time(1)); });
  std::ranges::sort(times);
  const std::size_t batch = std::min<std::size_t>(times.size() / 4, 10000);
  const double queued_ms = batch > 1 ? time(batch) / static_cast<double>(batch) : times[times.size() / 2];
  if (first) results.write(std::move(*first));
  return {simulation.kernel().device().info(), compile_ms, times, queued_ms, simulation.kernel().builds()};
}

}  // namespace kernelc::command
