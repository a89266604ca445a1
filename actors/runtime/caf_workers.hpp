#pragma once

#include <memory>

#include "actors/engine/ports.hpp"
#include "actors/engine/workers.hpp"

namespace reckon {

// One CAF actor for each object, and a pool of `threads` threads. Call it, and destroy it, on the loop's thread.
//
// Waking a thread costs more than a decision, so the loop's own thread runs the actors as long as that is quick. The
// pool gets what is left after that, any actor that was slow the last time and, if it has several threads, large
// groups.
std::unique_ptr<Workers> make_caf_workers(Loop& loop, unsigned threads);

}  // namespace reckon
