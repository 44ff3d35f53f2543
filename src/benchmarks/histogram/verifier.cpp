#include "benchmarks/histogram/verifier.hpp"

#include "benchmarks/histogram/edge_samples.hpp"
#include "gbench/options.hpp"

#include <fmt/core.h>

#include <utility>

namespace gbench::histogram {
namespace {

/// Special samples take up this many pixels in each of three places.
constexpr std::uint64_t stretch_pixels = 4096;

class CountsVerifier : public Verifier {
public:
  CountsVerifier(const Point& point, Device& device, std::shared_ptr<Data> data,
                 CountTolerance tolerance, std::vector<Scratch> scratch)
      : device_(device), data_(std::move(data)), problem_(data_->problem()),
        seed_(point.count(options::seed)), reference_(point, device, *data_, tolerance),
        exchange_(device.load(verifier_program(point), "verifier_exchange")),
        clear_(device.load(verifier_program(point), "verifier_clear")),
        scratch_(std::move(scratch)),
        saved_(device.allocate(most_few_places * problem_.pixel_bytes(), HugePages::none)) {}

  void prepare(const Preparation& preparation) override {
    reference_.start();
    if (preparation.inputs != Preparation::Inputs::unchanged) {
      change_pixels(changed_places(preparation, changed_, problem_.pixels, seed_));
    }
    if (preparation.spoil == Preparation::Spoil::few) {
      reference_.spoil_counts(few_places(problem_.slots(), mixed_seed(seed_, preparation.draw)),
                              true);
    } else if (preparation.spoils_all()) {
      reference_.spoil_counts({}, preparation.spoil == Preparation::Spoil::all_plausible);
    }
    if (preparation.spoil == Preparation::Spoil::all_invalid) {
      // The scratch memory gets zeros, since a right kernel may keep it zero from one call to the
      // next.
      for (const Scratch& scratch : scratch_) {
        if (scratch.bytes > 0) {
          clear_(threads_for(device_.info(), scratch.bytes / sizeof(u32)),
                 ClearArguments{scratch.memory.get(), scratch.bytes});
        }
      }
    }
  }

  void launch_leaving_work(const std::function<void()>& launch) override {
    data_->displace(true);
    launch();
    data_->displace(false);
  }

  Mismatch check_results(std::int64_t /*launches*/) override { return reference_.compare(); }

  Mismatch check_inputs() override {
    const FewPlaces changed = changed_;
    change_pixels({});
    Mismatch mismatch = data_->check_inputs();
    change_pixels(changed);
    return mismatch;
  }

  std::vector<SpecialInputs> special_inputs() override {
    std::vector<SpecialInputs> all{
        replacing_stretches("some samples out of range", [this](const Stretch& stretch) {
          data_->fill(stretch, Distribution::strays, 1);
        })};
    using enum EdgeSamples;
    for (const auto& [which, description] :
         {std::pair{above_range, "samples equal to the upper bound"},
          {below_range, "samples just below the lower bound"},
          {on_edges, "samples on the first value of a bin"},
          {below_edges, "samples on the last value of a bin"},
          {around_edges, "samples around the bins' edges, and extreme ones"}}) {
      all.push_back(replacing_stretches(description, [this, kind = which](const Stretch& stretch) {
        const std::vector<Rank> samples = edge_samples(
            problem_, data_->level_ranks(), kind, (stretch.end - stretch.begin) * problem_.channels,
            mixed_seed(seed_, stretch.begin));
        data_->write_samples(stretch, encode(samples, problem_.type));
      }));
    }
    if (const std::optional<SpecialInputs> moving = moving_a_level()) {
      all.push_back(*moving);
    }
    return all;
  }

private:
  void change_pixels(const FewPlaces& pixels) {
    const Stretch all = data_->stretch(0, problem_.pixels);
    const auto exchange = [&](const FewPlaces& few, bool restores) {
      if (few.count > 0) {
        reference_.follow(all, few, [&] {
          exchange_(threads_for(device_.info(), 0),
                    ExchangeArguments{all, few, saved_.get(), restores});
        });
      }
    };
    exchange(std::exchange(changed_, pixels), true);
    exchange(pixels, false);
  }

  /// Kernels often have other code for the first and the last samples than for the rest.
  [[nodiscard]] std::vector<Stretch> stretches() const {
    const std::uint64_t pixels = problem_.pixels;
    if (pixels <= 6 * stretch_pixels) {
      return {data_->stretch(0, pixels)};
    }
    const std::uint64_t middle = pixels * 5 / 8;
    return {data_->stretch(0, stretch_pixels), data_->stretch(middle, middle + stretch_pixels),
            data_->stretch(pixels - stretch_pixels, pixels)};
  }

  SpecialInputs replacing_stretches(const std::string& description,
                                    const std::function<void(const Stretch&)>& replace) {
    struct Replaced {
      Stretch stretch;
      std::string original;
      std::string special;
    };
    const auto all = std::make_shared<std::vector<Replaced>>();
    const auto apply = [=, this] {
      for (const Stretch& stretch : stretches()) {
        std::string original = data_->read_samples(stretch);
        reference_.follow(stretch, {}, [&] { replace(stretch); });
        all->push_back({stretch, std::move(original), data_->read_samples(stretch)});
      }
    };
    const auto undo = [=, this] {
      Mismatch damage;
      for (const Replaced& one : *all) {
        damage = damage ? damage : data_->check_samples(one.stretch, one.special);
        reference_.follow(one.stretch, {},
                          [&] { data_->write_samples(one.stretch, one.original); });
      }
      all->clear();
      return damage;
    };
    return {description, apply, undo};
  }

  /// Moves one level up to the middle of its bin, which fails a kernel that keeps its table.
  std::optional<SpecialInputs> moving_a_level() {
    const std::vector<Rank>& levels = data_->level_ranks();
    std::size_t index = std::max<std::size_t>(problem_.bins * std::size_t{5} / 8, 1);
    while (index + 1 < levels.size() && levels[index + 1] - levels[index] < 2) {
      ++index;
    }
    if (index + 1 >= levels.size()) {
      return std::nullopt;
    }
    const Rank original = levels[index];
    const Rank moved = original + ((levels[index + 1] - original) / 2);
    // Only the samples between the two places change their bin, so only they are counted again.
    Stretch between = data_->stretch(0, problem_.pixels);
    between.first = problem_.type.bits(original);
    between.last = problem_.type.bits(moved - 1);
    between.lower = static_cast<double>(problem_.type.value_at(original));
    between.upper = static_cast<double>(problem_.type.value_at(moved));
    const auto move_to = [=, this](Rank level) {
      reference_.follow(between, {}, [&] { data_->set_level(index, level); });
    };
    const SpecialInputs planting = replacing_stretches("", [=, this](const Stretch& stretch) {
      const std::vector<Rank> samples((stretch.end - stretch.begin) * problem_.channels, original);
      data_->write_samples(stretch, encode(samples, problem_.type));
    });
    return SpecialInputs{fmt::format("level {} moved", index),
                         [=] {
                           move_to(moved);
                           planting.apply();
                         },
                         [=] {
                           Mismatch damage = planting.undo();
                           move_to(original);
                           return damage;
                         }};
  }

  Device& device_;
  std::shared_ptr<Data> data_;
  const Problem& problem_;
  std::uint64_t seed_;
  Reference reference_;
  Kernel exchange_;
  Kernel clear_;
  std::vector<Scratch> scratch_;
  /// The pixels that do not have their original samples, and those samples.
  FewPlaces changed_;
  Buffer saved_;
};

} // namespace

std::shared_ptr<Verifier> make_verifier(const Point& point, Device& device,
                                        std::shared_ptr<Data> data, CountTolerance tolerance,
                                        std::vector<Scratch> scratch) {
  return std::make_shared<CountsVerifier>(point, device, std::move(data), tolerance,
                                          std::move(scratch));
}

} // namespace gbench::histogram
