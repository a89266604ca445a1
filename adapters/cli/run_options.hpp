// The flags of `reckon run`, and their checking.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "actors/common/system.hpp"
#include "adapters/cli/command.hpp"

namespace reckon {

// As typed.
struct RunOptions {
  std::string data_dir;
  std::string kubeconfig;
  std::string context;
  std::vector<std::string> controllers;
  std::vector<std::string> namespaces;
  unsigned threads = 0;

  std::string metrics_address = ":8080";
  bool metrics_secure = false;
  std::string health_address = ":8081";
  std::string webhook_address;  // Empty if the flag was not given.
  std::string webhook_certificates;

  bool dry_run = false;
  bool leader_elect = false;
  std::string lease_name = "reckon";
  std::string lease_namespace;
  std::string lease_duration = "15s";
  std::string renew_deadline = "10s";
  std::string retry_period = "2s";

  std::string retain_size = "1Gi";
  std::string retain_for = "7d";
  std::string log_level = "info";
  std::string log_format = "text";

  std::map<std::string, std::string, std::less<>> settings;  // Those of the systems' flags that were given.
};

using Environment = std::function<const char*(const char*)>;

std::vector<const Setting*> all_settings();  // Each once, although systems share some.

// These throw UsageError.
Json resolve_settings(const RunOptions& options, const Environment& environment);  // Flag, else variable, else default.
Json resolve_setting(const Setting& setting, const RunOptions& options, const Environment& environment);
Json assigned_settings(const std::vector<std::string>& assignments);  // From the values of `--set`: NAME=VALUE.
std::vector<const System*> chosen_systems(const RunOptions& options);
std::vector<std::string> chosen_namespaces(const RunOptions& options);
Duration duration_flag(std::string_view flag, std::string_view text);
std::uint64_t size_flag(std::string_view flag, std::string_view text, std::uint64_t least);
std::uint64_t count_flag(std::string_view flag, std::string_view text, std::uint64_t least, std::uint64_t most);
void configure_log(const RunOptions& options);

}  // namespace reckon
