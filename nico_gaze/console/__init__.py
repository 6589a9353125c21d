"""The console in the browser: a thin front to a running pipeline."""
