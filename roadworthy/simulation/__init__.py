"""Road settings, the Trace, and the two engines that produce one."""
