#include "adapters/sim/front/bulk.hpp"

#include <algorithm>
#include <cstdint>

namespace reckon::sim {
namespace {

bool needs_no_escape(std::string_view text) {
  return std::all_of(text.begin(), text.end(), [](char c) { return c >= ' ' && c != '"' && c != '\\'; });
}

void write_fields(std::string& out, const Json& value);

void write_member(std::string& out, std::string_view name, const Json& value) {
  if (!needs_no_escape(name)) return;
  out.append(out.back() == '{' ? "\"f:" : ",\"f:").append(name).append("\":");
  write_fields(out, value);
}

// Lists whose items have a name, a type or a uid are merged by it. Others are owned whole.
void write_item(std::string& out, const Json& item) {
  for (const std::string_view key : {"uid", "name", "type"}) {
    const Json id = item[key];
    if (!id.is_string() || !needs_no_escape(id.str())) continue;
    out.append(out.back() == '{' ? "" : ",").append(R"("k:{\")").append(key).append(R"(\":\")");
    out.append(id.str()).append(R"(\"}":)");
    return write_fields(out, key == "uid" ? Json() : item);
  }
}

void write_fields(std::string& out, const Json& value) {
  out += '{';
  if (value.is_object()) {
    for (const auto& [name, member] : value.members()) write_member(out, name, member);
  } else if (value.is_array()) {
    for (const Json& item : value.items()) write_item(out, item);
  }
  out += '}';
}

void write_main_fields(std::string& out, const Json& object) {
  const Json metadata = object["metadata"];
  out += R"("f:metadata":{)";
  for (const std::string_view name : {"annotations", "finalizers", "labels", "ownerReferences"}) {
    if (const Json value = metadata[name]) write_member(out, name, value);
  }
  out += '}';
  for (const auto& [name, value] : object.members()) {
    if (name != "apiVersion" && name != "kind" && name != "metadata" && name != "status")
      write_member(out, name, value);
  }
}

}  // namespace

std::string bulky_text(const Json& object) {
  std::string plain = object.dump();
  // A string's own quotes are escaped, so these can only match keys.
  std::size_t position = plain.find(R"("managedFields":[{)");
  if (position == std::string::npos) return plain;
  std::string out;
  out.reserve(2 * plain.size());
  std::size_t copied = 0;
  bool main_credited = false;
  bool status_credited = false;
  for (const Json& entry : object.get("metadata.managedFields").items()) {
    position = plain.find(R"("manager":)", position + 1);
    if (position == std::string::npos) break;
    out.append(plain, copied, position - copied);
    copied = position;
    out.append(R"("apiVersion":")").append(object["apiVersion"].str());
    out.append(R"(","fieldsType":"FieldsV1","fieldsV1":{)");
    const Json subresource = entry["subresource"];
    if (!subresource && !std::exchange(main_credited, true)) write_main_fields(out, object);
    if (subresource.str() == "status" && !std::exchange(status_credited, true))
      write_member(out, "status", object["status"]);
    out += "},";
  }
  out.append(plain, copied);
  return out;
}

std::string_view RecentTexts::text_of(const Json& object) {
  const char* address = &object.bytes().front();
  Entry& entry = entries_.at(reinterpret_cast<std::uintptr_t>(address) % entries_.size());
  if (entry.text.empty() || &entry.object.bytes().front() != address) entry = {object, bulky_text(object)};
  return entry.text;
}

}  // namespace reckon::sim
