set(RASTERD_SAMPLES "" CACHE PATH "A folder of real files, with FBX scenes in its fbx-reference/")

add_executable(samples_test fbx_reference_test.cc)
target_link_libraries(samples_test PRIVATE rasterd_import GTest::gmock_main)
if(RASTERD_SAMPLES)
  add_test(NAME samples.FbxReference COMMAND samples_test WORKING_DIRECTORY ${RASTERD_SAMPLES})
endif()
