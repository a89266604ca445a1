#include "adapters/kube/kubeconfig.hpp"

#include <fmt/core.h>

#include "adapters/kube/url.hpp"
#include "events/yaml.hpp"
#include "tests/adapters/kube/scripted_server.hpp"
#include "tests/support/catch.hpp"

namespace reckon {
namespace {

using Rows = std::vector<std::pair<std::string, std::string>>;

Json documents(const std::string& text) { return parse_yaml_documents(text, "in.yaml"); }

std::string kubeconfig(const std::string& cluster, const std::string& user = "") {
  return fmt::format(
      "current-context: main\n"
      "contexts: [{{name: main, context: {{cluster: c, user: u, namespace: team}}}}]\n"
      "clusters: [{{name: c, cluster: {{{}}}}}]\n"
      "users: [{{name: u, user: {{{}}}}}]\n",
      cluster, user);
}

TEST_CASE("YAML is read as kubectl reads it") {
  const Rows rows{
      {"[yes, No, on, OFF, y, true, tRue, 'yes', \"no\"]", R"([[true,false,true,false,true,true,"tRue","yes","no"]])"},
      {"[0644, 0o17, 0x1F, -0b11, 1_000, +7, 089, 1.5, 1e3, .5, 1.0]", "[[420,15,31,-3,1000,7,89,1.5,1000,0.5,1]]"},
      {"[1.2.3, 500m, 1e, 0x, -, +inf, 12:30, 2024-01-02]",
       R"([["1.2.3","500m","1e","0x","-","+inf","12:30","2024-01-02"]])"},
      {"a: ~\nb: null\nc:\nd: 'null'\ne: !!str null\n", R"([{"a":null,"b":null,"c":null,"d":"null","e":"null"}])"},
      {"[!!str 5, !!int '5', !!binary aGk=]", R"([["5",5,"hi"]])"},
      {"a: |\n  12\nb: >-\n  true\n", R"([{"a":"12\n","b":"true"}])"},
      {"80: a\non: b\nk: 1\nk: 2", R"([{"80":"a","true":"b","k":2}])"},
      {"- &a {p: 1, q: 1}\n- &b {q: 2, r: 2}\n- {p: 0, <<: [*a, *b], '<<': *b}",
       R"([[{"p":1,"q":1},{"q":2,"r":2},{"p":0,"q":1,"r":2,"<<":{"q":2,"r":2}}]])"},
      {"\xEF\xBB\xBF---\r\na: |\r\n  b\r\n---\r\n# nothing\r\n---\r\nc: 1\r\n", R"([{"a":"b\n"},{"c":1}])"},
      {std::string("\xFF\xFEk\0:\0 \0v\0", 10), R"([{"k":"v"}])"},
      {"\xEF\xBB\xBF{\n\t\"a\": \"\\ud83d\\ude00\"\n}", R"([{"a":"😀"}])"},
      {"{\"a\": 1}\n{\"a\": 2}\n", R"([{"a":1},{"a":2}])"},
      {"a: |+\n  b\n\n", R"([{"a":"b\n\n"}])"},
      {"a: 1\n...\n", R"([{"a":1}])"},
      {"# nothing\n", "[]"},
      {"", "[]"}};
  for (const auto& [text, expected] : rows) {
    CAPTURE(text);
    CHECK(documents(text) == parse_json(expected));
  }
}

TEST_CASE("YAML that is wrong or too large is refused with its line and cause") {
  std::string doubling = "- &a0 [" + std::string(1000, 'x') + "]\n";
  for (int level = 1; level < 40; ++level) doubling += fmt::format("- &a{0} [*a{1}, *a{1}]\n", level, level - 1);
  const std::string deep = std::string(60, '[') + "*a" + std::string(60, ']');
  const Rows rows{{"a: 1\nb: c: d\n", "in.yaml:2: "},
                  {"a: 1\nb: \"open\nc: 2\n", "in.yaml:4: a quote before this point is never closed"},
                  {"a:\n\tb: 1\n", "in.yaml:2: indent with spaces"},
                  {std::string(4'000'000, '['), "in.yaml: one value has over 250000 brackets"},
                  {"a: 1\nb: *nowhere", "in.yaml:2: the referenced anchor is not defined"},
                  {"&a [*a]", "in.yaml:1: an alias refers to a value that contains it"},
                  {"a: {{ name }}", "in.yaml:1: a key must be"},
                  {"<<: 3", "<< needs a map"},
                  {"a: .inf", "JSON has no number .inf"},
                  {"a: \"\\\x1b\"", "unknown escape character: \\x1b"},
                  {"a: !!int x", "not a !!int"},
                  {", a", "in.yaml:1: unexpected character"},
                  {doubling, "aliases repeat more than 16 MiB"},
                  {std::string(5000, '['), "nested more than 100 levels"},
                  {"- &a " + std::string(60, '[') + std::string(60, ']') + "\n- " + deep, "in.yaml:2: nested more"},
                  {std::string((max_yaml_mib << 20U) + 1, ' '), "in.yaml: larger than 16 MiB"}};
  for (const auto& [text, cause] : rows) {
    CAPTURE(cause);
    CHECK_THROWS_WITH(documents(text), Contains(cause));
  }
}

TEST_CASE_METHOD(Surroundings, "a kubeconfig's paths are relative to it, and its server keeps its prefix") {
  const ClusterConfig config = load_cluster_config(write(
      "sub/config", kubeconfig("server: 'https://k.test/k8s/c1/', certificate-authority: ../ca, tls-server-name: k",
                               "tokenFile: token, client-certificate-data: Y2VydA==, client-key: /keys/key, exec: "
                               "{apiVersion: client.authentication.k8s.io/v1beta1, command: ./login}")));
  CHECK(config.server == "https://k.test/k8s/c1");
  CHECK(config.ns == "team");
  CHECK(config.tls_server_name == "k");
  CHECK(config.authority.file == path("ca"));
  CHECK(config.token_file == path("sub/token"));
  CHECK(config.certificate.data == "cert");
  CHECK(config.key.file == "/keys/key");
  CHECK(config.exec["command"].str() == path("sub/login"));
}

TEST_CASE_METHOD(Surroundings, "of the files in KUBECONFIG, the first to define a name wins whole") {
  write("a/config",
        "users: [{name: u, user: {tokenFile: token}}]\n"
        "contexts: [{name: other, context: {cluster: c, namespace: elsewhere}}]");
  write("b/config", kubeconfig("server: 'https://b.test'", "token: second"));
  set("KUBECONFIG", path("missing") + "::" + path("a/config") + ":" + write("empty", "") + ":" + path("b/config"));
  const ClusterConfig config = load_cluster_config("");
  CHECK(config.server == "https://b.test");
  CHECK(config.token_file == path("a/token"));
  CHECK(config.token.empty());
  CHECK(load_cluster_config("", "other").ns == "elsewhere");
  CHECK(load_cluster_config(path("b/config")).token == "second");
}

TEST_CASE_METHOD(Surroundings, "KUBECONFIG comes before the pod's ServiceAccount, and that before the home folder") {
  CHECK_THROWS_WITH(load_cluster_config(""), Contains("no cluster to connect to"));
  set("KUBERNETES_SERVICE_HOST", "fd00::1");
  set("KUBERNETES_SERVICE_PORT", "443");
  CHECK_THROWS_WITH(load_cluster_config(""), Contains("automountServiceAccountToken"));
  write(".kube/config", kubeconfig("server: 'https://home.test'"));
  CHECK(load_cluster_config("").server == "https://home.test");

  write("account/token", "t");
  write("account/namespace", "system\n");
  const ClusterConfig pod = load_cluster_config("");
  CHECK(pod.server == "https://[fd00::1]:443");
  CHECK(pod.ns == "system");
  CHECK(pod.authority.file == path("account/ca.crt"));

  set("KUBECONFIG", path("listed"));
  CHECK_THROWS_WITH(load_cluster_config(""), Contains("KUBECONFIG names no file that exists"));
  write("listed", kubeconfig("server: 'https://listed.test'"));
  CHECK(load_cluster_config("").server == "https://listed.test");
}

TEST_CASE_METHOD(Surroundings, "credentials go over plain HTTP to loopback alone") {
  CHECK(load_cluster_config(write("config", kubeconfig("server: 'http://k.test'", "token: t"))).token.empty());
  CHECK(load_cluster_config(write("config", kubeconfig("server: 'localhost:8080'", "token: t"))).token == "t");
}

TEST_CASE_METHOD(Surroundings, "each flaw in a kubeconfig is named, with the file") {
  const std::string server = "server: 'https://k.test'";
  const std::string plugin = "exec: {apiVersion: client.authentication.k8s.io/v1, ";
  const Rows rows{
      {"a: b: c", ":1: "},
      {"just words", "not a kubeconfig"},
      {"kind: Pod", "its kind is \"Pod\""},
      {"a: 1\n---\nb: 2", "one document"},
      {"", "current-context is not set"},
      {"current-context: x", "no context named \"x\""},
      {"current-context: x\ncontexts: {x: 1}", "contexts must be a list"},
      {"current-context: x\ncontexts: [{name: x}, {name: x}]", "defined twice"},
      {"current-context: x\ncontexts: [{name: x}]", "context \"x\": cluster is missing"},
      {kubeconfig(""), "cluster \"c\": server is missing"},
      {kubeconfig("server: 'ftp://k.test'"), "not an http or https address"},
      {kubeconfig(server + ", proxy-url: 'gopher://p.test'"), "proxy-url must be"},
      {kubeconfig(server + ", certificate-authority-data: '*'"), "certificate-authority-data is not base64"},
      {kubeconfig(server + ", certificate-authority: a, certificate-authority-data: YQ=="), "not both"},
      {kubeconfig(server + ", certificate-authority: a, insecure-skip-tls-verify: true"), "not both"},
      {kubeconfig(server + ", insecure-skip-tls-verify: 'true'"), "must be true or false"},
      {kubeconfig(server, "token: 1234"), "user \"u\": token must be text"},
      {kubeconfig(server, R"(tokenFile: "a\0b")"), "tokenFile has a NUL character"},
      {kubeconfig(server, "client-certificate: a"), "must be given together"},
      {kubeconfig(server, "auth-provider: {name: oidc}"), "auth-provider is not supported"},
      {kubeconfig(server, "username: a, password: b"), "username is not supported"},
      {kubeconfig(server, "as: someone"), "as is not supported"},
      {kubeconfig(server, "exec: {command: a}"), "exec: apiVersion must be"},
      {kubeconfig(server, plugin + "command: a}"), "interactiveMode must be"},
      {kubeconfig(server, plugin + "interactiveMode: Never}"), "command is missing"},
      {kubeconfig(server, plugin + "interactiveMode: Never, command: a, args: [1]}"), "each of args must be text"}};
  for (const auto& [text, cause] : rows) {
    CAPTURE(text);
    CHECK_THROWS_WITH(load_cluster_config(write("config", text)), Contains(path("config")) && Contains(cause));
  }
  CHECK_THROWS_WITH(load_cluster_config(path("missing")), Contains("No such file"));
  CHECK_THROWS_WITH(load_cluster_config(path("")), Contains("Is a directory"));
}

TEST_CASE_METHOD(Surroundings, "the environment chooses a proxy by client-go's rules") {
  set("https_proxy", "secure");
  set("HTTP_PROXY", "plain");
  set("NO_PROXY", "10.96.0.0/12, fd00::/8,192.0.2.1:6443,Corp.test,.svc,*.local,[2001:db8::1]:443,10.0.0.0/99");
  const Rows rows{{"https://api.test", "secure"},   {"http://api.test", "plain"}, {"https://localhost", ""},
                  {"https://127.9.9.9", ""},        {"https://[::1]", ""},        {"https://10.111.0.1", ""},
                  {"https://10.112.0.1", "secure"}, {"https://[fd12::1]", ""},    {"https://192.0.2.1:6443", ""},
                  {"https://192.0.2.1", "secure"},  {"https://corp.test", ""},    {"https://a.CORP.test", ""},
                  {"https://acorp.test", "secure"}, {"https://k.svc", ""},        {"https://svc", "secure"},
                  {"https://k.local", ""},          {"https://[2001:db8::1]", ""}};
  for (const auto& [url, proxy] : rows) {
    CAPTURE(url);
    CHECK(proxy_from_environment(parse_url(url).value_or(Url())) == proxy);
  }
  set("NO_PROXY", "*");
  CHECK(proxy_from_environment({"https", "api.test", "443"}).empty());
}

}  // namespace
}  // namespace reckon
