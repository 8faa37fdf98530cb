# tests/browser/install provides what these need.
foreach(name playground scene_text)
  add_test(NAME browser.${name} COMMAND node ${CMAKE_CURRENT_SOURCE_DIR}/${name}_test.js)
  set_tests_properties(browser.${name} PROPERTIES TIMEOUT 1200 LABELS browser
                       ENVIRONMENT "RASTERD=$<TARGET_FILE:rasterd>")
endforeach()
