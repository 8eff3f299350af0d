"""Stand-in charts, and sources that serve them on loopback. Every folder here with a Chart.yaml is one."""
