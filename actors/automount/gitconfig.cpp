#include "actors/automount/gitconfig.hpp"

#include <fmt/core.h>

#include "actors/automount/sources.hpp"
#include "actors/devfile/vocabulary.hpp"
#include "events/filling.hpp"

namespace reckon::devworkspace {
namespace {

// The layout is upstream's to the byte, so that a take-over finds nothing to write.
// Our file hides the image's own, in which git-lfs installs this filter.
constexpr std::string_view lfs_section = R"([filter "lfs"]
    clean = git-lfs clean -- %f
    smudge = git-lfs smudge -- %f
    process = git-lfs filter-process
    required = true
)";

// The file is mounted read-only, so git's requests to store and erase are dropped.
std::string credential_section(std::string_view folder) {
  return fmt::format(R"([credential]
    helper = "!f() {{ test \"$1\" = get && git credential-store --file {} \"$@\"; }}; f"
)",
                     joined_path(folder, "credentials"));
}

std::string quoted(std::string_view text) {
  std::string word = "\"";
  for (const char c : text) {
    if (c == '"' || c == '\\' || c == '\n') word += '\\';
    word += c == '\n' ? 'n' : c;
  }
  return word + '"';
}

std::string certificate_section(const Json& data) {
  const std::string path = joined_path(data["folder"].str(), "certificate");
  const bool is_plain = path.find_first_of("\"\\#;\n") == std::string::npos;
  return fmt::format("[http{}]\n    sslCAInfo = {}\n", data["host"] ? " " + quoted(data["host"].str()) : "",
                     is_plain ? path : quoted(path));
}

Child generated(const ChildKind& kind, std::string_view name, std::string_view watch_label, std::string_view key,
                const Items& paragraphs) {
  Items recipe;
  for (const Json& paragraph : paragraphs) {
    if (!recipe.empty()) recipe.push_back(text_part("\n"));
    recipe.push_back(paragraph);
  }
  const Json labels = Json::object({{"app.kubernetes.io/defaultName", "git-config-secret"},
                                    {"app.kubernetes.io/part-of", "devworkspace-operator"},
                                    {watch_label, "true"}});
  return {.kind = &kind,
          .name = std::string(name),
          .object = Json::object({{"data", Json::object({{key, recipe}})}}).with_path("metadata.labels", labels),
          .ownerless = true};
}

}  // namespace

GitSources check_git_sources(const Items& sources) {
  GitSources checked;
  Json base;
  Json default_certificate;
  for (const Json& source : sources) {
    const bool is_default = source.get("git.role") == "defaultCertificate";
    std::string flaw = source.get("git.flaw").string();
    if (source["gitconfig"] && base)
      flaw = fmt::format("provides {}, as does {}", gitconfig_path, describe_labelled(base));
    if (is_default && default_certificate)
      flaw = fmt::format("names no host, and nor does {}", describe_labelled(default_certificate));
    if (flaw.empty()) {
      checked.usable.push_back(source);
      if (source["gitconfig"]) base = source;
      if (is_default) default_certificate = source;
    } else if (checked.problem.empty()) {
      checked.problem = fmt::format("Cannot configure git: {} {}", describe_labelled(source), flaw);
    }
  }
  return checked;
}

Child merged_credentials(const Items& sources) {
  static const ChildKind kind{.source = &automount_sources().merged_credentials};
  Items lines;
  for (const Json& source : sources) {
    if (source.get("git.role") == "credentials") lines.push_back(secret_part(source, "credentials"));
  }
  return generated(kind, merged_credentials_name, watch_secret_label, "credentials", lines);
}

Child gitconfig(const Items& sources, std::string_view credentials_in) {
  static const ChildKind kind{.source = &automount_sources().gitconfig};
  Items sections{text_part(lfs_section), text_part(credential_section(credentials_in))};
  for (const Json& source : sources) {
    if (!source["gitconfig"]) continue;
    sections.push_back(source["form"] == "secret" ? secret_part(source, "gitconfig")
                                                  : text_part(source.get("data.gitconfig").str()));
  }
  for (const Json& source : sources) {
    if (source.get("data.folder")) sections.push_back(text_part(certificate_section(source["data"])));
  }
  return generated(kind, gitconfig_name, watch_config_map_label, "gitconfig", sections);
}

}  // namespace reckon::devworkspace
