#include "base/shared_library.hpp"

#include "gbench/errors.hpp"

#include <dlfcn.h>

namespace gbench {

SharedLibrary::SharedLibrary(const std::string& name)
    : handle_(dlopen(name.c_str(), RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE)) {
  if (handle_ == nullptr) {
    throw PointFailure("{}", dlerror());
  }
}

void* SharedLibrary::address(const char* name) const {
  void* found = dlsym(handle_, name);
  if (found == nullptr) {
    throw PointFailure("{}", dlerror());
  }
  return found;
}

} // namespace gbench
