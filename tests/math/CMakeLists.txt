rasterd_test(math rasterd_math)
