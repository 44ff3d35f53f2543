#include "backends/cpu/perf_counter.hpp"

#include "base/text.hpp"
#include "gbench/errors.hpp"

#include <cerrno>
#include <charconv>
#include <cstring>
#include <linux/perf_event.h>
#include <map>
#include <sys/syscall.h>
#include <unistd.h>

namespace gbench {
namespace {

#define NAMED(name) {"PERF_" #name, PERF_##name}

const std::map<std::string, std::uint64_t>& names() {
  static const std::map<std::string, std::uint64_t> all{NAMED(TYPE_HARDWARE),
                                                        NAMED(TYPE_SOFTWARE),
                                                        NAMED(TYPE_HW_CACHE),
                                                        NAMED(TYPE_RAW),
                                                        NAMED(COUNT_HW_CPU_CYCLES),
                                                        NAMED(COUNT_HW_INSTRUCTIONS),
                                                        NAMED(COUNT_HW_CACHE_REFERENCES),
                                                        NAMED(COUNT_HW_CACHE_MISSES),
                                                        NAMED(COUNT_HW_BRANCH_INSTRUCTIONS),
                                                        NAMED(COUNT_HW_BRANCH_MISSES),
                                                        NAMED(COUNT_HW_BUS_CYCLES),
                                                        NAMED(COUNT_HW_STALLED_CYCLES_FRONTEND),
                                                        NAMED(COUNT_HW_STALLED_CYCLES_BACKEND),
                                                        NAMED(COUNT_HW_REF_CPU_CYCLES),
                                                        NAMED(COUNT_SW_CPU_CLOCK),
                                                        NAMED(COUNT_SW_TASK_CLOCK),
                                                        NAMED(COUNT_SW_PAGE_FAULTS),
                                                        NAMED(COUNT_SW_CONTEXT_SWITCHES),
                                                        NAMED(COUNT_SW_CPU_MIGRATIONS),
                                                        NAMED(COUNT_SW_PAGE_FAULTS_MIN),
                                                        NAMED(COUNT_SW_PAGE_FAULTS_MAJ),
                                                        NAMED(COUNT_HW_CACHE_L1D),
                                                        NAMED(COUNT_HW_CACHE_L1I),
                                                        NAMED(COUNT_HW_CACHE_LL),
                                                        NAMED(COUNT_HW_CACHE_DTLB),
                                                        NAMED(COUNT_HW_CACHE_ITLB),
                                                        NAMED(COUNT_HW_CACHE_BPU),
                                                        NAMED(COUNT_HW_CACHE_NODE),
                                                        NAMED(COUNT_HW_CACHE_OP_READ),
                                                        NAMED(COUNT_HW_CACHE_OP_WRITE),
                                                        NAMED(COUNT_HW_CACHE_OP_PREFETCH),
                                                        NAMED(COUNT_HW_CACHE_RESULT_ACCESS),
                                                        NAMED(COUNT_HW_CACHE_RESULT_MISS)};
  return all;
}

std::uint64_t parse_word(const std::string& word, const std::string& whole) {
  Names known;
  for (const auto& [name, number] : names()) {
    if (lower(name) == lower(word)) {
      return number;
    }
    known.push_back(name);
  }
  const bool hexadecimal = lower(word).starts_with("0x");
  const char* end = word.data() + word.size();
  std::uint64_t number = 0;
  const auto parsed =
      std::from_chars(word.data() + (hexadecimal ? 2 : 0), end, number, hexadecimal ? 16 : 10);
  if (parsed.ec != std::errc{} || parsed.ptr != end) {
    const std::string guess = nearest(word, known);
    throw InvalidPoint("--perf-counter {}: '{}' is no number or name of perf_event_open(2){}",
                       whole, word, guess.empty() ? "" : fmt::format("; did you mean {}?", guess));
  }
  return number;
}

std::uint64_t parse_part(const std::string& whole, std::size_t part) {
  std::string text = whole;
  std::erase_if(text, [](char letter) { return letter == ' ' || letter == '(' || letter == ')'; });
  const Names parts = split(text, ':');
  if (parts.size() != 2) {
    throw InvalidPoint("--perf-counter {}: write TYPE:CONFIG, such as "
                       "PERF_TYPE_HARDWARE:PERF_COUNT_HW_CACHE_MISSES",
                       whole);
  }
  std::uint64_t bits = 0;
  for (const std::string& term : split(parts[part], '|')) {
    const std::size_t shift = term.find("<<");
    const std::uint64_t places =
        shift == std::string::npos ? 0 : parse_word(term.substr(shift + 2), whole);
    if (places >= 64) {
      throw InvalidPoint("--perf-counter {}: a shift is less than 64", whole);
    }
    bits |= parse_word(term.substr(0, shift), whole) << places;
  }
  return bits;
}

/// Such an event would always count 0 in user space.
bool happens_in_kernel(const PerfEvent& event) {
  constexpr std::uint64_t cgroup_switches = 11; // headers before Linux 5.13 lack its name
  return event.type == PERF_TYPE_TRACEPOINT ||
         (event.type == PERF_TYPE_SOFTWARE &&
          (event.config == PERF_COUNT_SW_CONTEXT_SWITCHES ||
           event.config == PERF_COUNT_SW_CPU_MIGRATIONS || event.config == cgroup_switches));
}

} // namespace

PerfEvent::PerfEvent(const std::string& text)
    : type(parse_part(text, 0)), config(parse_part(text, 1)) {
  if (type > UINT32_MAX) {
    throw InvalidPoint("--perf-counter {}: a type has 32 bits", text);
  }
}

PerfCounter::PerfCounter(const PerfEvent& event, const Team& team) {
  std::vector<pid_t> threads(static_cast<std::size_t>(team.size()));
  // glibc has had a function gettid only since 2.30.
  team.run([&](int thread) {
    threads[static_cast<std::size_t>(thread)] = static_cast<pid_t>(syscall(SYS_gettid));
  });
  perf_event_attr attributes{};
  attributes.size = sizeof attributes;
  attributes.type = static_cast<std::uint32_t>(event.type);
  attributes.config = event.config;
  const bool in_kernel = happens_in_kernel(event);
  attributes.exclude_kernel = !in_kernel;
  attributes.exclude_hv = 1;
  // A counter that had to take turns with others would count only a part. This one fails instead.
  attributes.pinned = 1;
  for (const pid_t thread : threads) {
    const auto descriptor = static_cast<int>(
        syscall(SYS_perf_event_open, &attributes, thread, -1, -1, PERF_FLAG_FD_CLOEXEC));
    if (descriptor < 0) {
      const bool forbidden = errno == EACCES || errno == EPERM;
      throw PointFailure(
          "--perf-counter: perf_event_open: {}; {}", std::strerror(errno),
          forbidden
              ? fmt::format("it needs kernel.perf_event_paranoid of {} or less", in_kernel ? 1 : 2)
              : "this CPU or virtual machine does not offer that event");
    }
    descriptors_.emplace_back(new int(descriptor), [](const int* held) {
      close(*held);
      delete held;
    });
  }
}

std::uint64_t PerfCounter::total() const {
  std::uint64_t sum = 0;
  for (const auto& descriptor : descriptors_) {
    std::uint64_t count = 0;
    if (const ssize_t bytes = read(*descriptor, &count, sizeof count); bytes != sizeof count) {
      throw PointFailure("--perf-counter: cannot read it: {}",
                         bytes < 0 ? std::strerror(errno)
                                   : "another program holds the CPU's counters");
    }
    sum += count;
  }
  return sum;
}

} // namespace gbench
