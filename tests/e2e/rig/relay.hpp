// A TCP relay between two loopback ports, which can fail as a load balancer does.
#pragma once

#include <atomic>
#include <thread>

#include "adapters/kube/files.hpp"

namespace reckon::rig {

class Relay {
 public:
  explicit Relay(int target_port);
  ~Relay();

  int port() const;

  // The connections that are open stay so and never carry another byte. New ones are closed until `restore`.
  void black_hole();
  void restore() { closed_ = false; }

 private:
  void serve() const;

  int target_port_;
  Descriptor listener_;
  std::atomic<int> era_ = 0;  // Only connections of the present era work.
  std::atomic<bool> closed_ = false;
  std::atomic<bool> stopping_ = false;
  std::thread thread_;
};

}  // namespace reckon::rig
