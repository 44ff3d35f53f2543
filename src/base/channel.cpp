#include "base/channel.hpp"

#include "base/signals.hpp"
#include "gbench/errors.hpp"

#include <array>
#include <bit>
#include <cerrno>
#include <cmath>
#include <cstring>
#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>

namespace gbench {
namespace {

using LengthBytes = std::array<char, sizeof(std::uint64_t)>;

ssize_t send_part(int socket, std::string_view bytes, std::span<const int> descriptors) {
  iovec data{const_cast<char*>(bytes.data()), bytes.size()};
  msghdr message{};
  message.msg_iov = &data;
  message.msg_iovlen = 1;
  std::vector<char> control(CMSG_SPACE(descriptors.size_bytes()));
  if (!descriptors.empty()) {
    message.msg_control = control.data();
    message.msg_controllen = control.size();
    auto* header = reinterpret_cast<cmsghdr*>(control.data());
    header->cmsg_level = SOL_SOCKET;
    header->cmsg_type = SCM_RIGHTS;
    header->cmsg_len = CMSG_LEN(descriptors.size_bytes());
    std::memcpy(CMSG_DATA(header), descriptors.data(), descriptors.size_bytes());
  }
  return sendmsg(socket, &message, MSG_NOSIGNAL | MSG_DONTWAIT);
}

} // namespace

Channel::Channel(int descriptor) : descriptor_(std::make_unique<Descriptor>(descriptor)) {
  fcntl(descriptor, F_SETFD, FD_CLOEXEC);
}

std::pair<Channel, Channel> Channel::make_pair() {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    throw PointFailure("cannot start a worker: {}", std::strerror(errno));
  }
  return {Channel(ends[0]), Channel(ends[1])};
}

/// Call this after a failed call. It waits until the socket is ready, if that is all that was
/// wrong.
bool Channel::should_retry(short event) const {
  if (errno != EAGAIN) {
    return false;
  }
  // A signal ends the wait, unless another thread has taken it.
  constexpr int milliseconds = 1000;
  pollfd socket{descriptor(), event, 0};
  throw_if_interrupted();
  poll(&socket, 1, milliseconds);
  return true;
}

bool Channel::send(std::string_view message, std::span<const int> descriptors) const {
  const auto length = std::bit_cast<LengthBytes>(std::uint64_t{message.size()});
  const std::string whole = std::string(length.begin(), length.end()).append(message);
  for (std::string_view rest = whole; !rest.empty();) {
    if (const ssize_t sent = send_part(descriptor(), rest, descriptors); sent >= 0) {
      rest.remove_prefix(static_cast<std::size_t>(sent));
      descriptors = {};
    } else if (!should_retry(POLLOUT)) {
      return false;
    }
  }
  return true;
}

bool Channel::read_exactly(std::span<char> bytes) const {
  while (!bytes.empty()) {
    if (const ssize_t got = recv(descriptor(), bytes.data(), bytes.size(), MSG_DONTWAIT); got > 0) {
      bytes = bytes.subspan(static_cast<std::size_t>(got));
    } else if (got == 0 || !should_retry(POLLIN)) {
      return false;
    }
  }
  return true;
}

std::optional<std::string> Channel::receive() const {
  // A greater length is stray text, which a kernel has written to the wrong descriptor.
  constexpr std::uint64_t longest = std::uint64_t{1} << 32U;
  LengthBytes length{};
  if (!read_exactly(length) || std::bit_cast<std::uint64_t>(length) > longest) {
    return std::nullopt;
  }
  std::string message(std::bit_cast<std::uint64_t>(length), '\0');
  return read_exactly(message) ? std::optional(std::move(message)) : std::nullopt;
}

bool Channel::is_readable() const {
  pollfd socket{descriptor(), POLLIN, 0};
  return poll(&socket, 1, 0) > 0;
}

void Channel::finish_sending() const {
  shutdown(descriptor(), SHUT_WR);
}

void wait_for_any(const std::vector<const Channel*>& channels, double seconds) {
  std::vector<pollfd> sockets;
  sockets.reserve(channels.size());
  for (const Channel* channel : channels) {
    sockets.push_back({channel->descriptor(), POLLIN, 0});
  }
  poll(sockets.data(), sockets.size(), static_cast<int>(std::ceil(1e3 * seconds)));
}

} // namespace gbench
