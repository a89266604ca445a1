// An open watch. Its events wait until they are pulled, so its holder decides when they arrive.
#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <optional>
#include <string>

#include "adapters/sim/cluster/filter.hpp"
#include "adapters/sim/cluster/store.hpp"

namespace reckon::sim {

// To cut a watch, drop it. It may outlive its server, but must then not be asked for a bookmark.
class Watch {
 public:
  struct Event {
    std::string_view type;
    Stored object;

    void append_line(std::string& out, std::string_view object_text) const;
  };

  Watch(const Store& store, const ResourceType& type, Filter filter);

  // Called when an event arrives and none was waiting; not for those that wait when it opens. It runs inside the
  // write, so it must not write.
  std::function<void()> on_ready;

  bool ready() const { return !events_.empty(); }
  std::optional<std::string> next();  // One event, with its newline.
  Event take();                       // The same, not yet as text. One must be ready.
  // Whether the server has hung up, as it does once an ERROR event has been pulled.
  bool ended() const { return failed_ && events_.empty(); }
  // Queues a BOOKMARK at the server's present version, if the request allowed them.
  void bookmark();

 private:
  friend class Store;

  void offer(const Store::Revision& revision);
  void push(std::string_view type, Stored object);

  const Store& store_;
  const ResourceType& type_;
  Filter filter_;
  std::deque<Event> events_;
  std::uint64_t after_ = 0;  // Changes up to this version are not its concern.
  bool allows_bookmarks_ = false;
  bool failed_ = false;
};

}  // namespace reckon::sim
