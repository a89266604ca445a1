// Owners of one timer or one request. Each cancels what it holds when it is reused or destroyed, so that a callback
// may capture the `this` of the object that has it as a member.
#pragma once

#include <utility>

#include "actors/engine/ports.hpp"

namespace reckon {

class ScopedTimer {
 public:
  explicit ScopedTimer(Loop& loop) : loop_(loop) {}
  ScopedTimer(const ScopedTimer&) = delete;
  ScopedTimer& operator=(const ScopedTimer&) = delete;
  ~ScopedTimer() { cancel(); }

  void start(Duration delay, std::function<void()> task) {
    cancel();
    id_ = loop_.after(delay, [this, task = std::move(task)] {
      id_ = TimerId::none;
      task();
    });
  }
  void cancel() {
    if (pending()) loop_.cancel(std::exchange(id_, TimerId::none));
  }
  bool pending() const { return id_ != TimerId::none; }

 private:
  Loop& loop_;
  TimerId id_ = TimerId::none;
};

class ScopedRequest {
 public:
  explicit ScopedRequest(Api& api) : api_(api) {}
  ScopedRequest(const ScopedRequest&) = delete;
  ScopedRequest& operator=(const ScopedRequest&) = delete;
  ~ScopedRequest() { cancel(); }

  void send(ApiRequest request, Api::Done done) {
    cancel();
    id_ = api_.send(std::move(request), ending(std::move(done)));
  }
  void stream(ApiRequest request, Api::Chunk chunk, Api::Done done) {
    cancel();
    id_ = api_.stream(std::move(request), std::move(chunk), ending(std::move(done)));
  }
  void cancel() {
    if (pending()) api_.cancel(std::exchange(id_, RequestId::none));
  }
  bool pending() const { return id_ != RequestId::none; }

 private:
  Api::Done ending(Api::Done done) {
    return [this, done = std::move(done)](ApiResponse response) {
      id_ = RequestId::none;
      done(std::move(response));
    };
  }

  Api& api_;
  RequestId id_ = RequestId::none;
};

}  // namespace reckon
