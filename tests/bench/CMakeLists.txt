# Built on request: `cmake --build build --target bench_debugger`.
add_executable(bench_debugger EXCLUDE_FROM_ALL debugger.cpp journals.cpp ../support/engine_rig.cpp ../support/fake_cluster.cpp)
target_include_directories(bench_debugger PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(bench_debugger PRIVATE reckon_engine reckon_store reckon_deciders)
