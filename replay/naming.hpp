// From what a kubectl user types to the objects of a journal, and from a child to its owner.
#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "replay/history.hpp"

namespace reckon {

// `name` may be in any letter case, a plural, a short name such as "sts", or "kind.group".
bool names_kind(std::string_view name, std::string_view kind);
// The kind as the source spells it. Throws std::invalid_argument, which lists the kinds that there are.
std::string find_kind_named(const JournalReader& source, std::string_view name);

// Takes KIND/NAME, KIND/NAMESPACE/NAME, the two words KIND and NAME, or a NAME alone. With no namespace, the only
// object of that name is meant. Throws std::invalid_argument, which lists the candidates or suggests similar names.
Key find_object(const JournalReader& source, const std::vector<std::string>& words, std::string_view ns = {});

// The object for which reckon decides about `object`: itself, or the owner of a child, a pod or an Event. Empty if no
// decision has been about it, or if it is only read, as a template is.
Key owner_of(const History& history, const Key& object, Seq at = JournalReader::newest);

// An actor, and the others that decide about the same object, as a DevWorkspaceUpkeep does about its DevWorkspace.
std::vector<Key> actors_with_subject_of(const Key& actor);

// Whether an observation that a decision saw is of a child or pod of the decision's object, or an Event about one.
bool is_child(const Record& observation, const Record& subject);
// Adds the actors of `owner`, every child that their decisions since `from` have seen or written, and their children.
void add_family(const History& history, const Key& owner, Seq from, std::set<Key>& family);

}  // namespace reckon
