# What the presets of CMakePresets.json switch on. An ordinary build gets nothing from here.
set(RECKON_SANITIZERS "" CACHE STRING "The value of clang's -fsanitize, such as address,undefined")
if(NOT RECKON_SANITIZERS)
  return()
endif()

# Instrumented code is slow to optimise, and only the handling of JSON is hot enough to repay it.
add_compile_options($<IF:$<STREQUAL:$<TARGET_PROPERTY:NAME>,reckon_events>,-O1,-O0>)
add_compile_options(-gline-tables-only -fno-omit-frame-pointer -fsanitize=${RECKON_SANITIZERS} -fno-sanitize-recover=all)
add_compile_definitions(_GLIBCXX_ASSERTIONS)
add_link_options(-fsanitize=${RECKON_SANITIZERS})
