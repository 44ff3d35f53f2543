#include "run/sweep_files.hpp"

#include "gbench/errors.hpp"
#include "gbench/options.hpp"
#include "results/sink.hpp"

namespace gbench {
namespace {

fs::path identity(const fs::path& path) {
  std::error_code reported_on_use;
  return fs::weakly_canonical(fs::absolute(path), reported_on_use);
}

std::string problem_of(const Plan& plan) {
  std::set<std::string> options;
  for (const auto& [parameter, value] : plan.point) {
    if (parameter->role == Role::problem || parameter == &options::seed) {
      options.insert(spell(*parameter, value));
    }
  }
  std::string text = plan.cases.front().name;
  for (const std::string& option : options) {
    text += option;
  }
  return text;
}

} // namespace

fs::path saved_file(const Plan& plan) {
  return expand_file_name(plan.point[*plan.saved_to]);
}

SweepFiles::SweepFiles(const std::vector<Destination>& destinations) {
  for (const Destination& destination : destinations) {
    if (!destination.path.empty()) {
      results_.insert(identity(destination.path));
    }
  }
}

void SweepFiles::add(const Plan& plan) {
  for (const std::string& name : plan.input_files) {
    if (results_.contains(identity(name)) || saved_.contains(identity(name))) {
      throw UsageError("{} is an input, and would be overwritten; write to another file", name);
    }
    inputs_.insert(identity(name));
  }
  if (plan.saved_to == nullptr) {
    return;
  }
  const std::string option = spell(*plan.saved_to, plan.point.value(*plan.saved_to));
  if (saved_file(plan).empty()) {
    throw UsageError("{}: name a file", option);
  }
  const fs::path file = identity(saved_file(plan));
  if (results_.contains(file) || inputs_.contains(file)) {
    throw UsageError("{}: that file is also {}; name another", option,
                     results_.contains(file) ? "a result file" : "an input");
  }
  if (saved_.emplace(file, problem_of(plan)).first->second != problem_of(plan)) {
    throw UsageError("{}: the sweep's problems would overwrite each other\ngive each its own file "
                     "with ranges of one name, such as '[n=a.csv,b.csv]'",
                     option);
  }
  check_writable(saved_file(plan));
}

} // namespace gbench
