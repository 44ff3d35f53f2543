#include "benchmarks/histogram/data.hpp"

#include "benchmarks/count_of.hpp"
#include "benchmarks/histogram/levels.hpp"
#include "benchmarks/histogram/sample_file.hpp"
#include "benchmarks/verification.hpp"
#include "gbench/errors.hpp"
#include "gbench/options.hpp"

#include <algorithm>
#include <cstring>
#include <fstream>

namespace gbench::histogram {
namespace {

/// Pixels that follow the samples. They lie in the range, so a kernel that reads on counts them.
constexpr std::uint64_t guard_pixels = 256;
/// This bounds the host memory that a transfer takes.
constexpr std::uint64_t part_bytes = std::uint64_t{8} << 20U;

Buffer upload(Device& device, const std::string& bytes) {
  Buffer buffer = device.allocate(bytes.size(), HugePages::transparent);
  device.upload(buffer.get(), bytes.data(), bytes.size());
  return buffer;
}

std::string download(Device& device, const std::byte* from, std::size_t size) {
  std::string bytes(size, '\0');
  device.download(bytes.data(), from, size);
  return bytes;
}

Distribution distribution_of(const Point& point) {
  const std::string name = point.value_or(option::distribution, "");
  if (name == "normal" || name == "zipf") {
    return name == "zipf" ? Distribution::zipf : Distribution::normal;
  }
  return name == "sorted" ? Distribution::sorted : Distribution::bits;
}

/// Compares an input with its right content, a part at a time.
class Changes {
public:
  explicit Changes(const SampleType& type, std::uint64_t first_index = 0)
      : type_(type), index_(first_index) {}

  void add(std::string_view right, std::string_view actual) {
    const std::size_t width = type_->bytes;
    for (std::size_t at = 0; at < right.size(); at += width, ++index_) {
      if (right.substr(at, width) != actual.substr(at, width) && count_++ == 0) {
        first_ = fmt::format("the first at index {}: expected {}, got {}", index_,
                             type_->format(reinterpret_cast<const std::byte*>(&right[at])),
                             type_->format(reinterpret_cast<const std::byte*>(&actual[at])));
      }
    }
  }

  [[nodiscard]] std::string describe(std::string_view thing) const {
    return fmt::format("it changed {}, {}", count_of(count_, thing), first_);
  }

private:
  SampleType type_;
  std::uint64_t index_;
  std::uint64_t count_ = 0;
  std::string first_;
};

} // namespace

Program verifier_program(const Point& point) {
  return {.file = "histogram/verifier.cpp",
          .constants = {{"SAMPLE", data_type(point[option::dtype]).signed_kernel_type()},
                        {"COUNT", data_type(point[option::counter_type]).kernel_type()}},
          .trusted = true};
}

std::string encode(const std::vector<Rank>& values, const SampleType& type) {
  std::string bytes;
  bytes.reserve(values.size() * type->bytes);
  for (const Rank value : values) {
    const std::uint64_t bits = type.bits(value);
    bytes.append(reinterpret_cast<const char*>(&bits), type->bytes);
  }
  return bytes;
}

Data::Data(const Point& point, Device& device, const SampleType& level_type)
    : device_(device), point_(point), problem_(point), level_type_(level_type),
      fill_(device.load(verifier_program(point), "verifier_fill")),
      checksum_(device.load(verifier_program(point), "verifier_checksum")),
      samples_(device.allocate((problem_.pixels + guard_pixels) * problem_.pixel_bytes(),
                               HugePages::transparent)),
      guarded_counts_(device.allocate(problem_.count_bytes() + (2 * count_guard_bytes),
                                      HugePages::transparent)),
      sum_(device.allocate(sizeof(std::uint64_t), HugePages::none)) {
  make_samples(samples(), 0, problem_.pixels + guard_pixels);
  sample_checksum_ = checksum();
  const std::string guard(count_guard_bytes, guard_byte);
  device.upload(guarded_counts_.get(), guard.data(), guard.size());
  device.upload(counts() + problem_.count_bytes(), guard.data(), guard.size());
  if (problem_.has_levels) {
    level_ranks_ = levels_of(point);
    levels_ = upload(device, encode(level_ranks_, level_type));
    reference_levels_ = upload(device, encode(level_ranks_, problem_.type));
  }
}

std::uint64_t Data::memory_bytes(const Problem& problem) {
  const std::uint64_t levels = problem.has_levels ? std::uint64_t{problem.bins} + 1 : 0;
  return problem.sample_bytes() + problem.count_bytes() + (2 * levels * problem.type->bytes);
}

void Data::displace(bool is_displaced) {
  displacement_ = is_displaced ? guard_pixels * problem_.pixel_bytes() : 0;
}

std::byte* Data::counts() const {
  return guarded_counts_.get() + count_guard_bytes;
}

Stretch Data::stretch(std::uint64_t begin, std::uint64_t end) const {
  return {.samples = samples(),
          .stored_from = 0,
          .begin = begin,
          .end = end,
          .pixels = problem_.pixels,
          .channels = problem_.channels,
          .active_channels = problem_.active_channels,
          .bins = problem_.bins,
          .first = problem_.type.bits(problem_.first),
          .last = problem_.type.bits(problem_.last),
          .lower = static_cast<double>(problem_.lower),
          .upper = static_cast<double>(problem_.upper)};
}

void Data::fill(const Stretch& stretch, Distribution distribution, std::uint32_t words) const {
  fill_(threads_for(device_.info(), stretch.end - stretch.begin),
        FillArguments{stretch, point_.count(options::seed), distribution, words});
}

std::string Data::read_samples(const Stretch& stretch) const {
  return download(device_, samples() + (stretch.begin * problem_.pixel_bytes()),
                  (stretch.end - stretch.begin) * problem_.pixel_bytes());
}

void Data::write_samples(const Stretch& stretch, const std::string& bytes) const {
  device_.upload(samples() + (stretch.begin * problem_.pixel_bytes()), bytes.data(), bytes.size());
}

void Data::set_level(std::size_t index, Rank level) const {
  for (const auto& [array, type] :
       {std::pair{levels(), level_type_}, {reference_levels(), problem_.type}}) {
    device_.upload(array + (index * type->bytes), encode({level}, type).data(), type->bytes);
  }
}

Mismatch Data::check_inputs() const {
  if (checksum() != sample_checksum_) {
    return describe_changed_samples();
  }
  const std::string right = encode(level_ranks_, level_type_);
  const std::string actual = levels_ ? download(device_, levels(), right.size()) : "";
  if (actual == right) {
    return std::nullopt;
  }
  Changes changes(level_type_);
  changes.add(right, actual);
  return changes.describe("level");
}

std::string Data::describe_changed_samples() const {
  const std::uint64_t pixels = problem_.pixels + guard_pixels;
  const std::uint64_t part_pixels = part_bytes / problem_.pixel_bytes();
  const Buffer right = device_.allocate(part_bytes, HugePages::none);
  Changes changes(problem_.type);
  for (std::uint64_t begin = 0; begin < pixels; begin += part_pixels) {
    const Stretch part = stretch(begin, std::min(begin + part_pixels, pixels));
    make_samples(right.get(), part.begin, part.end);
    const std::string actual = read_samples(part);
    changes.add(download(device_, right.get(), actual.size()), actual);
  }
  return changes.describe("sample");
}

Mismatch Data::check_samples(const Stretch& stretch, const std::string& right) const {
  const std::string actual = read_samples(stretch);
  if (actual == right) {
    return std::nullopt;
  }
  Changes changes(problem_.type, stretch.begin * problem_.channels);
  changes.add(right, actual);
  return changes.describe("sample");
}

Mismatch Data::check_guard_zones() const {
  const auto width = static_cast<std::int64_t>(problem_.counter.bytes);
  for (const std::byte* zone : {guarded_counts_.get(), counts() + problem_.count_bytes()}) {
    const std::string bytes = download(device_, zone, count_guard_bytes);
    if (const std::size_t at = bytes.find_first_not_of(static_cast<char>(guard_byte));
        at != std::string::npos) {
      const std::int64_t slot_start = static_cast<std::int64_t>(at) / width * width;
      const std::string guard(problem_.counter.bytes, guard_byte);
      return fmt::format(
          "it wrote {} bin, at slot {}: expected {}, got {}",
          zone < counts() ? "before the first" : "past the last",
          (zone + slot_start - counts()) / width,
          problem_.counter.format(reinterpret_cast<const std::byte*>(guard.data())),
          problem_.counter.format(reinterpret_cast<const std::byte*>(bytes.data()) + slot_start));
    }
  }
  return std::nullopt;
}

void Data::read_counts(
    std::uint32_t channel,
    const std::function<void(std::uint32_t, const std::vector<std::uint64_t>&)>& visit) const {
  constexpr std::uint32_t part_bins = part_bytes / sizeof(std::uint64_t);
  for (std::uint32_t bin = 0; bin < problem_.bins; bin += part_bins) {
    visit(bin, read_slots(counts(), (std::uint64_t{channel} * problem_.bins) + bin,
                          std::min(part_bins, problem_.bins - bin)));
  }
}

std::vector<std::uint64_t> Data::read_slots(const std::byte* counts, std::uint64_t first,
                                            std::size_t count) const {
  const std::uint64_t width = problem_.counter.bytes;
  const std::string bytes = download(device_, counts + (first * width), count * width);
  std::vector<std::uint64_t> slots(count);
  for (std::size_t i = 0; i < count; ++i) {
    std::memcpy(&slots[i], &bytes[i * width], width);
  }
  return slots;
}

void Data::make_samples(std::byte* to, std::uint64_t begin, std::uint64_t end) const {
  const std::uint64_t pixel_bytes = problem_.pixel_bytes();
  const std::uint64_t first_guard = std::clamp(problem_.pixels, begin, end);
  const auto placed = [&](std::uint64_t from, std::uint64_t until) {
    Stretch part = stretch(from, until);
    part.samples = to;
    part.stored_from = begin;
    return part;
  };
  // The fill also precedes loading a file, so that each thread is the first to touch its own pages.
  fill(placed(begin, first_guard), distribution_of(point_), anded_words(point_));
  fill(placed(first_guard, end), Distribution::bits, 1);
  if (!point_.has(option::input)) {
    return;
  }
  const std::string& name = point_[option::input];
  std::ifstream file(name, std::ios::binary);
  file.seekg(
      static_cast<std::streamoff>(inspect_sample_file(name).data_start + (begin * pixel_bytes)));
  const std::uint64_t bytes = (first_guard - begin) * pixel_bytes;
  std::string part;
  for (std::uint64_t done = 0; done < bytes; done += part.size()) {
    part.resize(std::min(part_bytes, bytes - done));
    if (!file.read(part.data(), std::ssize(part))) {
      throw PointFailure("cannot read all of {}", name);
    }
    device_.upload(to + done, part.data(), part.size());
  }
}

std::uint64_t Data::checksum() const {
  std::uint64_t sum = 0;
  device_.upload(sum_.get(), &sum, sizeof sum);
  checksum_(every_thread(device_.info()),
            ChecksumArguments{stretch(0, problem_.pixels + guard_pixels),
                              reinterpret_cast<u64*>(sum_.get())});
  device_.download(&sum, sum_.get(), sizeof sum);
  return sum;
}

} // namespace gbench::histogram
