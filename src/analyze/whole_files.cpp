#include "analyze/whole_files.hpp"

#include "gbench/errors.hpp"

#include <cerrno>
#include <csignal>
#include <cstring>
#include <fcntl.h>
#include <list>
#include <sys/file.h>
#include <unistd.h>

namespace gbench::analyze {
namespace {

/// While it lives, a signal that would end the process waits, so that no draft is left behind.
class BlockedSignals {
public:
  BlockedSignals() {
    sigset_t blocked{};
    sigemptyset(&blocked);
    for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
      sigaddset(&blocked, signal);
    }
    pthread_sigmask(SIG_BLOCK, &blocked, &before_);
  }
  BlockedSignals(const BlockedSignals&) = delete;
  BlockedSignals& operator=(const BlockedSignals&) = delete;
  ~BlockedSignals() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

private:
  sigset_t before_{};
};

/// A name such as /dev/stdout may lead to a file, but means the descriptor that is open on it.
bool is_stream(const fs::path& path) {
  const std::string name = path.lexically_normal();
  std::error_code is_new;
  return name.empty() || name.starts_with("/dev/std") || name.starts_with("/dev/fd/") ||
         name.starts_with("/proc/") || fs::is_other(path, is_new);
}

/// A draft holds the new content of a file, in a private folder beside it.
class Draft {
public:
  explicit Draft(const fs::path& path) : name_(path), target_(fs::weakly_canonical(path)) {
    const Descriptor earlier(open(path.c_str(), O_WRONLY | O_CLOEXEC));
    if (flock(earlier.number(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
      throw FileError("cannot write {}: a run is still writing it; name another file", name_);
    }
    const fs::path parent = fs::absolute(target_).parent_path();
    std::error_code error;
    fs::create_directories(parent, error);
    if (error) {
      fail(error.message());
    }
    folder_ = std::make_unique<TemporaryFolder>(
        access(parent.c_str(), W_OK) == 0 ? parent : fs::temp_directory_path());
    // With no extension, a command that reads the whole folder does not take it for results.
    file_ = folder_->path() / "draft";
  }

  void fill(const std::function<void(Sink&)>& write) const {
    try {
      Sink sink(file_);
      write(sink);
      sink.finish();
      // A network file system reports a full disk or quota only when the file is closed.
      if (close(open(file_.c_str(), O_WRONLY | O_CLOEXEC)) != 0) {
        throw FileError("{}", std::strerror(errno));
      }
    } catch (const FileError& error) {
      // The cause follows the name of the draft, which means nothing to the user.
      const std::string message = error.what();
      const std::size_t colon = message.rfind(": ");
      fail(colon == std::string::npos ? message : message.substr(colon + 2));
    }
  }

  void put_in_place() const {
    std::error_code error;
    if (fs::exists(target_)) {
      fs::permissions(file_, fs::status(target_).permissions(), error);
    }
    // A link that leads nowhere yet stays a link. A file that is mounted into a container, or lies
    // in another user's folder, can be written but not replaced.
    if (fs::is_symlink(target_) || std::rename(file_.c_str(), target_.c_str()) != 0) {
      Sink(name_).write(read_file(file_));
    }
  }

private:
  [[noreturn]] void fail(const std::string& cause) const {
    throw FileError("cannot write {}: {}; {}", name_, cause,
                    fs::exists(target_) ? "the earlier file is unchanged" : "no file was made");
  }

  std::string name_;
  fs::path target_;
  std::unique_ptr<TemporaryFolder> folder_;
  fs::path file_;
};

void write_files(const std::vector<Destination>& destinations,
                 const std::function<void(const Destination&, Sink&)>& write) {
  const BlockedSignals blocked;
  std::list<Draft> drafts;
  for (const Destination& destination : destinations) {
    if (!is_stream(destination.path)) {
      drafts.emplace_back(destination.path).fill([&](Sink& sink) { write(destination, sink); });
    }
  }
  for (const Draft& draft : drafts) {
    draft.put_in_place();
  }
}

} // namespace

void write_to(const std::vector<Destination>& destinations,
              const std::function<void(const Destination&, Sink&)>& write) {
  // A file that outgrows `ulimit -f` is then an error of the write, like a full disk.
  (void)std::signal(SIGXFSZ, SIG_IGN);
  write_files(destinations, write);
  for (const Destination& destination : destinations) {
    if (is_stream(destination.path)) {
      Sink sink = destination.path.empty() ? Sink() : Sink(destination.path);
      write(destination, sink);
      sink.finish();
    }
  }
}

void write_to(const fs::path& path, std::string_view content) {
  write_to({{.path = path}}, [&](const Destination& /*only*/, Sink& sink) { sink.write(content); });
}

} // namespace gbench::analyze
