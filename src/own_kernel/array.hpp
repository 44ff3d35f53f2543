#pragma once

// The host's side of the programs that fill and compare a user's arrays.

#include "benchmarks/verification.hpp"
#include "own_kernel/instance.hpp"

namespace gbench::own {

enum class Side : std::uint8_t { device, host };

/// Where a set of arrays lies, and what runs there. For a CPU both sides are the same.
class Memory {
public:
  Memory(Device& device, Side side) : device_(device), side_(side) {}

  [[nodiscard]] Device& device() const { return device_; }
  [[nodiscard]] bool is_gpu() const {
    return side_ == Side::device && device_.info().kind == DeviceKind::gpu;
  }
  [[nodiscard]] Buffer allocate(std::uint64_t bytes) const;
  [[nodiscard]] Kernel load(const ElementType& type, const std::string& entry) const;
  /// Runs a comparison in the same way as Inspection::run.
  [[nodiscard]] std::optional<Findings>
  inspect(const std::function<void(Findings*)>& compare) const;

private:
  Device& device_;
  Side side_;
  mutable std::optional<Inspection> inspection_;
};

/// Returns the program that has that entry point.
Program array_program(const ElementType& type, const std::string& entry, bool is_on_gpu);

/// Returns the size of an array with its guard zones.
std::uint64_t guarded_bytes(const ArgumentInstance& array);

/// One of the user's arrays, between two guard zones.
class Array {
public:
  /// `place` is the array's index in the list of arguments. Only the guard zones are filled.
  Array(const ArgumentInstance& argument, std::size_t place, const Memory& memory);

  [[nodiscard]] const ArgumentInstance& argument() const { return argument_; }
  [[nodiscard]] const Argument& declared() const { return *argument_.declared; }
  /// Points at the first element.
  [[nodiscard]] const Buffer& values() const { return values_; }

  /// Leaves the guard zones, and any damage to them.
  void fill(const Contents& contents) const;
  /// Compares the guard zones, and the values if `contents` are given.
  [[nodiscard]] Mismatch compare(const std::optional<Contents>& contents) const;

private:
  [[nodiscard]] Shape shape() const;

  const ArgumentInstance& argument_;
  const Memory& memory_;
  Buffer values_;
  GuardedArray array_;
  Kernel fill_;
  Kernel compare_;
};

/// The values that a function is called with, in the two forms that its callers need.
class ArgumentList {
public:
  /// `array_at` gives the address of the array that has that place in the list.
  ArgumentList(const Instance& instance, const std::function<void*(std::size_t)>& array_at);
  ArgumentList(const ArgumentList&) = delete;
  ArgumentList& operator=(const ArgumentList&) = delete;
  ~ArgumentList() = default;

  /// Each value is aligned to its own size.
  [[nodiscard]] std::string_view packed() const {
    return {reinterpret_cast<const char*>(words_.data()), bytes_};
  }
  /// The list has room for one more address.
  [[nodiscard]] void** addresses() { return addresses_.data(); }

private:
  std::vector<Bits> words_;
  std::size_t bytes_ = 0;
  std::vector<void*> addresses_;
};

} // namespace gbench::own
