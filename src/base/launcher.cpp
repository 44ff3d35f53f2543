#include "base/launcher.hpp"

#include "base/files.hpp"
#include "base/text.hpp"
#include "gbench/errors.hpp"

#include <array>
#include <charconv>
#include <fcntl.h>
#include <unistd.h>

namespace gbench {
namespace {

/// The names of one launcher's variables. A name is empty where the launcher has no such variable.
struct Launcher {
  /// This variable is set whenever this launcher has started the process.
  const char* sign;
  const char* number;
  const char* count;
  const char* local_number;
  const char* local_count;
};

/// A process inherits the variables of every launcher above it, so those that run inside others
/// come first.
constexpr auto launchers = std::to_array<Launcher>({
    {"TORCHELASTIC_RUN_ID", "RANK", "WORLD_SIZE", "LOCAL_RANK", "LOCAL_WORLD_SIZE"},
    {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE",
     "OMPI_COMM_WORLD_LOCAL_RANK", "OMPI_COMM_WORLD_LOCAL_SIZE"},
    {"MV2_COMM_WORLD_RANK", "MV2_COMM_WORLD_RANK", "MV2_COMM_WORLD_SIZE",
     "MV2_COMM_WORLD_LOCAL_RANK", "MV2_COMM_WORLD_LOCAL_SIZE"},
    {"MVP_COMM_WORLD_LOCAL_RANK", "PMI_ID", "PMI_SIZE", "MVP_COMM_WORLD_LOCAL_RANK", ""},
    // Hydra is the mpiexec of MPICH and of Intel MPI. With -pmi-port it sets PMI_ID instead.
    {"MPI_LOCALRANKID", "PMI_RANK", "PMI_SIZE", "MPI_LOCALRANKID", "MPI_LOCALNRANKS"},
    {"MPI_LOCALRANKID", "PMI_ID", "PMI_SIZE", "MPI_LOCALRANKID", "MPI_LOCALNRANKS"},
    {"FLUX_TASK_RANK", "FLUX_TASK_RANK", "FLUX_JOB_SIZE", "FLUX_TASK_LOCAL_ID", ""},
    {"JSM_NAMESPACE_RANK", "JSM_NAMESPACE_RANK", "JSM_NAMESPACE_SIZE", "JSM_NAMESPACE_LOCAL_RANK",
     "JSM_NAMESPACE_LOCAL_SIZE"},
    // PALS gives the count only through Cray's PMI.
    {"PALS_RANKID", "PALS_RANKID", "PMI_SIZE", "PALS_LOCAL_RANKID", "PALS_LOCAL_SIZE"},
});

/// Many launchers set these for the MPI library, and srun is one of them.
constexpr Launcher pmi{"PMI_RANK", "PMI_RANK", "PMI_SIZE", "PMI_LOCAL_RANK", "PMI_LOCAL_SIZE"};
constexpr Launcher pmix{"PMIX_RANK", "PMIX_RANK", "PMI_SIZE", "", ""};

/// What one launcher says. Whatever it leaves out stays unset.
struct Placement {
  std::int64_t number = 0;
  std::optional<std::int64_t> count{};
  std::optional<std::int64_t> local_number{};
  std::optional<std::int64_t> local_count{};
};

std::optional<std::int64_t> whole_number(std::string_view text) {
  std::int32_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc{} || end != text.data() + text.size() || number < 0) {
    return std::nullopt;
  }
  return number;
}

std::optional<std::int64_t> number_in(const char* variable) {
  const std::string text = environment(variable);
  if (!text.empty() && !whole_number(text)) {
    throw UsageError("{}={}: a launcher sets this to a whole number; unset it", variable, text);
  }
  return whole_number(text);
}

std::optional<Placement> placement_by(const Launcher& launcher) {
  if (environment(launcher.sign).empty()) {
    return std::nullopt;
  }
  const std::optional<std::int64_t> number = number_in(launcher.number);
  if (!number) {
    return std::nullopt;
  }
  // Beside another rank's number, PMI's count is that of another launcher.
  const bool is_foreign = launcher.count == std::string_view(pmi.count) &&
                          number_in(pmi.number).value_or(*number) != *number;
  return Placement{*number, is_foreign ? std::nullopt : number_in(launcher.count),
                   number_in(launcher.local_number), number_in(launcher.local_count)};
}

/// Slurm writes "4(x2),3" for two nodes with four tasks each, and then one with three.
std::optional<std::int64_t> tasks_on_slurm_node() {
  const Names groups = split(environment("SLURM_STEP_TASKS_PER_NODE"), ',');
  const std::optional<std::int64_t> node = number_in("SLURM_NODEID");
  std::int64_t nodes_so_far = 0;
  for (const std::string& group : groups) {
    const std::size_t repeat = group.find("(x");
    nodes_so_far += repeat == std::string::npos
                        ? 1
                        : whole_number(split(group.substr(repeat + 2), ')').front()).value_or(0);
    if (node ? *node < nodes_so_far : groups.size() == 1) {
      return whole_number(group.substr(0, repeat));
    }
  }
  return std::nullopt;
}

/// Slurm gives the variables of task 0 to a batch script and to the shell of salloc too. Their
/// steps have ids that are negative, or as unsigned numbers beyond 2^31. Older versions give a
/// batch script no id.
bool is_outside_srun() {
  const std::string step = environment("SLURM_STEP_ID");
  return step.empty() ? environment("ENVIRONMENT") == "BATCH" : !whole_number(step);
}

/// `srun -n4 --pty bash` gives only task 0 a terminal, so what is typed there runs once. The tasks
/// of a further srun inherit the variable, but have no terminal.
bool is_typed_into_srun_shell() {
  if (environment("SLURM_PTY_PORT").empty()) {
    return false;
  }
  const Descriptor terminal(open("/dev/tty", O_RDONLY | O_CLOEXEC));
  std::error_code unreadable;
  return terminal.number() >= 0 &&
         !fs::equivalent(fmt::format("/proc/{}/exe", getsid(0)), "/proc/self/exe", unreadable);
}

std::optional<Placement> placement_by_srun() {
  const std::optional<std::int64_t> number =
      is_outside_srun() ? std::nullopt : number_in("SLURM_PROCID");
  if (!number) {
    return std::nullopt;
  }
  // Under `srun flux start`, the tasks are Flux's brokers, and only the first runs the script.
  if (*number == 0 && (is_typed_into_srun_shell() || !environment("FLUX_URI").empty())) {
    return Placement{.count = 1};
  }
  const std::optional<std::int64_t> count = number_in("SLURM_STEP_NUM_TASKS");
  return Placement{*number, count ? count : number_in("SLURM_NTASKS"), number_in("SLURM_LOCALID"),
                   tasks_on_slurm_node()};
}

/// Whether the variables of PMI or PMIx are those that srun itself has set.
bool comes_from_srun(const Placement& generic, bool is_pmix, const Placement& srun) {
  if (const std::string job = environment("PMIX_NAMESPACE"); is_pmix && !job.empty()) {
    return job.starts_with("slurm.");
  }
  return generic.number == srun.number &&
         (!generic.count || generic.count == number_in("SLURM_STEP_NUM_TASKS") ||
          generic.count == srun.count);
}

std::optional<Placement> innermost_placement() {
  for (const Launcher& launcher : launchers) {
    if (const std::optional<Placement> placement = placement_by(launcher)) {
      return placement;
    }
  }
  const std::optional<Placement> srun = placement_by_srun();
  for (const Launcher* launcher : {&pmix, &pmi}) {
    const std::optional<Placement> generic = placement_by(*launcher);
    if (generic && !(srun && comes_from_srun(*generic, launcher == &pmix, *srun))) {
      return generic;
    }
  }
  return srun;
}

/// Some launchers say the rest only through PMI, whose variables belong to them if the rank agrees.
void complete_from_pmi(Placement& placement) {
  const std::optional<Placement> generic = placement_by(pmi);
  if (generic && generic->number == placement.number && generic->count == placement.count) {
    placement.local_number =
        placement.local_number ? placement.local_number : generic->local_number;
    placement.local_count = placement.local_count ? placement.local_count : generic->local_count;
  }
}

/// Flux does not say how it has spread the tasks, but one node or a node for each leaves no choice.
void complete_from_flux(Placement& placement) {
  const std::optional<std::int64_t> nodes = number_in("FLUX_JOB_NNODES");
  if (!placement.local_count && nodes && placement.number == number_in("FLUX_TASK_RANK") &&
      placement.count && placement.count == number_in("FLUX_JOB_SIZE") &&
      (nodes == 1 || nodes == placement.count)) {
    placement.local_count = nodes == 1 ? placement.count : 1;
  }
}

} // namespace

std::optional<Rank> launcher_rank() {
  std::optional<Placement> placement = innermost_placement();
  if (!placement) {
    return std::nullopt;
  }
  complete_from_pmi(*placement);
  complete_from_flux(*placement);
  Rank rank{placement->number, placement->count.value_or(0),
            placement->local_number.value_or(placement->number),
            placement->local_count.value_or(placement->count == 1 ? 1 : 0)};
  if (rank.count > 0 && rank.number >= rank.count) {
    throw UsageError("the environment says that this is rank {} of {}; unset what an earlier "
                     "launcher left",
                     rank.number, rank.count);
  }
  if (rank.local_number >= rank.local_count) {
    rank.local_count = 0;
  }
  return rank;
}

std::uint64_t available_bytes_for_rank(const DeviceInfo& device) {
  const std::int64_t sharers =
      device.kind == DeviceKind::cpu ? launcher_rank().value_or(Rank{}).local_count : 1;
  return device.available_bytes() / static_cast<std::uint64_t>(std::max<std::int64_t>(sharers, 1));
}

} // namespace gbench
