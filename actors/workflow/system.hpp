// Replaces Tinkerbell's workflow controller. docs/tinkerbell.md describes it.
#pragma once

#include "actors/common/system.hpp"

namespace reckon {

const System& tinkerbell_system();

namespace workflow {

struct Sources {
  Source workflows;
  Source templates;
  Source hardware;
  Source jobs;   // Optional, as are their tasks.
  Source tasks;  // Found by `tasks_topic`.
};
const Sources& sources();

std::string topic_of(const Source& source, std::string_view ns, std::string_view name);
std::string tasks_topic(std::string_view ns, std::string_view job_name);

// The condition that tells of rendering. With this very message, it vouches that no Secret went into the tasks.
inline constexpr std::string_view rendered_condition = "TemplateRenderedSuccess";
inline constexpr std::string_view rendered_without_secrets = "The Template was rendered into tasks";

}  // namespace workflow
}  // namespace reckon
