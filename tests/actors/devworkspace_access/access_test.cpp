#include "actors/devworkspace_access/access.hpp"

#include "actors/common/plan.hpp"
#include "actors/devworkspace_routing/sources.hpp"
#include "events/object.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/engine_rig.hpp"

namespace reckon::devworkspace {
namespace {

using Names = std::vector<std::string>;

// As much of a DevWorkspace as concerns its access.
const ActorKind& user_actor() {
  static const Source source{.id = "users", .resource = {"test/v1", "User", "users"}, .shape = true};
  static const ActorKind actor{
      .name = "User",
      .subject = &source,
      .wants =
          [](const View& view) {
            Wants wants;
            if (view.subject) want_access(view, view.object().get("spec.account").str(), wants);
            return wants;
          },
      .decide =
          [](const View& view, Plan& plan) {
            if (!view.subject) return;
            const std::string account = view.object().get("spec.account").string();
            declare_access(view, plan, account);
            const Access access = access_of(view, account);
            if (is_terminating(view.object())) {
              plan.set_finalizer("rbac", !access.released);
            } else {
              plan.publish(Json::object({{"granted", access.granted}, {"problem", access.problem}}));
            }
          }};
  return actor;
}

const System& access_system() {
  static const System system{.name = "access", .kinds = {&user_actor(), &access_actor()}, .sources = [](const Json&) {
                               std::vector<const Source*> sources = access_sources();
                               sources.push_back(user_actor().subject);
                               sources.push_back(routing_kinds().route.source);
                               return sources;
                             }};
  return system;
}

Key user(std::string_view name) { return {"User", "team", name}; }
Key role() { return {"Role", "team", "devworkspace-default-role"}; }
Key binding() { return {"RoleBinding", "team", "devworkspace-default-rolebinding"}; }

struct Team {
  explicit Team(bool openshift = false) {
    if (!openshift) rig.unserved.insert(routing_kinds().route.source->id);
    rig.start();
  }

  void join(std::string_view name, std::string_view account) {
    rig.cluster.put(user(name), R"({"metadata": {"finalizers": ["rbac"]}})"_json.with_path("spec.account", account));
    settle();
  }

  void leave(std::string_view name) {
    rig.cluster.remove(user(name));
    settle();
  }

  Names settle() {
    rig.take_requests();
    rig.run(5s);
    return rig.take_requests();
  }

  Names subjects(const Key& key = binding()) const {
    Names names;
    for (const Json& subject : rig.cluster.get(key)["subjects"].items()) names.push_back(subject["name"].string());
    return names;
  }

  void add_group() {
    Items all = rig.cluster.get(binding())["subjects"].to_items();
    all.push_back(R"({"kind": "Group", "name": "auditors"})"_json);
    rig.cluster.patch(binding(), Json::object({{"subjects", all}}));
  }

  Json status(std::string_view name) const { return rig.cluster.get(user(name))["status"]; }

  EngineRig rig{{&access_system()}};
};

}  // namespace

TEST_CASE("a workspace that comes and goes changes the binding and wakes no other") {
  Team team;
  team.join("a", "a-sa");
  CHECK(team.status("a")["granted"] == true);
  CHECK_FALSE(team.rig.cluster.get(role()).get("metadata.ownerReferences"));
  team.add_group();
  const std::size_t decisions = team.rig.decisions(user("a"));

  team.join("b", "b-sa");
  CHECK(team.status("b")["granted"] == true);
  CHECK(team.subjects() == Names{"a-sa", "auditors", "b-sa"});
  team.leave("b");
  CHECK_FALSE(team.rig.cluster.get(user("b")));
  CHECK(team.subjects() == Names{"a-sa", "auditors"});
  CHECK(team.rig.decisions(user("a")) == decisions);
  CHECK(team.rig.decisions_that_replay_differently().empty());
}

TEST_CASE("an account that two workspaces share stays bound until both have gone") {
  Team team;
  team.join("never-started", "");
  team.join("a", "common");
  team.join("b", "common");
  team.leave("a");
  CHECK_FALSE(team.rig.cluster.get(user("a")));
  CHECK(team.subjects() == Names{"common"});
  team.leave("b");
  CHECK(team.subjects().empty());
  CHECK(team.rig.cluster.get(role()));
}

TEST_CASE("an account is unbound even if the binding has just lost its label") {
  const bool is_last = GENERATE(false, true);
  Team team(false);
  team.join("a", "a-sa");
  if (!is_last) team.join("b", "b-sa");
  const Key binding = team.rig.cluster.only("RoleBinding");
  team.rig.stop();
  team.rig.cluster.patch(binding, R"({"metadata": {"labels": null}})"_json);
  team.rig.cluster.remove(user("a"));
  team.rig.start();
  team.rig.run(10s);
  CHECK_FALSE(team.rig.cluster.get(user("a")));
  CHECK(team.subjects(binding) == (is_last ? Names{} : Names{"b-sa"}));
}

TEST_CASE("a binding goes with its last account even if it lost its label before any decision had seen it") {
  Team team;
  team.rig.cluster.mutate = [&](const Key& key, const Json& object) {
    team.rig.hold_turns = team.rig.hold_turns || key == binding();
    return object;
  };
  team.join("a", "a-sa");
  REQUIRE(team.rig.cluster.get(binding()));
  team.rig.stop();
  team.rig.cluster.mutate = {};
  team.rig.hold_turns = false;
  team.rig.cluster.patch(binding(), R"({"metadata": {"labels": null}})"_json);
  team.rig.cluster.remove(user("a"));
  team.rig.start();
  team.rig.run(10s);
  CHECK_FALSE(team.rig.cluster.get(user("a")));
  CHECK_FALSE(team.rig.cluster.get(binding()));
}

TEST_CASE("the last workspaces take the Role and the bindings along, and a later one gets them again") {
  const bool openshift = GENERATE(false, true);
  Team team(openshift);
  team.join("a", "a-sa");
  team.join("b", "b-sa");
  const std::vector<Key> bindings = team.rig.cluster.keys("RoleBinding");
  CHECK(bindings.size() == (openshift ? 2 : 1));
  for (const Key& key : bindings) CHECK(team.subjects(key) == Names{"a-sa", "b-sa"});

  team.rig.cluster.remove(user("a"));
  team.leave("b");
  for (const char* kind : {"User", "Role", "RoleBinding"}) CHECK(team.rig.cluster.keys(kind).empty());
  CHECK(team.rig.engine().vitals().actors == 0);
  team.join("c", "c-sa");
  CHECK(team.status("c")["granted"] == true);
}

TEST_CASE("the Role and the binding are repaired") {
  Team team;
  team.join("a", "a-sa");
  const Json rules = team.rig.cluster.get(role())["rules"];
  Names subjects{"a-sa"};
  SECTION("when deleted") {
    team.rig.cluster.remove(role());
    team.rig.cluster.remove(binding());
  }
  SECTION("when edited") {
    team.rig.cluster.patch(role(), R"({"rules": [{"verbs": ["*"]}]})"_json);
    team.rig.cluster.patch(binding(), R"({"subjects": null})"_json);
  }
  SECTION("when bound to another role") { team.rig.cluster.patch(binding(), R"({"roleRef": {"name": "other"}})"_json); }
  SECTION("when out of the watch's sight") {
    team.add_group();
    subjects.emplace_back("auditors");
    for (const Key& key : {role(), binding()}) team.rig.cluster.patch(key, R"({"metadata": {"labels": null}})"_json);
  }
  team.settle();
  CHECK(team.rig.cluster.get(role())["rules"] == rules);
  CHECK(team.rig.cluster.get(binding()).get("roleRef.name") == role().name());
  CHECK(label(team.rig.cluster.get(binding()), "controller.devfile.io/workspace-rbac") == "true");
  CHECK(team.subjects() == subjects);
  CHECK(team.status("a")["granted"] == true);
}

TEST_CASE("a restart takes no access away, even from a workspace that is heard after one that leaves") {
  Team team;
  for (const char* name : {"a", "b", "c"}) team.join(name, "common");
  team.rig.stop();
  team.rig.cluster.remove(user("a"));
  team.rig.start();
  team.rig.run(5s);
  CHECK(team.rig.take_requests() == Names{"patch User/team/a"});
  CHECK(team.subjects() == Names{"common"});
}

TEST_CASE("a workspace hears why it has no access, and keeps its finalizer until it is unbound") {
  Team team;
  team.join("a", "a-sa");
  team.join("b", "b-sa");
  team.rig.cluster.refuse = [](const Effect& effect) {
    return effect.target == binding() ? std::optional(Outcome{.code = 403, .message = "not allowed"}) : std::nullopt;
  };
  team.join("c", "c-sa");
  CHECK(team.status("c")["granted"] == false);
  CHECK_THAT(team.status("c")["problem"].string(), Contains("not allowed"));
  team.leave("b");
  CHECK(team.rig.cluster.get(user("b")));

  team.rig.cluster.refuse = nullptr;
  team.rig.run(10min);
  CHECK(team.subjects() == Names{"a-sa", "c-sa"});
  CHECK_FALSE(team.rig.cluster.get(user("b")));
}

}  // namespace reckon::devworkspace
