#pragma once

#include <deque>
#include <string>
#include <vector>

#include "actors/engine/feed.hpp"

namespace reckon {

// The feeds of all sources: what reckon knows of the cluster.
class Tables {
 public:
  // `namespaces` are the operator's own; none means all.
  Tables(std::vector<std::string> namespaces, Ledger& ledger, Shelf& shelf, Feed::Listener& listener);

  std::vector<Feed*> add(const Source& source);  // Returns the source's feeds, made once.
  // Returns false for an entry of the checkpoint that belongs to no feed.
  bool restore(std::string_view name, const Json& value);

  Feed* feed_for(std::string_view source_id, std::string_view ns);
  Fact find(const Source& source, std::string_view ns, std::string_view name);
  std::size_t size() const;

 private:
  std::vector<std::string> namespaces_;
  Ledger& ledger_;
  Shelf& shelf_;
  Feed::Listener& listener_;
  std::deque<Feed> feeds_;
  std::unordered_map<std::string_view, std::vector<Feed*>> by_source_;
};

}  // namespace reckon
