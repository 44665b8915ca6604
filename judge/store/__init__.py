"""Internal. Files and caches that survive a crash and a second judge."""
