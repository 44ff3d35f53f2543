add_library(gbench_parser_properties STATIC parsers/fuzz.cpp parsers/properties.cpp)
target_include_directories(gbench_parser_properties PUBLIC .)
target_compile_definitions(gbench_parser_properties PUBLIC "GBENCH_SOURCE_DIR=\"${PROJECT_SOURCE_DIR}\"")
target_link_libraries(gbench_parser_properties PUBLIC gbench_cli)
if(GBENCH_SANITIZE)
  foreach(parser IN ITEMS ranges filters results npy kernels)
    add_executable(fuzz_${parser} $<TARGET_OBJECTS:gbench_parser_properties>)
    target_link_libraries(fuzz_${parser} PRIVATE gbench_cli -fsanitize=fuzzer)
  endforeach()
endif()

add_executable(gbench_variant variant/main.cpp variant/own_benchmarks.cpp)
target_include_directories(gbench_variant PRIVATE .)
target_link_libraries(gbench_variant PRIVATE gbench_cli)

add_executable(gbench_tests
  analysis/compare_test.cpp analysis/declarations_test.cpp analysis/fleet_test.cpp
  analysis/format_test.cpp analysis/history_test.cpp analysis/plot_test.cpp analysis/print_test.cpp
  analysis/reader_test.cpp analysis/simulation_test.cpp analysis/nvbench_test.cpp
  analysis/warnings_test.cpp analysis/whole_files_test.cpp
  verdicts/burn_test.cpp verdicts/saved_test.cpp
  commands/command_line_test.cpp commands/compiling_test.cpp commands/kernel_dir_test.cpp
  commands/conditions_test.cpp
  commands/launch_test.cpp commands/outputs_test.cpp commands/reference_test.cpp
  commands/stream_test.cpp commands/suite_test.cpp commands/terminal_test.cpp
  commands/tune_test.cpp
  compiling/cache_key_test.cpp compiling/edited_kernels_test.cpp compiling/hanging_test.cpp
  gpu/device_test.cpp gpu/drivers_test.cpp gpu/toolchains_test.cpp
  histogram/checks.cpp histogram/cpu_test.cpp histogram/device_test.cpp
  node/cpu_test.cpp node/roofline_test.cpp
  own_kernel/gpu_test.cpp own_kernel/lines_test.cpp own_kernel/results_test.cpp
  own_kernel/verdicts_test.cpp
  parsers/properties_test.cpp
  python/frameworks_test.cpp
  stencils/cpu_test.cpp stencils/device_test.cpp stencils/properties.cpp
  stencils/unstructured_test.cpp
  support/run.cpp
  commands/notes_test.cpp survival/output_files_test.cpp unit/launcher_test.cpp
  survival/leaks_test.cpp survival/limits_test.cpp survival/mishaps_test.cpp
  survival/resume_test.cpp survival/workers_test.cpp
  unit/backends_test.cpp unit/engine_test.cpp unit/results_test.cpp unit/sweep_test.cpp
  unit/verification_test.cpp)
target_link_libraries(gbench_tests PRIVATE gbench_parser_properties nlohmann_json::nlohmann_json)
# The tests' time goes into the commands that they start, so they are built for a quick build.
target_compile_options(gbench_tests PRIVATE -O0)
target_precompile_headers(gbench_tests PRIVATE ${GBENCH_COMMON_HEADERS} support/catch.hpp)
add_dependencies(gbench_tests gbench gbench_variant)
if(Catch2_VERSION MATCHES "^2")
  target_sources(gbench_tests PRIVATE support/catch_main.cpp)
  set_source_files_properties(support/catch_main.cpp PROPERTIES
                              SKIP_PRECOMPILE_HEADERS ON SKIP_UNITY_BUILD_INCLUSION ON)
  target_link_libraries(gbench_tests PRIVATE Catch2::Catch2)
else()
  target_link_libraries(gbench_tests PRIVATE Catch2::Catch2WithMain)
endif()

set(Boost_USE_STATIC_LIBS ON)
find_package(Boost CONFIG QUIET COMPONENTS context)
if(TARGET Boost::context)
  set(BOOST_CONTEXT_FOUND ON)
  add_library(gbench_emulator STATIC emulator/emulator.cpp emulator/libraries.cpp
              emulator/node_model.cpp emulator/scheduler.cpp)
  target_compile_definitions(gbench_emulator PUBLIC GBENCH_EMULATOR
                             PRIVATE "GBENCH_SOURCE_DIR=\"${PROJECT_SOURCE_DIR}\"")
  target_include_directories(gbench_emulator PRIVATE . ../kernels)
  target_link_libraries(gbench_emulator PRIVATE gbench_cli Boost::context)
  target_link_libraries(gbench_variant PRIVATE gbench_emulator)
  target_link_libraries(gbench_tests PRIVATE gbench_emulator)
  target_sources(gbench_tests PRIVATE
                 emulator/emulator_test.cpp emulator/workers_test.cpp commands/cluster_test.cpp
                 histogram/emulator_test.cpp node/emulator_test.cpp own_kernel/emulator_test.cpp
                 stencils/emulator_test.cpp verdicts/planted_test.cpp verdicts/telemetry_test.cpp)
  if(GBENCH_SANITIZE)
    # The fibres' frames would fill ASan's stand-in stack, which it then searches at every call.
    set_source_files_properties(emulator/scheduler.cpp PROPERTIES COMPILE_OPTIONS -fno-sanitize=all)
  endif()
endif()

if(CUDAToolkit_FOUND AND GBENCH_HIP_FOUND)
  set(hip "${PROJECT_SOURCE_DIR}/src/backends/hip")
  add_executable(gbench_hip_on_nvidia hip_on_nvidia/main.cpp hip_on_nvidia/platform.cpp
                 ${hip}/api.cpp ${hip}/hip_backend.cpp ${hip}/hip_runtime.cpp ${hip}/hiprtc.cpp)
  target_compile_definitions(gbench_hip_on_nvidia PRIVATE __HIP_PLATFORM_NVIDIA__ GBENCH_ROCM_ROOT=""
                             GBENCH_CUDA_HEADERS="${CUDAToolkit_BIN_DIR}/../include")
  target_compile_options(gbench_hip_on_nvidia PRIVATE
                         -include "${CMAKE_CURRENT_SOURCE_DIR}/hip_on_nvidia/cuda13.hpp")
  target_include_directories(gbench_hip_on_nvidia SYSTEM PRIVATE "${HIP_INCLUDE_DIR}")
  target_link_libraries(gbench_hip_on_nvidia PRIVATE
                        gbench_cli CUDA::cudart_static CUDA::cuda_driver CUDA::nvrtc)
  # The driver's stub must not end up on the run path.
  set_target_properties(gbench_hip_on_nvidia PROPERTIES SKIP_BUILD_RPATH ON)
endif()

# gbench_test(NAME TAGS [IF conditions...] [ON backend] [ENVIRONMENT settings...] [COMMAND words...])
# Runs the Catch2 tests with those tags, or the command. It is reported as skipped if a condition is
# false, or if there is no device of the back end.
function(gbench_test name tags)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "ON" "IF;ENVIRONMENT;COMMAND")
  set(command $<TARGET_FILE:gbench_tests> "${tags}")
  if(arg_COMMAND)
    set(command ${arg_COMMAND})
  endif()
  if(arg_ON)
    list(PREPEND command "${CMAKE_CURRENT_SOURCE_DIR}/gpu/needs" $<TARGET_FILE:gbench> "${arg_ON}")
  endif()
  foreach(condition IN LISTS arg_IF)
    if(NOT ${condition})
      set(command sh -c "echo 'skipped: ${condition} is false' && exit 77")
    endif()
  endforeach()
  add_test(NAME ${name} COMMAND ${command})
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 1200
                       ENVIRONMENT "${arg_ENVIRONMENT}")
  if(arg_ON)
    set_tests_properties(${name} PROPERTIES LABELS gpu RESOURCE_LOCK gpu)
  endif()
endfunction()

foreach(name IN ITEMS backends command-line compare compiling declarations engine fleet format
                      histogram history kernel-dir launch leaks limits mishaps outputs parsers print
                      reader reference results resume simulation stencil-properties stencils stream
                      suite sweep tune unstructured verification)
  gbench_test(${name} "[${name}]")
endforeach()
# These tests crash a worker on purpose, and ASan would turn the signal into an exit code.
gbench_test(workers "[workers]" ENVIRONMENT ASAN_OPTIONS=handle_segv=0)

foreach(name IN ITEMS burn check launcher node-cpu notes output-files own-lines own-results own-verdicts
                      terminal)
  gbench_test(${name} "[${name}]")
endforeach()

find_program(GNUPLOT gnuplot)
find_program(BROWSER NAMES chromium chromium-browser google-chrome)
find_program(MPIRUN mpirun)
if(EXISTS "${PROJECT_SOURCE_DIR}/../shared/data")
  set(PEERS_FILES_FOUND ON)
endif()
find_program(FRAMEWORKS_PYTHON python PATHS "${PROJECT_SOURCE_DIR}/build/frameworks/bin" NO_DEFAULT_PATH)
gbench_test(python "[python]" IF FRAMEWORKS_PYTHON ENVIRONMENT "PYTHON=${FRAMEWORKS_PYTHON}")
gbench_test(conditions "[conditions]")
gbench_test(plot "[plot]" IF GNUPLOT)
find_program(NEWEST_GNUPLOT gnuplot PATHS "${PROJECT_SOURCE_DIR}/build/gnuplot/bin" NO_DEFAULT_PATH)
cmake_path(GET NEWEST_GNUPLOT PARENT_PATH newest_gnuplot_folder)
gbench_test(plot-newest "[plot]" IF NEWEST_GNUPLOT ENVIRONMENT "PATH=${newest_gnuplot_folder}:$ENV{PATH}")
find_program(ZSH zsh)
find_program(FISH fish)
gbench_test(shells "[shells]" IF ZSH FISH)
find_file(GERMAN_LOCALE de_DE PATHS /usr/share/i18n/locales)
gbench_test(locale "[locale]" IF GERMAN_LOCALE)
gbench_test(browser "[browser]" IF BROWSER ENVIRONMENT "BROWSER=${BROWSER}")
gbench_test(cluster "[cluster]" IF BOOST_CONTEXT_FOUND)
gbench_test(mpirun "[mpirun]" IF BOOST_CONTEXT_FOUND MPIRUN)
gbench_test(peers-files "[peers-files]" IF PEERS_FILES_FOUND)

# gbench_script_test(NAME SCRIPT CONDITIONS...): the script gets the build folder.
function(gbench_script_test name script)
  gbench_test(${name} "" COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/${script}" "${PROJECT_BINARY_DIR}"
              IF ${ARGN})
endfunction()
find_program(SHLIBDEPS dpkg-shlibdeps)
find_program(MAN man)
gbench_script_test(packages shipping/packages SHLIBDEPS MAN)
gbench_script_test(examples shipping/examples GNUPLOT MPIRUN FRAMEWORKS_PYTHON)

find_program(HIPCC hipcc HINTS "${HIP_INCLUDE_DIR}/../bin")
find_path(ROCPRIM_INCLUDE_DIR rocprim/rocprim.hpp HINTS "${HIP_INCLUDE_DIR}")
gbench_test(emulator "[emulator]" IF BOOST_CONTEXT_FOUND)
gbench_test(emulator-workers "[emulator-workers]" IF BOOST_CONTEXT_FOUND)
gbench_test(emulator-released "[emulator-released]" IF BOOST_CONTEXT_FOUND)
gbench_test(histogram-emulator "[histogram-emulator]" IF BOOST_CONTEXT_FOUND)
gbench_test(node-emulator "[node-emulator]" IF BOOST_CONTEXT_FOUND)
gbench_test(own-emulator "[own-emulator]" IF BOOST_CONTEXT_FOUND)
gbench_test(stencils-emulator "[stencils-emulator]" IF BOOST_CONTEXT_FOUND)

find_program(PYTHON3 python3)
set(mutants "${PROJECT_SOURCE_DIR}/scripts/mutants")
gbench_test(mutants-cpu "" IF PYTHON3 COMMAND "${mutants}" cpu --gbench $<TARGET_FILE:gbench>)
gbench_test(mutants-emulator "" IF PYTHON3 BOOST_CONTEXT_FOUND
            ENVIRONMENT VARIANT_EMULATED=hip EMULATOR_WARP_SIZE=32 EMULATOR_CACHE_BYTES=1048576
            COMMAND "${mutants}" emulator --jobs 2 --gbench $<TARGET_FILE:gbench_variant>)
# Waits are judged by their times, which another test would disturb.
set_tests_properties(mutants-cpu mutants-emulator PROPERTIES RUN_SERIAL ON)
gbench_test(gpu-mutants "" IF PYTHON3 ON "cuda|hip" COMMAND "${mutants}" gpu --gbench $<TARGET_FILE:gbench>)

gbench_test(cuda-toolkit "[cuda-toolkit]" IF CUDAToolkit_FOUND)
gbench_test(own-cuda-toolkit "[own-cuda-toolkit]" IF CUDAToolkit_FOUND)
if(CUDAToolkit_FOUND)
  add_library(gbench_fake_driver SHARED gpu/fake_driver.cpp)
  target_include_directories(gbench_fake_driver SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
  set_target_properties(gbench_fake_driver PROPERTIES OUTPUT_NAME cuda SOVERSION 1 UNITY_BUILD OFF
                        LIBRARY_OUTPUT_DIRECTORY fake_driver)
  add_library(gbench_fake_nvml SHARED gpu/fake_nvml.cpp)
  target_include_directories(gbench_fake_nvml PRIVATE .)
  target_include_directories(gbench_fake_nvml SYSTEM PRIVATE "${NVML_INCLUDE_DIR}")
  set_target_properties(gbench_fake_nvml PROPERTIES OUTPUT_NAME nvidia-ml SOVERSION 1 UNITY_BUILD OFF
                        LIBRARY_OUTPUT_DIRECTORY fake_nvml)
  add_dependencies(gbench_tests gbench_fake_driver gbench_fake_nvml)
endif()
foreach(name IN ITEMS check-hangs check-planted telemetry)
  gbench_test(${name} "[${name}]" IF CUDAToolkit_FOUND BOOST_CONTEXT_FOUND)
endforeach()
gbench_test(cuda-drivers "[cuda-drivers]" IF CUDAToolkit_FOUND)
foreach(name IN ITEMS cache-key compile-timeout entry-points)
  gbench_test(${name} "[${name}]")
endforeach()
execute_process(COMMAND unshare --map-root-user --mount true RESULT_VARIABLE unshare_status ERROR_QUIET)
string(COMPARE EQUAL "${unshare_status}" 0 MAY_MOUNT)
gbench_test(noexec "[noexec]" IF MAY_MOUNT)
gbench_test(hip-toolkit "[hip-toolkit]" IF GBENCH_HIP_FOUND HIPCC ROCPRIM_INCLUDE_DIR)
gbench_test(own-hip-toolkit "[own-hip-toolkit]" IF GBENCH_HIP_FOUND HIPCC)

gbench_test(gpu "[gpu]~[cuda]" ON "cuda|hip")
gbench_test(gpu-leaks "[gpu-leaks]" ON "cuda|hip")
gbench_test(gpu-streams "[gpu-streams]" ON "cuda|hip")
gbench_test(gpu-cuda "[cuda]" ON cuda)
gbench_test(gpu-hip-on-nvidia "[gpu]~[cuda]~[vendor]"
            IF CUDAToolkit_FOUND GBENCH_HIP_FOUND ON cuda
            ENVIRONMENT "GBENCH_BINARY=${CMAKE_CURRENT_BINARY_DIR}/gbench_hip_on_nvidia")
find_program(COMPUTE_SANITIZER compute-sanitizer)
foreach(tool IN ITEMS memcheck racecheck)
  gbench_test(gpu-${tool} "[sanitizer]" IF COMPUTE_SANITIZER ON cuda
              ENVIRONMENT "GBENCH_BINARY=${CMAKE_CURRENT_SOURCE_DIR}/gpu/sanitized" TOOL=${tool}
                          "SANITIZED=${PROJECT_BINARY_DIR}/gbench")
endforeach()
