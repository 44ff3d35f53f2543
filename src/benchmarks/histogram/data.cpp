#include "benchmarks/histogram/data.hpp"

#include "benchmarks/histogram/levels.hpp"
#include "benchmarks/histogram/sample_file.hpp"
#include "gbench/errors.hpp"
#include "gbench/options.hpp"

#include <algorithm>
#include <cstring>
#include <fstream>

namespace gbench::histogram {
namespace {

/// Pixels that follow the samples. They lie in the range, so a kernel that reads on counts them.
constexpr std::uint64_t guard_pixels = 256;
constexpr std::uint64_t guard_bytes = 1024;
constexpr char poison = 0x5A;
/// Bounds the host memory that a transfer takes.
constexpr std::uint64_t part_bytes = std::uint64_t{8} << 20U;

std::string encode(const std::vector<Rank>& levels, const SampleType& type) {
  std::string bytes;
  bytes.reserve(levels.size() * type->bytes);
  for (const Rank level : levels) {
    const std::uint64_t bits = type.bits(level);
    bytes.append(reinterpret_cast<const char*>(&bits), type->bytes);
  }
  return bytes;
}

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

} // namespace

Program verifier_program(const Point& point) {
  return {.file = "histogram/verifier.cpp",
          .constants = {{"SAMPLE", data_type(point[option::dtype]).signed_kernel_type()}},
          .trusted = true};
}

Data::Data(const Point& point, Device& device, const SampleType& level_type)
    : device_(device), problem_(point), seed_(point.count(options::seed)),
      fill_(device.load(verifier_program(point), "verifier_fill")),
      checksum_(device.load(verifier_program(point), "verifier_checksum")),
      samples_(device.allocate((problem_.pixels + guard_pixels) * problem_.pixel_bytes(),
                               HugePages::transparent)),
      guarded_counts_(
          device.allocate(problem_.count_bytes() + (2 * guard_bytes), HugePages::transparent)),
      sum_(device.allocate(sizeof(std::uint64_t), HugePages::none)) {
  // Also before a file is loaded, so that each thread is the first to touch its own pages.
  fill(stretch(0, problem_.pixels), distribution_of(point), anded_words(point));
  fill(stretch(problem_.pixels, problem_.pixels + guard_pixels), Distribution::bits, 1);
  if (point.has(option::input)) {
    load_samples(point[option::input]);
  }
  sample_checksum_ = checksum();
  const std::string guard(guard_bytes, poison);
  device.upload(guarded_counts_.get(), guard.data(), guard_bytes);
  device.upload(counts() + problem_.count_bytes(), guard.data(), guard_bytes);
  if (problem_.has_levels) {
    const std::vector<Rank> levels = levels_of(point);
    level_bytes_ = encode(levels, level_type);
    levels_ = upload(device, level_bytes_);
    reference_levels_ = upload(device, encode(levels, problem_.type));
  }
}

std::uint64_t Data::memory_bytes(const Problem& problem) {
  const std::uint64_t levels = problem.has_levels ? std::uint64_t{problem.bins} + 1 : 0;
  return problem.sample_bytes() + problem.count_bytes() + (2 * levels * problem.type->bytes);
}

std::byte* Data::counts() const {
  return guarded_counts_.get() + guard_bytes;
}

Stretch Data::stretch(std::uint64_t begin, std::uint64_t end) const {
  return {.samples = samples(),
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
  fill_(every_thread(device_.info()), FillArguments{stretch, seed_, distribution, words});
}

void Data::poison_counts() const {
  const std::string part(std::min(part_bytes, problem_.count_bytes()), poison);
  for (std::uint64_t done = 0; done < problem_.count_bytes(); done += part.size()) {
    device_.upload(counts() + done, part.data(),
                   std::min(part.size(), problem_.count_bytes() - done));
  }
}

Mismatch Data::check_untouched() const {
  if (checksum() != sample_checksum_) {
    return "it changed the samples";
  }
  if (levels_ && download(device_, levels(), level_bytes_.size()) != level_bytes_) {
    return "it changed the levels";
  }
  const std::string guard(guard_bytes, poison);
  if (download(device_, guarded_counts_.get(), guard_bytes) != guard) {
    return "it wrote before the first bin";
  }
  if (download(device_, counts() + problem_.count_bytes(), guard_bytes) != guard) {
    return "it wrote past the last bin";
  }
  return std::nullopt;
}

void Data::read_counts(
    std::uint32_t channel,
    const std::function<void(std::uint32_t, const std::vector<std::uint64_t>&)>& visit) const {
  const std::uint64_t width = problem_.counter.bytes;
  constexpr std::uint32_t part_bins = part_bytes / sizeof(std::uint64_t);
  for (std::uint32_t bin = 0; bin < problem_.bins; bin += part_bins) {
    std::vector<std::uint64_t> part(std::min(part_bins, problem_.bins - bin));
    const std::uint64_t slot = (std::uint64_t{channel} * problem_.bins) + bin;
    const std::string bytes = download(device_, counts() + (slot * width), part.size() * width);
    for (std::size_t i = 0; i < part.size(); ++i) {
      std::memcpy(&part[i], &bytes[i * width], width);
    }
    visit(bin, part);
  }
}

void Data::load_samples(const std::string& name) const {
  std::ifstream file(name, std::ios::binary);
  file.seekg(static_cast<std::streamoff>(inspect_sample_file(name).data_start));
  std::string part;
  for (std::uint64_t done = 0; done < problem_.sample_bytes(); done += part.size()) {
    part.resize(std::min(part_bytes, problem_.sample_bytes() - done));
    if (!file.read(part.data(), std::ssize(part))) {
      throw PointFailure("cannot read all of {}", name);
    }
    device_.upload(samples() + done, part.data(), part.size());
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
