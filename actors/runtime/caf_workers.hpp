#pragma once

#include <memory>

#include "actors/engine/ports.hpp"
#include "actors/engine/workers.hpp"

namespace reckon {

// One CAF actor for each object, on `threads` threads. Call it, and destroy it, on the loop's thread.
std::unique_ptr<Workers> make_caf_workers(Loop& loop, unsigned threads);

}  // namespace reckon
