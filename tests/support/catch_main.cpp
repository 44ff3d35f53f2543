// Catch2 2 is a header, whose main is compiled here.
#define CATCH_CONFIG_MAIN
#include <catch2/catch.hpp>
