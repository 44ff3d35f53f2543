#include "backends/python/interpreter.hpp"

#include "backends/compile/sources.hpp"
#include "base/signals.hpp"
#include "gbench/errors.hpp"

#include <nlohmann/json.hpp>

#include <cstring>
#include <sys/mman.h>

namespace gbench::python {
namespace {

/// The script has no name, so nothing is left behind when this process is killed.
std::unique_ptr<Descriptor> open_script() {
  auto script = std::make_unique<Descriptor>(memfd_create("worker.py", MFD_CLOEXEC));
  // Python would otherwise import a numpy.py that lies in the user's folder.
  write_file(fmt::format("/proc/self/fd/{}", script->number()),
             fmt::format("import sys; sys.path = [folder for folder in sys.path if folder]; {}",
                         embedded_kernels().at("python/worker.py")));
  return script;
}

} // namespace

Interpreter::Interpreter(const std::string& program, std::pair<Channel, Channel> ends)
    : channel_(std::move(ends.first)),
      process_(program, {program, "-u", "-"}, ends.second, open_script()->number()) {}

nlohmann::json Interpreter::ask(const nlohmann::json& request,
                                const std::vector<int>& descriptors) {
  const bool is_sent = channel_.send(
      request.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace), descriptors);
  nlohmann::json reply =
      nlohmann::json::parse(is_sent ? channel_.receive().value_or("") : "", nullptr, false);
  if (!reply.is_object()) {
    // The channel closes just before the process ends, and a kill would hide its own exit code.
    const auto [signal, exit_code] = process_.stop(1);
    throw_if_interrupted();
    throw PointFailure("the Python worker died ({})",
                       signal != 0 ? strsignal(signal) : fmt::format("exit code {}", exit_code));
  }
  if (reply.contains("error")) {
    throw PointFailure("{}", reply["error"].get<std::string>());
  }
  return reply;
}

} // namespace gbench::python
