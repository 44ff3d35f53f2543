#include "gbench/peaks.hpp"

#include "base/text.hpp"

#include <charconv>
#include <map>

namespace gbench {
namespace {

/// The operations per cycle of one multiprocessor, by type, for each compute capability.
using Rates = std::map<int, std::map<std::string_view, int>>;

/// These are from the table of arithmetic throughput in the CUDA C++ Programming Guide.
const Rates vector_rates{
    {70, {{"float64", 64}, {"float32", 128}, {"float16", 256}, {"int32", 128}}},
    {75, {{"float64", 4}, {"float32", 128}, {"float16", 256}, {"int32", 128}}},
    {80, {{"float64", 64}, {"float32", 128}, {"float16", 512}, {"int32", 128}}},
    {86, {{"float64", 4}, {"float32", 256}, {"float16", 256}, {"int32", 128}}},
    {89, {{"float64", 4}, {"float32", 256}, {"float16", 256}, {"int32", 128}}},
    {90, {{"float64", 128}, {"float32", 256}, {"float16", 512}, {"int32", 128}}}};

/// These are from the data sheets, without sparsity. Other capabilities are left out, since there a
/// GeForce has half the rate of a professional card.
const Rates matrix_rates{
    {80, {{"float64", 128}, {"tf32", 1024}, {"float16", 2048}, {"bfloat16", 2048}, {"int8", 4096}}},
    {90,
     {{"float64", 256},
      {"tf32", 2048},
      {"float16", 4096},
      {"bfloat16", 4096},
      {"float8", 8192},
      {"int8", 8192}}}};

} // namespace

int compute_capability(std::string_view architecture) {
  int capability = 0;
  if (architecture.starts_with("sm_") || architecture.starts_with("compute_")) {
    std::from_chars(architecture.data() + architecture.find('_') + 1,
                    architecture.data() + architecture.size(), capability);
  }
  return capability;
}

double peak_operations(const DeviceInfo& device, Pipeline pipeline, std::string_view type) {
  const Rates& rates = pipeline == Pipeline::vector ? vector_rates : matrix_rates;
  const auto of_device = rates.find(compute_capability(device.architecture));
  // The H20 is sm_90, and has only a small part of its tensor cores' rate.
  const bool is_h20 = contains(device.name, "H20") && !contains(device.name, "H200");
  if (of_device == rates.end() || !of_device->second.contains(type) ||
      (is_h20 && (pipeline == Pipeline::matrix || type == "float64"))) {
    return 0;
  }
  return device.clock_hertz * device.units * of_device->second.at(type);
}

} // namespace gbench
