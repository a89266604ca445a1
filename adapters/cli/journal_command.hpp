// What the commands that read a journal share.
#pragma once

#include <functional>
#include <iosfwd>
#include <string>

#include "store/reader.hpp"

namespace reckon {

// Gets the object as the journal spells it, or an empty key for all. Returns the exit status.
using JournalWork = std::function<int(const JournalReader& journal, const Key& object)>;

// Opens the journal, finds `object` in it unless that is empty, and does the work, which writes to `out`.
// Any failure is one line on `errors` and the status 2. A closed pipe is no failure.
int run_on_journal(const std::string& data_dir, const std::string& object, std::ostream& out, std::ostream& errors,
                   const JournalWork& work);

}  // namespace reckon
