#include "cli/cli.hpp"

int main(int argc, char** argv) {
  gbench::Machine machine;
  return gbench::run_command_line({argv, argv + argc}, gbench::catalogue(), machine);
}
