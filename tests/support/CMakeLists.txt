rasterd_layer(test_support PUBLIC rasterd_raster GTest::gmock)
# Tests build in half the time unoptimized, and the code under test keeps its own flags.
target_compile_options(rasterd_test_support INTERFACE -O0)
