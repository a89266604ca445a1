#include "adapters/http/metrics.hpp"

#include <prometheus/counter.h>
#include <prometheus/gauge.h>
#include <prometheus/histogram.h>
#include <prometheus/registry.h>
#include <prometheus/text_serializer.h>
#include <unistd.h>

#include <ctime>
#include <fstream>
#include <set>

#include "events/text.hpp"

namespace reckon {
namespace {

using prometheus::Counter;
using prometheus::Family;
using prometheus::Gauge;
using prometheus::Histogram;
using prometheus::Labels;

Histogram& add_histogram(Family<Histogram>& family, const Labels& labels = {}) {
  return family.Add(labels, Histogram::BucketBoundaries{0.0001, 0.00025, 0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025,
                                                        0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60});
}

// The few series that differ by one name and perhaps a number. A scan beats building labels to look them up.
template <class Value>
class Shortlist {
 public:
  template <class Make>
  Value& find(std::string_view name, int number, const Make& make) {
    for (Entry& entry : entries_) {
      if (entry.number == number && entry.name == name) return entry.value;
    }
    entries_.push_back({std::string(name), number, make()});
    return entries_.back().value;
  }

 private:
  struct Entry {
    std::string name;
    int number;
    Value value;
  };
  std::vector<Entry> entries_;
};

// Keeps labels that users choose from making series without end.
class LabelBudget {
 public:
  Labels admit(Labels labels) {
    constexpr std::size_t max_sets = 256;
    constexpr std::size_t max_value_bytes = 63;
    for (auto& [name, value] : labels) {
      if (value.size() > max_value_bytes) value = "other";
    }
    if (admitted_.size() < max_sets) admitted_.insert(labels);
    if (admitted_.contains(labels)) return labels;
    for (auto& [name, value] : labels) value = "other";
    return labels;
  }

 private:
  std::set<Labels> admitted_;
};

struct KindSeries {
  Counter &successes, &failures, &requeues, &errors, &adds, &retries;
  Histogram &reconcile_time, &queue_time, &work_time;
};

double resident_bytes() {
  double total_pages = 0;
  double resident_pages = 0;
  std::ifstream("/proc/self/statm") >> total_pages >> resident_pages;
  return resident_pages * static_cast<double>(sysconf(_SC_PAGESIZE));
}

prometheus::MetricFamily cpu_time() {
  prometheus::ClientMetric metric;
  metric.counter.value = static_cast<double>(std::clock()) / CLOCKS_PER_SEC;
  return {"process_cpu_seconds_total", "User and system CPU time.", prometheus::MetricType::Counter, {metric}};
}

}  // namespace

struct Metrics::Series {
  explicit Series(std::string_view lease_name)
      : leading(gauges("leader_election_master_status", "Whether this replica leads.")
                    .Add({{"name", std::string(lease_name)}})) {
    gauge("process_start_time_seconds", "When the operator started, in Unix time.").SetToCurrentTime();
  }

  Family<Counter>& counters(const char* name, const char* help) {
    return prometheus::BuildCounter().Name(name).Help(help).Register(registry);
  }
  Family<Gauge>& gauges(const char* name, const char* help) {
    return prometheus::BuildGauge().Name(name).Help(help).Register(registry);
  }
  Family<Histogram>& histograms(const char* name, const char* help) {
    return prometheus::BuildHistogram().Name(name).Help(help).Register(registry);
  }
  Counter& counter(const char* name, const char* help) { return counters(name, help).Add({}); }
  Gauge& gauge(const char* name, const char* help) { return gauges(name, help).Add({}); }
  Histogram& histogram(const char* name, const char* help) { return add_histogram(histograms(name, help)); }

  KindSeries& of_kind(std::string_view kind) {
    return by_kind.find(kind, 0, [&] { return add_kind(text::lowered(kind)); });
  }

  KindSeries add_kind(const std::string& name) {
    const Labels controller{{"controller", name}};
    const Labels queue{{"controller", name}, {"name", name}};
    const auto with_result = [&](const char* result) -> Counter& {
      return reconciles.Add({{"controller", name}, {"result", result}});
    };
    with_result("requeue");  // Dashboards expect all four.
    return {.successes = with_result("success"),
            .failures = with_result("error"),
            .requeues = with_result("requeue_after"),
            .errors = reconcile_errors.Add(controller),
            .adds = adds.Add(queue),
            .retries = retries.Add(queue),
            .reconcile_time = add_histogram(reconcile_times, controller),
            .queue_time = add_histogram(queue_times, queue),
            .work_time = add_histogram(work_times, queue)};
  }

  Labels of_start(std::string_view source, std::string_view routing_class) {
    return start_labels.admit({{"source", std::string(source)}, {"routingclass", std::string(routing_class)}});
  }

  prometheus::Registry registry;
  LabelBudget start_labels, failure_labels;
  Shortlist<KindSeries> by_kind;
  Shortlist<Counter*> by_request, by_source;

  Family<Counter>& reconciles = counters("controller_runtime_reconcile_total", "Decisions, by result.");
  Family<Counter>& reconcile_errors = counters("controller_runtime_reconcile_errors_total", "Decisions that failed.");
  Family<Histogram>& reconcile_times = histograms("controller_runtime_reconcile_time_seconds", "Time spent deciding.");
  Family<Counter>& adds = counters("workqueue_adds_total", "Times that an actor was woken.");
  Family<Counter>& retries = counters("workqueue_retries_total", "Decisions that are to be made again.");
  Family<Histogram>& queue_times = histograms("workqueue_queue_duration_seconds", "Time from waking to deciding.");
  Family<Histogram>& work_times = histograms("workqueue_work_duration_seconds", "Time spent deciding.");
  Family<Counter>& requests = counters("rest_client_requests_total", "Requests to the API server.");

  Family<Counter>& reviews = counters("controller_runtime_webhook_requests_total", "Admission requests answered.");
  Family<Gauge>& open_reviews =
      gauges("controller_runtime_webhook_requests_in_flight", "Admission requests in review.");
  Family<Histogram>& review_times = histograms("controller_runtime_webhook_latency_seconds", "Time spent reviewing.");
  Counter& certificate_reads = counter("certwatcher_read_certificate_total", "Tries to load the certificate.");
  Counter& certificate_errors =
      counter("certwatcher_read_certificate_errors_total", "Failures to load the certificate.");

  Family<Counter>& starts = counters("devworkspace_started_total", "Starts of DevWorkspaces.");
  Family<Counter>& good_starts = counters("devworkspace_started_success_total", "Starts that reached Running.");
  Family<Counter>& failed_starts = counters("devworkspace_fail_total", "DevWorkspaces that reached Failed.");
  Family<Histogram>& startup_times = histograms("devworkspace_startup_time", "Seconds from a start to Running.");

  Family<Counter>& lists = counters("reckon_lists_total", "Full lists of a source.");
  Family<Counter>& commits = counters("reckon_journal_commits_total", "Group commits.");
  Counter& synced_commits = commits.Add({{"synced", "true"}});
  Counter& unsynced_commits = commits.Add({{"synced", "false"}});
  Histogram& sync_time = histogram("reckon_journal_sync_seconds", "Time that a synced commit takes.");
  Histogram& event_to_write = histogram("reckon_event_to_write_seconds", "Time from an event to the write it caused.");

  Gauge& leading;
  Gauge& in_contact = gauge("reckon_in_contact", "Whether the API server answers and every watch is open.");
  Gauge& journal_writable = gauge("reckon_journal_writable", "Whether commits to the journal succeed.");
  Gauge& journal_bytes = gauge("reckon_journal_size_bytes", "The journal's size on disk.");
  Gauge& journal_records = gauge("reckon_journal_records", "Records in the journal.");
  Gauge& actors = gauge("reckon_actors", "All actors.");
  Gauge& waiting_actors = gauge("reckon_mailbox_depth", "Actors with inputs that they have not decided on.");
  Gauge& deciding_actors = gauge("reckon_deciding_actors", "Actors that are deciding.");
  Gauge& objects = gauge("reckon_objects", "Watched objects held in memory.");
  Gauge& open_effects = gauge("reckon_open_effects", "Effects that have no outcome yet.");
  Gauge& resident_memory = gauge("process_resident_memory_bytes", "Resident memory.");
};

Metrics::Metrics(std::string_view lease_name) : series_(std::make_unique<Series>(lease_name)) { update({}); }
Metrics::~Metrics() = default;

void Metrics::woken(std::string_view kind) { series_->of_kind(kind).adds.Increment(); }

void Metrics::decided(std::string_view kind, Verdict verdict, Duration waited, Duration took) {
  KindSeries& series = series_->of_kind(kind);
  if (verdict == Verdict::success) {
    series.successes.Increment();
  } else {
    (verdict == Verdict::error ? series.failures : series.requeues).Increment();
    series.retries.Increment();
  }
  if (verdict == Verdict::error) series.errors.Increment();
  series.queue_time.Observe(to_seconds(waited));
  series.reconcile_time.Observe(to_seconds(took));
  series.work_time.Observe(to_seconds(took));
}

void Metrics::write_sent(Duration since_event) { series_->event_to_write.Observe(to_seconds(since_event)); }

void Metrics::committed(bool synced, Duration took) {
  (synced ? series_->synced_commits : series_->unsynced_commits).Increment();
  if (synced) series_->sync_time.Observe(to_seconds(took));
}

void Metrics::requested(std::string_view method, int code) {
  const auto add = [&] {
    return &series_->requests.Add(
        {{"method", std::string(method)}, {"code", code == 0 ? "<error>" : std::to_string(code)}});
  };
  series_->by_request.find(method, code, add)->Increment();
}

void Metrics::listed(std::string_view source) {
  const auto add = [&] { return &series_->lists.Add({{"source", std::string(source)}}); };
  series_->by_source.find(source, 0, add)->Increment();
}

void Metrics::devworkspace_started(std::string_view source, std::string_view routing_class) {
  series_->starts.Add(series_->of_start(source, routing_class)).Increment();
}

void Metrics::devworkspace_running(std::string_view source, std::string_view routing_class, Duration startup) {
  static const Histogram::BucketBoundaries seconds{10,  20,  30,  40,  50,  60,  70,  80,  90,
                                                   100, 110, 120, 130, 140, 150, 160, 170, 180};
  const Labels labels = series_->of_start(source, routing_class);
  series_->good_starts.Add(labels).Increment();
  series_->startup_times.Add(labels, seconds).Observe(to_seconds(startup));
}

void Metrics::devworkspace_failed(std::string_view source, std::string_view reason) {
  const Labels labels =
      series_->failure_labels.admit({{"source", std::string(source)}, {"reason", std::string(reason)}});
  series_->failed_starts.Add(labels).Increment();
}

void Metrics::update(const Vitals& vitals) {
  const auto set = [](Gauge& gauge, auto value) { gauge.Set(static_cast<double>(value)); };
  set(series_->leading, vitals.leading);
  set(series_->in_contact, vitals.in_contact);
  set(series_->journal_writable, vitals.journal_writable);
  set(series_->journal_bytes, vitals.journal_bytes);
  set(series_->journal_records, vitals.journal_records);
  set(series_->actors, vitals.actors);
  set(series_->waiting_actors, vitals.waiting_actors);
  set(series_->deciding_actors, vitals.deciding_actors);
  set(series_->objects, vitals.objects);
  set(series_->open_effects, vitals.open_effects);
}

void Metrics::webhook_began(const std::string& path) { series_->open_reviews.Add({{"webhook", path}}).Increment(); }

void Metrics::webhook_ended(const std::string& path, int code, Duration took) {
  series_->open_reviews.Add({{"webhook", path}}).Decrement();
  series_->reviews.Add({{"webhook", path}, {"code", std::to_string(code)}}).Increment();
  add_histogram(series_->review_times, {{"webhook", path}}).Observe(to_seconds(took));
}

void Metrics::certificate_read(bool succeeded) {
  series_->certificate_reads.Increment();
  if (!succeeded) series_->certificate_errors.Increment();
}

std::string Metrics::render() const {
  series_->resident_memory.Set(resident_bytes());
  std::vector<prometheus::MetricFamily> families = series_->registry.Collect();
  families.push_back(cpu_time());
  return prometheus::TextSerializer().Serialize(families);
}

}  // namespace reckon
