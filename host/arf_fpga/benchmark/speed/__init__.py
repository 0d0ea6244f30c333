"""The time that each command and Python call takes, on small and large made-up inputs."""
