#pragma once

#include "benchmarks/patterns.hpp"

namespace gbench::transfer {

/// Queues a copy of the point's size, which starts `shift` bytes into the source's buffer.
using Copier =
    std::function<void(const Endpoint& to, const Endpoint& from, std::uint64_t shift, Queue)>;

/// Memory with room for the point's size between two guard zones.
struct End {
  Endpoint buffer;
  /// The memory is the GPU's own.
  bool is_local;
};

/// A source and a destination, with a pattern that is new for each checked copy.
///
/// Memory outside the GPU is written and read through `scratch`, which is the GPU's. The CPU would
/// be several times slower at it, and would leave the data in its caches.
class Route {
public:
  Route(Device& device, std::uint64_t bytes, End from, End to, Buffer scratch, std::uint64_t seed);

  void copy(const Copier& copier, Queue queue) const;
  /// Leaves the right bytes in the wrong places.
  void copy_wrongly(const Copier& copier) const;
  /// Queues traffic over the link that changes neither end, and is no launch of the code under
  /// test.
  void load_link() const;

  void prepare(const Preparation& preparation);
  [[nodiscard]] Mismatch check_destination() const;
  [[nodiscard]] Mismatch check_source() const;

private:
  void write(const End& end, const Pattern& content) const;
  [[nodiscard]] Mismatch compare(const End& end, std::string_view name) const;
  [[nodiscard]] std::uint64_t guard_of(const End& end) const;

  Device& device_;
  std::uint64_t whole_bytes_;
  End from_;
  End to_;
  Buffer scratch_;
  std::uint64_t seed_;
  Patterns patterns_;
  Pattern content_;
};

} // namespace gbench::transfer
