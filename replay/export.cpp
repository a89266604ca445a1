#include "replay/export.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <unordered_set>

#include "events/sensitivity.hpp"
#include "replay/excerpt.hpp"
#include "replay/rerun.hpp"

namespace reckon {
namespace {

Json header_for(const JournalReader& source, const ExportRequest& request) {
  Items objects;
  for (const Key& object : request.objects) objects.emplace_back(object.text());
  return Json::object({{"cluster", source.cluster()},
                       {"build", request.build},
                       {"objects", Json(objects).unless_empty().or_else(source.capture_header()["objects"])},
                       {"sensitive", request.include_sensitive}});
}

class Exporter {
 public:
  Exporter(const JournalReader& source, const ExportRequest& request, const CaptureWriter::Sink& sink)
      : source_(source),
        request_(request),
        since_(std::max(request.since, source.first())),
        until_(std::min(request.until, source.last())),
        writer_(sink, request.compress, header_for(source, request)) {}

  Exported run() && {
    request_.objects.empty() ? write_all() : write_excerpt();
    exported_.bytes = writer_.finish();
    return exported_;
  }

 private:
  void write_all() {
    const auto visit = [&](const Fact& record) {
      if (record->seq <= until_) write(record);
      return record->seq < until_;
    };
    source_.scan(visit, since_);
  }

  void write_excerpt() {
    const Excerpt& excerpt = excerpt_.emplace(source_, request_.objects, since_, until_, request_.progress);
    for (auto seq = excerpt.positions().lower_bound(since_); seq != excerpt.positions().end() && *seq <= until_;
         ++seq) {
      if (const Fact record = source_.get(*seq)) write(record);
    }
  }

  Fact shown(const Fact& original) {
    Fact record = excerpt_ ? excerpt_->cut(original) : original;
    if (!request_.include_sensitive) record = censored(record);
    if (is_sensitive(*record)) ++(is_censored(*record) ? exported_.censored : exported_.sensitive);
    return record;
  }

  void write(const Fact& original) {
    const Fact record = shown(original);
    write_seen_by(*record);
    writer_.write(*record);
    if (++exported_.records == 1) exported_.first = record->seq;
    exported_.last = record->seq;
    if (record->type == RecordType::decision) ++exported_.decisions;
    if (request_.progress) request_.progress(number(record->seq) - number(since_), number(until_) - number(since_));
  }

  void write_seen_by(const Record& decision) {
    for (const Seq seq : positions_seen(decision)) {
      if (seq >= since_ || !seen_.insert(seq).second) continue;
      const Fact fact = source_.get(seq);
      if (!fact) {
        throw StoreError::damage(
            fmt::format("decision {} saw record {}, which is missing", number(decision.seq), number(seq)));
      }
      writer_.write_seen(*shown(fact));
      ++exported_.seen;
    }
  }

  const JournalReader& source_;
  const ExportRequest& request_;
  Seq since_;
  Seq until_;
  CaptureWriter writer_;
  std::optional<Excerpt> excerpt_;
  std::unordered_set<Seq> seen_;
  Exported exported_;
};

}  // namespace

Exported export_capture(const JournalReader& source, const ExportRequest& request, const CaptureWriter::Sink& sink) {
  return Exporter(source, request, sink).run();
}

}  // namespace reckon
