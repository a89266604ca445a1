# It takes only the rig from the tests' support, whose library also has Catch2's main.
add_executable(write_story write_story.cpp ../adapters/http/viewer/story.cpp
               "$<FILTER:$<TARGET_OBJECTS:reckon_test_support>,INCLUDE,engine_rig|fake_cluster>")
target_include_directories(write_story PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(write_story PRIVATE reckon_engine reckon_store reckon_deciders)

add_test(NAME browser COMMAND node viewer.test.js $<TARGET_FILE:reckon> $<TARGET_FILE:write_story>
         WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
set_tests_properties(browser PROPERTIES TIMEOUT 900)
