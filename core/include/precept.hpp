#pragma once

// Precept's C++ API. docs/cpp-rules.md is its manual.

#include "core/rules/data.hpp"
#include "core/rules/parameters.hpp"
#include "core/rules/runnable.hpp"
#include "core/rules/typed_world.hpp"
