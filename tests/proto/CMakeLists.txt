rasterd_test(proto rasterd_proto nlohmann_json::nlohmann_json)
rasterd_expose_folder(proto_test)
