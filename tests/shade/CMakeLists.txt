rasterd_test(shade rasterd_output)
