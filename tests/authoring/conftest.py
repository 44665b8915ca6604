from tests.authoring.rig import bench, rig  # noqa: F401 (fixtures)
