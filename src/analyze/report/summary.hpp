#pragma once

// A machine on one screen, from a standardized frame.

#include "analyze/frame.hpp"
#include "analyze/glossary.hpp"
#include "results/page.hpp"

namespace gbench::analyze {

/// A line for each kernel at its largest size, and a column for each model of device.
void print_figures(Frame frame, const Glossary& glossary, Page& page);

/// The rows that failed or were wrong, and then the warnings, with those that the rows give.
void print_troubles(const Frame& frame, const Glossary& glossary, Names warnings, Page& page);

struct Plateau {
  double first_bytes;
  double last_bytes;
  double rate;
};

/// Of a sweep's footprints and rates, in order. Below the peak, launches are too short to show a
/// cache, so it starts there.
std::vector<Plateau> find_plateaus(const std::vector<std::pair<double, double>>& sweep);

} // namespace gbench::analyze
