#include "adapters/sim/front/bulk.hpp"

#include <algorithm>
#include <cstdint>

#include "events/packing.hpp"

namespace reckon::sim {
namespace {

bool needs_no_escape(std::string_view text) {
  return std::all_of(text.begin(), text.end(), [](char c) { return c >= ' ' && c != '"' && c != '\\'; });
}

// A packed value, read in place: this visits every part of every object sent, and a Json counts references.
using Packed = const char*;

Packed packed(const Json& value) { return &value.bytes().front(); }

void write_fields(std::string& out, Packed value);

void write_member(std::string& out, std::string_view name, Packed value) {
  if (!needs_no_escape(name)) return;
  if (out.back() != '{') out += ',';
  out.append("\"f:").append(name).append("\":");
  write_fields(out, value);
}

// Lists whose items have a name, a type or a uid are merged by it. Others are owned whole.
void write_item(std::string& out, Packed item) {
  for (const std::string_view key : {"uid", "name", "type"}) {
    Packed found = find_member(item, key);
    if (found == nullptr || static_cast<Tag>(*found) != Tag::string) continue;
    ++found;
    const std::string_view id = read_sized(found);
    if (!needs_no_escape(id)) return;
    if (out.back() != '{') out += ',';
    out.append(R"("k:{\")").append(key).append(R"(\":\")").append(id).append(R"(\"}":)");
    return write_fields(out, key == "uid" ? packed({}) : item);
  }
}

void write_fields(std::string& out, Packed value) {
  out += '{';
  if (const auto tag = static_cast<Tag>(*value++); tag == Tag::object || tag == Tag::array) {
    const std::string_view content = read_sized(value);
    for (Packed part = content.begin(); part != content.end(); part = skip_value(part)) {
      if (tag == Tag::array) {
        write_item(out, part);
      } else {
        const std::string_view name = read_sized(part);
        write_member(out, name, part);
      }
    }
  }
  out += '}';
}

void write_main_fields(std::string& out, const Json& object) {
  const Json metadata = object["metadata"];
  out += R"("f:metadata":{)";
  for (const std::string_view name : {"annotations", "finalizers", "labels", "ownerReferences"}) {
    if (const Json value = metadata[name]) write_member(out, name, packed(value));
  }
  out += '}';
  for (const auto& [name, value] : object.members()) {
    if (name != "apiVersion" && name != "kind" && name != "metadata" && name != "status")
      write_member(out, name, packed(value));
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
      write_member(out, "status", packed(object["status"]));
    out += "},";
  }
  out.append(plain, copied);
  return out;
}

std::string_view RecentTexts::text_of(const Json& object) {
  const char* address = packed(object);
  Entry& entry = entries_.at(reinterpret_cast<std::uintptr_t>(address) % entries_.size());
  if (entry.text.empty() || packed(entry.object) != address) entry = {object, bulky_text(object)};
  return entry.text;
}

}  // namespace reckon::sim
