#include "replay/fact_cache.hpp"

#include <utility>

namespace reckon {

Fact FactCache::get(Seq seq) {
  if (const auto found = young_.find(seq); found != young_.end()) return found->second;
  const auto found = old_.find(seq);
  Fact fact = found != old_.end() ? found->second : journal_.get(seq);
  if (fact) keep(fact);
  return fact;
}

void FactCache::keep(const Fact& fact) {
  if (young_bytes_ > capacity_bytes_ / 2) {
    old_ = std::exchange(young_, {});
    young_bytes_ = 0;
  }
  young_.emplace(fact->seq, fact);
  young_bytes_ += sizeof(Record) + fact->body.bytes().size() + fact->note.bytes().size();
}

}  // namespace reckon
