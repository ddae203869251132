"""Commands and terminal output: the only code that prints or exits."""
