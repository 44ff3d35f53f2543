"""Stencils in array frameworks. gbench pastes a relative import in place, as it does a header."""
