#pragma once

#include "base/files.hpp"

#include <memory>
#include <optional>
#include <span>
#include <vector>

namespace gbench {

/// One end of a socket that carries whole messages: a length of 8 bytes, and then the content.
class Channel {
public:
  /// Takes over the descriptor, and keeps it from the programs that this process starts.
  explicit Channel(int descriptor);
  /// Returns two ends that are connected to each other. Throws PointFailure.
  static std::pair<Channel, Channel> make_pair();

  /// Returns false if the other end is closed. The receiver gets copies of the `descriptors`.
  /// Both calls wait as long as it takes, but throw Interrupted after a signal.
  [[nodiscard]] bool send(std::string_view message, std::span<const int> descriptors = {}) const;
  /// Returns nothing if the other end is closed.
  [[nodiscard]] std::optional<std::string> receive() const;

  /// Whether a message has arrived, or the other end is closed.
  [[nodiscard]] bool is_readable() const;
  /// Makes the other end see the end of the messages.
  void finish_sending() const;
  [[nodiscard]] int descriptor() const { return descriptor_->number(); }

private:
  [[nodiscard]] bool should_retry(short event) const;
  [[nodiscard]] bool read_exactly(std::span<char> bytes) const;

  std::unique_ptr<Descriptor> descriptor_;
};

/// Returns when one of the channels is readable, after `seconds`, or after a signal.
void wait_for_any(const std::vector<const Channel*>& channels, double seconds);

} // namespace gbench
