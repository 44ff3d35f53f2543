# cmake -DKERNELS=DIR -DOUTPUT=FILE -P embed_kernels.cmake
# Writes embedded_kernels(), which holds the text of every source file under DIR.
file(GLOB_RECURSE files RELATIVE "${KERNELS}" "${KERNELS}/*.cpp" "${KERNELS}/*.cu" "${KERNELS}/*.hpp"
     "${KERNELS}/*.py")
set(entries "")
foreach(file IN LISTS files)
  file(READ "${KERNELS}/${file}" text)
  string(APPEND entries "      {\"${file}\", R\"embedded(${text})embedded\"},\n")
endforeach()
file(WRITE "${OUTPUT}" "#include \"backends/compile/sources.hpp\"

const std::map<std::string_view, std::string_view>& gbench::embedded_kernels() {
  static const std::map<std::string_view, std::string_view> files{
${entries}  };
  return files;
}
")
