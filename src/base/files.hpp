#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace gbench {

namespace fs = std::filesystem;

/// Both throw FileError.
std::string read_file(const fs::path& path);
void write_file(const fs::path& path, std::string_view content);

/// A private folder that is removed with its content.
class TemporaryFolder {
public:
  explicit TemporaryFolder(const fs::path& parent = fs::temp_directory_path());
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  [[nodiscard]] const fs::path& path() const { return path_; }

private:
  fs::path path_;
};

} // namespace gbench
