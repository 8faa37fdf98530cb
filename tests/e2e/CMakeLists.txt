set(RASTERD_CORPUS "" CACHE PATH "A folder of real models, listed in its manifest.tsv")
# The distribution's Python has the packaged numpy and PIL, which another on the PATH may lack.
find_program(RASTERD_PYTHON python3 HINTS /usr/bin REQUIRED)

# Runs FILE.py, or one class of it, against the real program.
function(rasterd_e2e_test name)
  add_test(NAME e2e.${name} COMMAND ${RASTERD_PYTHON} -B -m unittest ${name}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(e2e.${name} PROPERTIES TIMEOUT 1200 LABELS "${ARGN}"
    SKIP_REGULAR_EXPRESSION "no cluster: [a-z-]+ is missing"
    ENVIRONMENT "RASTERD=$<TARGET_FILE:rasterd>;CORPUS=${RASTERD_CORPUS}")
endfunction()

file(GLOB files CONFIGURE_DEPENDS test_*.py)
foreach(file ${files})
  cmake_path(GET file STEM name)
  rasterd_e2e_test(${name})
endforeach()

set_property(TEST e2e.test_default_material e2e.test_environments e2e.test_texture_formats
             APPEND PROPERTY ENVIRONMENT
             PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/fuzz)

rasterd_e2e_test(endurance.Kills slow)
rasterd_e2e_test(endurance.Soak memory slow)
rasterd_e2e_test(endurance.Churn memory slow)
rasterd_e2e_test(cluster_chaos slow)
rasterd_e2e_test(cluster_endurance.Kills slow)
rasterd_e2e_test(cluster_endurance.Limits slow)
rasterd_e2e_test(cluster_endurance.Replicas slow)
foreach(class CostlyRequests Together Commands)
  rasterd_e2e_test(limits.${class} memory)
  set_property(TEST e2e.limits.${class} APPEND PROPERTY ENVIRONMENT
               PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/fuzz)
endforeach()
rasterd_e2e_test(scale.LargeFrame memory)
rasterd_e2e_test(scale.LargeModel memory slow)
rasterd_e2e_test(scale.LargeLibrary memory slow)
rasterd_e2e_test(scale.ManyChanges memory slow)
# The library's example is not built with a sanitizer.
if(CMAKE_BUILD_TYPE STREQUAL "Release")
  rasterd_e2e_test(installed)
endif()
if(TARGET rasterd_python)
  file(GLOB files CONFIGURE_DEPENDS module_*.py)
  foreach(file ${files})
    cmake_path(GET file STEM name)
    rasterd_e2e_test(${name})
    set_property(TEST e2e.${name} APPEND PROPERTY ENVIRONMENT PYTHONPATH=${PROJECT_BINARY_DIR}/python)
  endforeach()
endif()
if(RASTERD_CORPUS)
  rasterd_e2e_test(corpus.EveryModel)
  rasterd_e2e_test(corpus.Helmet)
  rasterd_e2e_test(corpus.Dragon memory)
endif()
