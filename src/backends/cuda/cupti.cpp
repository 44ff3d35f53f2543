#include "backends/cuda/cupti.hpp"

#include "backends/cuda/toolkits.hpp"

#include <cupti_profiler_host.h>
#include <cupti_profiler_target.h>
#include <cupti_range_profiler.h>
#include <cupti_target.h>

#include <algorithm>

#define CUPTI_FUNCTION(function) GBENCH_SYMBOL(cupti(), function)
#define CUPTI_CALL(function, parameters)                                                           \
  check_cupti(CUPTI_FUNCTION(function)(&(parameters)), #function)
/// Declares the struct that a call takes, with its size filled in and the rest zero.
#define CUPTI_PARAMETERS(name, Call)                                                               \
  CUpti_##Call##_Params name{};                                                                    \
  (name).structSize = CUpti_##Call##_Params_STRUCT_SIZE

namespace gbench::cuda {
namespace {

/// The most kernels that one launch may have.
constexpr std::size_t most_kernels = 256;
/// This is far more than any list of metrics needs.
constexpr int most_passes = 200;

/// CUPTI asks the loader for its helpers by their names alone, which finds them outside the
/// loader's folders only if they are loaded already.
SharedLibrary load_cupti() {
  SharedLibrary library = load_toolkit_library("libcupti");
  const fs::path folder =
      fs::path(library_file_of(library.symbol<const void*>("cuptiGetVersion"))).parent_path();
  for (const char* name : {"libnvperf_host.so", "libnvperf_target.so"}) {
    if (std::error_code unreadable; fs::exists(folder / name, unreadable)) {
      const SharedLibrary helper(folder / name);
    }
  }
  return library;
}

const SharedLibrary& cupti() {
  try {
    static const SharedLibrary library = load_cupti();
    return library;
  } catch (const PointFailure& error) {
    throw NoCounters("{}", error.what());
  }
}

void check_cupti(CUptiResult result, const char* call) {
  switch (result) {
  case CUPTI_SUCCESS:
    return;
  case CUPTI_ERROR_INSUFFICIENT_PRIVILEGES:
    throw NoCounters("this user may not read them (ERR_NVGPUCTRPERM); run as root, or have the "
                     "driver loaded with NVreg_RestrictProfilingToAdminUsers=0");
  case CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED:
  case CUPTI_ERROR_HARDWARE_BUSY:
    throw NoCounters("another profiler holds them; run without Nsight, and pause DCGM's with "
                     "`dcgmi profile --pause`");
  default:
    const char* text = "an unknown error";
    CUPTI_FUNCTION(cuptiGetResultString)(result, &text);
    throw NoCounters(
        "{} gives {}; counters need a Turing GPU or later that no other profiler uses, "
        "and a CUPTI that the driver supports",
        call, text);
  }
}

/// The profiler is not left initialized while samples are taken.
class ProfilerSession {
public:
  ProfilerSession() {
    CUPTI_PARAMETERS(start, Profiler_Initialize);
    CUPTI_CALL(cuptiProfilerInitialize, start);
  }
  ProfilerSession(const ProfilerSession&) = delete;
  ProfilerSession& operator=(const ProfilerSession&) = delete;
  ~ProfilerSession() {
    CUPTI_PARAMETERS(end, Profiler_DeInitialize);
    end_(&end);
  }

private:
  decltype(&cuptiProfilerDeInitialize) end_ = CUPTI_FUNCTION(cuptiProfilerDeInitialize);
};

class CuptiReader : public CounterReader {
public:
  CuptiReader(int id, CUcontext context, Names metrics)
      : context_(context), metrics_(std::move(metrics)) {
    const ProfilerSession session;
    std::ranges::transform(metrics_, std::back_inserter(names_),
                           [](const std::string& name) { return name.c_str(); });
    // Metrics that are added together share their passes.
    if (!open_host(id, names_)) {
      const auto unknown =
          std::ranges::find_if(names_, [&](const char* name) { return !open_host(id, {name}); });
      throw UsageError("this GPU has no metric {}; `ncu --query-metrics-mode all` lists the whole "
                       "names, such as sm__cycles_elapsed.avg",
                       unknown != names_.end() ? *unknown : "of those together");
    }
    CUPTI_PARAMETERS(size, Profiler_Host_GetConfigImageSize);
    size.pHostObject = host_.get();
    CUPTI_CALL(cuptiProfilerHostGetConfigImageSize, size);
    schedule_.resize(size.configImageSize);
    CUPTI_PARAMETERS(image, Profiler_Host_GetConfigImage);
    image.pHostObject = host_.get();
    image.configImageSize = schedule_.size();
    image.pConfigImage = schedule_.data();
    CUPTI_CALL(cuptiProfilerHostGetConfigImage, image);
  }

  std::vector<KernelCounts> read(const Replay& replay) override {
    const ProfilerSession session;
    const Profiler profiler = enable_profiler();
    configure(profiler.get());
    bool is_done = false;
    for (int pass = 0; !is_done; ++pass) {
      if (pass == most_passes) {
        throw NoCounters("CUPTI has not finished after {} passes, as if the launch had no kernel",
                         most_passes);
      }
      replay.before();
      is_done = count_pass(profiler.get(), replay.launch);
      replay.after();
    }
    CUPTI_PARAMETERS(decode, RangeProfiler_DecodeData);
    decode.pRangeProfilerObject = profiler.get();
    CUPTI_CALL(cuptiRangeProfilerDecodeData, decode);
    if (decode.numOfRangeDropped > 0) {
      throw NoCounters("a launch starts more than {} kernels; profile it with ncu and --profile",
                       most_kernels);
    }
    return evaluate();
  }

private:
  using Profiler = std::shared_ptr<CUpti_RangeProfiler_Object>;

  /// Says whether the GPU has the metrics. After a refusal, that host object is of no more use.
  bool open_host(int id, std::vector<const char*> metrics) {
    CUPTI_PARAMETERS(chip, Device_GetChipName);
    chip.deviceIndex = static_cast<std::size_t>(id);
    CUPTI_CALL(cuptiDeviceGetChipName, chip);
    CUPTI_PARAMETERS(available, Profiler_GetCounterAvailability);
    available.ctx = context_;
    CUPTI_CALL(cuptiProfilerGetCounterAvailability, available);
    availability_.resize(available.counterAvailabilityImageSize);
    available.pCounterAvailabilityImage = availability_.data();
    CUPTI_CALL(cuptiProfilerGetCounterAvailability, available);
    CUPTI_PARAMETERS(open, Profiler_Host_Initialize);
    open.profilerType = CUPTI_PROFILER_TYPE_RANGE_PROFILER;
    open.pChipName = chip.pChipName;
    open.pCounterAvailabilityImage = availability_.data();
    CUPTI_CALL(cuptiProfilerHostInitialize, open);
    host_.reset(open.pHostObject, [](CUpti_Profiler_Host_Object* host) {
      CUPTI_PARAMETERS(close, Profiler_Host_Deinitialize);
      close.pHostObject = host;
      CUPTI_FUNCTION(cuptiProfilerHostDeinitialize)(&close);
    });
    CUPTI_PARAMETERS(add, Profiler_Host_ConfigAddMetrics);
    add.pHostObject = host_.get();
    add.ppMetricNames = metrics.data();
    add.numMetrics = metrics.size();
    return CUPTI_FUNCTION(cuptiProfilerHostConfigAddMetrics)(&add) == CUPTI_SUCCESS;
  }

  [[nodiscard]] Profiler enable_profiler() const {
    CUPTI_PARAMETERS(enable, RangeProfiler_Enable);
    enable.ctx = context_;
    CUPTI_CALL(cuptiRangeProfilerEnable, enable);
    return {enable.pRangeProfilerObject, [](CUpti_RangeProfiler_Object* profiler) {
              CUPTI_PARAMETERS(disable, RangeProfiler_Disable);
              disable.pRangeProfilerObject = profiler;
              CUPTI_FUNCTION(cuptiRangeProfilerDisable)(&disable);
            }};
  }

  void configure(CUpti_RangeProfiler_Object* profiler) {
    CUPTI_PARAMETERS(size, RangeProfiler_GetCounterDataSize);
    size.pRangeProfilerObject = profiler;
    size.pMetricNames = names_.data();
    size.numMetrics = names_.size();
    size.maxNumOfRanges = most_kernels;
    size.maxNumRangeTreeNodes = most_kernels;
    CUPTI_CALL(cuptiRangeProfilerGetCounterDataSize, size);
    counts_.assign(size.counterDataSize, 0);
    CUPTI_PARAMETERS(image, RangeProfiler_CounterDataImage_Initialize);
    image.pRangeProfilerObject = profiler;
    image.counterDataSize = counts_.size();
    image.pCounterData = counts_.data();
    CUPTI_CALL(cuptiRangeProfilerCounterDataImageInitialize, image);
    CUPTI_PARAMETERS(settings, RangeProfiler_SetConfig);
    settings.pRangeProfilerObject = profiler;
    settings.configSize = schedule_.size();
    settings.pConfig = schedule_.data();
    settings.counterDataImageSize = counts_.size();
    settings.pCounterDataImage = counts_.data();
    // A range for each kernel leaves out the gaps between launches, as Nsight Compute does. gbench
    // replays the launch itself, since CUPTI's replay would not restore the caches.
    settings.range = CUPTI_AutoRange;
    settings.replayMode = CUPTI_UserReplay;
    settings.maxRangesPerPass = most_kernels;
    settings.numNestingLevels = 1;
    settings.minNestingLevel = 1;
    settings.targetNestingLevel = 1;
    CUPTI_CALL(cuptiRangeProfilerSetConfig, settings);
  }

  /// Says whether this was the last pass.
  static bool count_pass(CUpti_RangeProfiler_Object* profiler,
                         const std::function<void()>& launch) {
    CUPTI_PARAMETERS(start, RangeProfiler_Start);
    start.pRangeProfilerObject = profiler;
    CUPTI_CALL(cuptiRangeProfilerStart, start);
    launch();
    CUPTI_PARAMETERS(stop, RangeProfiler_Stop);
    stop.pRangeProfilerObject = profiler;
    CUPTI_CALL(cuptiRangeProfilerStop, stop);
    return stop.isAllPassSubmitted != 0;
  }

  std::vector<KernelCounts> evaluate() {
    CUPTI_PARAMETERS(content, RangeProfiler_GetCounterDataInfo);
    content.pCounterDataImage = counts_.data();
    content.counterDataImageSize = counts_.size();
    CUPTI_CALL(cuptiRangeProfilerGetCounterDataInfo, content);
    std::vector<KernelCounts> kernels(content.numTotalRanges, KernelCounts(names_.size()));
    for (std::size_t kernel = 0; kernel < kernels.size(); ++kernel) {
      CUPTI_PARAMETERS(values, Profiler_Host_EvaluateToGpuValues);
      values.pHostObject = host_.get();
      values.pCounterDataImage = counts_.data();
      values.counterDataImageSize = counts_.size();
      values.rangeIndex = kernel;
      values.ppMetricNames = names_.data();
      values.numMetrics = names_.size();
      values.pMetricValues = kernels[kernel].data();
      CUPTI_CALL(cuptiProfilerHostEvaluateToGpuValues, values);
    }
    return kernels;
  }

  CUcontext context_;
  const Names metrics_;
  std::vector<const char*> names_;
  std::vector<std::uint8_t> availability_;
  std::shared_ptr<CUpti_Profiler_Host_Object> host_;
  /// Which counters each pass reads.
  std::vector<std::uint8_t> schedule_;
  std::vector<std::uint8_t> counts_;
};

} // namespace

std::unique_ptr<CounterReader> make_cupti_reader(int id, CUcontext context, const Names& metrics) {
  try {
    return std::make_unique<CuptiReader>(id, context, metrics);
  } catch (const PointFailure& missing_function) {
    throw NoCounters("{}; CUPTI must be of CUDA 12.6 or later", missing_function.what());
  }
}

} // namespace gbench::cuda
