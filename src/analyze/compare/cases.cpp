#include "analyze/compare/cases.hpp"

#include "analyze/meaning.hpp"
#include "base/text.hpp"

#include <algorithm>

namespace gbench::analyze {

CaseNames::CaseNames(const Frame& frame, const std::vector<Rows>& sets, const Keys& keys,
                     Keys leading)
    : families_(frame[family]), names_(frame[column::name]), metrics_(frame[column::metric]),
      paths_(frame[column::benchmark]), leading_(std::move(leading)) {
  std::map<std::string, std::vector<Rows>> sets_of_kernel;
  for (const Rows& set : sets) {
    for (Rows& rows : group_rows(set, {&families_, &names_, &metrics_})) {
      sets_of_kernel[kernel_of(rows.front())].push_back(std::move(rows));
    }
  }
  for (const auto& [kernel, own_sets] : sets_of_kernel) {
    const Keys needed = distinguishing_keys(own_sets, keys);
    // A tuple is named whole, even if one of its slots would do.
    std::ranges::copy_if(keys, std::back_inserter(keys_of_kernel_[kernel]), [&](const Series* key) {
      const std::string& tuple = key->column().tuple;
      return std::ranges::count(leading_, key) == 0 &&
             std::ranges::any_of(needed, [&](const Series* one) {
               return one == key || (!tuple.empty() && one->column().tuple == tuple);
             });
    });
  }
}

std::string CaseNames::kernel_of(RowIndex row) const {
  return families_.text(row) + '\n' + names_.text(row) + '\n' + metrics_.text(row);
}

std::string CaseNames::of(RowIndex row, RowIndex other) const {
  const auto found = keys_of_kernel_.find(kernel_of(row));
  Keys keys = found == keys_of_kernel_.end() ? Keys{} : found->second;
  std::ranges::copy_if(leading_, std::back_inserter(keys), [&](const Series* key) {
    return key != &names_ && key != &metrics_ && key != &families_;
  });
  // The path takes the family's place where it is needed, and may already end with the kernel.
  const std::string subject = (std::erase(keys, &paths_) > 0 ? paths_ : families_).text(row);
  const std::string name = names_.text(row);
  Names parts{
      std::string(
          trim(contains(" " + subject + " ", " " + name + " ") ? subject : subject + " " + name)),
      metrics_.text(row)};
  Keys lacking = keys;
  std::erase_if(lacking, [&](const Series* key) { return key->has(row); });
  for (const Names& more : {description(keys, row), description(lacking, other)}) {
    parts.insert(parts.end(), more.begin(), more.end());
  }
  std::erase(parts, "");
  return parts.empty() ? "the only case" : join(parts, ", ");
}

} // namespace gbench::analyze
