rasterd_test(server rasterd_server)
