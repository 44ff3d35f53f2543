# Data flows one way: arguments, points, cases, samples, rows, writers.

gbench_layer(base
  SOURCES channel.cpp child_process.cpp console.cpp files.cpp fmt_library.cpp launcher.cpp
          options.cpp pcie_text.cpp peaks.cpp point.cpp process.cpp program.cpp shared_library.cpp
          signals.cpp text.cpp value.cpp
  LINKS ${CMAKE_DL_LIBS} Threads::Threads)
target_include_directories(gbench_base PUBLIC ../include)
target_link_libraries(gbench_base PUBLIC gbench_fmt_headers)
set_source_files_properties(base/fmt_library.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

gbench_layer(sweep SOURCES progression.cpp range.cpp scalar.cpp search.cpp sweep.cpp USES base)

gbench_layer(measure
  SOURCES burn.cpp engine.cpp sampling.cpp statistics.cpp stopping_rule.cpp stopwatch.cpp
          verification.cpp
  USES base)

gbench_layer(results
  SOURCES burn_summary.cpp burn_table.cpp column_choice.cpp csv.cpp grid_fit.cpp
          json.cpp layout.cpp levels.cpp output_files.cpp
          outputs.cpp page.cpp report.cpp roles.cpp row.cpp side_by_side.cpp sink.cpp spool.cpp
          table.cpp table_endings.cpp terminal_page.cpp
          nvbench/document.cpp nvbench/json.cpp nvbench/tables.cpp
  USES base
  LINKS nlohmann_json::nlohmann_json)

gbench_layer(analyze
  SOURCES aggregate.cpp frame.cpp frame_output.cpp glossary.cpp levels.cpp meaning.cpp merge.cpp
          outliers.cpp warnings.cpp whole_files.cpp
          compare/cases.cpp compare/comment.cpp compare/comparison.cpp compare/matching.cpp
          compare/output.cpp compare/records.cpp compare/verdict.cpp compare/wording.cpp
          history/history.cpp history/levels.cpp history/run_order.cpp history/trends.cpp
          noise/change.cpp noise/confidence.cpp noise/floor.cpp noise/observations.cpp
          plot/axes.cpp plot/chart.cpp plot/curves.cpp plot/gnuplot.cpp plot/labels.cpp
          plot/peaks.cpp plot/roles.cpp plot/roofline.cpp plot/scale.cpp
          query/arrange.cpp query/expression.cpp query/filter.cpp query/pattern.cpp query/tokens.cpp
          read/builder.cpp read/csv.cpp read/csv_parser.cpp read/declarations.cpp read/input.cpp
          read/json.cpp read/json_rows.cpp read/nvbench.cpp read/nvbench_csv.cpp read/reader.cpp
          read/sbench.cpp
          report/html_page.cpp report/report.cpp report/slow_hosts.cpp report/summary.cpp
          report/svg.cpp
  USES results
  LINKS gbench_boost_math nlohmann_json::nlohmann_json)
set_source_files_properties(analyze/noise/confidence.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
# These see every cell of a file.
set_source_files_properties(analyze/frame.cpp analyze/read/builder.cpp analyze/read/csv.cpp
                            analyze/read/csv_parser.cpp analyze/read/json.cpp
                            analyze/read/json_rows.cpp
                            PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O2>
                                       SKIP_PRECOMPILE_HEADERS ON)

# A new benchmark needs no line here.
file(GLOB_RECURSE benchmark_files CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}/benchmarks"
     benchmarks/*.cpp)
gbench_layer(benchmarks SOURCES ${benchmark_files} USES base)
target_include_directories(gbench_benchmarks PRIVATE ../kernels)
# The files of a family reuse each other's private names, and each family has its own namespace. So
# a unity build joins the first files of all families, then their second files, and so on.
set_target_properties(gbench_benchmarks PROPERTIES UNITY_BUILD_MODE GROUP)
foreach(file IN LISTS benchmark_files)
  cmake_path(GET file PARENT_PATH family)
  string(APPEND place_in_${family} "i")
  string(LENGTH "${place_in_${family}}" place)
  set_source_files_properties(benchmarks/${file} PROPERTIES UNITY_GROUP ${place})
endforeach()

gbench_layer(backends
  SOURCES machine.cpp profiler_range.cpp
          compile/cache_folder.cpp compile/compiler.cpp compile/elf.cpp compile/entry_points.cpp
          compile/images.cpp compile/inputs.cpp compile/kernel_cache.cpp compile/sources.cpp
          cpu/arm_model.cpp cpu/cgroup.cpp cpu/cpu_conditions.cpp
          cpu/cpu_backend.cpp cpu/cpu_stopwatch.cpp cpu/host_memory.cpp cpu/numa.cpp
          cpu/perf_counter.cpp cpu/processor.cpp cpu/team.cpp cpu/topology.cpp
          gpu/gpu_backend.cpp gpu/gpu_conditions.cpp gpu/gpu_stopwatch.cpp gpu/pcie.cpp
          gpu/telemetry.cpp
          python/interpreter.cpp python/python_backend.cpp python/python_device.cpp
  USES measure
  LINKS gbench_hwloc gbench_xxhash nlohmann_json::nlohmann_json)
target_include_directories(gbench_backends PRIVATE ../kernels)

file(GLOB_RECURSE kernel_files CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/kernels/*")
add_custom_command(
  OUTPUT embedded_kernels.cpp
  COMMAND "${CMAKE_COMMAND}" "-DKERNELS=${PROJECT_SOURCE_DIR}/kernels" -DOUTPUT=embedded_kernels.cpp
          -P "${PROJECT_SOURCE_DIR}/cmake/embed_kernels.cmake"
  DEPENDS ${kernel_files} ../cmake/embed_kernels.cmake
  VERBATIM)
target_sources(gbench_backends PRIVATE embedded_kernels.cpp)
set_source_files_properties(embedded_kernels.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

gbench_layer(own_kernel
  SOURCES array.cpp array_file.cpp benchmark.cpp consistency.cpp defaults.cpp element_type.cpp
          expression.cpp functions.cpp instance.cpp kernel_file.cpp launcher_probe.cpp
          line_reader.cpp number.cpp
          operators.cpp option_line.cpp problem_data.cpp program_text.cpp programs.cpp reference.cpp
          source_lines.cpp source_view.cpp tolerance.cpp verifier.cpp workspace.cpp
  USES backends benchmarks sweep)
target_include_directories(gbench_own_kernel PUBLIC ../kernels)

gbench_layer(run
  SOURCES compilation.cpp context.cpp counters.cpp execution.cpp execution_order.cpp job.cpp
          kept_rows.cpp option_notes.cpp
          preparation.cpp progress.cpp recorder.cpp rows.cpp runner.cpp schema.cpp steps.cpp
          sweep_files.cpp telemetry_columns.cpp tuner.cpp tuning_space.cpp version.cpp
          workers/burn_measurement.cpp workers/case_measurement.cpp workers/conditions.cpp
          workers/messages.cpp workers/server.cpp workers/worker.cpp workers/workers.cpp
  USES backends results sweep
  LINKS nlohmann_json::nlohmann_json)
set_source_files_properties(run/version.cpp PROPERTIES
                            COMPILE_DEFINITIONS "GBENCH_VERSION=\"${PROJECT_VERSION}\"")

gbench_layer(suite SOURCES suites.cpp USES backends)

gbench_layer(check
  SOURCES baseline.cpp cells.cpp columns.cpp figures.cpp gpu_survey.cpp health_verdicts.cpp
          host_links.cpp judge.cpp limits.cpp measurement.cpp output.cpp peer_link.cpp
          rate_verdicts.cpp record.cpp row_reader.cpp saved_nodes.cpp schedule.cpp tests.cpp
          verdict.cpp
  USES analyze run
  LINKS nlohmann_json::nlohmann_json)

gbench_layer(cli
  SOURCES analysis.cpp arguments.cpp burn_request.cpp check_command.cpp cli.cpp commands.cpp
          compare_command.cpp completion.cpp
          destinations.cpp earlier_run.cpp fleet_commands.cpp help.cpp history_command.cpp kernel_command.cpp manual.cpp
          option_text.cpp plot_command.cpp printed_tables.cpp reference.cpp run_options.cpp suite_command.cpp
          table_commands.cpp tree.cpp
  USES analyze benchmarks check own_kernel run suite
  LINKS CLI11::CLI11)

# Vendors' libraries are not linked but loaded on first use, from the run path or the system's.
if(CUDAToolkit_FOUND)
  cmake_path(GET CUDAToolkit_BIN_DIR PARENT_PATH cuda_root)
  target_sources(gbench_backends PRIVATE backends/cuda/cuda_backend.cpp
                 backends/cuda/cuda_runtime.cpp backends/cuda/driver.cpp backends/cuda/nvrtc.cpp
                 backends/cuda/targets.cpp backends/cuda/toolkits.cpp)
  target_compile_definitions(gbench_backends PRIVATE "GBENCH_CUDA_ROOT=\"${cuda_root}\"")
  target_include_directories(gbench_backends SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
  target_link_options(gbench_backends INTERFACE "LINKER:-rpath,${CUDAToolkit_LIBRARY_DIR}")
  target_sources(gbench_backends PRIVATE backends/cuda/nvml.cpp backends/cuda/nvml_health.cpp
                 backends/cuda/nvml_library.cpp)
  target_include_directories(gbench_backends SYSTEM PRIVATE "${NVML_INCLUDE_DIR}")
  foreach(library IN ITEMS cublas cupti)
    string(TOUPPER "${library}_INCLUDE_DIR" headers)
    if(${headers})
      target_sources(gbench_backends PRIVATE backends/cuda/${library}.cpp)
      target_include_directories(gbench_backends SYSTEM PRIVATE "${${headers}}")
    else()
      target_sources(gbench_backends PRIVATE backends/cuda/${library}_absent.cpp)
      message(STATUS "The CUDA Toolkit has no headers for ${library}, so gbench goes without it")
    endif()
  endforeach()
else()
  target_sources(gbench_backends PRIVATE backends/cuda/nvml_absent.cpp)
endif()

if(GBENCH_HIP_FOUND)
  cmake_path(GET HIP_INCLUDE_DIR PARENT_PATH rocm_root)
  cmake_path(GET HIP_LIBRARY PARENT_PATH rocm_library_dir)
  set(hip_sources backends/hip/api.cpp backends/hip/hip_backend.cpp backends/hip/hip_runtime.cpp
                  backends/hip/hiprtc.cpp backends/hip/platform.cpp)
  target_sources(gbench_backends PRIVATE ${hip_sources})
  # The test of HIP on NVIDIA replaces these when it links, so no other file may share their objects.
  set_source_files_properties(${hip_sources} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  target_compile_definitions(gbench_backends PRIVATE "GBENCH_ROCM_ROOT=\"${rocm_root}\""
                             __HIP_PLATFORM_AMD__)
  target_include_directories(gbench_backends SYSTEM PRIVATE "${HIP_INCLUDE_DIR}")
  if(NOT rocm_library_dir IN_LIST CMAKE_CXX_IMPLICIT_LINK_DIRECTORIES)
    target_link_options(gbench_backends INTERFACE "LINKER:-rpath,${rocm_library_dir}")
  endif()
  message(STATUS "HIP back end: ${rocm_root}")
endif()

add_executable(gbench main.cpp)
target_link_libraries(gbench PRIVATE gbench_cli)
set_target_properties(gbench PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")

include(../cmake/packaging.cmake)
