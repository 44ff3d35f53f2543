# Nearly every file needs these, so they are parsed once.
set(GBENCH_COMMON_HEADERS <fmt/format.h> <algorithm> <filesystem> <functional> <map> <memory>
    <optional> <set> <variant> <vector>)

# gbench_layer(NAME SOURCES files... [USES layers...] [LINKS libraries...])
#
# Makes the library gbench_NAME of src/NAME. A layer can include only its own headers and those of
# the layers that it uses, because each is reached through a folder that holds nothing else.
function(gbench_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;USES;LINKS")
  list(TRANSFORM arg_SOURCES PREPEND "${name}/")
  list(TRANSFORM arg_USES PREPEND gbench_)
  set(view "${PROJECT_BINARY_DIR}/layers/${name}")
  file(MAKE_DIRECTORY "${view}")
  file(CREATE_LINK "${PROJECT_SOURCE_DIR}/src/${name}" "${view}/${name}" SYMBOLIC)
  add_library(gbench_${name} STATIC ${arg_SOURCES})
  target_include_directories(gbench_${name} PUBLIC "${view}")
  target_link_libraries(gbench_${name} PUBLIC ${arg_USES} PRIVATE ${arg_LINKS})
  if(name STREQUAL base)
    target_precompile_headers(gbench_base PRIVATE ${GBENCH_COMMON_HEADERS})
  else()
    target_precompile_headers(gbench_${name} REUSE_FROM gbench_base)
  endif()
endfunction()
