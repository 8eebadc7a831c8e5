#pragma once

#include "core/schedule/pool.hpp"

namespace precept {

/// The pool that all worlds of this instance share. In the plain core it has no workers.
Pool& shared_pool();

}  // namespace precept
