"""Opens folders, archives and uploads as a stream of files."""
