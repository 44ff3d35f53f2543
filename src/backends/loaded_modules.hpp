#pragma once

#include "base/files.hpp"

#include <algorithm>
#include <list>

namespace gbench {

/// Keeps only the most recently used programs, which bounds what a sweep over tuning options keeps
/// loaded. A Module is a shared handle, so kernels that are still in use hold their own.
template <class Module>
class LoadedModules {
public:
  template <class Load>
  Module get(const fs::path& image, const Load& load) {
    constexpr std::size_t most = 32;
    const auto found = std::ranges::find(modules_, image, &Entry::first);
    if (found != modules_.end()) {
      modules_.splice(modules_.begin(), modules_, found);
    } else {
      modules_.emplace_front(image, load());
    }
    if (modules_.size() > most) {
      modules_.pop_back();
    }
    return modules_.front().second;
  }

private:
  using Entry = std::pair<fs::path, Module>;
  std::list<Entry> modules_;
};

} // namespace gbench
