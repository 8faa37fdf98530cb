rasterd_test(trace rasterd_output)
