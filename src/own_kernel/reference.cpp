#include "own_kernel/reference.hpp"

#include "own/call.hpp"
#include "own_kernel/array_file.hpp"
#include "own_kernel/defaults.hpp"
#include "own_kernel/programs.hpp"
#include "own_kernel/tolerance.hpp"

#include <algorithm>
#include <bit>

namespace gbench::own {
namespace {

RightResult surveyed(const ArgumentInstance& array, Buffer values, std::uint64_t unwritten_seed,
                     const std::optional<Contents>& before, const Memory& host) {
  Survey survey;
  host.load(*array.type,
            "survey")(Shape{}, SurveyArguments{values.get(), array.size, unwritten_seed, &survey,
                                               before.has_value(), before.value_or(Contents{})});
  return {.values = {std::move(values), array.bytes()},
          .judging = {.unwritten_seed = unwritten_seed,
                      .largest = std::bit_cast<double>(~survey.largest)},
          .largest_change = std::bit_cast<double>(~survey.largest_change),
          .finite = survey.finite,
          .unwritten = survey.unwritten};
}

/// Returns what an `inout` array holds before a launch on the first set.
std::optional<Contents> first_contents(const ProblemData& data, const Instance& instance,
                                       std::size_t place, const Memory& host) {
  return instance.file.arguments[place].access == Access::inout
             ? std::optional(data.contents_of(instance, place, DataSet::first, host))
             : std::nullopt;
}

class Reference {
public:
  Reference(const ProblemData& data, const KernelFile& file, const Point& point, const Memory& host)
      : data_(data),
        instance_(instance_at(file, file.reference_call, point_for_reference(file, point))),
        host_(host), where_(file.reference.value_or(Location{})),
        function_(host.device().load(reference_program(file, point), entry_name)) {}

  /// Results that are updated in place start from `before`, if that is given.
  RightResults run(DataSet set, const RightResults* before = nullptr) {
    const std::uint64_t unwritten_seed = mixed_seed(data_.seed, ~static_cast<std::uint64_t>(set));
    for (std::size_t place = 0; place < instance_.arguments.size(); ++place) {
      const Argument& declared = instance_.file.arguments[place];
      if (!declared.is_array() || (before != nullptr && declared.access == Access::in)) {
        continue;
      }
      const Array& array =
          arrays_.try_emplace(place, instance_.arguments[place], place, host_).first->second;
      if (before != nullptr && declared.access == Access::inout) {
        array.fill({.fill = Fill::copy, .source = before->at(place).values.in(host_)});
      } else if (declared.is_input() || declared.is_restored()) {
        array.fill(data_.contents_of(instance_, place, set, host_));
      } else {
        array.fill({.fill = Fill::unwritten, .seed = unwritten_seed});
      }
    }
    std::string run_description = before != nullptr ? " when it is applied to its own results" : "";
    run_description +=
        set == DataSet::second ? " on the second data set, which has both signs" : "";
    call(run_description);
    RightResults results;
    for (const auto& [place, array] : arrays_) {
      const bool is_input = array.declared().access == Access::in;
      if (const Mismatch damage = array.compare(
              is_input ? std::optional(data_.contents_of(instance_, place, set, host_))
                       : std::nullopt)) {
        where_.fail("the reference is wrong{}: {}", run_description, *damage);
      }
      if (array.declared().is_result()) {
        const bool is_first = set == DataSet::first && before == nullptr;
        results[place] = surveyed(
            array.argument(), array.values(), unwritten_seed,
            is_first ? first_contents(data_, instance_, place, host_) : std::nullopt, host_);
      }
    }
    // The results keep their memory, and the next run gets new.
    std::erase_if(arrays_, [&](const auto& entry) { return results.contains(entry.first); });
    return results;
  }

private:
  void call(const std::string& run_description) {
    ArgumentList list(instance_,
                      [&](std::size_t place) { return arrays_.at(place).values().get(); });
    try {
      function_(Shape{}, gbench_own::Call{list.addresses(), nullptr, nullptr, 0, nullptr});
    } catch (const std::exception& error) {
      throw PointFailure("{}: the reference has thrown an exception{}: {}", where_.text(),
                         run_description, error.what());
    }
  }

  const ProblemData& data_;
  Instance instance_;
  const Memory& host_;
  Location where_;
  Kernel function_;
  std::map<std::size_t, Array> arrays_;
};

/// A narrow integer often equals the mark of an unwritten one by chance.
bool tells_unwritten(const ArgumentInstance& array, const RightResult& result) {
  return result.unwritten > 0 &&
         (array.type->is_float() || array.type->bytes >= 8 ||
          result.unwritten > 3 + (array.size / 16) || array.bytes() == 4 * result.unwritten);
}

bool has_no_finite_value(const ArgumentInstance& array, const RightResult& result) {
  return array.type->is_float() && result.finite == 0;
}

/// A kernel that does nothing, or gives only NaN, must not agree with the reference.
void check_usable(const ArgumentInstance& array, const RightResult& result) {
  const Argument& declared = *array.declared;
  if (tells_unwritten(array, result) && result.unwritten == array.size) {
    declared.where.fail(
        "the reference does not write {0}; if it adds to {0}, declare that `= zeros` or `inout`",
        declared.name);
  }
  if (has_no_finite_value(array, result)) {
    declared.where.fail("no right value of {} is finite, so nothing can be compared; choose other "
                        "inputs, as with = random(LOW, HIGH)",
                        declared.name);
  }
  if (tells_unwritten(array, result)) {
    declared.where.note_once(
        "the reference leaves {} of the {} elements of {} unwritten, so a kernel must too",
        result.unwritten, array.size, declared.name);
  }
}

bool has_only_useless_floats(const Instance& instance, const RightResults& results) {
  bool has_floats = false;
  for (const auto& [place, result] : results) {
    if (instance.arguments[place].type->is_float() && result.finite > 0) {
      return false;
    }
    has_floats = has_floats || instance.arguments[place].type->is_float();
  }
  return has_floats;
}

/// With several inputs, one of them may be free to be negative after all.
void note_positive_inputs(const KernelFile& file) {
  const auto is_default = [](const Argument& one) {
    return one.is_input() && !one.states_contents();
  };
  if (std::ranges::count_if(file.arguments, is_default) > 1) {
    std::ranges::find_if(file.arguments, is_default)
        ->where.note_once("negative inputs leave no result finite, so only positive ones are "
                          "checked; give the arrays that must be positive = random(0.5, 1.5)");
  }
}

} // namespace

void find_right_results(ProblemData& data, const Instance& instance, const Point& point,
                        bool has_batches, Device& device) {
  const Memory host(device, Side::host);
  const std::vector<Argument>& arguments = instance.file.arguments;
  std::optional<Reference> reference;
  if (instance.file.needs_reference()) {
    data.first = reference.emplace(data, instance.file, point, host).run(DataSet::first);
  }
  for (std::size_t place = 0; place < arguments.size(); ++place) {
    const ArgumentInstance& array = instance.arguments[place];
    if (const std::string& file = array.declared->expected_file; !file.empty()) {
      data.first[place] = surveyed(array, read_array_file(array, file, true), data.seed,
                                   first_contents(data, instance, place, host), host);
    }
    if (array.declared->is_result()) {
      check_usable(array, data.first.at(place));
    }
  }
  judge_first_results(instance, data);
  if (reference && has_batches &&
      std::ranges::count(arguments, Access::inout, &Argument::access) > 0) {
    data.twice = reference->run(DataSet::first, &data.first);
  }
  if (reference && std::ranges::any_of(arguments, [](const Argument& one) {
        return one.is_input() && one.is_random();
      })) {
    data.second = reference->run(data.second_set);
    if (has_only_useless_floats(instance, data.second)) {
      note_positive_inputs(instance.file);
      data.second.clear();
      data.second_set = DataSet::second_positive;
      data.second = reference->run(data.second_set);
    }
  }
  judge_later_results(instance, data);
}

} // namespace gbench::own
