#include "emulator/scheduler.hpp"

#include "gbench/errors.hpp"

#include <boost/context/fiber.hpp>
#include <boost/context/pooled_fixedsize_stack.hpp>

#include <algorithm>
#include <cstring>
#include <span>
#include <vector>

namespace gbench::test {
namespace {

namespace context = boost::context;

enum class State : std::uint8_t { ready, at_warp, at_barrier, ended };

struct Thread {
  EmulatedIndex index{};
  context::fiber fibre;
  context::fiber scheduler;
  State state = State::ready;
  unsigned long long offered = 0;
};

Thread* running = nullptr;
/// Of the one warp that is running.
std::array<unsigned long long, 64> gathered{};

void suspend(State state) {
  Thread& thread = *running;
  thread.state = state;
  thread.scheduler = std::move(thread.scheduler).resume();
}

const unsigned long long* gather_from_warp(unsigned long long own) {
  running->offered = own;
  suspend(State::at_warp);
  return gathered.data();
}

EmulatedIndex unflatten(std::size_t position, const Extent& extent) {
  return {static_cast<unsigned>(position % extent[0]),
          static_cast<unsigned>(position / extent[0] % extent[1]),
          static_cast<unsigned>(position / extent[0] / extent[1])};
}

std::size_t volume(const Extent& extent) {
  return std::size_t{extent[0]} * extent[1] * extent[2];
}

class Block {
public:
  Block(const Shape& shape, const Schedule& schedule, EmulatedThread& current,
        const std::function<void()>& kernel)
      : schedule_(schedule), current_(current), threads_(volume(shape.block)) {
    static const context::pooled_fixedsize_stack stacks(std::size_t{128} * 1024);
    for (Thread& thread : threads_) {
      thread.index = unflatten(static_cast<std::size_t>(&thread - threads_.data()), shape.block);
      thread.fibre = {std::allocator_arg, context::pooled_fixedsize_stack(stacks),
                      [&](context::fiber&& scheduler) {
                        thread.scheduler = std::move(scheduler);
                        kernel();
                        thread.state = State::ended;
                        return std::move(thread.scheduler);
                      }};
    }
  }

  void run() {
    const std::size_t warps = (threads_.size() + schedule_.warp_size - 1) / schedule_.warp_size;
    do {
      for (std::size_t turn = 0; turn < warps; ++turn) {
        const std::size_t first = in_order(turn, warps) * schedule_.warp_size;
        run_warp(std::span(threads_).subspan(first).first(
            std::min<std::size_t>(schedule_.warp_size, threads_.size() - first)));
      }
    } while (release(threads_, State::at_barrier));
  }

private:
  [[nodiscard]] std::size_t in_order(std::size_t turn, std::size_t count) const {
    return schedule_.reversed ? count - 1 - turn : turn;
  }

  void run_warp(std::span<Thread> lanes) {
    do {
      for (std::size_t turn = 0; turn < lanes.size(); ++turn) {
        const std::size_t lane = in_order(turn, lanes.size());
        running = &lanes[lane];
        if (running->state == State::ready) {
          current_.thread = running->index;
          current_.lane = static_cast<unsigned>(lane);
          running->fibre = std::move(running->fibre).resume();
        }
      }
      gathered.fill(0);
      std::ranges::transform(lanes, gathered.begin(), [](const Thread& lane) {
        return lane.state == State::at_warp ? lane.offered : 0;
      });
    } while (release(lanes, State::at_warp));
  }

  /// Lets the threads go on that wait in `state`, if there are any. All others must have ended.
  static bool release(std::span<Thread> threads, State state) {
    const auto waiting = std::ranges::count(threads, state, &Thread::state);
    if (waiting > 0 && waiting + std::ranges::count(threads, State::ended, &Thread::state) !=
                           std::ssize(threads)) {
      throw PointFailure("only part of a warp takes part in a shuffle or ballot");
    }
    for (Thread& thread : threads) {
      thread.state = thread.state == state ? State::ready : thread.state;
    }
    return waiting > 0;
  }

  const Schedule& schedule_;
  EmulatedThread& current_;
  std::vector<Thread> threads_;
};

} // namespace

void run_grid(const Shape& shape, const Schedule& schedule, EmulatedThread& current,
              std::span<std::byte> shared_memory, const std::function<void()>& kernel) {
  current.block_size = {shape.block[0], shape.block[1], shape.block[2]};
  current.grid_size = {shape.grid[0], shape.grid[1], shape.grid[2]};
  current.wait_for_block = [] { suspend(State::at_barrier); };
  current.gather_from_warp = gather_from_warp;
  const std::string guard(4096, '\xFF');
  std::string dynamic(shape.shared_bytes + guard.size(), '\0');
  current.dynamic_shared = dynamic.data();
  const std::size_t blocks = volume(shape.grid);
  for (std::size_t turn = 0; turn < blocks; ++turn) {
    current.block = unflatten(schedule.reversed ? blocks - 1 - turn : turn, shape.grid);
    // What the block before left there can make a read that comes too early look right.
    std::memset(shared_memory.data(), 0xFF, shared_memory.size());
    std::memset(dynamic.data(), 0xFF, dynamic.size());
    Block(shape, schedule, current, kernel).run();
    if (!dynamic.ends_with(guard)) {
      throw PointFailure("a block wrote past its shared memory");
    }
  }
}

} // namespace gbench::test
