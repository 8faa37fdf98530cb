rasterd_test(server rasterd_cluster)
