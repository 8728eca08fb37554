#include "run/fuser.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <set>

#include "collectives/reduce.hpp"

namespace kernelc::runtime {

namespace {

/// A loop of 1, 2, 3, 4, 6, 8 or 12 calls then gives the same group each time.
constexpr int max_fused_runs = 24;
/// For a cell, besides the heaviest kernel. With more, it is not memory that takes the time.
constexpr double max_fused_work = 500;
/// A kernel that does more for a cell gains only a few percent, and more code may cost it its best schedule.
constexpr double max_work_of_one = 5000;
/// Besides the largest kernel. A driver's compile time grows faster than the code does.
constexpr double max_fused_code = 800;
/// A reduction has its own schedule. Cells that take more work would lose more by that than their array costs.
constexpr double max_reduced_work = 100;
constexpr std::size_t max_open_groups = 8;
/// A closed group waits for this many later runs, since the variables that hold its results may yet go out of scope.
constexpr int patience_in_runs = 16;

const Reflection& reflection_of(const Run& run) { return run.variant->plain.reflection(); }

bool changes_argument(const Run& run) { return std::ranges::any_of(reflection_of(run).inputs, &Input::changed); }

}  // namespace

Fuser::Load Fuser::Load::of(const Run& run) {
  const Shader& shader = run.variant->plain.shader();
  return {.runs = 1,
          .tables = static_cast<int>(shader.reflection.inputs.size() - run.variant->owner.entry().parameters.size()),
          .drawing = draws_random_numbers(shader.reflection) ? 1 : 0,
          .failing = shader.reflection.faults.empty() ? 0 : 1,
          .work = {shader.work_per_cell},
          .code_size = {shader.code_size}};
}

Fuser::Load Fuser::Load::operator+(const Load& other) const {
  return {runs + other.runs,       tables + other.tables, drawing + other.drawing,
          failing + other.failing, work + other.work,     code_size + other.code_size};
}

void Fuser::Group::hold(const Held& more) {
  const auto found = std::ranges::find(arrays, more.array, &Held::array);
  if (found == arrays.end()) return arrays.push_back(more);
  found->uses += more.uses;
}

void Fuser::Group::append(Group later) {
  std::ranges::move(later.runs, std::back_inserter(runs));
  for (const Held& held : later.arrays) hold(held);
  load = load + later.load;
}

void Fuser::Group::release(const DeviceArray* array) {
  const auto found = std::ranges::find(arrays, array, &Held::array);
  if (found != arrays.end() && --found->uses == 0) found->handle = {};
}

void Fuser::Group::take(const Run& run, const Group& whole) {
  for (DeviceArray* input : run.inputs) {
    if (input != nullptr && std::ranges::count(whole.arrays, input, &Held::array) > 0)
      hold({whole.held(input).handle, input});
  }
  for (DeviceArray* output : run.outputs) hold({whole.held(output).handle, output, true, whole.held(output).may_fail});
  runs.push_back(run);
  load = load + Load::of(run);
}

const Fuser::Held& Fuser::Group::held(const DeviceArray* array) const {
  return *std::ranges::find(arrays, array, &Held::array);
}

bool Fuser::Group::gives(const DeviceArray* array) const {
  return std::ranges::any_of(arrays, [&](const Held& held) { return held.array == array && held.is_result; });
}

/// The arrays that it reads from memory, and that `producers` neither reads nor gives.
int Fuser::Group::count_inputs_besides(const Group& producers) const {
  const auto is_own_input = [&](const Held& held) {
    return !held.is_result && std::ranges::count(producers.arrays, held.array, &Held::array) == 0;
  };
  return load.tables + static_cast<int>(std::ranges::count_if(arrays, is_own_input));
}

void Fuser::add(Run run, const Matched& arguments, const Outputs& outputs) {
  if (run.is_split) flush();
  if (kernel_.tune() == Tune::off || run.is_split) return submit(kernel_, std::move(run));
  Group group{.load = Load::of(run)};
  group.arrays.reserve(arguments.size() + outputs.size());
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    if (run.inputs[i] != nullptr) group.hold({arguments[i]->array(), run.inputs[i]});
  }
  for (std::size_t i = 0; i < run.outputs.size(); ++i)
    group.hold({outputs.arrays[i].second, run.outputs[i], true, group.load.failing > 0});
  const bool is_urgent = changes_argument(run) || reflection_of(run).log_words > 0;
  group.runs.push_back(std::move(run));

  take_producers(group);
  groups_.push_back(std::move(group));
  if (is_urgent) return flush();
  if (groups_.size() - closed_ > max_open_groups) ++closed_;
  send_closed(patience_in_runs);
}

void Fuser::flush() {
  closed_ = groups_.size();
  send_closed(-1);
}

/// Closes a group ahead of the other open ones, and gives its new place.
Fuser::Groups::iterator Fuser::close(const Groups::iterator& group) {
  const auto first_open = groups_.begin() + static_cast<std::ptrdiff_t>(closed_);
  if (group < first_open) return group;
  std::rotate(first_open, group, group + 1);
  ++closed_;
  return first_open;
}

void Fuser::flush_for(const Array& array) {
  const auto gives_it = [&](const Group& group) { return group.gives(Access::state(array)->object); };
  const auto maker = std::ranges::find_if(groups_, gives_it);
  if (maker == groups_.end()) return;
  close(maker);
  send_closed(-1);
}

/// The second group has the last run, and those whose results go nowhere but into that. The first has the others.
std::pair<Fuser::Group, Fuser::Group> Fuser::split_at_kept_results(const Group& group) {
  std::set<const DeviceArray*> kept;
  for (const Held& held : group.arrays) {
    if (held.may_fail || Access::state(held.handle).use_count() > 1) kept.insert(held.array);
  }
  const auto makes_kept = [&](const Run& run) {
    const auto is_kept = [&](const DeviceArray* output) { return kept.contains(output); };
    return &run != &group.runs.back() && std::ranges::any_of(run.outputs, is_kept);
  };
  for (auto run = group.runs.rbegin(); run != group.runs.rend(); ++run) {
    if (makes_kept(*run)) kept.insert(run->inputs.begin(), run->inputs.end());
  }
  std::pair<Group, Group> parts;
  for (const Run& run : group.runs) (makes_kept(run) ? parts.first : parts.second).take(run, group);
  return parts;
}

Array Fuser::reduce(const Array& values, Reduce kind) {
  const DeviceArray* array = Access::state(values)->object;
  const auto ends_in_it = [&](const Group& group) { return std::ranges::count(group.runs.back().outputs, array) > 0; };
  const auto maker = std::ranges::find_if(groups_, ends_in_it);
  constexpr int own_handles = 2;  // The caller's, and the group's.
  if (maker == groups_.end() || Access::state(values).use_count() > own_handles) return {};
  const std::vector<Output>& outputs = reflection_of(maker->runs.back()).outputs;
  if (outputs.size() != 1 || outputs.front().components > 0 || !obstacle(maker->runs.back()).empty()) return {};
  auto [stored, reduced] = split_at_kept_results(*maker);
  if (reduced.load.work.sum > max_reduced_work) return {};

  Run& last = reduced.runs.back();
  CallTypes types = last.variant->types;
  types.reduce = last.reduce = kind;
  last.variant = &last.variant->owner.variant_for(types, &last.call);
  const Output& total = reflection_of(last).outputs.front();
  auto [element, shape] = answer_type(kind, total.element, total.whole_bits, types.grid_rank);
  Array answer = Access::new_array(kernel_.device(), element, std::move(shape), "the result");
  last.outputs = {Access::state(answer)->object};
  *std::ranges::find(reduced.arrays, array, &Held::array) = {answer, last.outputs.front(), true};

  const auto place = close(maker);
  *place = std::move(reduced);
  if (!stored.runs.empty()) {
    groups_.insert(place, std::move(stored));
    ++closed_;
  }
  return answer;
}

/// Why the run can share a shader with no other; empty if it can.
std::string_view Fuser::obstacle(const Run& run) const {
  const Target& target = kernel_.device()->capabilities().target;
  if (target.stage != Stage::compute) return "only the compute back ends fuse";
  if (changes_argument(run)) return "one of them changes an argument";
  if (reflection_of(run).log_words > 0) return "one of them logs";
  if (std::ranges::count(reflection_of(run).inputs, Input::Origin::field, &Input::origin) != 0)
    return "one of them takes an object";
  if (is_packed(run)) return "their results are packed into 8 or 16 bits";
  if (!reflection_of(run).native_code.empty()) return "one of them has GLSL of its own";
  return {};
}

/// Why the last of the `consumers` cannot take its values straight from the `producers`; empty if it can.
std::string_view Fuser::obstacle(const Group& producers, const Group& consumers) const {
  const Target& target = kernel_.device()->capabilities().target;
  const Run& producer = producers.runs.back();
  const Run& consumer = consumers.runs.back();
  for (const Run* run : {&producer, &consumer}) {
    if (const std::string_view why = obstacle(*run); !why.empty()) return why;
  }
  if (producer.call.output != consumer.call.output ||
      reflection_of(producer).grid_rank != reflection_of(consumer).grid_rank)
    return "their grids differ";
  for (std::size_t i = 0; i < consumer.inputs.size(); ++i) {
    if (!producers.gives(consumer.inputs[i])) continue;
    if (!reflection_of(consumer).inputs[i].is_cellwise) return "a thread may read cells other than its own";
    const Element element = consumer.inputs[i]->element;
    if (element == Element::unorm8) return "the values between them are colours";
    // The reader checks the words of such a double, to see that a float holds it.
    if (element == Element::f64 && consumer.variant->types.parameters[i].whole_bits != 0)
      return "the values between them mix large whole numbers with fractions";
    if (info(element).bytes > word_bytes && !target.has_doubles()) return "the values between them take two words";
  }

  const Load load = producers.load + consumers.load;
  // A shader has one stream of random numbers, and its threads could not tell which of two kernels failed first.
  if (load.drawing > 1) return "two kernels would call Math.random()";
  if (load.failing > 1) return "two kernels could fail the run";
  if (load.runs > max_fused_runs || load.code_size.besides_largest() > max_fused_code)
    return "the shader would take too long to compile";
  if (load.work.besides_largest() > max_fused_work || load.work.largest > max_work_of_one)
    return "they do too much work for each cell to gain";
  constexpr int spare_bindings = 4;  // For the outputs, and the status of a fault.
  const int inputs = producers.count_inputs_besides({}) + consumers.count_inputs_besides(producers);
  if (inputs > target.limits.max_bindings - spare_bindings) return "they read more arrays than a shader can bind";
  return {};
}

/// Moves each open group whose results the new run reads to the front of its own, or else closes that group. The groups
/// before a closed one close too, so that no run stays behind for long, keeping its inputs' memory.
void Fuser::take_producers(Group& consumers) {
  for (std::size_t i = closed_; i < groups_.size();) {
    Group& earlier = groups_[i];
    const Run& run = consumers.runs.back();
    if (std::ranges::none_of(run.inputs, [&](const DeviceArray* input) { return earlier.gives(input); })) {
      ++i;
      // Runs that can fail keep their order, since it is the first fault that is reported.
      if (earlier.load.failing > 0 && consumers.load.failing > 0) closed_ = i;
    } else if (const std::string_view why = obstacle(earlier, consumers); !why.empty()) {
      const auto feeds_run = [&](const Run& each) {
        return std::ranges::find_first_of(each.outputs, run.inputs) != each.outputs.end();
      };
      explain(*std::find_if(earlier.runs.rbegin(), earlier.runs.rend(), feeds_run), run, why);
      closed_ = ++i;
    } else {
      earlier.append(std::move(consumers));
      consumers = std::move(earlier);
      groups_.erase(groups_.begin() + static_cast<std::ptrdiff_t>(i));
    }
  }
}

/// Only a rehearsal explains, since a remark takes longer to make than a small run does.
void Fuser::explain(const Run& producer, const Run& consumer, std::string_view why) const {
  if (consumer.purpose != Run::Purpose::rehearsal) return;
  KernelShaders& shaders = consumer.variant->owner;
  shaders.report({{.severity = Severity::remark,
                   .location = shaders.entry().location,
                   .message = fmt::format("not fused with {}: {}", call_form(producer.variant->owner.entry()), why)}});
}

/// A single run has nothing to wait for. Any other group is sent once more than so many runs are behind it.
void Fuser::send_closed(int most_later_runs) {
  for (; closed_ > 0; --closed_, groups_.pop_front()) {
    Group& first = groups_.front();
    if (first.runs.size() > 1) {
      int later_runs = -first.load.runs;
      for (const Group& group : groups_) later_runs += group.load.runs;
      if (later_runs <= most_later_runs) return;
    }
    send(first);
  }
}

void Fuser::send(Group& group) {
  DeviceState& device = *kernel_.device();
  if (group.runs.size() > 1) {
    std::vector<DeviceArray*> stored;
    for (const Held& held : group.arrays) {
      if (held.may_fail || (held.is_result && Access::state(held.handle).use_count() > 1)) stored.push_back(held.array);
    }
    const bool fits =
        group.count_inputs_besides({}) + std::ssize(stored) < device.capabilities().target.limits.max_bindings;
    if (!fits) explain(group.runs.front(), group.runs.back(), "more results are kept than a shader can bind");
    if (fits && !stored.empty()) {
      if (auto fused = kernel_.fused_shaders().fuse(device, group.runs, stored))
        return submit(kernel_, std::move(*fused));
    }
  }
  std::vector<DeviceArray*> used;
  for (Run& run : group.runs) {
    if (&run == &group.runs.back()) return submit(kernel_, std::move(run));
    used = run.inputs;
    used.insert(used.end(), run.outputs.begin(), run.outputs.end());
    submit(kernel_, std::move(run));
    for (const DeviceArray* array : used) group.release(array);
  }
}

}  // namespace kernelc::runtime
