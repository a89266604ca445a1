find_package(Catch2 REQUIRED)
find_package(rapidcheck REQUIRED)

# Tests spend their time being compiled, not being run.
add_compile_options(-O0)

reckon_layer(test_support FOLDERS tests/support PUBLIC reckon_engine Catch2::Catch2 rapidcheck)

# Makes one Catch2 program from a folder of tests/, so that a test rebuilds only with the layer that it tests.
function(reckon_tests folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  if(NOT sources)
    return()
  endif()
  string(REPLACE "/" "_" name "test_${folder}")
  add_executable(${name} ${sources})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_libraries(${name} PRIVATE reckon_test_support ${ARGN})
  add_test(NAME ${folder} COMMAND ${name} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
endfunction()

reckon_tests(events reckon_events)
reckon_tests(store reckon_store)
reckon_tests(actors/common reckon_common)
reckon_tests(actors/engine reckon_engine reckon_deciders)
reckon_tests(actors/runtime reckon_runtime)
reckon_tests(actors/claim reckon_deciders)
reckon_tests(actors/devfile reckon_deciders yaml-cpp)
reckon_tests(actors/operator_config reckon_deciders)
reckon_tests(actors/workspace reckon_deciders)
reckon_tests(actors/workspace_kind reckon_deciders)
reckon_tests(actors/devworkspace_access reckon_deciders)
reckon_tests(actors/devworkspace_routing reckon_deciders)
reckon_tests(replay reckon_replay)
reckon_tests(adapters/kube reckon_kube PkgConfig::httplib OpenSSL::SSL wslay)
reckon_tests(adapters/http reckon_http PkgConfig::httplib OpenSSL::SSL)
reckon_tests(adapters/cli reckon_cli)

add_subdirectory(e2e)
