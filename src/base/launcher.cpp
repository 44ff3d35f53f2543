#include "base/launcher.hpp"

#include "base/text.hpp"
#include "gbench/errors.hpp"

#include <charconv>

namespace gbench {
namespace {

/// mpirun inside a Slurm job inherits Slurm's variables, so its own come first.
std::optional<std::int64_t> first_set(std::initializer_list<const char*> names) {
  for (const char* name : names) {
    const std::string text = environment(name);
    if (text.empty()) {
      continue;
    }
    std::int32_t number = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    if (error != std::errc{} || end != text.data() + text.size() || number < 0) {
      throw UsageError("{}={}: a launcher sets this to a whole number; unset it", name, text);
    }
    return number;
  }
  return std::nullopt;
}

} // namespace

std::optional<Rank> launcher_rank() {
  std::optional<std::int64_t> number = first_set({"OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK"});
  // A batch script has the variables of task 0 too, but runs alone.
  const bool is_batch_script =
      environment("ENVIRONMENT") == "BATCH" && environment("SLURM_STEP_ID").empty();
  if (!number && !is_batch_script) {
    number = first_set({"SLURM_PROCID"});
  }
  if (!number) {
    return std::nullopt;
  }
  const Rank rank{
      *number,
      first_set({"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS", "SLURM_NTASKS"})
          .value_or(0),
      first_set({"OMPI_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID", "SLURM_LOCALID"})
          .value_or(*number),
      first_set({"OMPI_COMM_WORLD_LOCAL_SIZE", "MPI_LOCALNRANKS"}).value_or(0)};
  if (rank.count > 0 && rank.number >= rank.count) {
    throw UsageError("the environment says that this is rank {} of {}; unset what an earlier "
                     "launcher left",
                     rank.number, rank.count);
  }
  return rank;
}

} // namespace gbench
