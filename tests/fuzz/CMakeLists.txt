# The `fuzz` preset makes a libFuzzer program of each target. Any other build makes one test of them all.
if(RECKON_SANITIZERS MATCHES fuzzer)
  add_custom_target(fuzzers)
else()
  add_executable(test_fuzz seeds_test.cpp)
  target_link_libraries(test_fuzz PRIVATE reckon_test_support fuzz_support)
  add_test(NAME fuzz COMMAND test_fuzz WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
endif()

add_library(fuzz_support OBJECT target.cpp)
target_include_directories(fuzz_support PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(fuzz_support PUBLIC reckon_events)

# Adds targets/NAME.cpp, which needs the libraries that follow.
function(reckon_fuzzer name)
  if(TARGET test_fuzz)
    target_sources(test_fuzz PRIVATE targets/${name}.cpp)
    target_link_libraries(test_fuzz PRIVATE ${ARGN})
    return()
  endif()
  add_executable(fuzz_${name} targets/${name}.cpp)
  target_link_libraries(fuzz_${name} PRIVATE fuzz_support ${ARGN})
  target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  add_dependencies(fuzzers fuzz_${name})
  add_test(NAME fuzz/${name} COMMAND fuzz_${name} -runs=0 ${CMAKE_CURRENT_SOURCE_DIR}/seeds/${name})
endfunction()

reckon_fuzzer(capture reckon_store)
reckon_fuzzer(quantities reckon_events)
reckon_fuzzer(records reckon_engine)
reckon_fuzzer(templates reckon_deciders)

# The adapters' parsers, without the clients and servers around them, which are slow to compile with a sanitizer.
set(parsers http/admission_review kube/exec_stream kube/files kube/kubeconfig kube/line_splitter kube/salvage kube/url)
list(TRANSFORM parsers REPLACE ".+" "${PROJECT_SOURCE_DIR}/adapters/\\0.cpp")
add_library(fuzz_adapters STATIC ${parsers})
target_include_directories(fuzz_adapters PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(fuzz_adapters PRIVATE reckon_events CURL::libcurl OpenSSL::Crypto wslay)

reckon_fuzzer(admission fuzz_adapters reckon_deciders)
reckon_fuzzer(kubeconfig fuzz_adapters)
reckon_fuzzer(watch fuzz_adapters)
reckon_fuzzer(websocket fuzz_adapters)
