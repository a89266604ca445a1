#pragma once

#include <optional>
#include <stdexcept>

#include "adapters/http/viewer/catalog.hpp"
#include "adapters/http/viewer/family.hpp"
#include "adapters/http/viewer/marks.hpp"
#include "adapters/http/viewer/query.hpp"
#include "adapters/http/viewer/viewer.hpp"

namespace reckon::viewer {

struct NotFound : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// The answers about a source as it was at one moment. For one thread at a time. A call throws std::invalid_argument
// for a bad parameter, and NotFound for an object or record that the source lacks.
class Api {
 public:
  static constexpr std::size_t most_objects = 16;  // In one request for marks.
  static constexpr std::int64_t most_steps = 2048;
  static constexpr std::int64_t most_reach = 200;

  Api(JournalReader reader, const Options& options);

  bool can_grow() const { return !reader_.is_capture(); }

  Json source(const Query& query);
  Json overview(const Query& query);
  Json search(const Query& query);
  Json family(const Query& query);
  Json marks(const Query& query);
  Json rows(const Query& query);
  Json record(const Query& query);
  Json why(const Query& query);
  Json state(const Query& query);

 private:
  Catalog& catalog();
  const Family& family_in(const Query& query);
  Seq position_in(const Query& query) const;
  Json density(Instant from, Instant to) const;

  Options options_;
  JournalReader reader_;
  History history_;
  MarkCache marks_;
  std::optional<Catalog> catalog_;
  std::optional<Family> family_;  // The one that was last asked for.
  Json source_;
};

}  // namespace reckon::viewer
