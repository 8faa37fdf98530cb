if(TARGET rasterd-gpu)
  rasterd_test(gpu rasterd_gpu)
  # The client looks for its worker beside the executable.
  add_dependencies(gpu_test rasterd-gpu)
  file(CREATE_LINK ${PROJECT_BINARY_DIR}/rasterd-gpu ${CMAKE_CURRENT_BINARY_DIR}/rasterd-gpu SYMBOLIC)
endif()
