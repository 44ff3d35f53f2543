"""The comparisons of scripts/bench, a module for each family."""
