find_package(hwy REQUIRED)
rasterd_layer(base PUBLIC TBB::tbb fmt::fmt hwy::hwy)
