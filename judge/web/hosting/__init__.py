"""Starting, running and stopping a server: its address, its data folder, its database and its backups."""
