// The one door through which the API server's JSON enters: every watch event, list, read, answer and error body is
// projected and redacted here, so that no Secret value gets any further.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "events/json.hpp"
#include "events/source.hpp"

namespace reckon {

// The annotation in which a child carries what we last set on it.
inline constexpr std::string_view stamp_annotation = "reckon/stamp";

// The server's account of a failure.
struct Status {
  int code = 0;
  std::string reason;
  std::string message;
  std::vector<std::string> causes;  // The `reason` of each of `details.causes`.
};

struct WatchEvent {
  std::string type;   // ADDED, MODIFIED, DELETED, BOOKMARK or ERROR.
  Sighting sighting;  // Of a bookmark, only the version.
  Status status;      // Of an error.
};

struct ListPage {
  std::string version;
  std::string continue_token;
  std::vector<Sighting> items;
};

// All but `status` throw JsonError for text that is not what it should be.
class Intake {
 public:
  // `digest_key` keys the digests that stand for a Secret's values. The source must outlive the intake.
  Intake(const Source& source, std::string digest_key);

  Sighting object(std::string_view text) const;
  WatchEvent event(std::string_view line) const;
  ListPage page(std::string_view text) const;
  // Reads a Status, or plain text. The message is cut to `max_message_bytes`.
  Status status(int http_code, std::string_view text) const;

  static constexpr std::size_t max_message_bytes = 2048;

 private:
  struct Shapes {
    Json object, event, page;
  };
  static Shapes shapes_for(const Source& source, bool with_fields);
  bool needs_fields(const Json& object) const;
  Sighting sight(const Json& object) const;
  Json redact(const Json& object) const;
  Status to_status(int http_code, const Json& status) const;

  const Source* source_;
  std::string digest_key_;
  Shapes lean_, full_;  // Without and with the bulky `fieldsV1`.
};

}  // namespace reckon
