find_package(hwy REQUIRED)
rasterd_layer(base PUBLIC TBB::tbb fmt::fmt hwy::hwy)
if(CMAKE_CXX_FLAGS MATCHES "-fsanitize=thread")
  set_source_files_properties(parallel.cc PROPERTIES COMPILE_OPTIONS
                              "-fno-sanitize=thread;-DRASTERD_TSAN")
endif()
