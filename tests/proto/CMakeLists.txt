rasterd_test(proto rasterd_proto rasterd_counted_new nlohmann_json::nlohmann_json)
rasterd_expose_folder(proto_test)
target_compile_definitions(proto_test PRIVATE RASTERD_SCENES="${PROJECT_SOURCE_DIR}/scenes")
