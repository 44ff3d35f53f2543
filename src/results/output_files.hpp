#pragma once

#include "results/sink.hpp"

#include <list>

namespace gbench {

/// Returns the same text for all names of one file, whether it exists yet or not.
std::string file_identity(const fs::path& path);

/// Whether the shell has sent stdout into this very file.
bool is_file_of_stdout(const fs::path& path);

/// Returns 0 for a file that does not exist, and for a pipe or a device.
std::uintmax_t bytes_in(const fs::path& path);

/// The files that a run writes. Each stays locked until the run ends.
class OutputFiles {
public:
  /// Opens the file at the first call, and leaves its content as it is. Throws FileError.
  Sink& open(const fs::path& path);

  /// Works like Sink::replace. A pipe is closed afterwards, so that its reader sees the end.
  void replace(const fs::path& path, const std::function<void(Sink&)>& fill);

private:
  std::list<std::pair<fs::path, Sink>> files_;
};

} // namespace gbench
