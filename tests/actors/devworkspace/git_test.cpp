// The merged git credentials and the gitconfig, which are filled from Secrets that no decision sees.
#include "events/object.hpp"
#include "tests/actors/devworkspace/labelling.hpp"

namespace reckon::devworkspace {
namespace {

using Writes = std::vector<std::string>;

struct GitSite : Site {
  Key add_token(std::string_view name, const std::string& token, const Texts& annotations = {}) {
    return put_labelled(*this, "Secret", name, "git-credential", annotations, {{"credentials", token}});
  }
  Key add_base(std::string_view kind, std::string_view name, const std::string& text) {
    return put_mounted(*this, kind, name, {{"mount-as", "subpath"}, {"mount-path", "/etc/"}}, {{"gitconfig", text}});
  }
  std::string credentials() const { return base64_decode(get(merged).get("data.credentials").str()).value_or("?"); }
  std::string gitconfig() const { return get(config).get("data.gitconfig").string(); }

  Key merged = key("Secret", "devworkspace-merged-git-credentials");
  Key config = key("ConfigMap", "devworkspace-gitconfig");
};

// Whether the bytes hold the value plain, or in base64 at any of the three alignments that joining can give it.
bool reveals(std::string_view bytes, const std::string& value) {
  for (std::size_t skipped = 0; skipped < 3; ++skipped) {
    const std::string whole_groups = value.substr(skipped, (value.size() - skipped) / 3 * 3);
    if (bytes.find(base64_encode(whole_groups)) != std::string_view::npos) return true;
  }
  return bytes.find(value) != std::string_view::npos;
}

TEST_CASE_METHOD(GitSite, "credentials merge by name before the pod is made, and a new one restarts nothing") {
  add_token("work", "two");
  add_token("home", "one");
  cluster.refuse = [&](const Effect& effect) -> std::optional<Outcome> {
    if (effect.target.kind() == "Deployment") CHECK((get(merged) && get(config)));
    return std::nullopt;
  };
  start_with(*this, {"ada", "bob"});
  CHECK(credentials() == "one\ntwo");
  CHECK(phase("bob") == "Running");
  rig.take_requests();
  add_token("work", "three");
  run();
  CHECK(credentials() == "one\nthree");
  CHECK(take_writes(*this) == Writes{"patch " + merged.text()});
  add_token("club", "zero");
  run();
  CHECK(credentials() == "zero\none\nthree");
  CHECK(take_writes(*this) == Writes{"patch " + merged.text()});
}

TEST_CASE_METHOD(GitSite, "the gitconfig has git-lfs, the helper, the user's own text and the certificates") {
  add_base(GENERATE("ConfigMap", "Secret"), "own", "[user]\n  name = Ada\n");
  put_labelled(*this, "ConfigMap", "b", "git-tls-credential", {}, {{"certificate", "x"}});
  put_labelled(*this, "ConfigMap", "a", "git-tls-credential", {{"mount-path", "/ca/"}},
               {{"certificate", "x"}, {"host", "https://git.test"}});
  start_with(*this, {"ada"});
  CHECK_THAT(gitconfig(), Catch::StartsWith("[filter \"lfs\"]\n") &&
                              Catch::EndsWith(R"(--file /.git-credentials/credentials \"$@\"; }; f"

[user]
  name = Ada

[http "https://git.test"]
    sslCAInfo = /ca/certificate

[http]
    sslCAInfo = /etc/config/b/certificate
)"));
  CHECK(credentials().empty());
  CHECK(!volume_of(*this, "ada", "own"));
  CHECK(volume_of(*this, "ada", config.name()));
}

TEST_CASE_METHOD(GitSite, "sources that cannot be merged fail a start by name") {
  const std::string cause =
      GENERATE("no key credentials", "no key certificate", "names no host", "several lines", "provides /etc/gitconfig");
  const auto add_certificate = [&](std::string_view name, const Texts& values) {
    put_labelled(*this, "ConfigMap", name, "git-tls-credential", {}, values);
  };
  add_certificate("first", {{"certificate", "x"}});
  add_base("ConfigMap", "own", "");
  if (cause == "no key credentials") put_labelled(*this, "Secret", "odd", "git-credential");
  if (cause == "no key certificate") add_certificate("odd", {{"host", "h"}});
  if (cause == "names no host") add_certificate("odd", {{"certificate", "x"}});
  if (cause == "several lines") add_certificate("odd", {{"certificate", "x"}, {"host", "h\n[core]"}});
  if (cause == "provides /etc/gitconfig") add_base("Secret", "odd", "");
  start_with(*this, {"ada"});
  CHECK(phase("ada") == "Failed");
  CHECK_THAT(message("ada"), Contains(" odd ") && Contains(cause));
  CHECK(!get(merged));
}

TEST_CASE_METHOD(GitSite, "nothing is written after a restart, a lost journal or a take-over") {
  add_token("for-ada", "one", {{"mount-to-devworkspace-include", "ada"}});
  add_token("for-bob", "two", {{"mount-to-devworkspace-include", "bob"}});
  add_base("Secret", "own", "[user]");
  start_with(*this, {"ada", "bob"});
  rig.take_requests();
  rig.stop();
  rig.start();
  run(10min);
  CHECK(rig.take_requests().empty());
  lose_journal(*this);
  CHECK(take_writes(*this).empty());
  rig.stop();
  for (const Key& made : {merged, config}) cluster.put(made, get(made).with_path("metadata.annotations", {}));
  resume_without_journal(*this);
  CHECK(take_writes(*this).empty());
}

TEST_CASE_METHOD(GitSite, "a merged Secret that was tampered with is repaired, also while nobody watched") {
  const Json change = GENERATE(R"({"data": {"credentials": "eA=="}})"_json, R"({"data": {"extra": "eA=="}})"_json,
                               R"({"data": null})"_json, R"({"data": {"credentials": "eA=="}, "immutable": true})"_json,
                               R"({"data": {"credentials": "eA=="}, "metadata": {"labels": null}})"_json, Json());
  const bool unseen = GENERATE(false, true);
  add_token("work", "one");
  start_with(*this, {"ada"});
  const Json right = get(merged)["data"];
  if (unseen) rig.stop();
  change ? void(cluster.patch(merged, change)) : cluster.remove(merged);
  unseen ? resume_without_journal(*this) : run();
  CHECK(get(merged)["data"] == right);
  CHECK(label(get(merged), "controller.devfile.io/watch-secret") == "true");
}

TEST_CASE_METHOD(GitSite, "neither a refusal nor a webhook that rewrites the values causes a loop") {
  add_token("work", "one");
  start_with(*this, {"ada"});
  const bool refuses = GENERATE(false, true);
  cluster.mutate = [&](const Key& key, const Json& object) {
    return key == merged ? object.with_path("data.added", base64_encode(cluster.version())) : object;
  };
  cluster.refuse = [&](const Effect& effect) -> std::optional<Outcome> {
    if (!refuses || effect.target != merged || !is_write(effect.verb)) return std::nullopt;
    return Outcome{.code = 403, .reason = "Forbidden", .message = "no"};
  };
  rig.take_requests();
  add_token("work", "two");
  run(1min);
  CHECK(count("patch Secret") <= (refuses ? 8U : 1U));
  CHECK(credentials() == (refuses ? "one" : "two"));
  CHECK(phase("ada") == "Running");
  CHECK(condition("ada", "DevWorkspaceWarning").is_null() != refuses);
}

TEST_CASE_METHOD(GitSite, "both objects outlast a stop, and go with their last source") {
  const std::string when = GENERATE("running", "stopped", "unseen");
  const Key token = add_token("work", "one");
  start_with(*this, {"ada"});
  if (when != "running") set_started(*this, "ada", false);
  CHECK(credentials() == "one");
  if (when == "unseen") rig.stop();
  cluster.remove(token);
  when == "unseen" ? resume_without_journal(*this) : run();
  if (when == "unseen") set_started(*this, "ada", true);
  CHECK(!get(merged));
  CHECK(!get(config));
  if (when != "stopped") CHECK(!volume_of(*this, "ada", merged.name()));
}

TEST_CASE_METHOD(GitSite, "a credential that is revoked while no workspace runs goes, though other sources stay") {
  const Key token = add_token("work", "one");
  add_token("home", "two");
  start_with(*this, {"ada"});
  set_started(*this, "ada", false);
  cluster.remove(token);
  run();
  CHECK(!get(merged));
  set_started(*this, "ada", true);
  CHECK(credentials() == "two");
}

TEST_CASE_METHOD(GitSite, "a revoked credential goes though the last workspace stopped before it could be taken out") {
  const Key token = add_token("work", "one");
  add_token("home", "two");
  start_with(*this, {"ada"});
  cluster.refuse = [&](const Effect& effect) -> std::optional<Outcome> {
    if (effect.target != merged || effect.verb != Verb::patch) return std::nullopt;
    return Outcome{.code = 500};
  };
  cluster.remove(token);
  run();
  REQUIRE(credentials() == "two\none");
  set_started(*this, "ada", false);
  CHECK(!get(merged));
}

TEST_CASE_METHOD(GitSite, "a pod whose restart must wait keeps its files, without the revoked credentials") {
  rig.options.settings = rig.options.settings.with("restart-policy", "on-next-start");
  const Key token = add_token("work", "one");
  start_with(*this, {"ada"});
  cluster.remove(token);
  run();
  CHECK(volume_of(*this, "ada", merged.name()));
  CHECK(get(merged).get("data.credentials") == "");
  set_started(*this, "ada", false);
  CHECK(!get(merged));
}

TEST_CASE_METHOD(GitSite, "credentials are merged only for started workspaces, which hear of any not meant for them") {
  add_token("all", "one");
  add_token("private", "two", {{"mount-to-devworkspace-include", "bob"}});
  start_with(*this, {"ada"});
  CHECK(credentials() == "one");
  add("bob");
  run();
  CHECK(credentials() == "one\ntwo");
  CHECK_THAT(condition("ada", "DevWorkspaceWarning")["message"].string(), Contains("with Secret private"));
  CHECK(!condition("bob", "DevWorkspaceWarning"));
  set_started(*this, "bob", false);
  CHECK(credentials() == "one");
  CHECK(!condition("ada", "DevWorkspaceWarning"));
}

TEST_CASE_METHOD(GitSite, "the journal holds no Secret's value, the cluster no digest, and the run replays") {
  const std::vector<std::string> values{"first-swordfish",    "second-barracuda",  "third-stingray!",
                                        "mounted-anglerfish", "header-pufferfish", "forged-lionfish"};
  add_token("home", values[0]);
  add_token("work", values[1]);
  put_mounted(*this, "Secret", "keys", {{"mount-as", "subpath"}}, {{"key", values[3]}});
  add_base("Secret", "own", values[4]);
  start_with(*this, {"ada"});
  add_token("work", values[2]);
  run();
  cluster.patch(merged, Json().with_path("data.credentials", base64_encode(values[5])));
  run();
  REQUIRE(credentials() == values[0] + "\n" + values[2]);
  REQUIRE(reveals(get(merged).bytes(), values[2]));
  REQUIRE(reveals(get(config).bytes(), values[4]));
  CHECK(rig.decisions_that_replay_differently().empty());

  std::string journaled(Json(rig.journal.checkpoint).bytes());
  for (const Fact& record : rig.journal.records) journaled += encode(*record).bytes();
  for (const std::string& value : values) CHECK(!reveals(journaled, value));

  // A stamp made from digests would differ with other values.
  GitSite other;
  other.add_token("home", "x");
  other.add_token("work", "y");
  start_with(other, {"ada"});
  CHECK(get(merged).get("metadata.annotations") == other.get(merged).get("metadata.annotations"));
}

}  // namespace
}  // namespace reckon::devworkspace
