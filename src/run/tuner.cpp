#include "run/tuner.hpp"

#include "base/console.hpp"
#include "base/geometric_mean.hpp"
#include "base/signals.hpp"
#include "base/text.hpp"
#include "gbench/options.hpp"
#include "measure/sampling.hpp"
#include "measure/statistics.hpp"
#include "run/tuning_space.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <set>

namespace gbench {
namespace {

using Rows = std::vector<Row>;

const std::string gain = "gain";
const std::string command = "command";

/// The geometric mean over a point's cases, so that each counts alike. NaN unless all are ok.
double time_of(const Rows& rows) {
  GeometricMean mean;
  for (const Row& row : rows) {
    mean.add(row.number(column::time));
  }
  return mean.value();
}

/// Positions that differ only in what has no part, or is chosen anew, come to the same thing.
std::string settings_in_force(const Plan& plan) {
  std::string text;
  for (const PlannedCase& planned : plan.cases) {
    std::map<std::string, std::string> sorted;
    for (const auto& [parameter, value] : planned.point) {
      sorted[parameter->name] = to_text(value);
    }
    for (const auto& [name, value] : sorted) {
      text += value.empty() ? "" : fmt::format("{}={} ", name, value);
    }
  }
  return text;
}

std::string typed_option(const Parameter& parameter, const Value& value) {
  if (std::holds_alternative<bool>(value) || std::holds_alternative<Tuple>(value)) {
    return spell(parameter, value);
  }
  const std::string text = to_text(value);
  return fmt::format("--{}{}{}", parameter.name, text.starts_with('-') ? '=' : ' ',
                     shell_word(text));
}

/// Returns a command with what the user typed, what picks this point from a sweep, and what the
/// search set.
std::string command_for(const Job& job, const Point& point, const Point& typed) {
  Names words{"gbench", typed_path(job.benchmark())};
  for (const auto& [parameter, value] : point) {
    const bool is_swept_by_default = parameter->arity == 1 && parameter->type != Type::name_list &&
                                     parameter->fallback.starts_with('[');
    if (is_set(value) && (find_setting(job.settings(), *parameter) != nullptr ||
                          is_swept_by_default || value != typed.value(*parameter))) {
      words.push_back(typed_option(*parameter, value));
    }
  }
  return join(words, " ");
}

class Tuner {
public:
  Tuner(const Job& job, std::uint64_t index, const CheckedPoint& defaults, double seconds,
        const Executor& executor, const TuningObserver& observer)
      : job_(job), typed_(job.point(index)), defaults_(defaults),
        space_(job, typed_, defaults.plan), seconds_(seconds), executor_(executor),
        observer_(observer) {}

  std::string run(std::int64_t executions) {
    const Rows first = run_point(defaults_, Trial{}).rows;
    if (std::isfinite(time_of(first))) {
      note_proportions(first);
    }
    tried_.insert(settings_in_force(defaults_.plan));
    chosen_ = tried_;
    // The two closing measurements are part of the time. They cost what this one did, less
    // compiling.
    reserve_ = std::min(2 * elapsed(), seconds_ / 10);
    const Found best = search(problem(), {space_.start(), std::fmin(time_of(first), HUGE_VAL)},
                              defaults_.plan.point.count(options::seed));
    executor_.compilation.cancel();
    if (!failures_.empty()) {
      console::note(fmt::format("{} of the settings did not compile or launch, such as\n{}",
                                failures_.size(), failures_.front()));
    }
    if (tried_.size() == 1 && !best.is_exhaustive && !has_time()) {
      console::note(
          "warning: the time ran out before any other setting was tried; raise --tune-time");
    }
    const std::string effort =
        fmt::format("{}{} setting{} in {:.1f} s", best.is_exhaustive ? "all " : "", tried_.size(),
                    tried_.size() == 1 ? "" : "s", elapsed());
    return conclude(best.position != space_.start() ? space_.at(best.position) : std::nullopt,
                    executions, effort);
  }

private:
  [[nodiscard]] double elapsed() const { return host_seconds() - start_; }

  [[nodiscard]] bool has_time() const { return elapsed() + reserve_ < seconds_; }

  SearchProblem problem() {
    // A GPU's samples need only one of the cores, so the others compile meanwhile.
    const bool is_gpu = defaults_.device.kind == DeviceKind::gpu;
    return {.sizes = space_.sizes(),
            .is_valid = [this](const Position& position) { return is_worth_trying(position); },
            .measure = [this](const Position& position,
                              double give_up_above) { return trial(position, give_up_above); },
            .has_time = [this] { return has_time(); },
            .prepare = [this](const Position& position) { return prepare(position); },
            .await_one = [this](const auto& positions) { return await_one(positions); },
            .most_prepared = std::max<std::size_t>(most_compilers() - (is_gpu ? 1 : 0), 1),
            .prepares_while_measuring = is_gpu};
  }

  bool prepare(const Position& position) {
    const std::optional<TuningSpace::Candidate> candidate = space_.at(position);
    if (!candidate) {
      return true;
    }
    chosen_.insert(settings_in_force(candidate->checked.plan));
    executor_.compilation.start(job_.benchmark(), candidate->checked);
    return is_ready(position);
  }

  bool is_ready(const Position& position) {
    const std::optional<TuningSpace::Candidate> candidate = space_.at(position);
    return !candidate || executor_.compilation.is_ready(job_.benchmark(), candidate->checked);
  }

  std::size_t await_one(const std::vector<Position>& positions) {
    for (;; executor_.compilation.wait_for_one()) {
      for (std::size_t place = 0; place < positions.size(); ++place) {
        if (is_ready(positions[place])) {
          return place;
        }
      }
    }
  }

  struct Attempt {
    Rows rows;
    /// The rows that were wrong or ended their worker.
    Rows faults;
  };

  Attempt run_point(const CheckedPoint& checked, const std::optional<Trial>& trial) {
    throw_if_interrupted();
    observer_.trying(std::min(elapsed() / seconds_, 1.0), fmt::format("setting {}", tried_.size()));
    Attempt attempt;
    std::vector<std::size_t> positions(checked.plan.cases.size());
    std::iota(positions.begin(), positions.end(), 0);
    double case_start = 0;
    bool has_lost_worker = false;
    const auto finished = [&](std::size_t, Row row) {
      if (std::exchange(has_lost_worker, false) || row.text(column::status) == status::wrong) {
        attempt.faults.push_back(row);
      }
      attempt.rows.push_back(std::move(row));
    };
    const auto worker_lost = [&] {
      has_lost_worker = true;
      // One hang would otherwise use up the search's time. Many must still not make it endless.
      constexpr int most_time_extensions = 3;
      start_ += lost_workers_++ < most_time_extensions ? host_seconds() - case_start : 0;
    };
    executor_.run(
        {{job_.benchmark(), checked, finished, worker_lost}}, positions,
        [&](std::size_t) { case_start = host_seconds(); }, trial);
    return attempt;
  }

  void note_proportions(const Rows& rows) {
    for (const Row& row : rows) {
      proportions_.push_back(row.number(column::time) / time_of(rows));
    }
  }

  [[nodiscard]] bool is_worth_trying(const Position& position) const {
    const std::optional<TuningSpace::Candidate> candidate = space_.at(position);
    return candidate && !chosen_.contains(settings_in_force(candidate->checked.plan));
  }

  std::optional<double> trial(const Position& position, double give_up_above) {
    const std::optional<TuningSpace::Candidate> candidate = space_.at(position);
    if (!candidate) {
      return std::nullopt;
    }
    tried_.insert(settings_in_force(candidate->checked.plan));
    Trial limits{.timeout = seconds_ / 50};
    for (const double proportion : proportions_) {
      limits.give_up_above.push_back(give_up_above * proportion);
    }
    const auto [rows, faults] = run_point(candidate->checked, limits);
    const std::string line = command_for(job_, candidate->point, typed_);
    record(faults, variant::trial, 0, line);
    if (faults.empty() && rows.front().text(column::status) == status::failed) {
      failures_.push_back(line + "\n" + rows.front().text(column::reason));
    }
    const double time = time_of(rows);
    const bool is_verified = std::ranges::all_of(rows, &Row::is_ok);
    if (std::isnan(time)) {
      return std::nullopt;
    }
    // What was dropped is not verified, so its time may guide the search but never win it.
    return is_verified ? time : std::max(time, give_up_above);
  }

  void record(Rows rows, const std::string& kind, std::int64_t execution,
              const std::string& line) const {
    for (Row& row : rows) {
      row.set(column::execution, execution);
      row.set(column::variant, kind);
      row.set(command, line);
      if (!row.is_ok()) {
        row.set(column::time, Unset{});
      }
      observer_.finished(std::move(row));
    }
  }

  std::string conclude(const std::optional<TuningSpace::Candidate>& winner, std::int64_t executions,
                       const std::string& effort) {
    const std::string default_line = command_for(job_, typed_, typed_);
    const std::string line = winner ? command_for(job_, winner->point, typed_) : default_line;
    std::vector<double> gains;
    bool default_is_ok = true;
    bool winner_is_ok = true;
    for (std::int64_t execution = 0; execution < executions; ++execution) {
      if (execution > 0) {
        executor_.workers.end_all();
      }
      const Rows before = run_point(defaults_, std::nullopt).rows;
      Rows after = winner ? run_point(winner->checked, std::nullopt).rows : Rows{};
      // The default is recorded only now, since --resume takes its row to mean that the winner's is
      // there too.
      record(before, variant::untuned, execution, default_line);
      default_is_ok = default_is_ok && std::isfinite(time_of(before));
      if (winner) {
        for (std::size_t index = 0; index < after.size(); ++index) {
          after[index].set(gain,
                           before[index].number(column::time) / after[index].number(column::time));
        }
        record(after, variant::tuned, execution, line);
        winner_is_ok = winner_is_ok && std::isfinite(time_of(after));
        gains.push_back(time_of(before) / time_of(after));
      }
    }
    if (!default_is_ok) {
      return winner && winner_is_ok
                 ? fmt::format("the default is not ok; the best of {} is\n{}", effort, line)
                 : fmt::format("none of {} gave a verified result", effort);
    }
    if (!winner) {
      return fmt::format("no gain: the default is the best of {}\n{}", effort, default_line);
    }
    const double ratio = winner_is_ok ? summarize(gains).median : 0;
    if (ratio <= 1) {
      return fmt::format("no gain: measured again, the best of {} did not beat the default\n{}",
                         effort, default_line);
    }
    return fmt::format("a gain of {:.1f}% over the default, from {}\n{}", 100 * (ratio - 1), effort,
                       line);
  }

  const Job& job_;
  Point typed_;
  const CheckedPoint& defaults_;
  TuningSpace space_;
  double seconds_;
  const Executor& executor_;
  const TuningObserver& observer_;
  double start_ = host_seconds();
  double reserve_ = 0;
  int lost_workers_ = 0;
  /// Each case's time over the point's.
  std::vector<double> proportions_;
  std::set<std::string> tried_;
  /// The settings in `tried_`, and those that are being compiled.
  std::set<std::string> chosen_;
  /// The command and the reason, for each setting that has failed without leaving a row.
  Names failures_;
};

} // namespace

void add_tuning_columns(Schema& schema) {
  // A mean over the default and the winner would say nothing.
  for (Column& column : schema) {
    column.averaged = false;
  }
  schema.insert(std::ranges::find(schema, Kind::result, &Column::kind),
                {column::variant, Kind::tuning});
  schema.insert(
      std::ranges::find(schema, column::status, &Column::name),
      {{.name = gain, .numeric = true, .unit = Unit::ratio, .in_short_table = true}, {command}});
}

std::string tune_point(const Job& job, std::uint64_t index, const CheckedPoint& defaults,
                       double seconds, std::int64_t executions, const Executor& executor,
                       const TuningObserver& observer) {
  return Tuner(job, index, defaults, seconds, executor, observer).run(executions);
}

} // namespace gbench
