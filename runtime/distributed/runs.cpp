// A split run: a job for each piece of its partition.
#include <fmt/format.h>

#include <algorithm>
#include <list>

#include "distributed/grid_reduction.hpp"
#include "run/invoke.hpp"

namespace kernelc::runtime {

struct SplitKernel {
  struct Partitions {
    Partitions(const Script& script, const Variant& variant)
        : footprints(script, variant.owner.entry(), variant.request) {}

    Footprints footprints;
    std::list<Partition> recent{};  ///< The latest is first.
  };

  /// What a KernelState has on the first device, for each of the others.
  struct PeerShaders {
    BuildLog builds;
    std::map<const KernelShaders*, std::unique_ptr<KernelShaders>> kernels;
    Tuners tuners;  ///< Last, since their background compiles use the kernels.
  };

  std::map<const Variant*, Partitions> partitions;
  std::map<int, Remote<PeerShaders>> peers;  ///< By member.
};

namespace {

/// An edge that does less gains nothing from a shader of its own.
constexpr double least_work_to_tune_edge = 1e8;

class SplitRun {
 public:
  SplitRun(Cluster& cluster, KernelState& kernel, const Run& run)
      : cluster_(cluster), members_(cluster.members()), kernel_(kernel), run_(run) {}

  void submit() {
    const Partition& partition = find_partition();
    for (const Partition::Piece& piece : partition.pieces) {
      if (members_.is_here(piece.member) && members_.is_first(piece.member)) own_rows_ += piece.rows.count();
    }
    // A pipeline's rehearsal has left its arrays unwritten, and a copy would hide that from a trial.
    const bool can_copy = !is_rehearsal() || kernel_.entry().kind == Entry::Kind::kernel;
    for (std::size_t i = 0; i < run_.inputs.size(); ++i) {
      const Partition::Input& input = partition.pieces.front().inputs[i];
      if (input.source == Source::replica && !can_copy) return;
      inputs_.push_back(input.source == Source::none      ? Slabs()
                        : input.source == Source::replica ? cluster_.replicate(*run_.inputs[i], input.held)
                                                          : slabs_of(*run_.inputs[i]));
    }
    if (!is_rehearsal()) start_writing();
    if (run_.reduce) reduction_.emplace(cluster_, run_, partition);

    std::vector<Job> jobs;
    for (const Partition::Piece& piece : partition.pieces) {
      Job job = job_for(piece, partition.windows);
      if (is_rehearsal()) job = {job.member, std::move(job.before), {job.steps.front()}};
      if (!is_rehearsal() || job.before.empty()) jobs.push_back(std::move(job));
    }
    perform_jobs(members_, std::move(jobs));
    if (reduction_ && !is_rehearsal()) reduction_->finish();
    // The log is printed by whoever lets go of it last, and that must be a device's thread.
    kernel_.device()->post([log = std::move(log_)](Engine& engine) {
      if (std::exchange(engine.owes_progress, false)) engine.attempt({}, [&] { engine.shared.options.on_progress(1); });
    });
  }

 private:
  using Source = Partition::Input::Source;

  [[nodiscard]] bool is_rehearsal() const { return run_.purpose == Run::Purpose::rehearsal; }

  void start_writing() {
    for (DeviceArray* output : run_.outputs) {
      before_writing(*output);
      cluster_.forget_faults(*output);
    }
    for (std::size_t i = 0; i < run_.inputs.size(); ++i) {
      if (reflection_.inputs[i].changed) before_writing(*run_.inputs[i]);
    }
  }

  const Partition& find_partition() {
    constexpr std::size_t most_partitions = 64;
    if (!kernel_.split()) kernel_.split() = std::make_shared<SplitKernel>();
    auto& known = kernel_.split()->partitions.try_emplace(run_.variant, kernel_.script(), *run_.variant).first->second;
    std::list<Partition>& recent = known.recent;
    const std::int64_t most_cells = run_.reduce ? GridReduction::piece_cells : max_elements;
    const auto found = std::ranges::find_if(recent, [&](const Partition& partition) {
      return partition.most_cells == most_cells && known.footprints.are_same_for(partition.call, run_.call);
    });
    if (found != recent.end()) {
      recent.splice(recent.begin(), recent, found);
    } else {
      recent.push_front(partition_run(members_, known.footprints, run_, most_cells));
      if (recent.size() > most_partitions) recent.pop_back();
      run_.variant->owner.report({explain(recent.front(), members_, run_)});
    }
    return recent.front();
  }

  Job job_for(const Partition::Piece& piece, const std::vector<int>& windows) {
    Job job{piece.member};
    Call call = call_for_rows(run_.call, reflection_.grid_rank, piece.rows);
    Slabs inputs;
    for (std::size_t i = 0; i < inputs_.size(); ++i) {
      inputs.push_back(bind_input(job, i, piece.inputs[i]));
      call.arguments[i].window = piece.inputs[i].held;
    }
    const Slabs outputs = reduction_ ? Slabs{reduction_->make_cells(piece)} : bind_outputs(job, piece.rows, call);
    job.steps.emplace_back(
        [this, &piece, &windows, call, inputs, outputs] { queue(piece, windows, call, inputs, outputs); });
    if (reduction_) reduction_->add_piece(job, piece, outputs.front());
    return job;
  }

  Slab bind_input(Job& job, std::size_t i, const Partition::Input& input) const {
    if (input.source == Source::none) return {};
    if (input.source != Source::gathered) return inputs_[i].at(input.source == Source::slab ? input.slab : job.member);
    const DeviceArray& array = *run_.inputs[i];
    const std::int64_t row = array.row_size();
    Shape shape = array.shape;
    if (!shape.empty() && array.count() > 0) shape.front() = rows_in(input.held);
    const Slabs copy{members_.make_slab(job.member, array.element, shape)};
    std::int64_t position = 0;
    for (const Rows& rows : input.footprint.touched) {
      add_moves(job.before, array.element, rows.count() * row, {inputs_[i], rows.first * row}, {copy, position});
      for (const Rows& written : input.footprint.written) {
        if (!rows.contains(written)) continue;
        add_moves(job.after, array.element, written.count() * row,
                  {copy, position + (written.first - rows.first) * row}, {inputs_[i], written.first * row});
      }
      position += rows.count() * row;
    }
    return copy.front();
  }

  /// A compute shader writes straight into its slabs, from the Call::first_cell that this sets. But it has just one for
  /// all its outputs, whose slabs may start at different rows; and a fragment shader or a packed result has none. An
  /// output that it does not suit gets a stand-in, which is copied to the slab afterwards.
  Slabs bind_outputs(Job& job, Rows rows, Call& call) const {
    if (!members_.is_here(job.member)) return {};
    Slabs outputs;
    std::vector<std::int64_t> first_cells;
    const auto components = [&](std::size_t i) { return std::max(reflection_.outputs[i].components, 1); };
    for (DeviceArray* output : run_.outputs) {
      const std::int64_t first = rows.first * output->row_size();
      outputs.push_back(slab_at(slabs_of(*output), first));
      first_cells.push_back((first - outputs.back().first) / components(first_cells.size()));
    }
    const bool has_first_cell =
        !is_packed(run_) && members_.device(job.member)->capabilities().target.stage == Stage::compute;
    if (has_first_cell && !outputs.empty()) call.first_cell = std::ranges::min(first_cells);

    for (std::size_t i = 0; i < outputs.size(); ++i) {
      if (has_first_cell && first_cells[i] == call.first_cell) continue;
      const DeviceArray& output = *run_.outputs[i];
      const std::int64_t skipped = call.first_cell * components(i);
      const std::int64_t count = rows.count() * output.row_size();
      const Slab stand_in = members_.make_slab(job.member, output.element, {skipped + count});
      add_moves(job.after, output.element, count, {{stand_in}, skipped},
                {{outputs[i]}, rows.first * output.row_size()});
      outputs[i] = stand_in;
    }
    return outputs;
  }

  void queue(const Partition::Piece& piece, const std::vector<int>& windows, const Call& call, const Slabs& inputs,
             const Slabs& outputs) {
    DeviceState& device = *members_.device(piece.member);
    KernelShaders* shaders = &run_.variant->owner;
    Tuners* tuners = &kernel_.tuners();
    if (!members_.is_first(piece.member)) {
      auto& peer =
          *kernel_.split()->peers.try_emplace(piece.member, members_.device(piece.member)).first->second.object;
      auto& own = peer.kernels[shaders];
      if (!own) own = shaders->on_device(device.capabilities().target, device.shared, peer.builds);
      shaders = own.get();
      tuners = &peer.tuners;
    }

    Run run{.variant = &shaders->variant_for_piece(*run_.variant, windows, call),
            .call = call,
            .seed = run_.seed,
            .run_number = run_.run_number,
            .cancellations = members_.is_first(piece.member) ? run_.cancellations : device.shared.cancellations.load(),
            .purpose = run_.purpose,
            .has_true_inputs = run_.has_true_inputs};
    if (!std::ranges::equal(run.variant->plain.reflection().outputs, reflection_.outputs, {}, &Output::element,
                            &Output::element))
      throw DeviceError("these devices would give this kernel's results different types; choose devices of one kind");
    std::ranges::transform(inputs, std::back_inserter(run.inputs), &Slab::array);
    std::ranges::transform(outputs, std::back_inserter(run.outputs), &Slab::array);
    const double work = static_cast<double>(volume(call.extent)) * run.variant->plain.shader().work_per_cell;
    const double share =
        members_.is_first(piece.member) ? static_cast<double>(piece.rows.count()) / static_cast<double>(own_rows_) : 0;
    run.piece = {std::exchange(progress_, progress_ + share), share, !piece.is_edge || work >= least_work_to_tune_edge,
                 log_};
    runtime::submit(device, *tuners, std::move(run));
  }

  Cluster& cluster_;
  const Members& members_;
  KernelState& kernel_;
  const Run& run_;
  const Reflection& reflection_ = run_.variant->plain.reflection();
  std::vector<Slabs> inputs_;  ///< For each argument: its slabs, or its replica on each member.
  std::optional<GridReduction> reduction_;
  std::shared_ptr<Log> log_ = reflection_.log_words > 0 ? Log::shared(kernel_.device()->shared) : nullptr;
  std::int64_t own_rows_ = 0;  ///< Of the first device, which shows the progress.
  double progress_ = 0;
};

}  // namespace

void Cluster::submit(KernelState& kernel, Run run) {
  const std::lock_guard lock(mutex_);
  for (std::size_t i = 0; i < run.inputs.size(); ++i) {
    const Input& input = run.variant->plain.reflection().inputs[i];
    if (run.inputs[i] == nullptr || input.type.indexing == Indexing::javascript ||
        run.inputs[i]->count() <= max_elements)
      continue;
    throw LimitError(fmt::format("'{}' is past the limit of {} elements for an array that may be read flat", input.name,
                                 max_elements));
  }
  if (run.reduce) {
    CallTypes types = run.variant->types;
    types.reduce.reset();
    run.variant = &run.variant->owner.variant_for(types, &run.call);
  }

  // One piece must not overwrite what a later one reads.
  std::vector<std::pair<DeviceArray*, std::shared_ptr<ArrayState>>> spares;
  for (DeviceArray*& output : run.outputs) {
    if (std::ranges::count(run.inputs, output) > 0)
      output = spares.emplace_back(output, new_array(output->element, output->shape)).second->object;
  }
  SplitRun(*this, kernel, run).submit();
  for (const auto& [output, spare] : spares) {
    if (run.purpose == Run::Purpose::run) copy(*spare->object, output->whole(), *output, {});
  }
}

}  // namespace kernelc::runtime
