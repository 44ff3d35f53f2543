#include "benchmarks/float_field.hpp"

#include <fmt/core.h>

#include <bit>

namespace gbench {
namespace {

std::string text_of_double(u128 bytes, const DataType& type) {
  return fmt::format("{:.{}}", std::bit_cast<double>(static_cast<u64>(bytes)),
                     type.bytes == sizeof(float) ? 9 : 17);
}

} // namespace

FloatField::FloatField(Device& device, const Program& verifier, const Description& description)
    : device_(&device), bytes_(description.places * description.type.bytes),
      fill_(device.load(verifier, "verifier_fill")),
      spoil_(device.load(verifier, "verifier_spoil")),
      shape_(threads_for(device.info(), description.places)),
      buffer_(device.allocate(bytes_, description.pages)),
      memory_{buffer_.get(), description.places, description.content, nullptr} {
  fill_(shape_, FieldFillArguments{memory_, 0, memory_.places, false, description.touch_period});
}

void FloatField::start_accepting() {
  if (!accepted_) {
    // Reserved huge pages are scarce, and only the fields that are timed need them.
    accepted_ = device_->allocate(bytes_, HugePages::transparent);
    memory_.accepted = accepted_.get();
    fill_(shape_, FieldFillArguments{memory_, 0, 0, true, 0});
  }
}

void FloatField::refill(std::int64_t begin, std::int64_t end) const {
  fill_(shape_,
        FieldFillArguments{memory_, static_cast<u64>(begin), static_cast<u64>(end), false, 0});
}

void FloatField::spoil(const Preparation& preparation) const {
  if (accepted_) {
    spoil_(shape_,
           FieldSpoilArguments{memory_, preparation.spoil == Preparation::Spoil::all_plausible});
  }
}

std::string describe_values(const Findings& findings, const DataType& type) {
  return fmt::format("expected {}, got {}", text_of_double(findings.expected, type),
                     text_of_double(findings.actual, type));
}

std::string describe_written(const Findings& findings, const DataType& type) {
  return "it wrote " + text_of_double(findings.actual, type);
}

} // namespace gbench
