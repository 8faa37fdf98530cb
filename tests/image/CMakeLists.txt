rasterd_test(image rasterd_scene)
