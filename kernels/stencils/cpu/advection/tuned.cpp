// One row of columns goes down while the next goes up, in the same loop, so that loads from memory
// never pause. The rising row takes over the buffer's levels as the falling one frees them, and the
// buffer is thus used upside down by every other row.

#include "stencils/cpu/advection/columns.hpp"
#include "stencils/cpu/advection/contiguous.hpp"

#include <optional>

struct Run {
  Column first;
  Index width;

  [[nodiscard]] MEMBER Index vectors() const { return (width + lanes - 1) / lanes; }
};

class Pipeline {
public:
  MEMBER Pipeline(const StencilArguments& arguments, const Grid& grid)
      : access_(access_to<Lanes>(grid)), levels_(grid.size(2)),
        climb_(arguments, (arguments.tile[lane_axis] + lanes - 1) / lanes) {}

  /// Takes one step of the pipeline: `coming` is only prefetched. It is empty twice at the end.
  MEMBER void push(const std::optional<Run>& coming) {
    if (rising_ || falling_) {
      const Run& any = rising_ ? *rising_ : *falling_;
      const Run none{any.first, 0};
      pass(falling_.value_or(none), rising_.value_or(none), coming.value_or(none).first);
      upside_down_ = !upside_down_;
    }
    falling_ = rising_;
    rising_ = coming;
  }

private:
  MEMBER void pass(const Run falling, const Run rising, const Column coming) const {
    const Access<Lanes> access = access_;
    const Climb climb = climb_;
    const Index levels = levels_;
    const Index step = lanes * access.stride;
    for (Index n = 0; n < rising.vectors(); ++n) {
      climb.sweeps[n] = {rising.first.moved(n * step), access};
    }
    for (Index n = 0; n < falling.vectors(); ++n) {
      climb.solutions[n] = Lanes{};
    }
    for (Index k = 0; k < levels; ++k) {
      const bool at_top = k == levels - 1;
      Eliminated<Lanes>* rows = climb.level(upside_down_ ? levels - 1 - k : k);
      Real* results = falling.first.result(levels - 1 - k);
      const Index ahead = k + 1 + PREFETCH_LEVELS;
      const Column fetched = ahead < levels ? rising.first.raised(ahead)
                                            : coming.raised(lesser(ahead - levels, levels - 1));
      if (PREFETCH_LEVELS > 0) {
        prefetch(fetched.moved(rising.width * access.stride).wcon(0));
      }
      const auto fall = [&](Index n) { return substitute(rows[n], climb.solutions[n]); };
      const auto rise = [&](Index n) {
        if (PREFETCH_LEVELS > 0 && starts_line(access, n * lanes)) {
          prefetch_level(fetched.moved(n * step), 0);
        }
        rows[n] = climb.sweeps[n].step(
            rising.first.moved(n * step).read(k, at_top ? k : k + 1, access), at_top);
      };
      const Index both = lesser(falling.width / lanes, rising.vectors());
      for (Index n = 0; n < both; ++n) {
        access.store(results + (n * step), fall(n));
        rise(n);
      }
      for (Index n = both; n < falling.vectors(); ++n) {
        access.keep_first(lesser(lanes, falling.width - (n * lanes)), results + (n * step),
                          fall(n));
      }
      for (Index n = both; n < rising.vectors(); ++n) {
        rise(n);
      }
    }
  }

  Access<Lanes> access_;
  Index levels_;
  Climb climb_;
  std::optional<Run> rising_;
  std::optional<Run> falling_;
  bool upside_down_ = false;
};

STENCIL_KERNEL {
  if constexpr (inner_axis == 2 && lanes > 1) {
    for_own_rows(arguments, grid, [&](const Column& first, Index width) {
      solve_contiguous(arguments, grid, first, width);
    });
    return;
  }
  Pipeline pipeline(arguments, grid);
  for_own_rows(arguments, grid,
               [&](const Column& first, Index width) { pipeline.push(Run{first, width}); });
  for (int rest = 0; rest < 2; ++rest) {
    pipeline.push(std::nullopt);
  }
}
