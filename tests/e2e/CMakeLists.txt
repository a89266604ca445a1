reckon_layer(rig FOLDERS tests/e2e/rig PUBLIC reckon_http PRIVATE Threads::Threads)
set_source_files_properties(${CMAKE_CURRENT_SOURCE_DIR}/rig/files.cpp PROPERTIES COMPILE_DEFINITIONS
                            "RECKON_SOURCE_DIR=\"${PROJECT_SOURCE_DIR}\";RECKON_BINARY_DIR=\"${PROJECT_BINARY_DIR}\"")

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(test_e2e ${sources})
target_include_directories(test_e2e PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(test_e2e PRIVATE reckon_test_support reckon_rig reckon_deciders reckon_contract)
add_test(NAME e2e COMMAND test_e2e WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
set_tests_properties(e2e PROPERTIES TIMEOUT 1800)

add_executable(reckon_demo demo/main.cpp demo/story.cpp)
target_include_directories(reckon_demo PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(reckon_demo PRIVATE reckon_rig)
add_test(NAME demo COMMAND reckon_demo)

if(TARGET reckon)
  add_dependencies(test_e2e reckon)
  add_dependencies(reckon_demo reckon)
endif()
