// Keeps an inlet up to date with one selection of one source: a paged list, and then one watch after another.
#pragma once

#include <string>

#include "actors/engine/inlet.hpp"
#include "actors/engine/telemetry.hpp"
#include "adapters/kube/failure.hpp"
#include "adapters/kube/line_splitter.hpp"
#include "adapters/kube/retry_delay.hpp"
#include "adapters/kube/scoped.hpp"

namespace reckon {

struct Selection {
  const Source* source = nullptr;
  std::string ns;              // Empty for all namespaces.
  std::string field_selector;  // In addition to the source's own.
  bool patient = false;        // As in ApiRequest.
};

// Starts on the loop's next turn and never gives up. It lists only if the inlet has no cursor, or the server cannot
// continue from it. All that it is given must outlive it, and it must not be destroyed from one of its own callbacks.
class Reflector {
 public:
  Reflector(Loop& loop, Api& api, Telemetry& telemetry, const Intake& intake, Selection selection, Inlet& inlet,
            OnRefused on_refused);

  // Whether a watch has opened and nothing has failed since. Routine reconnects, relists and back-pressure keep it so.
  bool healthy() const { return has_opened_ && trouble_ == Trouble::none; }
  // Whether the server last said that it has no such resource, as after the removal of a CRD.
  bool unserved() const { return trouble_ == Trouble::unserved; }

  static constexpr int page_size = 200;

 private:
  enum class Trouble : std::uint8_t { none, failing, refused, unserved };

  void proceed();
  void proceed_after(Duration delay);
  std::string path(std::string_view query) const;

  void list();
  void on_page(const ApiResponse& response);
  void require_list();

  void watch();
  void on_open();
  void on_chunk(std::string_view chunk);
  void on_line(std::string_view line);
  void on_end(const ApiResponse& response);
  void announce_caught_up();
  void check_cursor();

  void on_failure(std::string_view verb, const Status& status, Duration retry_after = {});
  void report(Trouble trouble, const std::string& message);
  void recover();

  Loop& loop_;
  Telemetry& telemetry_;
  const Intake& intake_;
  Selection selection_;
  Inlet& inlet_;
  OnRefused on_refused_;

  bool must_list_ = false;
  bool paged_ = true;           // False after a list has outlived its continue token.
  std::string continue_token_;  // Of the list that is under way.
  bool catching_up_ = true;     // Until the first list begins, or `caught_up` is called.
  bool cursor_proven_ = false;  // Whether the server is known to have reached the cursor, since the last failure.
  bool just_expired_ = false;   // Whether a cursor has expired, and no watch has worked since.
  bool has_opened_ = false;
  bool open_ = false;
  bool worked_ = false;  // Whether this watch has delivered an event, or stayed open for a while.
  Trouble trouble_ = Trouble::none;

  LineSplitter lines_;
  RetryDelay retry_delay_;
  ScopedRequest request_, cursor_check_;
  ScopedTimer next_step_, silence_, catch_up_deadline_, suspicion_;
};

}  // namespace reckon
