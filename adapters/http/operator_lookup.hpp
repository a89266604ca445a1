#pragma once

#include <atomic>
#include <mutex>

#include "actors/common/admission.hpp"
#include "actors/engine/ports.hpp"

namespace reckon {

class Operator;

// Lets the webhook server's threads ask the operator, which lives on the loop's.
class OperatorLookup final : public Lookup {
 public:
  OperatorLookup(Loop& loop, Operator& live) : loop_(loop), operator_(live) {}

  Json object(const Source& source, std::string_view ns, std::string_view name) override;
  Json live_object(const Source& source, std::string_view ns, std::string_view name) override;
  Json tally(const Key& actor) override;
  Json inquire(const Effect& inquiry) override;

  void close() { closed_ = true; }  // Once the loop has stopped: fails those who wait for it.

 private:
  template <class Answer, class Question>
  Answer ask(const Question& question);

  Loop& loop_;
  Operator& operator_;
  std::atomic<bool> closed_ = false;
  std::mutex mutex_;
  Json identity_;  // Once it is known.
};

}  // namespace reckon
