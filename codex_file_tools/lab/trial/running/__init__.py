"""Running the tasks in each arm, with a real model or a scripted one."""
