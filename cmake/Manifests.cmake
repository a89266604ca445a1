# Writes a header that holds the text of every CRD in deploy/crds, so that the simulated cluster needs no files.
function(reckon_embed_crds header)
  file(GLOB_RECURSE manifests CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/deploy/crds/*.yaml)
  list(FILTER manifests EXCLUDE REGEX "/kustomization\\.yaml$")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${manifests})
  set(literals "")
  foreach(manifest IN LISTS manifests)
    file(READ ${manifest} text)
    string(APPEND literals "R\"manifest(${text})manifest\",\n")
  endforeach()
  file(CONFIGURE OUTPUT ${header} @ONLY CONTENT
       "#pragma once\n#include <array>\nnamespace reckon::sim {\ninline constexpr std::array crd_manifests{\n@literals@};\n}\n")
endfunction()
