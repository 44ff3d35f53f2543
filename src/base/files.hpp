#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <string>
#include <string_view>

namespace gbench {

namespace fs = std::filesystem;

/// Both throw FileError.
std::string read_file(const fs::path& path);
void write_file(const fs::path& path, std::string_view content);

/// Returns the content of a user's file as it was at the first call. A sweep needs it many times,
/// and a pipe can be read only once. Throws FileError.
const std::string& read_file_once(const std::string& path);
/// Returns the files that read_file_once has read, by path. A worker gets its entries from its
/// parent.
std::map<std::string, std::string>& files_read_once();

/// Lets `write` fill a draft, which then takes the existing file's place and permissions. Whatever
/// goes wrong, the file is either as it was or complete.
void replace_whole(const fs::path& path, const std::function<void(const fs::path& draft)>& write);

/// Closes a file descriptor.
class Descriptor {
public:
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor();

  [[nodiscard]] int number() const { return number_; }

private:
  int number_;
};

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
