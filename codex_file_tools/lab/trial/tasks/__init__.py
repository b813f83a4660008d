"""What the model is asked to do: a task's file, its copy on disk, and whether it is fit for a trial."""
