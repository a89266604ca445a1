// Steps and checks that several end-to-end tests share.
#pragma once

#include <fmt/core.h>

#include <string>

#include "events/object.hpp"
#include "tests/e2e/rig/operator.hpp"
#include "tests/e2e/rig/sandbox.hpp"
#include "tests/support/catch.hpp"

namespace reckon::rig {

inline constexpr const char* image_one = "example.com/notebook:1";
inline constexpr const char* image_two = "example.com/notebook:2";

// Objects outside any sandbox, which go with this one.
class Temporary {
 public:
  Temporary(Client& client, const Items& objects);
  Temporary(const Temporary&) = delete;
  Temporary& operator=(const Temporary&) = delete;
  ~Temporary();

 private:
  Client& client_;
  std::vector<Key> keys_;
};

Items from_yaml(const std::string& text);
Arguments lease_flags(const Sandbox& box, const char* duration, const char* renew_deadline, const char* retry_period);

// Stores the sandbox's kind, and Workspaces from "w0" on.
void add_workspaces(Sandbox& box, std::size_t count);
void await_count(Sandbox& box, std::size_t workspaces);  // In the status of the sandbox's kind.
// Waits until that many Workspaces run and are counted, and nothing follows from it any more. Returns the last seq.
std::int64_t settle(Sandbox& box, const Operator& reckon, std::size_t workspaces);

Json stateful_set(Sandbox& box, const std::string& workspace);  // Throws TransientError unless it has exactly one.
std::string image_of(const Json& pod_or_template);
void set_image(Sandbox& box, const std::string& workspace, const std::string& option);
void set_paused(Sandbox& box, const std::string& workspace, bool paused);
void await_running(Sandbox& box, const std::string& workspace, const std::string& image);

void await_log(const Operator& reckon, const std::string& text);
void await_unready(const Operator& reckon);
void lose_journal(Operator& reckon);  // Kills it and deletes its data directory.
// The sum of the series that begin so, as "reckon_actors" or "rest_client_requests_total{code=\"429\"".
double metric(const Operator& reckon, const std::string& series);
double resident_mib(const Operator& reckon);

void check_one_child_each(Sandbox& box);
void check_no_writes(const ControlPlane& plane, ControlPlane::Mark since);
void check_replays(const Operator& reckon);

}  // namespace reckon::rig
