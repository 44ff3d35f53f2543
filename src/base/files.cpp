#include "base/files.hpp"

#include "gbench/errors.hpp"

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <sstream>
#include <unistd.h>

namespace gbench {

std::string read_file(const fs::path& path) {
  const std::ifstream file(path, std::ios::binary);
  if (!file) {
    throw FileError("cannot read {}: {}", path.string(), std::strerror(errno));
  }
  std::ostringstream content;
  content << file.rdbuf();
  return content.str();
}

void write_file(const fs::path& path, std::string_view content) {
  std::ofstream file(path, std::ios::binary);
  if (!(file << content << std::flush)) {
    throw FileError("cannot write {}: {}", path.string(), std::strerror(errno));
  }
}

const std::string& read_file_once(const std::string& path) {
  const auto known = files_read_once().find(path);
  return known != files_read_once().end()
             ? known->second
             : files_read_once().emplace(path, read_file(path)).first->second;
}

std::map<std::string, std::string>& files_read_once() {
  static std::map<std::string, std::string> contents;
  return contents;
}

void replace_whole(const fs::path& path, const std::function<void(const fs::path&)>& write) {
  const fs::path target = fs::canonical(path);
  const TemporaryFolder folder(target.parent_path());
  const fs::path draft = folder.path() / target.filename();
  write(draft);
  fs::permissions(draft, fs::status(target).permissions());
  fs::rename(draft, target);
}

Descriptor::~Descriptor() {
  close(number_);
}

TemporaryFolder::TemporaryFolder(const fs::path& parent) {
  std::string pattern = parent / "gbench-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr) {
    throw FileError("cannot make a folder in {}: {}", parent.string(), std::strerror(errno));
  }
  path_ = pattern;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

} // namespace gbench
