# Makes the library reckon_NAME from the sources in FOLDERS.
#
# The project's root is on no include path. A layer sees a tree of links to its own folders, and the trees of the
# layers in PUBLIC, so that an include from any other layer fails to compile.
function(reckon_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 layer "" "" "FOLDERS;FILES;EXCLUDE;PUBLIC;PRIVATE")
  set(tree ${PROJECT_BINARY_DIR}/layers/${name})
  set(sources "")
  foreach(path IN LISTS layer_FOLDERS layer_FILES)
    cmake_path(GET path PARENT_PATH parent)
    file(MAKE_DIRECTORY ${tree}/${parent})
    file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${path} ${tree}/${path} SYMBOLIC)
    if(path IN_LIST layer_FOLDERS)
      file(GLOB_RECURSE found CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${path}/*.cpp)
      list(APPEND sources ${found})
    else()
      list(APPEND sources ${PROJECT_SOURCE_DIR}/${path})
    endif()
  endforeach()
  list(TRANSFORM layer_EXCLUDE PREPEND ${PROJECT_SOURCE_DIR}/)
  list(REMOVE_ITEM sources "" ${layer_EXCLUDE})
  if(NOT sources)
    add_library(reckon_${name} INTERFACE)
    target_include_directories(reckon_${name} INTERFACE ${tree})
    target_link_libraries(reckon_${name} INTERFACE ${layer_PUBLIC})
    return()
  endif()
  add_library(reckon_${name} STATIC ${sources})
  target_include_directories(reckon_${name} PUBLIC ${tree})
  target_link_libraries(reckon_${name} PUBLIC ${layer_PUBLIC} PRIVATE ${layer_PRIVATE})
endfunction()

# Makes reckon_deciders from actors/systems.* and every folder of actors/ that is not part of the engine.
function(reckon_deciders)
  file(GLOB entries CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/actors/*)
  list(FILTER entries EXCLUDE REGEX "^actors/(common|engine|runtime)$|\\.")
  reckon_layer(deciders FOLDERS ${entries} FILES actors/systems.hpp actors/systems.cpp PUBLIC reckon_common
               PRIVATE ${RE2_LIBRARY} ${YAML_LIBRARY})
endfunction()
