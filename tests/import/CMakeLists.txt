rasterd_test(import rasterd_import PkgConfig::zip)
