add_executable(write_story write_story.cpp ../adapters/http/viewer/story.cpp)
target_include_directories(write_story PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(write_story PRIVATE reckon_test_support reckon_store reckon_deciders)

add_test(NAME browser COMMAND node viewer.test.js $<TARGET_FILE:reckon> $<TARGET_FILE:write_story>
         WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
set_tests_properties(browser PROPERTIES TIMEOUT 900)
