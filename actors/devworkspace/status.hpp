// A DevWorkspace's status, as one decision wants it.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "events/json.hpp"
#include "events/time.hpp"

namespace reckon::devworkspace {

inline std::string_view published_phase(const Json& workspace) { return workspace.get("status.phase").str(); }

// How long a start may go without a transition; nothing if the config's text is no positive duration.
std::optional<Duration> progress_timeout(const Json& config);

// Conditions that were published and are not set again become Unknown; warnings go. A condition's time moves only
// when its status does.
class StatusDraft {
 public:
  StatusDraft(const Json& published, std::string_view id, Instant now);

  void forget_conditions() { before_ = {}; }  // For a new start.
  void set(std::string_view type, bool holds, std::string_view message, std::string_view reason = {});
  void warn(std::string_view message);
  void set_main_url(const Json& url) { status_ = status_.with("mainUrl", url); }

  Instant last_transition() const;
  Json finish(std::string_view phase, std::string_view message) const;

 private:
  Json timed(const Json& condition, const Json& before) const;
  Items conditions() const;

  Json status_;
  Json before_;
  Json now_;
  Items set_;
  Items warnings_;
};

}  // namespace reckon::devworkspace
