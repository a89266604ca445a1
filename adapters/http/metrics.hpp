// Prometheus metrics. docs/metrics.md lists them.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "actors/engine/telemetry.hpp"

namespace reckon {

class Metrics : public Telemetry {
 public:
  explicit Metrics(std::string_view lease_name = "reckon");
  ~Metrics() override;

  // For the loop's thread. These allocate only when they first meet a kind, a source, or a method with a code.
  void woken(std::string_view kind) override;
  void decided(std::string_view kind, Verdict verdict, Duration waited, Duration took) override;
  void write_sent(Duration since_event) override;
  void committed(bool synced, Duration took) override;
  void requested(std::string_view method, int code) override;
  void listed(std::string_view source) override;

  // For the loop's thread too. Users choose these labels, so only so many pairs get series of their own.
  void devworkspace_started(std::string_view source, std::string_view routing_class);
  void devworkspace_running(std::string_view source, std::string_view routing_class, Duration startup);
  void devworkspace_failed(std::string_view source, std::string_view reason);

  // For any thread.
  void update(const Vitals& vitals);
  void webhook_began(const std::string& path);
  void webhook_ended(const std::string& path, int code, Duration took);
  void certificate_read(bool succeeded);
  std::string render() const;  // In Prometheus' text format.

 private:
  struct Series;
  std::unique_ptr<Series> series_;
};

}  // namespace reckon
