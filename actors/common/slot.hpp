#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "actors/common/decision.hpp"
#include "actors/common/view.hpp"

namespace reckon {

// An actor's dealings with the API server about one object: what it last asked, how that ended, and when it may
// ask again. Between decisions this lives in the memo, as `notes`.
class Slot {
 public:
  Slot(const View& view, Decision& decision, std::string name, const Json& notes);

  const std::optional<Result>& result() const { return result_; }
  bool has_read() const;     // A live read has just been answered, with the object or with its absence.
  bool has_written() const;  // A write has just succeeded.

  // Whether a request may go now. After a failure it waits; hardly at all if `intent` (what it is for) has changed.
  bool is_due(const Json& intent);
  void send(Effect effect);
  void read(const Source& source, const Key& target);
  // Changes an object that exists, from the version seen. After a conflict or an unknown outcome it reads first.
  void change(Verb verb, const Source& source, const Fact& seen, const Json& patch);

  void fail(std::string_view problem, Duration longest_wait);  // Backs off for a reason of the caller's.
  void settle();                                               // Nothing is left to ask.
  void close();  // At the end of a decision: settles a request that succeeded and was not asked for again.
  std::string problem() const { return note("problem").string(); }
  bool was_refused() const { return note("refused").boolean(); }  // The problem is the server's verdict.

  Json note(std::string_view key) const { return notes_[key]; }
  void note(std::string_view key, const Json& value);
  const Json& notes() const { return notes_; }

 private:
  void digest_outcome(const Outcome& outcome);
  void wait(Duration delay);

  const View& view_;
  Decision& decision_;
  std::string name_;
  std::optional<Result> result_;
  Json notes_;
  bool asked_ = false;  // In this decision.
  bool sent_ = false;
};

}  // namespace reckon
