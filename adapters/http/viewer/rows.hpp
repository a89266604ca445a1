// Records as the page lists and inspects them.
#pragma once

#include <vector>

#include "replay/explanation.hpp"

namespace reckon::viewer {

Json row_of(const History& history, const Fact& record);  // {seq, time, type, object, mark, text}

// {rows, older, newer}: up to `reach` records of `objects` that are not after `at`, and as many that are. `older` and
// `newer` say whether there are more. An empty key stands for every object.
Json rows_around(const History& history, const std::vector<Key>& objects, Seq at, std::size_t reach);

// An explanation's Json form, in which each step that is somebody's change also has its `mark`.
Json marked(const History& history, const Explanation& explanation);

// {row, record, explanation, changes, effects, followers, moreFollowers}: a record with its causes, the fields that it
// changed, the requests that it made, and the first of the records that name it as a cause.
Json detail_of(const History& history, const Fact& record);

}  // namespace reckon::viewer
