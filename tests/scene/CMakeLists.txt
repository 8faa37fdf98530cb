rasterd_test(scene rasterd_scene)
