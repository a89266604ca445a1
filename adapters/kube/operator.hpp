// The whole operator over its ports: the engine, fed by watches and acting through the API server.
#pragma once

#include <list>
#include <memory>
#include <optional>

#include "actors/engine/engine.hpp"
#include "adapters/kube/discovery.hpp"
#include "adapters/kube/event_recorder.hpp"
#include "adapters/kube/inquirer.hpp"
#include "adapters/kube/lease.hpp"
#include "adapters/kube/reflector.hpp"
#include "adapters/kube/writer.hpp"

namespace reckon {

struct OperatorOptions {
  EngineOptions engine;
  std::optional<LeaseOptions> lease;  // Without one it leads from the start.
  std::string instance;               // Names this replica in Events.
  std::string digest_key;
  // Hears of a refused credential or a missing permission at start-up. Later ones are logged and waited out.
  OnRefused on_fatal;
};

struct OperatorPorts {
  Loop& loop;
  Api& api;
  Prober& prober;
  JournalPort& journal;
  Workers& workers;
  Telemetry& telemetry;
  std::function<void(const Turn&)> on_decision;  // Hears of each that is not withheld. It may be empty.
};

// Lives on the loop's thread. The loop must not run again once it is destroyed.
class Operator final : World {
 public:
  Operator(OperatorOptions options, const OperatorPorts& ports);

  // Lets what is under way finish, for a second at most, and then hands over the Lease.
  void shut_down(const std::function<void()>& done);

  std::string unreadiness() const;  // Why it is not ready; empty if it is.
  Vitals vitals() const;

  // For admission.
  Json known(const Source& source, std::string_view ns, std::string_view name);  // Null if not known to exist.
  std::optional<Json> tally(const Key& actor) const;                             // Absent until it is whole.
  void read_live(const Source& source, const Key& key, Writer::Done done);
  void inquire(const Effect& inquiry, Inquirer::Done done) { inquirer_.ask(inquiry, std::move(done)); }

 private:
  struct Watched {
    const System* system;
    std::unique_ptr<Discovery> discovery;
    std::string doubt = "discovery has not answered yet";
    std::string lacking;  // A resource without which objects of this system, which may exist, go unserved.
    bool started = false;
    bool started_late = false;
  };

  void stand_for_election();
  void resign();
  void discover(Watched& watched);
  void on_discovery(Watched& watched, const std::vector<Availability>& resources);
  void start(Watched& watched, const std::vector<Availability>& resources);
  void on_refused(const Watched& watched, const std::string& message);
  std::string trouble_with_cluster() const;
  void finish_shutdown(Duration deadline, const std::function<void()>& done);

  bool leading() const override;
  void perform(const Effect& effect, Done done) override;
  void report(const Record& record, const Turn& turn, const ActorKind& kind) override;
  void on_journal_health(const std::optional<std::string>& failure) override;

  struct Door {
    const Source* source;
    Intake intake;
  };
  const Door& door(const Source& source);

  OperatorOptions options_;
  OperatorPorts ports_;
  std::map<std::string_view, Door> doors_;  // By the source's id.
  std::optional<std::string> journal_failure_;
  bool stopping_ = false;
  Engine engine_;
  Writer writer_;
  Writer admission_reader_;  // Apart, so that a review never queues behind a backlog of writes.
  Inquirer inquirer_;
  EventRecorder recorder_;
  std::optional<Lease> lease_;
  std::list<Watched> systems_;
  std::map<const Feed*, Reflector> reflectors_;
  ScopedTimer shutdown_timer_, resignation_;
  bool resigning_ = false;
  Duration began_;
};

}  // namespace reckon
