// The peer of launch-latency in scripts/bench: the plainest loops over the runtime API.
// Prints "name,metric,median-time" in seconds.

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <vector>

namespace {

constexpr int samples = 1000;
constexpr int launches = 100;

__global__ void empty() {}

void check(cudaError_t error) {
  if (error != cudaSuccess) {
    std::fprintf(stderr, "%s\n", cudaGetErrorString(error));
    std::exit(EXIT_FAILURE);
  }
}

double now() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

void report(const char* name, const char* metric, int divisor,
            const std::function<double()>& take) {
  std::vector<double> times(samples);
  std::generate_n(times.begin(), 10, take);
  std::generate(times.begin(), times.end(), take);
  std::sort(times.begin(), times.end());
  std::printf("%s,%s,%g\n", name, metric, times[samples / 2] / divisor);
}

void measure(const char* name, int divisor, cudaStream_t stream,
             const std::function<void()>& work) {
  cudaEvent_t start = nullptr;
  cudaEvent_t stop = nullptr;
  check(cudaEventCreate(&start));
  check(cudaEventCreate(&stop));
  for (const bool wait : {false, true}) {
    report(name, wait ? "sync" : "enqueue", divisor, [&] {
      const double begin = now();
      work();
      const double queued = now();
      check(cudaStreamSynchronize(stream));
      return (wait ? now() : queued) - begin;
    });
  }
  report(name, "event", divisor, [&] {
    float milliseconds = 0;
    check(cudaEventRecord(start, stream));
    work();
    check(cudaEventRecord(stop, stream));
    check(cudaEventSynchronize(stop));
    check(cudaEventElapsedTime(&milliseconds, start, stop));
    return milliseconds / 1e3;
  });
  check(cudaGetLastError());
}

} // namespace

int main() {
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  const auto single = [&] { empty<<<1, 1, 0, stream>>>(); };
  const auto batch = [&] {
    for (int launch = 0; launch < launches; ++launch) {
      single();
    }
  };
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t executable = nullptr;
  check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  batch();
  check(cudaStreamEndCapture(stream, &graph));
  check(cudaGraphInstantiate(&executable, graph));

  std::puts("name,metric,median-time");
  measure("kernel", 1, stream, single);
  measure("kernel-batch", launches, stream, batch);
  measure("graph", 1, stream, [&] { check(cudaGraphLaunch(executable, stream)); });
}
