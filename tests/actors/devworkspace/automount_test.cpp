// Labelled objects, accounts and pull secrets, from the cluster to the pod.
#include "events/audience.hpp"
#include "events/object.hpp"
#include "tests/actors/devworkspace/labelling.hpp"

namespace reckon::devworkspace {
namespace {

Json mount_at(const Site& site, std::string_view path) {
  return pod_of(site, "ada")["containers"].at(0)["volumeMounts"].find("mountPath", path);
}

TEST_CASE("labelled objects become files, subpaths and variables") {
  Site site;
  put_mounted(site, "ConfigMap", "notes.v2");
  put_mounted(site, "Secret", "keys", {{"mount-as", "subpath"}, {"mount-path", "/a/../keys/"}}, {{"one", "1"}});
  put_mounted(site, "Secret", "first", {{"mount-as", "env"}});
  put_mounted(site, "ConfigMap", "second", {{"mount-as", "env"}});
  put_mounted(site, "PersistentVolumeClaim", "data", {{"read-only", "true"}});
  put_mounted(site, "PersistentVolumeClaim", "team",
              {{"mount-path", R"([{"path":"/in","subPath":"x"},{"path":"/all"}])"}});
  site.cluster.patch(put_mounted(site, "ConfigMap", "unwatched"),
                     R"({"metadata": {"labels": {"controller.devfile.io/watch-configmap": null}}})"_json);
  start_with(site, {"ada"});

  CHECK(site.phase("ada") == "Running");
  const std::string notes = mount_at(site, "/etc/config/notes.v2")["name"].string();
  CHECK(notes.starts_with("notes-v2-"));
  CHECK(volume_of(site, "ada", notes)["configMap"] == R"({"name": "notes.v2", "defaultMode": 416})"_json);
  CHECK(mount_at(site, "/keys/one") ==
        R"({"name": "keys", "mountPath": "/keys/one", "subPath": "one", "readOnly": true})"_json);
  CHECK(pod_of(site, "ada")["containers"].at(0)["envFrom"] ==
        R"([{"configMapRef": {"name": "second"}}, {"secretRef": {"name": "first"}}])"_json);
  CHECK(volume_of(site, "ada", "data")["persistentVolumeClaim"] == R"({"claimName": "data", "readOnly": true})"_json);
  CHECK(mount_at(site, "/tmp/data")["name"] == "data");
  CHECK(mount_at(site, "/in")["subPath"] == "x");
  CHECK(mount_at(site, "/all")["name"] == "team");
  CHECK(!volume_of(site, "ada", "unwatched"));
}

TEST_CASE("objects at one path share a projected volume, each with its own mode") {
  const std::string mode = GENERATE("0444", "292", "0o444", "0x124", "0b1_0010_0100", "+0444");
  Site site;
  put_mounted(site, "Secret", "a", {{"mount-path", "/team"}}, {{"x", "1"}});
  put_mounted(site, "ConfigMap", "b", {{"mount-path", "/team"}, {"mount-access-mode", mode}}, {{"y", "2"}});
  start_with(site, {"ada"});
  CHECK(volume_of(site, "ada", mount_at(site, "/team")["name"].str())["projected"] == R"({"defaultMode": 416,
      "sources": [{"configMap": {"name": "b", "items": [{"key": "y", "path": "y", "mode": 292}]}},
                  {"secret": {"name": "a"}}]})"_json);
}

TEST_CASE("a mount that cannot work fails a start by name, and leaves a running pod alone") {
  const auto [kind, name, annotations, cause] = GENERATE(table<std::string, std::string, Texts, std::string>({
      {"Secret", "odd", {{"mount-access-mode", "777"}}, "mount-access-mode"},
      {"Secret", "odd", {{"mount-access-mode", "-1"}}, "mount-access-mode"},
      {"Secret", "odd", {{"mount-access-mode", "08"}}, "mount-access-mode"},
      {"Secret", "odd", {{"mount-as", "env"}, {"mount-path", "/x"}}, "as env"},
      {"ConfigMap", "odd", {{"mount-as", "file"}, {"mount-path", "/usr/"}}, "hide all of /usr"},
      {"ConfigMap", "odd", {{"mount-as", "file"}, {"mount-path", "/a:b"}}, "colon"},
      {"ConfigMap", "odd", {{"mount-path", "/projects"}}, "its volume \"projects\""},
      {"ConfigMap", "odd", {{"mount-path", "/taken/key"}}, "same path"},
      {"Secret", "present", {}, "one name"},
      {"Secret", "projects", {}, "volume of that name"},
      {"PersistentVolumeClaim", "odd", {{"mount-path", "/taken/key"}}, "same path"},
      {"PersistentVolumeClaim", "odd", {{"mount-path", "[oops"}}, "not JSON"},
      {"PersistentVolumeClaim", "odd", {{"mount-path", R"([{"subPath": "x"}])"}}, "entry 1"},
  }));
  Site site;
  put_mounted(site, "ConfigMap", "present", {{"mount-as", "subpath"}, {"mount-path", "/taken"}}, {{"key", "1"}});
  start_with(site, {"ada"});
  const Json before = pod_of(site, "ada");
  put_mounted(site, kind, name, annotations);
  site.add("bob");
  site.run();
  CHECK(site.phase("bob") == "Failed");
  CHECK(site.condition("bob", "FailedStart")["reason"] == "InfrastructureFailure");
  CHECK(site.get(Site::workspace("bob")).get("metadata.finalizers") == Json::array({"storage.controller.devfile.io"}));
  CHECK_THAT(site.message("bob"), Contains(kind + " " + name) && Contains(cause));
  CHECK(site.phase("ada") == "Running");
  CHECK_THAT(site.condition("ada", "DevWorkspaceWarning")["message"].string(), Contains(cause));
  CHECK(pod_of(site, "ada") == before);
}

TEST_CASE("include and exclude lists match whole names, prefixes, suffixes and parts") {
  const auto [include, exclude, meant] = GENERATE(table<std::string, std::string, bool>({{"", "", true},
                                                                                         {" ", "", true},
                                                                                         {",", "", false},
                                                                                         {"web", "", false},
                                                                                         {"x, web-live ", "", true},
                                                                                         {"web*", "", true},
                                                                                         {"*live", "", true},
                                                                                         {"*b-l*", "", true},
                                                                                         {"w*e", "", false},
                                                                                         {"*", "", true},
                                                                                         {"", "*", false},
                                                                                         {"web-live", "*live", false},
                                                                                         {"*", "live*", true}}));
  const Json object = Json().with("audience", Json::object({{"include", include}, {"exclude", exclude}}));
  CHECK(is_meant_for(object, "web-live") == meant);
}

TEST_CASE("only the workspaces whose pod changes are woken") {
  Site site;
  start_with(site, {"ada", "bob"});
  const std::size_t bob = site.rig.decisions(Site::workspace("bob"));
  const Texts not_for_bob{{"mount-to-devworkspace-exclude", "b*"}};
  const Key secret = put_mounted(site, "Secret", "keys", not_for_bob, {{"key", "old"}});
  put_labelled(site, "Secret", "token", "git-credential", not_for_bob, {{"credentials", "old"}});
  site.run();
  CHECK(volume_of(site, "ada", "keys"));

  const std::size_t ada = site.rig.decisions(Site::workspace("ada"));
  put_mounted(site, "Secret", "keys", not_for_bob, {{"key", "new"}, {"another", "new"}});
  put_labelled(site, "Secret", "token", "git-credential", not_for_bob, {{"credentials", "new"}});
  site.run();
  CHECK(site.rig.decisions(Site::workspace("ada")) == ada);
  CHECK(site.rig.decisions(Site::workspace("bob")) == bob);

  put_mounted(site, "Secret", "keys", {{"mount-to-devworkspace-include", "bob"}});
  site.run();
  CHECK(!volume_of(site, "ada", "keys"));
  CHECK(volume_of(site, "bob", "keys"));
  site.cluster.remove(secret);
  site.run();
  CHECK(!volume_of(site, "bob", "keys"));
  CHECK(site.rig.decisions_that_replay_differently().empty());
}

TEST_CASE("what must not restart a pod comes with its next start, and then stays") {
  const bool by_policy = GENERATE(false, true);
  Site site;
  if (by_policy) site.rig.options.settings = site.rig.options.settings.with("restart-policy", "on-next-start");
  start_with(site, {"ada"});
  const Json before = pod_of(site, "ada");
  const std::string later = by_policy ? "false" : "true";
  put_mounted(site, "Secret", "a", {{"mount-on-start", later}, {"mount-path", "/team"}});
  put_mounted(site, "ConfigMap", "b", {{"mount-on-start", later}, {"mount-path", "/team"}});
  put_mounted(site, "Secret", "c", {{"mount-on-start", later}, {"mount-as", "env"}});
  put_labelled(site, "Secret", "d", "git-credential", {{"mount-on-start", later}}, {{"credentials", "x"}});
  site.run();
  CHECK(pod_of(site, "ada") == before);
  CHECK(site.phase("ada") == "Running");

  set_started(site, "ada", false);
  set_started(site, "ada", true);
  site.rig.take_requests();
  lose_journal(site);
  CHECK(take_writes(site).empty());
  CHECK(mount_at(site, "/team"));
  CHECK(mount_at(site, "/etc/gitconfig"));
  CHECK(pod_of(site, "ada")["containers"].at(0)["envFrom"].size() == 1);
}

TEST_CASE("mount-on-start rides along with a mount that restarts the pod anyway") {
  Site site;
  start_with(site, {"ada"});
  put_mounted(site, "Secret", "later", {{"mount-on-start", "true"}});
  site.run();
  site.rig.take_requests();
  put_mounted(site, "Secret", "now");
  site.run();
  CHECK(site.count("patch Deployment") == 1);
  CHECK(volume_of(site, "ada", "later"));
}

TEST_CASE("a claim that is being deleted stays in a running pod, and enters no new one") {
  Site site;
  const Key claim = put_mounted(site, "PersistentVolumeClaim", "data");
  start_with(site, {"ada"});
  site.terminate(claim);
  site.add("bob");
  site.run();
  CHECK(volume_of(site, "ada", "data"));
  CHECK(site.phase("bob") == "Running");
  CHECK(!volume_of(site, "bob", "data"));
}

TEST_CASE("a pod that has the same mounts in another order is not restarted") {
  Site site;
  put_mounted(site, "ConfigMap", "tools", {{"mount-as", "subpath"}}, {{"a", "1"}, {"b", "2"}});
  start_with(site, {"ada"});
  site.rig.stop();
  const Key key = Site::key("Deployment", "ada");
  const Json container = pod_of(site, "ada")["containers"].at(0);
  Items mounts = container["volumeMounts"].to_items();
  const auto first = std::find(mounts.begin(), mounts.end(), mount_at(site, "/etc/config/tools/a"));
  std::iter_swap(first, first + 1);
  site.cluster.put(
      key, site.get(key)
               .with_path("metadata.annotations", {})
               .with_path("spec.template.spec.containers", Json::array({container.with("volumeMounts", mounts)})));
  site.rig.take_requests();
  resume_without_journal(site);
  CHECK(site.count("patch Deployment") == 0);
}

TEST_CASE("an SSH key's passphrase adds the agent's command, if experimental features are on") {
  const bool experimental = GENERATE(false, true);
  Site site;
  site.cluster.patch(Key("DevWorkspaceOperatorConfig/operator/devworkspace-operator-config"),
                     Json().with_path("config.enableExperimentalFeatures", experimental));
  put_labelled(site, "Secret", "git-ssh-key", "other", {}, {{"dwo_ssh_key", "key"}});
  start_with(site, {"ada"});
  const auto hook = [&] { return pod_of(site, "ada")["containers"].at(0)["lifecycle"].dump(); };
  CHECK(hook() == "null");
  put_labelled(site, "Secret", "git-ssh-key", "other", {}, {{"dwo_ssh_key", "key"}, {"passphrase", "words"}});
  site.run();
  CHECK((hook().find("ssh-add") != std::string::npos) == experimental);
}

TEST_CASE("a configured account is made once, owned by each user, and bound until the last has gone") {
  const bool exists = GENERATE(false, true);
  Site site;
  site.configure(R"({"serviceAccount": {"serviceAccountName": "crew"}})"_json);
  const Key account = Site::key("ServiceAccount", "crew");
  if (exists) site.cluster.put(account, R"({"metadata": {"ownerReferences": [{"uid": "other", "name": "x"}]}})"_json);
  start_with(site, {"ada"});
  const std::size_t ada = site.rig.decisions(Site::workspace("ada"));
  site.add("bob");
  site.run();
  CHECK(site.rig.decisions(Site::workspace("ada")) == ada);
  CHECK(site.cluster.only("ServiceAccount") == account);
  CHECK(site.get(account).get("metadata.ownerReferences").size() == (exists ? 3U : 2U));
  CHECK(!controller_of(site.get(account)));
  CHECK(pod_of(site, "bob")["serviceAccountName"] == "crew");

  site.rig.take_requests();
  lose_journal(site);
  CHECK(take_writes(site).empty());
  site.cluster.remove(account);
  site.run();
  CHECK(site.get(account).get("metadata.ownerReferences").size() == 2);
}

TEST_CASE("a provided account is bound and never written, and must have a name") {
  Site site;
  site.configure(R"({"serviceAccount": {"serviceAccountName": "given", "disableCreation": true}})"_json);
  start_with(site, {"ada"});
  CHECK(site.phase("ada") == "Running");
  CHECK(site.cluster.keys("ServiceAccount").empty());
  CHECK(site.get(site.cluster.only("RoleBinding"))["subjects"].find("name", "given"));

  site.configure(R"({"serviceAccount": {"disableCreation": true}})"_json);
  site.add("bob");
  site.run();
  CHECK(site.phase("bob") == "Failed");
  CHECK_THAT(site.message("bob"), Contains("serviceAccountName"));
}

TEST_CASE("tokens of one path share a volume, and two cannot be one file") {
  Site site;
  site.configure(R"({"serviceAccount": {"serviceAccountTokens": [{"name": "z", "mountPath": "/two", "path": "z"},
      {"name": "one", "mountPath": "/one", "path": "t", "audience": "x", "expirationSeconds": 600},
      {"name": "y", "mountPath": "/two", "path": "y"}]}})"_json);
  start_with(site, {"ada"});
  CHECK(volume_of(site, "ada", "one").get("projected.sources") ==
        R"([{"serviceAccountToken": {"audience": "x", "expirationSeconds": 600, "path": "t"}}])"_json);
  CHECK(volume_of(site, "ada", mount_at(site, "/two")["name"].str()).get("projected.sources").size() == 2);

  site.configure(R"({"serviceAccount": {"serviceAccountTokens": [{"name": "p", "mountPath": "/t", "path": "t"},
                                                                 {"name": "q", "mountPath": "/t", "path": "t"}]}})"_json);
  site.add("bob");
  site.run();
  CHECK_THAT(site.message("bob"), Contains(R"("p" and "q")"));
}

TEST_CASE("pull secrets are the account's and the labelled ones of a registry's type, by name") {
  Site site;
  start_with(site, {"ada"});
  CHECK(!site.condition("ada", "PullSecretsReady"));
  put_labelled(site, "Secret", "opaque", "devworkspace_pullsecret");
  for (const char* name : {"a", "c"}) {
    site.cluster.patch(put_labelled(site, "Secret", name, "devworkspace_pullsecret"),
                       R"({"type": "kubernetes.io/dockerconfigjson"})"_json);
  }
  site.cluster.patch(Site::key("ServiceAccount", "ada-sa"),
                     R"({"imagePullSecrets": [{"name": "c"}, {"name": "b"}]})"_json);
  site.run();
  CHECK(pod_of(site, "ada")["imagePullSecrets"] == R"([{"name": "a"}, {"name": "b"}, {"name": "c"}])"_json);
  CHECK(site.condition("ada", "PullSecretsReady")["status"] == "True");
}

}  // namespace
}  // namespace reckon::devworkspace
